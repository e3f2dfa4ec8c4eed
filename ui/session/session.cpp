#include "ui/session/session.hpp"

#include "core/analysis/capture_search.hpp"
#include "core/capture/layouts.hpp"
#include "core/experiment/step_fields.hpp"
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
  CorrectionCommand(Session& session, SharedRecording corrected)
      : QUndoCommand("change of layout"), session_(session), other_(std::move(corrected)) {}

  void undo() override { redo(); }
  void redo() override {
    session_.document_.recording.swap(other_);
    emit session_.recording_changed();
    emit session_.state_changed();
  }

 private:
  Session& session_;
  SharedRecording other_;
};

Session::Session(Path worker_program, QObject* parent) : QObject(parent), runs_(std::move(worker_program), this) {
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
  document_ = std::move(document);
  if (!document_.device.empty()) device_is_chosen_ = false;
  if (!document_.chosen_device.empty()) {
    device_ = document_.chosen_device;
    device_is_chosen_ = true;
  }
  recorded_ = experiment();
  previous_.reset();
  kernels_.clear();
  learn_parameters();
  history_.clear();
  // Clearing a history that has no steps leaves it as unsaved as it was.
  document_.restored ? history_.resetClean() : history_.setClean();
  suit_device();
  replan();
  selection_.reset();
  if (document_.dump) selection_.look_at(0, document_.dump->buffers.back().name);
  emit opened();
  emit devices_changed();
  emit experiment_changed();
  emit recording_changed();
  select_step(first_step_to_show());
  refresh(0ms);
  emit finished_opening();
}

StepNumber Session::first_step_to_show() const {
  if (document_.first_step != 0) return document_.first_step;
  if (recording() && !recording()->findings().empty() && (capture() == nullptr || recording()->has_errors()))
    return std::min(recording()->findings().front().step, last_step());
  if (capture() == nullptr) return most_telling_step(experiment());
  const auto pictured = std::ranges::find_if(capture()->launches, [&](const LaunchRow& launch) {
    return std::ranges::any_of(capture()->arguments_of(launch),
                               [](const ArgumentRow& one) { return one.before != ContentsId{}; });
  });
  return pictured != capture()->launches.end() ? pictured->step
         : capture()->launches.empty()         ? 1
                                               : capture()->launches.front().step;
}

void Session::correct_layout(const std::string& text) {
  history_.push(new CorrectionCommand(*this, with_layout(*recording(), selection_.buffer(), text)));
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
    (capture() != nullptr ? document_.recording_path : document_.save_path) = path;
    document_.title = qstr(path.filename().string());
  }
  history_.setClean();
  emit state_changed();
}

void Session::edit(const QString& label, const std::function<Edit()>& make, int merge_key) {
  try {
    if (document_.dump) refuse("A dump has no steps. Use in experiment makes it the input of some.");
    if (capture() != nullptr)
      refuse("A captured program has no steps to edit. Select a launch, and choose Open in the lab.");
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
  if (!same_step || (planned(selection_.buffer()) == nullptr && !plan_.error)) select_step(edit.step);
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

void Session::select_step(StepNumber number) {
  std::string name = selection_.buffer();
  if (capture() != nullptr) {
    const ObjectId buffer = buffer_of_step(*capture(), number);
    selection_.look_at(number, buffer == ObjectId{} ? name : capture()->name(buffer));
    const std::vector<ObjectId> named = capture()->objects_in(number);
    const bool ends_it =
        selection_.object() != ObjectId{} && capture()->object(selection_.object()).destroyed == number;
    if (!named.empty() && !ends_it && std::ranges::count(named, selection_.object()) == 0)
      selection_.choose(buffer == ObjectId{} ? named.front() : buffer);
    return;
  }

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
  if (capture() == nullptr || static_cast<Int64>(id) > std::ssize(capture()->objects)) return;
  selection_.choose(id);
  if (id != ObjectId{} && recording()->object(id).layout)
    selection_.look_at(selection_.step(), recording()->object(id).name);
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
  if (!document_.is_experiment()) return;
  document_.trusted = true;
  reload_sources();
}

void Session::reload_sources() {
  replan();
  emit experiment_changed();
  refresh(0ms);
}

void Session::cancel() {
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
  previous_ = std::exchange(document_.recording, recording);
  recorded_ = experiment();
  learn_parameters();
  emit recording_changed();
  emit state_changed();
}

void Session::take_proposal(StepNumber number, const WorkerClient::Proposal& proposal) {
  const auto& launch = std::get<LaunchStep>(experiment().steps.at(number - 1));
  document_.parameters[{launch.source, launch.kernel}] = proposal.parameters;
  kernels_ = proposal.kernels;
  // It completes the edit that asked for it, so it is no step of the history by itself.
  try {
    apply(with_proposal(experiment(), number, proposal.experiment));
  } catch (const InputError& error) {
    report({error.what()});
  }
}

void Session::learn_parameters() {
  if (!recording()) return;
  for (const Launch& launch : recording()->launches()) {
    const auto* step = launch.step >= 1 && launch.step <= step_count()
                           ? std::get_if<LaunchStep>(&experiment().steps[launch.step - 1])
                           : nullptr;
    if (step != nullptr) document_.parameters[{step->source, step->kernel}] = launch.parameters;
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
