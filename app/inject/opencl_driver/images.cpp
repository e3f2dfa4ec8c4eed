// The calls that make and describe images and samplers.
#include <fmt/ranges.h>

#include "app/inject/gpu/gpu.hpp"
#include "app/inject/opencl_driver/buffers.hpp"

namespace bufscope::cl {
namespace {

/// Nothing for a format that the simulator does not have, or that OpenCL forbids.
std::optional<Texture> texture_with(const cl_image_format& format) {
  Texture texture;
  if (!set_image_format(texture, {format.image_channel_order, format.image_channel_data_type})) return std::nullopt;
  const bool is_swizzled = texture.order == ChannelOrder::bgra || texture.order == ChannelOrder::argb;
  const bool is_grey = texture.order == ChannelOrder::intensity || texture.order == ChannelOrder::luminance;
  if ((is_swizzled && texture.type.scalar_bytes() != 1) || (is_grey && !texture.gives_floats())) return std::nullopt;
  return texture;
}

void list_formats(Call& call, cl_context context, cl_mem_flags /*flags*/, cl_mem_object_type type, cl_uint room,
                  cl_image_format* formats, cl_uint* count) {
  static_cast<void>(find<Context>(call, context));
  if (!shape_of_image_type(type)) refuse_with(CL_INVALID_VALUE, "{:#x} is no type of image", type);
  cl_uint found = 0;
  for (cl_channel_order order = CL_R; order <= CL_LUMINANCE; ++order) {
    for (cl_channel_type channel = CL_SNORM_INT8; channel <= CL_FLOAT; ++channel) {
      if (!texture_with({order, channel})) continue;
      if (formats != nullptr && found < room) formats[found] = {order, channel};
      ++found;
    }
  }
  if (count != nullptr) *count = found;
}

Texture described_texture(const cl_image_format* format, const cl_image_desc* description) {
  if (format == nullptr) refuse_with(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "it was given no format");
  std::optional<Texture> texture = texture_with(*format);
  if (!texture)
    refuse_with(CL_IMAGE_FORMAT_NOT_SUPPORTED, "the device has no images of order {:#x} and type {:#x}",
                format->image_channel_order, format->image_channel_data_type);
  const auto shape = description == nullptr ? std::nullopt : shape_of_image_type(description->image_type);
  if (!shape || (description->buffer != nullptr) != (shape == TextureShape::buffer))
    refuse_with(CL_INVALID_IMAGE_DESCRIPTOR, "it needs a type of image, and a buffer only for a 1D image of a buffer");
  const auto side = [](size_t size) { return static_cast<Int64>(std::min<size_t>(size, max_side)); };
  const size_t depth = dimensions_of(*shape) > 2 ? description->image_depth : 1;
  texture->shape = *shape;
  texture->size = {side(description->image_width), dimensions_of(*shape) > 1 ? side(description->image_height) : 1,
                   side(has_layers(*shape) ? description->image_array_size : depth)};
  texture->pitch_bytes = texture->row_bytes();
  texture->is_array = shape != TextureShape::buffer;
  try {
    check_texture(*texture);
  } catch (const InputError& error) {
    refuse_with(CL_INVALID_IMAGE_SIZE, "{}", error.what());
  }
  texture->slice_pitch_bytes = texture->pitch_bytes * texture->size[1];
  return *texture;
}

cl_mem create_image(Call& call, cl_context context, cl_mem_flags flags, const cl_image_format* format,
                    const cl_image_desc* description, void* host) {
  auto& owner = find<Context>(call, context);
  Texture texture = described_texture(format, description);
  const Dim3& size = texture.size;
  logged::Object row{.size_bytes = texture.end_bytes(),
                     .kind = ObjectKind::image,
                     .image = {description->image_type, format->image_channel_order, format->image_channel_data_type}};
  Buffer* image = nullptr;
  if (texture.shape == TextureShape::buffer) {
    Buffer& whole = find_buffer(call, description->buffer);
    if (std::cmp_greater(row.size_bytes, whole.size))
      refuse_with(CL_INVALID_IMAGE_SIZE, "its pixels take {} B, and its buffer has {} B", row.size_bytes, whole.size);
    image = &make_part(call, whole, flags, row);
  } else {
    row.width = size[0];
    row.height = size[1] * size[2];
    row.pitch_bytes = texture.pitch_bytes;
    row.type = texture.type;
    row.slice_rows = size[2] > 1 && texture.shape != TextureShape::line_layers ? size[1] : 0;
    const gpu::Box box{static_cast<size_t>(texture.row_bytes()), static_cast<size_t>(size[1]),
                       static_cast<size_t>(size[2]), true};
    const size_t row_pitch = description->image_row_pitch;
    const size_t slice_pitch = description->image_slice_pitch;
    if (host == nullptr && (row_pitch != 0 || slice_pitch != 0))
      refuse_with(CL_INVALID_IMAGE_DESCRIPTOR, "without a host pointer its pitches must be 0");
    image = &allocate(call, owner, flags, row, host_end(texture.shape, box, host, row_pitch, slice_pitch), box);
  }
  texture.address = image->address();
  image->image = texture;
  return handle_of(image);
}

cl_mem create_flat_image(Call& call, cl_context context, cl_mem_flags flags, const cl_image_format* format,
                         size_t width, size_t height, size_t row_pitch, void* host) {
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, width, height, 1, 1, row_pitch};
  return create_image(call, context, flags, format, &description, host);
}

cl_mem create_volume_image(Call& call, cl_context context, cl_mem_flags flags, const cl_image_format* format,
                           size_t width, size_t height, size_t depth, size_t row_pitch, size_t slice_pitch,
                           void* host) {
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE3D, width, height, depth, 1, row_pitch, slice_pitch};
  return create_image(call, context, flags, format, &description, host);
}

