// The dialog that captures a program.
#pragma once

#include <QDateTime>
#include <QDialog>
#include <QProcess>

#include "core/support/file.hpp"
#include "ui/common/widgets.hpp"

class QPlainTextEdit;
class QPushButton;

namespace bufscope::ui {

/// Asks for a program, and runs `bufscope-cli capture` on it while showing its output. It is accepted once the
/// recording is written.
class CaptureDialog : public QDialog {
 public:
  CaptureDialog(Path cli, QWidget* parent);
  ~CaptureDialog() override;

  [[nodiscard]] QString recording_path() const { return written_; }
  /// While the program runs, this stops it instead.
  void reject() override;

 private:
  void build();
  [[nodiscard]] QString unused_path() const;
  void start();
  void stop();
  void show_output();
  void finish();

  Path cli_;
  QLineEdit* program_;
  QLineEdit* arguments_;
  QLineEdit* folder_;
  QComboBox* snapshots_;
  QLineEdit* recording_;
  QPlainTextEdit* output_;
  QPushButton* start_;
  QProcess process_;
  QString written_;
  QDateTime earlier_;  ///< When the file at `written_` was changed, before this run.
  int stops_ = 0;
};

}  // namespace bufscope::ui
