// Preloaded before NVRTC, so that a program which asks it for machine code gets PTX with source lines.
#include <dlfcn.h>

#include <cstddef>
#include <vector>

namespace {

/// A library that the program opened for itself is not among those that follow ours.
template <class Function>
Function* nvrtc_function(const char* name) {
  void* found = ::dlsym(RTLD_NEXT, name);
  for (const char* library : {"libnvrtc.so.13", "libnvrtc.so.12"}) {
    void* loaded = found == nullptr ? ::dlopen(library, RTLD_NOW | RTLD_NOLOAD) : nullptr;
    if (loaded != nullptr) found = ::dlsym(loaded, name);
  }
  return reinterpret_cast<Function*>(found);
}

}  // namespace

extern "C" {

int nvrtcCompileProgram(void* program, int count, const char* const* given) {
  std::vector<const char*> options(given, given + count);
  options.push_back("-lineinfo");
  return nvrtc_function<decltype(nvrtcCompileProgram)>(__func__)(program, count + 1, options.data());
}

int nvrtcGetCUBINSize(void* program, std::size_t* size) {
  return nvrtc_function<decltype(nvrtcGetCUBINSize)>("nvrtcGetPTXSize")(program, size);
}
int nvrtcGetCUBIN(void* program, char* image) {
  return nvrtc_function<decltype(nvrtcGetCUBIN)>("nvrtcGetPTX")(program, image);
}

}  // extern "C"
