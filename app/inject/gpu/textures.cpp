#include "app/inject/gpu/textures.hpp"

#include <algorithm>

#include "app/inject/gpu/gpu.hpp"

namespace bufscope::gpu {
namespace {

constexpr Handle array_mark = max_allocation_bytes;
constexpr std::uint32_t first_texture = 1;

ElementType texel_type(cuda::TexelFormat format) {
  const std::optional<ElementType> type = format.type();
  if (!type)
    refuse_call(CudaStatus::invalid_channels,
                "a texel has 1, 2 or 4 equal channels of f16, f32 or integers of up to 32 bits");
  return *type;
}

template <class Check>
void check_rules(const char* what, Check check) {
  try {
    check();
  } catch (const InputError& error) {
    refuse_call(CudaStatus::invalid_value, "for this {}, {}", what, error.what());
  }
}

Int64 at_most_a_side(std::size_t count) { return static_cast<Int64>(std::min<std::size_t>(count, max_side)); }

/// So that its pitch is held against the allocation's, and its rectangle can be drawn.
void log_rectangle(Call& call, const Texture& texture) {
  const auto [memory, offset] = call.gpu.memories.find(texture.address);
  const TransferSide rows{
      memory->id, {offset % texture.pitch_bytes, offset / texture.pitch_bytes, 0}, texture.pitch_bytes};
  call.gpu.recorder.log.write(logged::Moved{{.from = rows,
                                             .region = {texture.row_bytes(), texture.size[1], 1},
                                             .kind = Transfer::Kind::texture,
                                             .step = call.step(),
                                             .rules = CopyRules::cuda}});
}

}  // namespace

Handle Textures::create_array(Call& call, const cuda::ArrayDescription& description) {
  using Flag = cuda::ArrayDescription::Flag;
  if (description.flags > (Flag::layered | Flag::for_surfaces | Flag::cube | Flag::for_gathers))
    lack("the simulator does not have sparse arrays, or those for graphics");
  static_cast<void>(texel_type(description.format));
  const Texture texels = description.texels();
  check_rules("array", [&] { check_texture(texels); });
  const Rows rows{texels.row_bytes(), texels.pitch_bytes, texels.size[1], texels.size[2], texels.type};
  const Handle handle = call.gpu.memories.allocate(call, MemoryKind::array, texels.end_bytes(), rows) + array_mark;
  arrays_[handle] = description;
  return handle;
}

void Textures::destroy_array(Call& call, Handle handle) {
  const Memory* memory = call.gpu.memories.find(handle).memory;
  const bool is_an_array = memory != nullptr && memory->kind == MemoryKind::array;
  call.gpu.memories.release(call, is_an_array ? handle - array_mark : handle, MemoryKind::array);
}

const cuda::ArrayDescription& Textures::array(Call& call, Handle handle) const {
  if (!arrays_.contains(handle))
    refuse_call(CudaStatus::invalid_handle, "it was given no CUDA array that was ever allocated");
  if (const Memory& memory = *call.gpu.memories.find(handle).memory; !memory.allocation)
    call.refuse_misuse(memory.id, CudaStatus::invalid_handle);
  return arrays_.at(handle);
}

CopyEnd Textures::end_in(Call& call, Handle handle, const std::array<std::size_t, 3>& origin) const {
  const Texture texels = array(call, handle).texels();
  return {handle - array_mark,
          Said::device,
          static_cast<std::size_t>(texels.pitch_bytes),
          static_cast<std::size_t>(texels.size[1]),
          origin,
          true};
}

Texture Textures::texels_of(Call& call, const cuda::Resource& resource) const {
  using Kind = cuda::ResourceKind;
  if (resource.kind == Kind::mipmapped_array) lack("the simulator does not have mipmapped arrays");
  if (resource.kind == Kind::array) {
    Texture texels = array(call, resource.address).texels();
    texels.address = resource.address - array_mark;
    return texels;
  }
  if (resource.kind != Kind::linear && resource.kind != Kind::pitched)
    refuse_call(CudaStatus::invalid_value, "{} is no type of resource", static_cast<int>(resource.kind));

  const Place place = call.gpu.memories.find(resource.address);
  if (place.memory == nullptr || place.memory->kind == MemoryKind::array)
    refuse_call(CudaStatus::invalid_value, "no allocation of device memory holds {:#x}", resource.address);
  if (!place.memory->allocation) call.refuse_misuse(place.memory->id, CudaStatus::invalid_value);
  Texture texels{.address = place.memory->allocation->address + place.offset, .type = texel_type(resource.format)};
  if (resource.kind == Kind::linear) {
    texels.shape = TextureShape::buffer;
    texels.size[0] = at_most_a_side(resource.width / texels.type.size_bytes());
    texels.pitch_bytes = texels.row_bytes();
  } else {
    texels.size = {at_most_a_side(resource.width), at_most_a_side(resource.height), 1};
    texels.pitch_bytes = at_most_a_side(resource.pitch_bytes);
  }
  check_rules("texture", [&] {
    check_texture(texels);
    check_alignment(texels, place.offset);
  });
  return texels;
}

std::uint64_t Textures::add(Call& call, Texture texture) {
  Recorder& recorder = call.gpu.recorder;
  texture.handle = first_texture + static_cast<std::uint32_t>(lifetimes_.size());
  lifetimes_.push_back({recorder.add_object(
      {.kind = ObjectKind::texture,
       .made = call.step(),
       .api_type = recorder.log.text(texture.is_writable ? "cudaSurfaceObject_t" : "cudaTextureObject_t")})});
  all_->emplace(texture.handle, texture);
  return texture.handle;
}

std::uint64_t Textures::create_texture(Call& call, Texture texels, const cuda::TextureDescription& description) {
  description.apply_to(texels);
  if (texels.shape == TextureShape::flat && !texels.is_array) log_rectangle(call, texels);
  return add(call, texels);
}

std::uint64_t Textures::create_surface(Call& call, const cuda::Resource& resource) {
  if (resource.kind != cuda::ResourceKind::array)
    refuse_call(CudaStatus::invalid_value, "a surface needs a CUDA array");
  Texture texels = texels_of(call, resource);
  if ((array(call, resource.address).flags & cuda::ArrayDescription::for_surfaces) == 0)
    call.gpu.recorder.remark(
        "A surface was made over an array without cudaArraySurfaceLoadStore, which CUDA's guide asks for.");
  texels.is_writable = true;
  return add(call, texels);
}

void Textures::destroy(Call& call, std::uint64_t handle) {
  if (handle == 0) return;
  if (handle - first_texture >= lifetimes_.size())
    refuse_call(CudaStatus::invalid_value, "it was given no texture or surface that was ever created");
  Lifetime& lifetime = lifetimes_[handle - first_texture];
  if (lifetime.is_destroyed) call.refuse_misuse(lifetime.id, CudaStatus::invalid_value, Action::release);
  call.step(Action::release, lifetime.id);
  call.gpu.recorder.log.write(logged::Destroyed{lifetime.id});
  lifetime.is_destroyed = true;
  call.gpu.repeats = {};
}

void Textures::note_uses(Call& call, const std::set<std::uint32_t>& handles) const {
  for (const std::uint32_t handle : handles) {
    if (const Lifetime& lifetime = lifetimes_[handle - first_texture]; lifetime.is_destroyed)
      call.gpu.recorder.log.write(logged::Misused{call.step(), lifetime.id});
  }
}

}  // namespace bufscope::gpu
