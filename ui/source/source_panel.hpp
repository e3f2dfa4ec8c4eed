// The Source panel.
#pragma once

#include "ui/common/widgets.hpp"
#include "ui/session/document.hpp"
#include "ui/source/source_watcher.hpp"

class QTabWidget;

namespace bufscope::ui {

class FindBar;
class SourceEditor;

/// An editor for each of the experiment's kernel files and headers, with the compiler's errors, and the
/// simulator's findings and counts, on their lines.
class SourcePanel : public OrEmpty {
  Q_OBJECT

 public:
  explicit SourcePanel(Session& session);

  /// The names of the files with unsaved edits.
  [[nodiscard]] QStringList unsaved() const;
  [[nodiscard]] std::map<Path, FileEdit> unsaved_edits() const;
  /// Saves those. Returns false if one was not saved; a failure becomes the session's problem.
  bool save_edits();
  /// Selects the first `text` in an open file, ready to be typed over.
  void select(const std::string& file, const QString& text);
  /// As if typed over it. False if it is not there.
  bool replace(const std::string& file, const QString& text, const QString& with);

  /// As one edit that can be undone.
  void set_text(const Path& path, const std::string& text);
  void start_finding();

 signals:
  /// A text changed, or was saved.
  void edited();

 private:
  [[nodiscard]] QList<SourceEditor*> editors() const;
  /// The editor that now shows it, selected. Null if it is not there.
  SourceEditor* find_text(const std::string& file, const QString& text);
  void follow_files();
  void update_titles();
  void show_remarks();
  void show_selected_file();
  void show_line(const QString& file, int line);
  void show_finding();
  [[nodiscard]] SourceEditor* editor_of(const std::string& file) const;

  Session& session_;
  SourceWatcher watcher_;
  QTabWidget* tabs_;
  QToolButton* save_;
  FindBar* find_;
  QLabel* cited_ = new QLabel;  ///< The lines of the chosen finding, which may be far apart or in several files.
  QString last_problem_;
  std::map<Path, FileEdit> restored_;  ///< Edits that wait for their editors.
  std::string shown_kernel_;           ///< The editor scrolls to a kernel only when another is selected.
};

}  // namespace bufscope::ui
