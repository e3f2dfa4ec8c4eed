// The part of FileActions that writes files.
#include <QAbstractButton>
#include <QFileDialog>
#include <QInputDialog>
#include <QMessageBox>

#include "core/arrays/export.hpp"
#include "core/programs/outdated_snapshots.hpp"
#include "core/recording/recorded_elements.hpp"
#include "core/report/report_page.hpp"
#include "ui/common/figure.hpp"
#include "ui/common/widgets.hpp"
#include "ui/pitches/sweep_model.hpp"
#include "ui/session/session.hpp"
#include "ui/source/source_panel.hpp"
#include "ui/window/file_actions.hpp"

namespace bufscope::ui {

bool FileActions::save() {
  commit_typing(window_);
  const bool edited = !sources_.unsaved().empty();
  if (!sources_.save_edits()) return false;
  if (edited) session_.reload_sources();
  if (session_.is_program()) return true;
  return (sources_.isAncestorOf(window_.focusWidget()) && session_.document().is_experiment()) ||
         save_experiment_itself();
}

bool FileActions::save_experiment_itself() {
  if (const Path& opened = session_.document().recording_path; !session_.can_edit() && !opened.empty())
    return save_recording_to(qstr(opened.string()));
  const Path& path = session_.document().save_path;
  return path.empty() ? save_as() : save_to(qstr(path.string()));
}

bool FileActions::save_as() {
  if (session_.document().dump) return export_buffer();
  if (!session_.can_edit()) return save_recording();
  commit_typing(window_);
  const bool commented = session_.document().loaded.has_comments;
  const QString stem = QFileInfo(session_.document().title).completeBaseName();
  return save_to(ask_where(commented ? "Save experiment (without the original's comments)" : "Save experiment",
                           "Experiments (*.json)", commented ? stem + "-edited" : stem, "json"));
}

bool FileActions::save_to(const QString& path) {
  const auto write = [experiment = session_.experiment(), inputs = session_.inputs(), path] {
    save_experiment(experiment, inputs, path.toStdString());
  };
  if (path.isEmpty() || !wait_for("Saving…", write)) return false;
  session_.mark_saved(path.toStdString());
  remember(path);
  return true;
}

bool FileActions::save_recording() {
  if (!session_.recording()) {
    session_.report({"There is no run to save yet. Press Run, and save again."});
    return false;
  }
  return save_recording_to(
      ask_where(session_.recording_is_current() ? "Save recording" : "Save the recording of the last run that ended",
                "Recordings (*.bufscope)", QFileInfo(session_.document().title).completeBaseName(), "bufscope"));
}

bool FileActions::save_recording_to(const QString& path) {
  if (!session_.recording() || !attempt([&] { session_.finish_corrections(); })) return false;
  const SharedRecording recording = session_.recording();
  const bool current = session_.recording_is_current();

  const SharedSweep sweep = sweeps_.sweep();

  if (path.isEmpty() || !wait_for("Saving…", [&] { recording->save(path.toStdString(), sweep.get()); })) return false;
  sweeps_.mark_written(sweep);
  // A recording holds its experiment. An experiment that has a file of its own still differs from that file.
  if (current && session_.document().save_path.empty() && !session_.document().dump)
    session_.mark_saved(session_.can_edit() ? "" : path.toStdString());
  remember(path);
  return true;
}

bool FileActions::export_buffer() {
  const SharedRecording recording = session_.recording();
  if (!recording) return false;
  const std::string name = session_.selection().buffer();
  const StepNumber step = session_.selection().step();
  const QString path = ask_where(qstr("Export " + name + (step > 0 ? fmt::format(" after step {}", step) : "")),
                                 "NumPy arrays (*.npy);;PNG pictures (*.png);;Raw files (*.raw)", qstr(name), "npy");
  ExportFormat format{};
  if (path.isEmpty() || !attempt([&] { format = export_format_of(path.toStdString()); })) return false;
  bool accepted = true;
  const QString pitch =
      format != ExportFormat::raw
          ? "tight"
          : QInputDialog::getText(&window_, "Export", "The file's pitch: bytes, tight, align:N or pad:N",
                                  QLineEdit::Normal, "tight", &accepted);
  std::string note;
  const bool done = accepted && wait_for("Exporting…", [&] {
                      check_current(*recording, name, step);
                      RecordedElements elements(*recording, name, step);
                      note =
                          export_array(elements, path.toStdString(), format, parse_pitch_policy(pitch.toStdString()));
                    });
  if (!note.empty()) QMessageBox::information(&window_, "Export", qstr("It is written, but " + note + "."));
  return done;
}

bool FileActions::export_sweep(const std::function<void(const QString& path)>& write) {
  const QString path = ask_where("Export the sweep", QString("Spreadsheets (*.csv);;") + figure_filter,
                                 QFileInfo(session_.document().title).completeBaseName(), "csv");
  if (path.isEmpty() || !attempt([&] { write(path); })) return false;
  sweeps_.mark_written(sweeps_.sweep());
  return true;
}

bool FileActions::export_figure(const QString& name, const std::function<void(const QString& path)>& write) {
  const QString path = ask_where("Export a figure", figure_filter, name, "png");
  return !path.isEmpty() && attempt([&] { write(path); });
}

bool FileActions::export_report() {
  const QString title = session_.document().title;
  const QString path =
      ask_where("Export the report", "Web pages (*.html)", QFileInfo(title).completeBaseName(), "html");
  return !path.isEmpty() && wait_for("Exporting…", [&, recording = session_.recording(), sweep = sweeps_.sweep()] {
    save_text(path.toStdString(), report_page(recording, title.toStdString(), sweep.get()));
  });
}

bool FileActions::may_discard() {
  commit_typing(window_);
  if (!session_.document().keeps_edits()) return true;
  const auto settle = [&](const QString& question, const std::function<bool()>& save) {
    QMessageBox box(QMessageBox::Question, "Unsaved work", question,
                    QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, &window_);
    box.setTextFormat(Qt::PlainText);
    box.button(QMessageBox::Discard)->setText("&Discard");
    const int answer = box.exec();
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save());
  };
  const auto changes_to = [](const QString& name) { return QString("Save the changes to “%1”?").arg(name); };
  attempt([&] { session_.finish_corrections(); });
  // The sweep comes before the experiment, since its recording may save that too.
  return (sources_.unsaved().empty() ||
          settle(changes_to(sources_.unsaved().join(", ")), [&] { return sources_.save_edits(); })) &&
         (!sweeps_.unsaved() ||
          settle("Save the sweep's measurements in a recording?", [&] { return save_recording(); })) &&
         (session_.history().isClean() || settle(changes_to(session_.document().title), [&] {
            // Only a recording keeps a corrected layout.
            if (session_.can_edit() && session_.has_corrections() && !save_recording()) return false;
            return session_.history().isClean() || save_experiment_itself();
          }));
}

QString FileActions::ask_where(const QString& title, const QString& filter, const QString& stem,
                               const QString& suffix) {
  QFileDialog dialog(&window_, title, QFileInfo(recent_files().value(0)).path(), filter);
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setDefaultSuffix(suffix);
  dialog.selectFile(stem + '.' + suffix);
  QObject::connect(&dialog, &QFileDialog::filterSelected,
                   [&](const QString& chosen) { dialog.setDefaultSuffix(chosen.section("*.", 1).chopped(1)); });
  return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().value(0) : QString();
}

}  // namespace bufscope::ui
