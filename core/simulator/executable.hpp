// A kernel in the form that the simulator runs.
#pragma once

#include <array>
#include <bit>
#include <memory>

#include "core/geometry/texture.hpp"
#include "core/simulator/addresses.hpp"
#include "core/simulator/fragments.hpp"
#include "core/simulator/ptx/syntax.hpp"
#include "core/support/bytes.hpp"

namespace bufscope::sim {

class Warp;
struct Op;

/// Bit i stands for lane i.
using Lanes = std::uint32_t;
inline constexpr Lanes all_lanes = ~Lanes{0};

inline constexpr auto lane_bits = [] {
  std::array<Lanes, warp_lanes> bits{};
  for (int lane = 0; lane < warp_lanes; ++lane) bits[lane] = 1U << lane;
  return bits;
}();

template <class Visit>
inline void for_each_lane(Lanes lanes, Visit visit) {
  if (lanes == all_lanes) {
    for (int lane = 0; lane < warp_lanes; ++lane) visit(lane);
  } else {
    for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
  }
}

/// A register's place in a warp's file, in bytes. It holds one cell for each lane: 64 bits if the register is wide,
/// or else 32, whose upper bits mean nothing in a 16-bit register. A predicate's cells are 0 or 1.
/// Constants and special registers have negative slots.
using Slot = std::int32_t;

struct Register {
  Slot slot = 0;
  bool wide = false;
  [[nodiscard]] int bytes() const { return warp_lanes * (wide ? 8 : 4); }
};

/// It writes registers only in the lanes that it is given.
using Handler = void (*)(const Op&, Warp&, Lanes);

/// Which bits of an op's result are undefined, when some of its sources' are.
enum class Flow : std::uint8_t {
  none,     ///< It has no result.
  access,   ///< Op::extra is its Site.
  texels,   ///< Op::extra is its TexelAccess.
  whole,    ///< All of them.
  upward,   ///< Those from the lowest undefined one up, as in a sum.
  product,  ///< The same, but none if a factor is a defined zero.
  bitwise,  ///< Each depends on at most one bit of each source.
  shifted,  ///< The same for the first source. The others say how to move its bits.
  merged    ///< The same for the first two sources.
};

/// One step of an instruction.
struct Op {
  Handler run = nullptr;
  Handler run_fast = nullptr;  ///< The same on the fast path.
  Slot result = 0;
  std::array<Slot, 4> sources{};
  int extra = 0;
  bool guarded = false;  ///< By `fixed::guard`.
  Flow flow = Flow::none;
  std::uint8_t result_bits = 32;
  std::array<std::uint8_t, 4> source_bits{};  ///< 0 for a source that it does not have.
  Handler inner = nullptr;                    ///< What `run` wraps, if it does.
};

/// Registers that every kernel has. Lanes that wait for others leave their operands in the staged ones, since they may
/// wait at different instructions.
namespace fixed {
inline constexpr Register guard{0};
inline constexpr Register carry{128};
inline constexpr Register members{256};
inline constexpr Register staged_index{384};
inline constexpr Register staged_limit{512};
inline constexpr Register staged_flag{640};
inline constexpr Register staged_result{768};
inline constexpr Register staged_value{896, true};
/// An op is tried out in these, to see what its undefined bits change.
inline constexpr std::array<Slot, 4> trial_sources{1152, 1408, 1664, 1920};
inline constexpr Slot trial_result = 2176;
/// A matrix operation takes three fragments from the first of these, and leaves one in the last.
inline constexpr int fragment_registers = 8;
inline constexpr int fragment_count = 4;
[[nodiscard]] constexpr Register fragment(int which, int index) {
  return {2432 + (which * fragment_registers + index) * 4 * warp_lanes};
}
inline constexpr Slot end = fragment(fragment_count, 0).slot;
}  // namespace fixed

/// As far as the checks tell atomics apart. `extreme` is a minimum or a maximum.
enum class AtomicKind : std::uint8_t { other, exchange, compare_and_swap, extreme };

/// An instruction that accesses memory.
struct Site {
  AccessKind kind = AccessKind::load;
  Space space = Space::generic;
  int size = 4;   ///< Bytes for each lane.
  int count = 1;  ///< Elements in those.
  Slot address = 0;
  Address offset = 0;
  std::array<Slot, 8> elements{};  ///< The first element of a load goes to Op::result instead.
  bool sign_extends = false;
  bool is_volatile = false;
  bool strong = false;  ///< Atomic, or with a memory order.
  bool releases = false;
  bool bypasses_cache = false;  ///< It goes past its multiprocessor's own cache, as a volatile access does.
  bool block_scope = false;     ///< It is strong only towards threads of its own block.
  bool drops_result = false;    ///< It is an atomic whose old value nothing takes.
  bool is_async = false;        ///< It is a copy's store, which may happen at any time until it is waited for.
  bool is_texel = false;        ///< It goes through a texture, a surface or an image.
  int matrix = -1;              ///< The MatrixOperation whose fragment it moves, if any.
  AtomicKind atomic = AtomicKind::other;
  int line = 0;  ///< In Executable::lines.

