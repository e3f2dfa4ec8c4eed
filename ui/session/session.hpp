// What the window has open.
#pragma once

#include <QUndoStack>

#include "core/lab/experiment/edits.hpp"
#include "core/picture/scene_comparison.hpp"
#include "ui/session/document.hpp"
#include "ui/session/layout_corrector.hpp"
#include "ui/session/program_runner.hpp"
#include "ui/session/run_queue.hpp"
#include "ui/session/selection.hpp"

namespace bufscope::ui {

/// The open experiment, its history and its latest recording. Panels read it, and change it only through edit().
class Session : public QObject {
  Q_OBJECT

 public:
  Session(Path worker_program, QObject* parent);

  // These three tell the kind of document, and are for session/ and window/ alone.
  [[nodiscard]] const Document& document() const { return document_; }
  /// Whether there is an experiment that can be edited and run. Otherwise there is only a recording to look at.
  [[nodiscard]] bool can_edit() const { return document_.is_experiment(); }
  [[nodiscard]] bool is_program() const { return !document_.program.empty(); }

  [[nodiscard]] const Experiment& experiment() const { return document_.loaded.experiment; }
  [[nodiscard]] const Inputs& inputs() const { return document_.loaded.inputs; }
  [[nodiscard]] StepNumber step_count() const { return static_cast<StepNumber>(experiment().steps.size()); }
  [[nodiscard]] StepNumber last_step() const { return can_edit() ? step_count() : recording()->step_count(); }
  /// The allocations to choose among at the selected step.
  [[nodiscard]] std::vector<std::string> buffer_names() const;
  /// Whether the buffer on show is the colour picture that is worked out from a dump's planes.
  [[nodiscard]] bool shows_a_converted_frame() const;
  /// The program's own name for it, as in "d_image", or "d_image (buffer1)" if several have that name.
  [[nodiscard]] std::string buffer_title(const std::string& name) const;
  /// A file's buffer to compare the one on show with, read like that.
  [[nodiscard]] SceneReference file_reference(const CompareStep& comparison) const;
  /// Whether a layout of the recording differs from what a file has or a run would give.
  [[nodiscard]] bool has_corrections() const;
  /// Null when no step is selected.
  [[nodiscard]] const Step* selected_step() const;
  [[nodiscard]] const Plan& plan() const { return plan_; }
  /// Null when the plan has no such name.
  [[nodiscard]] const PlannedBuffer* planned(const std::string& name) const;

  /// Null before the first run. After an edit it is the earlier one, until the next run ends.
  [[nodiscard]] const SharedRecording& recording() const { return document_.recording; }
  [[nodiscard]] bool recording_is_current() const;
  /// The one before recording(), or null.
  [[nodiscard]] const SharedRecording& previous_recording() const { return previous_; }
  /// Those of a launch from a file, as of its last proposal or run. Empty before either.
  [[nodiscard]] std::vector<std::string> parameters_of(const LaunchStep& launch) const;
  /// The kernels of the file that was last proposed for.
  [[nodiscard]] const std::vector<std::string>& known_kernels() const { return kernels_; }
  [[nodiscard]] const std::optional<Problem>& problem() const { return problem_; }

  [[nodiscard]] const DeviceList& devices() const { return devices_; }
  [[nodiscard]] const std::string& device() const { return device_; }
  /// The one that Run would use, or where nothing can run, the one that made the recording.
  [[nodiscard]] std::string shown_device() const;
  /// Whether use_device() has any effect.
  [[nodiscard]] bool takes_any_device() const { return can_edit(); }
  [[nodiscard]] bool device_is_chosen() const { return device_is_chosen_; }
  [[nodiscard]] Selection& selection() { return selection_; }
  [[nodiscard]] QUndoStack& history() { return history_; }
  [[nodiscard]] RunQueue& runs() { return runs_; }
  [[nodiscard]] ProgramRunner& checks() { return checks_; }
  /// For the next run of a program.
  void set_program_arguments(const QString& arguments);

