// The state of an open dump.
#pragma once

#include <QObject>

#include "core/dumps/dump.hpp"
#include "ui/common/file_watch.hpp"
#include "ui/common/latest_job.hpp"

namespace bufscope::ui {

class Session;

/// How the open dump is to be read. It reads it again when that, or the file, changes.
class DumpModel : public QObject {
  Q_OBJECT

 public:
  enum class Nudge { pitch, width, offset, frame };

  DumpModel(Session& session, QObject* parent);

  /// Null unless a dump is open.
  [[nodiscard]] const Dump* dump() const;
  /// The dump's own, or the one that is being read.
  [[nodiscard]] const DumpRequest& request() const { return request_; }
  /// Those of the last reading that guessed.
  [[nodiscard]] const std::vector<DumpGuess>& guesses() const { return guesses_; }

  /// If it does not fit, the session's problem says so and the dump stays as it was.
  void read_as(const DumpRequest& request) { read(request, false); }
  /// The width and the pitch push each other, and a stated height gives way.
  void nudge(Nudge what, Int64 by);
  void guess_again();

 signals:
  void changed();
  void guesses_changed();

 private:
  void take_document();
  void read_changed_file();
  void read(const DumpRequest& request, bool height_gives_way);

  Session& session_;
  DumpRequest request_;
  std::vector<DumpGuess> guesses_;
  FileWatch watch_;
  LatestJob job_{this};
};

}  // namespace bufscope::ui
