// The calls that make kernels, describe them and set their arguments.
#include "app/inject/gpu/gpu.hpp"
#include "app/inject/opencl_driver/programs.hpp"

namespace bufscope::cl {
namespace {

Program& built_program(Call& call, cl_program handle) {
  auto& program = find<Program>(call, handle);
  if (!program.module) refuse_with(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built");
  return program;
}

cl_kernel create_kernel(Call& call, cl_program handle, const char* name) {
  Program& program = built_program(call, handle);
  if (name == nullptr) refuse_with(CL_INVALID_VALUE, "it was given no name");
  const auto declared = program.kernels.find(name);
  if (declared == program.kernels.end()) refuse_with(CL_INVALID_KERNEL_NAME, "the program has no kernel {}", name);
  auto& kernel = make<Kernel>(&program);
  kernel.program = &program;
  kernel.declared = &declared->second;
  kernel.arguments.resize(kernel.signature().parameters.size());
  kernel.at_end = [&kernel](Call&) { kernel.arguments = std::vector<Argument>(); };
  log_object(call, kernel, {.kind = ObjectKind::kernel, .title = call.gpu.recorder.log.text(name)});
  return handle_of(&kernel);
}

void create_all_kernels(Call& call, cl_program handle, cl_uint room, cl_kernel* kernels, cl_uint* count) {
  const Program& program = built_program(call, handle);
  if (count != nullptr) *count = static_cast<cl_uint>(program.kernels.size());
  if (kernels == nullptr) return;
  if (room < program.kernels.size())
    refuse_with(CL_INVALID_VALUE, "the program has {} kernels, and it gave room for {}", program.kernels.size(), room);
  // A step makes one object.
  for (const auto& declared : program.kernels) {
    Call own(call.function(), call.stack());
    *kernels++ = create_kernel(own, handle, declared.first.c_str());
  }
}

Argument argument_for(Call& call, const Parameter& parameter, size_t size, const void* value) {
  using Kind = Parameter::Kind;
  if (parameter.kind == Kind::local_pointer) {
    if (value != nullptr || size == 0)
      refuse_with(value != nullptr ? CL_INVALID_ARG_VALUE : CL_INVALID_ARG_SIZE,
                  "{} takes a size above 0, and a null pointer for its value", describe(parameter));
    return {.is_set = true, .local_bytes = std::min<size_t>(size, max_allocation_bytes)};
  }
  const bool is_object =
      parameter.kind == Kind::pointer || parameter.kind == Kind::image || parameter.kind == Kind::sampler;
  if (const size_t wanted = is_object ? sizeof(void*) : parameter.size_bytes; size != wanted)
    refuse_with(CL_INVALID_ARG_SIZE, "{} takes {} B, and was given {} B", describe(parameter), wanted, size);
  const auto* bytes = static_cast<const std::byte*>(value);
  if (parameter.kind == Kind::pointer && (bytes == nullptr || load<cl_mem>(bytes) == nullptr)) return {true};
  if (bytes == nullptr)
    refuse_with(CL_INVALID_ARG_VALUE, "{} was given a null pointer for its value", describe(parameter));
  if (!is_object) return {true, Bytes(bytes, bytes + size)};
  if (parameter.kind == Kind::sampler)
    return {.is_set = true, .sampler = &find<Sampler>(call, load<cl_sampler>(bytes))};
  if (parameter.kind == Kind::pointer) return {.is_set = true, .buffer = &find_buffer(call, load<cl_mem>(bytes))};

  Buffer& image = find_image(call, load<cl_mem>(bytes));
  if (image.has(parameter.is_writable ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY))
    refuse_with(CL_INVALID_ARG_VALUE, "{} is {}, which the image's flags forbid", describe(parameter),
                parameter.is_writable ? "written" : "read");
  return {.is_set = true, .buffer = &image};
}

void set_argument(Call& call, cl_kernel handle, cl_uint index, size_t size, const void* value) {
  auto& kernel = find<Kernel>(call, handle);
  if (index >= kernel.arguments.size())
    refuse_with(CL_INVALID_ARG_INDEX, "{} has no parameter with the index {}", describe(kernel.signature()), index);
  kernel.arguments[index] = argument_for(call, kernel.signature().parameters[index], size, value);
}

void kernel_info(Call& call, cl_kernel handle, cl_uint query, Reply reply) {
  const auto& kernel = find<Kernel>(call, handle);
  const std::optional<Dim3>& required = kernel.signature().required_block;
  switch (query) {
    case CL_KERNEL_FUNCTION_NAME: return reply.text(kernel.signature().name);
    case CL_KERNEL_NUM_ARGS: return reply.one<cl_uint>(static_cast<cl_uint>(kernel.arguments.size()));
    case CL_KERNEL_REFERENCE_COUNT: return reply.one<cl_uint>(static_cast<cl_uint>(kernel.count));
    case CL_KERNEL_CONTEXT: return reply.one<cl_context>(context_of(kernel));
    case CL_KERNEL_PROGRAM: return reply.one<cl_program>(handle_of(kernel.program));
    case CL_KERNEL_ATTRIBUTES:
      return reply.text(required ? fmt::format("reqd_work_group_size({})", fmt::join(*required, ",")) : "");
    default: refuse_query(query);
  }
}

void parameter_info(Call& call, cl_kernel handle, cl_uint index, cl_uint query, size_t room, void* value,
                    size_t* size) {
  const auto& kernel = find<Kernel>(call, handle);
  if (index >= kernel.arguments.size())
    refuse_with(CL_INVALID_ARG_INDEX, "{} has no parameter with the index {}", describe(kernel.signature()), index);
  const Parameter& parameter = kernel.signature().parameters[index];
  const sim::ParameterWords& words = kernel.declared->words[index];
  const auto is = [&](const char* word, cl_ulong flag) {
    return words.qualifiers.find(word) == std::string::npos ? 0 : flag;
  };
  const Reply reply{room, value, size};
  switch (query) {
    case CL_KERNEL_ARG_NAME: return reply.text(parameter.name);
    case CL_KERNEL_ARG_TYPE_NAME: return reply.text(words.type);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
      return reply.one<cl_ulong>(is("const", CL_KERNEL_ARG_TYPE_CONST) | is("restrict", CL_KERNEL_ARG_TYPE_RESTRICT) |
                                 is("volatile", CL_KERNEL_ARG_TYPE_VOLATILE));
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
      return reply.one<cl_uint>(std::map<std::string, cl_uint>{{"global", CL_KERNEL_ARG_ADDRESS_GLOBAL},
                                                               {"local", CL_KERNEL_ARG_ADDRESS_LOCAL},
                                                               {"constant", CL_KERNEL_ARG_ADDRESS_CONSTANT},
                                                               {"private", CL_KERNEL_ARG_ADDRESS_PRIVATE}}
                                    .at(words.space));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
      if (parameter.kind != Parameter::Kind::image) return reply.one<cl_uint>(CL_KERNEL_ARG_ACCESS_NONE);
      return reply.one<cl_uint>(parameter.is_writable ? CL_KERNEL_ARG_ACCESS_WRITE_ONLY
                                                      : CL_KERNEL_ARG_ACCESS_READ_ONLY);
    default: refuse_query(query);
  }
}

void group_info(Call& call, cl_kernel handle, cl_device_id device, cl_uint query, size_t room, void* value,
                size_t* size) {
  const auto& kernel = find<Kernel>(call, handle);
  if (device != nullptr) check_device(device);
  const Reply reply{room, value, size};
  switch (query) {
    case CL_KERNEL_WORK_GROUP_SIZE: return reply.one<size_t>(max_group_size);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return reply.one<Dim3>(kernel.signature().required_block.value_or(Dim3{}));
    case CL_KERNEL_LOCAL_MEM_SIZE: return reply.one<cl_ulong>(kernel.local_bytes());
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return reply.one<size_t>(warp_lanes);
    case CL_KERNEL_PRIVATE_MEM_SIZE: return reply.one<cl_ulong>(kernel.code()->routines[0].frame_states.size());
    default: refuse_query(query);
  }
}

}  // namespace

size_t Kernel::local_bytes() const {
  size_t bytes = code()->shared_bytes;
  for (const Argument& argument : arguments) bytes += argument.local_bytes;
  return bytes;
}

void add_kernel_calls(cl_icd_dispatch& table) {
  BUFSCOPE_CL(clCreateKernel, create_kernel);
  BUFSCOPE_CL(clCreateKernelsInProgram, create_all_kernels);
  BUFSCOPE_CL(clSetKernelArg, set_argument);
  BUFSCOPE_CL(clGetKernelInfo, query_of<cl_kernel, kernel_info>);
  BUFSCOPE_CL(clGetKernelArgInfo, parameter_info);
  BUFSCOPE_CL(clGetKernelWorkGroupInfo, group_info);
  BUFSCOPE_CL(clRetainKernel, retain<Kernel>);
  BUFSCOPE_CL(clReleaseKernel, release<Kernel>);
}

}  // namespace bufscope::cl
