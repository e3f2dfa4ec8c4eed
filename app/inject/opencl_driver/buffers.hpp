// Buffers, sub-buffers, images and samplers.
#pragma once

#include <list>

#include "app/inject/gpu/copies.hpp"
#include "app/inject/gpu/hazards.hpp"
#include "app/inject/opencl_driver/objects.hpp"
#include "core/geometry/texture.hpp"
#include "core/support/file.hpp"

namespace bufscope::cl {

/// Bytes that the host has in its own memory until it unmaps them.
struct Mapping {
  const Object* of = nullptr;
  void* pointer = nullptr;
  gpu::CopyEnd host;
  gpu::CopyEnd device;
  gpu::Box box;
  bool writes = false;
  Int32 step = 0;  ///< That of the map; 0 until it has run.
  bool is_being_unmapped = false;
  std::optional<layer::Digest> digest;  ///< Of what it holds, if it is only for reading.
};

/// An allocation, which a buffer shares with its sub-buffers.
struct Storage {
  gpu::Memory* memory = nullptr;
  std::optional<ZeroPages> mapped_pages;  ///< Where maps put its bytes, unless the program gave a place.
  std::list<Mapping> mappings;
};

struct Buffer : Object {
  using Handle = cl_mem;
  static constexpr cl_int invalid = CL_INVALID_MEM_OBJECT;
  static constexpr const char* noun = "buffer or image";

  std::shared_ptr<Storage> storage;
  Buffer* whole = nullptr;  ///< What it is a part of.
  size_t origin = 0;        ///< In the allocation.
  size_t size = 0;
  cl_mem_flags flags = 0;
  gpu::CopyEnd used_host;  ///< With CL_MEM_USE_HOST_PTR.
  std::optional<Texture> image;
  std::vector<std::function<void()>> destructors;

  [[nodiscard]] gpu::Address address() const { return storage->memory->address + origin; }
  [[nodiscard]] bool has(cl_mem_flags any) const { return (flags & any) != 0; }
};

struct Sampler : Object {
  using Handle = cl_sampler;
  static constexpr cl_int invalid = CL_INVALID_SAMPLER;
  static constexpr const char* noun = "sampler";

  cl_bool has_unit_coordinates = CL_FALSE;
  cl_addressing_mode address = CL_ADDRESS_NONE;
  cl_filter_mode filter = CL_FILTER_NEAREST;

  /// As OpenCL C's sampler_t has them.
  [[nodiscard]] std::uint32_t bits() const {
    return has_unit_coordinates | (address - CL_ADDRESS_NONE) << 1U | (filter == CL_FILTER_LINEAR ? 0x20U : 0x10U);
  }
};

/// A new allocation, with the host's bytes if the flags ask for them. `row` has its size, and an image's description.
Buffer& allocate(Call& call, Context& context, cl_mem_flags flags, logged::Object row, const gpu::CopyEnd& host,
                 const gpu::Box& box);
/// A sub-buffer, or an image over a buffer.
Buffer& make_part(Call& call, Buffer& whole, cl_mem_flags flags, const logged::Object& row);

/// These two refuse the call for the other sort.
[[nodiscard]] Buffer& find_buffer(Call& call, cl_mem handle);
[[nodiscard]] Buffer& find_image(Call& call, cl_mem handle);

/// A part of an image, as one end of a copy.
struct Texels {
  gpu::CopyEnd end;
  gpu::Box box;
};

/// `origin` and `region` count pixels, and have a 1D image's layer in their second place. Throws Refusal.
[[nodiscard]] Texels texels_in(const Buffer& image, const size_t* origin, const size_t* region);
/// The host's end of a copy of those. A pitch of 0 stands for a tight one. Throws Refusal.
[[nodiscard]] gpu::CopyEnd host_end(TextureShape shape, const gpu::Box& box, const void* pointer, size_t row_pitch,
                                    size_t slice_pitch);

/// Refuses the call if the buffer's flags forbid the host that.
void check_host_access(const Buffer& buffer, bool reads, bool writes);

}  // namespace bufscope::cl
