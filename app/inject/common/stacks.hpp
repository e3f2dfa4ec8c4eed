// Taking call stacks inside a user's program.
#pragma once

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
  void add(const void* frame, std::vector<ReturnAddress> stack, Int32 number);

 private:
  std::unordered_map<const void*, std::vector<std::pair<std::vector<ReturnAddress>, Int32>>> at_frame_;
  Int64 count_ = 0;
};

}  // namespace bufscope::layer
