// The fields for a launch's arguments.
#pragma once

#include <QWidget>
#include <vector>

#include "ui/steps/field_editor.hpp"

class QGridLayout;
class QLabel;

namespace bufscope::ui {

/// One field for each argument of the selected launch, beside the kernel's name and type for it.
class ArgumentList : public QWidget {
 public:
  explicit ArgumentList(Session& session);

  void refresh();

 private:
  Session& session_;
  QGridLayout* grid_;
  std::vector<std::pair<QLabel*, FieldEditor*>> rows_;  ///< Those past the launch's arguments are hidden.
};

}  // namespace bufscope::ui
