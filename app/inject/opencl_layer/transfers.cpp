#include "app/inject/opencl_layer/call.hpp"

namespace bufscope::layer {

namespace {

using Moving = Transfer::Kind;
using Sizes = const std::size_t*;

Dim3 three(Sizes sizes) {
  return sizes == nullptr
             ? Dim3{}
             : Dim3{static_cast<Int64>(sizes[0]), static_cast<Int64>(sizes[1]), static_cast<Int64>(sizes[2])};
}

Dim3 run_of(std::size_t size) { return {static_cast<Int64>(size), 1, 1}; }

TransferSide side_of(cl_mem memory, Sizes origin, std::size_t row_pitch, std::size_t slice_pitch) {
  Tracked* object = Locked()->find(memory);
  return {object ? object->id : ObjectId{}, three(origin), static_cast<Int64>(row_pitch),
          static_cast<Int64>(slice_pitch)};
}

TransferSide side_at(cl_mem memory, std::size_t offset) {
  return side_of(memory, std::array<std::size_t, 3>{offset}.data(), 0, 0);
}

/// With x in bytes where the program gave pixels.
Dim3 in_bytes(cl_mem image, Sizes sizes) {
  const Tracked* object = Locked()->find(image);
  Dim3 bytes = three(sizes);
  if (object != nullptr && object->details)
    bytes[0] = static_cast<Int64>(static_cast<std::size_t>(bytes[0]) * object->details->pixel_bytes);
  return bytes;
}

TransferSide side_in(cl_mem image, Sizes origin) {
  Tracked* object = Locked()->find(image);
  if (object == nullptr) return {};
  const Int64 pitch_bytes = object->details ? in_bytes(image, object->details->image_region.data())[0] : 0;
  return {object->id, in_bytes(image, origin), pitch_bytes};
}

Transfer rectangle(const TransferSide& from, const TransferSide& to, const Dim3& region) {
  return {from, to, region, -1, Moving::rectangle};
}

Transfer of_kind(Moving kind, const TransferSide& from, const TransferSide& to, const Dim3& region) {
  return {from, to, region, -1, kind};
}

Moving kind_of_map(cl_map_flags flags) { return flags == CL_MAP_READ ? Moving::map_to_read : Moving::map; }

/// `Describe` takes the arguments after the first, and returns the Transfer.
template <auto Slot, class Describe>
auto transfer(Describe /*describe*/) {
  return [](Call& call, cl_command_queue queue, auto... rest) {
    call.action = Action::transfer;
    call.check(queue, rest...);
    Transfer row = Describe{}(rest...);
    row.step = call.open();
    Locked()->log.write(logged::Moved{row});
    return call.pass(driver.*Slot, queue, rest...);
  };
}

cl_mem create_sub_buffer(Call& call, cl_mem whole, cl_mem_flags flags, cl_buffer_create_type type, const void* info,
                         cl_int* status) {
  if (const auto* region = static_cast<const cl_buffer_region*>(info);
      region != nullptr && type == CL_BUFFER_CREATE_TYPE_REGION) {
    call.action = Action::transfer;
    call.check(whole);
    Transfer row = of_kind(Moving::sub_buffer, side_at(whole, region->origin), {}, run_of(region->size));
    row.step = call.open();
    Locked()->log.write(logged::Moved{row});
  }
  return call.pass(driver.clCreateSubBuffer, whole, flags, type, info, status);
}

}  // namespace

#define BUFSCOPE_TRANSFER(function, ...) BUFSCOPE_HOOK(function, transfer<&cl_icd_dispatch::function>(__VA_ARGS__))

void hook_transfers(cl_icd_dispatch& table) {
  using std::size_t;
  BUFSCOPE_HOOK(clCreateSubBuffer, Body<create_sub_buffer>{});
  BUFSCOPE_TRANSFER(clEnqueueReadBuffer, [](cl_mem from, cl_bool, size_t offset, size_t size, auto...) {
    return of_kind(Moving::copy, side_at(from, offset), {}, run_of(size));
  });
  BUFSCOPE_TRANSFER(clEnqueueWriteBuffer, [](cl_mem to, cl_bool, size_t offset, size_t size, auto...) {
    return of_kind(Moving::copy, {}, side_at(to, offset), run_of(size));
  });
  BUFSCOPE_TRANSFER(clEnqueueCopyBuffer,
                    [](cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t size, auto...) {
                      return of_kind(Moving::copy, side_at(from, from_offset), side_at(to, to_offset), run_of(size));
                    });
  BUFSCOPE_TRANSFER(clEnqueueFillBuffer, [](cl_mem to, const void*, size_t, size_t offset, size_t size, auto...) {
    return of_kind(Moving::fill, {}, side_at(to, offset), run_of(size));
  });
  BUFSCOPE_TRANSFER(clEnqueueMapBuffer,
                    [](cl_mem from, cl_bool, cl_map_flags flags, size_t offset, size_t size, auto...) {
                      return of_kind(kind_of_map(flags), side_at(from, offset), {}, run_of(size));
                    });
  BUFSCOPE_TRANSFER(clEnqueueUnmapMemObject,
                    [](cl_mem to, auto...) { return of_kind(Moving::unmap, {}, side_at(to, 0), run_of(0)); });

  BUFSCOPE_TRANSFER(clEnqueueReadBufferRect, [](cl_mem from, cl_bool, Sizes origin, Sizes host_origin, Sizes region,
                                                size_t row, size_t slice, size_t host_row, size_t host_slice, auto...) {
    return rectangle(side_of(from, origin, row, slice), side_of(nullptr, host_origin, host_row, host_slice),
                     three(region));
  });
  BUFSCOPE_TRANSFER(clEnqueueWriteBufferRect,
                    [](cl_mem to, cl_bool, Sizes origin, Sizes host_origin, Sizes region, size_t row, size_t slice,
                       size_t host_row, size_t host_slice, auto...) {
                      return rectangle(side_of(nullptr, host_origin, host_row, host_slice),
                                       side_of(to, origin, row, slice), three(region));
                    });
  BUFSCOPE_TRANSFER(clEnqueueCopyBufferRect,
                    [](cl_mem from, cl_mem to, Sizes from_origin, Sizes to_origin, Sizes region, size_t from_row,
                       size_t from_slice, size_t to_row, size_t to_slice, auto...) {
                      return rectangle(side_of(from, from_origin, from_row, from_slice),
                                       side_of(to, to_origin, to_row, to_slice), three(region));
                    });

  BUFSCOPE_TRANSFER(
      clEnqueueReadImage, [](cl_mem from, cl_bool, Sizes origin, Sizes region, size_t row, size_t slice, auto...) {
        return rectangle(side_in(from, origin), side_of(nullptr, nullptr, row, slice), in_bytes(from, region));
      });
  BUFSCOPE_TRANSFER(
      clEnqueueWriteImage, [](cl_mem to, cl_bool, Sizes origin, Sizes region, size_t row, size_t slice, auto...) {
        return rectangle(side_of(nullptr, nullptr, row, slice), side_in(to, origin), in_bytes(to, region));
      });
  BUFSCOPE_TRANSFER(clEnqueueCopyImage,
                    [](cl_mem from, cl_mem to, Sizes from_origin, Sizes to_origin, Sizes region, auto...) {
                      return rectangle(side_in(from, from_origin), side_in(to, to_origin), in_bytes(from, region));
                    });
  BUFSCOPE_TRANSFER(clEnqueueCopyImageToBuffer,
                    [](cl_mem from, cl_mem to, Sizes origin, Sizes region, size_t offset, auto...) {
                      return rectangle(side_in(from, origin), side_at(to, offset), in_bytes(from, region));
                    });
  BUFSCOPE_TRANSFER(clEnqueueCopyBufferToImage,
                    [](cl_mem from, cl_mem to, size_t offset, Sizes origin, Sizes region, auto...) {
                      return rectangle(side_at(from, offset), side_in(to, origin), in_bytes(to, region));
                    });
  BUFSCOPE_TRANSFER(clEnqueueFillImage, [](cl_mem to, const void*, Sizes origin, Sizes region, auto...) {
    return of_kind(Moving::fill, {}, side_in(to, origin), in_bytes(to, region));
  });
  BUFSCOPE_TRANSFER(clEnqueueMapImage,
                    [](cl_mem from, cl_bool, cl_map_flags flags, Sizes origin, Sizes region, auto...) {
                      return of_kind(kind_of_map(flags), side_in(from, origin), {}, in_bytes(from, region));
                    });
}

}  // namespace bufscope::layer
