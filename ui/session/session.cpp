#include "ui/session/session.hpp"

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

Session::Session(Path worker_program, QObject* parent) : QObject(parent), runs_(std::move(worker_program), this) {
  connect(&runs_, &RunQueue::devices_listed, this, &Session::take_devices);
  connect(&runs_, &RunQueue::finished, this, &Session::take_recording);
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
  runs_.cancel();
  document_ = std::move(document);
  recorded_ = experiment();
  history_.clear();
  selection_.pick(std::nullopt);
  suit_device();
  replan();
  emit experiment_changed();
  emit recording_changed();
  const bool has_findings = recording() && !recording()->findings().empty();
  select_step(
      std::min(has_findings ? recording()->findings().front().step : most_telling_step(experiment()), step_count()));
  refresh(0ms);
}

void Session::mark_saved(const Path& experiment_path) {
  if (!experiment_path.empty()) {
    document_.save_path = experiment_path;
    document_.title = qstr(experiment_path.filename().string());
  }
  history_.setClean();
  emit state_changed();
}

void Session::edit(const QString& label, const std::function<Edit()>& make, int merge_key) {
  try {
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
  replan();
  if (!same_step || (planned(selection_.buffer()) == nullptr && !plan_.error)) select_step(edit.step);
  emit experiment_changed();
  refresh(pause_after_edit);
}

void Session::suit_device() {
  if (device_is_chosen_) return;
  const std::string* source = first_own_source(experiment());
  const auto suits = [&](const DeviceInfo& device) {
    return source == nullptr || device.backend == backend_for(*source);
  };
  const auto found = std::ranges::find_if(devices_.devices, suits);
  device_ = found == devices_.devices.end() ? "" : found->id;
  emit devices_changed();
}

void Session::replan() {
  const auto chosen = std::ranges::find(devices_.devices, device_, &DeviceInfo::id);
  plan_ = make_plan(experiment(), inputs(), chosen == devices_.devices.end() ? any_device() : *chosen);
}

void Session::refresh(std::chrono::milliseconds delay) {
  problem_.reset();
  runs_.cancel();
  if (plan_.error) {
    problem_ = {plan_.error->what(), plan_.error->step, plan_.error->field};
  } else if (document_.trusted) {
    runs_.run({experiment(), inputs(), device_}, delay);
  }
  emit state_changed();
}

void Session::select_step(StepNumber number) {
  std::string name = selection_.buffer();
  if (number >= 1 && number <= step_count()) {
    const auto output = [&](const LaunchStep& step) {
      if (const auto own = plan_.own_launches.find(number); own != plan_.own_launches.end()) {
        return step.must_write.empty() ? own->second.buffers.back() : step.must_write.front();
      }
      const auto launch = plan_.launches.find(number);
      return launch == plan_.launches.end() ? name : launch->second.buffers.back();
    };
    name = std::visit(Overloaded{output, [](const auto& step) { return step.name; }}, experiment().steps[number - 1]);
  }
  const PlannedBuffer* buffer = planned(name);
  if (buffer == nullptr) buffer = planned(selection_.buffer());
  if (buffer == nullptr && !plan_.buffers.empty()) buffer = &plan_.buffers.begin()->second;
  selection_.look_at(number, buffer == nullptr ? name : buffer->allocation);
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
  document_.trusted = true;
  replan();  // An input file may have changed.
  emit experiment_changed();
  refresh(0ms);
}

void Session::cancel() {
  if (!runs_.busy()) return;
  runs_.cancel();
  report({"The run was cancelled."});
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
  document_.recording = recording;
  recorded_ = experiment();
  emit recording_changed();
  emit state_changed();
}

void Session::take_devices(const DeviceList& list) {
  devices_ = list;
  suit_device();
  replan();
  emit experiment_changed();
}

}  // namespace bufscope::ui
