#include "app/inject/opencl_layer/new_objects.hpp"

#include <algorithm>

#include "core/device/opencl/cl_text.hpp"

namespace bufscope::layer {

namespace {

/// A packed format, such as 5-6-5, is one scalar.
ElementType pixel_type(cl_channel_type channel, Int64 pixel_bytes) {
  const auto of = [&](Scalar scalar, Int64 size) {
    return ElementType{scalar, static_cast<int>(std::max<Int64>(pixel_bytes / size, 1))};
  };
  switch (channel) {
    case CL_SNORM_INT8:
    case CL_SIGNED_INT8: return of(Scalar::i8, 1);
    case CL_SNORM_INT16:
    case CL_SIGNED_INT16: return of(Scalar::i16, 2);
    case CL_UNORM_INT16:
    case CL_UNSIGNED_INT16:
    case CL_UNORM_SHORT_565:
    case CL_UNORM_SHORT_555: return of(Scalar::u16, 2);
    case CL_SIGNED_INT32: return of(Scalar::i32, 4);
    case CL_UNSIGNED_INT32:
    case CL_UNORM_INT_101010:
    case CL_UNORM_INT_101010_2: return of(Scalar::u32, 4);
    case CL_HALF_FLOAT: return of(Scalar::f16, 2);
    case CL_FLOAT: return of(Scalar::f32, 4);
    default: return of(Scalar::u8, 1);
  }
}

Details& describe(NewObject& object, ObjectKind kind) {
  object.kind = kind;
  object.details = std::make_unique<Details>();
  return *object.details;
}

/// Its rows are tight, as they are when it is read. Slices follow each other.
void examine_image(cl_mem image, cl_mem_object_type type, NewObject& object) {
  logged::Object& row = object.row;
  const auto figure = [&](cl_image_info query) {
    return std::max<Int64>(static_cast<Int64>(figure_of<std::size_t>(driver.clGetImageInfo, image, query)), 1);
  };
  Details& details = describe(object, ObjectKind::image);
  details.pixel_bytes = figure(CL_IMAGE_ELEMENT_SIZE);

  const auto format = figure_of<cl_image_format>(driver.clGetImageInfo, image, CL_IMAGE_FORMAT);
  row.image = {type, format.image_channel_order, format.image_channel_data_type};
  row.type = pixel_type(format.image_channel_data_type, details.pixel_bytes);
  row.width = figure(CL_IMAGE_WIDTH);
  row.height = figure(CL_IMAGE_HEIGHT) * figure(CL_IMAGE_DEPTH) * figure(CL_IMAGE_ARRAY_SIZE);
  row.pitch_bytes = row.width * details.pixel_bytes;
  object.size_bytes = row.pitch_bytes * row.height;
  // The layers of a 1D image are its rows.
  const Int64 rows = type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? row.height : figure(CL_IMAGE_HEIGHT);
  if (rows < row.height) row.slice_rows = rows;
  std::ranges::copy(Dim3{row.width, rows, row.height / rows}, details.image_region.begin());
}

struct Declaration {
  std::string name;
  std::string type;
  bool is_plain_value = false;
  bool is_local = false;
};

/// Empty when the driver does not say.
Declaration declaration_of(cl_kernel kernel, cl_uint index) {
  Declaration found{as_in_the_source(cl_text(driver.clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_NAME))};
  if (found.name.empty()) return found;
  found.type = cl_text(driver.clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME);
  const auto space = figure_of<cl_uint>(driver.clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
  found.is_local = space == CL_KERNEL_ARG_ADDRESS_LOCAL;
  found.is_plain_value =
      space == CL_KERNEL_ARG_ADDRESS_PRIVATE && found.type != "sampler_t" && !found.type.starts_with("image");
  return found;
}

std::vector<KernelArgument> parameters_of(cl_kernel kernel) {
  std::vector<Declaration> declarations(figure_of<cl_uint>(driver.clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS));
  for (cl_uint i = 0; i < declarations.size() && (i == 0 || !declarations[0].name.empty()); ++i)
    declarations[i] = declaration_of(kernel, i);
  std::vector<KernelArgument> parameters;
  parameters.reserve(declarations.size());
  const Locked state;
  for (const Declaration& one : declarations)
    parameters.push_back(
        {{.name = state->log.text(one.name), .type = state->log.text(one.type)}, one.is_plain_value, one.is_local});
  return parameters;
}

}  // namespace

void examine(cl_context context, NewObject& /*object*/) {
  std::vector<cl_device_id> devices(
      std::max(figure_of<cl_uint>(driver.clGetContextInfo, context, CL_CONTEXT_NUM_DEVICES), 1U));
  if (driver.clGetContextInfo(context, CL_CONTEXT_DEVICES, devices.size() * sizeof(cl_device_id), devices.data(),
                              nullptr) != CL_SUCCESS)
    return;
  cl_device_id device = devices.front();
  const auto figure = [&](cl_device_info query) {
    return static_cast<Int32>(figure_of<cl_uint>(driver.clGetDeviceInfo, device, query));
  };
  const std::string name = cl_text(driver.clGetDeviceInfo, device, CL_DEVICE_NAME);
  const std::string version = cl_text(driver.clGetDeviceInfo, device, CL_DRIVER_VERSION);
  const auto type = figure_of<cl_device_type>(driver.clGetDeviceInfo, device, CL_DEVICE_TYPE);
  const Int32 alignment_bytes = figure(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
  const Int32 line_bytes = figure(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE);
  const Locked state;
  state->log.write(logged::Device{state->log.text(name), state->log.text(version),
                                  state->log.text((type & CL_DEVICE_TYPE_GPU) != 0   ? "gpu"
                                                  : (type & CL_DEVICE_TYPE_CPU) != 0 ? "cpu"
                                                                                     : "other"),
                                  alignment_bytes, line_bytes});
}

void examine(cl_mem memory, NewObject& object) {
  const auto type = figure_of<cl_mem_object_type>(driver.clGetMemObjectInfo, memory, CL_MEM_TYPE);
  const auto flags = figure_of<cl_mem_flags>(driver.clGetMemObjectInfo, memory, CL_MEM_FLAGS);
  auto* whole = figure_of<cl_mem>(driver.clGetMemObjectInfo, memory, CL_MEM_ASSOCIATED_MEMOBJECT);
  object.host_may_read = (flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) == 0;

  if (whole != nullptr) object.parent = Locked()->find(whole);
  if (type != CL_MEM_OBJECT_BUFFER && type != CL_MEM_OBJECT_PIPE) return examine_image(memory, type, object);
  object.kind = type == CL_MEM_OBJECT_PIPE ? ObjectKind::pipe
                : whole != nullptr         ? ObjectKind::sub_buffer
                                           : ObjectKind::buffer;
  object.size_bytes = static_cast<Int64>(figure_of<std::size_t>(driver.clGetMemObjectInfo, memory, CL_MEM_SIZE));
  if (whole != nullptr)
    object.row.origin_bytes =
        static_cast<Int64>(figure_of<std::size_t>(driver.clGetMemObjectInfo, memory, CL_MEM_OFFSET));
}

// A sampler_t has the coordinates' kind in bit 0, the address mode in the next three, and then a bit for each filter.
void examine(cl_sampler sampler, NewObject& object) {
  const auto figure = [&](cl_sampler_info query) {
    return figure_of<cl_uint>(driver.clGetSamplerInfo, sampler, query);
  };
  object.kind = ObjectKind::sampler;
  object.row.image.sampler = figure(CL_SAMPLER_NORMALIZED_COORDS) |
                             (figure(CL_SAMPLER_ADDRESSING_MODE) - CL_ADDRESS_NONE) << 1U |
                             (figure(CL_SAMPLER_FILTER_MODE) == CL_FILTER_LINEAR ? 0x20U : 0x10U);
}

void examine(cl_command_queue /*queue*/, NewObject& object) { describe(object, ObjectKind::queue); }

void examine(cl_program /*program*/, NewObject& object) { describe(object, ObjectKind::program); }

void examine(cl_kernel kernel, NewObject& object) {
  Details& details = describe(object, ObjectKind::kernel);
  details.name = cl_text(driver.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
  auto* program = figure_of<cl_program>(driver.clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
  {
    const Locked state;
    object.row.title = state->log.text(details.name);
    const Tracked* given = std::exchange(object.parent, state->find(program));
    // A clone has its original's arguments, and libraries make the same kernel anew for each launch.
    if (given != nullptr && given->kind == ObjectKind::kernel) {
      details.arguments = given->details->arguments;
    } else if (object.parent != nullptr) {
      details.arguments = object.parent->details->parameters[details.name];
    }
  }
  if (!details.arguments.empty()) return;
  details.arguments = parameters_of(kernel);
  if (const Locked state; object.parent != nullptr)
    object.parent->details->parameters[details.name] = details.arguments;
}

}  // namespace bufscope::layer
