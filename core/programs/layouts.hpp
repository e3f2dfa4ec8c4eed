// Works out how a captured program reads its buffers as rows.
#pragma once

#include "core/programs/launch_reading.hpp"
#include "core/recording/recording.hpp"

namespace bufscope {

/// What the names and values of one launch's arguments say of a buffer that it was given.
[[nodiscard]] std::optional<Layout> layout_in_launch(const Recording& recording, const Launch& launch,
                                                     const BufferParameter& buffer);

/// Every byte of every row as an element.
[[nodiscard]] Layout whole_rows(ElementType type, Int64 pitch_bytes, Int64 size_bytes);
/// For a buffer of which no rows are known: one row, or rows of 1 MiB if that would be too long.
[[nodiscard]] Layout without_rows(ElementType type, Int64 size_bytes);

/// For the buffers that have no rows yet, as far as OpenCL's copies and the names of parameters tell.
void find_layouts_in_calls(Recording& recording);

/// Gives each buffer a layout: from a rectangular copy, its arguments' names or its contents, or else as one row.
void find_layouts(Recording& recording);

/// A layout such as "640x480 f32 pitch 2560" for an allocation. What the text leaves out stays, or follows from the
/// rest. Throws InputError.
[[nodiscard]] Layout parse_layout(const RecordedObject& allocation, std::string_view text);
/// `recording` with that for the named buffer, and judged again. Throws InputError.
[[nodiscard]] SharedRecording with_layout(const Recording& recording, std::string_view buffer, std::string_view text);

}  // namespace bufscope
