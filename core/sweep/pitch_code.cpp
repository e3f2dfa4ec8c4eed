#include "core/sweep/pitch_code.hpp"

#include <fmt/format.h>

#include "core/sweep/sweep_settings.hpp"

namespace bufscope {
namespace {

std::string line_for(const std::string& name, PitchPolicy policy, const DeviceInfo& device) {
  const std::string row = fmt::format("{0}_width * sizeof(*{0})", name);
  if (policy.kind == PitchPolicy::Kind::native && device.backend == "cuda")
    return fmt::format("cudaMallocPitch(&{0}, &{0}_pitch, {1}, {0}_height);", name, row);
  const Int64 amount = policy.kind == PitchPolicy::Kind::native ? device.pitch_alignment_bytes : policy.amount_bytes;
  const std::string start = fmt::format("size_t {}_pitch = ", name);
  switch (policy.kind) {
    case PitchPolicy::Kind::tight: return start + row + ';';
    case PitchPolicy::Kind::bytes: return fmt::format("{}{};", start, amount);
    case PitchPolicy::Kind::pad: return fmt::format("{}{} + {};", start, row, amount);
    default: return fmt::format("{0}({1} + {2}) / {3} * {3};", start, row, amount - 1, amount);
  }
}

}  // namespace

std::vector<std::string> pitch_code(const Sweep& sweep, std::size_t point) {
  const SweepPoint& setting = sweep.points[point];
  std::vector<std::string> lines;
  for (const SweptBuffer& buffer : setting.buffers) {
    std::optional<PitchPolicy> policy;
    for (const auto& [axis, index] :
         {std::pair(&sweep.over, sweep.over_index(point)), {&sweep.series, sweep.series_index(point)}}) {
      const bool is_swept = sweep.buffers.empty() || std::ranges::count(sweep.buffers, buffer.name) > 0;
      if (axis->name == buffer.name + ".pitch" || (axis->name == "pitch" && is_swept && !policy))
        policy = swept_pitch_of(axis->values[index], buffer.name);
    }
    const DeviceInfo& device = sweep.devices[setting.device].info;
    // A view has its parent's pitch, which its own width does not give.
    if (policy && buffer.layout.height() > 1 &&
        policy->pitch_for(buffer.layout.row_bytes(), device.pitch_alignment_bytes) == buffer.layout.pitch_bytes)
      lines.push_back(fmt::format("{}  // {} B", line_for(buffer.name, *policy, device), buffer.layout.pitch_bytes));
  }
  return lines;
}

}  // namespace bufscope
