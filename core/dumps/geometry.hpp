// Where a raw file's frames and planes lie.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/dumps/pixel_formats.hpp"

namespace bufscope {

/// What is known of a raw file. The rest is guessed, or follows from its size.
struct DumpRequest {
  std::optional<ElementType> type;
  const PixelFormat* format = nullptr;  ///< It takes the place of `type`.
  std::optional<bool> big_endian;
  std::optional<Int64> width;
  std::optional<Int64> height;
  std::optional<Int64> pitch_bytes;
  std::optional<Int64> offset_bytes;
  std::optional<Int64> rows;           ///< Of the first plane, with those that pad its height.
  std::map<int, Int64> plane_pitches;  ///< This and the offsets are for the planes after the first.
  std::map<int, Int64> plane_offsets;  ///< From the frame's start.
  Int64 frame = 0;
  std::string matrix{colour_matrices.front()};
  bool ignores_name = false;  ///< The sizes in the file's name are no hint.
  bool is_volume = false;     ///< `height` has the rows of all slices. Only a .npy file tells them apart.

  bool operator==(const DumpRequest&) const = default;

  [[nodiscard]] ElementType first_type() const {
    return format != nullptr ? format->planes.front().type : type.value();
  }
  /// Of the first plane, for a request with a width.
  [[nodiscard]] Int64 row_bytes() const {
    return (format != nullptr ? format->extent_of(0, Extent<2>(1, *width))[1] : *width) * first_type().size_bytes();
  }
  /// Takes from `hints` what it lacks.
  void add(const DumpRequest& hints);
};

struct Plane {
  std::string name;
  Layout layout;  ///< Its offset counts from the file's start, in the first frame.
  Int64 rows = 0;
};

struct DumpGeometry {
  std::vector<Plane> planes;
  Extent<2> picture;
  Int64 file_bytes = 0;
  Int64 frame_bytes = 0;
  Int64 frames = 0;
  Int64 leftover_bytes = 0;  ///< After the last whole frame. Its last row may lack its padding.
};

/// For a request with a type, a width and a pitch. Without a height it takes all the rows that fit.
/// Throws InputError with both sizes and the nearest geometries that fit.
[[nodiscard]] DumpGeometry lay_out_dump(const DumpRequest& request, Int64 file_bytes);

/// The usual padded height with which whole frames fill the file, or else the height itself.
[[nodiscard]] Int64 likely_rows(DumpRequest request, Int64 file_bytes);

/// For a request with a type, a width, a height and a pitch.
[[nodiscard]] Int64 frame_bytes_of(const DumpRequest& request);

/// Whether the file ends with its first frame, with or without the last row's padding.
[[nodiscard]] bool fills_exactly(DumpRequest request, Int64 file_bytes);

}  // namespace bufscope
