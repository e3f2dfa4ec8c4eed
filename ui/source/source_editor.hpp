// The editor in the Source panel.
#pragma once

#include <Qsci/qsciscintilla.h>

#include <map>

#include "core/support/file.hpp"

namespace bufscope::ui {

/// One file's text. Its bytes, line ends and byte-order mark are saved as they were loaded.
class SourceEditor : public QsciScintilla {
 public:
  struct Remark {
    int line = 0;  ///< From 1.
    QString text;
    bool is_error = true;

    bool operator==(const Remark&) const = default;
  };

  SourceEditor(Path path, const std::string& text);

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] std::string bytes() const;
  [[nodiscard]] const std::string& base() const { return on_disk_; }
  /// Takes the file's new text and keeps the view. Unsaved edits stay instead, and saving them then asks first.
  void follow_disk(const std::string& text);
  /// As one edit that can be undone. `text` is as bytes() gives it.
  void edit_to(std::string_view text);
  /// Returns false if the user would rather not overwrite another program's change. Throws InputError.
  bool save();

  /// Written under their lines.
  void set_remarks(const std::vector<Remark>& remarks);
  void go_to_line(int line);
  /// Scrolls so that those from `first` to `last` are in view, if they fit.
  void show_lines(int first, int last);
  /// Short texts beside their lines, which count from 1. Without any the margin takes no room.
  void set_margin_notes(const std::map<int, QString>& notes);

 protected:
  bool event(QEvent* event) override;
  /// Tab indents once the user has typed or clicked here. Until then it passes through.
  bool focusNextPrevChild(bool next) override;
  void focusInEvent(QFocusEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;

 private:
  void load(const std::string& text);
  void apply_colours();
  void fit_line_numbers();

  Path path_;
  std::string on_disk_;  ///< What the edits started from.
  std::vector<Remark> remarks_;
  bool passing_through_ = true;
};

}  // namespace bufscope::ui
