#include "core/recording/stored_sweep.hpp"

#include <algorithm>

#include "core/recording/members.hpp"

namespace bufscope {

void check_sweep(const Sweep& sweep) {
  const auto are_times = [](const std::vector<double>& times) {
    return std::ranges::all_of(times, [](double time) { return time > 0; });
  };
  bool possible = !sweep.points.empty() && std::ssize(sweep.points) <= max_sweep_points &&
                  sweep.points.size() == sweep.over.values.size() * sweep.series.values.size() &&
                  sweep.least_difference >= 0;
  for (const SweptDevice& device : sweep.devices)
    possible = possible && are_times(device.copy_ms) && device.copied_bytes >= 0 &&
               device.copied_bytes <= max_allocation_bytes;
  for (const SweepPoint& point : sweep.points) {
    for (const SweptBuffer& buffer : point.buffers) check_layout(buffer.layout);
    possible = possible && are_times(point.rounds_ms) &&
               (point.has_run() ? point.device >= 0 && point.device < std::ssize(sweep.devices) && point.elements > 0 &&
                                      point.memory_bytes > 0
                                : point.rounds_ms.empty() && !point.counts && point.first_ms == 0);
  }
  if (!possible) refuse("its sweep is impossible");
}

std::string encode_sweep(const Sweep& sweep) { return json_text(Json(sweep)); }

Sweep decode_sweep(std::string_view text) {
  try {
    Sweep sweep = Json::parse(text).get<Sweep>();
    check_sweep(sweep);
    return sweep;
  } catch (const Json::exception& error) {
    refuse("its sweep is damaged: {}", error.what());
  }
}

}  // namespace bufscope
