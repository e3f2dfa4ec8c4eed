// The Guesses panel.
#pragma once

#include "ui/common/latest_job.hpp"
#include "ui/common/widgets.hpp"

class QListWidget;

namespace bufscope::ui {

class DumpModel;

/// The ranked guesses, each with a small picture. A click reads the dump that way.
class GuessesPanel : public OrEmpty {
 public:
  explicit GuessesPanel(DumpModel& model);

 private:
  void list_guesses();
  void mark_current();

  DumpModel& model_;
  QListWidget* list_;
  LatestJob job_{this};
};

}  // namespace bufscope::ui
