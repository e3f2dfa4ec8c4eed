#pragma once

#include <QMainWindow>

#include "ui/window/file_actions.hpp"

namespace bufscope::ui {

class MemoryModel;
class MemoryPanel;
class SourcePanel;
class TraceModel;

/// Wires the panels to one session, and remembers where they were.
class MainWindow : public QMainWindow {
 public:
  explicit MainWindow(Path worker_program);
  ~MainWindow() override;

  [[nodiscard]] Session& session() const { return *session_; }
  [[nodiscard]] FileActions& files() { return files_; }
  [[nodiscard]] MemoryPanel& memory() const { return *memory_; }

  [[nodiscard]] QStringList panel_names() const;
  /// Brings one of panel_names() to the front and gives it the focus.
  void show_panel(const QString& name);
  void reset_layout();

  /// Whether anything is still running or loading.
  [[nodiscard]] bool busy() const;

 protected:
  void showEvent(QShowEvent* event) override;
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  void add_panel(const QString& name, const QString& title, QWidget* panel);
  [[nodiscard]] QDockWidget* dock(const QString& name) const;
  void update_title();
  void suit_layout();
  void restore_layout();
  [[nodiscard]] const char* layout_key() const;

  Session* session_;
  MemoryModel* model_;
  TraceModel* traces_;
  MemoryPanel* memory_;
  SourcePanel* sources_;
  FileActions files_;
  bool for_kernels_ = false;  ///< Experiments with kernel files have a layout of their own, with room for the source.
  bool laid_out_ = false;
};

}  // namespace bufscope::ui
