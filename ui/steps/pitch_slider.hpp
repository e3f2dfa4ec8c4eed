// The slider that changes a pitch.
#pragma once

#include <QWidget>

#include "core/geometry/pitch.hpp"

class QLabel;
class QSlider;
class QToolButton;

namespace bufscope::ui {

class MemoryModel;
class Session;

/// The pitch of the buffer on show, and what its padding wastes.
class PitchSlider : public QWidget {
 public:
  PitchSlider(Session& session, const MemoryModel& model);

 private:
  void refresh();
  void set_pitch(PitchPolicy pitch, int merge_key);

  Session& session_;
  const MemoryModel& model_;
  QLabel* summary_;
  QSlider* slider_;
  std::vector<std::pair<QToolButton*, PitchPolicy>> presets_;
  int drags_ = 0;  ///< One drag is one step of the history.
};

}  // namespace bufscope::ui
