#include "app/inject/opencl_driver/transfers.hpp"

#include <bit>

#include "app/inject/gpu/gpu.hpp"
#include "core/simulator/textures/sampling.hpp"

namespace bufscope::cl {
namespace {

using Sizes = const size_t*;

bool overlaps_itself(const Move& move) {
  if (move.to.buffer == nullptr || move.from.buffer == nullptr || move.to.buffer->storage != move.from.buffer->storage)
    return false;
  return gpu::overlap(gpu::stretches_of(move.to.place, move.box), gpu::stretches_of(move.from.place, move.box)).second >
         0;
}

void enqueue_copy(Call& call, cl_command_queue handle, cl_command_type type, cl_bool blocks, const Move& move,
                  Waits waits) {
  const auto work = [move](Call& own, const gpu::Stream& lane) {
    gpu::move_bytes(own, move.to.place, move.from.place, move.box, lane);
  };
  enqueue_move(call, queue_for(call, handle), waits, move, {.type = type, .blocks = blocks, .work = work}, [&] {
    check_end(move.from, move.box, "source");
    check_end(move.to, move.box, "destination");
    if (move.to.buffer == nullptr) check_host_access(*move.from.buffer, true, false);
    if (move.from.buffer == nullptr) check_host_access(*move.to.buffer, false, true);
    if (overlaps_itself(move)) refuse_with(CL_MEM_COPY_OVERLAP, "its source and its destination overlap");
  });
}

End on_host(const void* pointer) { return {nullptr, {gpu::address_of(pointer)}}; }

gpu::Box box_of(Sizes region) {
  if (region == nullptr) refuse_with(CL_INVALID_VALUE, "it was given no region");
  return {region[0], region[1], region[2], true};
}

End in_rows(End end, Sizes origin, Sizes region, size_t row_pitch, size_t slice_pitch) {
  if (origin == nullptr) refuse_with(CL_INVALID_VALUE, "it was given no origin");
  end.place.pitch_bytes = row_pitch == 0 ? box_of(region).width_bytes : row_pitch;
  end.place.slice_pitch_bytes = slice_pitch == 0 ? end.place.pitch_bytes * box_of(region).rows : slice_pitch;
  end.place.origin = {origin[0], origin[1], origin[2]};
  return end;
}

/// A buffer's end of a copy from or to an image.
End in_tight_rows(Buffer& buffer, size_t offset, const gpu::Box& box) {
  End end = end_at(buffer, offset);
  end.place.pitch_bytes = box.width_bytes;
  end.place.slice_pitch_bytes = box.width_bytes * box.rows;
  return end;
}

constexpr Transfer::Kind rectangle = Transfer::Kind::rectangle;

void read_buffer(Call& call, cl_command_queue queue, cl_mem from, cl_bool blocks, size_t offset, size_t size, void* to,
                 cl_uint count, const cl_event* awaited, cl_event* event) {
  enqueue_copy(call, queue, CL_COMMAND_READ_BUFFER, blocks,
               {on_host(to), end_at(find_buffer(call, from), offset), {size}}, {count, awaited, event});
}

void write_buffer(Call& call, cl_command_queue queue, cl_mem to, cl_bool blocks, size_t offset, size_t size,
                  const void* from, cl_uint count, const cl_event* awaited, cl_event* event) {
  enqueue_copy(call, queue, CL_COMMAND_WRITE_BUFFER, blocks,
               {end_at(find_buffer(call, to), offset), on_host(from), {size}}, {count, awaited, event});
}

void copy_buffer(Call& call, cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                 size_t size, cl_uint count, const cl_event* awaited, cl_event* event) {
  const Move move{end_at(find_buffer(call, to), to_offset), end_at(find_buffer(call, from), from_offset), {size}};
  enqueue_copy(call, queue, CL_COMMAND_COPY_BUFFER, CL_FALSE, move, {count, awaited, event});
}

void read_rows(Call& call, cl_command_queue queue, cl_mem from, cl_bool blocks, Sizes origin, Sizes host_origin,
               Sizes region, size_t row, size_t slice, size_t host_row, size_t host_slice, void* to, cl_uint count,
               const cl_event* awaited, cl_event* event) {
  const Move move{in_rows(on_host(to), host_origin, region, host_row, host_slice),
                  in_rows(end_at(find_buffer(call, from), 0), origin, region, row, slice), box_of(region), rectangle};
  enqueue_copy(call, queue, CL_COMMAND_READ_BUFFER_RECT, blocks, move, {count, awaited, event});
}

void write_rows(Call& call, cl_command_queue queue, cl_mem to, cl_bool blocks, Sizes origin, Sizes host_origin,
                Sizes region, size_t row, size_t slice, size_t host_row, size_t host_slice, const void* from,
                cl_uint count, const cl_event* awaited, cl_event* event) {
  const Move move{in_rows(end_at(find_buffer(call, to), 0), origin, region, row, slice),
                  in_rows(on_host(from), host_origin, region, host_row, host_slice), box_of(region), rectangle};
  enqueue_copy(call, queue, CL_COMMAND_WRITE_BUFFER_RECT, blocks, move, {count, awaited, event});
}

void copy_rows(Call& call, cl_command_queue queue, cl_mem from, cl_mem to, Sizes from_origin, Sizes to_origin,
               Sizes region, size_t from_row, size_t from_slice, size_t to_row, size_t to_slice, cl_uint count,
               const cl_event* awaited, cl_event* event) {
  const Move move{in_rows(end_at(find_buffer(call, to), 0), to_origin, region, to_row, to_slice),
                  in_rows(end_at(find_buffer(call, from), 0), from_origin, region, from_row, from_slice),
                  box_of(region), rectangle};
  enqueue_copy(call, queue, CL_COMMAND_COPY_BUFFER_RECT, CL_FALSE, move, {count, awaited, event});
}

/// One end of a copy in an image, and the copy's size.
struct ImagePart {
  End end;
  gpu::Box box;

