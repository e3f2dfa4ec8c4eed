#include "core/simulator/instructions/instructions.hpp"
#include "core/simulator/instructions/lanewise.hpp"
#include "core/simulator/machine/block.hpp"
#include "core/simulator/machine/printing.hpp"

namespace bufscope::sim {
namespace {

using End = BasicBlock::End;

void branch(Decoder& decoder) {
  decoder.take("uni");
  decoder.branch(decoder.operand(0));
}

void branch_by_index(Decoder& decoder) {
  decoder.take_one({"idx"});
  decoder.take("uni");
  decoder.branch_on_guard();
  const Register index = decoder.read(0, b32);
  u64 number = 0;
  for (const Operand& target : decoder.branch_targets(decoder.operand(1)))
    decoder.branch(target,
                   decoder.apply(lanewise<bool, u32, u32>(std::equal_to()), {index, decoder.constant(number++)}));
  decoder.end_block(End::trap);
}

void call(Decoder& decoder) {
  decoder.take("uni");
  decoder.branch_on_guard();
  Call call{.frame = decoder.frame().slot, .line = decoder.line()};
  int next = 0;
  const auto take_list = [&](std::vector<FramePart>& parts) {
    if (next == decoder.operand_count() || decoder.operand(next).kind != Operand::Kind::list) return;
    for (const Operand& parameter : decoder.elements(next++)) parts.push_back(decoder.frame_part(parameter));
  };
  take_list(call.results);
  const Operand& target = decoder.operand(next++);
  take_list(call.arguments);
  if (next < decoder.operand_count()) static_cast<void>(decoder.operand(next));  // An indirect call's prototype.

  const auto& functions = decoder.linker().module().functions;
  const bool is_external = functions.contains(target.name) && !functions.at(target.name).has_body;
  if (!is_external) call.target = decoder.read(target, b64).slot;
  std::vector<Call>& calls = decoder.linker().executable().calls;
  calls.push_back(call);
  const int number = static_cast<int>(calls.size()) - 1;
  if (!is_external) return decoder.end_block(End::call, {.extra = number});
  if (describe_image_function(decoder, target.name, call) ||
      describe_runtime_function(decoder, target.name, call, number))
    return;
  decoder.emit({.run = supplied_function(target.name, call), .extra = number});
  if (target.name == "__assertfail") decoder.end_block(End::trap);
}

void leave(Decoder& decoder) {
  decoder.take("uni");
  decoder.branch_on_guard();
  decoder.end_block(decoder.opcode() == "ret" && !decoder.in_kernel() ? End::leave : End::exit);
}

void trap(Decoder& decoder) {
  decoder.branch_on_guard();
  decoder.end_block(End::trap);
}

void block_barrier(Decoder& decoder) {
  if (decoder.take("warp")) return describe_warp_barrier(decoder);
  decoder.branch_on_guard();
  decoder.take("cta");
  int kind = decoder.take("aligned") || decoder.opcode() == "bar" ? barrier::aligned : 0;
  const int action = decoder.take_one({"sync", "arrive", "red"});
  const int reduces = action == 2 ? 1 : 0;
  decoder.copy(fixed::staged_index, decoder.read(reduces, b32));
  decoder.copy(fixed::staged_limit,
               decoder.operand_count() > 1 + 2 * reduces ? decoder.read(1 + reduces, b32) : decoder.constant(0));
  if (action == 1)
    return decoder.emit({.run = [](const Op&, Warp& warp, Lanes lanes) { warp.block().arrive(warp, lanes); }});
  if (action == 0) return decoder.end_block(End::barrier, {.extra = kind});
  kind |= barrier::counts_true << decoder.take_one({"popc", "and", "or"});
  decoder.copy(fixed::staged_flag, decoder.read(decoder.operand_count() - 1, pred));
  decoder.end_block(End::barrier, {.extra = kind});
  decoder.assign(0, decoder.take_type(), fixed::staged_result);
}

/// Any length of sleep is allowed, none included.
void sleep(Decoder& decoder) { static_cast<void>(decoder.read(0, decoder.take_type())); }

}  // namespace

Register read_argument(Decoder& decoder, const Call& call, std::size_t index, Int64 offset, int size) {
  if (index >= call.arguments.size() || offset + size > call.arguments[index].size) throw Unsupported();
  const Register value = decoder.temporary(size == 8);
  emit_access(decoder, {.space = Space::parameter, .size = size, .elements = {value.slot}, .line = call.line},
              {decoder.frame(), static_cast<Address>(call.arguments[index].offset + offset)});
  return value;
}

void write_result(Decoder& decoder, const Call& call, Int64 offset, Register value) {
  if (call.results.empty() || offset + 4 > call.results[0].size) throw Unsupported();
  emit_access(decoder,
              {.kind = AccessKind::store, .space = Space::parameter, .elements = {value.slot}, .line = call.line},
              {decoder.frame(), static_cast<Address>(call.results[0].offset + offset)});
}

InstructionSet control_instructions() {
  return {{"bra", branch},     {"brx", branch_by_index}, {"call", call},
          {"ret", leave},      {"exit", leave},          {"trap", trap},
          {"brkpt", trap},     {"bar", block_barrier},   {"barrier", block_barrier},
          {"nanosleep", sleep}};
}

}  // namespace bufscope::sim
