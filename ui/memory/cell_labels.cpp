#include "ui/memory/cell_labels.hpp"

#include <QGlyphRun>
#include <QPainter>
#include <algorithm>
#include <cmath>

#include "ui/common/figure.hpp"

namespace bufscope::ui {
namespace {

constexpr double side_room = 5;
constexpr char cross = '\xD7';  // × in Latin-1

bool any_of(const std::vector<bool>& flags, Int64 first, Int64 count) {
  return std::find(flags.begin() + first, flags.begin() + first + count, true) != flags.begin() + first + count;
}

}  // namespace

/// One repaint. Thousands of drawText calls would take longer than a frame, so glyphs go out in one run per ink.
class CellLabels::Pass {
 public:
  Pass(const CellLabels& labels, QPainter& painter, const Viewport& viewport, const BufferScene& scene,
       const MemoryStyle& style, const Colours& colours)
      : labels_(labels),
        painter_(painter),
        viewport_(viewport),
        scene_(scene),
        style_(style),
        colours_(colours),
        with_bytes_(viewport.cell.width() >= labels.byte_zoom()),
        room_(static_cast<std::size_t>((viewport.cell.width() - side_room) / labels.character_width_)) {}

  void add_cell(Index<2> cell, const RowBytes& row, QRgb colour) {
    const Layout& layout = scene_.layout();
    const Int64 first = layout.offset_of(cell) - row.offset;
    const Int64 count = std::min(layout.type.size_bytes(), std::ssize(row.now) - first);
    if (first < 0 || count <= 0) return;
    const QRectF box = viewport_.rect_of(cell);
    if (drawing_figure() && !viewport_.area.adjusted(-1, -1, 1, 1).contains(box)) return;
    const bool light_ink = is_dark(colour == 0 ? colours_.background.rgb() : colour);
    const bool in_finding = style_.shows(Overlay::findings) && any_of(row.finding, first, count);
    const bool changed = !row.before.empty() && std::memcmp(&row.now[first], &row.before[first], count) != 0;
    const bool is_element = layout.has_element(cell);

    const double values_height = labels_.lines_ * labels_.line_height_;
    double top = box.center().y() - (values_height + (with_bytes_ ? labels_.line_height_ : 0)) / 2;
    if (with_bytes_) add_bytes(box, top + values_height, row, first, count, light_ink);
    if (count == layout.type.size_bytes() && (is_element ? style_.shows(Overlay::values) : changed || in_finding)) {
      for (int line = 0; line < labels_.lines_; ++line, top += labels_.line_height_) {
        const Int64 at = first + (labels_.first_channel_ + line) * layout.type.scalar_bytes();
        add_text(row.uninitialised[at] ? "?" : value_text(&row.now[at]), box.center().x(), top, light_ink);
      }
    }
    const QColor ink = light_ink ? Qt::white : Qt::black;
    if (in_finding) add_text({&cross, 1}, box.left() + labels_.character_width_ * 0.7, box.top() - 3, light_ink);
    if (!in_finding && scene_.comparison() && scene_.comparison()->differs(cell))
      add_text("!", box.left() + labels_.character_width_ * 0.7, box.top(), light_ink);
    if (changed && style_.shows(Overlay::changed)) painter_.fillRect(QRectF(box.right() - 5, box.top() + 1, 5, 5), ink);
    if (style_.shows(Overlay::predicate) && scene_.predicate_at(cell) == false) {
      painter_.fillRect(QRectF(box.left() + 3, std::round(box.center().y()), box.width() - 6, 1), ink);
    }
  }

  void finish() {
    for (const bool light : {false, true}) {
      QGlyphRun run;
      run.setRawFont(labels_.font_);
      run.setRawData(glyphs_[light].data(), places_[light].data(), static_cast<int>(glyphs_[light].size()));
      painter_.setPen(light ? Qt::white : Qt::black);
      painter_.drawGlyphRun({}, run);
    }
  }

 private:
  /// With as many digits as fit.
  [[nodiscard]] std::string value_text(const std::byte* bytes) const {
    const Scalar scalar = labels_.type_.scalar;
    const bool can_round = !is_integer(scalar) && labels_.radix_ == Radix::decimal;
    for (int digits = static_cast<int>(std::min<std::size_t>(room_, 7)); digits > 0;) {
      std::string text = format_scalar(scalar, bytes, labels_.radix_, digits);
      if (text.size() <= room_) return text;
      if (!can_round) break;
      digits -= static_cast<int>(text.size() - room_);
    }
    return "...";
  }

