// The driver's calls for CUDA arrays, textures and surfaces.
#include "app/inject/cuda/driver_api/driver.hpp"

namespace bufscope::gpu {

/// CUDA_ARRAY_DESCRIPTOR
struct FlatArray {
  std::size_t width;
  std::size_t height;
  cuda::TexelFormat format;
};

extern "C" {

CudaStatus cuArray3DCreate_v2(Handle* array, const cuda::ArrayDescription* description) {
  return driver_call(__func__,
                     [&](Call& call) { answer(array) = call.gpu.textures.create_array(call, answer(description)); });
}
CudaStatus cuArrayCreate_v2(Handle* array, const FlatArray* flat) {
  return driver_call(__func__, [&](Call& call) {
    answer(array) = call.gpu.textures.create_array(call, {{answer(flat).width, flat->height, 0}, flat->format});
  });
}
CudaStatus cuArray3DGetDescriptor_v2(cuda::ArrayDescription* description, Handle array) {
  return driver_call(__func__, [&](Call& call) { answer(description) = call.gpu.textures.array(call, array); });
}
CudaStatus cuArrayDestroy(Handle array) {
  return driver_call(__func__, [&](Call& call) { Textures::destroy_array(call, array); });
}

CudaStatus cuMemcpyHtoA_v2(Handle array, std::size_t offset, Address from, std::size_t size) {
  return driver_call(__func__, [&](Call& call) {
    copy(call, call.gpu.textures.end_in(call, array, {offset}), {from, Said::host}, {size});
  });
}
CudaStatus cuMemcpyAtoH_v2(Address to, Handle array, std::size_t offset, std::size_t size) {
  return driver_call(__func__, [&](Call& call) {
    copy(call, {to, Said::host}, call.gpu.textures.end_in(call, array, {offset}), {size});
  });
}

CudaStatus cuTexObjectCreate(std::uint64_t* texture, const cuda::Resource* resource,
                             const cuda::TextureDescription* description, const void* view) {
  return driver_call(__func__, [&](Call& call) {
    if (view != nullptr) lack("the simulator does not have resource views");
    Textures& textures = call.gpu.textures;
    answer(texture) = textures.create_texture(call, textures.texels_of(call, answer(resource)), answer(description));
  });
}
CudaStatus cuSurfObjectCreate(std::uint64_t* surface, const cuda::Resource* resource) {
  return driver_call(__func__,
                     [&](Call& call) { answer(surface) = call.gpu.textures.create_surface(call, answer(resource)); });
}
CudaStatus cuTexObjectDestroy(std::uint64_t texture) {
  return driver_call(__func__, [&](Call& call) { call.gpu.textures.destroy(call, texture); });
}
CudaStatus cuSurfObjectDestroy(std::uint64_t surface) {
  return driver_call(__func__, [&](Call& call) { call.gpu.textures.destroy(call, surface); });
}

}  // extern "C"

}  // namespace bufscope::gpu
