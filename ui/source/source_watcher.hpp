// Notices when a kernel file changes.
#pragma once

#include <QFileSystemWatcher>
#include <QTimer>

#include "core/lab/experiment/experiment.hpp"
#include "ui/common/latest_job.hpp"

namespace bufscope::ui {

class Session;

/// The experiment's kernel files and their headers, read in the background, and read again when one is saved. That
/// also runs the experiment again, once it has been run.
class SourceWatcher : public QObject {
  Q_OBJECT

 public:
  using Texts = std::vector<std::pair<Path, std::string>>;

  SourceWatcher(Session& session, QObject* parent);

  [[nodiscard]] const Texts& texts() const { return texts_; }
  /// For a file that the window itself has just saved, which need not be noticed again.
  void note_saved(const Path& path, const std::string& text);

 signals:
  void read();

 private:
  void start_reading(bool after_change);

  Session& session_;
  std::vector<LaunchStep> watched_;  ///< Only their sources and options.
  Texts texts_;
  QFileSystemWatcher files_;
  QTimer settled_;
  LatestJob job_{this};
};

}  // namespace bufscope::ui
