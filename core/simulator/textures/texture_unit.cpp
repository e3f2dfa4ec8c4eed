#include "core/simulator/textures/texture_unit.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/simulator/machine/block.hpp"
#include "core/simulator/textures/sampling.hpp"
#include "core/simulator/undefined/propagation.hpp"

namespace bufscope::sim {
namespace {

using Word = std::uint32_t;

/// The lanes of one instruction that name the same texture and sampler.
class TexelRequest {
 public:
  TexelRequest(const TexelAccess& access, Warp& warp, Lanes lanes)
      : access_(access),
        warp_(warp),
        lanes_(lanes),
        grid_(warp.block().grid()),
        texture_(warp.block().memory().texture(input(TexelAccess::handle, std::countr_zero(lanes)), warp, lanes,
                                               access.line)),
        sampling_(texture_.sampling),
        channels_(channels_of(texture_)) {
    if (!grid_.kernel.is_opencl) return;
    sampling_ = sampling_of(input(TexelAccess::sampler, std::countr_zero(lanes)));
    sampling_.border_bits = border_of_image(texture_);
  }

  void fetch() {
    check_kind_of_values();
    if (!texture_.gives_floats() || access_.has_whole_coordinates) sampling_.is_linear = false;
    const int count = find_taps();
    std::array<Colour, warp_lanes> sums{};
    std::array<std::array<Shadow, 4>, warp_lanes> shadows{};
    for (int tap = 0; tap < count; ++tap) {
      read_tap(
          tap, false,
          [&](int lane, const Colour& colour) {
            for (std::size_t i = 0; i < colour.size(); ++i) {
              const float sum =
                  std::bit_cast<float>(sums[lane][i]) + taps_[lane].all[tap].weight * std::bit_cast<float>(colour[i]);
              sums[lane][i] = count == 1 ? colour[i] : std::bit_cast<Word>(sum);
            }
          },
          [&](int lane, int channel, Origin origin) {
            Shadow& shadow = shadows[lane][channel];
            shadow = {~Word{0}, warp_.block().origins().join(shadow.origin, origin)};
          });
    }
    for (std::size_t i = 0; i < access_.results.size(); ++i)
      for_each_lane(lanes_, [&](int lane) { give(i, lane, sums[lane][i], shadows[lane][i]); });
  }

  /// From the lower left texel on, against the clock.
  void gather() {
    constexpr std::array order{2, 3, 1, 0};
    sampling_.is_linear = true;
    static_cast<void>(find_taps());
    for (std::size_t i = 0; i < order.size(); ++i) {
      read_tap(
          order[i], true, [&](int lane, const Colour& colour) { give(i, lane, colour[access_.choice]); },
          [&](int lane, int channel, Origin origin) {
            if (channel == access_.choice) warp_.shadows().set(access_.results[i], lane, {~Word{0}, origin});
          });
    }
  }

  void write() {
    check_kind_of_values();
    sampling_ = sampling_of(0);
    static_cast<void>(find_taps());
    const Site& site = site_for_texels();
    const Lanes inside = place_tap(site, 0, true, "wrote");
    for_each_lane(inside, [&](int lane) {
      Colour colour{};
      for (std::size_t i = 0; i < colour.size(); ++i) colour[i] = warp_.cells<Word>(access_.stored[i])[lane];
      Colour words{};
      put_colour(texture_, colour, reinterpret_cast<std::byte*>(words.data()));
      for (int i = 0; i < site.count; ++i) {
        warp_.cells<Word>(site.elements[i])[lane] = words[i];
        warp_.shadows().define(site.elements[i], 1U << lane);
      }
    });
    for (std::size_t i = 0; i < channels_.size(); ++i) {
      if (channels_[i] >= 0) report_use(warp_, access_.stored[i], inside, {ValueUse::global_memory, access_.line});
    }
    access(site, inside, [&](int lane, std::byte* texel) {
      for (int i = 0; i < site.count; ++i)
        std::memcpy(texel + i * sizeof(Word), &warp_.cells<Word>(site.elements[i])[lane], site.element_bytes());
    });
  }

