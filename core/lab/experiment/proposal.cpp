#include "core/lab/experiment/proposal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <regex>

#include "core/compilers/kernel_names.hpp"
#include "core/lab/experiment/kernel_file.hpp"
#include "core/lab/experiment/parameter_roles.hpp"
#include "core/lab/experiment/source_clues.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

constexpr PitchPolicy padded{PitchPolicy::Kind::align, 512};

/// The threads of a block, and the elements that they cover.
struct BlockGuess {
  Extent<2> threads;  ///< Empty for the usual block.
  Extent<2> tile;     ///< Empty for one element a thread.
};

/// One way to settle what the kernel's text leaves open.
struct Attempt {
  enum class Sizes { awkward, round, one_block };

  Sizes sizes = Sizes::awkward;
  BlockGuess block;
  bool has_the_other_unit = false;  ///< Pitches count elements where their names suggest bytes, and the reverse.
  bool has_its_own_pitch = false;   ///< A lone pitch is that of one buffer, and not of all.
  bool is_turned = false;           ///< Matrices lie by columns.
  bool has_zero_integers = false;   ///< They may be indices.
};

/// The struct form that a by-value parameter is known to be; empty for none.
std::string struct_form(const Parameter& parameter) {
  if (parameter.type.ends_with("cudaPitchedPtr")) return ".pitched_ptr";
  const bool glob = parameter.type.find("GlobPtr") != std::string::npos;
  if (!glob && parameter.type.find("PtrStep") == std::string::npos) return "";
  if (parameter.size_bytes == 24) return glob ? ".glob_ptr_sz" : ".ptr_step_sz";
  return parameter.size_bytes == 16 ? ".ptr_step" : "";
}

bool is_const(const Parameter& parameter) { return parameter.type.find("const") != std::string::npos; }

