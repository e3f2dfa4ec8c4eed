// The Lifetimes panel.
#pragma once

#include "ui/common/widgets.hpp"

class QComboBox;

namespace bufscope::ui {

class Legend;
class LifetimesPlot;
class Session;

/// Reference counts, with buttons that add steps which change them. Where holders are not known, a list of objects.
class LifetimesPanel : public OrEmpty {
 public:
  explicit LifetimesPanel(Session& session);

 private:
  void follow_selection();
  void refresh();

  Session& session_;
  std::string chosen_;
  LifetimesPlot* plot_;
  Legend* legend_;
  QLabel* summary_;
  QComboBox* object_;
  QWidget* steps_page_ = new QWidget;
  QWidget* captured_;
};

}  // namespace bufscope::ui
