// The runtime's calls for devices and errors.
#include "app/inject/cuda/runtime_api/runtime.hpp"
#include "app/inject/gpu/properties.hpp"

namespace bufscope::gpu {
namespace {

unsigned device_flags = 0;
int cache_preference = 0;

CudaStatus describe_device(const char* function, std::byte* properties, int device) {
  return runtime_query(function, [&](Call&) {
    check_device(device);
    fill_properties(&answer(properties), cuda_major);
  });
}

}  // namespace

extern "C" {

CudaStatus cudaPeekAtLastError() {
  const Call call(__func__);
  return sticky_error(call) != CudaStatus::success ? sticky_error(call) : last_error;
}
CudaStatus cudaGetLastError() {
  const CudaStatus error = cudaPeekAtLastError();
  last_error = CudaStatus::success;
  return error;
}
const char* cudaGetErrorName(CudaStatus error) { return words_for(error).runtime_name; }
const char* cudaGetErrorString(CudaStatus error) { return words_for(error).meaning; }

CudaStatus cudaDriverGetVersion(int* version) {
  return runtime_query(__func__, [&](Call&) { answer(version) = driver_version; });
}
CudaStatus cudaRuntimeGetVersion(int* version) {
  return runtime_query(__func__, [&](Call&) { answer(version) = 1000 * cuda_major; });
}
CudaStatus cudaGetDeviceCount(int* count) {
  return runtime_query(__func__, [&](Call&) { answer(count) = 1; });
}
CudaStatus cudaGetDevice(int* device) {
  return runtime_query(__func__, [&](Call&) { answer(device) = 0; });
}
CudaStatus cudaChooseDevice(int* device, const void* /*wanted*/) {
  return runtime_query(__func__, [&](Call&) { answer(device) = 0; });
}
CudaStatus cudaSetDevice(int device) {
  return runtime_query(__func__, [&](Call&) { check_device(device); });
}
CudaStatus cudaInitDevice(int device, unsigned /*device_flags*/, unsigned /*flags*/) {
  return runtime_query(__func__, [&](Call&) { check_device(device); });
}
CudaStatus cudaSetDeviceFlags(unsigned flags) {
  return runtime_query(__func__, [&](Call&) { device_flags = flags; });
}
CudaStatus cudaGetDeviceFlags(unsigned* flags) {
  return runtime_query(__func__, [&](Call&) { answer(flags) = device_flags; });
}

CudaStatus cudaGetDeviceProperties(std::byte* properties, int device) {
  return describe_device(__func__, properties, device);
}
CudaStatus cudaGetDeviceProperties_v2(std::byte* properties, int device) {
  return describe_device("cudaGetDeviceProperties", properties, device);
}
CudaStatus cudaDeviceGetAttribute(int* value, int number, int device) {
  return runtime_query(__func__, [&](Call&) {
    check_device(device);
    answer(value) = attribute(number);
  });
}
CudaStatus cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return runtime_query(__func__, [&](Call&) {
    check_device(device);
    check_device(peer);
    answer(can) = 0;
  });
}
CudaStatus cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least != nullptr) *least = 0;
  if (greatest != nullptr) *greatest = -5;
  return CudaStatus::success;
}

CudaStatus cudaDeviceGetLimit(std::size_t* value, int number) {
  return runtime_call(__func__, [&](Call& call) { answer(value) = limit(call, number); });
}
CudaStatus cudaDeviceSetLimit(int number, std::size_t value) {
  return runtime_call(__func__, [&](Call& call) { limit(call, number) = value; });
}
CudaStatus cudaDeviceSetCacheConfig(int preference) {
  return runtime_call(__func__, [&](Call&) { cache_preference = preference; });
}
CudaStatus cudaDeviceGetCacheConfig(int* preference) {
  return runtime_call(__func__, [&](Call&) { answer(preference) = cache_preference; });
}

CudaStatus cudaDeviceSynchronize() { return runtime_call(__func__, wait_for_device); }
CudaStatus cudaThreadSynchronize() { return runtime_call(__func__, wait_for_device); }
CudaStatus cudaDeviceReset() {
  last_error = CudaStatus::success;
  return runtime_query(__func__, [](Call& call) {
    call.step();
    call.gpu.reset();
  });
}

// Without a profiler these do nothing on a GPU either.
CudaStatus cudaProfilerStart() { return CudaStatus::success; }
CudaStatus cudaProfilerStop() { return CudaStatus::success; }

}  // extern "C"

}  // namespace bufscope::gpu