/// What is the same in every attempt.
struct KernelShape {
  KernelShape(const LaunchStep& launch, const Signature& signature, std::string_view source)
      : parameters(signature.parameters), clues(launch, source), has_rows(clues.has_rows()) {
    const bool opencl = backend_for(launch.source) == "opencl";
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      Parameter parameter = parameters[i];
      const bool is_struct = parameter.kind == Parameter::Kind::aggregate && !opencl && !struct_form(parameter).empty();
      const bool could_point = parameter.kind == Parameter::Kind::unknown && parameter.size_bytes == 8;
      const auto add = [&](const char* unnamed, ElementType type, bool has_pitch) {
        buffers[i] = {.name = parameter.name.empty() ? fmt::format("{}{}", unnamed, i + 1) : parameter.name,
                      .type = type,
                      .pitch = has_pitch ? padded : PitchPolicy{PitchPolicy::Kind::tight},
                      .guessed = {"width", "height", "type", "pitch"}};
        has_rows = has_rows || has_pitch;
      };
      if (parameter.kind == Parameter::Kind::image) {
        add("texture", (textures[i] = guess_texels(parameter, clues.body, opencl)).type, true);
      } else if (parameter.kind == Parameter::Kind::pointer || is_struct || could_point) {
        parameter.type = clues.expanded(parameter.type);
        add("buffer",
            element_of(clues.expanded(pointed_type(parameter, launch, source)), opencl).value_or(ElementType{}),
            is_struct);
        if (const std::string letter = matrix_letter(parameter.name); !letter.empty()) matrices[letter] = i;
      } else {
        note_number(parameter);
      }
    }
    if (buffers.empty()) refuse("{} takes no buffer, so there would be nothing to inspect", describe(signature));
    const bool has_three = matrices.contains("a") && matrices.contains("b") && matrices.contains("c");
    if (!has_three || !(has_number("k") || has_number("wa"))) matrices.clear();
    has_rows = has_rows || !matrices.empty();
    transposes = lower_case(launch.kernel).find("transpos") != std::string::npos;
  }

  [[nodiscard]] static ParameterRole role(const Parameter& parameter) {
    return parameter.scalar && is_integer(*parameter.scalar) ? role_of(parameter.name) : ParameterRole::other;
  }

  [[nodiscard]] bool has_number(const std::string& name) const {
    return std::ranges::any_of(parameters,
                               [&](const Parameter& one) { return one.scalar && lower_case(one.name) == name; });
  }

  /// A buffer that is neither named as an output nor beside a const one is taken to be changed in place.
  [[nodiscard]] bool is_output(std::size_t index) const {
    const Parameter& parameter = parameters[index];
    const std::string name = lower_case(parameter.name);
    if (parameter.kind == Parameter::Kind::image) return parameter.is_writable;
    if (!matrices.empty()) return matrices.at("c") == index;
    if (is_const(parameter) || std::regex_search(name, std::regex("src|source|^in|_in$|idata"))) return false;
    return std::regex_search(name, std::regex("dst|dest|out|result|odata")) ||
           std::ranges::any_of(parameters, is_const);
  }

  std::vector<Parameter> parameters;
  SourceClues clues;
  std::map<std::size_t, AllocateStep> buffers;  ///< By the parameter's place.
  std::map<std::size_t, TexelGuess> textures;
  std::map<std::string, std::size_t> matrices;  ///< Those of a product, by their letters.
  bool has_rows = false;
  bool has_sides = false;    ///< It is told a width or a height.
  bool has_a_guard = false;  ///< It compares something with a size, and so claims to take any.
  bool transposes = false;   ///< The output has width and height exchanged, and the parameters name the input's.
  int pitches = 0;

 private:
  void note_number(const Parameter& parameter) {
    const ParameterRole meaning = role(parameter);
    const bool is_side = meaning == ParameterRole::width || meaning == ParameterRole::height;
    const bool is_pitch = meaning == ParameterRole::pitch || meaning == ParameterRole::stride;
    has_sides = has_sides || is_side;
    pitches += is_pitch ? 1 : 0;
    has_rows = has_rows || is_side || is_pitch;
    if (is_side || meaning == ParameterRole::count) has_a_guard = has_a_guard || clues.guards_with(parameter.name);
  }
};

class Proposer {
 public:
  Proposer(LaunchStep launch, const KernelShape& kernel, const Attempt& attempt)
      : launch_(std::move(launch)), kernel_(kernel), attempt_(attempt), buffers_(kernel.buffers) {}

  Experiment propose() {
    launch_.guessed = {"block", "grid", "must_write"};
    for (std::size_t i = 0; i < kernel_.parameters.size(); ++i) {
      launch_.args.push_back(argument(i));
      if (!buffers_.contains(i)) launch_.guessed.push_back(fmt::format("args.{}", i + 1));
    }
    if (kernel_.clues.says(R"(extern\s+__shared__|SharedMemory)") && backend_for(launch_.source) == "cuda") {
      launch_.shared = "16384";
      launch_.guessed.emplace_back("shared");
    }
    launch_.cooperative = kernel_.clues.says(R"(this_grid ?\(|grid_group)") && backend_for(launch_.source) == "cuda";
    // Inputs come first, so that outputs can take their sizes.
    std::vector<std::size_t> order;
    for (const auto& entry : buffers_) order.push_back(entry.first);
    std::stable_partition(order.begin(), order.end(), [&](std::size_t index) { return !kernel_.is_output(index); });
    if (!kernel_.matrices.empty())
      std::stable_partition(order.begin(), order.end(),
                            [&](std::size_t index) { return index == kernel_.matrices.at("a"); });
    Experiment experiment;
    for (const std::size_t index : order) {
      give_size(index, order.front());
      give_contents(index);
      experiment.steps.emplace_back(buffers_.at(index));
    }
    give_block_and_grid();
    experiment.steps.emplace_back(launch_);
    return experiment;
  }

