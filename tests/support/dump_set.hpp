#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

#include "core/arrays/array_file.hpp"
#include "core/geometry/layout.hpp"
#include "core/geometry/scalar_value.hpp"

namespace bufscope::test {

struct MadeDump {
  Layout layout;
  Bytes bytes;
  std::string description;
};

/// Seeded dumps of numeric fields and of photographs, with every kind of padding.
class DumpMaker {
 public:
  /// Without photographs it makes only fields.
  DumpMaker(unsigned seed, const std::vector<Path>& photographs) : random_(seed) {
    for (const Path& path : photographs) {
      const std::unique_ptr<ArrayFile> file = open_array(path);
      photographs_.push_back({file->shape(), Bytes(file->shape().extent.size() * file->shape().type.size_bytes())});
      file->read(0, photographs_.back().pixels);
    }
  }

  MadeDump next(double most_width = 4096) {
    const auto width = std::lround(17 * std::pow(most_width / 17, share()));
    const bool photograph = !photographs_.empty() && pick(2) == 0;
    const std::vector<const char*> types = photograph ? std::vector{"u8", "u8x3", "u8x3", "u8x4", "u16", "f32"}
                                                      : std::vector{"f32", "f32", "f64", "u16", "u8", "f32x3", "i32"};
    MadeDump dump{{0, Extent<2>(32 + pick(400), width), parse_element_type(types[pick(std::ssize(types))])}};
    Layout& layout = dump.layout;
    const Int64 row = layout.row_bytes();
    layout.pitch_bytes = std::array{row, round_up(row, 32 << pick(5)), round_up(row, 32 << pick(5)),
                                    row + (1 + pick(24)) * layout.type.size_bytes(), row + 1 + pick(200)}[pick(5)];
    const Int64 padding = pick(4);
    dump.bytes.assign(layout.size_bytes(), std::byte{static_cast<unsigned char>(padding == 0 ? 0 : 0xCD)});
    if (padding == 2) std::ranges::generate(dump.bytes, [&] { return static_cast<std::byte>(random_()); });
    if (padding == 3)
      paint(dump.bytes,
            {0, Extent<2>(layout.height(), layout.pitch_bytes / layout.type.size_bytes()), layout.type,
             layout.pitch_bytes},
            photograph);
    paint(dump.bytes, layout, photograph);
    if (pick(4) == 0) dump.bytes.resize(layout.end_bytes());
    dump.description = fmt::format("{} {}, padded with {}", photograph ? "photograph" : "field", describe(layout),
                                   std::array{"zeros", "a constant", "noise", "an older picture"}[padding]);
    return dump;
  }

 private:
  struct Photograph {
    ArrayShape shape;
    Bytes pixels;
  };

  /// From 0 to 1, for a row, a column and a channel.
  using Source = std::function<double(double, double, int)>;

  Int64 pick(Int64 count) { return static_cast<Int64>(random_() % count); }
  double share() { return static_cast<double>(random_()) / 4294967296.0; }

  /// A part at its own scale, or shrunk, or stretched if it is too narrow.
  Source photograph_source(Extent<2> extent) {
    const Photograph& photo = photographs_[pick(std::ssize(photographs_))];
    const double most = std::min(static_cast<double>(photo.shape.extent[1] - 2) / static_cast<double>(extent[1]),
                                 static_cast<double>(photo.shape.extent[0] - 2) / static_cast<double>(extent[0]));
    const double scale = pick(2) == 0 ? std::min(most, 1.0) : most;
    const double top = std::floor(
        share() * (static_cast<double>(photo.shape.extent[0] - 2) - scale * static_cast<double>(extent[0])) + 1e-6);
    const double left = std::floor(
        share() * (static_cast<double>(photo.shape.extent[1] - 2) - scale * static_cast<double>(extent[1])) + 1e-6);
    return [=, &photo](double y, double x, int channel) {
      const double column = left + x * scale;
      const auto at = [&](Int64 more) {
        return static_cast<double>(photo.pixels[(static_cast<Int64>(top + y * scale) * photo.shape.extent[1] +
                                                 static_cast<Int64>(column) + more) *
                                                    photo.shape.type.channels +
                                                channel % photo.shape.type.channels]);
      };
      return channel == 3 ? 1 : std::lerp(at(0), at(1), column - std::floor(column)) / 255;
    };
  }

  /// Waves in any direction and a blob, with more or less noise.
  Source field_source(Extent<2> extent) {
    std::vector<std::array<double, 3>> waves(1 + pick(4));
    const double size = std::min(static_cast<double>(extent[1]), 300.0) * (0.05 + share());
    for (auto& wave : waves) wave = {(share() - 0.5) * 6 / size, (share() - 0.5) * 6 / size, share() * 6};
    const std::array centre{share() * static_cast<double>(extent[0]), share() * static_cast<double>(extent[1])};
    return [=, this, noise = std::array{0.0, 0.002, 0.02}[pick(3)]](double y, double x, int channel) {
      double sum = 0;
      for (const auto& wave : waves)
        sum += std::sin(wave[0] * y + wave[1] * x + wave[2] + channel) / static_cast<double>(waves.size());
      return 0.35 + 0.3 * sum + 0.3 * std::exp(-std::pow(std::hypot(y - centre[0], x - centre[1]) / size, 2)) +
             noise * share();
    };
  }

  void paint(Bytes& bytes, const Layout& layout, bool photograph) {
    const Source source = photograph ? photograph_source(layout.extent) : field_source(layout.extent);
    const Scalar scalar = layout.type.scalar;
    const double top = scalar == Scalar::u8 ? 255
                       : is_integer(scalar) ? std::array{4095, 65535}[pick(2)]
                                            : std::array{1, 255}[pick(2)];
    const double shift = is_integer(scalar) || photograph ? 0 : static_cast<double>(pick(2)) * 0.4;
    for (Int64 y = 0; y < layout.height(); ++y) {
      for (Int64 i = 0; i < layout.width() * layout.type.channels; ++i) {
        const Int64 x = i / layout.type.channels;
        write_nearest(
            scalar,
            top * (source(static_cast<double>(y), static_cast<double>(x), static_cast<int>(i % layout.type.channels)) -
                   shift),
            &bytes[y * layout.pitch_bytes + i * layout.type.scalar_bytes()]);
      }
    }
  }

  std::mt19937 random_;
  std::vector<Photograph> photographs_;
};

inline void save_bytes(const Path& path, ByteView bytes) { File::create(path).write_at(0, bytes); }

}  // namespace bufscope::test
