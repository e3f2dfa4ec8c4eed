// The Memory panel's choice among a volume's slices.
#pragma once

#include <QWidget>

#include "ui/memory/memory_model.hpp"

class QComboBox;
class QSpinBox;

namespace bufscope::ui {

/// It shows only for a volume, and for one long row, which is wrapped unless it is shown as in memory.
class SliceBar : public QWidget {
 public:
  explicit SliceBar(MemoryModel& model);

  /// Changes the choice, if that is what it takes to show the cell.
  void make_room_for(Index<2> cell);

 private:
  void refresh();

  MemoryModel& model_;
  QComboBox* kind_;
  QSpinBox* z_;
};

}  // namespace bufscope::ui
