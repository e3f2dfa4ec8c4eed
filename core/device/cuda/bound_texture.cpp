#include "core/device/cuda/bound_texture.hpp"

#include <bit>

namespace bufscope::cuda {

BoundTexture::BoundTexture(const TextureArgument& argument) : argument_(argument) {
  const DriverExtras& calls = driver_extras();
  const Texture& texture = argument.texture;
  Resource resource;
  if (texture.is_array) {
    const ArrayDescription description = ArrayDescription::of(texture);
    Opaque array = nullptr;
    calls.create_array(&array, &description);
    array_ = {array, calls.destroy_array.unchecked};
    Bytes texels = argument.read_texels();
    const Copy3D copy = upload_of(texels);
    calls.copy_3d(&copy);
    resource.address = std::bit_cast<Address>(array);
  } else {
    resource = {ResourceKind::linear, *argument.memory->address() + texture.address, TexelFormat::of(texture.type),
                static_cast<std::size_t>(texture.row_bytes())};
    if (texture.shape == TextureShape::flat) {
      resource.kind = ResourceKind::pitched;
      resource.width = texture.size[0];
      resource.height = texture.size[1];
      resource.pitch_bytes = texture.pitch_bytes;
    }
  }
  const TextureDescription modes = TextureDescription::of(texture);
  if (texture.is_writable) {
    calls.create_surface(&handle_, &resource);
  } else {
    calls.create_texture(&handle_, &resource, &modes, nullptr);
  }
}

BoundTexture::~BoundTexture() {
  (argument_.texture.is_writable ? driver_extras().destroy_surface : driver_extras().destroy_texture)
      .unchecked(handle_);
}

Copy3D BoundTexture::upload_of(Bytes& texels) const {
  const Texture& texture = argument_.texture;
  Copy3D copy{.to = {.place = CopySide::Place::array, .array = array_.get()}};
  std::ranges::copy(Dim3{texture.row_bytes(), texture.size[1], texture.size[2]}, copy.size.begin());
  copy.from = {.host = texels.data(), .pitch_bytes = copy.size[0], .rows = copy.size[1]};
  return copy;
}

void BoundTexture::copy_back() const {
  if (!argument_.texture.is_writable) return;
  Bytes texels(volume(argument_.texture.size) * argument_.texture.type.size_bytes());
  Copy3D copy = upload_of(texels);
  std::swap(copy.from, copy.to);
  driver_extras().copy_3d(&copy);
  argument_.write_texels(texels);
}

}  // namespace bufscope::cuda
