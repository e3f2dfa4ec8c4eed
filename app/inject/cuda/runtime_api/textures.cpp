// The runtime's calls for CUDA arrays, textures and surfaces.
#include "app/inject/cuda/runtime_api/pitched.hpp"
#include "app/inject/cuda/runtime_api/runtime.hpp"

namespace bufscope::gpu {

/// cudaChannelFormatDesc
struct ChannelFormat {
  enum Kind { signed_integer, unsigned_integer, floating, none };

  std::array<int, 4> bits;
  Kind kind;

  /// With a code of 0 if a texel cannot have it.
  [[nodiscard]] cuda::TexelFormat as_the_driver_has_it() const {
    if (kind > none) lack("the simulator does not have compressed, planar or packed formats of texels");
    const auto channels = static_cast<int>(std::ranges::count(bits, bits[0]));
    if (kind == none || channels + std::count(bits.begin() + channels, bits.end(), 0) != 4) return {};
    for (const Scalar scalar : all_scalars) {
      if (kind_in_cuda(scalar) == kind && 8 * size_bytes(scalar) == bits[0] && scalar != Scalar::bf16)
        return cuda::TexelFormat::of({scalar, channels});
    }
    return {};
  }

  [[nodiscard]] static ChannelFormat of(ElementType type) {
    ChannelFormat format{.kind = kind_in_cuda(type.scalar)};
    std::fill_n(format.bits.begin(), type.channels, 8 * type.scalar_bytes());
    return format;
  }

  [[nodiscard]] static Kind kind_in_cuda(Scalar scalar) {
    return !is_integer(scalar)                             ? floating
           : kind_of(scalar) == ScalarKind::signed_integer ? signed_integer
                                                           : unsigned_integer;
  }
};

/// The start of cudaResourceDesc.
struct RuntimeResource {
  cuda::ResourceKind kind;
  Address address;
  ChannelFormat format;
  std::size_t width;
  std::size_t height;
  std::size_t pitch_bytes;

  [[nodiscard]] cuda::Resource as_the_driver_has_it() const {
    if (kind < cuda::ResourceKind::linear) return {kind, address};
    return {kind, address, format.as_the_driver_has_it(), width, height, pitch_bytes};
  }
};

/// cudaTextureDesc
struct RuntimeSampling {
  std::array<AddressMode, 3> address;
  int is_linear;
  int reads_normalized;
  int is_srgb;
  std::array<float, 4> border;
  int has_unit_coordinates;
  std::array<int, 6> for_mipmaps;
  int is_seamless;

  [[nodiscard]] cuda::TextureDescription as_the_driver_has_it() const {
    using enum cuda::TextureDescription::Flag;
    cuda::TextureDescription description{.address = address, .is_linear = is_linear, .border = border};
    if (reads_normalized == 0) description.flags |= as_integers;
    if (has_unit_coordinates != 0) description.flags |= unit_coordinates;
    if (is_srgb != 0) description.flags |= srgb;
    if (is_seamless != 0) description.flags |= seamless;
    return description;
  }
};

namespace {

using Size = std::size_t;

CudaStatus new_array(const char* function, Handle* array, const ChannelFormat* format, const std::array<Size, 3>& size,
                     unsigned flags) {
  return runtime_call(function, [&](Call& call) {
    answer(array) = call.gpu.textures.create_array(call, {size, answer(format).as_the_driver_has_it(), flags});
  });
}

struct InArray {
  Handle array;
  Size x_bytes;
  Size y;

  [[nodiscard]] CopyEnd end(Call& call) const { return call.gpu.textures.end_in(call, array, {x_bytes, y, 0}); }
};

struct InMemory {
  Address address;
  Size pitch_bytes = 0;

