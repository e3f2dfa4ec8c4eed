// Checks a program in a child process, and keeps what it prints.
#pragma once

#include <QProcess>
#include <QStringDecoder>

#include "core/recording/recording.hpp"
#include "core/support/temporary.hpp"
#include "ui/common/latest_job.hpp"
#include "ui/session/run_queue.hpp"

namespace bufscope::ui {

class ProgramRunner : public QObject {
  Q_OBJECT

 public:
  ProgramRunner(Path cli, QObject* parent);
  ProgramRunner(const ProgramRunner&) = delete;
  ProgramRunner& operator=(const ProgramRunner&) = delete;
  ~ProgramRunner() override;

  /// The one that check() takes; empty for none. `has_run` says whether its last check is still on show.
  void set_program(const Path& source, const QString& arguments, bool has_run);
  void set_arguments(const QString& arguments) { arguments_ = arguments; }
  [[nodiscard]] const Path& source() const { return source_; }
  [[nodiscard]] const QString& arguments() const { return arguments_; }
  /// Starts `bufscope-cli check` on the program, in its source's folder.
  void start_check(QProcess& process, const QStringList& options) const;

  /// In place of one that is running.
  void check();
  /// The user has agreed to NVIDIA's licence.
  void fetch_compiler();
  /// Ends the program. What it did until then is still shown.
  void stop();
  /// Ends it, and shows nothing.
  void abandon();

  [[nodiscard]] bool busy() const { return process_ != nullptr || opening_.busy(); }
  [[nodiscard]] bool lacks_compiler() const { return lacks_compiler_; }

 signals:
  /// What was printed no longer holds.
  void cleared();
  void program_changed();
  void started();
  void printed(const QString& text);
  void checked(const bufscope::SharedRecording& recording);
  void failed(const bufscope::ui::Problem& problem);
  void compiler_fetched();
  void busy_changed();

 private:
  QProcess& new_process();
  void read_output();
  void finish(int status);

  Path cli_;
  Path source_;
  QString arguments_;
  Path printed_by_;
  QProcess* process_ = nullptr;
  std::shared_ptr<TemporaryFolder> results_;  ///< Null while the compiler is fetched.
  QByteArray tail_;                           ///< Of the output, where the reason for a failure stands.
  QStringDecoder decoder_{QStringDecoder::Utf8};
  bool lacks_compiler_ = false;
  LatestJob opening_{this};
};

}  // namespace bufscope::ui
