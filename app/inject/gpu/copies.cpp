#include "app/inject/gpu/copies.hpp"

#include <utility>

#include "app/inject/gpu/gpu.hpp"

namespace bufscope::gpu {
namespace {

/// A loop's later copies and sets have no snapshot of their own.
constexpr Int64 snapshots_of_a_loop = 16;

bool is_empty(const Box& box) { return box.width_bytes == 0 || box.rows == 0 || box.slices == 0; }

Stretches stretches_from(Int64 first, const CopyEnd& end, const Box& box) {
  Stretches stretches;
  for (std::size_t row = 0; row < box.rows * box.slices && stretches.size() < max_stretches; ++row) {
    const Int64 at = first + static_cast<Int64>(row / box.rows * end.slice_bytes() + row % box.rows * end.pitch_bytes);
    if (stretches.empty() || stretches.back().second != at) stretches.emplace_back(at, 0);
    stretches.back().second = at + static_cast<Int64>(box.width_bytes);
  }
  return stretches;
}

/// One end of a copy, with the memory that it leads to.
class Side {
 public:
  Side(Call& call, const CopyEnd& end, const Box& box, const char* role)
      : call_(call),
        end_(end),
        box_(box),
        role_(role),
        place_(call.gpu.memories.find(end.address)),
        pitch_(box.has_pitches ? end.pitch_bytes : box.width_bytes),
        slice_(end.slice_bytes()),
        start_(end.start_bytes()) {}

  [[nodiscard]] Memory* memory() const { return place_.memory; }
  [[nodiscard]] bool is_on_the_host() const { return memory() == nullptr || memory()->host_reaches(); }

  [[nodiscard]] TransferSide row() const {
    TransferSide side{memory() == nullptr ? ObjectId{} : memory()->id,
                      {place_.offset + static_cast<Int64>(start_), 0, 0}};
    if (!box_.has_pitches) return side;
    side.row_pitch = static_cast<Int64>(pitch_);
    if (box_.slices > 1) side.slice_pitch = static_cast<Int64>(slice_);
    if (side.row_pitch > 0 && side.origin[0] > 0)
      side.origin = {side.origin[0] % side.row_pitch, side.origin[0] / side.row_pitch, 0};
    return side;
  }

  void check() const {
    constexpr CudaStatus invalid = CudaStatus::invalid_value;
    if (memory() != nullptr && !memory()->allocation) call_.refuse_misuse(memory()->id, invalid);
    if (end_.address == 0) refuse_call(invalid, "the {} is a null pointer", role_);
    if (memory() == nullptr && (end_.said == Said::device || end_.address >= sim::first_device_address))
      refuse_call(invalid,
                  "the {} should be device memory, but no allocation holds {:#x}. Check the direction and the order of "
                  "the pointers. A __device__ or __constant__ variable takes the calls for symbols",
                  role_, end_.address);
    if (end_.said == Said::host && !is_on_the_host())
      refuse_call(
          invalid,
          "the {} should be host memory, but it is on the device. Check the direction and the order of the pointers",
          role_);
    if (memory() != nullptr && memory()->kind == MemoryKind::array) check_array();
    if (box_.has_pitches && end_.origin[0] + box_.width_bytes > pitch_ &&
        (box_.rows > 1 || box_.slices > 1 || pitch_ != 0))
      refuse_call(CudaStatus::invalid_pitch, "the {} pitch of {} B is less than the width of {} B", role_, pitch_,
                  end_.origin[0] + box_.width_bytes);
    if (box_.slices > 1 && end_.origin[1] + box_.rows > end_.rows_per_slice)
      refuse_call(invalid, "a slice of the {} has {} rows, and the copy needs {}", role_, end_.rows_per_slice,
                  end_.origin[1] + box_.rows);
    if (memory() == nullptr) return;
    using Wide = long double;
    const Wide last = Wide(place_.offset) + Wide(start_) + Wide(box_.slices - 1) * Wide(slice_) +
                      Wide(box_.rows - 1) * Wide(pitch_) + Wide(box_.width_bytes);
    if (place_.offset < 0) refuse_call(invalid, "the {} starts {} B before its allocation", role_, -place_.offset);
    if (last > Wide(memory()->size_bytes))
      refuse_call(invalid, "the {} ends at byte {:.0f}, but its allocation has {} B", role_, last,
                  memory()->size_bytes);
  }

