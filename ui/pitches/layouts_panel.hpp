// Shows the layouts that a sweep compared.
#pragma once

#include <array>

#include "ui/common/widgets.hpp"
#include "ui/pitches/sweep_model.hpp"

namespace bufscope::ui {

class Legend;
class RowsView;
class SetsStrip;

/// The picked settings' layouts side by side, with linked pan and zoom.
class LayoutsPanel : public OrEmpty {
 public:
  explicit LayoutsPanel(SweepModel& model);

 private:
  struct Card {
    QWidget* frame;
    QLabel* title;
    RowsView* rows;
    SetsStrip* sets;
    QLabel* caption;
  };

  [[nodiscard]] Card make_card();
  void refresh();

  SweepModel& model_;
  QComboBox* buffer_;
  QString chosen_;  ///< By the user. Until then it shows a buffer whose pitch differs.
  QSpinBox* column_;
  Legend* legend_;
  std::array<Card, SweepModel::max_picked> cards_{};
};

}  // namespace bufscope::ui
