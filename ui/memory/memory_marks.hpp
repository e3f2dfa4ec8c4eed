// The rulers around the Memory view, and the overlays that are lines.
#pragma once

#include <QPen>

#include "core/picture/buffer_scene.hpp"
#include "core/picture/slice_sheet.hpp"
#include "core/picture/wrapping.hpp"
#include "core/trace/accesses.hpp"
#include "ui/canvas/viewport.hpp"
#include "ui/common/theme.hpp"

class QPainter;

namespace bufscope::ui {

/// The room that the rulers need for these rows.
[[nodiscard]] QMarginsF ruler_margins(const Layout& layout, const Region& bounds, bool names_slices);
/// Columns and their byte offsets along the top.
void draw_column_ruler(QPainter& painter, const Viewport& viewport, const Layout& layout, const Region& bounds,
                       bool names_bytes, const Colours& colours);
/// Rows down the left. Unless it `names_slices`, a volume's `bounds` are those of one.
void draw_row_ruler(QPainter& painter, const Viewport& viewport, const Layout& layout, const Region& bounds,
                    bool names_slices, const Colours& colours);
/// For one long row in lines: how far along a line along the top, and each line's first element down the left.
void draw_wrapped_rulers(QPainter& painter, const Viewport& viewport, const Wrapping& wrapping, const Region& places,
                         const Colours& colours);
/// `first_byte` is where the buffer starts within the banks.
void draw_banks(QPainter& painter, const Viewport& viewport, const Layout& layout, Int64 first_byte,
                const std::optional<Index<2>>& picked, const Colours& colours);
/// A line where each slice starts, for a volume that is drawn as in memory.
void draw_slice_lines(QPainter& painter, const Viewport& viewport, const Layout& layout, const Colours& colours);

/// A line wherever an address is a multiple of `unit_bytes`, unless those lie too close to tell apart.
void draw_boundaries(QPainter& painter, const Viewport& viewport, const Layout& layout, const Region& bounds,
                     Int64 unit_bytes, int thickness);

/// Frames the places that have any of `flags` while cells are too small to be noticed by themselves.
void draw_frames(QPainter& painter, const Viewport& viewport, const Pyramid& pyramid, std::uint32_t flags,
                 const QColor& colour);

void draw_views(QPainter& painter, const Viewport& viewport, const BufferScene& scene, const Colours& colours);

[[nodiscard]] QPen footstep_pen(bool written);
/// Frames the cells that a thread touched, large enough to be seen at any zoom.
void draw_footprint(QPainter& painter, const Viewport& viewport, const Layout& layout,
                    const std::vector<Footstep>& footprint);

/// The rectangles of `copy` that lie in `allocation`. Where the copy's pitch is not the layout's, they are sheared.
void draw_copy(QPainter& painter, const Viewport& viewport, const Layout& layout, const TransferSides& copy,
               const std::string& allocation, const Colours& colours);

/// A rectangle for each of its slices, the first in view with its name.
void draw_copy_side(QPainter& painter, const Viewport& viewport, const Layout& layout, const CopySide& side,
                    const QString& name, const QColor& colour, const Colours& colours);

}  // namespace bufscope::ui