  [[nodiscard]] CopyEnd end(Call& /*call*/) const { return {address, Said::either, pitch_bytes}; }
};

template <class To, class From>
CudaStatus copy_between(const char* function, To to, From from, const Box& box, Direction direction,
                        Queueing queueing = {}) {
  return runtime_call(
      function, [&](Call& call) { DirectedCopy(direction, to.end(call), from.end(call), box).run(call, queueing); });
}

Box rectangle(Size width_bytes, Size rows) { return {width_bytes, rows, 1, true}; }

}  // namespace

extern "C" {

ChannelFormat cudaCreateChannelDesc(int x, int y, int z, int w, ChannelFormat::Kind kind) {
  return {{x, y, z, w}, kind};
}

CudaStatus cudaMallocArray(Handle* array, const ChannelFormat* format, Size width, Size height, unsigned flags) {
  return new_array(__func__, array, format, {width, height, 0}, flags);
}
CudaStatus cudaMalloc3DArray(Handle* array, const ChannelFormat* format, Volume extent, unsigned flags) {
  return new_array(__func__, array, format, {extent.width_bytes, extent.rows, extent.slices}, flags);
}
CudaStatus cudaFreeArray(Handle array) {
  return runtime_call(__func__, [&](Call& call) { Textures::destroy_array(call, array); });
}
CudaStatus cudaArrayGetInfo(ChannelFormat* format, std::array<Size, 3>* extent, unsigned* flags, Handle array) {
  return runtime_call(__func__, [&](Call& call) {
    const cuda::ArrayDescription& known = call.gpu.textures.array(call, array);
    if (format != nullptr) *format = ChannelFormat::of(*known.format.type());
    if (extent != nullptr) *extent = known.size;
    if (flags != nullptr) *flags = known.flags;
  });
}
CudaStatus cudaGetChannelDesc(ChannelFormat* format, Handle array) {
  return cudaArrayGetInfo(format, nullptr, nullptr, array);
}

CudaStatus cudaMemcpy2DToArray(Handle to, Size x, Size y, Address from, Size pitch, Size width, Size rows,
                               Direction direction) {
  return copy_between(__func__, InArray{to, x, y}, InMemory{from, pitch}, rectangle(width, rows), direction);
}
CudaStatus cudaMemcpy2DToArrayAsync(Handle to, Size x, Size y, Address from, Size pitch, Size width, Size rows,
                                    Direction direction, Handle stream) {
  return copy_between(__func__, InArray{to, x, y}, InMemory{from, pitch}, rectangle(width, rows), direction,
                      in_stream(stream));
}
CudaStatus cudaMemcpy2DFromArray(Address to, Size pitch, Handle from, Size x, Size y, Size width, Size rows,
                                 Direction direction) {
  return copy_between(__func__, InMemory{to, pitch}, InArray{from, x, y}, rectangle(width, rows), direction);
}
CudaStatus cudaMemcpy2DFromArrayAsync(Address to, Size pitch, Handle from, Size x, Size y, Size width, Size rows,
                                      Direction direction, Handle stream) {
  return copy_between(__func__, InMemory{to, pitch}, InArray{from, x, y}, rectangle(width, rows), direction,
                      in_stream(stream));
}
CudaStatus cudaMemcpy2DArrayToArray(Handle to, Size to_x, Size to_y, Handle from, Size from_x, Size from_y, Size width,
                                    Size rows, Direction direction) {
  return copy_between(__func__, InArray{to, to_x, to_y}, InArray{from, from_x, from_y}, rectangle(width, rows),
                      direction);
}
CudaStatus cudaMemcpyToArray(Handle to, Size x, Size y, Address from, Size size, Direction direction) {
  return copy_between(__func__, InArray{to, x, y}, InMemory{from}, {size}, direction);
}
CudaStatus cudaMemcpyToArrayAsync(Handle to, Size x, Size y, Address from, Size size, Direction direction,
                                  Handle stream) {
  return copy_between(__func__, InArray{to, x, y}, InMemory{from}, {size}, direction, in_stream(stream));
}
CudaStatus cudaMemcpyFromArray(Address to, Handle from, Size x, Size y, Size size, Direction direction) {
  return copy_between(__func__, InMemory{to}, InArray{from, x, y}, {size}, direction);
}
CudaStatus cudaMemcpyFromArrayAsync(Address to, Handle from, Size x, Size y, Size size, Direction direction,
                                    Handle stream) {
  return copy_between(__func__, InMemory{to}, InArray{from, x, y}, {size}, direction, in_stream(stream));
}
CudaStatus cudaMemcpyArrayToArray(Handle to, Size to_x, Size to_y, Handle from, Size from_x, Size from_y, Size size,
                                  Direction direction) {
  return copy_between(__func__, InArray{to, to_x, to_y}, InArray{from, from_x, from_y}, {size}, direction);
}

CudaStatus cudaCreateTextureObject(std::uint64_t* texture, const RuntimeResource* resource,
                                   const RuntimeSampling* sampling, const void* view) {
  return runtime_call(__func__, [&](Call& call) {
    if (view != nullptr) lack("the simulator does not have resource views");
    const Texture texels = call.gpu.textures.texels_of(call, answer(resource).as_the_driver_has_it());
    const bool gives_integers =
        is_integer(texels.type.scalar) && (answer(sampling).reads_normalized == 0 || texels.type.scalar_bytes() > 2);
    if (answer(sampling).is_linear != 0 && gives_integers && texels.shape != TextureShape::buffer)
      refuse_call(CudaStatus::invalid_filter,
                  "a linear filter needs floats, and it gives plain {}. Integers of 8 and 16 bits can take "
                  "cudaReadModeNormalizedFloat",
                  name_of(texels.type));
    answer(texture) = call.gpu.textures.create_texture(call, texels, sampling->as_the_driver_has_it());
  });
}
CudaStatus cudaCreateSurfaceObject(std::uint64_t* surface, const RuntimeResource* resource) {
  return runtime_call(__func__, [&](Call& call) {
    answer(surface) = call.gpu.textures.create_surface(call, answer(resource).as_the_driver_has_it());
  });
}
CudaStatus cudaDestroyTextureObject(std::uint64_t texture) {
  return runtime_call(__func__, [&](Call& call) { call.gpu.textures.destroy(call, texture); });
}
CudaStatus cudaDestroySurfaceObject(std::uint64_t surface) {
  return runtime_call(__func__, [&](Call& call) { call.gpu.textures.destroy(call, surface); });
}

}  // extern "C"

BUFSCOPE_PER_THREAD(cudaMemcpy2DToArray, _ptds)
BUFSCOPE_PER_THREAD(cudaMemcpy2DFromArray, _ptds)
BUFSCOPE_PER_THREAD(cudaMemcpy2DArrayToArray, _ptds)
BUFSCOPE_PER_THREAD(cudaMemcpyToArray, _ptds)
BUFSCOPE_PER_THREAD(cudaMemcpyFromArray, _ptds)
BUFSCOPE_PER_THREAD(cudaMemcpy2DToArrayAsync, _ptsz)
BUFSCOPE_PER_THREAD(cudaMemcpy2DFromArrayAsync, _ptsz)

}  // namespace bufscope::gpu
