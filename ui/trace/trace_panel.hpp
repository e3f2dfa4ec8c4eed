// The Trace panel.
#pragma once

#include <QTimer>

#include "ui/common/widgets.hpp"
#include "ui/trace/trace_model.hpp"

class QSlider;
class QSpinBox;

namespace bufscope::ui {

class FragmentView;
class Legend;
class RequestView;

/// Steps or plays through one warp's requests.
class TracePanel : public OrEmpty {
 public:
  TracePanel(Session& session, TraceModel& model);

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  void build();
  void pick(int lane);
  void follow_warp();
  void show_request();
  /// Null while there is none.
  [[nodiscard]] const WarpRequest* request() const;
  [[nodiscard]] std::string describe_request(const WarpRequest& request) const;

  Session& session_;
  TraceModel& model_;
  QSpinBox* block_;
  QSpinBox* warp_;
  QLabel* who_;
  QToolButton* play_;
  QToolButton* as_fragment_;
  QSlider* position_;
  QLabel* what_;
  RequestView* view_;
  FragmentView* fragments_;
  Legend* legend_;
  QTimer player_;
  QBoxLayout* controls_ = nullptr;
};

}  // namespace bufscope::ui
