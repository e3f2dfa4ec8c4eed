#pragma once

#include <QObject>
#include <optional>
#include <string>

#include "core/geometry/layout.hpp"
#include "core/support/error.hpp"

namespace bufscope::ui {

/// What all panels are looking at.
class Selection : public QObject {
  Q_OBJECT

 public:
  using QObject::QObject;

  [[nodiscard]] StepNumber step() const { return step_; }
  /// An allocation's name.
  [[nodiscard]] const std::string& buffer() const { return buffer_; }
  [[nodiscard]] const std::optional<Index<2>>& cell() const { return cell_; }

  void look_at(StepNumber step, const std::string& buffer) {
    if (step == step_ && buffer == buffer_) return;
    step_ = step;
    buffer_ = buffer;
    emit changed();
  }

  void pick(std::optional<Index<2>> cell) {
    if (cell == cell_) return;
    cell_ = cell;
    emit cell_changed();
  }

  /// Picks a cell and asks that it be brought into view, close enough to read if `close`.
  void reveal(Index<2> cell, bool close) {
    pick(cell);
    emit reveal_requested(close);
  }

 signals:
  void changed();
  void cell_changed();
  void reveal_requested(bool close);

 private:
  StepNumber step_ = 0;
  std::string buffer_;
  std::optional<Index<2>> cell_;
};

}  // namespace bufscope::ui
