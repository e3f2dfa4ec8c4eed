#include "core/runner/buffer_steps.hpp"

#include <cmath>

#include "core/analysis/export.hpp"
#include "core/dumps/dump.hpp"
#include "core/runner/transfers.hpp"
#include "core/runner/trial.hpp"

namespace bufscope {
namespace {

/// What in the copy's numbers does not suit its buffers.
std::string copy_hint(const PlannedCopy& planned, const Usable& from, const Usable& to) {
  std::vector<std::string> parts;
  const auto check_pitch = [&](const char* key, const CopySide& side, const Layout& layout) {
    if (side.bytes.height() > 1 && side.bytes.pitch_bytes != layout.pitch_bytes)
      parts.push_back(fmt::format("{} is {} B, but the rows of {} lie {} B apart.", key, side.bytes.pitch_bytes,
                                  side.name, layout.pitch_bytes));
  };
  check_pitch("src_pitch", planned.from, from.layout);
  check_pitch("dst_pitch", planned.to, to.layout);
  if (planned.to.bytes.width() == to.layout.width() && to.layout.type.size_bytes() > 1)
    parts.push_back(fmt::format("The width counts bytes, not elements: a row has {} B.", to.layout.row_bytes()));
  return join(parts, " ");
}

std::unique_ptr<ArrayFile> elements_of(const Usable& buffer, const CopyStore& store) {
  return std::make_unique<ElementReader>(buffer.layout, [&store, buffer](Int64 offset, ByteSpan into) {
    buffer.read(store, buffer.allocation->footprint.front_bytes + offset, into);
  });
}

}  // namespace

void run_copy(const CopyStep& step, const PlannedCopy& planned, Ledger& ledger, CopyStore& store, Journal& journal) {
  const auto passed = ledger.use_all({step.from, step.name}, "copies with");
  const auto must_write = passed ? ledger.use_all(step.must_write, "copies to") : std::nullopt;
  if (!must_write) return;
  const Usable& from = passed->front();
  const Usable& to = passed->back();
  journal.report("copying to " + step.name);
  journal.add(Copy{0, from.allocation->id, planned.from.bytes, to.allocation->id, planned.to.bytes});
  const std::string hint = copy_hint(planned, from, to);
  const std::vector<std::string> broken =
      broken_copy_rules(planned.from, planned.to, from.allocation == to.allocation, planned.rules);
  if (!broken.empty()) {
    return journal.add_finding(Finding{.kind = FindingKind::invalid_copy,
                                       .allocation = to.allocation->id,
                                       .message = fmt::format("{} to {}: {}", step.from, step.name, join(broken, "; ")),
                                       .hint = std::string(trimmed("The copy was left out. " + hint))},
                               step.allow);
  }
  Trial trial(store, ledger.allocations_to_watch(*passed), *passed, *must_write, [&] {
    copy_rows(*from.memory, planned.from.bytes, *to.memory, planned.to.bytes);
    return 0.0;
  });
  trial.run_ordinary();
  trial.run_under_poisons();
  trial.finish(journal, step.allow, [&](const LaunchEffects&) { return std::string(hint); });
}

void run_comparison(const CompareStep& step, const Inputs& inputs, Ledger& ledger, const CopyStore& store,
                    Journal& journal) {
  const bool with_buffer = step.with.kind == Reference::Kind::buffer;
  const auto buffers = ledger.use_all({step.name, with_buffer ? step.with.text : step.name}, "compares");
  if (!buffers) return;
  const Usable& buffer = buffers->front();
  journal.report("comparing " + step.name);
  Comparison record{.object = buffer.id, .reference = describe(step.with)};
  const std::string file =
      step.with.kind == Reference::Kind::file ? step.with.text : previous_run_input(journal.step());
  if (step.with.kind == Reference::Kind::previous_run && !inputs.unpacked.contains(file)) return journal.add(record);
  const std::unique_ptr<ArrayFile> actual = elements_of(buffer, store);
  const std::unique_ptr<ArrayFile> reference = with_buffer
                                                   ? elements_of(buffers->back(), store)
                                                   : open_exactly(inputs.resolve(file), request_for(actual->shape()));
  check_comparable(step.name, actual->shape(), record.reference, reference->shape());

  const LiveAllocation& allocation = *buffer.allocation;
  ByteMask mask(allocation.footprint.total_bytes());
  const Differences found = compare_arrays(*actual, *reference, step.tolerance, [&](Index<2> at) {
    const Int64 position = allocation.footprint.front_bytes + buffer.layout.offset_of(at);
    mask.add(position, position + buffer.layout.type.size_bytes());
  });
  record.compared = found.compared;
  record.differing = found.count;
  if (std::isfinite(found.largest_error)) record.largest_error = found.largest_error;
  journal.add(record);
  if (!found.first) return;
  journal.add(Finding{.kind = FindingKind::mismatch,
                      .allocation = allocation.id,
                      .message = fmt::format("{} against {}: {}", step.name, record.reference, describe(found)),
                      .hint = (mask & allocation.uninitialised).empty() ? "" : "Some of them were never written.",
                      .bytes = mask.count(),
                      .first = allocation.layout.locate(buffer.layout.offset_of(*found.first)),
                      .mask = journal.add_mask(mask)});
}

}  // namespace bufscope
