#include "ui/session/program_runner.hpp"

#include <csignal>

#include "core/findings/judge.hpp"
#include "core/programs/program_sources.hpp"
#include "ui/common/widgets.hpp"

namespace bufscope::ui {
namespace {

constexpr int max_tail_bytes = 1 << 16;
constexpr const char* recording_name = "check.bufscope";

}  // namespace

ProgramRunner::ProgramRunner(Path cli, QObject* parent) : QObject(parent), cli_(std::move(cli)) {}

ProgramRunner::~ProgramRunner() { abandon(); }

void ProgramRunner::set_program(const Path& source, const QString& arguments, bool has_run) {
  abandon();
  source_ = source;
  arguments_ = arguments;
  // After a visit to the lab, the output is still that of the recording.
  if (!source.empty() && (source != printed_by_ || !has_run)) emit cleared();
  emit program_changed();
}

void ProgramRunner::start_check(QProcess& process, const QStringList& options) const {
  const QString file = "./" + qstr(source_.filename().string());
  const QStringList program = is_a_script(source_) ? QStringList{"--", "python3", file} : QStringList{file, "--"};
  process.setWorkingDirectory(qstr(source_.parent_path().string()));
  process.start(qstr(cli_.string()), QStringList{"check"} + options + program + QProcess::splitCommand(arguments_));
}

void ProgramRunner::check() {
  abandon();
  results_ = std::make_shared<TemporaryFolder>();
  start_check(new_process(), {"--output=" + qstr((results_->path() / recording_name).string())});
}

void ProgramRunner::fetch_compiler() {
  abandon();
  QProcess& process = new_process();
  process.setWorkingDirectory("/");
  process.start(qstr(cli_.string()), {"setup", "--yes"});
}

QProcess& ProgramRunner::new_process() {
  printed_by_ = source_;
  tail_.clear();
  lacks_compiler_ = false;
  process_ = new QProcess(this);
  process_->setProcessChannelMode(QProcess::MergedChannels);
  process_->setStandardInputFile(QProcess::nullDevice());

  connect(process_, &QProcess::readyRead, this, &ProgramRunner::read_output);
  connect(process_, &QProcess::finished, this, &ProgramRunner::finish);
  connect(process_, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
    if (error != QProcess::FailedToStart) return;
    tail_ = process_->errorString().toUtf8();
    finish(-1);
  });
  emit cleared();
  emit started();
  emit busy_changed();
  return *process_;
}

void ProgramRunner::read_output() {
  const QByteArray bytes = process_->readAll().right(max_tail_bytes);
  tail_ = (tail_ + bytes).right(max_tail_bytes);
  emit printed(decoder_(bytes));
}

void ProgramRunner::finish(int status) {
  read_output();
  std::exchange(process_, nullptr)->deleteLater();
  const QByteArray lead = "bufscope-cli: ";
  const qsizetype at = tail_.lastIndexOf(lead);
  const QString reason = QString::fromUtf8(at < 0 ? tail_.right(200) : tail_.mid(at + lead.size())).trimmed();
  if (results_ && std::filesystem::exists(results_->path() / recording_name)) {
    opening_.start(
        [results = results_](const std::stop_token&) { return open_recording(results->path() / recording_name); },
        [this, status, reason](const SharedRecording& recording) {
          emit checked(recording);
          if (status > 1) emit failed({.message = reason, .from_device = true});
          emit busy_changed();
        });
    return;
  }
  lacks_compiler_ = !results_ ? status != 0 : reason.startsWith("there is no nvcc");
  if (!results_ && status == 0) {
    emit compiler_fetched();
  } else {
    emit failed({.message = reason});
  }
  emit busy_changed();
}

// At SIGALRM bufscope-cli kills the program, and still writes the recording.
void ProgramRunner::stop() {
  if (process_ != nullptr && process_->processId() > 0) ::kill(static_cast<pid_t>(process_->processId()), SIGALRM);
}

void ProgramRunner::abandon() {
  opening_.cancel();
  results_.reset();
  if (process_ == nullptr) return;
  process_->disconnect(this);
  process_->kill();
  process_->waitForFinished();
  delete std::exchange(process_, nullptr);
  emit busy_changed();
}

}  // namespace bufscope::ui
