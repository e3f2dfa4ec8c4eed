// What inspect prints.
#pragma once

#include "core/arrays/compare.hpp"
#include "core/arrays/statistics.hpp"
#include "core/dumps/dump.hpp"

namespace bufscope {

/// "1920 × 1080 nv12 · pitch 2304 B · 1088 rows · offset 0"
[[nodiscard]] std::string describe_geometry(const Dump& dump);
/// "3.6 MiB: 2 frames of 1880064 B, and 12 B left over"
[[nodiscard]] std::string describe_frames(const DumpGeometry& geometry);
/// "plane 1, UV: 960 × 540 u8x2 · pitch 2304 B, at 2506752"
[[nodiscard]] std::string describe_plane(const Dump& dump, std::size_t plane);
[[nodiscard]] std::string describe(const DumpGuess& guess);

/// What `inspect` found in one of a dump's planes.
struct Inspection {
  std::size_t plane = 0;
  Statistics statistics;
  std::optional<Differences> differences;
  Int64 differing_frame = 0;  ///< That of the first difference.
  std::string reference;      ///< How the other file was read.
  bool searched = false;
  std::optional<Index<2>> found;
  Int64 found_frame = 0;
  Int64 frames_read = 1;  ///< By the comparison and the search.
};

[[nodiscard]] std::string inspection_text(const Dump& dump, const Inspection& inspection);
[[nodiscard]] std::string inspection_json(const Dump& dump, const Inspection& inspection);

}  // namespace bufscope
