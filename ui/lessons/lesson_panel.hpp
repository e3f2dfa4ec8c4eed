// The Lesson panel.
#pragma once

#include <optional>
#include <string>

#include "ui/common/widgets.hpp"

class QLineEdit;
class QTextBrowser;

namespace bufscope {
struct LessonPage;
}

namespace bufscope::ui {

class ScoreBar;
class Session;
class SourcePanel;

/// A lesson's page. The reader predicts, changes one thing, and sees the prediction checked against the run; or mends a
/// program until its check passes.
class LessonPanel : public OrEmpty {
  Q_OBJECT

 public:
  LessonPanel(Session& session, SourcePanel& sources);

 signals:
  void page_asked(int page);
  void link_clicked(const QString& link);

 private:
  void build();
  [[nodiscard]] const LessonPage* page() const;
  void start_page();
  void predict();
  void make_change();
  void check(bool only_if_done);
  void take_run();
  void check_program();
  void show_solution();
  void show_subject();
  void turn_by(int pages);
  void refresh();

  Session& session_;
  SourcePanel& sources_;
  QTextBrowser* text_;
  QLabel* question_;
  QLineEdit* number_;
  QComboBox* choice_;
  QLabel* unit_;
  QToolButton* predict_;
  QLabel* task_;
  QToolButton* do_it_;
  QToolButton* check_;
  QLabel* result_;
  QTextBrowser* why_;
  QToolButton* back_;
  QToolButton* next_;
  QLabel* place_;
  ScoreBar* score_;
  bool has_shown_subject_ = false;
  std::optional<std::string> prediction_;
  bool explained_ = false;
};

}  // namespace bufscope::ui
