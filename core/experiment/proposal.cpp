#include "core/experiment/proposal.hpp"

#include <algorithm>
#include <regex>

#include "core/experiment/kernel_names.hpp"
#include "core/experiment/own_launch.hpp"

namespace bufscope {
namespace {

// Neither is a multiple of a usual block or vector, and their product is none either.
const Extent<2> picture_extent(149, 333);
const Extent<2> list_extent(1, 10'007);

enum class Role { pitch, stride, offset, width, height, count, block, other };

/// `name` is in lower case.
Role role_of(const std::string& name) {
  static const std::vector<std::pair<std::regex, Role>> rules{
      {std::regex("pitch|step|linesize|row_?bytes"), Role::pitch},
      {std::regex("stride|^ld[a-z]?$|_ld$"), Role::stride},
      {std::regex("offset"), Role::offset},
      {std::regex("width|cols|columns|(^|_)(w|nx)$"), Role::width},
      {std::regex("height|rows|(^|_)(h|ny)$"), Role::height},
      {std::regex("^(block|tile)_?(size|dim)$"), Role::block},
      {std::regex("block|tile|kernel|window"), Role::other},
      {std::regex("count|size|len|num|^n$"), Role::count}};
  const auto found = std::ranges::find_if(rules, [&](const auto& rule) { return std::regex_search(name, rule.first); });
  return found == rules.end() ? Role::other : found->second;
}

/// From a type such as "global const uchar4*" or "PtrStep<float>"; f32 for one that is not known.
ElementType element_of(const std::string& type, bool opencl) {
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
  return {parse_element_type(name).scalar, opencl && channels == 3 ? 4 : channels};
}

/// The struct form that a by-value parameter seems to be; empty for none.
std::string struct_form(const Parameter& parameter) {
  const bool glob = parameter.type.find("GlobPtr") != std::string::npos;
  const bool named = glob || parameter.type.find("PtrStep") != std::string::npos;
  if (parameter.size_bytes == 24) return glob ? ".glob_ptr_sz" : ".ptr_step_sz";
  return parameter.size_bytes == 16 && named ? ".ptr_step" : "";
}

class Proposer {
 public:
  Proposer(LaunchStep launch, const Signature& signature, std::string_view source)
      : launch_(std::move(launch)),
        parameters_(signature.parameters),
        source_(source),
        body_(source.substr(definition_of(source, launch_.kernel))) {
    const bool opencl = backend_for(launch_.source) == "opencl";
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
      const Parameter& parameter = parameters_[i];
      const bool is_struct = parameter.kind == Parameter::Kind::aggregate && !opencl && !struct_form(parameter).empty();
      const bool could_point = parameter.kind == Parameter::Kind::unknown && parameter.size_bytes == 8;
      if (parameter.kind != Parameter::Kind::pointer && !is_struct && !could_point) continue;
      buffers_[i] = {.name = parameter.name.empty() ? fmt::format("buffer{}", i + 1) : parameter.name,
                     .type = element_of(real_type(parameter), opencl),
                     .pitch = is_struct ? padded : PitchPolicy{PitchPolicy::Kind::tight}};
      two_dimensional_ = two_dimensional_ || is_struct;
    }
    if (buffers_.empty()) refuse("{} takes no buffer, so there would be nothing to inspect", describe(signature));
  }

  Experiment propose() {
    launch_.guessed = {"block", "grid", "must_write"};
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
      launch_.args.push_back(argument(i));
      if (!buffers_.contains(i)) launch_.guessed.push_back(fmt::format("args.{}", i + 1));
    }
    const Extent<2> extent = two_dimensional_ ? picture_extent : list_extent;
    Experiment experiment;
    for (auto& [index, buffer] : buffers_) {
      buffer.width = extent[1];
      buffer.height = extent[0];
      buffer.guessed = {"width", "height", "type", "pitch"};
      // One pitch for several buffers is the pitch of them all.
      if (pitch_parameters_ == 1) buffer.pitch = padded;
      if (is_output(parameters_[index]) && transposes()) std::swap(buffer.width, buffer.height);
      if (is_output(parameters_[index]) && !is_masked() && !reads_through(body_, parameters_[index].name)) {
        launch_.must_write.push_back(buffer.name);
      } else {
        buffer.fill = {Fill::Kind::random};
      }
      experiment.steps.emplace_back(buffer);
    }
    experiment.steps.emplace_back(launch_);
    return experiment;
  }

