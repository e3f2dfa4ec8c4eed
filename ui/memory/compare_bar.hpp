// The Memory panel's controls for comparing.
#pragma once

#include <QWidget>

#include "ui/memory/memory_model.hpp"

class QComboBox;
class QLabel;
class QLineEdit;
class QToolButton;

namespace bufscope::ui {

/// Chooses what the Compare overlay holds the buffer against, and says how that came out.
class CompareBar : public QWidget {
 public:
  CompareBar(Session& session, MemoryModel& model);

 private:
  void refresh();
  void choose(int index);
  void take_tolerance();

  Session& session_;
  MemoryModel& model_;
  std::vector<Reference> choices_;
  QComboBox* with_;
  QLineEdit* tolerance_;
  QToolButton* first_;
  QToolButton* flip_;
  QToolButton* keep_;
  QLabel* summary_;
};

}  // namespace bufscope::ui
