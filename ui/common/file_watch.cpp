#include "ui/common/file_watch.hpp"

#include <QFileInfo>

namespace bufscope::ui {

FileWatch::FileWatch() {
  timer_.setInterval(400);
  connect(&timer_, &QTimer::timeout, this, [this] {
    if (const Stamp now = stamp(); std::exchange(stamp_, now) != now) emit changed();
  });
}

void FileWatch::watch(const QString& path) {
  if (std::exchange(path_, path) == path) return;
  if (path.isEmpty()) return timer_.stop();
  stamp_ = stamp();
  timer_.start();
}

FileWatch::Stamp FileWatch::stamp() const {
  const QFileInfo file(path_);
  return {file.lastModified(), file.size()};
}

}  // namespace bufscope::ui