void image_info(Call& call, cl_mem handle, cl_uint query, Reply reply) {
  const Buffer& image = find_image(call, handle);
  const Texture& texture = *image.image;
  const int dimensions = dimensions_of(texture.shape);
  const bool is_layered = has_layers(texture.shape);
  switch (query) {
    case CL_IMAGE_FORMAT: return reply.one<ImageFormat>(image_format_of(texture));
    case CL_IMAGE_ELEMENT_SIZE: return reply.one<Int64>(texture.type.size_bytes());
    case CL_IMAGE_ROW_PITCH: return reply.one<Int64>(texture.pitch_bytes);
    case CL_IMAGE_SLICE_PITCH: return reply.one<Int64>(is_layered || dimensions > 2 ? texture.slice_pitch_bytes : 0);
    case CL_IMAGE_WIDTH: return reply.one<Int64>(texture.size[0]);
    case CL_IMAGE_HEIGHT: return reply.one<Int64>(dimensions > 1 ? texture.size[1] : 0);
    case CL_IMAGE_DEPTH: return reply.one<Int64>(dimensions > 2 ? texture.size[2] : 0);
    case CL_IMAGE_ARRAY_SIZE: return reply.one<Int64>(is_layered ? texture.size[2] : 0);
    case CL_IMAGE_BUFFER: return reply.one<cl_mem>(handle_of(image.whole));
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES: return reply.one<cl_uint>(0);
    default: refuse_query(query);
  }
}

cl_sampler create_sampler(Call& call, cl_context context, cl_bool has_unit_coordinates, cl_addressing_mode address,
                          cl_filter_mode filter) {
  auto& owner = find<Context>(call, context);
  if (address < CL_ADDRESS_NONE || address > CL_ADDRESS_MIRRORED_REPEAT ||
      (filter != CL_FILTER_NEAREST && filter != CL_FILTER_LINEAR))
    refuse_with(CL_INVALID_VALUE, "{:#x} and {:#x} are no addressing mode and filter", address, filter);
  auto& sampler = make<Sampler>(&owner);
  sampler.has_unit_coordinates = has_unit_coordinates == CL_FALSE ? CL_FALSE : CL_TRUE;
  sampler.address = address;
  sampler.filter = filter;
  log_object(call, sampler, {.kind = ObjectKind::sampler, .image = {.sampler = sampler.bits()}});
  return handle_of(&sampler);
}

