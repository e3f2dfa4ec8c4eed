// Compare pitches, for a whole program.
#pragma once

#include <QProcess>

#include "core/support/temporary.hpp"
#include "ui/common/latest_job.hpp"
#include "ui/common/widgets.hpp"
#include "ui/memory/loaded_scene.hpp"

namespace bufscope::ui {

class Legend;
class Session;

/// Checks the open program at each of some pitches, and shows the runs side by side.
class ProgramPitches : public QWidget {
  Q_OBJECT

 public:
  explicit ProgramPitches(Session& session);
  ~ProgramPitches() override { forget(); }

  void start();
  void cancel();
  [[nodiscard]] bool busy() const { return process_.state() != QProcess::NotRunning; }

 signals:
  void run_chosen(const bufscope::SharedRecording& recording);

 private:
  struct Run {
    QString title;
    QString verdict;
    QString figures;
    SharedRecording recording;
    LoadedScene picture;
  };

  void forget();
  void finish();
  void display(const std::vector<Run>& runs);
  [[nodiscard]] QWidget* card_of(const Run& run);

  Session& session_;

  QLineEdit* list_;
  QToolButton* start_;
  QLabel* sentence_ = text_label("pitch verdict");
  QHBoxLayout* cards_ = new QHBoxLayout;
  Legend* legend_;
  QProcess process_;
  std::shared_ptr<TemporaryFolder> results_;
  LatestJob job_{this};
};

}  // namespace bufscope::ui
