#include "core/programs/launch_reading.hpp"

#include <algorithm>

#include "core/compilers/options.hpp"
#include "core/findings/call_text.hpp"
#include "core/geometry/scalar_value.hpp"
#include "core/lab/experiment/kernel_file.hpp"

namespace bufscope {

namespace {

std::optional<ElementType> type_in_macro(const LaunchStep& step, const std::string& buffer) {
  for (const std::string& start : {"-D" + buffer.substr(0, 3) + "T=", std::string("-DT=")}) {
    for (const std::string& option : step.options) {
      if (option.starts_with(start)) return element_of(option.substr(start.size()), true);
    }
  }
  return std::nullopt;
}

}  // namespace

LaunchStep step_with_options(const Recording& recording, const Launch& launch) {
  LaunchStep step{.kernel = std::string(recording.kernel_of(launch))};
  const ProgramCode* program = recording.program_of(launch.kernel);
  if (program == nullptr) return step;
  const std::vector<std::string> words = opencl_option_words(recording.text(program->options));
  for (const std::string& word : usable_options(words, UnknownOptions::leave_out)) {
    step.options.push_back(
        word.starts_with("-I") ? "-I" + (Path(recording.text(program->folder)) / word.substr(2)).string() : word);
  }
  return step;
}

std::optional<std::size_t> BufferParameter::place_of(ParameterRole role) const {
  return own.contains(role) ? own.at(role) : shared.contains(role) ? std::optional(shared.at(role)) : std::nullopt;
}

std::vector<BufferParameter> buffer_parameters(const Recording& recording, const Launch& launch) {
  const std::span<const LaunchArgument> arguments = recording.arguments_of(launch);
  const auto name_at = [&](std::size_t i) { return std::string(recording.text(arguments[i].name)); };
  const LaunchStep step = step_with_options(recording, launch);
  const ProgramCode* program = recording.program_of(launch.kernel);
  std::vector<BufferParameter> buffers;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Parameter parameter{name_at(i), std::string(recording.text(arguments[i].type))};
    if (!parameter.type.ends_with('*') || arguments[i].kind == LaunchArgument::Kind::local) continue;
    const std::string pointed =
        pointed_type(parameter, step, program == nullptr ? "" : recording.text(program->source));
    const bool bytes = parameter.type.ends_with("char*") || parameter.type.ends_with("void*");
    buffers.push_back({i, bytes && pointed == parameter.type ? std::nullopt : element_of(pointed, true), bytes,
                       type_in_macro(step, parameter.name)});
  }
  for (std::size_t i = 0; i < arguments.size() && !buffers.empty(); ++i) {
    const std::optional<Scalar> scalar = scalar_of(recording, arguments[i]);
    const ParameterRole role = scalar && is_integer(*scalar) ? role_of(name_at(i)) : ParameterRole::other;
    const bool along_one_axis = name_at(i).ends_with("_x") || name_at(i).ends_with("_y");
    if (role == ParameterRole::other || (role == ParameterRole::offset && along_one_axis)) continue;
    const auto named = std::ranges::find_if(
        buffers, [&](const BufferParameter& buffer) { return names_buffer(name_at(i), name_at(buffer.index)); });
    if (named != buffers.end()) {
      named->own.emplace(role, i);
      continue;
    }
    for (BufferParameter& buffer : buffers) {
      const bool follows_it = i > buffer.index && (&buffer == &buffers.back() || i < (&buffer + 1)->index);
      // Of several with one role, each buffer takes the one after it.
      if (follows_it && buffer.shared.contains(role) && buffer.shared.at(role) < buffer.index)
        buffer.shared.erase(role);
      if (role != ParameterRole::offset || follows_it) buffer.shared.emplace(role, i);
    }
  }
  return buffers;
}

std::optional<Int64> size_in(const Recording& recording, const LaunchArgument& argument) {
  const std::optional<Scalar> scalar = scalar_of(recording, argument);
  if (!scalar || !is_integer(*scalar)) return std::nullopt;
  const Number value = read_scalar(*scalar, bytes_of(argument.value).data());
  return value >= 0 && value <= max_allocation_bytes ? std::optional(static_cast<Int64>(value)) : std::nullopt;
}

}  // namespace bufscope