 private:
  [[nodiscard]] const std::string& matrix(const char* letter) const {
    return buffers_.at(kernel_.matrices.at(letter)).name;
  }
  [[nodiscard]] std::string rows_of(const char* letter) const {
    return matrix(letter) + (attempt_.is_turned ? ".width" : ".height");
  }
  [[nodiscard]] std::string columns_of(const char* letter) const {
    return matrix(letter) + (attempt_.is_turned ? ".height" : ".width");
  }

  [[nodiscard]] Extent<2> first_extent() const {
    const bool is_awkward = attempt_.sizes == Attempt::Sizes::awkward;
    if (!kernel_.has_rows && attempt_.sizes == Attempt::Sizes::one_block && attempt_.block.threads.size() > 0)
      return Extent<2>(1, std::max(attempt_.block.threads[1], attempt_.block.tile[1]));
    if (!kernel_.has_rows) return Extent<2>(1, is_awkward ? 10'007 : 16'384);
    if (!kernel_.matrices.empty()) return is_awkward ? Extent<2>(75, 53) : Extent<2>(128, 128);
    if (!is_awkward) return Extent<2>(128, 128);
    // With one size for both sides, it is a square.
    return kernel_.has_sides || kernel_.pitches > 0 || !kernel_.textures.empty() ? awkward_picture : Extent<2>(75, 75);
  }

  void give_size(std::size_t index, std::size_t first) {
    AllocateStep& buffer = buffers_.at(index);
    const std::string& model = buffers_.at(first).name;
    const auto is_matrix = [&](const char* letter) {
      return !kernel_.matrices.empty() && kernel_.matrices.at(letter) == index;
    };
    const auto is_plain = [&](std::size_t one) {
      return !kernel_.textures.contains(one) ||
             (kernel_.textures.at(one).depth == 1 && kernel_.textures.at(one).extent == awkward_picture);
    };
    std::string& rows = attempt_.is_turned ? buffer.width_term : buffer.height_term;
    if (index == first || !is_plain(index)) {
      TexelGuess texels = is_plain(index) ? TexelGuess{.extent = first_extent()} : kernel_.textures.at(index);
      if (!is_plain(index) && attempt_.sizes != Attempt::Sizes::awkward)
        texels.extent = Extent<2>(texels.extent[0] == 1 ? 1 : 128, 128);
      buffer.width = texels.extent[1];
      buffer.height = texels.extent[0];
      if (texels.depth > 1) buffer.depth = texels.depth;
    } else if (is_matrix("b")) {
      rows = columns_of("a");
      (attempt_.is_turned ? buffer.height : buffer.width) = attempt_.sizes == Attempt::Sizes::awkward ? 91 : 128;
    } else if (is_matrix("c")) {
      rows = rows_of("a");
      (attempt_.is_turned ? buffer.height_term : buffer.width_term) = columns_of("b");
    } else if (kernel_.transposes && kernel_.is_output(index)) {
      buffer.width_term = model + ".height";
      buffer.height_term = model + ".width";
    } else {
      buffer.like = model;
    }
    if (has_a_common_pitch_) buffer.pitch = padded;
    // A round width would fill an aligned row, and hide a kernel that ignores its pitch.
    if (buffer.pitch == padded && attempt_.sizes != Attempt::Sizes::awkward) buffer.pitch.kind = PitchPolicy::Kind::pad;
  }

  void give_contents(std::size_t index) {
    AllocateStep& buffer = buffers_.at(index);
    const bool is_masked = std::ranges::any_of(
        buffers_, [](const auto& entry) { return lower_case(entry.second.name).find("mask") != std::string::npos; });
    if (kernel_.is_output(index) && !is_masked && !reads_through(kernel_.clues.body, kernel_.parameters[index].name) &&
        attempt_.sizes != Attempt::Sizes::one_block) {
      launch_.must_write.push_back(buffer.name);
    } else if (attempt_.has_zero_integers && is_integer(buffer.type->scalar)) {
      buffer.fill = {Fill::Kind::number, "0"};
    } else {
      buffer.fill = {Fill::Kind::random};
    }
  }

