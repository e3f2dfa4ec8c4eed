// Preloaded before NVRTC and nvJitLink, so that a program which asks them for machine code gets PTX with source lines.
#include <dlfcn.h>

#include <algorithm>
#include <cstddef>
#include <fstream>
#include <iterator>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace {

/// A library that the program opened for itself is not among those that follow ours.
template <class Function>
Function* real_function(const char* name) {
  const std::string stem = std::string_view(name).starts_with("nvrtc") ? "libnvrtc.so." : "libnvJitLink.so.";
  void* found = ::dlsym(RTLD_NEXT, name);
  for (const char* major : {"13", "12"}) {
    void* loaded = found == nullptr ? ::dlopen((stem + major).c_str(), RTLD_NOW | RTLD_NOLOAD) : nullptr;
    if (loaded != nullptr) found = ::dlsym(loaded, name);
  }
  return reinterpret_cast<Function*>(found);
}

/// Where the source lies in the user's files; nothing until the program has loaded the simulator.
std::string line_of_source(const char* source) {
  void* simulator = source == nullptr ? nullptr : ::dlopen("libbufscope-gpu.so", RTLD_NOW | RTLD_NOLOAD);
  if (simulator == nullptr) return {};
  return reinterpret_cast<const char* (*)(const char*)>(::dlsym(simulator, "bufscope_line_of_source"))(source);
}

/// The two functions of libcudadevrt.a behind Numba's grid.sync(). Each block's first thread adds to a counter, so
/// that its top bit flips with the last, and waits for that.
constexpr std::string_view grid_barrier_ptx = R"(.version 7.0
.target sm_80
.address_size 64
.visible .func (.param .b64 handle) cudaCGGetIntrinsicHandle(.param .b32 scope) {
  .reg .b32 %high, %low;
  .reg .b64 %space;
  mov.u32 %high, %envreg1;
  mov.u32 %low, %envreg2;
  mov.b64 %space, {%low, %high};
  st.param.b64 [handle], %space;
  ret;
}
.visible .func (.param .b32 status) cudaCGSynchronize(.param .b64 handle, .param .b32 flags) {
  .reg .b32 %thread, %block, %blocks, %part, %old;
  .reg .b64 %space;
  .reg .pred %test;
  ld.param.b64 %space, [handle];
  mov.u32 %thread, %tid.x;
  mov.u32 %part, %tid.y;
  or.b32 %thread, %thread, %part;
  mov.u32 %part, %tid.z;
  or.b32 %thread, %thread, %part;
  barrier.sync 0;
  setp.ne.u32 %test, %thread, 0;
  @%test bra done;
  mov.u32 %block, %ctaid.x;
  mov.u32 %part, %ctaid.y;
  or.b32 %block, %block, %part;
  mov.u32 %part, %ctaid.z;
  or.b32 %block, %block, %part;
  mov.u32 %blocks, %nctaid.x;
  mov.u32 %part, %nctaid.y;
  mul.lo.u32 %blocks, %blocks, %part;
  mov.u32 %part, %nctaid.z;
  mul.lo.u32 %blocks, %blocks, %part;
  sub.u32 %part, 0x80000001, %blocks;
  setp.eq.u32 %test, %block, 0;
  selp.b32 %part, %part, 1, %test;
  atom.add.release.gpu.u32 %old, [%space+4], %part;
wait:
  ld.acquire.gpu.u32 %part, [%space+4];
  xor.b32 %part, %part, %old;
  setp.ge.s32 %test, %part, 0;
  @%test bra wait;
done:
  barrier.sync 0;
  st.param.b32 [status], 0;
  ret;
})";

/// What one of nvJitLink's handles has been given.
struct Link {
  bool optimises = false;  ///< Then the linker makes PTX itself.
  std::string ptx;         ///< Modules, each with a form feed after it.
};

