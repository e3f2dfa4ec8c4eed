// A sweep's results as a table.
#pragma once

#include <QTableView>

namespace bufscope::ui {

class SweepModel;

/// A row for each setting. A click, or Space or Enter, picks it.
class SweepTable : public QTableView {
 public:
  explicit SweepTable(SweepModel& model);

 protected:
  void keyPressEvent(QKeyEvent* event) override;

 private:
  SweepModel& model_;
};

}  // namespace bufscope::ui
