#include "core/dumps/pixel_formats.hpp"

#include <algorithm>

#include "core/support/text.hpp"

namespace bufscope {
namespace {

constexpr ElementType bytes(int count) { return {Scalar::u8, count}; }

/// `places` are those of red, green, blue and perhaps alpha among a pixel's `count` bytes.
PixelFormat packed_rgb(std::vector<std::string_view> names, int count, const std::vector<int>& places) {
  PixelFormat format{std::move(names), {{"stored", bytes(count)}}, {}, false};
  for (const int place : places) format.components.push_back({0, place, count});
  return format;
}

class ColourPicture : public ArrayFile {
 public:
  ColourPicture(const PixelFormat& format, Extent<2> picture, std::vector<std::unique_ptr<ArrayFile>> planes,
                std::string_view matrix)
      : ArrayFile({picture, bytes(static_cast<int>(format.components.size()))}),
        format_(format),
        planes_(std::move(planes)),
        red_share_(matrix.starts_with("709") ? 0.2126F : 0.299F),
        blue_share_(matrix.starts_with("709") ? 0.0722F : 0.114F),
        full_range_(matrix.ends_with("full")) {}

  void read(Int64 first, ByteSpan into) override {
    const Int64 width = shape().extent[1];
    const Int64 channels = shape().type.channels;
    while (!into.empty()) {
      const Int64 count = std::min(std::ssize(into) / channels, width - first % width);
      convert(first / width, first % width, count, into.data());
      first += count;
      into = into.subspan(count * channels);
    }
  }

 private:
  /// From 0 to 255, for `count` pixels of row `y` from `x` on.
  void read_component(const Component& component, Int64 y, Int64 x, Int64 count, std::vector<float>& values) {
    ArrayFile& plane = *planes_[component.plane];
    const ElementType type = plane.shape().type;
    const auto scalar_of = [&](Int64 pixel) { return component.first + pixel / component.pixels * component.step; };
    const Int64 left = scalar_of(x) / type.channels;
    stored_.resize((scalar_of(x + count - 1) / type.channels - left + 1) * type.size_bytes());
    plane.read(y / format_.planes[component.plane].down * plane.shape().extent[1] + left, stored_);
    values.resize(count);
    for (Int64 i = 0; i < count; ++i) {
      const Int64 at = scalar_of(x + i) - left * type.channels;
      values[i] = type.scalar == Scalar::u8 ? static_cast<float>(stored_[at])
                                            : static_cast<float>(load<std::uint16_t>(&stored_[2 * at])) / 256;
    }
  }

  void convert(Int64 y, Int64 x, Int64 count, std::byte* to) {
    const std::size_t channels = format_.components.size();
    for (std::size_t c = 0; c < channels; ++c) read_component(format_.components[c], y, x, count, values_[c]);
    for (Int64 i = 0; i < count; ++i) {
      if (format_.yuv) to_rgb(values_[0][i], values_[1][i], values_[2][i]);
      for (std::size_t c = 0; c < channels; ++c)
        *to++ = static_cast<std::byte>(std::clamp(values_[c][i] + 0.5F, 0.0F, 255.0F));
    }
  }

  void to_rgb(float& y_red, float& u_green, float& v_blue) const {
    const float luma = full_range_ ? y_red : (y_red - 16) * (255.0F / 219);
    const float chroma_scale = full_range_ ? 2 : 2 * 255.0F / 224;
    y_red = luma + (1 - red_share_) * chroma_scale * (v_blue - 128);
    v_blue = luma + (1 - blue_share_) * chroma_scale * (u_green - 128);
    u_green = (luma - red_share_ * y_red - blue_share_ * v_blue) / (1 - red_share_ - blue_share_);
  }

  const PixelFormat& format_;
  std::vector<std::unique_ptr<ArrayFile>> planes_;
  float red_share_;
  float blue_share_;
  bool full_range_;
  Bytes stored_;
  std::array<std::vector<float>, 4> values_;
};

}  // namespace

Extent<2> PixelFormat::extent_of(std::size_t plane, Extent<2> picture) const {
  const Int64 width = planes.size() == 1 && yuv ? round_up(picture[1], 2) : ceil_div(picture[1], planes[plane].across);
  return Extent<2>(ceil_div(picture[0], planes[plane].down), width);
}

const std::vector<PixelFormat>& pixel_formats() {
  static const PlaneForm luma{"Y", bytes(1)};
  static const std::vector<PixelFormat> formats{
      {{"nv12"}, {luma, {"UV", bytes(2), 2, 2}}, {{0}, {1, 0, 2, 2}, {1, 1, 2, 2}}},
      {{"nv21"}, {luma, {"VU", bytes(2), 2, 2}}, {{0}, {1, 1, 2, 2}, {1, 0, 2, 2}}},
      {{"nv24"}, {luma, {"UV", bytes(2)}}, {{0}, {1, 0, 2}, {1, 1, 2}}},
      {{"i420", "yuv420p", "yu12", "iyuv"},
       {luma, {"U", bytes(1), 2, 2}, {"V", bytes(1), 2, 2}},
       {{0}, {1, 0, 1, 2}, {2, 0, 1, 2}}},
      {{"p010", "p010le"}, {{"Y", {Scalar::u16}}, {"UV", {Scalar::u16, 2}, 2, 2}}, {{0}, {1, 0, 2, 2}, {1, 1, 2, 2}}},
      {{"yuyv", "yuyv422", "yuy2"}, {{"stored", bytes(2)}}, {{0, 0, 2}, {0, 1, 4, 2}, {0, 3, 4, 2}}},
      {{"uyvy", "uyvy422"}, {{"stored", bytes(2)}}, {{0, 1, 2}, {0, 0, 4, 2}, {0, 2, 4, 2}}},
      packed_rgb({"rgb", "rgb24", "rgb888"}, 3, {0, 1, 2}),
      packed_rgb({"bgr", "bgr24", "bgr888"}, 3, {2, 1, 0}),
      packed_rgb({"rgba"}, 4, {0, 1, 2, 3}),
      packed_rgb({"bgra"}, 4, {2, 1, 0, 3}),
      packed_rgb({"argb"}, 4, {1, 2, 3, 0}),
      packed_rgb({"abgr"}, 4, {3, 2, 1, 0}),
      packed_rgb({"rgb0", "rgbx"}, 4, {0, 1, 2}),
      packed_rgb({"bgr0", "bgrx"}, 4, {2, 1, 0}),
      packed_rgb({"0rgb", "xrgb"}, 4, {1, 2, 3}),
      packed_rgb({"0bgr", "xbgr"}, 4, {3, 2, 1}),
  };
  return formats;
}

const PixelFormat* find_pixel_format(std::string_view name) {
  for (const PixelFormat& format : pixel_formats()) {
    if (std::ranges::count(format.names, lower_case(name)) > 0) return &format;
  }
  return nullptr;
}

std::unique_ptr<ArrayFile> colour_picture(const PixelFormat& format, Extent<2> picture,
                                          std::vector<std::unique_ptr<ArrayFile>> planes, std::string_view matrix) {
  return std::make_unique<ColourPicture>(format, picture, std::move(planes), matrix);
}

}  // namespace bufscope