  void add_bytes(const QRectF& box, double top, const RowBytes& row, Int64 first, Int64 count, bool light_ink) {
    const double width = viewport_.cell.width() / static_cast<double>(labels_.type_.size_bytes());
    for (Int64 i = 0; i < count; ++i) {
      const double left = box.left() + static_cast<double>(i) * width;
      if (left + width < viewport_.area.left() || left > viewport_.area.right()) continue;
      const auto byte = std::to_integer<unsigned>(row.now[first + i]);
      const std::array digits{"0123456789ABCDEF"[byte >> 4U], "0123456789ABCDEF"[byte & 15U]};
      add_text({digits.data(), digits.size()}, left + width / 2, top, light_ink);
      if (row.finding[first + i] && style_.shows(Overlay::findings)) {
        painter_.fillRect(QRectF(left + 3, top + labels_.line_height_, width - 6, 2), Qt::black);
      }
    }
  }

  void add_text(std::string_view text, double centre, double top, bool light) {
    QPointF place(std::round(centre - static_cast<double>(text.size()) * labels_.character_width_ / 2),
                  std::round(top + ascent_));
    // Part of a number would read as another number.
    const double width = static_cast<double>(text.size()) * labels_.character_width_;
    if (place.x() < viewport_.area.left() || place.x() + width > viewport_.area.right() + 1) return;
    for (const unsigned char character : text) {
      glyphs_[light].push_back(labels_.glyphs_[character]);
      places_[light].push_back(place);
      place.rx() += labels_.character_width_;
    }
  }

  const CellLabels& labels_;
  QPainter& painter_;
  const Viewport& viewport_;
  const BufferScene& scene_;
  const MemoryStyle& style_;
  const Colours& colours_;
  bool with_bytes_;
  std::size_t room_;
  double ascent_ = labels_.font_.ascent();
  std::array<std::vector<quint32>, 2> glyphs_;
  std::array<std::vector<QPointF>, 2> places_;
};

CellLabels::CellLabels()
    : font_(QRawFont::fromFont(mono_font())),
      character_width_(std::round(QFontMetricsF(mono_font()).horizontalAdvance('0'))),
      line_height_(std::ceil(font_.ascent() + font_.descent() / 2)) {
  QString latin1;
  for (char16_t code = 0; code < 256; ++code) latin1 += QChar(std::max(code, u' '));
  glyphs_ = font_.glyphIndexesForString(latin1);
  glyphs_.resize(256);
}

void CellLabels::configure(ElementType type, int channel, Radix radix) {
  type_ = type;
  first_channel_ = std::max(channel, 0);
  lines_ = channel == colour_channels ? type.channels : 1;
  radix_ = radix;
}

int CellLabels::least_characters() const {
  const int bytes = size_bytes(type_.scalar);
  if (radix_ != Radix::decimal) return bytes * (radix_ == Radix::hex ? 2 : 8);
  return bytes == 1 ? 4 : 5;
}

QSizeF CellLabels::least_cell() const {
  return {least_characters() * character_width_ + side_room, lines_ * line_height_ + 4};
}

bool CellLabels::fit_into(QSizeF cell) const {
  return cell.width() >= least_cell().width() && cell.height() >= least_cell().height();
}

double CellLabels::value_zoom() const {
  return std::max((least_characters() + 3) * character_width_ + side_room, lines_ * line_height_ + 8);
}

double CellLabels::byte_zoom() const {
  return std::max(static_cast<double>(type_.size_bytes()) * (2 * character_width_ + 8), value_zoom() * 1.25);
}

void CellLabels::draw(QPainter& painter, const Viewport& viewport, const BytePatch& patch, const CellPicture& picture,
                      Index<2> shift, const MemoryStyle& style, const Colours& colours) const {
  Pass pass(*this, painter, viewport, *patch.scene, style, colours);
  const Region cells = patch.cells.intersected(viewport.visible());
  for (Int64 y = cells.top(); y < cells.bottom(); ++y) {
    for (Int64 x = cells.left(); x < cells.right(); ++x) {
      pass.add_cell(Index<2>(y, x), patch.rows[y - patch.cells.top()], picture.colour_at(Index<2>(y, x) + shift));
    }
  }
  pass.finish();
}

}  // namespace bufscope::ui
