#include "core/simulator/machine/tensor_core.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/simulator/instructions/lanewise.hpp"
#include "core/simulator/instructions/rounding.hpp"
#include "core/simulator/machine/block.hpp"

namespace bufscope::sim {
namespace {

/// Where an element starts in a lane's staged registers.
struct BitPlace {
  int lane;
  int bit;
};

struct Element {
  u64 bits = 0;
  Origin origin = 0;  ///< If any of it is undefined.
};

/// One warp's staged fragments during one operation. Its result starts as defined zeros.
class StagedFragments {
 public:
  StagedFragments(Warp& warp, Lanes lanes) : warp_(warp), lanes_(lanes) {
    if (lanes != all_lanes)
      warp.block().grid().report(
          FaultKind::barrier_divergence, warp.witness(lanes, warp.line_of_collective()),
          fmt::format("a matrix operation needs all 32 lanes, and had the mask {:#010x}", lanes));
    for (int i = 0; i < fixed::fragment_registers; ++i) {
      std::fill_n(warp.cells<u32>(fixed::fragment(matrix_result, i).slot), warp_lanes, 0);
      warp.shadows().define(fixed::fragment(matrix_result, i).slot, all_lanes);
    }
  }

  [[nodiscard]] Element get(FragmentSet set, BitPlace at, int bits) const {
    Element element;
    if ((lanes_ >> at.lane & 1) == 0) return element;
    const u64 mask = bits_between(0, std::min(bits, 32));
    for (int done = 0; done < bits; done += 32) {
      const Slot slot = fixed::fragment(set, (at.bit + done) / 32).slot;
      element.bits |= (warp_.cells<u32>(slot)[at.lane] >> at.bit % 32 & mask) << done;
      const Shadow shadow = warp_.shadows().get(slot, at.lane);
      if ((shadow.bits >> at.bit % 32 & mask) != 0) element.origin = join(element.origin, shadow.origin);
    }
    return element;
  }

  void put(BitPlace at, int bits, Element element) {
    const u64 mask = bits_between(0, std::min(bits, 32));
    for (int done = 0; done < bits; done += 32) {
      const Slot slot = fixed::fragment(matrix_result, (at.bit + done) / 32).slot;
      warp_.cells<u32>(slot)[at.lane] |= static_cast<u32>((element.bits >> done & mask) << at.bit % 32);
      if (element.origin == 0) continue;
      const Shadow before = warp_.shadows().get(slot, at.lane);
      warp_.shadows().set(slot, at.lane, {before.bits | mask << at.bit % 32, join(before.origin, element.origin)});
    }
  }

  [[nodiscard]] Origin join(Origin a, Origin b) const { return warp_.block().origins().join(a, b); }

