// Text inside the Memory view's cells.
#pragma once

#include <QRawFont>

#include "core/picture/buffer_scene.hpp"
#include "ui/memory/memory_style.hpp"

namespace bufscope::ui {

/// The bytes of the cells around the view.
struct BytePatch {
  std::shared_ptr<const BufferScene> scene;
  Region cells;
  std::vector<RowBytes> rows;
};

/// Writes values, and then bytes, into cells that are large enough.
class CellLabels {
 public:
  CellLabels();

  void configure(ElementType type, int channel, Radix radix);

  [[nodiscard]] bool fit_into(QSizeF cell) const;
  /// The zoom at which whole values can be read, and the one at which bytes can.
  [[nodiscard]] double value_zoom() const;
  [[nodiscard]] double byte_zoom() const;
  [[nodiscard]] QSizeF least_cell() const;
  /// Enough for the values, and for the values with the bytes below them.
  [[nodiscard]] double value_row_height() const { return lines_ * line_height_ + 14; }
  [[nodiscard]] double byte_row_height() const { return value_row_height() + line_height_; }

  /// `shift` leads from a cell to where `picture` has it.
  void draw(QPainter& painter, const Viewport& viewport, const BytePatch& patch, const CellPicture& picture,
            Index<2> shift, const MemoryStyle& style, const Colours& colours) const;

 private:
  class Pass;

  [[nodiscard]] int least_characters() const;

  QRawFont font_;
  QList<quint32> glyphs_;  ///< For each Latin-1 character.
  double character_width_;
  double line_height_;
  ElementType type_;
  int first_channel_ = 0;
  int lines_ = 1;
  Radix radix_ = Radix::decimal;
};

}  // namespace bufscope::ui
