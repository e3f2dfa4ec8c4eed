// Judges a recording again under corrected layouts, off the window's thread.
#pragma once

#include <map>

#include "core/recording/recording.hpp"
#include "ui/common/latest_job.hpp"

namespace bufscope::ui {

class LayoutCorrector : public QObject {
  Q_OBJECT

 public:
  explicit LayoutCorrector(QObject* parent);

  /// On top of those that are still waiting, which must be of the same recording.
  void correct(SharedRecording recording, const LayoutSet& layout);
  /// Applies those that are waiting on this thread. Throws InputError.
  void finish();
  void cancel();

  /// The one that is waiting, or else its own.
  [[nodiscard]] LayoutSet layout_of(const RecordedObject& buffer) const;

 signals:
  void corrected(const bufscope::SharedRecording& recording);

 private:
  void deliver(const SharedRecording& recording);

  SharedRecording recording_;
  std::map<ObjectId, LayoutSet> waiting_;
  LatestJob job_{this};
};

}  // namespace bufscope::ui
