#include "core/device/opencl/cl_images.hpp"

#include <bufscope/cl_handle.hpp>

#include "core/support/cl_status.hpp"
#include "core/support/error.hpp"

namespace bufscope {
namespace {

std::shared_ptr<void> make_sampler(cl_context context, const Sampling& sampling) {
  const cl_addressing_mode address = CL_ADDRESS_NONE + (sampler_bits(sampling) >> 1 & 7);
  const cl_filter_mode filter = sampling.is_linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST;
  const cl_bool is_normalized = sampling.has_unit_coordinates ? CL_TRUE : CL_FALSE;
  return {create_cl("clCreateSampler", clCreateSampler, context, is_normalized, address, filter), clReleaseSampler};
}

std::shared_ptr<void> make_image(cl_context context, const TextureArgument& argument) {
  const Texture& texture = argument.texture;
  Bytes texels = argument.read_texels();
  const ImageFormat codes = image_format_of(texture);
  const cl_image_format format{codes.channel_order, codes.channel_type};
  cl_image_desc description{};
  description.image_type = image_type_of(texture.shape);
  description.image_width = texture.size[0];
  description.image_height = texture.size[1];
  (has_layers(texture.shape) ? description.image_array_size : description.image_depth) = texture.size[2];

  constexpr cl_mem_flags copied = CL_MEM_COPY_HOST_PTR;
  const cl_mem_flags access = texture.is_writable ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY;
  Handle<cl_mem> under;
  if (texture.shape == TextureShape::buffer) {
    under = Handle<cl_mem>::adopt(
        create_cl("clCreateBuffer", clCreateBuffer, context, access | copied, texels.size(), texels.data()));
    description.buffer = under.get();
  }
  cl_int status = CL_SUCCESS;
  cl_mem image = clCreateImage(context, under ? access : access | copied, &format, &description,
                               under ? nullptr : texels.data(), &status);
  if (status == CL_IMAGE_FORMAT_NOT_SUPPORTED || status == CL_INVALID_IMAGE_SIZE ||
      status == CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)
    in_field("args", [&] {
      refuse("the driver refuses an image of {} with {}. The device sim takes it", describe(texture),
             cl_status_name(status));
    });
  check_cl(status, "clCreateImage");
  return {image, [under](cl_mem made) { clReleaseMemObject(made); }};
}

}  // namespace

LaunchImages::LaunchImages(cl_command_queue queue, const std::vector<KernelArgument>& arguments)
    : queue_(queue), arguments_(arguments), objects_(arguments.size()) {
  cl_context context = nullptr;
  check_cl(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, nullptr),
           "clGetCommandQueueInfo");
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (const auto* sampling = std::get_if<Sampling>(&arguments[i])) objects_[i] = make_sampler(context, *sampling);
    if (const auto* image = std::get_if<TextureArgument>(&arguments[i])) objects_[i] = make_image(context, *image);
  }
}

void LaunchImages::copy_back() const {
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    const auto* image = std::get_if<TextureArgument>(&arguments_[i]);
    if (image == nullptr || !image->texture.is_writable) continue;
    const Texture& texture = image->texture;
    const std::array<std::size_t, 3> origin{};
    std::array<std::size_t, 3> region{};
    std::ranges::copy(texture.size, region.begin());
    if (texture.shape == TextureShape::line_layers) std::swap(region[1], region[2]);
    Bytes texels(volume(texture.size) * texture.type.size_bytes());
    check_cl(clEnqueueReadImage(queue_, static_cast<cl_mem>(handle_at(i)), CL_TRUE, origin.data(), region.data(), 0, 0,
                                texels.data(), 0, nullptr, nullptr),
             "clEnqueueReadImage");
    image->write_texels(texels);
  }
}

}  // namespace bufscope
