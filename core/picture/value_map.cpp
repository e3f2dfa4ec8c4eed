#include "core/picture/value_map.hpp"

#include <cmath>

namespace bufscope {

const std::array<Rgb, 256>& value_colours() {
  static const std::array<Rgb, 256> map = [] {
    // Nine evenly spaced colours of the viridis map.
    constexpr std::array<Rgb, 9> stops{0x440154, 0x472D7B, 0x3B528B, 0x2C728E, 0x21918C,
                                       0x28AE80, 0x5EC962, 0xADDC30, 0xFDE725};
    std::array<Rgb, 256> colours{};
    for (int i = 0; i < 256; ++i) {
      const double place = i * 8 / 255.0;
      const int stop = std::min(static_cast<int>(place), 7);
      colours[i] = 0xFF000000U;
      for (const int shift : {0, 8, 16})
        colours[i] |= static_cast<Rgb>(std::lround(
                          std::lerp(stops[stop] >> shift & 255, stops[stop + 1] >> shift & 255, place - stop)))
                      << shift;
    }
    return colours;
  }();
  return map;
}

}  // namespace bufscope
