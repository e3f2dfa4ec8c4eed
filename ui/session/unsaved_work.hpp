// Keeps unsaved work on disk, for after a crash.
#pragma once

#include <QLockFile>

#include "ui/session/document.hpp"

namespace bufscope::ui {

// Copies of unsaved work in the user's data folder, which outlive a crash. docs/formats.md describes them.

/// One window's copy. No other window can take it while this object exists.
class WorkCopy {
 public:
  /// A new one, which has no files before its first write().
  WorkCopy();

  /// The newest that a window left behind; null if there is none.
  [[nodiscard]] static std::unique_ptr<WorkCopy> abandoned();

  [[nodiscard]] QString title() const;
  /// Throws InputError, as does the next.
  void write(const Document& document);
  [[nodiscard]] Document read() const;
  void remove();

 private:
  explicit WorkCopy(const QString& folder) : folder_(folder), lock_(folder + ".lock") { lock_.setStaleLockTime(0); }

  [[nodiscard]] QString index() const { return folder_ + "/work.ini"; }
  /// Where the files that were unpacked into `original` are kept.
  [[nodiscard]] Path kept_inputs(const Path& original) const {
    return Path(folder_.toStdString()) / original.filename();
  }

  QString folder_;
  QLockFile lock_;
};

}  // namespace bufscope::ui
