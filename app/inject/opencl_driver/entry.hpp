// How a function of ours becomes one of OpenCL's, and how it answers or refuses.
#pragma once

#include <vector>

#include "app/inject/gpu/call.hpp"
#include "app/inject/opencl_driver/platform.hpp"
#include "core/support/bytes.hpp"

namespace bufscope::cl {

using gpu::Call;

/// Thrown when OpenCL would refuse the call.
struct Refusal {
  cl_int status;
  std::string rule;
};

template <class... Values>
[[noreturn]] void refuse_with(cl_int status, fmt::format_string<Values...> rule, Values&&... values) {
  throw Refusal{status, fmt::format(rule, std::forward<Values>(values)...)};
}

/// Runs `work` as one call of the program's, and returns its status. `stack` stands in for the caller's.
cl_int attempt(const char* function, const std::function<void(Call&)>& work, Int32 stack = 0);

/// The last three arguments of a `clGet…Info` function.
struct Reply {
  size_t room;
  void* value;
  size_t* size;

  void bytes(ByteView given) const;
  void text(const std::string& given) const { bytes(std::as_bytes(std::span(given.c_str(), given.size() + 1))); }
  template <class T>
  void one(const std::type_identity_t<T>& given) const {
    bytes(std::as_bytes(std::span(&given, 1)));
  }
  template <class T>
  void list(const std::vector<T>& given) const {
    bytes(std::as_bytes(std::span(given)));
  }
};

[[noreturn]] void refuse_query(cl_uint query);

template <auto Slot, auto Body>
struct Entry;

/// For a function that returns a status.
template <auto Slot, class... Arguments, void (*Body)(Call&, Arguments...)>
struct Entry<Slot, Body> {
  static inline const char* name = nullptr;
  static cl_int run(Arguments... arguments) {
    return attempt(name, [&](Call& call) { Body(call, arguments...); });
  }
};

/// For one that returns what it has made, and leaves its status in one more argument.
template <auto Slot, class Made, class... Arguments, Made* (*Body)(Call&, Arguments...)>
struct Entry<Slot, Body> {
  static inline const char* name = nullptr;
  static Made* run(Arguments... arguments, cl_int* status) {
    Made* made = nullptr;
    const cl_int result = attempt(name, [&](Call& call) { made = Body(call, arguments...); });
    if (status != nullptr) *status = result;
    return made;
  }
};

/// For a `clGet…Info` function of one object.
template <class Handle, void (*Body)(Call&, Handle, cl_uint, Reply)>
void query_of(Call& call, Handle handle, cl_uint query, size_t room, void* value, size_t* size) {
  Body(call, handle, query, {room, value, size});
}

#define BUFSCOPE_CL(function, ...)                                  \
  Entry<&cl_icd_dispatch::function, __VA_ARGS__>::name = #function; \
  table.function = Entry<&cl_icd_dispatch::function, __VA_ARGS__>::run

// Each puts its functions into the table.
void add_platform_calls(cl_icd_dispatch& table);
void add_queue_calls(cl_icd_dispatch& table);
void add_buffer_calls(cl_icd_dispatch& table);
void add_image_calls(cl_icd_dispatch& table);
void add_transfer_calls(cl_icd_dispatch& table);
void add_map_calls(cl_icd_dispatch& table);
void add_program_calls(cl_icd_dispatch& table);
void add_kernel_calls(cl_icd_dispatch& table);
void add_launch_calls(cl_icd_dispatch& table);

}  // namespace bufscope::cl
