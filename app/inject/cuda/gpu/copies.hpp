// Copies and sets, in up to three dimensions.
#pragma once

#include "app/inject/cuda/gpu/graphs.hpp"
#include "app/inject/cuda/gpu/memories.hpp"

namespace bufscope::gpu {

/// Where the program says that a pointer leads.
enum class Said { host, device, either };

struct CopyEnd {
  Address address = 0;
  Said said = Said::either;
  std::size_t pitch_bytes = 0;
  std::size_t rows_per_slice = 0;
  std::array<std::size_t, 3> origin{};  ///< x counts bytes.
  bool is_array = false;
};

struct Box {
  std::size_t width_bytes = 0;
  std::size_t rows = 1;
  std::size_t slices = 1;
  bool has_pitches = false;
};

/// Which stream does the work, and whether the call is one that does not wait for it.
struct Queueing {
  Handle stream = 0;
  bool is_async = false;
};

[[nodiscard]] inline Queueing in_stream(Handle stream) { return {stream, true}; }

/// These two are what the two below do, for a graph.
[[nodiscard]] Work copying(const CopyEnd& to, const CopyEnd& from, const Box& box);
[[nodiscard]] Work filling(const CopyEnd& to, ByteView pattern, const Box& box);

void copy(Call& call, const CopyEnd& to, const CopyEnd& from, const Box& box, Queueing queueing = {});
/// `pattern` is one element, of which the width has a whole number.
void fill(Call& call, const CopyEnd& to, ByteView pattern, const Box& box, Queueing queueing = {});

}  // namespace bufscope::gpu
