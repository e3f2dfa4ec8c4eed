// The Memory panel, with its choice of buffer, overlays and colours.
#pragma once

#include <QWidget>

#include "ui/memory/memory_model.hpp"

class QBoxLayout;
class QComboBox;
class QLabel;
class QToolButton;

namespace bufscope::ui {

class InnerBar;
class LinearStrip;
class MemoryView;
class RangeBar;
class SliceBar;
class TraceModel;

class MemoryPanel : public QWidget {
 public:
  MemoryPanel(Session& session, MemoryModel& model, TraceModel& traces);

  [[nodiscard]] MemoryView& view() const { return *view_; }
  /// Asks for a cell or an offset, and goes there.
  void ask_for_place();
  /// Turns on an overlay or an access view by its name, such as "sectors" or "read-count". Throws InputError.
  void show_overlay(const QString& name);
  void reset_overlays();

 protected:
  /// Watches the whole application for Shift.
  bool eventFilter(QObject* watched, QEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  void build();
  void connect_controls();
  void refresh();
  void refresh_choices();
  void refresh_strip();
  void refresh_close_up(const MemoryStyle& style);
  void refresh_toggles();
  void fit_bars();
  [[nodiscard]] QString notice() const;

  Session& session_;
  MemoryModel& model_;
  TraceModel& traces_;
  QComboBox* buffer_;
  QLabel* moment_;
  MemoryView* view_;
  MemoryView* close_up_;
  InnerBar* inner_;
  QBoxLayout* header_ = nullptr;
  QBoxLayout* footer_ = nullptr;
  LinearStrip* strip_;
  QComboBox* access_;
  SliceBar* slices_;
  QComboBox* channel_;
  QComboBox* radix_;
  RangeBar* range_;
  QToolButton* automatic_;
  Legend* legend_ = new Legend;
};

}  // namespace bufscope::ui
