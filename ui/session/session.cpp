#include "ui/session/session.hpp"

#include "core/findings/call_text.hpp"
#include "core/lab/experiment/step_fields.hpp"
#include "core/programs/call_search.hpp"
#include "core/programs/layouts.hpp"
#include "core/support/overloaded.hpp"
#include "ui/common/widgets.hpp"

namespace bufscope::ui {
namespace {

using namespace std::chrono_literals;

constexpr auto pause_after_edit = 150ms;

}  // namespace

class Session::EditCommand : public QUndoCommand {
 public:
  EditCommand(Session& session, const QString& label, Edit after, int merge_key)
      : QUndoCommand(label),
        session_(session),
        before_{session.experiment(), session.selection_.step()},
        after_(std::move(after)),
        merge_key_(merge_key) {}

  void undo() override { session_.apply(before_); }
  void redo() override { session_.apply(after_); }
  [[nodiscard]] int id() const override { return merge_key_; }
  bool mergeWith(const QUndoCommand* next) override {
    after_ = static_cast<const EditCommand*>(next)->after_;
    return true;
  }

 private:
  Session& session_;
  Edit before_;
  Edit after_;
  int merge_key_;
};

class Session::CorrectionCommand : public QUndoCommand {
 public:
  CorrectionCommand(Session& session, const RecordedObject& buffer, const Layout& layout)
      : QUndoCommand("change of layout"),
        session_(session),
        recording_(session.recording()->file),
        other_{buffer.id, buffer.id, layout, LayoutBasis::user} {}

  void undo() override { redo(); }
  void redo() override {
    // A later run has replaced the recording, and with it the layout.
    if (session_.recording()->file != recording_.lock()) return setObsolete(true);
    const LayoutSet now = session_.corrected(session_.recording()->object(other_.object));
    session_.corrector_.correct(session_.recording(), std::exchange(other_, now));
  }

