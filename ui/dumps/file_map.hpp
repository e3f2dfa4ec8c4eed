// The bars that show how a dump's file is divided.
#pragma once

#include <QWidget>

#include "core/support/bytes.hpp"

namespace bufscope::ui {

class DumpModel;
class Session;

/// The dump's file as a bar of frames, and under it one frame as a bar of planes. A click chooses either.
class FileMap : public QWidget {
 public:
  FileMap(Session& session, DumpModel& model);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;

 private:
  /// The bytes from `first` on, in the bar of the file or of the frame. It is never too thin to see.
  [[nodiscard]] QRectF box(bool of_frame, Int64 first, Int64 count) const;
  [[nodiscard]] QRectF plane_box(std::size_t plane, bool padded) const;

  Session& session_;
  DumpModel& model_;
};

}  // namespace bufscope::ui
