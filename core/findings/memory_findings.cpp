#include "core/findings/memory_findings.hpp"

#include "core/findings/headlines.hpp"
#include "core/findings/hints.hpp"
#include "core/findings/kernel_findings.hpp"
#include "core/findings/program_hints.hpp"
#include "core/simulator/runtime/heap.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

/// One step's effects, with the parts of the allocation that its layouts make.
class Evidence {
 public:
  Evidence(const Recording& all, const Effects& facts)
      : recording(all),
        effects(facts),
        allocation(all.object(facts.allocation)),
        inside(runs_of(allocation.footprint)),
        elements(runs_in(facts.allocation)),
        data(is_guess(allocation.basis) ? inside : elements) {}

  [[nodiscard]] ByteMask load(const StoredBytes& bytes) const { return recording.mask(bytes, allocation.footprint); }

  /// Nothing if their runs alone show that they lie in the elements that the step was given, as they mostly do.
  [[nodiscard]] ByteMask suspect(const StoredBytes& bytes) const {
    const auto holds_them = [&](ObjectId id) {
      return runs_in(id) == bytes.runs && (id == allocation.id || allocation.basis == LayoutBasis::stated);
    };
    return load(std::ranges::any_of(effects.given, holds_them) ? StoredBytes() : bytes);
  }

  [[nodiscard]] ByteMask written_beside_what_was_given() const {
    if (recording.is_check()) {
      ByteMask beside = load(effects.parts.empty() ? StoredBytes() : effects.written) & data;
      for (const StridedRuns& part : effects.parts) beside -= part;
      return beside;
    }
    ByteMask bytes = suspect(effects.written) & elements;
    for (const ObjectId id : effects.given) bytes -= runs_in(id);
    return bytes;
  }

  [[nodiscard]] ByteMask padding_read() const { return (suspect(effects.read) & inside) - data; }

  /// In a program, a guess counts only for a launch whose own arguments say the same.
  [[nodiscard]] ByteMask padding_written() const {
    const bool has_padding = !recording.is_check() || passes_its_layout(recording, effects.step, allocation);
    return (suspect(effects.written) & inside) - (has_padding ? elements : data);
  }

  [[nodiscard]] bool is_a_copy() const { return recording.transfer_at(effects.step) != nullptr; }

  /// Undefined bytes that a copy took to the host, where they are neither row padding nor a struct's.
  [[nodiscard]] ByteMask copied_unwritten() const {
    // OpenCL has no pitched allocations, so a guess may excuse bytes there.
    ByteMask bytes = load(effects.undefined) & (recording.is_opencl_call(effects.step) ? elements_or_all() : data);
    return lie_alike_in_each_element(recording, effects, bytes) ? load({}) : bytes;
  }

  [[nodiscard]] ByteMask left_unwritten() const {
    if (is_a_copy() && !effects.undefined.empty()) return copied_unwritten();
    ByteMask bytes = load({});
    if (std::ranges::count(all_at(recording.incidents, effects.step), FaultKind::crash, &Incident::kind) > 0)
      return bytes;
    for (const ObjectId id : effects.outputs) {
      if (effects.written.bits != ContentsId{} || effects.written.runs != runs_in(id)) bytes |= load({runs_in(id)});
    }
    return bytes.empty() ? bytes : std::move(bytes) - load(effects.written);
  }

  const Recording& recording;
  const Effects& effects;
  const RecordedObject& allocation;
  const StridedRuns inside;
  const StridedRuns elements;
  const StridedRuns data;  ///< The elements; or under a guessed layout, all bytes.

 private:
  [[nodiscard]] StridedRuns elements_or_all() const {
    return allocation.layout->row_padding_bytes() > 0 ? elements : inside;
  }

  [[nodiscard]] StridedRuns runs_in(ObjectId buffer) const {
    return runs_of(allocation.footprint, *recording.object(buffer).layout);
  }
};

struct MemoryRule {
  FindingKind kind;
  const char* what;  ///< {} stands for the padding's name.
  std::optional<FaultKind> fault;
  ByteMask (*bytes)(const Evidence&);
  bool is_minor = false;  ///< A warning, which holds only where the rule before it finds nothing.
};

