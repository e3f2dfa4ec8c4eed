// A checked program's CUDA arrays, and its texture and surface objects.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "app/inject/gpu/copies.hpp"
#include "core/geometry/cuda_textures.hpp"
#include "core/simulator/runtime/simulation.hpp"

namespace bufscope::gpu {

/// An array is a buffer whose rows lie back to back. Its handle points far past them, so no kernel can follow it.
class Textures {
 public:
  [[nodiscard]] Handle create_array(Call& call, const cuda::ArrayDescription& description);
  static void destroy_array(Call& call, Handle handle);
  /// This and the next throw Refusal for a handle that is none, or no longer.
  [[nodiscard]] const cuda::ArrayDescription& array(Call& call, Handle handle) const;
  /// The array as one end of a copy. x counts bytes.
  [[nodiscard]] CopyEnd end_in(Call& call, Handle handle, const std::array<std::size_t, 3>& origin) const;

  /// The texels of an array, or of plain memory. Throws Refusal.
  [[nodiscard]] Texture texels_of(Call& call, const cuda::Resource& resource) const;
  [[nodiscard]] std::uint64_t create_texture(Call& call, Texture texels, const cuda::TextureDescription& description);
  [[nodiscard]] std::uint64_t create_surface(Call& call, const cuda::Resource& resource);
  void destroy(Call& call, std::uint64_t handle);

  /// Those that are destroyed stay, so that a launch which uses one can be told so.
  [[nodiscard]] std::shared_ptr<const sim::Textures> all() const { return all_; }
  void note_uses(Call& call, const std::set<std::uint32_t>& handles) const;

 private:
  struct Lifetime {
    ObjectId id;
    bool is_destroyed = false;
  };

  std::uint64_t add(Call& call, Texture texture);

  std::map<Handle, cuda::ArrayDescription> arrays_;
  std::shared_ptr<sim::Textures> all_ = std::make_shared<sim::Textures>();
  std::vector<Lifetime> lifetimes_;
};

}  // namespace bufscope::gpu
