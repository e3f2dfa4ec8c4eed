// What a captured launch's kernel and options mean for the lab.
#pragma once

#include "core/lab/experiment/parameter_roles.hpp"
#include "core/recording/recording.hpp"

namespace bufscope {

// What a captured launch's arguments say of its buffers.

/// A launch step with the kernel's name, and those of its program's options that the lab takes.
[[nodiscard]] LaunchStep step_with_options(const Recording& recording, const Launch& launch);

/// A parameter that takes a buffer, with the places of those that describe it.
struct BufferParameter {
  std::size_t index = 0;
  std::optional<ElementType> type;
  bool points_at_bytes = false;                 ///< As it is declared. `type` is then from a cast, if there is one.
  std::optional<ElementType> hinted;            ///< By a macro such as dstT or T.
  std::map<ParameterRole, std::size_t> own;     ///< Named after it, or else next to it.
  std::map<ParameterRole, std::size_t> shared;  ///< Those that may be meant for every buffer.

  [[nodiscard]] std::optional<std::size_t> place_of(ParameterRole role) const;
};

/// The same for every launch of one kernel.
[[nodiscard]] std::vector<BufferParameter> buffer_parameters(const Recording& recording, const Launch& launch);

/// Nothing unless it is an integer from 0 to the largest allocation.
[[nodiscard]] std::optional<Int64> size_in(const Recording& recording, const LaunchArgument& argument);

}  // namespace bufscope