  void give_block_and_grid() {
    auto [threads, tile] = attempt_.block;
    // Otherwise the grid covers the first buffer that is passed.
    std::string covered = !kernel_.matrices.empty() ? matrix("c") : "";
    for (const auto& [index, buffer] : buffers_) {
      const bool differs =
          kernel_.transposes ? !kernel_.is_output(index) : kernel_.is_output(index) && buffer.like.empty();
      if (covered.empty() && differs && index != buffers_.begin()->first) covered = buffer.name;
    }
    if (covered.empty() && tile.size() > 0) covered = buffers_.begin()->second.name;
    if (threads.size() == 0 && !covered.empty()) threads = kernel_.has_rows ? Extent<2>(16, 16) : Extent<2>(1, 256);
    if (threads.size() > 0) launch_.block = {std::to_string(threads[1])};
    if (threads[0] > 1) launch_.block.push_back(std::to_string(threads[0]));
    if (tile.size() == 0) tile = threads;
    if (!covered.empty())
      launch_.grid = {fmt::format("({}.width + {}) / {}", covered, tile[1] - 1, tile[1]),
                      fmt::format("({}.height + {}) / {}", covered, tile[0] - 1, tile[0])};
    // All blocks of a cooperative launch must fit the device at once.
    if (launch_.cooperative) launch_.grid = {"4"};
    if (attempt_.sizes == Attempt::Sizes::one_block) launch_.grid = {"1"};
  }

  /// The buffer whose name the parameter's has; null for none.
  AllocateStep* named_owner(std::size_t index) {
    for (auto& entry : buffers_) {
      const std::string letter = matrix_letter(entry.second.name);
      if (names_buffer(kernel_.parameters[index].name, letter.empty() ? entry.second.name : letter))
        return &entry.second;
    }
    return nullptr;
  }

  /// Or else the nearest one before it, or else the first.
  AllocateStep& owner_of(std::size_t index) {
    if (AllocateStep* named = named_owner(index)) return *named;
    const auto after = buffers_.upper_bound(index);
    return (after == buffers_.begin() ? after : std::prev(after))->second;
  }

  std::string pitch_argument(std::size_t index, ParameterRole role) {
    AllocateStep& owner = owner_of(index);
    owner.pitch = padded;
    has_a_common_pitch_ = kernel_.pitches == 1 && named_owner(index) == nullptr && !attempt_.has_its_own_pitch;
    const bool adds_bytes = kernel_.clues.says(R"((char|int8_t|void) ?(const ?)?\*)");
    const bool counts_elements = (role == ParameterRole::stride || !adds_bytes) != attempt_.has_the_other_unit;
    return owner.name + (counts_elements && padded.amount_bytes % owner.type->size_bytes() == 0 ? ".stride" : ".pitch");
  }

  std::string number_argument(std::size_t index) {
    const Parameter& parameter = kernel_.parameters[index];
    const std::string name = lower_case(parameter.name);
    if (!kernel_.matrices.empty() && (name == "m" || name == "n" || name == "k"))
      return name == "m" ? rows_of("a") : name == "n" ? columns_of("b") : columns_of("a");
    const ParameterRole role = KernelShape::role(parameter);
    const auto input =
        std::ranges::find_if(buffers_, [&](const auto& entry) { return !kernel_.is_output(entry.first); });
    const std::string owner = (kernel_.transposes && input != buffers_.end() ? input->second : owner_of(index)).name;
    switch (role) {
      case ParameterRole::other: return "1";
      case ParameterRole::offset: return "0";
      case ParameterRole::block: return std::to_string(std::max<Int64>(attempt_.block.threads[1], 1));
      case ParameterRole::width: return owner + ".width";
      case ParameterRole::height: return owner + ".height";
      case ParameterRole::count:
        return kernel_.has_rows && kernel_.has_sides ? fmt::format("{0}.width * {0}.height", owner) : owner + ".width";
      default: return pitch_argument(index, role);
    }
  }

