// Copies and sets, in up to three dimensions.
#pragma once

#include "app/inject/gpu/graphs.hpp"
#include "app/inject/gpu/hazards.hpp"
#include "app/inject/gpu/memories.hpp"
#include "core/recording/calls.hpp"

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
  std::size_t slice_pitch_bytes = 0;  ///< In place of `rows_per_slice`.

  [[nodiscard]] std::size_t slice_bytes() const {
    return slice_pitch_bytes != 0 ? slice_pitch_bytes : pitch_bytes * rows_per_slice;
  }
  /// From `address` to the origin.
  [[nodiscard]] std::size_t start_bytes() const {
    return origin[0] + origin[1] * pitch_bytes + origin[2] * slice_bytes();
  }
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

/// The box's offsets in the allocation, for an end in device memory.
[[nodiscard]] Stretches stretches_of(const CopyEnd& end, const Box& box);

/// Whether it is a fault that bytes which nothing wrote reach the host.
enum class Undefined { is_a_fault, is_expected };

// The parts of a copy or a set, for an interface with rules of its own. The last two are for the stream's latest work.
void log_transfer(Call& call, const CopyEnd& to, const CopyEnd& from, const Box& box, Transfer::Kind kind,
                  CopyRules rules);
void move_bytes(Call& call, const CopyEnd& to, const CopyEnd& from, const Box& box, const Stream& stream,
                Undefined undefined = Undefined::is_a_fault);
void set_bytes(Call& call, const CopyEnd& to, ByteView pattern, const Box& box, const Stream& stream);

/// These two are what the two below do, for a graph.
[[nodiscard]] Work copying(const CopyEnd& to, const CopyEnd& from, const Box& box);
[[nodiscard]] Work filling(const CopyEnd& to, ByteView pattern, const Box& box);

void copy(Call& call, const CopyEnd& to, const CopyEnd& from, const Box& box, Queueing queueing = {});
/// `pattern` is one element, of which the width has a whole number.
void fill(Call& call, const CopyEnd& to, ByteView pattern, const Box& box, Queueing queueing = {});

}  // namespace bufscope::gpu
