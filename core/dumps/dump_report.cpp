#include "core/dumps/dump_report.hpp"

#include <cmath>

#include "core/recording/row_json.hpp"
#include "core/support/json.hpp"

namespace bufscope {
namespace {

std::string kind_of_dump(const DumpRequest& request) {
  return (request.format != nullptr ? std::string(request.format->names.front()) : name_of(*request.type)) +
         (request.big_endian.value_or(false) && request.first_type().scalar_bytes() > 1 ? " big-endian" : "");
}

Int64 start_of(const Dump& dump, std::size_t plane) {
  return dump.geometry.planes[plane].layout.offset_bytes + dump.request.frame * dump.geometry.frame_bytes;
}

OrderedJson plane_json(const Dump& dump, std::size_t index) {
  const Plane& plane = dump.geometry.planes[index];
  const Layout& layout = plane.layout;
  return {{"name", plane.name},
          {"width", layout.width()},
          {"height", layout.height()},
          {"type", name_of(layout.type)},
          {"pitch", layout.pitch_bytes},
          {"size", layout.size_bytes()},
          {"padding_bytes", layout.padding_bytes()},
          {"offset", start_of(dump, index)},
          {"rows", plane.rows}};
}

OrderedJson statistics_json(const Statistics& statistics, Scalar scalar) {
  const auto exact = [&](Number value) {
    return statistics.finite() == 0 ? OrderedJson()
           : is_integer(scalar)     ? OrderedJson::parse(format_number(value))
                                    : OrderedJson(static_cast<double>(value));
  };
  return {{"count", statistics.count},
          {"min", exact(statistics.least)},
          {"max", exact(statistics.greatest)},
          {"mean", statistics.finite() == 0 ? OrderedJson() : OrderedJson(static_cast<double>(statistics.mean))},
          {"nan", statistics.not_a_number},
          {"inf", statistics.infinite},
          {"histogram", statistics.histogram}};
}

OrderedJson cell_json(const std::optional<Index<2>>& cell, Int64 frame) {
  return cell ? OrderedJson{{"x", (*cell)[1]}, {"y", (*cell)[0]}, {"frame", frame}} : OrderedJson();
}

}  // namespace

std::string describe_geometry(const Dump& dump) {
  const Plane& first = dump.geometry.planes.front();
  return fmt::format("{} {} · pitch {} B{} · offset {}", describe(dump.geometry.picture), kind_of_dump(dump.request),
                     first.layout.pitch_bytes,
                     first.rows > first.layout.height() ? fmt::format(" · {} rows", first.rows) : "",
                     first.layout.offset_bytes);
}

std::string describe_frames(const DumpGeometry& geometry) {
  return fmt::format("{} B: {} of {} B, and {} left over", geometry.file_bytes, counted(geometry.frames, "frame"),
                     geometry.frame_bytes,
                     geometry.leftover_bytes == 0 ? "nothing" : fmt::format("{} B", geometry.leftover_bytes));
}

std::string describe_plane(const Dump& dump, std::size_t plane) {
  return fmt::format("plane {}, {}: {}, at {}", plane, dump.geometry.planes[plane].name,
                     describe(dump.geometry.planes[plane].layout), start_of(dump, plane));
}

std::string describe(const DumpGuess& guess) {
  return fmt::format(
      "pitch {} B · {} × {}{} · score {:.2f}", *guess.request.pitch_bytes, *guess.request.width, guess.height,
      guess.request.offset_bytes > 0 ? fmt::format(" · offset {}", *guess.request.offset_bytes) : "", guess.score);
}

std::string inspection_text(const Dump& dump, const Inspection& inspection) {
  std::string text = fmt::format("{}: {}\n{}\n", dump.path.filename().string(), describe_geometry(dump),
                                 describe_frames(dump.geometry));
  if (!dump.basis.empty()) text += dump.basis + '\n';
  for (std::size_t plane = 0; dump.geometry.planes.size() > 1 && plane < dump.geometry.planes.size(); ++plane)
    text += "  " + describe_plane(dump, plane) + '\n';
  const Plane& plane = dump.geometry.planes[inspection.plane];
  text += fmt::format("\nStatistics of {}, frame {}\n", plane.name, dump.request.frame);
  for (const auto& [label, figure] : statistics_lines(inspection.statistics, plane.layout.type.scalar))
    text += fmt::format("  {:<10}{}\n", label, figure);
  if (!dump.guesses.empty()) text += "\nGuesses\n";
  for (const DumpGuess& guess : dump.guesses) text += "  " + describe(guess) + '\n';
  const bool has_frames = dump.geometry.frames > 1;
  std::string where;
  if (has_frames)
    where = inspection.frames_read > 1 ? fmt::format(" in all {} frames", inspection.frames_read)
                                       : fmt::format(" in frame {}", dump.request.frame);
  if (inspection.differences)
    text +=
        fmt::format("\nComparison{}: {}\n  with {}\n", where, describe(*inspection.differences), inspection.reference);
  if (inspection.found) {
    text += fmt::format("\nFound first at x {}, y {}{}\n", (*inspection.found)[1], (*inspection.found)[0],
                        has_frames ? fmt::format(" of frame {}", inspection.found_frame) : "");
  } else if (inspection.searched) {
    text += fmt::format("\nNot found{}\n", where);
  }
  return text;
}

std::string inspection_json(const Dump& dump, const Inspection& inspection) {
  OrderedJson json{
      {"format", 1},
      {"buffer", plane_json(dump, inspection.plane)},
      {"statistics", statistics_json(inspection.statistics, dump.geometry.planes[inspection.plane].layout.type.scalar)},
      {"guesses", OrderedJson::array()}};
  for (const DumpGuess& guess : dump.guesses) {
    json["guesses"].push_back({{"pitch", *guess.request.pitch_bytes},
                               {"width", *guess.request.width},
                               {"height", guess.height},
                               {"score", std::round(guess.score * 1000) / 1000},
                               {"offset", guess.request.offset_bytes.value_or(0)}});
  }
  json.update({{"in_doubt", dump.in_doubt},
               {"basis", dump.basis},
               {"pixel_format",
                dump.request.format != nullptr ? OrderedJson(dump.request.format->names.front()) : OrderedJson()},
               {"byte_order", dump.request.big_endian.value_or(false) ? "big" : "little"},
               {"file_bytes", dump.geometry.file_bytes},
               {"frames", dump.geometry.frames},
               {"frame_bytes", dump.geometry.frame_bytes},
               {"leftover_bytes", dump.geometry.leftover_bytes}});
  for (std::size_t plane = 0; plane < dump.geometry.planes.size(); ++plane)
    json["planes"].push_back(plane_json(dump, plane));
  if (const auto& found = inspection.differences) {
    json["comparison"] = {
        {"compared", found->compared},           {"differing", found->count},
        {"largest_error", found->largest_error}, {"first", cell_json(found->first, inspection.differing_frame)},
        {"frames", inspection.frames_read},      {"with", inspection.reference}};
  }
  if (inspection.searched) json["found"] = cell_json(inspection.found, inspection.found_frame);
  return json_text(json, 2) + '\n';
}

}  // namespace bufscope