void sampler_info(Call& call, cl_sampler handle, cl_uint query, Reply reply) {
  const auto& sampler = find<Sampler>(call, handle);
  switch (query) {
    case CL_SAMPLER_REFERENCE_COUNT: return reply.one<cl_uint>(static_cast<cl_uint>(sampler.count));
    case CL_SAMPLER_CONTEXT: return reply.one<cl_context>(context_of(sampler));
    case CL_SAMPLER_NORMALIZED_COORDS: return reply.one<cl_bool>(sampler.has_unit_coordinates);
    case CL_SAMPLER_ADDRESSING_MODE: return reply.one<cl_addressing_mode>(sampler.address);
    case CL_SAMPLER_FILTER_MODE: return reply.one<cl_filter_mode>(sampler.filter);
    default: refuse_query(query);
  }
}

}  // namespace

Texels texels_in(const Buffer& image, const size_t* origin, const size_t* region) {
  if (origin == nullptr || region == nullptr) refuse_with(CL_INVALID_VALUE, "it was given no origin or no region");
  const Texture& texture = *image.image;
  const auto along_axes = [&](const size_t* given) {
    return texture.shape == TextureShape::line_layers ? std::array{given[0], given[2], given[1]}
                                                      : std::array{given[0], given[1], given[2]};
  };
  const std::array<size_t, 3> first = along_axes(origin);
  const std::array<size_t, 3> sides = along_axes(region);
  for (int axis = 0; axis < 3; ++axis) {
    const auto has = static_cast<size_t>(texture.size[axis]);
    if (sides[axis] == 0 || first[axis] > has || sides[axis] > has - first[axis])
      refuse_with(CL_INVALID_VALUE, "{} pixels from ({}) on do not lie in the image's {}. No part of a region may be 0",
                  fmt::join(sides, " × "), fmt::join(first, ", "), fmt::join(texture.size, " × "));
  }
  const size_t pixel_bytes = texture.type.size_bytes();
  return {{image.address(),
           gpu::Said::device,
           static_cast<size_t>(texture.pitch_bytes),
           static_cast<size_t>(texture.size[1]),
           {first[0] * pixel_bytes, first[1], first[2]}},
          {sides[0] * pixel_bytes, sides[1], sides[2], true}};
}

gpu::CopyEnd host_end(TextureShape shape, const gpu::Box& box, const void* pointer, size_t row_pitch,
                      size_t slice_pitch) {
  if (row_pitch == 0) row_pitch = box.width_bytes;
  if (slice_pitch == 0 || (dimensions_of(shape) < 3 && !has_layers(shape))) slice_pitch = row_pitch * box.rows;
  if (row_pitch < box.width_bytes)
    refuse_with(CL_INVALID_VALUE, "the host's row pitch of {} B is less than the width of {} B", row_pitch,
                box.width_bytes);
  if (slice_pitch / box.rows < row_pitch)
    refuse_with(CL_INVALID_VALUE, "the host's slice pitch of {} B is less than {} rows of {} B", slice_pitch, box.rows,
                row_pitch);
  return {.address = gpu::address_of(pointer), .pitch_bytes = row_pitch, .slice_pitch_bytes = slice_pitch};
}

void add_image_calls(cl_icd_dispatch& table) {
  BUFSCOPE_CL(clGetSupportedImageFormats, list_formats);
  BUFSCOPE_CL(clCreateImage, create_image);
  BUFSCOPE_CL(clCreateImage2D, create_flat_image);
  BUFSCOPE_CL(clCreateImage3D, create_volume_image);
  BUFSCOPE_CL(clGetImageInfo, query_of<cl_mem, image_info>);
  BUFSCOPE_CL(clCreateSampler, create_sampler);
  BUFSCOPE_CL(clGetSamplerInfo, query_of<cl_sampler, sampler_info>);
  BUFSCOPE_CL(clRetainSampler, retain<Sampler>);
  BUFSCOPE_CL(clReleaseSampler, release<Sampler>);
}

}  // namespace bufscope::cl
