// The simulator's results in words.
#pragma once

#include "core/recording/recording.hpp"

namespace bufscope {

inline constexpr std::string_view counts_notice =
    "Counted from PTX under NVIDIA's documented rules; not measured on a GPU.";

[[nodiscard]] std::string_view name_of(AccessKind kind);
[[nodiscard]] std::string describe(const SourceLine& at);  ///< "scale.cu:7"
/// "(3, 1)", with as many axes as `size` uses.
[[nodiscard]] std::string describe_position(const Dim3& at, const Dim3& size);
/// "thread (3, 1) of block (0, 2)"
[[nodiscard]] std::string describe_thread(Int64 block, Int64 thread, const LaunchShape& shape);
/// "128 requests, 640 sectors (5.0 each; ideal 512)"
[[nodiscard]] std::string describe(const Counts& counts, bool shared);
struct CountsRow {
  std::string subject;  ///< "src loads"
  Counts counts;
  bool is_shared = false;  ///< Its cost is in wavefronts, and otherwise in sectors.
  ObjectId allocation{};   ///< Of a buffer's row.
  SourceLine at;           ///< Of a line's row.
};
/// For the launch, then each buffer, then each source line.
[[nodiscard]] std::vector<CountsRow> counts_of(const Recording& recording, const Trace& trace);
/// The one figure that stands out: the mean sectors or wavefronts of a request, or the lanes if many are off.
[[nodiscard]] std::string describe(const LineTraffic& line);

}  // namespace bufscope
