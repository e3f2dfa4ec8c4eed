#pragma once

#include <QFileSystemWatcher>
#include <QTimer>

namespace bufscope::ui {

class Session;

/// Runs the experiment again when one of its kernel files is saved, once it has been run.
class SourceWatcher : public QObject {
 public:
  SourceWatcher(Session& session, QObject* parent);

 private:
  void watch();

  Session& session_;
  QFileSystemWatcher files_;
  QTimer settled_;
};

}  // namespace bufscope::ui