constexpr auto memory_rules = std::to_array<MemoryRule>({
    {FindingKind::padding_write, "written into {}", FaultKind::write,
     [](const Evidence& e) { return e.padding_written(); }},
    {FindingKind::padding_read, "read from {}", FaultKind::read,
     [](const Evidence& e) { return e.padding_read() - e.load(e.effects.dropped); }},
    {FindingKind::padding_read, "read from {} and dropped", FaultKind::read,
     [](const Evidence& e) { return e.padding_read(); }, true},
    {FindingKind::out_of_bounds_write, "written outside the allocation", FaultKind::write,
     [](const Evidence& e) { return e.suspect(e.effects.written) - e.inside; }},
    {FindingKind::out_of_bounds_read, "read outside the allocation", FaultKind::read,
     [](const Evidence& e) { return e.suspect(e.effects.read) - e.inside; }},
    {FindingKind::outside_view_write, "written outside what the kernel was given", FaultKind::write,
     [](const Evidence& e) { return e.written_beside_what_was_given(); }},
    {FindingKind::unwritten, "left unwritten", std::nullopt, [](const Evidence& e) { return e.left_unwritten(); }},
    {FindingKind::unwritten, "left unwritten", std::nullopt,
     [](const Evidence& e) { return e.load(e.is_a_copy() ? e.effects.undefined : StoredBytes()); }, true},
    {FindingKind::poison_reaches_output, "computed from poison", std::nullopt,
     [](const Evidence& e) { return e.load(e.effects.poisoned) & e.elements; }},
    {FindingKind::uninitialized_read, "read before being written", FaultKind::undefined_read,
     [](const Evidence& e) { return e.load(e.is_a_copy() ? StoredBytes() : e.effects.undefined) & e.data; }},
    {FindingKind::misaligned_access, misaligned_wording, FaultKind::misaligned,
     [](const Evidence& e) { return e.load(e.effects.misaligned); }},
    {FindingKind::race, race_wording, FaultKind::race,
     [](const Evidence& e) { return e.load(e.effects.raced) & e.data; }},
    {FindingKind::race, race_wording, FaultKind::harmless_race,
     [](const Evidence& e) { return e.load(e.effects.raced_harmlessly) & e.data; }, true},
});

const MemoryRule* rule_for(FindingKind kind, bool is_minor = false) {
  const MemoryRule* found = nullptr;
  for (const MemoryRule& rule : memory_rules) {
    if (rule.kind == kind && (is_minor || !rule.is_minor)) found = &rule;
  }
  return found;
}

Int64 rows_touched(const ByteMask& bytes, const RecordedObject& allocation) {
  const Layout& layout = *allocation.layout;
  const Int64 front = allocation.footprint.front_bytes;
  Int64 rows = 0;
  for (Int64 at = bytes.find(true, 0, bytes.size()); at < bytes.size(); ++rows) {
    const Int64 next_row = front + layout.offset_of(Index<2>(layout.locate(at - front).row + 1, 0));
    at = bytes.find(true, next_row, bytes.size());
  }
  return rows;
}

const Incident* find_incident(const Evidence& evidence, std::optional<FaultKind> fault,
                              const std::function<bool(const Incident&)>& is_wanted) {
  for (const Incident& incident : all_at(evidence.recording.incidents, evidence.effects.step)) {
    if (incident.allocation == evidence.allocation.id && incident.kind == fault && is_wanted(incident))
      return &incident;
  }
  return nullptr;
}

/// The accesses that went beyond the guards, if they count for this rule.
const Incident* strays_of(const Evidence& evidence, const MemoryRule& rule) {
  const bool counts = rule.kind == FindingKind::out_of_bounds_read || rule.kind == FindingKind::out_of_bounds_write ||
                      rule.kind == FindingKind::misaligned_access;
  return find_incident(evidence, rule.fault,
                       [&](const Incident& incident) { return counts && incident.far_bytes > 0; });
}

/// For a read, the one that knows where the value was used, if there is one.
const Incident* witness_at(const Evidence& evidence, const MemoryRule& rule, Int64 offset) {
  const auto is_there = [&](const Incident& incident) { return incident.offset == offset; };
  const Incident* used =
      rule.kind == FindingKind::padding_read ? find_incident(evidence, FaultKind::used_read, is_there) : nullptr;
  return used != nullptr ? used : find_incident(evidence, rule.fault, is_there);
}

