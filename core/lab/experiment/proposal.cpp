#include "core/lab/experiment/proposal.hpp"

#include <algorithm>
#include <regex>

#include "core/compilers/kernel_names.hpp"
#include "core/lab/experiment/own_launch.hpp"
#include "core/lab/experiment/parameter_roles.hpp"

namespace bufscope {
namespace {

// Neither is a multiple of a usual block or vector, and their product is none either.
const Extent<2> picture_extent(149, 333);
const Extent<2> list_extent(1, 10'007);

/// The struct form that a by-value parameter seems to be; empty for none.
std::string struct_form(const Parameter& parameter) {
  if (parameter.type.ends_with("cudaPitchedPtr")) return ".pitched_ptr";
  const bool glob = parameter.type.find("GlobPtr") != std::string::npos;
  const bool named = glob || parameter.type.find("PtrStep") != std::string::npos;
  if (parameter.size_bytes == 24) return glob ? ".glob_ptr_sz" : ".ptr_step_sz";
  return parameter.size_bytes == 16 && named ? ".ptr_step" : "";
}

/// What the kernel's fetches tell of a texture, a surface or an image.
struct TexelGuess {
  ElementType type;
  std::string options;
  Extent<2> extent = picture_extent;
  Int64 depth = 1;
};

TexelGuess guess_texels(const Parameter& parameter, std::string_view body, bool opencl) {
  constexpr std::size_t searched = 20'000;
  const std::string text(body.substr(0, searched));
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
  if (says("1d") && !has_layers) guess.extent = Extent<2>(1, picture_extent[1]);
  if (says("3d") || (has_layers && !says("1d"))) guess.depth = 5;
  if (says("cubemap")) {
    guess.extent = Extent<2>(picture_extent[0], picture_extent[0]);
    guess.depth = has_layers ? 12 : 6;
  }
  const std::string shape = says("cubemap") ? "cube" : says("1d") ? "1d" : "2d";
  if (!opencl && (has_layers || (shape != "2d" && !says("fetch"))))
    guess.options = fmt::format("(shape = {}{})", shape, has_layers ? "-layers" : "");
  return guess;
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
      if (parameter.kind == Parameter::Kind::image) {
        const TexelGuess& guess = textures_[i] = guess_texels(parameter, body_, opencl);
        buffers_[i] = {.name = parameter.name.empty() ? fmt::format("texture{}", i + 1) : parameter.name,
                       .type = guess.type,
                       .pitch = padded};
        two_dimensional_ = true;
        continue;
      }
      const bool is_struct = parameter.kind == Parameter::Kind::aggregate && !opencl && !struct_form(parameter).empty();
      const bool could_point = parameter.kind == Parameter::Kind::unknown && parameter.size_bytes == 8;
      if (parameter.kind != Parameter::Kind::pointer && !is_struct && !could_point) continue;
      buffers_[i] = {.name = parameter.name.empty() ? fmt::format("buffer{}", i + 1) : parameter.name,
                     .type = element_of(pointed_type(parameter, launch_, source_), opencl).value_or(ElementType{}),
                     .pitch = is_struct ? padded : PitchPolicy{PitchPolicy::Kind::tight}};
      two_dimensional_ = two_dimensional_ || is_struct;
    }
    required_block_ = signature.required_block;
    if (buffers_.empty()) refuse("{} takes no buffer, so there would be nothing to inspect", describe(signature));
  }

  Experiment propose() {
    launch_.guessed = {"block", "grid", "must_write"};
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
      launch_.args.push_back(argument(i));
      if (!buffers_.contains(i)) launch_.guessed.push_back(fmt::format("args.{}", i + 1));
    }
    if (required_block_) {
      launch_.block.clear();
      for (const Int64 side : *required_block_) launch_.block.push_back(std::to_string(side));
    }
    const Extent<2> extent = two_dimensional_ ? picture_extent : list_extent;
    Experiment experiment;
    for (auto& [index, buffer] : buffers_) {
      const TexelGuess texels = textures_.contains(index) ? textures_.at(index) : TexelGuess{.extent = extent};
      buffer.width = texels.extent[1];
      buffer.height = texels.extent[0];
      if (texels.depth > 1) buffer.depth = texels.depth;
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
    if (parameter.kind == Parameter::Kind::image) return parameter.is_writable;
    if (is_const(parameter) || std::regex_search(name, std::regex("src|source|^in|_in$"))) return false;
    return std::regex_search(name, std::regex("dst|dest|out|result")) || std::ranges::any_of(parameters_, is_const);
  }

  /// The buffer whose name the parameter's has, else the nearest one before it, else the first.
  AllocateStep& owner_of(std::size_t index) {
    for (auto& entry : buffers_) {
      if (names_buffer(parameters_[index].name, entry.second.name)) return entry.second;
    }
    const auto after = buffers_.upper_bound(index);
    return (after == buffers_.begin() ? after : std::prev(after))->second;
  }

  std::string argument(std::size_t index) {
    const Parameter& parameter = parameters_[index];
    const bool aggregate = parameter.kind == Parameter::Kind::aggregate;
    if (parameter.kind == Parameter::Kind::sampler) return "sampler()";
    if (textures_.contains(index) && !textures_.at(index).options.empty())
      return buffers_.at(index).name + (parameter.is_writable ? ".surface" : ".texture") + textures_.at(index).options;
    if (buffers_.contains(index)) return buffers_.at(index).name + (aggregate ? struct_form(parameter) : "");
    if (parameter.kind == Parameter::Kind::local_pointer) return "local: 4096";
    if (aggregate) return "bytes: " + std::string(2 * parameter.size_bytes, '0');
    const ParameterRole role =
        parameter.scalar && is_integer(*parameter.scalar) ? role_of(parameter.name) : ParameterRole::other;
    if (role == ParameterRole::other) return "1";
    if (role == ParameterRole::block) {
      launch_.block = {"16", "16"};
      return "16";
    }
    AllocateStep& owner = owner_of(index);
    if (role == ParameterRole::offset) return "0";
    if (role == ParameterRole::count) return fmt::format("{0}.width * {0}.height", owner.name);
    two_dimensional_ = true;
    if (role == ParameterRole::width || role == ParameterRole::height)
      return (transposes() ? buffers_.begin()->second : owner).name +
             (role == ParameterRole::width ? ".width" : ".height");
    ++pitch_parameters_;
    owner.pitch = padded;
    const bool whole_elements = padded.amount_bytes % owner.type->size_bytes() == 0;
    return owner.name + (role == ParameterRole::stride && whole_elements ? ".stride" : ".pitch");
  }

  LaunchStep launch_;
  const std::vector<Parameter>& parameters_;
  std::string_view source_;
  std::string_view body_;                        ///< The source from the kernel on.
  std::map<std::size_t, AllocateStep> buffers_;  ///< By the parameter's place.
  std::map<std::size_t, TexelGuess> textures_;
  std::optional<Dim3> required_block_;
  bool two_dimensional_ = false;
  int pitch_parameters_ = 0;
};

}  // namespace

Experiment propose_experiment(LaunchStep launch, const Signature& signature, std::string_view source) {
  return Proposer(std::move(launch), signature, source).propose();
}

}  // namespace bufscope