  ImagePart(Call& call, cl_mem handle, Sizes origin, Sizes region) : end{&find_image(call, handle)} {
    try {
      const Texels texels = texels_in(*end.buffer, origin, region);
      end.place = texels.end;
      box = texels.box;
    } catch (const Refusal&) {
      gpu::log_transfer(call, {end.buffer->address()}, {}, {}, rectangle, CopyRules::opencl);
      throw;
    }
  }

  [[nodiscard]] End on_host(const void* pointer, size_t row, size_t slice) const {
    return {nullptr, host_end(end.buffer->image->shape, box, pointer, row, slice)};
  }
};

void read_image(Call& call, cl_command_queue queue, cl_mem from, cl_bool blocks, Sizes origin, Sizes region, size_t row,
                size_t slice, void* to, cl_uint count, const cl_event* awaited, cl_event* event) {
  const ImagePart part(call, from, origin, region);
  enqueue_copy(call, queue, CL_COMMAND_READ_IMAGE, blocks,
               {part.on_host(to, row, slice), part.end, part.box, rectangle}, {count, awaited, event});
}

void write_image(Call& call, cl_command_queue queue, cl_mem to, cl_bool blocks, Sizes origin, Sizes region, size_t row,
                 size_t slice, const void* from, cl_uint count, const cl_event* awaited, cl_event* event) {
  const ImagePart part(call, to, origin, region);
  enqueue_copy(call, queue, CL_COMMAND_WRITE_IMAGE, blocks,
               {part.end, part.on_host(from, row, slice), part.box, rectangle}, {count, awaited, event});
}

void copy_image(Call& call, cl_command_queue queue, cl_mem from, cl_mem to, Sizes from_origin, Sizes to_origin,
                Sizes region, cl_uint count, const cl_event* awaited, cl_event* event) {
  const ImagePart source(call, from, from_origin, region);
  const ImagePart target(call, to, to_origin, region);
  if (bytes_of(image_format_of(*source.end.buffer->image)) != bytes_of(image_format_of(*target.end.buffer->image)))
    refuse_with(CL_IMAGE_FORMAT_MISMATCH, "the two images have different formats");
  enqueue_copy(call, queue, CL_COMMAND_COPY_IMAGE, CL_FALSE, {target.end, source.end, source.box, rectangle},
               {count, awaited, event});
}

void image_to_buffer(Call& call, cl_command_queue queue, cl_mem from, cl_mem to, Sizes origin, Sizes region,
                     size_t offset, cl_uint count, const cl_event* awaited, cl_event* event) {
  const ImagePart part(call, from, origin, region);
  enqueue_copy(call, queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, CL_FALSE,
               {in_tight_rows(find_buffer(call, to), offset, part.box), part.end, part.box, rectangle},
               {count, awaited, event});
}

void buffer_to_image(Call& call, cl_command_queue queue, cl_mem from, cl_mem to, size_t offset, Sizes origin,
                     Sizes region, cl_uint count, const cl_event* awaited, cl_event* event) {
  const ImagePart part(call, to, origin, region);
  enqueue_copy(call, queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, CL_FALSE,
               {part.end, in_tight_rows(find_buffer(call, from), offset, part.box), part.box, rectangle},
               {count, awaited, event});
}

void enqueue_fill(Call& call, cl_command_queue handle, cl_command_type type, const End& to, const gpu::Box& box,
                  const Bytes& pattern, Waits waits) {
  const auto work = [=](Call& own, const gpu::Stream& lane) { gpu::set_bytes(own, to.place, pattern, box, lane); };
  enqueue_move(
      call, queue_for(call, handle), waits, {to, {}, box, Transfer::Kind::fill}, {.type = type, .work = work}, [&] {
        check_end(to, box, "destination");
        if ((to.place.address - to.buffer->address()) % pattern.size() != 0 || box.width_bytes % pattern.size() != 0)
          refuse_with(CL_INVALID_VALUE, "its offset and its size must be multiples of the pattern's {} B",
                      pattern.size());
      });
}

void fill_buffer(Call& call, cl_command_queue queue, cl_mem to, const void* pattern, size_t pattern_size, size_t offset,
                 size_t size, cl_uint count, const cl_event* awaited, cl_event* event) {
  constexpr size_t max_pattern_bytes = 128;
  if (pattern == nullptr || !std::has_single_bit(pattern_size) || pattern_size > max_pattern_bytes)
    refuse_with(CL_INVALID_VALUE, "its pattern has {} B; it takes a power of two up to {}", pattern_size,
                max_pattern_bytes);
  const auto* first = static_cast<const std::byte*>(pattern);
  enqueue_fill(call, queue, CL_COMMAND_FILL_BUFFER, end_at(find_buffer(call, to), offset), {size},
               Bytes(first, first + pattern_size), {count, awaited, event});
}

void fill_image(Call& call, cl_command_queue queue, cl_mem to, const void* colour, Sizes origin, Sizes region,
                cl_uint count, const cl_event* awaited, cl_event* event) {
  const ImagePart part(call, to, origin, region);
  if (colour == nullptr) refuse_with(CL_INVALID_VALUE, "it was given no colour");
  const Texture& texture = *part.end.buffer->image;
  Bytes pixel(texture.type.size_bytes());
  sim::put_colour(texture, load<sim::Colour>(static_cast<const std::byte*>(colour)), pixel.data());
  enqueue_fill(call, queue, CL_COMMAND_FILL_IMAGE, part.end, part.box, pixel, {count, awaited, event});
}

// With one device there is nowhere to move them.
void migrate(Call& call, cl_command_queue queue, cl_uint buffer_count, const cl_mem* buffers,
             cl_mem_migration_flags /*flags*/, cl_uint count, const cl_event* awaited, cl_event* event) {
  if (buffer_count == 0 || buffers == nullptr) refuse_with(CL_INVALID_VALUE, "it was given no buffer");
  Command command{CL_COMMAND_MIGRATE_MEM_OBJECTS};
  for (cl_mem handle : std::span(buffers, buffer_count)) command.uses.push_back(&find<Buffer>(call, handle));
  enqueue(call, queue_for(call, queue), {count, awaited, event}, std::move(command));
}

}  // namespace

End end_at(Buffer& buffer, size_t offset) {
  // Any larger offset is refused too, and this one still tells whose it is.
  return {&buffer, {buffer.address() + std::min<size_t>(offset, max_allocation_bytes), gpu::Said::device}};
}

void check_end(const End& end, const gpu::Box& box, const char* role) {
  const gpu::CopyEnd& place = end.place;
  if (place.address == 0) refuse_with(CL_INVALID_VALUE, "the {} is a null pointer", role);
  if (box.width_bytes == 0 || box.rows == 0 || box.slices == 0)
    refuse_with(CL_INVALID_VALUE, "it is for {} B × {} × {}, and OpenCL allows no part of that to be 0",
                box.width_bytes, box.rows, box.slices);
  if (box.has_pitches && place.pitch_bytes < box.width_bytes)
    refuse_with(CL_INVALID_VALUE, "the {} pitch of {} B is less than the width of {} B", role, place.pitch_bytes,
                box.width_bytes);
  if (box.has_pitches && place.slice_bytes() / box.rows < place.pitch_bytes)
    refuse_with(CL_INVALID_VALUE, "the {} slice pitch of {} B is less than {} rows of {} B", role, place.slice_bytes(),
                box.rows, place.pitch_bytes);
  if (end.buffer == nullptr) return;
  using Wide = long double;
  const Wide last = Wide(place.address - end.buffer->address()) + Wide(place.origin[0]) + Wide(box.width_bytes) +
                    (Wide(place.origin[1]) + Wide(box.rows - 1)) * Wide(place.pitch_bytes) +
                    (Wide(place.origin[2]) + Wide(box.slices - 1)) * Wide(place.slice_bytes());
  if (last > Wide(end.buffer->size))
    refuse_with(CL_INVALID_VALUE, "the {} ends at byte {:.0f}, but its {} has {} B", role, last,
                end.buffer->whole == nullptr ? "buffer" : "sub-buffer", end.buffer->size);
}

void enqueue_move(Call& call, Queue& queue, Waits waits, const Move& move, Command command,
                  const std::function<void()>& check) {
  const auto log = [move](Call& own) {
    gpu::log_transfer(own, move.to.place, move.from.place, move.box, move.kind, CopyRules::opencl);
  };
  try {
    check();
  } catch (const Refusal&) {
    log(call);
    throw;
  }
  for (Buffer* buffer : {move.to.buffer, move.from.buffer}) {
    if (buffer != nullptr) command.uses.push_back(buffer);
  }
  command.work = [log, work = std::move(command.work)](Call& own, const gpu::Stream& lane) {
    log(own);
    work(own, lane);
  };
  enqueue(call, queue, waits, std::move(command));
}

void add_transfer_calls(cl_icd_dispatch& table) {
  BUFSCOPE_CL(clEnqueueReadBuffer, read_buffer);
  BUFSCOPE_CL(clEnqueueWriteBuffer, write_buffer);
  BUFSCOPE_CL(clEnqueueCopyBuffer, copy_buffer);
  BUFSCOPE_CL(clEnqueueReadBufferRect, read_rows);
  BUFSCOPE_CL(clEnqueueWriteBufferRect, write_rows);
  BUFSCOPE_CL(clEnqueueCopyBufferRect, copy_rows);
  BUFSCOPE_CL(clEnqueueReadImage, read_image);
  BUFSCOPE_CL(clEnqueueWriteImage, write_image);
  BUFSCOPE_CL(clEnqueueCopyImage, copy_image);
  BUFSCOPE_CL(clEnqueueCopyImageToBuffer, image_to_buffer);
  BUFSCOPE_CL(clEnqueueCopyBufferToImage, buffer_to_image);
  BUFSCOPE_CL(clEnqueueFillBuffer, fill_buffer);
  BUFSCOPE_CL(clEnqueueFillImage, fill_image);
  BUFSCOPE_CL(clEnqueueMigrateMemObjects, migrate);
}

}  // namespace bufscope::cl