std::string hint_for(const Evidence& evidence, const MemoryRule& rule, const Incident* witness) {
  const Effects& effects = evidence.effects;
  if (effects.unwatched_from != 0)
    return fmt::format("A launch from step {} on did this without being given the buffer. A run on sim can name it.",
                       effects.unwatched_from);
  if (rule.kind == FindingKind::padding_read && rule.is_minor)
    return "No result depends on these bytes, as when a vector passes the end of a row. With a tight pitch, the last "
           "row's would lie out of bounds.";
  if (rule.kind == FindingKind::padding_read || rule.kind == FindingKind::out_of_bounds_read) {
    if (std::string hint = cause_in_a_texture(evidence.recording, effects); !hint.empty()) return hint;
  }
  if (rule.kind == FindingKind::uninitialized_read && evidence.allocation.name == sim::heap_symbol)
    return "malloc and new do not clear memory, and no kernel has written these bytes since.";
  if (evidence.recording.is_check()) {
    std::string hint = hint_in_program(evidence.recording, effects, rule.kind, rule.is_minor);
    if (!hint.empty()) return hint;
  }
  switch (rule.kind) {
    case FindingKind::padding_read:
    case FindingKind::out_of_bounds_read: return cause_of_stray_reads(evidence.recording, effects);
    case FindingKind::poison_reaches_output:
      return "The kernel read padding, guard bytes, a must_write output, or elements that nothing has written.";
    case FindingKind::uninitialized_read:
      return evidence.allocation.kind == ObjectKind::variable
                 ? "These bytes of the constant have no initialiser and no value. Give them those of your "
                   "cudaMemcpyToSymbol with the launch's key set."
                 : "No fill and no earlier write set these bytes, or they are a must_write output's old contents.";
    case FindingKind::misaligned_access: return misaligned_hint;
    case FindingKind::race: return race_hint(witness);
    default: return cause_of_stray_writes(evidence.recording, effects);
  }
}

/// For a write into what a program's parameters suggest is padding.
void ask_about_padding(const Evidence& evidence, Finding& finding) {
  finding.hint = fmt::format(
      "Is `{}` {}, as the names of the kernel's parameters suggest? Then this is an error, and a guard on x is "
      "missing.",
      evidence.allocation.called(), describe(*evidence.allocation.layout));
  const std::vector<SourceLine> lines = lines_that_touch(evidence.recording, finding.step, finding.allocation, true);
  if (lines.size() == 1) finding.at = lines.front();
}

std::optional<Finding> apply(const MemoryRule& rule, const Evidence& evidence) {
  const RecordedObject& allocation = evidence.allocation;
  const StepNumber step = evidence.effects.step;
  const ByteMask bytes = rule.bytes(evidence);
  const Incident* strays = strays_of(evidence, rule);
  const Int64 count = bytes.count() + (strays == nullptr ? 0 : strays->far_bytes);
  if (count == 0) return std::nullopt;

  const Int64 offset =
      strays != nullptr ? strays->offset : bytes.find(true, 0, bytes.size()) - allocation.footprint.front_bytes;
  const Incident* witness = witness_at(evidence, rule, offset);
  Finding finding{.step = step,
                  .kind = rule.kind,
                  .allocation = allocation.id,
                  .hint = hint_for(evidence, rule, witness),
                  .bytes = count,
                  .first = allocation.layout->locate(offset),
                  .offset = offset,
                  .minor = rule.is_minor};
  // Where the padding held no poison, a real device hides a write of the value that was there.
  const bool may_be_more = rule.kind == FindingKind::padding_write && allocation.basis != LayoutBasis::stated &&
                           evidence.recording.trace_at(step) == nullptr;
  finding.message =
      fmt::format("{}: {}{} B {}{}, {}first at {}", allocation.called(), may_be_more ? "at least " : "", count,
                  strays != nullptr && strays->far_bytes_cut_short ? "or more " : "",
                  rule.kind == FindingKind::unwritten && evidence.recording.is_check()
                      ? "that nothing wrote were copied to the host"
                      : fmt::format(fmt::runtime(rule.what), padding_name(allocation.layout)),
                  strays != nullptr ? "" : fmt::format("in {}, ", counted(rows_touched(bytes, allocation), "row")),
                  describe(*finding.first, *allocation.layout));
  if (witness != nullptr) name_the_thread(evidence.recording, *witness, ", by", finding);
  if (rule.kind == FindingKind::padding_write && is_guess(allocation.basis)) {
    finding.minor = true;
    finding.hint =
        trimmed(finding.hint + " This is an error if the layout is right. To say that it is, remove keep_padding.");
    if (evidence.recording.is_check()) ask_about_padding(evidence, finding);
  }
  return finding;
}

