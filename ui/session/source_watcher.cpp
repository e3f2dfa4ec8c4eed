#include "ui/session/source_watcher.hpp"

#include "ui/common/widgets.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {

SourceWatcher::SourceWatcher(Session& session, QObject* parent) : QObject(parent), session_(session) {
  // Editors save in several moves, and many replace the file, which ends its watch. Running renews the watches.
  settled_.setSingleShot(true);
  settled_.setInterval(150);
  connect(&files_, &QFileSystemWatcher::fileChanged, &settled_, qOverload<>(&QTimer::start));
  connect(&settled_, &QTimer::timeout, this, [this] { session_.document().trusted ? session_.run() : watch(); });
  connect(&session, &Session::experiment_changed, this, &SourceWatcher::watch);
}

void SourceWatcher::watch() {
  if (!files_.files().empty()) files_.removePaths(files_.files());
  for (const Step& step : session_.experiment().steps) {
    const auto* launch = std::get_if<LaunchStep>(&step);
    if (launch != nullptr && !launch->source.empty())
      files_.addPath(qstr(session_.inputs().resolve(launch->source).string()));
  }
}

}  // namespace bufscope::ui
