#include <cstring>
#include <filesystem>

#include "app/inject/opencl_layer/call.hpp"
#include "core/device/opencl/cl_text.hpp"

namespace bufscope::layer {

// Programs' sources and options. Builds get one option more, for the parameters' names, and the program is not shown
// it.
namespace {

constexpr std::string_view names_option = " -cl-kernel-arg-info";

void log_text(const Locked& state, const Tracked& program) {
  const ProgramText& text = program.details->text;
  state->log.write(logged::Built{program.id, text.source, text.options, text.folder});
}

cl_program from_source(Call& call, cl_context context, cl_uint count, const char** parts, const std::size_t* lengths,
                       cl_int* status) {
  cl_program program = call.pass(driver.clCreateProgramWithSource, context, count, parts, lengths, status);
  if (!call.made) return program;
  std::string source;
  for (cl_uint i = 0; i < count; ++i)
    source.append(parts[i],
                  lengths != nullptr && lengths[i] > 0 ? ::strnlen(parts[i], lengths[i]) : std::strlen(parts[i]));
  const Locked state;
  call.made->details->from_source = true;
  call.made->details->text.source = state->log.text(source);
  log_text(state, *call.made);
  return program;
}

/// A binary that this process got from the driver has the source that it was built from.
cl_program from_binary(Call& call, cl_context context, cl_uint count, const cl_device_id* devices,
                       const std::size_t* lengths, const unsigned char** binaries, cl_int* each_status,
                       cl_int* status) {
  call.check(context);
  cl_int result = CL_SUCCESS;
  cl_program program =
      driver.clCreateProgramWithBinary(context, count, devices, lengths, binaries, each_status, &result);
  if (status != nullptr) *status = result;
  call.conclude(result);
  call.adopt(program);
  if (!call.made) return program;
  const Digest digest = digest_of(std::as_bytes(std::span(binaries[0], lengths[0])));
  const Locked state;
  if (const auto known = state->binaries.find(digest); known != state->binaries.end())
    call.made->details->text = known->second;
  log_text(state, *call.made);
  return program;
}

cl_int program_info(Call& call, cl_program program, cl_program_info query, std::size_t room, void* value,
                    std::size_t* size) {
  const cl_int status = call.pass(driver.clGetProgramInfo, program, query, room, value, size);
  if (query != CL_PROGRAM_BINARIES || status != CL_SUCCESS || value == nullptr || !call.subject) return status;
  std::vector<std::size_t> sizes(room / sizeof(void*));
  if (driver.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizes.size() * sizeof(std::size_t), sizes.data(),
                              nullptr) != CL_SUCCESS)
    return status;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] == 0 || static_cast<std::byte**>(value)[i] == nullptr) continue;
    const Digest digest = digest_of({static_cast<std::byte**>(value)[i], sizes[i]});
    Locked()->binaries[digest] = call.subject->details->text;
  }
  return status;
}

/// The start of the first device's that has one.
std::string build_log(cl_program program) {
  std::vector<cl_device_id> devices(figure_of<cl_uint>(driver.clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES));
  driver.clGetProgramInfo(program, CL_PROGRAM_DEVICES, devices.size() * sizeof(void*), devices.data(), nullptr);
  std::string text;
  for (auto device = devices.begin(); device != devices.end() && text.empty(); ++device)
    text = cl_text(driver.clGetProgramBuildInfo, program, *device, CL_PROGRAM_BUILD_LOG);
  return text.substr(0, 1500);
}

/// For clBuildProgram and clCompileProgram.
template <auto Slot>
constexpr auto build =
    [](Call& call, cl_program program, cl_uint count, const cl_device_id* devices, const char* options, auto... rest) {
      call.check(program, rest...);
      call.open();
      if (const Locked state; call.subject != nullptr) call.subject->details->parameters.clear();
      std::string ours = options == nullptr ? "" : options;
      if (call.subject && call.subject->details->from_source) {
        std::error_code unknown;
        const std::string folder = std::filesystem::current_path(unknown);
        const Locked state;
        call.subject->details->text.options = state->log.text(ours);
        call.subject->details->text.folder = state->log.text(folder);
        call.subject->details->asked_options = ours;
        log_text(state, *call.subject);
        options = ours.append(names_option).c_str();
      }
      const cl_int status = call.pass(driver.*Slot, program, count, devices, options, rest...);
      if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_COMPILE_PROGRAM_FAILURE) call.note(build_log(program));
      return status;
    };

cl_int build_info(Call& call, cl_program program, cl_device_id device, cl_program_build_info query, std::size_t room,
                  void* value, std::size_t* size) {
  call.check(program);
  if (query != CL_PROGRAM_BUILD_OPTIONS || !call.subject || !call.subject->details->asked_options ||
      driver.clGetProgramBuildInfo(program, device, query, 0, nullptr, nullptr) != CL_SUCCESS)
    return call.pass(driver.clGetProgramBuildInfo, program, device, query, room, value, size);
  const std::string& asked = *call.subject->details->asked_options;
  return call.conclude(answer(std::as_bytes(std::span(asked.c_str(), asked.size() + 1)), room, value, size));
}

cl_int create_all_kernels(Call& call, cl_program program, cl_uint room, cl_kernel* kernels, cl_uint* count) {
  cl_uint own_count = 0;
  if (count == nullptr) count = &own_count;
  const cl_int status = call.pass(driver.clCreateKernelsInProgram, program, room, kernels, count);
  // A call makes one object, so each is logged as a call of its own.
  for (cl_uint i = 0; status == CL_SUCCESS && kernels != nullptr && i < *count; ++i) {
    Call one("clCreateKernelsInProgram");
    one.check(program);
    one.adopt(kernels[i]);
  }
  return status;
}

}  // namespace

void hook_programs(cl_icd_dispatch& table) {
  BUFSCOPE_HOOK(clCreateProgramWithSource, Body<from_source>{});
  BUFSCOPE_HOOK(clCreateProgramWithBinary, Body<from_binary>{});
  BUFSCOPE_HOOK(clGetProgramInfo, Body<program_info>{});
  BUFSCOPE_HOOK(clBuildProgram, build<&cl_icd_dispatch::clBuildProgram>);
  BUFSCOPE_HOOK(clCompileProgram, build<&cl_icd_dispatch::clCompileProgram>);
  BUFSCOPE_HOOK(clGetProgramBuildInfo, Body<build_info>{});
  BUFSCOPE_HOOK(clCreateKernelsInProgram, Body<create_all_kernels>{});
  BUFSCOPE_HOOK(clCreateKernel, [](Call& call, cl_program program, const char* name, cl_int* status) {
    cl_kernel kernel = call.pass(driver.clCreateKernel, program, name, status);
    if (call.failed() && name != nullptr) call.note(std::string("The name was ") + name + ".");
    return kernel;
  });
  BUFSCOPE_HOOK(clLinkProgram, [](Call& call, auto... all) {
    call.check(all...);
    ++Locked()->linking;
    cl_program program = call.pass(driver.clLinkProgram, all...);
    --Locked()->linking;
    return program;
  });
}

}  // namespace bufscope::layer
