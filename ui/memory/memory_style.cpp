#include "ui/memory/memory_style.hpp"

#include <algorithm>

#include "ui/canvas/marks.hpp"

namespace bufscope::ui {
namespace {

/// Three quarters of the way to `ground`.
QRgb faded(QRgb colour, QRgb ground) {
  return 0xFF000000U | (((colour >> 2U) & 0x3F3F3FU) + 3 * ((ground >> 2U) & 0x3F3F3FU));
}
QRgb halfway(QRgb a, QRgb b) { return 0xFF000000U | (((a >> 1U) & 0x7F7F7FU) + ((b >> 1U) & 0x7F7F7FU)); }

class Painter {
 public:
  Painter(const MemoryStyle& style, const Colours& colours, bool in_colour)
      : style_(style),
        in_colour_(in_colour),
        scale_(style.range.shades_per_unit()),
        ground_(colours.background.rgb()),
        neutral_(colours.neutral.rgb()),
        accent_(colours.accent.rgb()),
        on_(colours.predicate_on.rgb()),
        finding_(colours.finding.rgb()),
        differs_(colours.differs.rgb()),
        marked_(colours.guess.rgb()) {}

  void operator()(std::span<const Cell> cells, QRgb* colours) const {
    for (const Cell& cell : cells) *colours++ = colour_of(cell);
  }

 private:
  [[nodiscard]] QRgb colour_of(const Cell& cell) const {
    if (cell.has(Cell::finding) && style_.shows(Overlay::findings) && style_.access == AccessView::none)
      return finding_;
    if (cell.has(Cell::differs) && style_.paints_differences) return differs_;
    const bool taken = style_.access == AccessView::guarded && cell.has(Cell::predicate_on);
    if (taken) return cell.has(Cell::marked) ? halfway(on_, marked_) : on_;
    if (cell.has(Cell::marked)) return marked_;
    if (cell.has(Cell::plain) && !cell.has(Cell::has_value)) return neutral_;
    const bool changed = cell.has(Cell::changed) && style_.shows(Overlay::changed);
    if (!cell.has(Cell::has_value | Cell::not_a_number | Cell::infinite | Cell::uninitialised))
      return changed ? accent_ : 0;
    const bool on = cell.has(Cell::predicate_on) && style_.shows(Overlay::predicate);
    const bool off = cell.has(Cell::predicate_off) && style_.shows(Overlay::predicate);
    if (!style_.shows(Overlay::values))
      return changed ? accent_ : on && off ? halfway(on_, neutral_) : on ? on_ : neutral_;
    const QRgb colour = value_colour(cell, style_.range.low, scale_, in_colour_, map_);
    if ((style_.shows(Overlay::changed) && !changed) || (off && !on)) return faded(colour, ground_);
    return off ? halfway(colour, faded(colour, ground_)) : colour;
  }

  MemoryStyle style_;
  bool in_colour_;
  double scale_;
  QRgb ground_, neutral_, accent_, on_, finding_, differs_, marked_;
  const std::array<QRgb, 256>& map_ = value_colours();
};

}  // namespace

Colouring memory_colouring(const MemoryStyle& style, const Colours& colours, bool in_colour) {
  return Painter(style, colours, in_colour);
}

std::vector<LegendItem> memory_legend(const MemoryStyle& style, const Colours& colours, std::uint32_t flags,
                                      Int64 cache_line_bytes, bool has_views) {
  std::vector<LegendItem> items{
      {"padding",
       "Bytes between a row's last element and the next row, and between slices. They hold poison, and nothing should "
       "touch them.",
       padding_brush(colours)},
      {"guard", "Poisoned bytes before and after the allocation, which catch stray writes.", guard_brush(colours)}};
  const auto add = [&](bool applies, LegendItem item) {
    if (applies) items.push_back(std::move(item));
  };
  const bool values = style.shows(Overlay::values);
  const auto has = [&](Cell::Flag flag) { return (flags & flag) != 0; };
  const QColor faded_sample = faded(value_colours()[160], colours.background.rgb());
  add(values && has(Cell::not_a_number), {"NaN", "Not a number. Framed when zoomed out.", colours.not_a_number});
  add(values && has(Cell::infinite), {"infinity", "Plus or minus infinity. Framed when zoomed out.", colours.infinite});
  add(values && has(Cell::uninitialised),
      {"uninitialised", "Elements that nothing has written. They hold poison.", colours.uninitialised});
  add(!values, {"element", "An element, whatever its value.", colours.neutral});
  add(style.shows(Overlay::findings) && has(Cell::finding) && style.access == AccessView::none,
      {"finding ×", "Bytes that a finding is about. Framed when zoomed out.", colours.finding});
  add(has(Cell::differs),
      {"differs !", "Elements that are not within the tolerance of the reference. Framed when zoomed out.",
       colours.differs});
  if (style.access == AccessView::guarded) {
    add(true, {"on", "A guarded lane read or wrote this.", colours.predicate_on});
    add(true, {"masked off", "Only lanes that were off pointed here. Without the guard they would have touched it.",
               colours.guess});
    add(has(Cell::plain), {"no guarded lane", "No lane of a guarded access pointed here.", colours.neutral});
  } else if (style.access != AccessView::none) {
    const AccessEntry& view = access_views[static_cast<int>(style.access)];
    const bool marks = style.access == AccessView::never_written || style.access == AccessView::written_twice;
    add(true, {QString(view.name).toLower(), view.meaning, marks ? colours.guess : QColor(value_colours()[160])});
    add(has(Cell::plain),
        {marks ? "other elements" : "not touched", "This view has nothing to say of these.", colours.neutral});
  }
  if (style.shows(Overlay::changed)) {
    add(values,
        {"faded: unchanged", "This step left these bytes as they were. Close up, changed cells have a marked corner.",
         faded_sample});
    add(!values, {"changed", "This step changed these bytes.", colours.accent});
  }
  if (style.shows(Overlay::predicate)) {
    const bool launched = has(Cell::predicate_on) || has(Cell::predicate_off);
    add(launched && values, {"faded: predicate off",
                             "The kernel skipped these elements. Close up, they are struck through.", faded_sample});
    add(launched && !values, {"predicate on", "The kernel worked on these elements.", colours.predicate_on});
    add(!launched, {"no predicate here", "Select a launch that reads or writes this buffer."});
  }
  add(style.shows(Overlay::blocks),
      {"thread block", "What one block of this launch covers. Zoom in if blocks are too small to draw.",
       colours.neutral, QColor(block_line_colour)});
  if (style.shows(Overlay::sectors)) {
    const QColor ground = Qt::darkGray;
    add(true, {"32 B sector", "The unit in which an NVIDIA GPU fetches memory. Zoom in to see the lines.", ground,
               QColor(sector_line_colour)});
    add(cache_line_bytes > 0, {QString("%1 B cache line").arg(cache_line_bytes), "This device's cache line.", ground,
                               QPen(QColor(sector_line_colour), 3)});
  }
  add(style.shows(Overlay::banks),
      {"same bank", "Words in the picked cell's bank. A warp that touches several of them takes turns.", Qt::NoBrush,
       QPen(colours.guess, 2)});
  add(has_views, {"view", "A view that is alive at this step.", Qt::NoBrush, QPen(colours.accent, 2, Qt::DashLine)});
  return items;
}

}  // namespace bufscope::ui
