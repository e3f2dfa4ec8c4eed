// Handlers made from functions of one lane.
#pragma once

#include <bit>
#include <cmath>
#include <functional>
#include <type_traits>
#include <utility>

#include "core/simulator/decode/decoder.hpp"
#include "core/simulator/machine/fast_paths.hpp"
#include "core/simulator/machine/warp.hpp"

namespace bufscope::sim {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using s8 = std::int8_t;
using s16 = std::int16_t;
using s32 = std::int32_t;
using s64 = std::int64_t;
using Identity = std::identity;

template <class T>
inline constexpr u32 bits_in = 8 * sizeof(T);

/// What holds a T in a register. Arithmetic in it wraps.
template <class T>
using Cell = std::conditional_t<sizeof(T) == 8, u64, u32>;

/// A signed value is extended to fill its cell.
template <class T>
[[nodiscard]] Cell<T> to_cell(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<Cell<T>>(value);
  } else {
    return static_cast<Cell<T>>(value);  // NOLINT(bugprone-signed-char-misuse)
  }
}

template <class T>
[[nodiscard]] T from_cell(Cell<T> cell) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<T>(cell);
  } else {
    return static_cast<T>(cell);
  }
}

template <class T>
inline constexpr Type type_of = std::is_same_v<T, bool> ? pred
                                                        : Type{std::is_floating_point_v<T> ? Type::Kind::floating
                                                               : std::is_signed_v<T>       ? Type::Kind::signed_integer
                                                                                     : Type::Kind::unsigned_integer,
                                                               bits_in<T>};

/// Which of two NaNs a sum passes on depends on how it was compiled. So any NaN becomes the one that a GPU makes.
template <class T>
[[nodiscard]] Cell<T> with_plain_nan(T value) {
  constexpr auto nan = static_cast<Cell<T>>(sizeof(T) == 4 ? 0x7FFF'FFFF : 0xFFF8'0000'0000'0000);
  return std::isnan(value) ? nan : to_cell(value);
}

/// The result of one lane.
template <class Function, class Result, class... Sources, std::size_t... i>
[[nodiscard]] auto lane_function(const Op& op, const Warp& warp, std::index_sequence<i...> /*each source*/) {
  return [sources = std::tuple{warp.cells<Cell<Sources>>(op.sources[i])...}](int lane) {
    const auto result = static_cast<Result>(Function()(from_cell<Sources>(std::get<i>(sources)[lane])...));
    if constexpr (std::is_floating_point_v<Result> && sizeof...(Sources) > 1) {
      return with_plain_nan(result);
    } else {
      return to_cell(result);
    }
  };
}

template <class Function, class Result, class... Sources>
[[gnu::flatten, gnu::noinline]] void run_lanes(const Op& op, Warp& warp, Lanes lanes) {
  const auto at = lane_function<Function, Result, Sources...>(op, warp, std::index_sequence_for<Sources...>());
  auto* results = warp.cells<Cell<Result>>(op.result);
  for (; lanes != 0; lanes &= lanes - 1) results[std::countr_zero(lanes)] = at(std::countr_zero(lanes));
}

/// Computes all lanes at once, and keeps the results of those that are given.
template <class Function, class Result, class... Sources>
BUFSCOPE_FAST void run_all_lanes(const Op& op, Warp& warp, Lanes lanes) {
  constexpr int few_lanes = 3;
  const auto at = lane_function<Function, Result, Sources...>(op, warp, std::index_sequence_for<Sources...>());
  auto* results = warp.cells<Cell<Result>>(op.result);
  if (lanes == all_lanes) {
    BUFSCOPE_LANES_APART
    for (int lane = 0; lane < warp_lanes; ++lane) results[lane] = at(lane);
  } else if (std::popcount(lanes) > few_lanes) {
    BUFSCOPE_LANES_APART
    for (int lane = 0; lane < warp_lanes; ++lane) {
      const Cell<Result> kept = (lanes & lane_bits[lane]) == 0 ? ~Cell<Result>{0} : 0;
      results[lane] = (results[lane] & kept) | (at(lane) & ~kept);
    }
  } else {
    run_lanes<Function, Result, Sources...>(op, warp, lanes);
  }
}

template <class Function, class... Choices>
inline constexpr bool is_one_of = (std::is_same_v<Function, Choices> || ...);

/// Functions of our own name their flow with Lanewise::with, if it is not `whole`.
template <class Function, class Result, class... Sources>
[[nodiscard]] constexpr Flow flow_of() {
  if (!std::is_integral_v<Result> || !(std::is_integral_v<Sources> && ...)) return Flow::whole;
  if (is_one_of<Function, Identity, std::bit_and<>, std::bit_or<>, std::bit_xor<>, std::bit_not<>>)
    return Flow::bitwise;
  return is_one_of<Function, std::plus<>> ? Flow::upward : Flow::whole;
}

/// `function` has no state, and must be defined for every value.
template <class Result, class... Sources, class Function>
[[nodiscard]] Lanewise lanewise(Function /*function*/) {
  return {run_lanes<Function, Result, Sources...>,
          type_of<Result>,
          {type_of<Sources>...},
          sizeof...(Sources),
          flow_of<Function, Result, Sources...>(),
          run_all_lanes<Function, Result, Sources...>};
}

/// Stands for the instruction's own type in the families below.
struct Same;
template <class Given, class T>
using Resolved = std::conditional_t<std::is_same_v<Given, Same>, T, Given>;

template <class... Choices>
struct Family {
  /// For the choice that `type` is, where untyped bits count as unsigned.
  template <class Result, class... Sources, class Function>
  [[nodiscard]] static Lanewise of(Type type, Function function) {
    return with(type, [&]<class T>(T) { return lanewise<Resolved<Result, T>, Resolved<Sources, T>...>(function); });
  }

  template <class Make>
  [[nodiscard]] static auto with(Type type, Make make) {
    if (type.kind == Type::Kind::untyped) type.kind = Type::Kind::unsigned_integer;
    std::common_type_t<decltype(make(Choices{}))...> made{};
    if (!((type == type_of<Choices> && (made = make(Choices{}), true)) || ...)) throw Unsupported();
    return made;
  }
};

using Integers = Family<u16, u32, u64, s16, s32, s64>;
using AllIntegers = Family<u8, u16, u32, u64, s8, s16, s32, s64>;
using Words = Family<u32, u64, s32, s64>;
using Floats = Family<float, double>;

/// For what is done alike to every type of one size.
struct Bits : Family<u16, u32, u64> {
  template <class Result, class... Sources, class Function>
  [[nodiscard]] static Lanewise of(Type type, Function function) {
    return Family::of<Result, Sources...>({Type::Kind::untyped, type.bits}, function);
  }
};

}  // namespace bufscope::sim