  [[nodiscard]] int element_bytes() const { return size / count; }
  /// Whether threads may signal to each other with it.
  [[nodiscard]] bool is_coherent() const { return strong || is_volatile || bypasses_cache; }
};

/// A load or store that only the lanes with a predicate carry out.
struct Guard {
  AccessKind kind = AccessKind::load;
  int size = 4;
  Slot address = 0;
  Address offset = 0;
  int line = 0;
};

/// An instruction on a texture, a surface or an image.
struct TexelAccess {
  /// What it takes. Those that it does not have are a constant 0.
  enum Input { handle, sampler, x, y, z, layer, input_count };

  std::array<Slot, input_count> inputs{};
  std::vector<Slot> stored;
  std::vector<Slot> results;
  TextureShape shape = TextureShape::flat;
  bool has_whole_coordinates = false;
  bool takes_floats = false;
  int choice = 0;  ///< A gather's channel, the property that is asked for, or the bytes of a surface's access.
  AddressMode border = AddressMode::none;  ///< Of a surface, where `none` traps.
  int first_site = 0;                      ///< For texels of 1 B. Those for 2, 4, 8 and 16 B follow.
  int line = 0;
};

/// A part of a routine's frame in local memory.
struct FramePart {
  Int64 offset = 0;
  Int64 size = 0;
};

struct Call {
  Slot target = 0;  ///< Holds a function's address.
  Slot frame = 0;   ///< The caller's.
  std::vector<FramePart> arguments;
  std::vector<FramePart> results;
  int line = 0;
};

/// Ops that always run together, and how they end.
struct BasicBlock {
  enum class End { jump, branch, call, barrier, collective, leave, exit, trap };
  std::vector<Op> ops;
  End end = End::jump;
  int next = -1;
  int taken = -1;   ///< Where a branch goes when `condition` holds.
  int rejoin = -1;  ///< The immediate post-dominator; -1 for the routine's end.
  Slot condition = 0;
  bool stands_for_a_guard = false;  ///< The branch is that of an access, which Executable::guards has too.
  Op action;                        ///< A collective's handler. `extra` is a call's number or a barrier's kind.
  int line = 0;
  std::vector<int> instruction_lines;

  /// Whether a branch is taken by the threads that do the work: those that stay in a loop or enter a body.
  [[nodiscard]] bool taken_is_on() const { return next == rejoin; }
};

/// Flags of a barrier's kind.
namespace barrier {
inline constexpr int aligned = 1;  ///< All threads must wait at the same instruction.
inline constexpr int counts_true = 2;
inline constexpr int all_true = 4;
inline constexpr int any_true = 8;
}  // namespace barrier

enum class StackByte : std::uint8_t { no_variable, unwritten, written };

struct Routine {
  int first_block = 0;
  Register frame;                       ///< The address of its frame.
  std::vector<StackByte> frame_states;  ///< One for each byte of its frame, as a call finds it.
  std::vector<FramePart> parameters;
  std::vector<FramePart> results;
  std::vector<Register> registers;
};

/// A register that no instruction writes.
struct Preset {
  enum class Kind {
    constant,
    parameter,
    thread,
    block,
    block_size,
    grid_size,
    lane,
    lane_mask,
    warp,
    warp_count,
    dynamic_shared_bytes,
    environment,
    grid_barrier
  };
  Register place;
  Kind kind = Kind::constant;
  std::uint64_t value = 0;  ///< The constant, the parameter's offset, the axis, or which of several.
  Type type;
};

struct SharedVariable {
  std::string name;
  Int64 offset = 0;
  Int64 size = 0;
};

struct Ptx {
  std::string name;  ///< The file that lines count in where the text names no other.
  std::string text;
};

/// A kernel, decoded once, with everything that it can call. It never changes, so threads can share it.
struct Executable {
  std::shared_ptr<const Ptx> source;
  std::string entry;
  std::vector<BasicBlock> blocks;
  std::vector<Routine> routines;  ///< The kernel comes first. Its parameters lie in the parameter window.
  std::vector<int> routine_at;    ///< By a function's address, from function_window on; 0 for none.
  std::vector<Site> sites;
  std::vector<Call> calls;
  std::vector<MatrixOperation> matrix_operations;
  std::vector<TexelAccess> texel_accesses;
  std::vector<Guard> guards;  ///< They are counted as branches are, under the numbers after those of `blocks`.
  std::vector<Preset> presets;
  std::vector<Register> cleared;  ///< Those that might be read before they are written.
  Slot preset_bytes = 0;
  Slot register_bytes = fixed::end;
  std::vector<SharedVariable> shared;  ///< The first is the dynamic one, which a launch places and sizes.
  Int64 shared_bytes = 0;
  int scratch_slot = 0;  ///< Of the shared memory that the driver reserves for cooperative groups; 0 if it is not used.
  bool grows_its_stack = false;
  bool has_grid_barriers = false;
  bool uses_the_heap = false;
  Address heap = 0;  ///< Where `malloc` takes from.

  std::vector<SourceLine> lines;
  Int64 parameter_bytes = 0;
  Int64 max_block_threads = max_threads;
  bool is_opencl = false;
};

/// Source files whose names start with this are libraries'. Their inlined code counts for the line that called it.
inline constexpr char library_mark = '<';

}  // namespace bufscope::sim
