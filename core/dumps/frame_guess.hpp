// Guesses whether a raw file holds several frames, and whether they are video.
#pragma once

#include "core/dumps/geometry.hpp"
#include "core/support/file.hpp"

namespace bufscope {

struct VideoGuess {
  DumpRequest request;  ///< With a format, a pitch, a width and the first plane's rows.
  double score = 0;
};

/// Nothing unless the file is plainly whole frames of NV12 or I420. `known` may state a format, a pitch or a width.
[[nodiscard]] std::optional<VideoGuess> guess_video(const File& file, const DumpRequest& known);

/// The rows of one frame, if the layout's rows are plainly several pictures that resemble each other.
[[nodiscard]] std::optional<Int64> guess_frame_height(const File& file, const Layout& all_rows);

}  // namespace bufscope
