// Private memory whose size is known only when the kernel runs.
#include "core/simulator/instructions/instructions.hpp"
#include "core/simulator/instructions/lanewise.hpp"
#include "core/simulator/undefined/propagation.hpp"

namespace bufscope::sim {
namespace {

// Op::extra is the line.

void run_alloca(const Op& op, Warp& warp, Lanes lanes) {
  report_use(warp, op.sources[0], lanes, {ValueUse::address, op.extra});
  for_each_lane(lanes, [&](int lane) {
    const Int64 offset =
        warp.grow_stack(lane, warp.cells<u64>(op.sources[0])[lane], warp.cells<u32>(op.sources[1])[lane], op.extra);
    warp.cells<Address>(op.result)[lane] = stack_address + offset;
  });
}

void run_save(const Op& op, Warp& warp, Lanes lanes) {
  for_each_lane(
      lanes, [&](int lane) { warp.cells<Address>(op.result)[lane] = stack_address + warp.stack(lane).bytes.size(); });
}

void run_restore(const Op& op, Warp& warp, Lanes lanes) {
  for_each_lane(lanes, [&](int lane) {
    warp.shrink_stack(lane, static_cast<Int64>(warp.cells<Address>(op.sources[0])[lane] - stack_address), op.sources[1],
                      op.extra);
  });
}

void describe_alloca(Decoder& decoder) {
  decoder.take("local");
  decoder.take_one({"u64"});
  const u64 alignment = decoder.operand_count() > 2 ? decoder.operand(2).bits : 8;
  if (!std::has_single_bit(alignment) || alignment > max_stack_bytes) throw Unsupported();
  decoder.linker().executable().grows_its_stack = true;
  const Register size = decoder.read(1, b64);
  const Register start = decoder.temporary(true);
  decoder.emit({.run = run_alloca,
                .result = start.slot,
                .sources = {size.slot, decoder.constant(alignment).slot},
                .extra = decoder.line(),
                .flow = Flow::whole});
  decoder.assign(0, b64, start);
}

void describe_save(Decoder& decoder) {
  decoder.take_one({"u64"});
  const Register top = decoder.temporary(true);
  decoder.emit({.run = run_save, .result = top.slot, .flow = Flow::whole});
  decoder.assign(0, b64, top);
}

void describe_restore(Decoder& decoder) {
  decoder.take_one({"u64"});
  decoder.emit(
      {.run = run_restore, .sources = {decoder.read(0, b64).slot, decoder.frame().slot}, .extra = decoder.line()});
}

}  // namespace

InstructionSet stack_instructions() {
  return {{"alloca", describe_alloca}, {"stacksave", describe_save}, {"stackrestore", describe_restore}};
}

}  // namespace bufscope::sim