  std::string argument(std::size_t index) {
    const Parameter& parameter = kernel_.parameters[index];
    const bool aggregate = parameter.kind == Parameter::Kind::aggregate;
    if (parameter.kind == Parameter::Kind::sampler) return "sampler()";
    if (kernel_.textures.contains(index) && !kernel_.textures.at(index).options.empty())
      return buffers_.at(index).name + (parameter.is_writable ? ".surface" : ".texture") +
             kernel_.textures.at(index).options;
    if (buffers_.contains(index)) return buffers_.at(index).name + (aggregate ? struct_form(parameter) : "");
    if (parameter.kind == Parameter::Kind::local_pointer) return "local: 4096";
    if (aggregate) return "bytes: " + std::string(2 * parameter.size_bytes, '0');
    return number_argument(index);
  }

  LaunchStep launch_;
  const KernelShape& kernel_;
  Attempt attempt_;
  std::map<std::size_t, AllocateStep> buffers_;
  bool has_a_common_pitch_ = false;
};

void require_block(const Dim3& block, LaunchStep& launch) {
  launch.block = {std::to_string(block[0]), std::to_string(block[1]), std::to_string(block[2])};
  std::erase(launch.guessed, "block");
}

std::vector<BlockGuess> likely_blocks(const KernelShape& kernel, const Signature& signature) {
  if (signature.required_block) return {{Extent<2>((*signature.required_block)[1], (*signature.required_block)[0])}};
  std::vector<BlockGuess> blocks;
  const std::optional<Extent<2>> tile = kernel.clues.tile();
  if (tile && (*tile)[0] > 1) {
    // A tile's rows may be padded by an element, and its threads may take several rows each.
    const Extent<2> sides((*tile)[0], (*tile)[1] == (*tile)[0] + 1 ? (*tile)[0] : (*tile)[1]);
    blocks = {{sides}, {Extent<2>(8, sides[1]), sides}, {Extent<2>(16, sides[1]), sides}};
  } else if (tile && !kernel.has_rows) {
    blocks = {{*tile}, {Extent<2>(1, std::max<Int64>((*tile)[1] / 2, 1)), *tile}};
  }
  const bool is_told_its_block = std::ranges::count(kernel.parameters, ParameterRole::block, KernelShape::role) > 0;
  if (!is_told_its_block) blocks.emplace_back();
  for (const Int64 side : {16, 32, 8})
    blocks.push_back({kernel.has_rows ? Extent<2>(side, side) : Extent<2>(1, side * side)});
  return blocks;
}

}  // namespace

std::vector<Experiment> propose_experiments(const LaunchStep& launch, const Signature& signature,
                                            std::string_view source) {
  using Sizes = Attempt::Sizes;
  const KernelShape kernel(launch, signature, source);
  std::vector<Experiment> all;
  for (const Sizes sizes : {Sizes::awkward, Sizes::round, Sizes::one_block}) {
    // Kinder sizes would hide a fault in the guard.
    if (sizes != Sizes::awkward && kernel.has_a_guard && !kernel.clues.says("__shared__|local |SharedMemory")) break;
    for (const BlockGuess& block : likely_blocks(kernel, signature)) {
      for (unsigned choices = 0; choices < 16; ++choices) {
        const std::bitset<4> chosen(choices);
        if (chosen[2] && kernel.matrices.empty()) continue;
        Experiment one = Proposer(launch, kernel, {sizes, block, chosen[0], chosen[1], chosen[2], chosen[3]}).propose();
        if (signature.required_block) require_block(*signature.required_block, std::get<LaunchStep>(one.steps.back()));
        if (std::ranges::count(all, one) == 0) all.push_back(std::move(one));
      }
    }
  }
  return all;
}

}  // namespace bufscope
