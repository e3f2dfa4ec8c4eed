#include "core/lab/runner/buffer_steps.hpp"

#include <cmath>

#include "core/arrays/export.hpp"
#include "core/dumps/dump.hpp"
#include "core/lab/runner/transfers.hpp"
#include "core/lab/runner/trial.hpp"

namespace bufscope {
namespace {

TransferSide side_of(const CopySide& side, const LiveBuffer& buffer) {
  const Int64 rows_down =
      (side.bytes.offset_bytes - buffer.layout.offset_bytes - side.origin_x_bytes) / side.bytes.pitch_bytes;
  return {buffer.id,
          {side.origin_x_bytes, rows_down, 0},
          side.pitch_is_zero ? 0 : side.bytes.pitch_bytes,
          side.slice_pitch_bytes};
}

std::unique_ptr<ArrayFile> elements_of(const LiveBuffer& buffer, const CopyStore& store) {
  return std::make_unique<ElementReader>(buffer.layout, [&store, buffer](Int64 offset, ByteSpan into) {
    buffer.read(store, buffer.allocation->footprint.front_bytes + offset, into);
  });
}

}  // namespace

void run_copy(const CopyStep& step, const PlannedCopy& planned, Ledger& ledger, CopyStore& store, Journal& journal) {
  const std::optional<StepBuffers> buffers = ledger.use_all({step.from, step.name}, step.must_write);
  if (!buffers) return;
  const LiveBuffer& from = buffers->passed.front();
  const LiveBuffer& to = buffers->passed.back();
  journal.report("copying to " + step.name);
  journal.add(Transfer{.from = side_of(planned.from, from),
                       .to = side_of(planned.to, to),
                       .region = {planned.from.bytes.width(), planned.from.bytes.height(), planned.from.slices},
                       .kind = Transfer::Kind::rectangle,
                       .rules = planned.rules});
  const bool within_one = from.allocation == to.allocation;
  if (!planned.is_allowed()) return journal.leave_out();

  // A copy that keeps the rules touches nothing but its two allocations.
  Trial trial(store, within_one ? std::vector{from} : buffers->passed, *buffers, [&] {
    copy_slices(*from.memory, planned.from, *to.memory, planned.to);
    return 0.0;
  });
  trial.run_ordinary();
  trial.run_under_poisons();
  trial.finish(journal);
}

void run_comparison(const CompareStep& step, const Inputs& inputs, Ledger& ledger, const CopyStore& store,
                    Journal& journal) {
  const bool with_buffer = step.with.kind == Reference::Kind::buffer;
  const auto buffers = ledger.use_all({step.name, with_buffer ? step.with.text : step.name}, {});
  if (!buffers) return;
  const LiveBuffer& buffer = buffers->passed.front();
  journal.report("comparing " + step.name);
  Comparison record{.object = buffer.id, .reference = describe(step.with)};
  const std::string file =
      step.with.kind == Reference::Kind::file ? step.with.text : previous_run_input(journal.step());
  if (step.with.kind == Reference::Kind::previous_run && !inputs.unpacked.contains(file)) return journal.add(record);
  const std::unique_ptr<ArrayFile> actual = elements_of(buffer, store);
  const std::unique_ptr<ArrayFile> reference = with_buffer
                                                   ? elements_of(buffers->passed.back(), store)
                                                   : open_exactly(inputs.resolve(file), request_for(actual->shape()));
  check_comparable(step.name, actual->shape(), record.reference, reference->shape());

  const LiveAllocation& allocation = *buffer.allocation;
  ByteMask mask(allocation.footprint.total_bytes());
  const Differences found = compare_arrays(*actual, *reference, step.tolerance, [&](Index<2> at) {
    const Int64 position = allocation.footprint.front_bytes + buffer.layout.offset_of(buffer.layout.cell_of(at));
    mask.add(position, position + buffer.layout.type.size_bytes());
  });
  record.compared = found.compared;
  record.differing = found.count;
  if (std::isfinite(found.largest_error)) record.largest_error = found.largest_error;
  record.detail = found.first ? describe(found) : "";
  record.bytes = journal.contents().add(mask);
  record.some_unwritten = !(mask & allocation.uninitialised).empty();
  journal.add(record);
}

}  // namespace bufscope