 private:
  Session& session_;
  std::weak_ptr<const RecordingFile> recording_;
  LayoutSet other_;
};

Session::Session(Path worker_program, QObject* parent)
    : QObject(parent), checks_(worker_program, this), runs_(std::move(worker_program), this) {
  connect(&corrector_, &LayoutCorrector::corrected, this, &Session::take_correction);
  connect(&checks_, &ProgramRunner::checked, this, &Session::take_check);
  connect(&checks_, &ProgramRunner::failed, this, &Session::report);
  connect(&checks_, &ProgramRunner::compiler_fetched, this, &Session::run);
  connect(&runs_, &RunQueue::devices_listed, this, &Session::take_devices);
  connect(&runs_, &RunQueue::finished, this, &Session::take_recording);
  connect(&runs_, &RunQueue::proposed, this, &Session::take_proposal);
  connect(&runs_, &RunQueue::failed, this, &Session::report);
  runs_.list_devices();
}

const Step* Session::selected_step() const {
  const StepNumber number = selection_.step();
  return number >= 1 && number <= step_count() ? &experiment().steps[number - 1] : nullptr;
}

const PlannedBuffer* Session::planned(const std::string& name) const {
  const auto found = plan_.buffers.find(name);
  return found == plan_.buffers.end() ? nullptr : &found->second;
}

bool Session::recording_is_current() const { return recording() && recorded_ == experiment(); }

void Session::open(Document document) {
  emit about_to_open();
  runs_.cancel();
  corrector_.cancel();
  document_ = std::move(document);
  checks_.set_program(document_.program, document_.program_arguments, recording() && !recording()->steps.empty());
  if (!document_.device.empty()) device_is_chosen_ = false;
  if (!document_.chosen_device.empty()) {
    device_ = document_.chosen_device;
    device_is_chosen_ = true;
  }
  recorded_ = experiment();
  previous_.reset();
  kernels_.clear();
  trial_.clear();
  learn_parameters();
  history_.clear();
  // Clearing a history that has no steps leaves it as unsaved as it was.
  if (document_.restored) {
    history_.resetClean();
  } else {
    history_.setClean();
  }
  suit_device();
  replan();
  selection_.reset();
  if (recording() && recording()->steps.empty() && !recording()->objects.empty())
    selection_.look_at(0, recording()->objects.back().name);
  emit opened();
  emit devices_changed();
  emit experiment_changed();
  emit recording_changed();
  select_step(first_step_to_show());
  refresh(0ms);
  emit finished_opening();
  if (document_.left_at) {
    selection_.return_to(*document_.left_at);
  } else {
    show_first_error();
  }
}

Document Session::put_aside() const {
  Document document = document_;
  document.left_at = selection_.viewpoint();
  return document;
}

StepNumber Session::first_step_to_show() const {
  if (document_.left_at) return document_.left_at->step;
  if (recording() && !recording()->findings.empty() && (can_edit() || recording()->has_errors()))
    return std::min(recording()->findings.front().step, last_step());
  if (can_edit()) return most_telling_step(experiment());
  const std::vector<Launch>& launches = recording()->launches;
  const auto pictured = std::ranges::find_if(launches, [&](const Launch& launch) {
    return std::ranges::any_of(recording()->arguments_of(launch),
                               [](const LaunchArgument& one) { return one.before != ContentsId{}; });
  });
  if (pictured != launches.end()) return pictured->step;
  return launches.empty() ? std::min(1, last_step()) : launches.front().step;
}

std::string Session::buffer_title(const std::string& name) const {
  const RecordedObject* buffer = recording() ? recording()->find_buffer(name) : nullptr;
  if (buffer == nullptr || buffer->called() == name) return name;
  const bool is_unique = std::ranges::count(recording()->objects, buffer->label, &RecordedObject::label) == 1;
  return is_unique ? buffer->called() : fmt::format("{} ({})", buffer->called(), name);
}

std::string Session::shown_device() const {
  if (can_edit()) return device_;
  return is_program() ? "sim" : recording()->device.id;
}

bool Session::shows_a_converted_frame() const {
  const Dump* dump = document().dump.get();
  return dump != nullptr && dump->request.format != nullptr && selection_.buffer() == dump->buffers.back().name;
}

std::vector<std::string> Session::buffer_names() const {
  std::vector<std::string> names;
  for (const auto& [name, buffer] : plan_.buffers) {
    if (buffer.allocation == name) names.push_back(name);
  }
  if (!recording()) return names;
  // A program may have any number, so it offers only those of the selected call.
  if (document_.is_capture()) {
    for (const ObjectId id : recording()->objects_in(selection_.step())) {
      if (recording()->object(id).layout) names.push_back(recording()->name(id));
    }
    return names;
  }
  for (const RecordedObject& object : recording()->objects) {
    if (object.kind == ObjectKind::variable || (!can_edit() && object.layout)) names.push_back(object.name);
  }
  return names;
}

SceneReference Session::file_reference(const CompareStep& comparison) const {
  const std::string& path = comparison.with.text;
  const std::shared_ptr<const Dump>& dump = document_.dump;
  if (!dump) return {comparison.name, inputs().resolve(path), {}, {}, comparison.tolerance};
  return {comparison.name, path, {}, {}, comparison.tolerance, dump->like(path), dump->buffer_named(comparison.name)};
}

bool Session::has_corrections() const {
  return recording() && std::ranges::count(recording()->objects, LayoutBasis::user, &RecordedObject::basis) > 0;
}

void Session::correct_layout(const std::string& text) {
  if (document_.dump) refuse("A dump's layout is set in Geometry.");
  const RecordedObject& buffer = *recording()->find_buffer(selection_.buffer());
  const Layout layout = parse_layout(buffer, text);
  check_layout_in(buffer, layout);
  history_.push(new CorrectionCommand(*this, buffer, layout));
}

void Session::take_correction(const SharedRecording& recording) {
  document_.recording = recording;
  selection_.choose_finding(-1);
  emit recording_changed();
  emit state_changed();
}

void Session::set_program_arguments(const QString& arguments) {
  document_.program_arguments = arguments;
  checks_.set_arguments(arguments);
}

// A file that came out of a recording or an example lasts only if the experiment is saved too.
void Session::note_saved_source(const Path& path) {
  if (document_.unpacked && can_edit() && lies_within(path, document_.unpacked->path())) history_.resetClean();
}

void Session::show_dump(std::shared_ptr<const Dump> dump, SharedRecording recording) {
  document_.dump = std::move(dump);
  document_.recording = std::move(recording);
  problem_.reset();
  selection_.look_at(0, document_.dump->buffers[document_.dump->buffer_named(selection_.buffer())].name);
  emit recording_changed();
  emit state_changed();
}

void Session::mark_saved(const Path& path) {
  if (!path.empty()) {
    if (can_edit()) document_.save_path = path;
    if (!can_edit()) document_.recording_path = path;
    document_.title = qstr(path.filename().string());
  }
  history_.setClean();
  emit state_changed();
}

void Session::edit(const QString& label, const std::function<Edit()>& make, int merge_key) {
  try {
    if (document_.dump) refuse("A dump has no steps. Use in experiment makes it the input of some.");
    if (document_.is_capture()) refuse("A program has no steps to edit. Select a launch, and choose Open in the lab.");
    if (!can_edit()) refuse("A saved dump has no steps. Export its buffer to use it in an experiment.");
    Edit made = make();
    if (made.experiment != experiment()) {
      history_.push(new EditCommand(*this, label, std::move(made), merge_key));
    } else if (problem_) {
      refresh(pause_after_edit);  // A refused text was typed back to what it had been.
    }
  } catch (const InputError& error) {
    report({error.what(), error.step, error.field});
  }
}

void Session::set_field(StepNumber number, const std::string& key, const std::string& text, int merge_key) {
  const auto make = [&] {
    Edit edit =
        replace_step(experiment(), plan_, number, with_field(experiment().steps.at(number - 1), number, key, text));
    if (number != selection_.step()) edit.step = selection_.step();
    return edit;
  };
  edit(qstr(fmt::format("change of {} in step {}", key, number)), make, merge_key);
}

void Session::apply(const Edit& edit) {
  const bool same_step = edit.step == selection_.step() && edit.experiment.steps.size() == experiment().steps.size();
  document_.loaded.experiment = edit.experiment;
  suit_device();
  replan();
  emit devices_changed();
  const RecordedObject* shown = recording() ? recording()->find_buffer(selection_.buffer()) : nullptr;
  const bool is_gone =
      planned(selection_.buffer()) == nullptr && (shown == nullptr || shown->kind != ObjectKind::variable);
  if (!same_step || (is_gone && !plan_.error)) select_step(edit.step);
  emit experiment_changed();
  refresh(pause_after_edit);
}

void Session::suit_device() {
  if (device_is_chosen_) return;
  const std::string* source = first_own_source(experiment());
  const auto suits = [&](const DeviceInfo& device) {
    if (document_.device == "cpu") return device.kind == "cpu" && !device.is_simulator();
    return source == nullptr || device.backend == backend_for(*source) || device.is_simulator();
  };
  const auto found = std::ranges::find_if(devices_.devices, suits);
  device_ = document_.device == "sim" ? "sim" : found == devices_.devices.end() ? "" : found->id;
}

void Session::replan() {
  const auto chosen = std::ranges::find(devices_.devices, device_, &DeviceInfo::id);
  plan_ = make_plan(experiment(), inputs(), chosen == devices_.devices.end() ? any_device() : *chosen);
}

void Session::refresh(std::chrono::milliseconds delay) {
  problem_.reset();
  runs_.cancel();
  const StepNumber open_launch = launch_to_propose_for(experiment());
  if (plan_.error && plan_.error->step == open_launch && plan_.error->field == "args" &&
      (document_.trusted || document_.may_compile)) {
    runs_.propose({experiment(), inputs(), device_}, open_launch);
  } else if (plan_.error) {
    problem_ = {plan_.error->what(), plan_.error->step, plan_.error->field};
  } else if (document_.trusted && document_.is_experiment()) {
    runs_.run({experiment(), inputs(), device_, default_timeout_s, recording()}, delay);
  }
  emit state_changed();
}

void Session::select_recorded_step(StepNumber number) {
  const ObjectId buffer = buffer_of_step(*recording(), number);
  selection_.look_at(number, buffer == ObjectId{} ? std::string(selection_.buffer()) : recording()->name(buffer));
  const std::vector<ObjectId> named = recording()->objects_in(number);
  const bool ends_it =
      selection_.object() != ObjectId{} && recording()->object(selection_.object()).destroyed == number;
  if (!named.empty() && !ends_it && std::ranges::count(named, selection_.object()) == 0)
    selection_.choose(buffer == ObjectId{} ? named.front() : buffer);
}

void Session::select_step(StepNumber number) {
  if (!can_edit()) return select_recorded_step(number);
  std::string name = selection_.buffer();
  // A variable stays on show from launch to launch.
  const RecordedObject* shown = recording() ? recording()->find_buffer(name) : nullptr;
  if (shown != nullptr && shown->kind == ObjectKind::variable && number >= shown->made &&
      recording()->launch_at(number) != nullptr)
    return selection_.look_at(number, name);

  if (number >= 1 && number <= step_count()) {
    const auto output = [&](const LaunchStep&) {
      return plan_.outputs.contains(number) ? plan_.outputs.at(number) : name;
    };
    name = std::visit(Overloaded{output, [](const auto& step) { return step.name; }}, experiment().steps[number - 1]);
  }
  const PlannedBuffer* buffer = planned(name);
  if (buffer == nullptr) buffer = planned(selection_.buffer());
  if (buffer == nullptr && !plan_.buffers.empty()) buffer = &plan_.buffers.begin()->second;
  selection_.look_at(number, buffer == nullptr ? name : buffer->allocation);
}

void Session::show_object(ObjectId id) {
  if (!recording() || static_cast<Int64>(id) > std::ssize(recording()->objects)) return;
  // An experiment's ids change with each run.
  if (!can_edit()) selection_.choose(id);
  if (id != ObjectId{} && recording()->object(id).layout)
    selection_.look_at(selection_.step(), recording()->name(recording()->object(id).allocation));
}

void Session::use_device(const std::string& id) {
  device_is_chosen_ = true;
  if (id == device_) return;
  device_ = id;
  replan();
  emit devices_changed();
  emit experiment_changed();
  refresh(0ms);
}

void Session::run() {
  emit about_to_run();
  if (!document_.is_experiment() && !is_program()) return;
  document_.trusted = true;
  reload_sources();
}

void Session::reload_sources() {
  replan();
  emit experiment_changed();
  refresh(0ms);
  if (is_program() && document_.trusted) checks_.check();
}

void Session::take_check(const SharedRecording& recording) {
  // The objects of the check before are gone.
  corrector_.cancel();
  selection_.reset();
  document_.recording = recording;
  document_.left_at.reset();
  history_.clear();
  emit recording_changed();
  select_step(first_step_to_show());
  show_first_error();
  emit state_changed();
}

void Session::cancel() {
  checks_.stop();
  if (!runs_.busy()) return;
  runs_.cancel();
  report({.message = "The run was cancelled.", .is_notice = true});
}

void Session::report(Problem problem) {
  problem_ = std::move(problem);
  emit state_changed();
}

void Session::dismiss_problem() {
  problem_.reset();
  emit state_changed();
}

void Session::take_recording(const SharedRecording& recording) {
  corrector_.cancel();
  previous_ = std::exchange(document_.recording, recording);
  recorded_ = experiment();
  learn_parameters();
  selection_.choose_finding(-1);
  emit recording_changed();
  if (previous_) trial_.clear();
  // Later runs follow edits, and leave the user where they are.
  if (!previous_ && !document_.lesson && first_own_source(experiment()) != nullptr) show_first_error();
  emit state_changed();
}

void Session::take_proposal(StepNumber number, const WorkerClient::Proposal& proposal) {
  const auto& launch = std::get<LaunchStep>(experiment().steps.at(number - 1));
  document_.parameters[{launch.source, launch.kernel}] = proposal.parameters;
  kernels_ = proposal.kernels;
  trial_ = qstr(proposal.trial);
  // It completes the edit that asked for it, so it is no step of the history by itself.
  try {
    apply(with_proposal(experiment(), number, proposal.experiment));
  } catch (const InputError& error) {
    report({error.what()});
  }
}

void Session::learn_parameters() {
  if (!recording()) return;
  for (const Launch& launch : recording()->launches) {
    const auto* step = launch.step >= 1 && launch.step <= step_count()
                           ? std::get_if<LaunchStep>(&experiment().steps[launch.step - 1])
                           : nullptr;
    if (step == nullptr || step->source.empty()) continue;
    std::vector<std::string>& parameters = document_.parameters[{step->source, step->kernel}];
    // PTX has no names, but the program that it came from had.
    if (document_.origin && std::ssize(parameters) == launch.arguments && step->source.ends_with(".ptx")) continue;
    parameters.clear();
    for (const LaunchArgument& argument : recording()->arguments_of(launch))
      parameters.push_back(argument_declaration(*recording(), argument, parameters.size()));
  }
}

std::vector<std::string> Session::parameters_of(const LaunchStep& launch) const {
  const auto found = document_.parameters.find({launch.source, launch.kernel});
  return found == document_.parameters.end() ? std::vector<std::string>() : found->second;
}

void Session::take_devices(const DeviceList& list) {
  devices_ = list;
  suit_device();
  replan();
  emit devices_changed();
  emit experiment_changed();
}

}  // namespace bufscope::ui
