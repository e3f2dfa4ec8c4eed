#include "core/picture/cell_text.hpp"

#include <algorithm>

namespace bufscope {
namespace {

constexpr Int64 max_shown_bytes = 64;

const char* part_of(const Layout& layout, Index<2> cell) {
  if (cell[0] < 0) return "front guard";
  if (cell[0] >= layout.height()) return "rear guard";
  if (!layout.has_element(Index<2>(cell[0], 0))) return "slice padding";
  return cell[1] >= layout.width() ? "padding" : "element";
}

std::string values_of(ElementType type, const Bytes& bytes, Radix radix) {
  std::vector<std::string> values;
  for (Int64 at = 0; at + type.scalar_bytes() <= std::min(std::ssize(bytes), max_shown_bytes);
       at += type.scalar_bytes()) {
    values.push_back(format_scalar(type.scalar, &bytes[at], radix));
  }
  return join(values) + (std::ssize(bytes) > max_shown_bytes ? ", …" : "");
}

bool any(const std::vector<bool>& flags) { return std::find(flags.begin(), flags.end(), true) != flags.end(); }

void add_address(const BufferScene& scene, Index<2> cell, std::vector<std::string>& lines) {
  const Layout& layout = scene.layout();
  const Int64 offset = layout.offset_of(cell);
  const std::string base = layout.offset_bytes == 0 ? "base" : fmt::format("base + {}", layout.offset_bytes);
  const bool has_z = layout.is_volume() && cell[0] >= 0;
  lines.push_back(fmt::format("  {} + {}y × pitch + x × size", base, has_z ? "z × slice pitch + " : ""));
  lines.push_back(fmt::format(
      "= {} + {}{} × {} + {} × {}", base,
      has_z ? fmt::format("{} × {} + ", cell[0] / layout.slice_rows, layout.slice_pitch_bytes()) : "",
      has_z ? cell[0] % layout.slice_rows : cell[0], layout.pitch_bytes, cell[1], layout.type.size_bytes()));
  lines.push_back(fmt::format("= base {} {} B (0x{:X})", offset < 0 ? "−" : "+", std::abs(offset), std::abs(offset)));
  lines.push_back(fmt::format("sector {}", floor_div(offset, sector_bytes)));
  if (const Int64 line = scene.key().recording->device.cache_line_bytes; line > 0) {
    lines.back() += fmt::format(" · cache line {}", floor_div(offset, line));
  }
}

void add_contents(const BufferScene& scene, Index<2> cell, const RowBytes& now, Radix radix,
                  std::vector<std::string>& lines) {
  const Layout& layout = scene.layout();
  const bool is_element = layout.has_element(cell);
  const auto shown = [&](const RowBytes& row, bool overwritten) {
    const bool poison = is_element ? any(row.uninitialised) : !overwritten;
    if (poison) return std::string(is_element ? "uninitialised" : "poison, our filling for bytes outside the elements");
    return values_of(layout.type, row.now, radix);
  };
  SceneKey earlier = scene.key();
  earlier.before = true;
  if (!scene.key().before && BufferScene::exists(earlier) && (is_element || any(now.finding))) {
    lines.push_back("before " + shown(BufferScene(earlier).read_bytes({cell, Extent<2>(1, 1)}).front(), false));
  }
  // An earlier step may have written over the poison, so outside the elements only this step's doing is named.
  if (is_element || any(now.finding))
    lines.push_back((scene.key().before ? "before "

                     : scene.key().step == 0 ? "value  "
                                             : "after  ") +
                    shown(now, true));
  if (const auto expected = scene.comparison() ? scene.comparison()->expected(cell) : std::nullopt) {
    lines.push_back(fmt::format("wanted {} ({})", values_of(expected->first, expected->second, radix),
                                scene.comparison()->differs(cell) ? "differs" : "agrees"));
  }
  lines.emplace_back("bytes ");
  for (const std::byte byte : std::span(now.now).first(std::min(std::ssize(now.now), max_shown_bytes))) {
    lines.back() += fmt::format(" {:02X}", std::to_integer<int>(byte));
  }
}

/// The buffer's own, also while the scene shows the reference's in their place.
RowBytes own_bytes(const BufferScene& scene, Index<2> cell) {
  const SceneKey& key = scene.key();
  const Region one{cell, Extent<2>(1, 1)};
  if (!key.flipped) return scene.read_bytes(one).front();
  return BufferScene({key.recording, key.allocation, key.step, key.channel, key.before}).read_bytes(one).front();
}

}  // namespace

CellText describe_cell(const BufferScene& scene, Index<2> cell, Radix radix) {
  const RowBytes now = own_bytes(scene, cell);
  CellText text{fmt::format("{} · {}", describe_place(cell, scene.layout()), part_of(scene.layout(), cell)),
                any(now.finding)};
  add_address(scene, cell, text.lines);
  add_contents(scene, cell, now, radix, text.lines);
  if (const auto on = scene.predicate_at(cell)) {
    const Index<2> position = scene.placement().position_of(cell);
    const Extent<2> tile = scene.tiling()->tile;
    text.lines.push_back(
        fmt::format("predicate {} · tile ({}, {})", *on ? "on" : "off", position[1] / tile[1], position[0] / tile[0]));
  }
  return text;
}

Index<2> parse_place(std::string_view text, const Layout& layout, const Footprint& footprint) {
  std::vector<Number> numbers;
  const std::vector<std::string> parts = split(text, ",; ()");
  for (const std::string& part : parts) {
    if (const auto number = parse_number(part)) numbers.push_back(*number);
  }
  if (numbers.size() != parts.size() || numbers.empty() || numbers.size() > (layout.is_volume() ? 3 : 2)) {
    refuse("\"{}\" is not a place. Type x, y{} or a byte offset such as 4096 or 0x1000", text,
           layout.is_volume() ? ", z" : "");
  }
  if (numbers.size() == 1) {
    const Int64 last = footprint.size_bytes + footprint.rear_bytes - 1;
    return layout.cell_at(in_field("offset", [&] { return whole_number(numbers[0], -footprint.front_bytes, last); }));
  }
  const Region bounds = cell_bounds(layout, footprint);
  const Int64 x = in_field("x", [&] { return whole_number(numbers[0], 0, bounds.right() - 1); });
  if (numbers.size() == 3) {
    const Int64 y = in_field("y", [&] { return whole_number(numbers[1], 0, layout.slice_rows - 1); });
    return layout.slice(in_field("z", [&] { return whole_number(numbers[2], 0, layout.depth() - 1); })).origin +
           Index<2>(y, x);
  }
  return Index<2>(in_field("y", [&] { return whole_number(numbers[1], bounds.top(), bounds.bottom() - 1); }), x);
}

}  // namespace bufscope
