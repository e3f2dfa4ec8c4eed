#include "app/inject/common/stacks.hpp"

#include <unwind.h>

#include <algorithm>

namespace bufscope::layer {

namespace {

constexpr std::size_t max_frames = 48;
constexpr std::size_t max_at_one_frame = 128;
constexpr Int64 max_known = 20'000;

bool is_current(const std::vector<ReturnAddress>& stack) {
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

Int32 KnownStacks::find(const void* frame) {
  const auto candidates = at_frame_.find(frame);
  if (candidates == at_frame_.end()) return 0;
  auto& stacks = candidates->second;
  const auto found = std::ranges::find_if(stacks, [](const auto& known) { return is_current(known.first); });
  if (found == stacks.end()) return 0;
  // Those of the running loop gather at the front.
  std::rotate(stacks.begin(), found, found + 1);
  return stacks.front().second;
}

void KnownStacks::add(const void* frame, std::vector<ReturnAddress> stack, Int32 number) {
  if (stack.empty() || !is_current(stack)) return;
  if (++count_ % max_known == 0) at_frame_.clear();
  auto& candidates = at_frame_[frame];
  if (candidates.size() == max_at_one_frame) candidates.clear();
  candidates.emplace_back(std::move(stack), number);
}

}  // namespace bufscope::layer
