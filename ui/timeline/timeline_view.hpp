// The timeline under the panels.
#pragma once

#include <QAbstractScrollArea>

#include "core/picture/timeline.hpp"
#include "ui/common/latest_job.hpp"

namespace bufscope::ui {

class Session;
struct Colours;

/// The calls from left to right with their loops folded, and each buffer's life below. A click selects a call, and
/// so do the arrows: left and right go between calls, up and down through one's repeats.
class TimelineView : public QAbstractScrollArea {
 public:
  explicit TimelineView(Session& session);

  [[nodiscard]] const Timeline& timeline() const { return timeline_; }
  /// In the viewport.
  [[nodiscard]] QRect box_of(std::size_t column) const;

 protected:
  bool viewportEvent(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void load();
  void lay_out();
  void follow_selection();
  void choose(std::size_t column);
  [[nodiscard]] int line_height() const;
  [[nodiscard]] QString label_of(std::size_t column) const;
  [[nodiscard]] std::optional<std::size_t> column_at(int x) const;
  [[nodiscard]] std::optional<std::size_t> life_at(int y) const;
  void draw_column(QPainter& painter, std::size_t column, const Colours& colours) const;
  void draw_life(QPainter& painter, const Timeline::Life& life, int top, const Colours& colours) const;

  Session& session_;
  SharedRecording recording_;
  Timeline timeline_;
  std::vector<int> edges_{0};  ///< Where each column starts, and the last ends.
  int names_width_ = 0;
  std::optional<std::size_t> selected_;
  LatestJob job_{this};
};

}  // namespace bufscope::ui
