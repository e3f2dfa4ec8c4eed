// The window.
#pragma once

#include <QMainWindow>

#include "ui/window/arrangements.hpp"
#include "ui/window/file_actions.hpp"

namespace bufscope::ui {

class MemoryModel;
class DumpModel;
class MemoryPanel;
class PitchesPanel;
class ProgramPitches;
class SourcePanel;
class SweepForm;
class SweepModel;
class TraceModel;

/// Wires the panels to one session, and remembers where they were.
class MainWindow : public QMainWindow {
  Q_OBJECT

 public:
  explicit MainWindow(const Path& worker_program);
  ~MainWindow() override;

  [[nodiscard]] Session& session() const { return *session_; }
  [[nodiscard]] FileActions& files() { return files_; }
  [[nodiscard]] MemoryPanel& memory() const { return *memory_; }
  [[nodiscard]] SweepModel& sweeps() const { return *sweeps_; }
  [[nodiscard]] DumpModel& dumps() const { return *dumps_; }
  [[nodiscard]] SweepForm& sweep_form() const { return *sweep_form_; }
  [[nodiscard]] Task task() const { return task_; }
  /// Opens what the task needs, if that is not open: a lesson, or an experiment on a launch or a dump.
  void start_task(Task task);
  [[nodiscard]] bool shows_pitches() const { return task_ == Task::pitches; }

  /// In a fixed order.
  [[nodiscard]] const QList<QDockWidget*>& docks() const { return docks_; }
  [[nodiscard]] QStringList panel_names() const;
  /// Brings one of panel_names() to the front and gives it the focus.
  void show_panel(const QString& name, Qt::FocusReason reason = Qt::OtherFocusReason);
  /// Without changing the arrangement.
  static void focus_panel(QDockWidget& panel, Qt::FocusReason reason);
  void reset_layout();
  /// The places that settings of format 1 have for what is open; empty for none.
  [[nodiscard]] QByteArray earlier_layout() const;
  void restore_earlier_layout();
  void find_in_source();
  /// Of the open experiment or program.
  void compare_pitches();
  void cancel();
  /// For a run that only takes a picture, whose size is not the one that the user works at.
  void leave_saved_layouts_alone() { remembers_layout_ = false; }

  /// Whether anything is still running or loading.
  [[nodiscard]] bool busy() const;
  /// Goes on painting meanwhile, but takes no input.
  void wait_until_idle() const;

 signals:
  void task_changed();

 protected:
  bool focusNextPrevChild(bool next) override;
  void showEvent(QShowEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  void add_panel(const QString& name, const QString& title, QWidget* panel);
  [[nodiscard]] QDockWidget* dock(const QString& name) const;
  void update_title();
  void arrange_for(Task task);
  void add_bars();
  void show_bars();
  void follow_opening();
  void raise_picked_cell();
  void remember_layout() const;
  void restore_layout();
  void add_panels();
  void connect_panels();

  Session* session_;
  MemoryModel* model_;
  TraceModel* traces_;
  MemoryPanel* memory_;
  SourcePanel* sources_;
  SweepModel* sweeps_;
  SweepForm* sweep_form_;
  PitchesPanel* pitches_;
  ProgramPitches* program_pitches_;
  DumpModel* dumps_;
  FileActions files_;
  QList<QDockWidget*> docks_;
  QToolBar* answer_ = nullptr;
  QToolBar* timeline_ = nullptr;
  Task task_ = Task::lab;
  Arrangement arrangement_ = Arrangement::lab;
  bool laid_out_ = false;
  bool remembers_layout_ = true;
  std::optional<bool> lesson_docks_low_;  ///< Empty outside a lesson.
  bool opening_ = false;
};

}  // namespace bufscope::ui
