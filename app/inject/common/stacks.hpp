// Taking call stacks inside a user's program.
#pragma once

#include <array>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/recording/calls.hpp"

namespace bufscope::layer {

struct ReturnAddress {
  void* value = nullptr;
  void* const* slot = nullptr;  ///< Where the stack holds it, on processors whose calls push it.
};

/// Of the calling thread, the innermost first, from the frame above `frame` on. It takes the dynamic linker's locks.
[[nodiscard]] std::vector<ReturnAddress> unwind_from(const void* frame);

/// Unwinding would be most of the layer's cost, and programs call from the same few stacks again and again. Each return
/// address fixes where the next one lies, so a stack whose slots all hold what they held is that stack again.
class KnownStacks {
 public:
  /// The number of the calling thread's stack above `frame`; 0 if it is not known.
  [[nodiscard]] Int32 find(const void* frame);
  /// Call it on the thread that `stack` is of, while it is so.
  void add(const void* frame, std::span<const ReturnAddress> stack, Int32 number);

 private:
  struct Known {
    const void* frame = nullptr;
    Int32 number = 0;
    Int32 first = 0;  ///< Of its `size` addresses.
    Int32 size = 0;
    std::array<Int32, 2> followers{};  ///< The stacks that came after it last. A loop has the same again.
  };

  [[nodiscard]] bool is_at(const void* frame, Int32 index) const;
  Int32 go_to(Int32 index);

  Int32 last_ = 0;
  std::vector<Known> known_{1};  ///< The first stands for none.
  std::vector<ReturnAddress> addresses_;
  std::unordered_map<const void*, std::vector<Int32>> at_frame_;
};

}  // namespace bufscope::layer
