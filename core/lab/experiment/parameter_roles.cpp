#include "core/lab/experiment/parameter_roles.hpp"

#include <algorithm>
#include <regex>

#include "core/compilers/kernel_names.hpp"
#include "core/lab/experiment/kernel_file.hpp"
#include "core/support/text.hpp"

namespace bufscope {

ParameterRole role_of(const std::string& name) {
  static const std::vector<std::pair<std::regex, ParameterRole>> rules{
      {std::regex("pitch|step|linesize|row_?bytes"), ParameterRole::pitch},
      {std::regex("stride|^ld[a-z]?$|_ld$"), ParameterRole::stride},
      {std::regex("offset"), ParameterRole::offset},
      {std::regex("width|cols|columns|(^|_)(w|nx)$|^w[abc]$|(image|img|src|dst|data|frame)w$"), ParameterRole::width},
      {std::regex("height|rows|(^|_)(h|ny)$|^h[abc]$|(image|img|src|dst|data|frame)h$"), ParameterRole::height},
      {std::regex("^(block|tile)_?(size|dim)$"), ParameterRole::block},
      {std::regex("block|tile|kernel|window"), ParameterRole::other},
      {std::regex("count|size|len|num|elem|^n$|_n$"), ParameterRole::count}};
  const auto found =
      std::ranges::find_if(rules, [&](const auto& rule) { return std::regex_search(lower_case(name), rule.first); });
  return found == rules.end() ? ParameterRole::other : found->second;
}

std::optional<ElementType> element_of(const std::string& type, bool opencl) {
  static const std::regex known(
      R"((unsigned |\bu|\b|__)(char|short|int|long|half|float|double|int8_t|int16_t|int32_t|int64_t)(2|3|4|8|16)?\b)");
  static const std::map<std::string, std::string> names{
      {"char", "i8"},    {"short", "i16"}, {"int", "i32"},     {"long", "i64"},    {"half", "f16"},   {"float", "f32"},
      {"double", "f64"}, {"int8_t", "i8"}, {"int16_t", "i16"}, {"int32_t", "i32"}, {"int64_t", "i64"}};
  std::smatch match;
  if (!std::regex_search(type, match, known)) return {};
  std::string name = names.at(match[2]);
  if (match.str(1).starts_with('u')) name.front() = 'u';
  const int channels = match[3].matched ? std::stoi(match[3]) : 1;
  return ElementType{parse_element_type(name).scalar, opencl && channels == 3 ? 4 : channels};
}

std::string matrix_letter(const std::string& name) {
  std::string stem = lower_case(name);
  for (const std::string_view lead : {"d_", "g_", "dev_", "mat_", "mat", "p"}) {
    if (stem.starts_with(lead) && stem.size() > lead.size()) stem.erase(0, lead.size());
  }
  for (const std::string_view tail : {"gm", "_ptr", "ptr", "_d", "_dev"}) {
    if (stem.ends_with(tail)) stem.resize(stem.size() - tail.size());
  }
  return stem.size() == 1 && stem >= "a" && stem <= "d" ? stem : "";
}

bool names_buffer(const std::string& parameter, const std::string& buffer) {
  static const std::regex trimmings("^[dg]_|_?(ptr|data|base|gm)$");
  const std::string stem = std::regex_replace(lower_case(buffer), trimmings, "");
  return std::ranges::any_of(split(lower_case(parameter), "_"), [&](const std::string& word) {
    return word == stem || word == "ld" + stem || word == "w" + stem || word == "h" + stem ||
           (stem.size() > 2 && word.starts_with(stem));
  });
}

std::string pointed_type(const Parameter& parameter, const LaunchStep& launch, std::string_view source) {
  if (!parameter.type.ends_with("char*") && !parameter.type.ends_with("void*")) return parameter.type;
  // The cast may be in a macro above the kernel.
  for (const std::string_view text : {source.substr(definition_of(source, launch.kernel)), source}) {
    std::string cast = type_cast_to(text, parameter.name);
    for (const std::string& option : joined_options(launch)) {
      if (option.starts_with("-D" + cast + "=")) return option.substr(cast.size() + 3);
    }
    if (std::regex_search(cast, std::regex("char|short|int|long|half|float|double"))) return cast;
  }
  return parameter.type;
}

}  // namespace bufscope
