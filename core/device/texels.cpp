// Copies a texture's texels between its buffer and the host.
#include "core/device/device.hpp"

namespace bufscope {
namespace {

PitchedRows slice_of(const Texture& texture, Int64 z) {
  return {static_cast<Int64>(texture.address) + z * texture.slice_pitch_bytes, texture.pitch_bytes, texture.row_bytes(),
          texture.size[1]};
}

}  // namespace

Bytes TextureArgument::read_texels() const {
  const Int64 slice_bytes = texture.row_bytes() * texture.size[1];
  Bytes texels(slice_bytes * texture.size[2]);
  for (Int64 z = 0; z < texture.size[2]; ++z) memory->read_rows(slice_of(texture, z), &texels[z * slice_bytes]);
  return texels;
}

void TextureArgument::write_texels(ByteView texels) const {
  const Int64 slice_bytes = texture.row_bytes() * texture.size[1];
  for (Int64 z = 0; z < texture.size[2]; ++z) memory->write_rows(slice_of(texture, z), &texels[z * slice_bytes]);
}

}  // namespace bufscope
