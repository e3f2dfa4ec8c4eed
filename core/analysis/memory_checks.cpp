#include "core/analysis/memory_checks.hpp"

#include <algorithm>

#include "core/support/text.hpp"

namespace bufscope {
namespace {

struct Regions {
  ByteMask allocation;
  ByteMask elements;
};

struct Check {
  FindingKind kind;
  const char* what;
  const char* hint;  ///< Null for one that is drawn from the shape of the writes.
  ByteMask (*bytes)(const LaunchEffects&, const Regions&);
};

constexpr auto checks = std::to_array<Check>({
    {FindingKind::padding_write, "written into row padding", nullptr,
     [](const LaunchEffects& e, const Regions& r) { return (e.written & r.allocation) - r.elements; }},
    {FindingKind::out_of_bounds_write, "written outside the allocation", nullptr,
     [](const LaunchEffects& e, const Regions& r) { return e.written - r.allocation; }},
    {FindingKind::outside_view_write, "written outside what the kernel was given", nullptr,
     [](const LaunchEffects& e, const Regions& r) {
       return (e.written & r.elements) - elements_of_all(e.footprint, e.passed);
     }},
    {FindingKind::unwritten, "left unwritten", nullptr,
     [](const LaunchEffects& e, const Regions&) { return elements_of_all(e.footprint, e.must_write) - e.written; }},
    {FindingKind::poison_reaches_output, "computed from poison",
     "The kernel read padding, guard bytes, a must_write output, or elements that nothing has written.",
     [](const LaunchEffects& e, const Regions& r) { return e.changed_with_poison & e.written & r.elements; }},
});

/// Without its hint.
std::optional<MarkedFinding> apply(const Check& check, const LaunchEffects& effects, const Regions& regions) {
  ByteMask bytes = check.bytes(effects, regions);
  const Int64 count = bytes.count();
  if (count == 0) return std::nullopt;
  const RowByte first = effects.layout.locate(bytes.find(true, 0, bytes.size()) - effects.footprint.front_bytes);
  const std::string message = describe_bytes(effects.name, count, check.what, rows_touched(bytes, effects), first);
  return MarkedFinding{{.kind = check.kind, .message = message, .bytes = count, .first = first}, std::move(bytes)};
}

}  // namespace

Int64 rows_touched(const ByteMask& bytes, const LaunchEffects& effects) {
  const Int64 front = effects.footprint.front_bytes;
  Int64 rows = 0;
  for (Int64 at = 0; (at = bytes.find(true, at, bytes.size())) < bytes.size(); ++rows) {
    at = front + effects.layout.offset_of(Index<2>(effects.layout.locate(at - front).row + 1, 0));
  }
  return rows;
}

std::string describe_bytes(const std::string& name, Int64 count, std::string_view what, std::optional<Int64> rows,
                           RowByte first) {
  return fmt::format("{}: {} B {}, {}first at row {}, byte {}", name, count, what,
                     rows ? fmt::format("in {}, ", counted(*rows, "row")) : "", first.row, first.byte);
}

ByteMask elements_of_all(const Footprint& footprint, const std::vector<Layout>& layouts) {
  ByteMask all(footprint.total_bytes());
  for (const Layout& layout : layouts) all |= ByteMask::elements_of(footprint, layout);
  return all;
}

std::optional<Finding> check_offsets(const std::string& name, const Layout& allocation, const Layout& passed) {
  constexpr Int64 int_limit = Int64{1} << 31;
  if (passed.end_bytes() <= int_limit) return std::nullopt;
  const Int64 start = std::max(int_limit, passed.offset_bytes);
  const RowByte first = allocation.locate(start);
  return Finding{.kind = FindingKind::index_overflow,
                 .message = fmt::format("{}: byte offsets pass 2147483647 from row {} on", name, first.row),
                 .hint = "An offset computed in int overflows there. Compute y × pitch in 64 bits.",
                 .bytes = passed.end_bytes() - start,
                 .first = first};
}

void soften_for_kept_padding(const LaunchEffects& effects, Finding& finding) {
  if (!effects.keeps_padding || finding.kind != FindingKind::padding_write) return;
  finding.minor = true;
  // Without poison, a real device hides a write of the value that was there.
  finding.message.insert(effects.name.size() + std::string_view(": ").size(), "at least ");
  finding.hint =
      trimmed(finding.hint + " This is an error if the layout is right. To say that it is, remove keep_padding.");
}

std::vector<MarkedFinding> check_memory(const LaunchEffects& effects, const CauseFinder& find_cause) {
  const Footprint& footprint = effects.footprint;
  if (effects.must_write.empty() && effects.written.empty()) return {};
  Regions regions{ByteMask(footprint.total_bytes()), ByteMask::elements_of(footprint, effects.layout)};
  regions.allocation.add(footprint.front_bytes, footprint.front_bytes + footprint.size_bytes);

  std::vector<MarkedFinding> found;
  std::optional<std::string> cause;
  for (const Check& check : checks) {
    std::optional<MarkedFinding> marked = apply(check, effects, regions);
    if (!marked) continue;
    if (!cause) cause = find_cause ? find_cause(effects) : "";
    marked->finding.hint = check.hint != nullptr ? check.hint : *cause;
    soften_for_kept_padding(effects, marked->finding);
    found.push_back(std::move(*marked));
  }
  return found;
}

std::optional<MarkedFinding> check_unwritten(const LaunchEffects& effects, const CauseFinder& find_cause) {
  std::optional<MarkedFinding> marked =
      apply(*std::ranges::find(checks, FindingKind::unwritten, &Check::kind), effects, {});
  if (marked) marked->finding.hint = find_cause(effects);
  return marked;
}

}  // namespace bufscope
