// What the File menu does.
#pragma once

#include <QStringList>
#include <functional>

#include "core/support/file.hpp"

class QWidget;

namespace bufscope::ui {

class CaptureDialog;
struct Document;
class Session;
class SourcePanel;
class SweepModel;

/// Opening and saving, with the questions that go with them. Failures become the session's problem, and leave what
/// is open as it was. Each returns whether it was done.
class FileActions {
 public:
  FileActions(Session& session, SourcePanel& sources, SweepModel& sweeps, Path cli, QWidget& window)
      : session_(session), sources_(sources), sweeps_(sweeps), cli_(std::move(cli)), window_(window) {}

  bool start_new();
  /// An experiment, a recording, a kernel file or a lesson replaces the open one. A picture or an array becomes its
  /// input, if it can. Any other file is a dump.
  bool open(const QString& path);
  bool open_example(const QString& name);
  bool open_program_example(const QString& name);
  bool open_lesson(const QString& path, int page = 0);
  bool ask_and_open();
  /// Any file, arrays and pictures too, as a dump.
  bool inspect(const QString& path);
  bool ask_and_inspect();
  bool use_dump_in_experiment();
  bool capture_program();
  /// The selected launch of a capture.
  bool open_launch_in_lab();
  bool return_to_origin();

  /// Asks for a kernel file, and proposes steps for it after the selected one.
  bool add_own_launch();
  /// Edited kernel files, and the experiment unless the user is typing in one of those.
  bool save();
  bool save_as();
  bool save_recording();
  bool export_buffer();
  /// Asks where, and has `write` fill that file.
  bool export_sweep(const std::function<void(const QString& path)>& write);
  /// Asks for a recording whose sweep is to be drawn with the current one.
  bool lay_over_sweep();

  bool export_report();
  /// Asks where, and has `write` fill that PNG, SVG or PDF file.
  bool export_figure(const QString& name, const std::function<void(const QString& path)>& write);
  /// Runs `work` here and now, and shows the InputError that it throws.
  bool attempt(const std::function<void()>& work);
  /// Unless the user would keep the open one, replaces it with what `open` returns in the background.
  bool replace_document(const std::function<Document()>& open);
  /// Offers to save unsaved edits and an unsaved sweep. False when the user would rather go on with them.
  bool may_discard();

  /// The newest first.
  [[nodiscard]] static QStringList recent_files();

 private:
  bool use_as_input(const Path& path);
  /// Replaces the open experiment with one that is proposed for a kernel in the file.
  bool open_kernel(const Path& path);
  /// Asks if the file has several. Empty if it has none or the user cancels.
  [[nodiscard]] std::string choose_kernel(const Path& path);
  bool save_experiment_itself();
  bool save_to(const QString& path);
  bool save_recording_to(const QString& path);
  [[nodiscard]] QString ask_where(const QString& title, const QString& filter, const QString& stem,
                                  const QString& suffix);
  /// Runs `work` in the background while the window goes on painting.
  bool wait_for(const QString& activity, const std::function<void()>& work);

  static void remember(const QString& path);

  Session& session_;
  SourcePanel& sources_;
  SweepModel& sweeps_;
  Path cli_;
  QWidget& window_;
  CaptureDialog* capture_dialog_ = nullptr;
};

}  // namespace bufscope::ui
