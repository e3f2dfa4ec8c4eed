#include "core/lab/experiment/experiment.hpp"

#include <array>

#include "core/support/overloaded.hpp"

namespace bufscope {

Path Inputs::resolve(const std::string& name) const {
  const auto found = unpacked.find(name);
  return found != unpacked.end() ? found->second : folder / name;
}

std::string_view verb_of(const Step& step) {
  constexpr std::array<std::string_view, std::variant_size_v<Step>> verbs{"allocate", "view",   "launch", "retain",
                                                                          "release",  "copy2d", "compare"};
  return verbs[step.index()];
}

std::string title_of(const Step& step) {
  const std::string subject = std::visit(
      Overloaded{[](const LaunchStep& launch) { return launch.kernel; }, [](const auto& named) { return named.name; }},
      step);
  return fmt::format("{} {}", verb_of(step), subject);
}

const std::string* name_made_by(const Step& step) {
  if (const auto* allocate = std::get_if<AllocateStep>(&step)) return &allocate->name;
  const auto* view = std::get_if<ViewStep>(&step);
  return view == nullptr ? nullptr : &view->name;
}

std::vector<const std::string*> files_named_by(const Step& step) {
  const auto* allocate = std::get_if<AllocateStep>(&step);
  if (allocate != nullptr && allocate->fill.kind == Fill::Kind::file) return {&allocate->fill.text};
  const auto* compare = std::get_if<CompareStep>(&step);
  if (compare != nullptr && compare->with.kind == Reference::Kind::file) return {&compare->with.text};
  const auto* launch = std::get_if<LaunchStep>(&step);
  if (launch == nullptr) return {};
  std::vector<const std::string*> files;
  if (!launch->source.empty()) files.push_back(&launch->source);
  if (launch->predicate.kind == Predicate::Kind::file) files.push_back(&launch->predicate.text);
  for (const Assignment& assignment : launch->set) {
    if (assignment.from_file) files.push_back(&assignment.value);
  }
  return files;
}

const std::string* first_own_source(const Experiment& experiment) {
  for (const Step& step : experiment.steps) {
    const auto* launch = std::get_if<LaunchStep>(&step);
    if (launch != nullptr && !launch->source.empty()) return &launch->source;
  }
  return nullptr;
}

const std::vector<std::string>* guesses_in(const Step& step) {
  if (const auto* allocate = std::get_if<AllocateStep>(&step)) return &allocate->guessed;
  const auto* launch = std::get_if<LaunchStep>(&step);
  return launch == nullptr ? nullptr : &launch->guessed;
}

std::string previous_run_input(StepNumber step) { return fmt::format("the run before, step {}", step); }

std::string describe(const Reference& reference) {
  if (reference.kind == Reference::Kind::previous_run) return "the run before";
  return reference.kind == Reference::Kind::file ? Path(reference.text).filename().string() : reference.text;
}

std::string describe(const Predicate& predicate) {
  if (predicate.kind == Predicate::Kind::bits) return "bits " + predicate.text;
  if (predicate.kind == Predicate::Kind::file) return "mask " + Path(predicate.text).filename().string();
  return predicate.text;
}

}  // namespace bufscope
