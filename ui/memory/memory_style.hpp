// How the Memory panel's cells look, and the legend that says so.
#pragma once

#include <bitset>

#include "core/geometry/scalar_value.hpp"
#include "core/picture/access_map.hpp"
#include "core/picture/histogram.hpp"
#include "core/picture/slice_sheet.hpp"
#include "ui/canvas/cell_picture.hpp"
#include "ui/common/legend.hpp"
#include "ui/common/theme.hpp"

namespace bufscope::ui {

enum class Overlay { values, changed, predicate, findings, blocks, sectors, compare, banks };

struct OverlayEntry {
  Overlay overlay;
  const char* name;
  const char* meaning;
};

inline constexpr auto overlays = std::to_array<OverlayEntry>({
    {Overlay::values, "Values", "Colour each element by its value."},
    {Overlay::changed, "Changed", "Fade the elements that this step did not change."},
    {Overlay::predicate, "Predicate", "Fade the elements whose predicate was off in this launch."},
    {Overlay::findings, "Findings", "Mark the bytes that this step's findings are about."},
    {Overlay::blocks, "Blocks", "Outline the elements that each thread block (work-group) of this launch covers."},
    {Overlay::sectors, "Sectors", "Show where 32 B sectors and cache lines begin. Memory is fetched in these units."},
    {Overlay::compare, "Compare",
     "Mark the elements that differ from a reference: the run before, another buffer or a file."},
    {Overlay::banks, "Banks", "Number each word of shared memory by its bank, and frame those in the picked cell's."},
});

struct AccessEntry {
  const char* name;
  const char* meaning;
};

/// In the order of AccessView.
inline constexpr auto access_views = std::to_array<AccessEntry>({
    {"Contents", ""},
    {"Read count", "How often this launch read each byte."},
    {"Write count", "How often this launch wrote each byte."},
    {"Never written", "Elements with a byte that this launch did not write."},
    {"Written twice", "Cells with a byte that this launch wrote more than once."},
    {"Writing block", "The block that wrote each cell last. Neighbours differ in colour."},
    {"Writing warp", "The warp that wrote each cell last. Neighbours differ in colour."},
    {"Sector efficiency", "In percent: how much of its 32 B sector the requests for each cell used."},
    {"Guarded accesses", "Where the lanes of guarded loads and stores pointed, whether they were on or off."},
});

struct MemoryStyle {
  std::bitset<overlays.size()> shown;
  ValueRange range;
  Radix radix = Radix::decimal;
  AccessView access = AccessView::none;
  bool paints_differences = true;
  SliceChoice slices;
  bool is_converted = false;  ///< Its bytes are a copy's, so their offsets mean nothing.

  [[nodiscard]] bool shows(Overlay overlay) const { return shown[static_cast<int>(overlay)]; }
  MemoryStyle& show(Overlay overlay, bool on = true) {
    shown[static_cast<int>(overlay)] = on;
    return *this;
  }
};

[[nodiscard]] Colouring memory_colouring(const MemoryStyle& style, const Colours& colours, bool in_colour);

inline constexpr QRgb block_line_colour = 0xFFF0E442;
inline constexpr QRgb sector_line_colour = 0xFF7DF0FF;

/// Explains what can be on screen: `flags` are those that the scene's cells have.
[[nodiscard]] std::vector<LegendItem> memory_legend(const MemoryStyle& style, const Colours& colours,
                                                    std::uint32_t flags, Int64 cache_line_bytes, bool has_views);

}  // namespace bufscope::ui
