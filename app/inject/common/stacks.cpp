#include "app/inject/common/stacks.hpp"

#include <unwind.h>

#include <algorithm>
#include <utility>

namespace bufscope::layer {

namespace {

constexpr std::size_t max_frames = 48;
constexpr std::size_t max_at_one_frame = 128;
constexpr std::size_t max_known = 20'000;

bool is_current(std::span<const ReturnAddress> stack) {
  return std::ranges::all_of(stack, [](const ReturnAddress& address) { return *address.slot == address.value; });
}

}  // namespace

std::vector<ReturnAddress> unwind_from(const void* frame) {
  std::pair<const void*, std::vector<ReturnAddress>> walk(frame, 0);
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* shared) {
        auto& [start, stack] = *static_cast<decltype(walk)*>(shared);
        // NOLINTBEGIN(performance-no-int-to-ptr)
        const ReturnAddress address{reinterpret_cast<void*>(_Unwind_GetIP(context)),
                                    reinterpret_cast<void**>(_Unwind_GetCFA(context)) - 1};
        // NOLINTEND(performance-no-int-to-ptr)
        if (address.value != nullptr && (!stack.empty() || std::greater<const void*>()(address.slot, start)))
          stack.push_back(address);
        return stack.size() < max_frames ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &walk);
  return std::move(walk.second);
}

bool KnownStacks::is_at(const void* frame, Int32 index) const {
  const Known& known = known_[index];
  return known.frame == frame && is_current(std::span(addresses_).subspan(known.first, known.size));
}

Int32 KnownStacks::go_to(Int32 index) {
  std::array<Int32, 2>& followers = known_[std::exchange(last_, index)].followers;
  if (followers[0] != index) followers = {index, followers[0]};
  return known_[index].number;
}

Int32 KnownStacks::find(const void* frame) {
  for (const Int32 index : known_[last_].followers) {
    if (is_at(frame, index)) return go_to(index);
  }
  std::vector<Int32>& candidates = at_frame_[frame];
  const auto found = std::ranges::find_if(candidates, [&](Int32 index) { return is_at(frame, index); });
  if (found == candidates.end()) return 0;
  // Those of the running loop gather at the front.
  std::rotate(candidates.begin(), found, found + 1);
  return go_to(candidates.front());
}

void KnownStacks::add(const void* frame, std::span<const ReturnAddress> stack, Int32 number) {
  if (stack.empty() || !is_current(stack)) return;
  if (known_.size() == max_known) *this = {};
  std::vector<Int32>& candidates = at_frame_[frame];
  if (candidates.size() == max_at_one_frame) candidates.clear();
  candidates.push_back(static_cast<Int32>(known_.size()));
  known_.push_back({frame, number, static_cast<Int32>(addresses_.size()), static_cast<Int32>(stack.size())});
  addresses_.insert(addresses_.end(), stack.begin(), stack.end());
  go_to(candidates.back());
}

}  // namespace bufscope::layer
