#include "core/dumps/geometry.hpp"

#include <algorithm>

#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

/// One frame, whether or not the file has room for it. Throws InputError past the limits.
DumpGeometry one_frame(const DumpRequest& request) {
  const PixelFormat plain{{}, {{"data", request.first_type()}}, {}, false};
  const PixelFormat& format = request.format != nullptr ? *request.format : plain;
  const Int64 offset = request.offset_bytes.value_or(0);
  DumpGeometry geometry{.picture = Extent<2>(*request.height, *request.width)};
  const Int64 rows = request.rows.value_or(*request.height);
  if (rows < *request.height) refuse("rows is {}, which is less than the height of {}", rows, *request.height);
  Int64 next = 0;
  for (int k = 0; k < std::ssize(format.planes); ++k) {
    const PlaneForm& form = format.planes[k];
    Layout layout{offset + (request.plane_offsets.contains(k) ? request.plane_offsets.at(k) : next),
                  format.extent_of(k, geometry.picture), form.type, *request.pitch_bytes};
    if (k > 0) {
      const Int64 usual = ceil_div(*request.pitch_bytes * form.type.channels, form.across);
      layout.pitch_bytes =
          request.plane_pitches.contains(k) ? request.plane_pitches.at(k) : std::max(usual, layout.row_bytes());
    }
    Layout padded = layout;
    padded.extent[0] = ceil_div(rows, form.down);
    try {
      check_layout(padded);
    } catch (const InputError& error) {
      refuse("{}{}", k > 0 ? fmt::format("plane {}, ", k) : "", error.what());
    }
    geometry.planes.push_back({std::string(form.name), layout, padded.height()});
    next = layout.offset_bytes - offset + padded.size_bytes();
    geometry.frame_bytes = std::max(geometry.frame_bytes, next);
  }
  return geometry;
}

Int64 bytes_needed(const DumpGeometry& geometry) {
  return std::ranges::max(geometry.planes, {}, [](const Plane& plane) { return plane.layout.end_bytes(); })
      .layout.end_bytes();
}

/// The greatest value from `least` to `most` that fits when `set` puts it into the request.
std::optional<Int64> most_that_fits(const DumpRequest& request, Int64 file_bytes, Int64 least, Int64 most,
                                    void (*set)(DumpRequest&, Int64)) {
  const auto fits = [&](Int64 value) {
    DumpRequest tried = request;
    set(tried, value);
    try {
      return bytes_needed(one_frame(tried)) <= file_bytes;
    } catch (const InputError&) {
      return false;
    }
  };
  if (least > most || !fits(least)) return std::nullopt;
  while (least < most) {
    const Int64 middle = most - (most - least) / 2;
    if (fits(middle)) {
      least = middle;
    } else {
      most = middle - 1;
    }
  }
  return least;
}

void set_height(DumpRequest& request, Int64 height) {
  request.height = height;
  request.rows.reset();
}

[[noreturn]] void refuse_misfit(const DumpRequest& request, const DumpGeometry& geometry) {
  std::vector<std::string> nearest;
  const auto offer = [&](const char* what, Int64 least, Int64 most, void (*set)(DumpRequest&, Int64)) {
    const std::optional<Int64> value = most_that_fits(request, geometry.file_bytes, least, most, set);
    if (value) nearest.push_back(fmt::format(fmt::runtime(what), *value));
    return value.has_value();
  };
  const Layout& first = geometry.planes.front().layout;
  offer("height {}", 1, *request.height, set_height);
  if (!offer("pitch {}", first.row_bytes(), first.pitch_bytes,
             [](DumpRequest& tried, Int64 pitch) { tried.pitch_bytes = pitch; })) {
    offer("width {} without padding", 1, first.width(), [](DumpRequest& tried, Int64 width) {
      tried.width = width;
      tried.pitch_bytes = tried.row_bytes();
    });
  }
  offer("offset {}", 0, request.offset_bytes.value_or(0),
        [](DumpRequest& tried, Int64 offset) { tried.offset_bytes = offset; });
  refuse("{} {} at pitch {} B from offset {} needs {} B, and the file has {} B{}", describe(geometry.picture),
         request.format != nullptr ? std::string(request.format->names.front()) : name_of(first.type),
         first.pitch_bytes, first.offset_bytes, bytes_needed(geometry), geometry.file_bytes,
         nearest.empty() ? "" : ". The nearest that fit: " + join(nearest, "; or "));
}

}  // namespace

void DumpRequest::add(const DumpRequest& hints) {
  if (!type && format == nullptr) {
    type = hints.type;
    format = hints.format;
  }
  if (!big_endian) big_endian = hints.big_endian;
  for (const auto member : {&DumpRequest::width, &DumpRequest::height, &DumpRequest::pitch_bytes,
                            &DumpRequest::offset_bytes, &DumpRequest::rows}) {
    if (!(this->*member)) this->*member = hints.*member;
  }
}

DumpGeometry lay_out_dump(const DumpRequest& request, Int64 file_bytes) {
  const Int64 plane_count = request.format != nullptr ? std::ssize(request.format->planes) : 1;
  for (const auto* given : {&request.plane_pitches, &request.plane_offsets}) {
    if (!given->empty() && (given->begin()->first < 1 || given->rbegin()->first >= plane_count))
      refuse("only the planes after the first have a pitch and an offset of their own, and there {}",
             plane_count == 1   ? "are none"
             : plane_count == 2 ? "is plane 1"
                                : "are planes 1 and 2");
  }
  DumpRequest whole = request;
  if (!whole.height)
    whole.height = whole.rows ? whole.rows : most_that_fits(whole, file_bytes, 1, max_side, set_height).value_or(1);
  DumpGeometry geometry = one_frame(whole);
  geometry.file_bytes = file_bytes;
  if (bytes_needed(geometry) > file_bytes) refuse_misfit(whole, geometry);
  geometry.frames = (file_bytes - bytes_needed(geometry)) / geometry.frame_bytes + 1;
  geometry.leftover_bytes =
      std::max<Int64>(file_bytes - request.offset_bytes.value_or(0) - geometry.frames * geometry.frame_bytes, 0);
  return geometry;
}

Int64 likely_rows(DumpRequest request, Int64 file_bytes) {
  for (const Int64 multiple : {1, 8, 16, 32, 64, 128, 256}) {
    request.rows = round_up(*request.height, multiple);
    if ((file_bytes - request.offset_bytes.value_or(0)) % one_frame(request).frame_bytes == 0) return *request.rows;
  }
  return *request.height;
}

Int64 frame_bytes_of(const DumpRequest& request) { return one_frame(request).frame_bytes; }

bool fills_exactly(DumpRequest request, Int64 file_bytes) {
  if (!request.height) request.height = most_that_fits(request, file_bytes, 1, max_side, set_height).value_or(1);
  const DumpGeometry frame = one_frame(request);
  return file_bytes == request.offset_bytes.value_or(0) + frame.frame_bytes || file_bytes == bytes_needed(frame);
}

}  // namespace bufscope
