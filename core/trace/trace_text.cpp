#include "core/trace/trace_text.hpp"

#include "core/support/text.hpp"

namespace bufscope {
namespace {

double mean(Int64 sum, Int64 count) { return count == 0 ? 0 : static_cast<double>(sum) / static_cast<double>(count); }

}  // namespace

std::string_view name_of(AccessKind kind) {
  return kind == AccessKind::load ? "load" : kind == AccessKind::store ? "store" : "atomic";
}

std::string describe(const SourceLine& at) { return at.line == 0 ? at.file : fmt::format("{}:{}", at.file, at.line); }

std::string describe_position(const Dim3& at, const Dim3& size) {
  if (size[2] > 1) return fmt::format("({}, {}, {})", at[0], at[1], at[2]);
  return size[1] > 1 ? fmt::format("({}, {})", at[0], at[1]) : std::to_string(at[0]);
}

std::string describe_thread(Int64 block, Int64 thread, const LaunchShape& shape) {
  return fmt::format("thread {} of block {}", describe_position(unflatten(thread, shape.block), shape.block),
                     describe_position(unflatten(block, shape.grid), shape.grid));
}

std::string describe(const Counts& counts, bool shared) {
  return fmt::format("{}, {} ({:.1f} each; ideal {}){}", counted(counts.requests, "request"),
                     counted(counts.cost, shared ? "wavefront" : "sector"), mean(counts.cost, counts.requests),
                     counts.ideal,
                     shared ? ", " + counted(counts.cost - counts.ideal, "bank conflict")
                            : ", " + counted(counts.cache_lines, "cache line"));
}

std::vector<CountsRow> counts_of(const Recording& recording, const Trace& trace) {
  std::vector<CountsRow> rows;
  const auto add = [&](const std::string& subject, const Traffic& traffic, bool shared, ObjectId allocation = {},
                       const SourceLine& at = {}) {
    for (const AccessKind kind : all_access_kinds) {
      if (traffic[kind].requests > 0)
        rows.push_back({fmt::format("{} {}s", subject, name_of(kind)), traffic[kind], shared, allocation, at});
    }
  };
  add("all global", trace.global, false);
  add("all shared", trace.shared, true);
  add("all texture", trace.texture, false);
  for (const TracedBuffer& buffer : trace.buffers) {
    const std::string name =
        buffer.allocation == ObjectId{} ? "apart from those, bitmap" : recording.object(buffer.allocation).called();
    add(name, buffer.global, false, buffer.allocation);
    add(name + " texture", buffer.texture, false, buffer.allocation);
  }
  for (const LineTraffic& line : trace.lines) {
    add(describe(line.at) + " global", line.global, false, {}, line.at);
    add(describe(line.at) + " shared", line.shared, true, {}, line.at);
    add(describe(line.at) + " texture", line.texture, false, {}, line.at);
  }
  return rows;
}

std::string describe(const LineTraffic& line) {
  std::string plain;
  for (const auto& [traffic, unit] :
       {std::pair(&line.shared, "wavefront"), std::pair(&line.global, "sector"), std::pair(&line.texture, "sector")}) {
    const Counts all = traffic->total();
    if (all.requests == 0) continue;
    const std::string each = fmt::format("{:.2g}", mean(all.cost, all.requests));
    plain = fmt::format("{} {}{}", each, unit, each == "1" ? "" : "s");
    if (all.is_wasteful()) return plain;
  }
  const double lanes = mean(line.lanes, line.instructions);
  return lanes < 0.75 * warp_lanes ? fmt::format("{:.0f} of 32 lanes", lanes) : plain;
}

}  // namespace bufscope