  /// From the allocation's start; or for ordinary host memory, from the pointer.
  [[nodiscard]] Int64 offset_of(std::size_t row) const {
    return place_.offset + static_cast<Int64>(start_ + row / box_.rows * slice_ + row % box_.rows * pitch_);
  }
  [[nodiscard]] Int64 position_of(std::size_t row) const { return memory()->position_of(offset_of(row)); }
  [[nodiscard]] std::byte* bytes_of(std::size_t row) const {
    return memory() == nullptr ? pointer_to(end_.address + offset_of(row)) : memory()->allocation->at(offset_of(row));
  }

  void note_access(const Stream& stream, Stretches Footsteps::*how) const {
    if (memory() == nullptr) return;
    Footsteps steps;
    steps.*how = stretches_from(offset_of(0), end_, box_);
    call_.gpu.hazards.note(call_, *memory(), stream, std::move(steps));
  }

  void note_written(std::size_t row) const {
    if (memory() == nullptr) return;
    const Int64 end = position_of(row) + static_cast<Int64>(box_.width_bytes);
    memory()->allocation->defined.add(position_of(row), end);
    memory()->note_change(position_of(row), end);
    ++memory()->changes;
  }

  void keep_snapshot(bool has_faults) const {
    Recorder& recorder = call_.gpu.recorder;
    if (memory() == nullptr || !recorder.keeps_snapshots()) return;
    if (++call_.gpu.uses_of_stack[call_.stack()] <= snapshots_of_a_loop &&
        recorder.has_room_for(memory()->size_bytes, has_faults))
      recorder.add(memory()->take_snapshot(recorder, call_.step()));
  }

 private:
  void check_array() const {
    if (!end_.is_array)
      refuse_call(CudaStatus::invalid_value, "the {} is a CUDA array, which takes the calls for arrays", role_);
    const Rows& has = memory()->rows;
    const std::array needed{end_.origin[0] + box_.width_bytes, end_.origin[1] + box_.rows,
                            end_.origin[2] + box_.slices};
    if (box_.has_pitches && (std::cmp_greater(needed[0], has.row_bytes) || std::cmp_greater(needed[1], has.rows) ||
                             std::cmp_greater(needed[2], has.slices)))
      refuse_call(CudaStatus::invalid_value, "the {} array has {} B × {} × {}, and the copy needs {} B × {} × {}",
                  role_, has.row_bytes, has.rows, has.slices, needed[0], needed[1], needed[2]);
  }

