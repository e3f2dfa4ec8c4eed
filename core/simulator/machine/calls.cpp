// A warp's calls and returns. Each routine has one set of registers, which only a recursive call has to save.
#include "core/simulator/machine/block.hpp"
#include "core/simulator/undefined/propagation.hpp"

namespace bufscope::sim {
namespace {

constexpr int max_depth = 1024;
constexpr Int64 max_saved_bytes = Int64{8} << 20;

/// An indirect call's prototype may differ from its callee's, so only what both have is copied.
void copy_parts(Stack& stack, Int64 to_frame, const std::vector<FramePart>& to, Int64 from_frame,
                const std::vector<FramePart>& from) {
  for (std::size_t i = 0; i < std::min(to.size(), from.size()); ++i) {
    const Int64 source = from_frame + from[i].offset;
    const Int64 target = to_frame + to[i].offset;
    const Int64 size = std::min(to[i].size, from[i].size);
    std::copy_n(stack.bytes.begin() + source, size, stack.bytes.begin() + target);
    if (stack.shadows.empty()) continue;
    for (Int64 byte = 0; byte < size; ++byte) stack.shadows.set(target + byte, stack.shadows.get(source + byte));
  }
}

}  // namespace

void Warp::call(Path path, const BasicBlock& from) {
  const Address* targets = cells<Address>(kernel_.calls[from.action.extra].target);
  report_use(*this, kernel_.calls[from.action.extra].target, path.lanes, {ValueUse::address, from.line});
  for (Lanes left = path.lanes; left != 0;) {
    const Address target = targets[std::countr_zero(left)];
    Lanes same = 0;
    for_each_lane(left, [&](int lane) { same |= Lanes{targets[lane] == target} << lane; });
    if (left == path.lanes && same != left) path.join = open_join({from.next, path.join, path.lanes});
    enter({same, path.block, path.join}, from, target);
    left &= ~same;
  }
}

void Warp::enter(const Path& path, const BasicBlock& from, Address target) {
  const Address number = target - function_window;
  if (number >= kernel_.routine_at.size() || kernel_.routine_at[number] == 0)
    throw Crash{witness(path.lanes, from.line), "it called an address that is no function"};
  const Routine& callee = kernel_.routines[kernel_.routine_at[number]];
  const Call& call = kernel_.calls[from.action.extra];
  const int lane = std::countr_zero(path.lanes);
  Join join{.block = from.next,
            .parent = path.join,
            .expected = path.lanes,
            .call = &call,
            .callee = &callee,
            .caller_frame = static_cast<Int64>(cells<Address>(call.frame)[lane] - stack_address)};
  // After an alloca their stacks may differ.
  for_each_lane(path.lanes, [&](int caller) { join.frame = std::max(join.frame, std::ssize(stacks_[caller].bytes)); });
  bool recursive = false;
  for (int outer = path.join; outer >= 0 && !recursive; outer = joins_[outer].parent) {
    join.depth = std::max(join.depth, joins_[outer].depth + 1);
    recursive = joins_[outer].callee == &callee;
  }
  if (recursive) save_registers(join);
  saved_bytes_ += std::ssize(join.saved);
  if (join.depth > max_depth || saved_bytes_ > max_saved_bytes ||
      join.frame + std::ssize(callee.frame_states) > max_stack_bytes)
    throw Crash{witness(path.lanes, from.line), fmt::format("its stack overflowed, {} calls deep", join.depth)};

  for_each_lane(path.lanes, [&](int caller) {
    stacks_[caller].grow_to(join.frame, StackByte::no_variable);
    stacks_[caller].push(callee);
    copy_parts(stacks_[caller], join.frame, callee.parameters, join.caller_frame, call.arguments);
    cells<Address>(callee.frame.slot)[caller] = stack_address + join.frame;
  });
  paths_.push_back({path.lanes, callee.first_block, open_join(std::move(join))});
}

void Warp::leave(const Path& path) {
  const int number = withdraw(path.join, path.lanes, true);
  const Join& join = joins_[number];
  for_each_lane(path.lanes, [&](int lane) {
    copy_parts(stacks_[lane], join.caller_frame, join.call->results, join.frame, join.callee->results);
    stacks_[lane].pop_to(join.frame);
  });
  if (!join.saved.empty()) restore_registers(join, path.lanes);
  arrive(number, path.lanes);
}

Int64 Warp::grow_stack(int lane, std::uint64_t size_bytes, Int64 alignment, int line) {
  constexpr Int64 gap_bytes = 64;
  Stack& stack = stacks_[lane];
  const Int64 start = round_up(std::ssize(stack.bytes) + gap_bytes, alignment);
  if (start > max_stack_bytes || size_bytes > static_cast<std::uint64_t>(max_stack_bytes - start))
    throw Crash{witness(1U << lane, line),
                fmt::format("its stack overflowed with {} B more; the limit is {} B", size_bytes, max_stack_bytes)};
  stack.grow_to(start, StackByte::no_variable);
  stack.grow_to(start + static_cast<Int64>(size_bytes), StackByte::unwritten);
  stack.grow_to(round_up(std::ssize(stack.bytes) + 1, gap_bytes), StackByte::no_variable);
  return start;
}

void Warp::shrink_stack(int lane, Int64 size_bytes, Slot frame, int line) {
  const auto frame_start = static_cast<Int64>(cells<Address>(frame)[lane] - stack_address);
  const Routine& routine =
      *std::ranges::find(kernel_.routines, frame, [](const Routine& one) { return one.frame.slot; });
  if (size_bytes < frame_start + std::ssize(routine.frame_states) || size_bytes > std::ssize(stacks_[lane].bytes))
    throw Crash{witness(1U << lane, line), "it restored its stack to a place that it never saved"};
  stacks_[lane].pop_to(size_bytes);
}

void Warp::save_registers(Join& join) {
  for (const Register& kept : join.callee->registers) {
    join.saved.insert(join.saved.end(), registers_ + kept.slot, registers_ + kept.slot + kept.bytes());
    if (!shadows_.is_on()) continue;
    for (int lane = 0; lane < warp_lanes; ++lane) join.saved_shadows.push_back(shadows_.get(kept.slot, lane));
  }
}

void Warp::restore_registers(const Join& join, Lanes lanes) {
  const std::byte* saved = join.saved.data();
  Int64 first_shadow = 0;
  for (const Register& kept : join.callee->registers) {
    const int size = kept.bytes() / warp_lanes;
    for_each_lane(lanes, [&](int lane) {
      std::memcpy(registers_ + kept.slot + lane * size, saved + lane * size, size);
      shadows_.set(kept.slot, lane, join.saved_shadows.empty() ? Shadow() : join.saved_shadows[first_shadow + lane]);
    });
    saved += kept.bytes();
    first_shadow += warp_lanes;
  }
}

}  // namespace bufscope::sim