  /// x counts bytes here.
  void place_in_surface() {
    const Int64 size = access_.choice;
    const Dim3 last{texture_.row_bytes() - size, texture_.size[1] - 1, texture_.size[2] - 1};
    for_each_lane(lanes_, [&](int lane) {
      Dim3 at = whole_coordinates(lane);
      if (has_layers(access_.shape)) at[2] = input(TexelAccess::layer, lane);
      bool inside = true;
      for (int axis = 0; axis < 3; ++axis) {
        if (access_.border == AddressMode::clamp) at[axis] = std::max<Int64>(std::min(at[axis], last[axis]), 0);
        inside = inside && at[axis] >= 0 && at[axis] <= last[axis];
      }
      if (!inside && access_.border == AddressMode::none)
        throw Crash{warp_.witness(1U << lane, access_.line),
                    fmt::format("it reached byte {} of row {}, slice {}, in a surface of {} B × {} × {}", at[0], at[1],
                                at[2], texture_.row_bytes(), texture_.size[1], texture_.size[2])};
      warp_.cells<Address>(access_.results[0])[lane] =
          inside ? texture_.address + texture_.offset_of({0, at[1], at[2]}) + at[0] : 0;
      warp_.shadows().define(access_.results[0], 1U << lane);
      give(1, lane, inside ? 1 : 0);
    });
  }

  void answer() {
    const ImageFormat format = image_format_of(texture_);
    const auto property = static_cast<TextureProperty>(access_.choice);
    const Word value = property == TextureProperty::channel_order  ? format.channel_order
                       : property == TextureProperty::channel_type ? format.channel_type
                                                                   : static_cast<Word>(texture_.size[access_.choice]);
    for_each_lane(lanes_, [&](int lane) { give(0, lane, value); });
  }

 private:
  [[nodiscard]] Word input(int which, int lane) const { return warp_.cells<Word>(access_.inputs[which])[lane]; }

  [[nodiscard]] Dim3 whole_coordinates(int lane) const {
    const auto along = [&](int which) { return Int64{static_cast<std::int32_t>(input(which, lane))}; };
    return {along(TexelAccess::x), along(TexelAccess::y), along(TexelAccess::z)};
  }

  void give(std::size_t result, int lane, Word value, Shadow shadow = {}) {
    warp_.cells<Word>(access_.results[result])[lane] = value;
    warp_.shadows().set(access_.results[result], lane, shadow);
  }

  /// CUDA hands over the bits as they are.
  void check_kind_of_values() const {
    if (!grid_.kernel.is_opencl || access_.takes_floats == texture_.gives_floats()) return;
    throw Crash{warp_.witness(lanes_, access_.line),
                fmt::format("it takes {} for an image of {}{}, which OpenCL leaves undefined",
                            access_.takes_floats ? "floats" : "integers", texture_.is_normalized ? "normalised " : "",
                            name_of(texture_.type))};
  }

  /// In OpenCL a layer is a coordinate like the others.
  [[nodiscard]] Int64 layer_of(int lane) const {
    const Word bits = input(TexelAccess::layer, lane);
    if (!grid_.kernel.is_opencl) return bits;
    if (access_.has_whole_coordinates) return static_cast<std::int32_t>(bits);
    return std::llrint(std::fmin(std::fmax(std::bit_cast<float>(bits), 0.0F), 0x1p31F));
  }

  /// Returns how many each lane has.
  int find_taps() {
    const Lookup lookup{texture_, sampling_, access_.shape, grid_.kernel.is_opencl};
    for_each_lane(lanes_, [&](int lane) {
      const auto along = [&](int which) { return std::bit_cast<float>(input(which, lane)); };
      if (access_.has_whole_coordinates) {
        taps_[lane].all[0] = {lookup.texel_at(whole_coordinates(lane), layer_of(lane)), 1};
        taps_[lane].count = 1;
      } else {
        lookup.find_taps({along(TexelAccess::x), along(TexelAccess::y), along(TexelAccess::z)}, layer_of(lane),
                         taps_[lane]);
      }
    });
    return taps_[std::countr_zero(lanes_)].count;
  }

  [[nodiscard]] const Site& site_for_texels() const {
    return grid_.kernel.sites[access_.first_site + std::countr_zero(static_cast<unsigned>(texture_.type.size_bytes()))];
  }

  /// Sets the site's addresses, and returns the lanes that have a texel to access.
  Lanes place_tap(const Site& site, int number, bool even_without_weight, const char* verb) {
    Lanes inside = 0;
    for_each_lane(lanes_, [&](int lane) {
      const Tap& tap = taps_[lane].all[number];
      if (tap.weight == 0 && !even_without_weight) return;
      if (has_texel(texture_, tap.texel)) {
        warp_.cells<Address>(site.address)[lane] = texture_.address + texture_.offset_of(tap.texel);
        inside |= 1U << lane;
      } else if (sampling_.address[0] == AddressMode::none) {
        report_stray(site, lane, tap.texel, verb);
      }
    });
    warp_.shadows().define(site.address, inside);
    return inside;
  }