  Call& call_;
  const CopyEnd& end_;
  const Box& box_;
  const char* role_;
  Place place_;
  std::size_t pitch_;
  std::size_t slice_;
  std::size_t start_;
};

/// Returns the undefined bytes that reach the host. On the device they stay undefined.
ByteMask move_rows(const Side& to, const Side& from, const Box& box) {
  const auto width = static_cast<Int64>(box.width_bytes);
  ByteMask escaped(from.memory() == nullptr ? 0 : from.memory()->allocation->footprint.total_bytes());
  for (std::size_t row = 0; row < box.rows * box.slices; ++row) {
    std::memmove(to.bytes_of(row), from.bytes_of(row), box.width_bytes);
    Stretches undefined;
    if (from.memory() != nullptr) {
      const ByteMask& defined = from.memory()->allocation->defined;
      const Int64 end = from.position_of(row) + width;
      for (Int64 at = defined.find(false, from.position_of(row), end); at < end;
           at = defined.find(false, undefined.back().second, end))
        undefined.emplace_back(at, defined.find(true, at, end));
    }
    to.note_written(row);
    for (const auto& [begin, end] : undefined) {
      if (to.is_on_the_host()) {
        escaped.add(begin, end);
        continue;
      }
      const Int64 shift = to.position_of(row) - from.position_of(row);
      to.memory()->allocation->defined.remove(begin + shift, end + shift);
    }
  }
  return escaped;
}

}  // namespace

Stretches stretches_of(const CopyEnd& end, const Box& box) {
  const Address offset = end.address - sim::base_of_region(sim::region_of(end.address));
  return stretches_from(static_cast<Int64>(offset + end.start_bytes()), end, box);
}

void log_transfer(Call& call, const CopyEnd& to, const CopyEnd& from, const Box& box, Transfer::Kind kind,
                  CopyRules rules) {
  const Dim3 region{static_cast<Int64>(box.width_bytes), static_cast<Int64>(box.rows), static_cast<Int64>(box.slices)};
  const auto side = [&](const CopyEnd& end) { return Side(call, end, box, "").row(); };
  call.gpu.recorder.log.write(logged::Moved{
      {.from = side(from), .to = side(to), .region = region, .kind = kind, .step = call.step(), .rules = rules}});
}

void move_bytes(Call& call, const CopyEnd& to_end, const CopyEnd& from_end, const Box& box, const Stream& stream,
                Undefined undefined) {
  const Side to(call, to_end, box, "destination");
  const Side from(call, from_end, box, "source");
  Recorder& recorder = call.gpu.recorder;
  call.gpu.hazards.lift_guards();
  from.note_access(stream, &Footsteps::read);
  to.note_access(stream, &Footsteps::written);
  const ByteMask escaped = move_rows(to, from, box);
  if (!escaped.empty() && undefined == Undefined::is_a_fault) {
    recorder.add(
        Effects{.step = call.step(), .allocation = from.memory()->id, .undefined = recorder.contents.add(escaped)});
    from.keep_snapshot(true);
  }
  if (!to.is_on_the_host()) to.keep_snapshot(false);
}

void set_bytes(Call& call, const CopyEnd& to_end, ByteView pattern, const Box& box, const Stream& stream) {
  const Side to(call, to_end, box, "destination");
  call.gpu.hazards.lift_guards();
  to.note_access(stream, &Footsteps::written);
  for (std::size_t row = 0; row < box.rows * box.slices; ++row) {
    std::byte* bytes = to.bytes_of(row);
    std::ranges::copy(pattern, bytes);
    for (std::size_t done = pattern.size(); done < box.width_bytes; done *= 2)
      std::memcpy(bytes + done, bytes, std::min(done, box.width_bytes - done));
    to.note_written(row);
  }
  to.keep_snapshot(false);
}

Work copying(const CopyEnd& to, const CopyEnd& from, const Box& box) {
  return {NodeKind::copy, [=](Call& call, Handle stream) { copy(call, to, from, box, in_stream(stream)); }};
}

Work filling(const CopyEnd& to, ByteView pattern, const Box& box) {
  return {NodeKind::fill, [to, box, kept = Bytes(pattern.begin(), pattern.end())](Call& call, Handle stream) {
            fill(call, to, kept, box, in_stream(stream));
          }};
}

void copy(Call& call, const CopyEnd& to_end, const CopyEnd& from_end, const Box& box, Queueing queueing) {
  Gpu& gpu = call.gpu;
  if (queueing.is_async && gpu.captures.has(call, queueing.stream))
    return gpu.captures.add(call, queueing.stream, copying(to_end, from_end, box));
  const Side to(call, to_end, box, "destination");
  const Side from(call, from_end, box, "source");
  Stream& stream = gpu.streams.stream(call, queueing.stream);
  if (is_empty(box)) return;
  log_transfer(call, to_end, from_end, box, box.has_pitches ? Transfer::Kind::rectangle : Transfer::Kind::copy,
               CopyRules::cuda);
  to.check();
  from.check();
  gpu.streams.submit(stream);
  move_bytes(call, to_end, from_end, box, stream);
  // A copy within the device never waits, and one into pageable memory always does.
  const bool involves_the_host = to.is_on_the_host() || from.is_on_the_host();
  if (to.memory() == nullptr || (!queueing.is_async && involves_the_host))
    gpu.hazards.wait_for(gpu.streams, stream.clock);
}

void fill(Call& call, const CopyEnd& to_end, ByteView pattern, const Box& box, Queueing queueing) {
  Gpu& gpu = call.gpu;
  if (queueing.is_async && gpu.captures.has(call, queueing.stream))
    return gpu.captures.add(call, queueing.stream, filling(to_end, pattern, box));
  const Side to(call, to_end, box, "destination");
  Stream& stream = gpu.streams.stream(call, queueing.stream);
  log_transfer(call, to_end, {}, box, Transfer::Kind::fill, CopyRules::cuda);
  if (is_empty(box)) return;
  to.check();
  gpu.streams.submit(stream);
  set_bytes(call, to_end, pattern, box, stream);
  if (!queueing.is_async && to.is_on_the_host()) gpu.hazards.wait_for(gpu.streams, stream.clock);
}

}  // namespace bufscope::gpu