 private:
  Warp& warp_;
  Lanes lanes_;
};

const MatrixOperation& operation_of(const Op& op, const Warp& warp) {
  return warp.block().grid().kernel.matrix_operations[op.extra];
}

/// Calls `visit(its place in the registers, row, column)` for the first `count` elements of each lane.
template <class Visit>
void for_each_element(const Fragment& fragment, int count, Visit visit) {
  for (int element = 0; element < count; ++element) {
    const auto [first_row, first_column] = fragment.place_of(0, element);
    for (int lane = 0; lane < warp_lanes; ++lane)
      visit(BitPlace{lane, element * fragment.bits()}, first_row + lane / 4, first_column + lane % 4 * fragment.run);
  }
}

BitPlace place_in_pieces(const MatrixOperation& move, int row, int column) {
  const int index = move.by_columns ? column * move.d.rows + row : row * move.d.columns + column;
  const int piece_bits = 8 * move.piece_bytes();
  const int piece = index * move.d.bits() / piece_bits;
  return {piece % warp_lanes, piece / warp_lanes * piece_bits + index * move.d.bits() % piece_bits};
}

/// A double holds every integer here exactly, and their sums.
double number_in(u64 bits, MatrixType type) {
  switch (type) {
    case MatrixType::f16: return short_float_value(static_cast<u16>(bits), false);
    case MatrixType::bf16: return short_float_value(static_cast<u16>(bits), true);
    case MatrixType::tf32: return from_cell<float>(static_cast<u32>(bits) & 0xFFFF'E000);
    case MatrixType::f32: return from_cell<float>(static_cast<u32>(bits));
    case MatrixType::f64: return from_cell<double>(bits);
    case MatrixType::s32:
    case MatrixType::s8:
    case MatrixType::s4:
      return static_cast<double>(static_cast<s64>(bits << (64 - bits_of(type))) >> (64 - bits_of(type)));
    default: return static_cast<double>(bits);
  }
}

u64 bits_for(double sum, const MatrixOperation& operation) {
  using Limits = std::numeric_limits<s32>;
  switch (operation.d.type) {
    case MatrixType::f16: return short_float_bits(sum, false);
    case MatrixType::f32: return with_plain_nan(static_cast<float>(sum));
    case MatrixType::f64: return with_plain_nan(sum);
    default: break;
  }
  const auto whole = static_cast<s64>(sum);
  return static_cast<u32>(operation.saturates ? std::clamp<s64>(whole, Limits::min(), Limits::max()) : whole);
}

/// Row by row.
struct Factor {
  std::vector<double> values;
  std::vector<Origin> origins;
  bool has_undefined = false;
};

Factor gather(const StagedFragments& staged, FragmentSet set, const Fragment& fragment) {
  const int size = fragment.rows * fragment.columns;
  Factor factor{std::vector<double>(size), std::vector<Origin>(size)};
  for_each_element(fragment, fragment.elements_a_lane(), [&](BitPlace at, int row, int column) {
    const Element element = staged.get(set, at, fragment.bits());
    factor.values[row * fragment.columns + column] = number_in(element.bits, fragment.type);
    factor.origins[row * fragment.columns + column] = element.origin;
    if (element.origin != 0) factor.has_undefined = true;
  });
  return factor;
}

}  // namespace

void run_unpack(const Op& op, Warp& warp, Lanes lanes) {
  const MatrixOperation& move = operation_of(op, warp);
  StagedFragments staged(warp, lanes);
  const int bits = move.d.bits();
  for_each_element(move.d, 32 * move.d.registers / bits, [&](BitPlace at, int row, int column) {
    staged.put(at, bits, staged.get(first_operand, place_in_pieces(move, row, column), bits));
  });
}

void run_pack(const Op& op, Warp& warp, Lanes lanes) {
  const MatrixOperation& move = operation_of(op, warp);
  StagedFragments staged(warp, lanes);
  const int bits = move.d.bits();
  for_each_element(move.d, move.d.elements_a_lane(), [&](BitPlace at, int row, int column) {
    staged.put(place_in_pieces(move, row, column), bits, staged.get(first_operand, at, bits));
  });
}

// The ISA leaves the order and the rounding of the sums open. Here they are rounded once, at the end.
void run_multiply(const Op& op, Warp& warp, Lanes lanes) {
  const MatrixOperation& operation = operation_of(op, warp);
  StagedFragments staged(warp, lanes);
  if (const auto& observe = warp.block().grid().settings.observer.product)
    observe(operation, warp.block().index(), warp.index(), warp.line_of_collective());
  const Factor a = gather(staged, first_operand, operation.a);
  const Factor b = gather(staged, second_operand, operation.b);
  const int depth = operation.a.columns;
  const bool is_plain = operation.product == MatrixOperation::Product::plain;
  for_each_element(operation.d, operation.d.elements_a_lane(), [&](BitPlace at, int row, int column) {
    const int c_bits = operation.c.bits();
    const Element c = staged.get(third_operand, {at.lane, at.bit / operation.d.bits() * c_bits}, c_bits);
    double sum = number_in(c.bits, operation.c.type);
    Origin origin = c.origin;
    for (int k = 0; k < depth; ++k) {
      const double left = a.values[row * depth + k];
      const double right = b.values[column * depth + k];
      if (operation.a.type == MatrixType::f64) {
        sum = std::fma(left, right, sum);
      } else {
        sum += is_plain ? left * right : std::abs(left - right);
      }
      if (a.has_undefined || b.has_undefined)
        origin = staged.join(origin, staged.join(a.origins[row * depth + k], b.origins[column * depth + k]));
    }
    staged.put(at, operation.d.bits(), {bits_for(sum, operation), origin});
  });
}

}  // namespace bufscope::sim
