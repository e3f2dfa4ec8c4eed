#include <iostream>

#include "app/commands.hpp"
#include "core/arrays/export.hpp"
#include "core/dumps/dump_report.hpp"

namespace bufscope {
namespace {

std::optional<Int64> whole_option(const char* name, const std::string& text, Int64 least, Int64 most) {
  if (text.empty()) return std::nullopt;
  return in_field(name, [&] { return parse_whole(text, least, most); });
}

std::map<int, Int64> by_plane(const char* name, const std::vector<std::string>& items) {
  std::map<int, Int64> values;
  for (const std::string& item : items) {
    const std::vector<std::string> parts = split(item, "=");
    if (parts.size() != 2) refuse("{} {} is not PLANE=BYTES, such as 1=2304", name, item);
    values[static_cast<int>(*whole_option(name, parts[0], 0, 2))] =
        *whole_option(name, parts[1], 0, max_allocation_bytes);
  }
  return values;
}

DumpRequest request_in(const InspectOptions& given) {
  DumpRequest request{.width = whole_option("--width", given.width, 1, max_side),
                      .height = whole_option("--height", given.height, 1, max_side),
                      .offset_bytes = whole_option("--offset", given.offset, 0, max_allocation_bytes),
                      .rows = whole_option("--rows", given.rows, 1, max_side),
                      .plane_pitches = by_plane("--plane-pitch", given.plane_pitches),
                      .plane_offsets = by_plane("--plane-offset", given.plane_offsets),
                      .frame = whole_option("--frame", given.frame, 0, max_allocation_bytes).value_or(0),
                      .matrix = given.matrix};
  if (!given.type.empty()) request.type = in_field("--type", [&] { return parse_element_type(given.type); });
  if (!given.byte_order.empty()) request.big_endian = given.byte_order == "big";
  if (!given.format.empty()) {
    std::vector<std::string> names;
    for (const PixelFormat& format : pixel_formats()) names.emplace_back(format.names.front());
    request.format = find_pixel_format(given.format);
    if (request.format == nullptr) refuse("--format {} is not one of {}", given.format, join(names));
    if (request.type && request.type->scalar != request.first_type().scalar)
      refuse("--format {} has {} elements, not {}", given.format, name_of(request.first_type()), given.type);
  }
  if (given.pitch.empty()) return request;
  const PitchPolicy pitch = in_field("--pitch", [&] { return parse_pitch_policy(given.pitch); });
  if (pitch.kind == PitchPolicy::Kind::native)
    refuse("--pitch native needs a device. Give bytes, tight, align:N or pad:N");
  if (pitch.kind != PitchPolicy::Kind::bytes && (!request.width || (!request.type && request.format == nullptr)))
    refuse("--pitch {} needs both --width and --type, or --width and --format", given.pitch);
  request.pitch_bytes = pitch.pitch_for(pitch.kind == PitchPolicy::Kind::bytes ? 0 : request.row_bytes(), 1);
  return request;
}

/// Turns a place in stacked frames of `region` into one in a frame, and returns that frame's number.
Int64 unstack(Index<2>& at, const Region& region, Int64 first_frame) {
  const Int64 frame = first_frame + at[0] / region.extent[0];
  at = region.origin + Index<2>(at[0] % region.extent[0], at[1]);
  return frame;
}

/// One plane, or without one all of them together.
void compare_with(const Dump& dump, std::optional<Int64> plane, const Options& options, Inspection& inspection) {
  const InspectOptions& given = options.inspect;
  DumpRequest like = dump.like(given.compare);
  if (!given.compare_pitch.empty())
    like.pitch_bytes = whole_option("--compare-pitch", given.compare_pitch, 1, max_allocation_bytes);
  if (!given.compare_offset.empty())
    like.offset_bytes = whole_option("--compare-offset", given.compare_offset, 0, max_allocation_bytes);
  const Dump other = open_reference(given.compare, like);
  inspection.reference = fmt::format("{}: {}", other.path.filename().string(), describe_geometry(other));
  const Int64 frames = inspection.frames_read;
  if (given.frame.empty() && other.geometry.frames != frames)
    refuse("{} has {}, but {} has {}, read as {}. Choose one with --frame", options.file, counted(frames, "frame"),
           given.compare, other.geometry.frames, describe_geometry(other));
  const Int64 other_frame = other.geometry.frames == 1 ? 0 : dump.request.frame;
  if (other_frame >= other.geometry.frames) refuse("{} has no frame {}", given.compare, other_frame);

  // A picture or an array holds colours, not planes.
  const bool colours = !plane && !other.raw;
  const Int64 first = colours ? std::ssize(dump.buffers) - 1 : plane.value_or(0);
  const Tolerance tolerance{amount_of("--tolerance", given.tolerance, "", true)};
  Differences& all = inspection.differences.emplace();
  for (Int64 k = first; k <= (plane || colours ? first : std::ssize(dump.geometry.planes) - 1); ++k) {
    const Int64 other_k = std::min(k, std::ssize(other.buffers) - 1);
    const Layout& own = dump.buffers[k].layout;
    const Layout& wanted = other.buffers[other_k].layout;
    check_comparable(options.file, {own.extent, own.type}, given.compare, {wanted.extent, wanted.type});
    const Region whole{{}, own.extent};
    Differences found =
        compare_arrays(*dump.frames_of(k, whole, dump.request.frame, frames),
                       *other.frames_of(other_k, whole, other_frame, frames), tolerance, [](Index<2>) {});
    all.compared += found.compared;
    all.count += found.count;
    all.largest_error = std::max(all.largest_error, found.largest_error);
    if (!found.first) continue;
    const Int64 frame = unstack(*found.first, whole, dump.request.frame);
    if (all.first && frame >= inspection.differing_frame) continue;
    all.first = found.first;
    inspection.differing_frame = frame;
    all.first_values = found.first_values + (dump.buffers.size() > 1 ? ", in " + dump.buffers[k].name : "") +
                       (frames > 1 ? fmt::format(", in frame {}", frame) : "");
  }
}

}  // namespace

ExitStatus inspect_command(const Options& options) {
  const InspectOptions& given = options.inspect;
  if (!options.output.empty()) check_output(options.output, {options.file, given.compare}, "--export");
  if (!given.recording.empty()) check_output(given.recording, {options.file, given.compare, options.output});
  const Dump dump = open_dump(options.file, request_in(given));
  const std::optional<Int64> plane = whole_option("--plane", given.plane, 0, std::ssize(dump.geometry.planes) - 1);
  Inspection inspection{.plane = static_cast<std::size_t>(plane.value_or(0)), .searched = !given.find.empty()};
  const DumpBuffer& buffer = dump.buffers[inspection.plane];
  const Region region = parse_region(given.region, buffer.layout).value_or(Region{{}, buffer.layout.extent});
  if (given.frame.empty()) inspection.frames_read = dump.geometry.frames;
  if (inspection.searched) {
    const std::optional<Number> value = parse_number(given.find);
    if (!value) refuse("--find {} is not a number, nan or inf", given.find);
    const auto frames = dump.frames_of(inspection.plane, region, dump.request.frame, inspection.frames_read);
    inspection.found = find_value(*frames, {{}, frames->shape().extent}, {}, *value, {});
    if (inspection.found) inspection.found_frame = unstack(*inspection.found, region, dump.request.frame);
  }
  if (!given.compare.empty()) compare_with(dump, plane, options, inspection);
  inspection.statistics = statistics_of(*buffer.elements(), region);
  if (!options.output.empty())
    export_with_note(*(plane ? buffer : dump.buffers.back()).elements(), export_format_of(options.output), options);
  if (!given.recording.empty()) dump.recording()->save(given.recording);
  std::cout << (options.json ? inspection_json(dump, inspection) : inspection_text(dump, inspection));
  return inspection.differences && inspection.differences->count > 0 ? found_errors : nothing_wrong;
}

}  // namespace bufscope
