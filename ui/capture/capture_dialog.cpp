#include "ui/capture/capture_dialog.hpp"

#include <sys/prctl.h>

#include <QComboBox>
#include <QDialogButtonBox>
#include <QDir>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QMessageBox>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSettings>
#include <csignal>

#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace bufscope::ui {

CaptureDialog::CaptureDialog(Path cli, QWidget* parent)
    : QDialog(parent),
      cli_(std::move(cli)),
      program_(text_field("Program", "An OpenCL program: a path, or a name on the PATH.")),
      arguments_(text_field("Arguments", "No shell reads them. Put double quotes around one that has a space.")),
      folder_(text_field("Folder", "Where the program runs.")),
      snapshots_(choice_box("Snapshots",
                            "Keep the buffers before and after launches: none, all, or kernels' names with commas "
                            "between. Memory and the lab need them.")),
      recording_(text_field("Recording", "The file to write.", "a new file in the folder, named after the program")),
      output_(new QPlainTextEdit),
      start_(new QPushButton("Capture")) {
  setWindowTitle("Capture program");
  build();
  const QSettings settings;
  program_->setText(settings.value("capture/program").toString());
  arguments_->setText(settings.value("capture/arguments").toString());
  folder_->setText(settings.value("capture/folder", QDir::currentPath()).toString());
  snapshots_->setEditText(settings.value("capture/snapshots", "none").toString());
  process_.setProcessChannelMode(QProcess::MergedChannels);
  process_.setStandardInputFile(QProcess::nullDevice());
  // If the window is killed, the program is too, and its recording is still written.
  process_.setChildProcessModifier([] { ::prctl(PR_SET_PDEATHSIG, SIGALRM); });
  connect(&process_, &QProcess::readyRead, this, &CaptureDialog::show_output);
  connect(&process_, &QProcess::finished, this, &CaptureDialog::finish);
  connect(&process_, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
    if (error != QProcess::FailedToStart) return;
    output_->appendPlainText(process_.errorString());
    start_->setText("Capture");
  });
  resize(680, 420);
}

CaptureDialog::~CaptureDialog() { process_.disconnect(this); }

void CaptureDialog::build() {
  QToolButton* browse = tool_button("Browse…", "Choose the program's file.");
  connect(browse, &QToolButton::clicked, this, [this] {
    if (const QString path = QFileDialog::getOpenFileName(this, "Program", folder_->text()); !path.isEmpty())
      program_->setText(path);
  });
  snapshots_->setEditable(true);
  snapshots_->addItems({"none", "all"});
  snapshots_->setMinimumWidth(200);
  name_control(*output_, "Output");
  output_->setReadOnly(true);
  output_->setTabChangesFocus(true);
  output_->setFont(mono_font());
  output_->setMaximumBlockCount(2000);
  output_->setPlaceholderText("The program's output appears here.");
  start_->setObjectName("Capture");
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  buttons->addButton(start_, QDialogButtonBox::AcceptRole);
  connect(buttons, &QDialogButtonBox::accepted, this, [this] {
    if (process_.state() == QProcess::NotRunning) {
      start();
    } else {
      stop();
    }
  });
  connect(buttons, &QDialogButtonBox::rejected, this, &CaptureDialog::reject);
  auto* form = new QFormLayout(this);
  form->addRow("Program", row_of({program_, browse}));
  for (QWidget* field : std::initializer_list<QWidget*>{arguments_, folder_, snapshots_, recording_})
    form->addRow(field->objectName(), field);
  form->addRow(output_);
  form->addRow(buttons);
}

QString CaptureDialog::unused_path() const {
  const QString stem = QDir(folder_->text()).absoluteFilePath(QFileInfo(program_->text().trimmed()).fileName());
  QString path = stem + ".bufscope";
  for (int attempt = 2; QFileInfo::exists(path); ++attempt) path = stem + QString("-%1.bufscope").arg(attempt);
  return path;
}

void CaptureDialog::start() {
  output_->clear();
  if (program_->text().trimmed().isEmpty()) return output_->setPlainText("Enter the program to capture.");
  if (!QDir(folder_->text()).exists()) return output_->setPlainText("There is no folder " + folder_->text());
  written_ = recording_->text().isEmpty() ? unused_path() : QDir(folder_->text()).absoluteFilePath(recording_->text());
  earlier_ = QFileInfo(written_).lastModified();
  if (earlier_.isValid() &&
      QMessageBox::question(this, "Capture program", "The recording's file exists. Replace it?") != QMessageBox::Yes)
    return;
  QSettings settings;
  for (const QLineEdit* field : {program_, arguments_, folder_})
    settings.setValue("capture/" + field->objectName().toLower(), field->text());
  settings.setValue("capture/snapshots", snapshots_->currentText());
  const QString snapshots = snapshots_->currentText().trimmed();
  stops_ = 0;
  start_->setText("Stop");
  process_.setWorkingDirectory(folder_->text());
  process_.start(qstr(cli_.string()), QStringList{"capture", "--output=" + written_,
                                                  "--snapshots=" + (snapshots.isEmpty() ? "none" : snapshots), "--",
                                                  program_->text().trimmed()} +
                                          QProcess::splitCommand(arguments_->text()));
}

// bufscope-cli passes SIGTERM on, and kills the program at SIGALRM. Either way it still writes the recording.
void CaptureDialog::stop() {
  if (process_.processId() > 0) ::kill(static_cast<pid_t>(process_.processId()), ++stops_ == 1 ? SIGTERM : SIGALRM);
  start_->setText("Kill");
}

void CaptureDialog::reject() {
  if (process_.state() == QProcess::NotRunning) {
    QDialog::reject();
  } else {
    stop();
  }
}

void CaptureDialog::show_output() {
  output_->moveCursor(QTextCursor::End);
  output_->insertPlainText(QString::fromUtf8(process_.readAll().right(1 << 14)));
}

void CaptureDialog::finish() {
  start_->setText("Capture");
  if (QFileInfo(written_).isFile() && QFileInfo(written_).lastModified() != earlier_) accept();
}

}  // namespace bufscope::ui
