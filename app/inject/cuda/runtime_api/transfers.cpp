// The runtime's copies and sets.
#include "app/inject/cuda/runtime_api/pitched.hpp"
#include "app/inject/cuda/runtime_api/runtime.hpp"
#include "app/inject/gpu/copies.hpp"
#include "app/inject/gpu/properties.hpp"

namespace bufscope::gpu {
namespace {

CopyEnd end_at(const PitchedPointer& pointer, const std::array<std::size_t, 3>& origin = {}) {
  return {pointer.address, Said::device, pointer.pitch_bytes, pointer.rows, origin};
}
CopyEnd rows_at(Address address, std::size_t pitch) { return {address, Said::device, pitch}; }
Box box_of(const Volume& extent) { return {extent.width_bytes, extent.rows, extent.slices, true}; }

void copy_in(Call& call, Direction direction, const CopyEnd& to, const CopyEnd& from, const Box& box,
             Queueing queueing) {
  DirectedCopy(direction, to, from, box).run(call, queueing);
}

CudaStatus copy_call(const char* function, Direction direction, const CopyEnd& to, const CopyEnd& from, const Box& box,
                     Queueing queueing = {}) {
  return runtime_call(function, [&](Call& call) { copy_in(call, direction, to, from, box, queueing); });
}

CudaStatus copy_volume(const char* function, const VolumeCopy* request, Queueing queueing = {}) {
  return runtime_call(function, [&](Call& call) { DirectedCopy::of(call, request).run(call, queueing); });
}

CudaStatus copy_to_symbol(const char* function, const void* symbol, Address from, std::size_t size, std::size_t offset,
                          Direction direction, Queueing queueing = {}) {
  return runtime_call(function, [&](Call& call) {
    copy_in(call, direction, {call.gpu.modules.symbol(call, symbol).address + offset}, {from}, {size}, queueing);
  });
}

CudaStatus copy_from_symbol(const char* function, Address to, const void* symbol, std::size_t size, std::size_t offset,
                            Direction direction, Queueing queueing = {}) {
  return runtime_call(function, [&](Call& call) {
    copy_in(call, direction, {to}, {call.gpu.modules.symbol(call, symbol).address + offset}, {size}, queueing);
  });
}

CudaStatus set_call(const char* function, const CopyEnd& to, int value, const Box& box, Queueing queueing = {}) {
  return runtime_call(function,
                      [&](Call& call) { fill(call, to, bytes_of(static_cast<std::uint8_t>(value)), box, queueing); });
}

}  // namespace

DirectedCopy::DirectedCopy(Direction direction, const CopyEnd& destination, const CopyEnd& source, const Box& sizes)
    : to(destination), from(source), box(sizes) {
  using enum Direction;
  if (direction < host_to_host || direction > inferred)
    refuse_call(CudaStatus::invalid_direction, "{} is no cudaMemcpyKind", static_cast<int>(direction));
  to.said = direction == host_to_device || direction == device_to_device ? Said::device : Said::host;
  from.said = direction == device_to_host || direction == device_to_device ? Said::device : Said::host;
  if (direction == inferred) to.said = from.said = Said::either;
}

DirectedCopy DirectedCopy::of(Call& call, const VolumeCopy* request) {
  const Textures& textures = call.gpu.textures;
  std::size_t texel_bytes = 1;
  const auto end_of = [&](const VolumeCopy::End& end) {
    if (end.array == 0) return end_at(end.pointer, end.origin);
    texel_bytes = textures.array(call, end.array).format.type()->size_bytes();
    return textures.end_in(call, end.array, {end.origin[0] * texel_bytes, end.origin[1], end.origin[2]});
  };
  const CopyEnd destination = end_of(answer(request).to);
  const CopyEnd source = end_of(request->from);
  const Volume& extent = request->extent;
  return {request->direction, destination, source,
          box_of({extent.width_bytes * texel_bytes, extent.rows, extent.slices})};
}

extern "C" {

using Size = std::size_t;

CudaStatus cudaMemcpy(Address to, Address from, Size size, Direction direction) {
  return copy_call(__func__, direction, {to}, {from}, {size});
}
CudaStatus cudaMemcpyAsync(Address to, Address from, Size size, Direction direction, Handle stream) {
  return copy_call(__func__, direction, {to}, {from}, {size}, in_stream(stream));
}
CudaStatus cudaMemcpy2D(Address to, Size to_pitch, Address from, Size from_pitch, Size width, Size rows,
                        Direction direction) {
  return copy_call(__func__, direction, rows_at(to, to_pitch), rows_at(from, from_pitch), box_of({width, rows, 1}));
}
CudaStatus cudaMemcpy2DAsync(Address to, Size to_pitch, Address from, Size from_pitch, Size width, Size rows,
                             Direction direction, Handle stream) {
  return copy_call(__func__, direction, rows_at(to, to_pitch), rows_at(from, from_pitch), box_of({width, rows, 1}),
                   in_stream(stream));
}
CudaStatus cudaMemcpy3D(const VolumeCopy* request) { return copy_volume(__func__, request); }
CudaStatus cudaMemcpy3DAsync(const VolumeCopy* request, Handle stream) {
  return copy_volume(__func__, request, in_stream(stream));
}
CudaStatus cudaMemcpyPeerAsync(Address to, int to_device, Address from, int from_device, Size size, Handle stream) {
  return runtime_call(__func__, [&](Call& call) {
    check_device(to_device);
    check_device(from_device);
    copy_in(call, Direction::device_to_device, {to}, {from}, {size}, in_stream(stream));
  });
}
CudaStatus cudaMemcpyPeer(Address to, int to_device, Address from, int from_device, Size size) {
  return cudaMemcpyPeerAsync(to, to_device, from, from_device, size, 0);
}

CudaStatus cudaMemcpyToSymbol(const void* symbol, Address from, Size size, Size offset, Direction direction) {
  return copy_to_symbol(__func__, symbol, from, size, offset, direction);
}
CudaStatus cudaMemcpyToSymbolAsync(const void* symbol, Address from, Size size, Size offset, Direction direction,
                                   Handle stream) {
  return copy_to_symbol(__func__, symbol, from, size, offset, direction, in_stream(stream));
}
CudaStatus cudaMemcpyFromSymbol(Address to, const void* symbol, Size size, Size offset, Direction direction) {
  return copy_from_symbol(__func__, to, symbol, size, offset, direction);
}
CudaStatus cudaMemcpyFromSymbolAsync(Address to, const void* symbol, Size size, Size offset, Direction direction,
                                     Handle stream) {
  return copy_from_symbol(__func__, to, symbol, size, offset, direction, in_stream(stream));
}

CudaStatus cudaMemset(Address to, int value, Size size) {
  return set_call(__func__, {to, Said::device}, value, {size});
}
CudaStatus cudaMemsetAsync(Address to, int value, Size size, Handle stream) {
  return set_call(__func__, {to, Said::device}, value, {size}, in_stream(stream));
}
CudaStatus cudaMemset2D(Address to, Size pitch, int value, Size width, Size rows) {
  return set_call(__func__, rows_at(to, pitch), value, box_of({width, rows, 1}));
}
CudaStatus cudaMemset2DAsync(Address to, Size pitch, int value, Size width, Size rows, Handle stream) {
  return set_call(__func__, rows_at(to, pitch), value, box_of({width, rows, 1}), in_stream(stream));
}
CudaStatus cudaMemset3D(PitchedPointer to, int value, Volume extent) {
  return set_call(__func__, end_at(to), value, box_of(extent));
}
CudaStatus cudaMemset3DAsync(PitchedPointer to, int value, Volume extent, Handle stream) {
  return set_call(__func__, end_at(to), value, box_of(extent), in_stream(stream));
}

}  // extern "C"

BUFSCOPE_PER_THREAD(cudaMemcpy, _ptds)
BUFSCOPE_PER_THREAD(cudaMemcpy2D, _ptds)
BUFSCOPE_PER_THREAD(cudaMemcpy3D, _ptds)
BUFSCOPE_PER_THREAD(cudaMemcpyToSymbol, _ptds)
BUFSCOPE_PER_THREAD(cudaMemcpyFromSymbol, _ptds)
BUFSCOPE_PER_THREAD(cudaMemset, _ptds)
BUFSCOPE_PER_THREAD(cudaMemset2D, _ptds)
BUFSCOPE_PER_THREAD(cudaMemset3D, _ptds)
BUFSCOPE_PER_THREAD(cudaMemcpyAsync, _ptsz)
BUFSCOPE_PER_THREAD(cudaMemcpy2DAsync, _ptsz)
BUFSCOPE_PER_THREAD(cudaMemcpy3DAsync, _ptsz)
BUFSCOPE_PER_THREAD(cudaMemcpyToSymbolAsync, _ptsz)
BUFSCOPE_PER_THREAD(cudaMemcpyFromSymbolAsync, _ptsz)
BUFSCOPE_PER_THREAD(cudaMemsetAsync, _ptsz)
BUFSCOPE_PER_THREAD(cudaMemset2DAsync, _ptsz)
BUFSCOPE_PER_THREAD(cudaMemset3DAsync, _ptsz)

}  // namespace bufscope::gpu