  [[nodiscard]] const std::optional<LessonPlace>& lesson() const { return document_.lesson; }
  /// The files to show, beside those of the experiment's launches.
  [[nodiscard]] const std::vector<Path>& sources() const { return document_.sources; }
  /// This and the next are what was unsaved at a crash.
  [[nodiscard]] const std::map<Path, FileEdit>& restored_edits() const { return document_.edited_files; }
  [[nodiscard]] const std::shared_ptr<const Sweep>& restored_sweep() const { return document_.unsaved_sweep; }
  void note_saved_source(const Path& path);

  void open(Document document);
  /// The document with its selection, to open again later.
  [[nodiscard]] Document put_aside() const;
  /// The open dump as it is read now.
  void show_dump(std::shared_ptr<const Dump> dump, SharedRecording recording);
  /// Of the recorded buffer on show, as one step of the history. Its findings are judged again in the background.
  /// Throws InputError.
  void correct_layout(const std::string& text);
  /// The recording has every correction after this.
  void finish_corrections() { corrector_.finish(); }
  /// The buffer's layout once the corrections so far are applied.
  [[nodiscard]] LayoutSet corrected(const RecordedObject& buffer) const { return corrector_.layout_of(buffer); }
  /// A check of the open program, in place of the one before.
  void take_check(const SharedRecording& recording);
  void mark_saved(const Path& path);

  /// Applies what `make` returns as one step of the history, or shows the InputError that it throws.
  /// Consecutive edits with the same `merge_key`, other than −1, are undone together.
  void edit(const QString& label, const std::function<Edit()>& make, int merge_key = -1);
  void set_field(StepNumber number, const std::string& key, const std::string& text, int merge_key = -1);

  /// Also shows the buffer that the step makes or writes.
  void select_step(StepNumber number);
  /// Chooses a recorded object, and shows it in Memory if it is a buffer.
  void show_object(ObjectId id);
  /// Selects its step, its memory, its first byte, its thread and its line.
  void show_finding(int index);
  /// Null until one is chosen.
  [[nodiscard]] const Finding* chosen_finding() const;
  /// The next or, with −1, the one before; around the ends.
  void show_next_finding(int direction);
  /// How the last proposal fared on the simulator.
  [[nodiscard]] const QString& trial() const { return trial_; }
  void use_device(const std::string& id);
  /// Runs now. From then on each edit runs by itself.
  void run();
  /// After a kernel file has changed. It runs only if it has run before.
  void reload_sources();
  void cancel();
  void report(Problem problem);
  void dismiss_problem();

 signals:
  void about_to_open();
  /// Another document, before the signals for its parts.
  void opened();
  void finished_opening();
  /// Before a run that the user asked for.
  void about_to_run();
  void experiment_changed();
  void recording_changed();
  void devices_changed();
  /// Whether it runs, its problem, or its title.
  void state_changed();

 private:
  class EditCommand;
  class CorrectionCommand;

  void apply(const Edit& edit);
  /// Unless the user has chosen one, takes the first device that can run the kernels' language.
  void suit_device();
  void replan();
  void select_recorded_step(StepNumber number);
  void refresh(std::chrono::milliseconds delay);
  void take_recording(const SharedRecording& recording);

  void take_correction(const SharedRecording& recording);
  void show_first_error();
  void take_proposal(StepNumber number, const WorkerClient::Proposal& proposal);
  void learn_parameters();
  void take_devices(const DeviceList& list);
  [[nodiscard]] StepNumber first_step_to_show() const;

  Document document_;
  Plan plan_;
  Experiment recorded_;  ///< What the recording was made from.
  SharedRecording previous_;
  std::vector<std::string> kernels_;
  QString trial_;
  std::optional<Problem> problem_;
  DeviceList devices_;
  std::string device_;
  bool device_is_chosen_ = false;
  Selection selection_{this};
  QUndoStack history_{this};
  LayoutCorrector corrector_{this};
  ProgramRunner checks_;
  RunQueue runs_;
};

}  // namespace bufscope::ui
