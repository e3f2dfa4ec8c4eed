// The handlers for textures, surfaces and images. Op::extra is their TexelAccess. Each texel that they take is an
// ordinary access to its bytes, with all of its checks.
#pragma once

#include "core/simulator/executable.hpp"

namespace bufscope::sim {

/// What TexelAccess::choice asks of run_query().
enum class TextureProperty { width, height, depth, channel_order, channel_type };

/// Each gives four results.
void run_fetch(const Op& op, Warp& warp, Lanes lanes);
void run_gather(const Op& op, Warp& warp, Lanes lanes);
void run_image_write(const Op& op, Warp& warp, Lanes lanes);
/// Gives the address for a surface's access, and whether there is to be one.
void run_place_in_surface(const Op& op, Warp& warp, Lanes lanes);
void run_query(const Op& op, Warp& warp, Lanes lanes);

}  // namespace bufscope::sim
