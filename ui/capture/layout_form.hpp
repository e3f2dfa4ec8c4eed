// The Layout panel.
#pragma once

#include "core/recording/ids.hpp"
#include "ui/common/widgets.hpp"

namespace bufscope::ui {

class Session;

/// How the captured buffer on show is read as rows, where that came from, and fields to correct it.
class LayoutForm : public OrEmpty {
 public:
  explicit LayoutForm(Session& session);

 private:
  void refresh();
  void correct(QLineEdit* edited);

  Session& session_;
  ObjectId shown_{};
  QLabel* basis_ = text_label("layout basis");
  QLabel* problem_ = text_label("layout problem");
  QLineEdit* width_ = text_field("Layout width", "Elements in a row.");
  QLineEdit* height_ = text_field("Layout height", "Rows. Leave it empty for all that fit.");
  QLineEdit* type_ = text_field("Layout type", "One element, such as f32 or u8x3.");
  QLineEdit* pitch_ = text_field("Layout pitch", "Bytes from one row to the next. Leave it empty for tight rows.");
};

}  // namespace bufscope::ui
