#include "core/simulator/decode/decoder.hpp"
#include "core/simulator/instructions/lanewise.hpp"
#include "core/simulator/machine/block.hpp"

namespace bufscope::sim {
namespace {

/// Time is not modelled. A clock only goes forward, so that a loop which waits on it ends.
void read_clock(const Op& op, Warp& warp, Lanes lanes) {
  const u64 now = warp.block().tick();
  for_each_lane(lanes, [&](int lane) { warp.cells<u64>(op.result)[lane] = now; });
}

}  // namespace

std::optional<Register> special_register(Decoder& decoder, const std::string& name) {
  using Kind = Preset::Kind;
  static const auto presets = [] {
    std::map<std::string, std::pair<Kind, u64>> all{
        {"%laneid", {Kind::lane, 0}},
        {"%warpid", {Kind::warp, 0}},
        {"%nwarpid", {Kind::warp_count, 0}},
        {"%smid", {Kind::constant, 0}},
        {"%nsmid", {Kind::constant, 1}},
        {"%gridid", {Kind::constant, 1}},
        {"WARP_SZ", {Kind::constant, warp_lanes}},
        {"%dynamic_smem_size", {Kind::dynamic_shared_bytes, 0}},
        // Bit 0 takes the lanes below, bit 1 the lane itself, and bit 2 those above.
        {"%lanemask_lt", {Kind::lane_mask, 1}},
        {"%lanemask_eq", {Kind::lane_mask, 2}},
        {"%lanemask_le", {Kind::lane_mask, 3}},
        {"%lanemask_gt", {Kind::lane_mask, 4}},
        {"%lanemask_ge", {Kind::lane_mask, 6}}};
    for (u64 axis = 0; axis < 3; ++axis) {
      const std::string ending{'.', "xyz"[axis]};
      all["%tid" + ending] = {Kind::thread, axis};
      all["%ntid" + ending] = {Kind::block_size, axis};
      all["%ctaid" + ending] = {Kind::block, axis};
      all["%nctaid" + ending] = {Kind::grid_size, axis};
    }
    // OpenCL's global offset, and then its number of dimensions.
    for (u64 which = 0; which < 4; ++which) all["%envreg" + std::to_string(3 + which)] = {Kind::environment, which};
    return all;
  }();
  if (const auto found = presets.find(name); found != presets.end())
    return decoder.linker().preset(found->second.first, found->second.second, b32);
  if (name == "%reserved_smem_offset_1") return decoder.constant(decoder.linker().scratch_address());
  // The upper and the lower half of an address.
  if (name == "%envreg1") return decoder.constant(0);
  if (name == "%envreg2") {
    decoder.linker().executable().has_grid_barriers = true;
    return decoder.linker().preset(Kind::grid_barrier, 0, b32);
  }
  if (name != "%clock" && name != "%clock64" && name != "%globaltimer") return std::nullopt;
  const Register now = decoder.temporary(true);
  decoder.emit({.run = read_clock, .result = now.slot, .flow = Flow::whole});
  return now;
}

}  // namespace bufscope::sim