  void report_stray(const Site& site, int lane, const Dim3& texel, const char* verb) {
    const int axes = texture_.size[2] > 1 ? 3 : dimensions_of(access_.shape);
    grid_.report(
        site.kind == AccessKind::load ? FaultKind::read : FaultKind::write, warp_.witness(1U << lane, access_.line),
        fmt::format("the kernel {} texel ({}) of an image of {}", verb, fmt::join(std::span(texel).first(axes), ", "),
                    fmt::join(std::span(texture_.size).first(axes), " × ")));
  }

  template <class Move>
  void access(const Site& site, Lanes lanes, Move move) {
    if (lanes == 0) return;
    const Op op{.result = site.elements[0], .extra = static_cast<int>(&site - grid_.kernel.sites.data())};
    warp_.block().memory().access(op, warp_, lanes, [&](const Site&, const Targets& targets) {
      for_each_lane(lanes, [&](int lane) { move(lane, targets[lane]); });
    });
  }

  /// Gives each lane's colour to `take`, and then each of its undefined channels to `doubt`.
  template <class Take, class Doubt>
  void read_tap(int number, bool even_without_weight, Take take, Doubt doubt) {
    const Site& site = site_for_texels();
    const Lanes inside = place_tap(site, number, even_without_weight, "read");
    for_each_lane(lanes_ & ~inside, [&](int lane) {
      if (even_without_weight || taps_[lane].all[number].weight != 0) take(lane, sampling_.border_bits);
    });
    access(site, inside, [&](int lane, const std::byte* texel) { take(lane, colour_in(texture_, channels_, texel)); });
    if (!warp_.shadows().is_on()) return;
    const Int64 bits = 8 * texture_.type.scalar_bytes();
    for (int i = 0; i < std::ssize(channels_); ++i) {
      if (channels_[i] < 0) continue;
      const Int64 first = channels_[i] * bits;
      const Slot word = site.elements[first / 32];
      for_each_lane(inside & warp_.shadows().lanes(word), [&](int lane) {
        const Shadow shadow = warp_.shadows().get(word, lane);
        if ((shadow.bits & bits_between(first % 32, first % 32 + bits)) != 0) doubt(lane, i, shadow.origin);
      });
    }
  }

  const TexelAccess& access_;
  Warp& warp_;
  Lanes lanes_;
  Grid& grid_;
  const Texture& texture_;
  Sampling sampling_;
  std::array<int, 4> channels_;
  std::array<Taps, warp_lanes> taps_;
};

void for_each_request(const Op& op, Warp& warp, Lanes lanes, void (TexelRequest::*work)()) {
  const TexelAccess& access = warp.block().grid().kernel.texel_accesses[op.extra];
  for (const Slot input : access.inputs) report_use(warp, input, lanes, {ValueUse::address, access.line});
  const Word* handles = warp.cells<Word>(access.inputs[TexelAccess::handle]);
  const Word* samplers = warp.cells<Word>(access.inputs[TexelAccess::sampler]);
  while (lanes != 0) {
    const int first = std::countr_zero(lanes);
    Lanes alike = 0;
    for_each_lane(lanes, [&](int lane) {
      alike |= Lanes{handles[lane] == handles[first] && samplers[lane] == samplers[first]} << lane;
    });
    TexelRequest request(access, warp, alike);
    (request.*work)();
    lanes &= ~alike;
  }
}

}  // namespace

void run_fetch(const Op& op, Warp& warp, Lanes lanes) { for_each_request(op, warp, lanes, &TexelRequest::fetch); }
void run_gather(const Op& op, Warp& warp, Lanes lanes) { for_each_request(op, warp, lanes, &TexelRequest::gather); }
void run_image_write(const Op& op, Warp& warp, Lanes lanes) { for_each_request(op, warp, lanes, &TexelRequest::write); }
void run_place_in_surface(const Op& op, Warp& warp, Lanes lanes) {
  for_each_request(op, warp, lanes, &TexelRequest::place_in_surface);
}
void run_query(const Op& op, Warp& warp, Lanes lanes) { for_each_request(op, warp, lanes, &TexelRequest::answer); }

}  // namespace bufscope::sim
