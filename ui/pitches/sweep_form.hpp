// The form that starts a sweep.
#pragma once

#include <QWidget>

#include "core/recording/sweep.hpp"

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;
class QListWidget;
class QSpinBox;
class QToolButton;
class QVBoxLayout;

namespace bufscope::ui {

class Session;
class SweepModel;

/// What to sweep and how, with the button that starts and cancels it.
class SweepForm : public QWidget {
 public:
  SweepForm(Session& session, SweepModel& model);

  void start();

 private:
  struct AxisFields {
    QComboBox* key;
    QLineEdit* values;
    QLabel* hint;

    [[nodiscard]] std::string text() const;
  };

  [[nodiscard]] AxisFields add_axis(QVBoxLayout& layout, const QString& name, const QString& tip);
  void suggest_values(const AxisFields& axis);
  void follow_experiment();
  void fill_in(const Sweep& sweep);
  void refresh();

  Session& session_;
  SweepModel& model_;
  AxisFields over_{};
  AxisFields series_{};
  QListWidget* buffers_;
  QListWidget* launches_;
  QCheckBox* cold_;
  QCheckBox* counts_;
  QSpinBox* budget_;
  QSpinBox* least_;
  QToolButton* start_;
  QLabel* activity_;
};

}  // namespace bufscope::ui
