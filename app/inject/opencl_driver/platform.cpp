#include "app/inject/opencl_driver/platform.hpp"

#include <map>
#include <variant>

#include "app/inject/gpu/gpu.hpp"
#include "app/inject/gpu/properties.hpp"
#include "app/inject/opencl_driver/objects.hpp"
#include "core/geometry/texture.hpp"

namespace bufscope::cl {
namespace {

constexpr const char* version = "OpenCL 1.2 bufscope";
constexpr const char* device_extensions =
    "cl_khr_fp64 cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics "
    "cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics cl_khr_int64_base_atomics "
    "cl_khr_int64_extended_atomics cl_khr_3d_image_writes";

cl_platform_id the_platform() {
  static const cl_icd_dispatch* platform = &dispatch_table();
  return reinterpret_cast<cl_platform_id>(&platform);
}

/// cl_ulong, size_t and a handle all take 8 B.
using Answers = std::map<cl_uint, std::variant<cl_uint, cl_ulong, std::string, std::vector<size_t>>>;

void answer_from(const Answers& answers, cl_uint query, Reply reply) {
  const auto found = answers.find(query);
  if (found == answers.end()) refuse_query(query);
  if (const auto* small = std::get_if<cl_uint>(&found->second)) reply.one<cl_uint>(*small);
  if (const auto* large = std::get_if<cl_ulong>(&found->second)) reply.one<cl_ulong>(*large);
  if (const auto* text = std::get_if<std::string>(&found->second)) reply.text(*text);
  if (const auto* sizes = std::get_if<std::vector<size_t>>(&found->second)) reply.list(*sizes);
}

Answers device_answers() {
  const auto wide = [](auto number) { return static_cast<cl_ulong>(number); };
  const auto side = [&](TextureShape shape, int axis) { return wide(max_size_of(shape)[axis]); };
  const cl_ulong floats =
      CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;
  Answers answers{
      {CL_DEVICE_TYPE, wide(CL_DEVICE_TYPE_GPU)},
      {CL_DEVICE_NAME, gpu::device_name},
      {CL_DEVICE_VENDOR, "bufscope"},
      {CL_DEVICE_VENDOR_ID, 0U},
      {CL_DEVICE_VERSION, version},
      {CL_DRIVER_VERSION, "1.0"},
      {CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.2 "},
      {CL_DEVICE_PROFILE, "FULL_PROFILE"},
      {CL_DEVICE_EXTENSIONS, device_extensions},
      {CL_DEVICE_BUILT_IN_KERNELS, ""},
      {CL_DEVICE_PLATFORM, reinterpret_cast<cl_ulong>(the_platform())},
      {CL_DEVICE_MAX_COMPUTE_UNITS, cl_uint{gpu::multiprocessors}},
      {CL_DEVICE_MAX_CLOCK_FREQUENCY, 1000U},
      {CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, 3U},
      {CL_DEVICE_MAX_WORK_GROUP_SIZE, max_group_size},
      {CL_DEVICE_MAX_WORK_ITEM_SIZES, std::vector<size_t>(gpu::max_block.begin(), gpu::max_block.end())},
      {CL_DEVICE_ADDRESS_BITS, 64U},
      {CL_DEVICE_GLOBAL_MEM_SIZE, wide(gpu::total_memory_bytes())},
      {CL_DEVICE_MAX_MEM_ALLOC_SIZE, max_buffer_bytes()},
      {CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, cl_uint{CL_READ_WRITE_CACHE}},
      {CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, 128U},
      {CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, wide(1 << 20)},
      {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, wide(64 << 10)},
      {CL_DEVICE_MAX_CONSTANT_ARGS, 9U},
      {CL_DEVICE_LOCAL_MEM_TYPE, cl_uint{CL_LOCAL}},
      {CL_DEVICE_LOCAL_MEM_SIZE, local_memory_bytes},
      {CL_DEVICE_MAX_PARAMETER_SIZE, wide(4096)},
      {CL_DEVICE_MEM_BASE_ADDR_ALIGN, 8 * base_alignment_bytes},
      {CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, base_alignment_bytes},
      {CL_DEVICE_MAX_READ_IMAGE_ARGS, 128U},
      {CL_DEVICE_MAX_WRITE_IMAGE_ARGS, 16U},
      {CL_DEVICE_MAX_SAMPLERS, 32U},
      {CL_DEVICE_IMAGE2D_MAX_WIDTH, side(TextureShape::flat_layers, 0)},
      {CL_DEVICE_IMAGE2D_MAX_HEIGHT, side(TextureShape::flat_layers, 1)},
      {CL_DEVICE_IMAGE3D_MAX_WIDTH, side(TextureShape::volume, 0)},
      {CL_DEVICE_IMAGE3D_MAX_HEIGHT, side(TextureShape::volume, 1)},
      {CL_DEVICE_IMAGE3D_MAX_DEPTH, side(TextureShape::volume, 2)},
      {CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, side(TextureShape::buffer, 0)},
      {CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, side(TextureShape::flat_layers, 2)},
      {CL_DEVICE_SINGLE_FP_CONFIG, floats},
      {CL_DEVICE_DOUBLE_FP_CONFIG, floats},
      {CL_DEVICE_EXECUTION_CAPABILITIES, wide(CL_EXEC_KERNEL)},
      {CL_DEVICE_QUEUE_PROPERTIES, wide(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE)},
      {CL_DEVICE_PROFILING_TIMER_RESOLUTION, wide(1)},
      {CL_DEVICE_PRINTF_BUFFER_SIZE, wide(1 << 20)},
      {CL_DEVICE_PARTITION_TYPE, std::vector<size_t>()}};
  for (const cl_uint query :
       {CL_DEVICE_AVAILABLE, CL_DEVICE_COMPILER_AVAILABLE, CL_DEVICE_LINKER_AVAILABLE, CL_DEVICE_IMAGE_SUPPORT,
        CL_DEVICE_ENDIAN_LITTLE, CL_DEVICE_REFERENCE_COUNT, CL_DEVICE_PREFERRED_INTEROP_USER_SYNC})
    answers[query] = 1U;
  for (const cl_uint query :
       {CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT,
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG,
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE,
        CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, CL_DEVICE_NATIVE_VECTOR_WIDTH_INT,
        CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE})
    answers[query] = 1U;
  for (const cl_uint query :
       {CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, CL_DEVICE_ERROR_CORRECTION_SUPPORT,
        CL_DEVICE_HOST_UNIFIED_MEMORY, CL_DEVICE_PARTITION_MAX_SUB_DEVICES})
    answers[query] = 0U;
  for (const cl_uint query : {CL_DEVICE_PARENT_DEVICE, CL_DEVICE_PARTITION_PROPERTIES,
                              CL_DEVICE_PARTITION_AFFINITY_DOMAIN, CL_DEVICE_HALF_FP_CONFIG})
    answers[query] = wide(0);
  return answers;
}

// Loaders ask this of every driver, so it starts no log.
cl_int platform_info(cl_platform_id /*platform*/, cl_uint query, size_t room, void* value, size_t* size) {
  const Answers answers{{CL_PLATFORM_PROFILE, "FULL_PROFILE"},  {CL_PLATFORM_VERSION, version},
                        {CL_PLATFORM_NAME, "bufscope"},         {CL_PLATFORM_VENDOR, "bufscope"},
                        {CL_PLATFORM_EXTENSIONS, "cl_khr_icd"}, {CL_PLATFORM_ICD_SUFFIX_KHR, "BUFSCOPE"}};
  try {
    answer_from(answers, query, {room, value, size});
    return CL_SUCCESS;
  } catch (const Refusal& refusal) {
    return refusal.status;
  }
}

// The device answers to every type, so that a program which asks for a CPU is checked too.
cl_int list_devices(cl_platform_id /*platform*/, cl_device_type type, cl_uint room, cl_device_id* devices,
                    cl_uint* count) {
  if (type == 0) return CL_INVALID_DEVICE_TYPE;
  if (devices == nullptr ? count == nullptr : room == 0) return CL_INVALID_VALUE;
  const bool is_wanted = type != CL_DEVICE_TYPE_CUSTOM;
  if (count != nullptr) *count = is_wanted ? 1 : 0;
  if (devices != nullptr && is_wanted) *devices = the_device();
  return is_wanted ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

void device_info(Call& /*call*/, cl_device_id device, cl_uint query, Reply reply) {
  static const auto* const answers = new Answers(device_answers());
  check_device(device);
  answer_from(*answers, query, reply);
}

void count_device(Call& /*call*/, cl_device_id device) { check_device(device); }

void partition_device(Call& /*call*/, cl_device_id /*device*/, const cl_device_partition_property* /*how*/,
                      cl_uint /*room*/, cl_device_id* /*parts*/, cl_uint* /*count*/) {
  refuse_with(CL_INVALID_VALUE, "the device has no way to be partitioned");
}

using ContextNotice = void(CL_CALLBACK*)(const char*, const void*, size_t, void*);

cl_context create_context_of_type(Call& call, const cl_context_properties* properties, cl_device_type /*type*/,
                                  ContextNotice /*notice*/, void* /*data*/) {
  std::vector<cl_context_properties> given;
  for (const cl_context_properties* at = properties; at != nullptr && *at != 0; at += 2) {
    if (*at != CL_CONTEXT_PLATFORM && *at != CL_CONTEXT_INTEROP_USER_SYNC)
      refuse_with(CL_INVALID_PROPERTY, "{:#x} is no property of a context in OpenCL 1.2", *at);
    given.insert(given.end(), at, at + 2);
  }
  if (properties != nullptr) given.push_back(0);
  auto& context = make<Context>(nullptr);
  context.properties = std::move(given);
  log_object(call, context, {.kind = ObjectKind::context});
  return handle_of(&context);
}

cl_context create_context(Call& call, const cl_context_properties* properties, cl_uint count,
                          const cl_device_id* devices, ContextNotice notice, void* data) {
  if (count == 0) refuse_with(CL_INVALID_VALUE, "it was given no device");
  check_devices(count, devices);
  return create_context_of_type(call, properties, CL_DEVICE_TYPE_ALL, notice, data);
}

void context_info(Call& call, cl_context handle, cl_uint query, Reply reply) {
  const auto& context = find<Context>(call, handle);
  switch (query) {
    case CL_CONTEXT_REFERENCE_COUNT: return reply.one<cl_uint>(static_cast<cl_uint>(context.count));
    case CL_CONTEXT_NUM_DEVICES: return reply.one<cl_uint>(1);
    case CL_CONTEXT_DEVICES: return reply.one<cl_device_id>(the_device());
    case CL_CONTEXT_PROPERTIES: return reply.list(context.properties);
    default: refuse_query(query);
  }
}

}  // namespace

cl_int list_platforms(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  if (platforms == nullptr ? count == nullptr : room == 0) return CL_INVALID_VALUE;
  if (platforms != nullptr) *platforms = the_platform();
  if (count != nullptr) *count = 1;
  return CL_SUCCESS;
}

void* extension_function(const char* name) {
  return name != nullptr && std::string_view(name) == "clIcdGetPlatformIDsKHR" ? reinterpret_cast<void*>(list_platforms)
                                                                               : nullptr;
}

cl_device_id the_device() {
  static const cl_icd_dispatch* device = &dispatch_table();
  return reinterpret_cast<cl_device_id>(&device);
}

void check_device(cl_device_id device) {
  if (device != the_device()) refuse_with(CL_INVALID_DEVICE, "it was given no device of this platform");
}

void check_devices(cl_uint count, const cl_device_id* devices) {
  if ((count == 0) != (devices == nullptr))
    refuse_with(CL_INVALID_VALUE, "its list of devices and their number disagree");
  for (cl_device_id device : std::span(devices, count)) check_device(device);
}

size_t max_buffer_bytes() { return gpu::total_memory_bytes() / 2; }

void add_platform_calls(cl_icd_dispatch& table) {
  table.clGetPlatformIDs = list_platforms;
  table.clGetPlatformInfo = platform_info;
  table.clGetDeviceIDs = list_devices;
  table.clGetExtensionFunctionAddress = extension_function;
  table.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id, const char* name) {
    return extension_function(name);
  };
  table.clUnloadCompiler = [] { return CL_SUCCESS; };
  table.clUnloadPlatformCompiler = [](cl_platform_id) { return CL_SUCCESS; };
  BUFSCOPE_CL(clGetDeviceInfo, query_of<cl_device_id, device_info>);
  BUFSCOPE_CL(clRetainDevice, count_device);
  BUFSCOPE_CL(clReleaseDevice, count_device);
  BUFSCOPE_CL(clCreateSubDevices, partition_device);
  BUFSCOPE_CL(clCreateContext, create_context);
  BUFSCOPE_CL(clCreateContextFromType, create_context_of_type);
  BUFSCOPE_CL(clGetContextInfo, query_of<cl_context, context_info>);
  BUFSCOPE_CL(clRetainContext, retain<Context>);
  BUFSCOPE_CL(clReleaseContext, release<Context>);
}

}  // namespace bufscope::cl
