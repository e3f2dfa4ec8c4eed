#include "core/lab/experiment/source_clues.hpp"

#include <fmt/format.h>

#include <regex>

#include "core/compilers/kernel_names.hpp"
#include "core/lab/experiment/arithmetic.hpp"
#include "core/lab/experiment/kernel_file.hpp"
#include "core/lab/experiment/parameter_roles.hpp"

namespace bufscope {
namespace {

/// Regular expressions recurse once for each character.
constexpr std::size_t max_searched = 20'000;
constexpr std::size_t max_line = 400;

/// From the kernel's name to its closing brace.
std::string body_of(std::string_view source, const std::string& kernel) {
  const std::string_view rest = source.substr(definition_of(source, kernel), max_searched);
  std::size_t end = rest.find('{');
  for (int depth = 0; end < rest.size(); ++end) {
    depth += rest[end] == '{' ? 1 : rest[end] == '}' ? -1 : 0;
    if (depth == 0) break;
  }
  return std::string(rest.substr(0, end));
}

}  // namespace

SourceClues::SourceClues(const LaunchStep& launch, std::string_view source) : body(body_of(source, launch.kernel)) {
  static const std::regex named(
      R"(^\s*(?:#\s*define\s+(\w+)\s+|(?:static |constexpr |const )+[\w ]*?(\w+)\s*=|using\s+(\w+)\s*=)([^;/]+))");
  static const std::regex alias(R"(^\s*typedef\s+([\w ]+?)\s+(\w+)\s*;)");
  for (const std::string& option : joined_options(launch)) {
    if (const std::size_t equals = option.find('='); option.starts_with("-D") && equals != std::string::npos)
      meanings_[option.substr(2, equals - 2)] = option.substr(equals + 1);
  }
  for (const std::string& line : split(source, "\n")) {
    const auto has = [&](const char* word) { return line.find(word) != std::string::npos; };
    if (line.size() > max_line || !(has("define") || has("const") || has("using") || has("typedef"))) continue;
    std::smatch found;
    if (std::regex_search(line, found, alias)) {
      meanings_.try_emplace(found.str(2), found.str(1));
    } else if (std::regex_search(line, found, named)) {
      meanings_.try_emplace(found.str(1) + found.str(2) + found.str(3), trimmed(found.str(4)));
    }
  }
}

std::string SourceClues::expanded(std::string text) const {
  static const std::regex word(R"([A-Za-z_]\w*)");
  for (int depth = 0; depth < 4 && text.size() < max_line; ++depth) {
    std::string next;
    std::size_t done = 0;
    for (std::sregex_iterator found(text.begin(), text.end(), word), end; found != end; ++found) {
      const auto meaning = meanings_.find(found->str());
      next += found->prefix().str() + (meaning == meanings_.end() ? found->str() : meaning->second);
      done = found->position() + found->length();
    }
    text.replace(0, done, next);
  }
  return text;
}

bool SourceClues::says(const std::string& pattern) const { return std::regex_search(body, std::regex(pattern)); }

bool SourceClues::has_rows() const { return says(R"((Idx|thread_index\(\))\.y|_id ?\( ?1 ?\)|%(tid|ctaid)\.y)"); }

bool SourceClues::guards_with(const std::string& name) const {
  return says(R"(\bif ?\([^;{]{0,200}[<>]=? ?)" + name + R"(\b)");
}

std::optional<Extent<2>> SourceClues::tile() const {
  static const std::regex array(R"((?:__shared__|local)\s[\w ]{1,60}\[([^\]]{1,60})\](?:\[([^\]]{1,60})\])?)");
  std::smatch found;
  if (!std::regex_search(body, found, array)) return std::nullopt;
  const auto number = [&](const std::string& text) {
    const auto no_buffer = [](const std::string& name) -> const Layout& { refuse("{} is no number", name); };
    return whole_number(evaluate(expanded(text), no_buffer, true), 1, 1 << 16);
  };
  try {
    return found[2].matched ? Extent<2>(number(found.str(1)), number(found.str(2)))
                            : Extent<2>(1, number(found.str(1)));
  } catch (const InputError&) {
    return std::nullopt;  // Its size is a template's argument, or more than arithmetic.
  }
}

TexelGuess guess_texels(const Parameter& parameter, const std::string& text, bool opencl) {
  std::smatch call;
  std::regex_search(text, call,
                    std::regex(R"(\b(\w+)\s{0,9}(?:<([\w ]{1,30})>)?\s{0,9}\((?:[^,;()]{1,60},)?\s{0,9})" +
                               parameter.name + R"(\s{0,9},)"));
  const std::string said = lower_case(opencl ? parameter.type : call.str(1));
  const auto says = [&](const char* word) { return said.find(word) != std::string::npos; };

  TexelGuess guess{element_of(call.str(2) + '*', false).value_or(ElementType{})};
  if (opencl)
    guess.type = {call.str(1).ends_with("imageui")  ? Scalar::u32
                  : call.str(1).ends_with("imagei") ? Scalar::i32
                                                    : Scalar::f32,
                  4};
  const bool has_layers = says("layered") || says("array");
  if (says("1d") && !has_layers) guess.extent = Extent<2>(1, awkward_picture[1]);
  if (says("3d") || (has_layers && !says("1d"))) guess.depth = 5;
  if (says("cubemap")) {
    guess.extent = Extent<2>(awkward_picture[0], awkward_picture[0]);
    guess.depth = has_layers ? 12 : 6;
  }
  const std::string shape = says("cubemap") ? "cube" : says("1d") ? "1d" : "2d";
  if (!opencl && (has_layers || (shape != "2d" && !says("fetch"))))
    guess.options = fmt::format("(shape = {}{})", shape, has_layers ? "-layers" : "");
  return guess;
}

}  // namespace bufscope
