// cp.async, as a load and a store that stays open until it is waited for.
#include "core/simulator/instructions/instructions.hpp"
#include "core/simulator/instructions/lanewise.hpp"
#include "core/simulator/machine/block.hpp"

namespace bufscope::sim {
namespace {

void run_commit(const Op& /*op*/, Warp& warp, Lanes lanes) { warp.block().memory().commit_copies(warp, lanes); }
void run_wait(const Op& op, Warp& warp, Lanes lanes) { warp.block().memory().wait_for_copies(warp, lanes, op.extra); }

int small_number(Decoder& decoder, int index) {
  const Operand& number = decoder.operand(index);
  if (number.kind != Operand::Kind::integer || number.bits > 1024) throw Unsupported();
  return static_cast<int>(number.bits);
}

/// Loads only the first `wanted` bytes in each lane, and leaves the others zero.
void load_part(Decoder& decoder, const Site& whole, const Decoder::Place& from, Register wanted) {
  for (int i = 0; i < whole.count; ++i) decoder.copy({whole.elements[i]}, decoder.constant(0));
  const auto takes_all = lanewise<bool, u32, u32>(std::greater_equal());
  decoder.copy(fixed::guard, decoder.apply(takes_all, {wanted, decoder.constant(whole.size)}));
  emit_access(decoder, whole, from);
  decoder.last_op().guarded = true;

  const auto takes_byte =
      lanewise<bool, u32, u32, u32>([](u32 count, u32 byte, u32 size) { return byte < count && count < size; });
  const auto with_byte =
      lanewise<u32, u32, u32, u32>([](u32 word, u32 byte, u32 shift) { return word | byte << shift % 32; });
  Site single{.space = whole.space, .size = 1, .elements = {decoder.temporary(false).slot}, .line = whole.line};
  for (int byte = 0; byte + 1 < whole.size; ++byte) {
    decoder.copy(fixed::guard,
                 decoder.apply(takes_byte, {wanted, decoder.constant(byte), decoder.constant(whole.size)}));
    emit_access(decoder, single, {from.base, from.offset + byte});
    decoder.last_op().guarded = true;
    const Register word{whole.elements[byte / 4]};
    decoder.copy(word, decoder.apply(with_byte.with(Flow::merged),
                                     {word, {single.elements[0]}, decoder.constant(8 * (byte % 4))}));
    decoder.last_op().guarded = true;
  }
}

/// How many bytes each lane reads; nothing if the copy has no say in that.
std::optional<Register> bytes_wanted(Decoder& decoder, int operands, int size) {
  if (operands < 4 || (decoder.operand(3).kind == Operand::Kind::integer && small_number(decoder, 3) == size))
    return std::nullopt;
  if (!decoder.is_predicate(decoder.operand(3))) return decoder.read(3, b32);
  const auto unless_ignored = lanewise<u32, bool, u32>([](bool is_ignored, u32 all) { return is_ignored ? 0 : all; });
  return decoder.apply(unless_ignored, {decoder.read(3, pred), decoder.constant(size)});
}

void start_copy(Decoder& decoder) {
  decoder.take_one({"shared", "shared::cta"});
  decoder.take_one({"global"});
  int operands = decoder.operand_count();
  if (decoder.take("L2::cache_hint")) static_cast<void>(decoder.operand(--operands));
  decoder.take_all_starting("L2::");
  const int size = small_number(decoder, 2);
  if (size != 4 && size != 8 && size != 16) throw Unsupported();

  Site site{.space = Space::global, .size = size, .count = size / 4, .line = decoder.line()};
  for (int i = 0; i < site.count; ++i) site.elements[i] = decoder.temporary(false).slot;
  const bool is_guarded = decoder.set_guarded(false);
  const Decoder::Place from = decoder.place(1);
  const std::optional<Register> wanted = bytes_wanted(decoder, operands, size);
  if (is_guarded || wanted) {
    const auto reads = lanewise<bool, bool, u32>([](bool passes, u32 bytes) { return passes && bytes > 0; });
    const Register always = decoder.constant(1);
    emit_guard(decoder, site, from,
               decoder.apply(reads, {is_guarded ? fixed::guard : always, wanted.value_or(always)}));
  }
  decoder.set_guarded(is_guarded);
  decoder.branch_on_guard(true);
  if (wanted) {
    load_part(decoder, site, from, *wanted);
  } else {
    emit_access(decoder, site, from);
  }
  site.kind = AccessKind::store;
  site.space = Space::shared;
  site.is_async = true;
  emit_access(decoder, site, decoder.place(0));
}

void describe_copy(Decoder& decoder) {
  decoder.take_one({"async"});
  if (decoder.take_any({"ca", "cg"}) >= 0) return start_copy(decoder);
  decoder.branch_on_guard();
  if (decoder.take("mbarrier")) return describe_arrival_of_copies(decoder);
  if (decoder.take("commit_group")) return decoder.emit({.run = run_commit});
  if (decoder.take("wait_group")) return decoder.emit({.run = run_wait, .extra = small_number(decoder, 0)});
  decoder.take_one({"wait_all"});
  decoder.emit({.run = run_commit});
  decoder.emit({.run = run_wait});
}

}  // namespace

InstructionSet async_copy_instructions() { return {{"cp", describe_copy}}; }

}  // namespace bufscope::sim
