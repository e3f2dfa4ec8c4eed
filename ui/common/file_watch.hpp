// Notices when a file changes.
#pragma once

#include <QDateTime>
#include <QObject>
#include <QTimer>

namespace bufscope::ui {

/// Looks at one file at intervals, which also notices one that is replaced, or that comes back.
class FileWatch : public QObject {
  Q_OBJECT

 public:
  FileWatch();

  /// An empty path stops it. Changes count from the call that first named the file.
  void watch(const QString& path);

 signals:
  void changed();

 private:
  using Stamp = std::pair<QDateTime, qint64>;

  [[nodiscard]] Stamp stamp() const;

  QString path_;
  Stamp stamp_;
  QTimer timer_;
};

}  // namespace bufscope::ui
