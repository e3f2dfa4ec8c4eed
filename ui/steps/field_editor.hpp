// One field of a step's form.
#pragma once

#include <QWidget>
#include <string>

#include "core/support/error.hpp"

class QComboBox;
class QLineEdit;
class QToolButton;

namespace bufscope::ui {

class Session;

/// Edits one field of one step as text. What is typed takes effect on Enter or on leaving the field; a refused text
/// stays in it, to be corrected.
class FieldEditor : public QWidget {
 public:
  struct Options {
    std::string key;
    QString label;
    QString tip;
    bool has_choices = false;
    bool takes_file = false;
  };

  FieldEditor(Session& session, Options options);

  /// Shows the step's value. `hint` is what an empty field means.
  void display(StepNumber number, const QString& hint, const QStringList& choices = {});

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void commit(const QString& text);
  void choose_file();

  Session& session_;
  Options options_;
  QComboBox* box_ = nullptr;
  QLineEdit* line_;
  QToolButton* confirm_;
  StepNumber number_ = 0;
  QString shown_;
};

}  // namespace bufscope::ui