Link& link_of(void* handle) {
  static std::mutex mutex;
  static auto* const links = new std::map<void*, Link>;
  const std::scoped_lock lock(mutex);
  return (*links)[handle];
}

}  // namespace

extern "C" {

int nvrtcCreateProgram(void** program, const char* source, const char* name, int count, const char* const* headers,
                       const char* const* header_names) {
  const std::string line = line_of_source(source);
  return real_function<decltype(nvrtcCreateProgram)>(__func__)(program, line.empty() ? source : (line + source).c_str(),
                                                               name, count, headers, header_names);
}

int nvrtcCompileProgram(void* program, int count, const char* const* given) {
  std::vector<const char*> options(given, given + count);
  options.push_back("-lineinfo");
  return real_function<decltype(nvrtcCompileProgram)>(__func__)(program, count + 1, options.data());
}

int nvrtcGetCUBINSize(void* program, std::size_t* size) {
  return real_function<decltype(nvrtcGetCUBINSize)>("nvrtcGetPTXSize")(program, size);
}
int nvrtcGetCUBIN(void* program, char* image) {
  return real_function<decltype(nvrtcGetCUBIN)>("nvrtcGetPTX")(program, image);
}

int nvJitLinkCreate(void** handle, unsigned count, const char* const* given) {
  std::vector<const char*> options(given, given + count);
  const bool optimises = std::ranges::count(options, std::string_view("-lto")) > 0;
  options.push_back("-lineinfo");
  if (optimises && std::ranges::count(options, std::string_view("-ptx")) == 0) options.push_back("-ptx");
  const int status =
      real_function<decltype(nvJitLinkCreate)>(__func__)(handle, static_cast<unsigned>(options.size()), options.data());
  if (status == 0) link_of(*handle) = {optimises};
  return status;
}

int nvJitLinkAddData(void* handle, int type, const char* data, std::size_t size, const char* name) {
  enum Input { cubin = 1, ptx = 2 };
  const std::string_view bytes(data, size);
  // Its machine code is of no use to the simulator, and would keep the linker from making PTX.
  if (name != nullptr && std::string_view(name).ends_with("libcudadevrt.a")) {
    link_of(handle).ptx.append(grid_barrier_ptx).append("\n\f");
    if (link_of(handle).optimises) return 0;
  }
  // What NVRTC was asked for as a cubin is PTX too.
  if (type == ptx || (type == cubin && !bytes.starts_with("\177ELF"))) {
    type = ptx;
    link_of(handle).ptx.append(bytes.substr(0, bytes.find('\0'))).append("\n\f");
    if (link_of(handle).optimises) return 0;
  }
  return real_function<decltype(nvJitLinkAddData)>(__func__)(handle, type, data, size, name);
}

int nvJitLinkAddFile(void* handle, int type, const char* path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) return real_function<decltype(nvJitLinkAddFile)>(__func__)(handle, type, path);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  return nvJitLinkAddData(handle, type, bytes.data(), bytes.size(), path);
}

int nvJitLinkComplete(void* handle) {
  int status = real_function<decltype(nvJitLinkComplete)>(__func__)(handle);
  if (status != 0 || !link_of(handle).optimises) return status;
  std::size_t size = 0;
  status = real_function<int(void*, std::size_t*)>("nvJitLinkGetLinkedPtxSize")(handle, &size);
  std::string linked(size + 1, '\0');
  if (status == 0) status = real_function<int(void*, char*)>("nvJitLinkGetLinkedPtx")(handle, linked.data());
  link_of(handle).ptx.append(linked, 0, linked.find('\0'));
  return status;
}

int nvJitLinkGetLinkedCubinSize(void* handle, std::size_t* size) {
  *size = link_of(handle).ptx.size() + 1;
  return 0;
}

int nvJitLinkGetLinkedCubin(void* handle, char* image) {
  const std::string& ptx = link_of(handle).ptx;
  std::copy_n(ptx.c_str(), ptx.size() + 1, image);
  return 0;
}

}  // extern "C"