 private:
  static constexpr PitchPolicy padded{PitchPolicy::Kind::align, 512};

  /// For a pointer to bytes, the type that the kernel casts it to, as the -D options spell it.
  [[nodiscard]] std::string real_type(const Parameter& parameter) const {
    if (!parameter.type.ends_with("char*") && !parameter.type.ends_with("void*")) return parameter.type;
    // The cast may be in a macro above the kernel.
    for (const std::string_view text : {body_, source_}) {
      std::string cast = type_cast_to(text, parameter.name);
      for (const std::string& option : joined_options(launch_)) {
        if (option.starts_with("-D" + cast + "=")) return option.substr(cast.size() + 3);
      }
      if (std::regex_search(cast, std::regex("char|short|int|long|half|float|double"))) return cast;
    }
    return parameter.type;
  }

  /// A transpose's output has width and height exchanged, and its parameters name the input's.
  [[nodiscard]] bool transposes() const { return lower_case(launch_.kernel).find("transpos") != std::string::npos; }

  [[nodiscard]] bool is_masked() const {
    return std::ranges::any_of(
        buffers_, [](const auto& entry) { return lower_case(entry.second.name).find("mask") != std::string::npos; });
  }

  static bool is_const(const Parameter& parameter) { return parameter.type.find("const") != std::string::npos; }

  /// A buffer that is neither named as an output nor beside a const one is taken to be changed in place.
  [[nodiscard]] bool is_output(const Parameter& parameter) const {
    const std::string name = lower_case(parameter.name);
    if (is_const(parameter) || std::regex_search(name, std::regex("src|source|^in|_in$"))) return false;
    return std::regex_search(name, std::regex("dst|dest|out|result")) || std::ranges::any_of(parameters_, is_const);
  }

  /// The buffer whose name the parameter's has, else the nearest one before it, else the first.
  AllocateStep& owner_of(std::size_t index) {
    const std::vector<std::string> words = split(lower_case(parameters_[index].name), "_");
    for (auto& entry : buffers_) {
      const std::string stem =
          std::regex_replace(lower_case(entry.second.name), std::regex("^[dg]_|_?(ptr|data|base|gm)$"), "");
      const auto names_it = [&](const std::string& word) {
        return word == stem || word == "ld" + stem || (stem.size() > 2 && word.starts_with(stem));
      };
      if (std::ranges::any_of(words, names_it)) return entry.second;
    }
    const auto after = buffers_.upper_bound(index);
    return (after == buffers_.begin() ? after : std::prev(after))->second;
  }

  std::string argument(std::size_t index) {
    const Parameter& parameter = parameters_[index];
    const bool aggregate = parameter.kind == Parameter::Kind::aggregate;
    if (buffers_.contains(index)) return buffers_.at(index).name + (aggregate ? struct_form(parameter) : "");
    if (parameter.kind == Parameter::Kind::local_pointer) return "local: 4096";
    if (aggregate) return "bytes: " + std::string(2 * parameter.size_bytes, '0');
    const Role role =
        parameter.scalar && is_integer(*parameter.scalar) ? role_of(lower_case(parameter.name)) : Role::other;
    if (role == Role::other) return "1";
    if (role == Role::block) {
      launch_.block = {"16", "16"};
      return "16";
    }
    AllocateStep& owner = owner_of(index);
    if (role == Role::offset) return "0";
    if (role == Role::count) return fmt::format("{0}.width * {0}.height", owner.name);
    two_dimensional_ = true;
    if (role == Role::width || role == Role::height)
      return (transposes() ? buffers_.begin()->second : owner).name + (role == Role::width ? ".width" : ".height");
    ++pitch_parameters_;
    owner.pitch = padded;
    const bool whole_elements = padded.amount_bytes % owner.type->size_bytes() == 0;
    return owner.name + (role == Role::stride && whole_elements ? ".stride" : ".pitch");
  }

  LaunchStep launch_;
  const std::vector<Parameter>& parameters_;
  std::string_view source_;
  std::string_view body_;                        ///< The source from the kernel on.
  std::map<std::size_t, AllocateStep> buffers_;  ///< By the parameter's place.
  bool two_dimensional_ = false;
  int pitch_parameters_ = 0;
};

}  // namespace

Experiment propose_experiment(LaunchStep launch, const Signature& signature, std::string_view source) {
  return Proposer(std::move(launch), signature, source).propose();
}

}  // namespace bufscope
