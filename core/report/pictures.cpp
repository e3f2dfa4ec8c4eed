#include "core/report/pictures.hpp"

#include "core/arrays/picture.hpp"
#include "core/picture/bitmap_cells.hpp"
#include "core/picture/buffer_scene.hpp"
#include "core/picture/histogram.hpp"
#include "core/report/markup.hpp"
#include "core/support/text.hpp"

extern "C" {
#include <b64/cencode.h>
}

namespace bufscope {
namespace {

constexpr Int64 most_across = 860;
constexpr Int64 most_down = 430;
constexpr Rgb padding_rgb = 0xFFC9CCD1;
constexpr Rgb guard_rgb = 0xFFF7E6BE;
constexpr Rgb on_rgb = 0xFF0B7F5E;

std::string base64_of(const std::string& bytes) {
  std::string text(2 * bytes.size() + 8, ' ');
  base64_encodestate state;
  base64_init_encodestate(&state);
  const int length = base64_encode_block(bytes.data(), static_cast<int>(bytes.size()), text.data(), &state);
  text.resize(length + base64_encode_blockend(&text[length], &state));
  return text;
}

/// At most one square for each pixel of the page.
CellBlock shrunk(const CellSource& source, const Region& cells) {
  int level = 0;
  while (cells.extent[1] >> level > most_across || cells.extent[0] >> level > most_down) ++level;
  return summarise(source, level, at_level(cells, level));
}

std::string image_of(const CellBlock& block, const std::string& title,
                     const std::function<Rgb(Index<2> square)>& colour_of) {
  const Extent<2> extent = block.region.extent;
  std::string png;
  const auto read_row = [&](Int64 first, ByteSpan into) {
    for (Int64 x = 0; x < extent[1]; ++x) {
      const Rgb colour = colour_of(block.region.origin + Index<2>(first / extent[1], x));
      for (const int channel : {0, 1, 2}) into[3 * x + channel] = static_cast<std::byte>(colour >> (16 - 8 * channel));
    }
  };
  write_png({extent, {Scalar::u8, 3}}, read_row,
            [&](ByteView part) { png.append(reinterpret_cast<const char*>(part.data()), part.size()); });
  const Int64 zoom = std::clamp<Int64>(std::min(most_across / extent[1], most_down / extent[0]), 1, 24);
  return fmt::format(R"(<figure>{}<img alt="{}" width="{}" height="{}" src="data:image/png;base64,{}"><br>)",
                     element("figcaption", title), escaped(title), std::max<Int64>(extent[1] * zoom, 24),
                     std::max<Int64>(extent[0] * zoom, 24), base64_of(png));
}

/// Where squares are single pixels, findings spread to their neighbours, so that one bad byte can be seen.
bool shows_finding(const CellBlock& block, Index<2> square) {
  const Int64 reach = block.region.extent[1] > most_across / 3 || block.region.extent[0] > most_down / 3 ? 1 : 0;
  const Region near = Region{square - reach, Extent<2>(2 * reach + 1, 2 * reach + 1)}.intersected(block.region);
  for (Int64 i = 0; i < near.extent.size(); ++i) {
    if (block.at(near.origin + Index<2>(i / near.extent[1], i % near.extent[1])).has(Cell::finding)) return true;
  }
  return false;
}

}  // namespace

std::string buffer_figure(const SharedRecording& recording, const RecordedObject& allocation, StepNumber step) {
  const Layout& layout = *allocation.layout;
  const SceneKey key{recording, allocation.id, step, can_show_in_colour(layout.type) ? colour_channels : 0};
  if (!BufferScene::exists(key)) return {};
  const BufferScene scene(key);
  const Pyramid pyramid = build_pyramid(scene);
  const ValueRange range =
      scene.is_photograph() ? ValueRange{0, 255} : make_histogram(scene, {{}, layout.extent}, pyramid).range;
  const CellBlock block = shrunk(scene, cells_worth_showing(layout, scene.bounds(), &pyramid));
  std::uint32_t flags = 0;
  std::string figure = image_of(
      block, fmt::format("{} after step {}: {}", allocation.name, step, describe(layout)), [&](Index<2> square) {
        const Cell& cell = block.at(square);
        flags |= cell.flags;
        if (shows_finding(block, square)) return finding_rgb;
        if (cell.has(Cell::has_value | Cell::not_a_number | Cell::infinite | Cell::uninitialised))
          return value_colour(cell, range.low, range.shades_per_unit(), scene.in_colour(), value_colours());
        return square[0] < 0 || square[0] << block.level >= layout.height() ? guard_rgb : padding_rgb;
      });
  const auto& map = value_colours();
  figure += swatch(scene.in_colour() ? "linear-gradient(90deg,black,white)"
                                     : fmt::format("linear-gradient(90deg,{},{},{})", css_colour(map[0]),
                                                   css_colour(map[128]), css_colour(map[255])),
                   fmt::format("{} from {:g} to {:g}",
                               scene.in_colour()          ? "red, green and blue"
                               : layout.type.channels > 1 ? "channel 0"
                                                          : "values",
                               range.low, range.high));
  figure += swatch(css_colour(padding_rgb), "padding") + swatch(css_colour(guard_rgb), "guard");
  for (const auto& [flag, colour, name] : {std::tuple(Cell::finding, finding_rgb, "finding"),
                                           {Cell::not_a_number, not_a_number_rgb, "NaN"},
                                           {Cell::infinite, infinite_rgb, "infinity"},
                                           {Cell::uninitialised, uninitialised_rgb, "uninitialised"}}) {
    if ((flags & flag) != 0) figure += swatch(css_colour(colour), name);
  }
  return figure + "</figure>\n";
}

std::string bitmap_figure(const Recording& recording, const Tiling& tiling) {
  const BitmapCells cells(recording.bitmap(tiling));
  const CellBlock block = shrunk(cells, cells.bounds());
  constexpr Rgb mixed_rgb = 0xFF6AC7A8;
  return image_of(block, "Predicate: " + tiling.predicate,
                  [&](Index<2> square) {
                    const Cell& cell = block.at(square);
                    return cell.values[1] != cell.values[2] ? mixed_rgb : cell.values[1] > 0 ? on_rgb : padding_rgb;
                  }) +
         swatch(css_colour(on_rgb), "on") + swatch(css_colour(padding_rgb), "off") +
         (block.level > 0 ? swatch(css_colour(mixed_rgb), "some of each") : "") + "</figure>\n";
}

}  // namespace bufscope