Finding mismatch_in(const Recording& recording, const Comparison& comparison) {
  const RecordedObject& buffer = recording.object(comparison.object);
  const RecordedObject& allocation = recording.object(buffer.allocation);
  const ByteMask bytes = recording.mask(comparison.bytes, allocation.footprint);
  return {.step = comparison.step,
          .kind = FindingKind::mismatch,
          .allocation = allocation.id,
          .message = fmt::format("{} against {}: {}", buffer.name, comparison.reference, comparison.detail),
          .hint = comparison.some_unwritten ? "Some of them were never written." : "",
          .bytes = bytes.count(),
          .first = allocation.layout->locate(bytes.find(true, 0, bytes.size()) - allocation.footprint.front_bytes),
          .marked = comparison.bytes};
}

std::optional<Finding> overflow_in(const Recording& recording, const RecordedObject& passed, StepNumber step) {
  constexpr Int64 int_limit = Int64{1} << 31;
  if (passed.layout->end_bytes() <= int_limit) return std::nullopt;
  const RecordedObject& allocation = recording.object(passed.allocation);
  const Int64 start = std::max(int_limit, passed.layout->offset_bytes);
  const RowByte first = allocation.layout->locate(start);
  return Finding{.step = step,
                 .kind = FindingKind::index_overflow,
                 .allocation = allocation.id,
                 .message = fmt::format("{}: byte offsets pass 2147483647 from row {} on", allocation.name, first.row),
                 .hint = "An offset computed in int overflows there. Compute y × pitch in 64 bits.",
                 .bytes = passed.layout->end_bytes() - start,
                 .first = first};
}

}  // namespace

std::vector<Finding> memory_findings(const Recording& recording, ObjectId only) {
  const auto is_wanted = [&](ObjectId id) { return only == ObjectId{} || recording.object(id).allocation == only; };
  std::vector<Finding> findings;
  const auto keep = [&](std::optional<Finding> finding) {
    if (finding) findings.push_back(std::move(*finding));
  };
  for (const Effects& effects : recording.effects) {
    if (!is_wanted(effects.allocation)) continue;
    const Evidence evidence(recording, effects);
    std::optional<FindingKind> last_found;
    for (const MemoryRule& rule : memory_rules) {
      if (last_found == rule.kind) continue;
      std::optional<Finding> finding = apply(rule, evidence);
      if (finding) last_found = rule.kind;
      keep(std::move(finding));
    }
  }
  for (const Comparison& comparison : recording.comparisons) {
    if (!comparison.bytes.empty() && is_wanted(comparison.object)) keep(mismatch_in(recording, comparison));
  }
  // The built-in kernels compute in 64 bits, and the simulator sees whether an offset did overflow.
  for (const Tiling& tiling : recording.tilings) {
    if (tiling.built_in() || recording.device.is_simulator()) continue;
    for (const Operand& operand : tiling.operands) {
      if (is_wanted(operand.object)) keep(overflow_in(recording, recording.object(operand.object), tiling.step));
    }
  }
  return findings;
}

bool depends_on_the_layout(FindingKind kind) {
  return rule_for(kind) != nullptr || kind == FindingKind::mismatch || kind == FindingKind::index_overflow;
}

ByteMask bytes_at_fault(const Recording& recording, const Effects& effects, const Finding& finding) {
  const Evidence evidence(recording, effects);
  const MemoryRule* rule = rule_for(finding.kind, finding.minor);
  return rule == nullptr ? evidence.load({}) : rule->bytes(evidence);
}

std::optional<FaultKind> fault_behind(const Finding& finding) {
  const MemoryRule* rule = rule_for(finding.kind, finding.minor);
  return rule == nullptr ? std::nullopt : rule->fault;
}

}  // namespace bufscope
