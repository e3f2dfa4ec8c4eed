// The bar that offers unsaved work after a crash.
#pragma once

#include <QTimer>

#include "ui/common/latest_job.hpp"
#include "ui/common/widgets.hpp"
#include "ui/session/unsaved_work.hpp"

namespace bufscope::ui {

class FileActions;
class Session;
class SourcePanel;
class SweepModel;

/// Keeps a copy of the window's unsaved work, and offers what an earlier window left behind.
class RecoveryBar : public QWidget {
  Q_OBJECT

 public:
  RecoveryBar(Session& session, SourcePanel& sources, const SweepModel& sweeps, FileActions& files);

  /// For a window that closes as it should: its work is saved, or was given up.
  void forget();

 private:
  void keep();
  void remove_superseded();
  void offer_next();

  Session& session_;
  SourcePanel& sources_;
  const SweepModel& sweeps_;
  QLabel* text_ = text_label("recovery");
  WorkCopy own_;
  std::unique_ptr<WorkCopy> offered_;
  std::vector<std::unique_ptr<WorkCopy>> superseded_;  ///< Restored, and kept until the window's own copy is written.
  bool has_warned_ = false;
  QTimer pause_;
  std::unique_ptr<LatestJob> job_;
};

}  // namespace bufscope::ui
