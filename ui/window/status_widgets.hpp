// What the window says of the session as a whole.
#pragma once

#include <QFrame>
#include <QStatusBar>

class QLabel;
class QProgressBar;
class QToolButton;

namespace bufscope::ui {

class MemoryModel;
class Session;

/// A line over the Memory panel for the current problem, or for an experiment that waits for its first Run.
class Banner : public QFrame {
 public:
  explicit Banner(Session& session);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  void refresh();

  Session& session_;
  QLabel* text_;
  QToolButton* go_;
  QToolButton* dismiss_;
};

/// The buffer on show, and a run's progress with its Cancel button.
class StatusBar : public QStatusBar {
 public:
  StatusBar(Session& session, const MemoryModel& model);

 private:
  void refresh();

  Session& session_;
  const MemoryModel& model_;
  QLabel* summary_;
  QLabel* activity_;
  QProgressBar* progress_;
  QToolButton* cancel_;
};

}  // namespace bufscope::ui
