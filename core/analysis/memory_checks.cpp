#include "core/analysis/memory_checks.hpp"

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

Int64 rows_touched(const ByteMask& bytes, const LaunchEffects& effects) {
  const Int64 front = effects.footprint.front_bytes;
  Int64 rows = 0;
  for (Int64 at = 0; (at = bytes.find(true, at, bytes.size())) < bytes.size(); ++rows) {
    at = front + effects.layout.offset_of(Index<2>(effects.layout.locate(at - front).row + 1, 0));
  }
  return rows;
}

}  // namespace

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

std::vector<MarkedFinding> check_memory(const LaunchEffects& effects, const CauseFinder& find_cause) {
  const Footprint& footprint = effects.footprint;
  if (effects.must_write.empty() && effects.written.empty()) return {};
  Regions regions{ByteMask(footprint.total_bytes()), ByteMask::elements_of(footprint, effects.layout)};
  regions.allocation.add(footprint.front_bytes, footprint.front_bytes + footprint.size_bytes);

  std::vector<MarkedFinding> found;
  std::optional<std::string> cause;
  for (const Check& check : checks) {
    ByteMask bytes = check.bytes(effects, regions);
    const Int64 count = bytes.count();
    if (count == 0) continue;
    const RowByte first = effects.layout.locate(bytes.find(true, 0, bytes.size()) - footprint.front_bytes);
    const std::string message =
        fmt::format("{}: {} B {}, in {}, first at row {}, byte {}", effects.name, count, check.what,
                    counted(rows_touched(bytes, effects), "row"), first.row, first.byte);
    if (!cause) cause = find_cause ? find_cause(effects) : "";
    found.push_back({{.kind = check.kind,
                      .message = message,
                      .hint = check.hint != nullptr ? check.hint : *cause,
                      .bytes = count,
                      .first = first},
                     std::move(bytes)});
  }
  return found;
}

}  // namespace bufscope
