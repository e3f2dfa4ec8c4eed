#include "core/lessons/trial.hpp"

#include <fmt/format.h>

#include <regex>

#include "core/lab/experiment/experiment_file.hpp"
#include "core/lab/experiment/kernel_file.hpp"
#include "core/lab/experiment/step_fields.hpp"
#include "core/lessons/measures.hpp"
#include "core/programs/check_program.hpp"
#include "core/support/temporary.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

/// The names of panels and overlays are the window's, which checks them when they are followed.
void check_link(const std::string& link, const Recording* run) {
  const std::string kind = lower_case(link.substr(0, link.find(':')));
  const std::string target = link.substr(link.find(':') + 1);
  const std::vector<std::string> kinds{"step",  "finding", "buffer", "cell",  "overlay",
                                       "panel", "request", "sweep",  "https", "http"};
  if (std::ranges::count(kinds, kind) == 0) refuse("the link {} is of none of the kinds {}", link, join(kinds));
  if (run == nullptr) return;
  if (kind == "step") in_field("the link " + link, [&] { return parse_whole(target, 1, run->step_count()); });
  if ((kind == "buffer" || kind == "cell") && run->find_buffer(target.substr(0, target.find('/'))) == nullptr)
    refuse("the link {} names no buffer of the page's run", link);
}

void check_links(const LessonPage& page, const Recording* run) {
  static const std::regex link(R"(\]\(([A-Za-z]{1,20}:[^) ]{0,200})\))");
  const std::string text = page.text + page.explanation;
  for (std::sregex_iterator found(text.begin(), text.end(), link), end; found != end; ++found)
    check_link(found->str(1), run);
  for (const std::string& shown : page.shown) check_link(shown, run);
}

std::string device_for(const Exercise& exercise, WorkerClient& worker) {
  if (!exercise.on_cpu) return "sim";
  for (const DeviceInfo& device : worker.list_devices().devices) {
    if (device.kind == "cpu" && !device.is_simulator()) return device.id;
  }
  throw DeviceError("the page needs an OpenCL device on the CPU, and there is none");
}

std::string try_experiment(const LessonPage& page, const Path& folder, WorkerClient& worker) {
  const Exercise& exercise = *page.exercise;
  const LoadedExperiment loaded = load_experiment(folder / exercise.experiment);
  RunRequest request{loaded.experiment, loaded.inputs, device_for(exercise, worker)};
  check_links(page, worker.run(request).get());
  const TemporaryFolder copies;
  if (exercise.file.empty()) {
    if (exercise.step > std::ssize(request.experiment.steps))
      refuse("{} has no step {}", exercise.experiment, exercise.step);
    Step& step = request.experiment.steps[exercise.step - 1];
    step = with_field(step, exercise.step, exercise.field, exercise.new_text);
    if (request.experiment == loaded.experiment)
      refuse("setting {} to {} changes nothing", exercise.field, exercise.new_text);
  } else {
    const Path copy = copies.path() / Path(exercise.file).filename();
    const ProgramExercise change{.program = exercise.file, .solution = {{exercise.old_text, exercise.new_text}}};
    save_text(copy, change.solved(read_text(loaded.inputs.resolve(exercise.file), max_source_bytes)));
    replace_source(request.experiment, request.inputs, exercise.file, copy);
  }
  const SharedRecording changed = worker.run(request);
  const std::string answer = in_field("answer", [&] { return take_measure(exercise.measure, *changed); });
  const auto is_right = [&](const std::string& choice) { return prediction_holds(choice, answer); };
  if (!exercise.choices.empty() && std::ranges::none_of(exercise.choices, is_right))
    refuse("the answer is {}, which is not among the choices", answer);
  return std::string(trimmed(answer + ' ' + exercise.unit));
}

std::string try_program(const LessonPage& page, const Path& folder) {
  const ProgramExercise& exercise = *page.program;
  const auto first_failure = [&](const std::string& text) {
    const TemporaryFolder copies;
    const Path copy = copies.path() / Path(exercise.program).filename();
    save_text(copy, text);
    const CheckResult result = check_unattended(copy, {.timeout_s = default_timeout_s});
    if (!result.lacked.empty()) throw DeviceError(result.lacked);
    check_links(page, result.recording.get());
    const std::vector<Objection> objections = objections_to(*result.recording, exercise.rules);
    return passes(objections) ? Objection{} : objections.front();
  };
  const std::string text = read_text(folder / exercise.program, max_source_bytes);
  const Objection at_first = first_failure(text);
  if (at_first.rule.empty()) refuse("{} passes as it is, so there is nothing to mend", exercise.program);
  if (const Objection solved = first_failure(exercise.solved(text)); !solved.rule.empty())
    refuse("the solution does not pass: {}", solved.message);
  return fmt::format("{} at first, and the solution passes", at_first.rule);
}

}  // namespace

std::string try_page(const LessonPage& page, const Path& folder, WorkerClient& worker) {
  if (page.program) return try_program(page, folder);
  if (page.exercise) return try_experiment(page, folder, worker);
  check_links(page, nullptr);
  return "no exercise";
}

}  // namespace bufscope
