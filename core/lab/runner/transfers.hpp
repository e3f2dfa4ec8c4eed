// A buffer's first contents, and 2D copies of its elements.
#pragma once

#include "core/device/device.hpp"
#include "core/geometry/byte_mask.hpp"
#include "core/geometry/copy_rules.hpp"
#include "core/lab/experiment/experiment.hpp"
#include "core/lab/runner/poison.hpp"

namespace bufscope {

/// Writes poison wherever `mask` is set. Other bytes of the footprint may be overwritten too.
void upload_poison(const DeviceMemory& memory, const Footprint& footprint, const ByteMask& mask, const Poison& poison);

/// The same with one scalar of it, again and again.
void upload_repeated_poison(const DeviceMemory& memory, const Footprint& footprint, const ByteMask& mask,
                            const Poison& poison);
/// Copies the step's fill into the elements. Returns the milliseconds spent in the copies alone.
[[nodiscard]] double upload_fill(const DeviceMemory& memory, const Layout& layout, const AllocateStep& step,
                                 const Inputs& inputs);

/// For a step that keeps its file's padding: copies that file's bytes as they are.
void upload_whole_file(const DeviceMemory& memory, const Footprint& footprint, const AllocateStep& step,
                       const Inputs& inputs);

/// The elements, without padding, to the start of a file and back.
void save_elements(const DeviceMemory& memory, const Layout& layout, const File& file);
void restore_elements(const DeviceMemory& memory, const Layout& layout, const File& file);

/// How many milliseconds a program would take to copy the elements to the host.
[[nodiscard]] double time_download(const DeviceMemory& memory, const Layout& layout);

/// Copies between two layouts of one extent and type, with the driver's 2D copies. They do not overlap.
void copy_slices(const DeviceMemory& source, const CopySide& from, const DeviceMemory& destination, const CopySide& to);

}  // namespace bufscope
