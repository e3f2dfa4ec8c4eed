#pragma once

#include "core/capture/launch_reading.hpp"
#include "core/recording/capture.hpp"
#include "core/recording/recording.hpp"

namespace bufscope {

/// What the names and values of one launch's arguments say of a buffer that it was given.
[[nodiscard]] std::optional<Layout> layout_in_launch(const Capture& capture, const LaunchRow& launch,
                                                     const BufferParameter& buffer);

/// Gives each buffer a layout: from a rectangular copy, its arguments' names or its contents, or else as one row.
/// `file` holds the snapshots.
void find_layouts(Capture& capture, const RecordingFile& file);

/// `recording` with a layout such as "640x480 f32 pitch 2560" for the named buffer. What the text leaves out stays, or
/// follows from the rest. Throws InputError.
[[nodiscard]] SharedRecording with_layout(const Recording& recording, std::string_view buffer, std::string_view text);

}  // namespace bufscope
