// The commands for teachers.
#include <fmt/format.h>

#include <csignal>
#include <iostream>

#include "app/commands.hpp"
#include "core/compilers/toolkit.hpp"
#include "core/lab/experiment/kernel_file.hpp"
#include "core/lessons/answers.hpp"
#include "core/lessons/trial.hpp"
#include "core/programs/check_program.hpp"
#include "core/programs/program_sources.hpp"
#include "core/support/csv.hpp"
#include "core/support/json.hpp"

namespace bufscope {
namespace {

/// In the order of their names, without hidden ones.
std::vector<Path> entries_of(const Path& folder) {
  std::error_code error;
  std::vector<Path> entries;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (!entry.path().filename().string().starts_with('.')) entries.push_back(entry.path());
  }
  if (error) refuse("cannot read the folder {}: {}", folder.string(), error.message());
  std::ranges::sort(entries);
  return entries;
}

bool is_utf8(const std::string& text) { return Json::parse(json_text(Json(text))) == text; }

std::string ending_of(const Path& path) { return lower_case(path.extension().string()); }

/// Judges each file or folder of a class, and gathers rows for one table.
class Grader {
 public:
  explicit Grader(const Options& options)
      : options_(options), rules_(rules_of(options)), timeout_s_(timeout_of(options)) {
    static_cast<void>(allowances_of(options));  // A slip in them is the teacher's, and no student's.
    if (options.experiment.empty()) return;
    experiment_ = load_experiment(options.experiment);
    replaced_ = options.replaced.empty() ? only_source_of(experiment_->experiment) : options.replaced;
    Experiment tried = experiment_->experiment;
    rules_.steps = replace_source(tried, experiment_->inputs, replaced_, replaced_);
  }

  [[nodiscard]] std::vector<Path> inputs() const {
    std::vector<Path> files =
        experiment_ ? files_read_by(experiment_->experiment, experiment_->inputs) : std::vector<Path>();
    files.emplace_back(options_.experiment);
    return files;
  }

  [[nodiscard]] bool takes(const Path& entry) const { return std::filesystem::is_directory(entry) || is_work(entry); }

  void grade(const Path& entry, const std::string& name) {
    try {
      const Path file = work_in(entry);
      if (ending_of(file) == ".json") return add_answers(name, read_answers(file));
      add_run(name, *run(file));
    } catch (const InputError& error) {
      const std::string message = std::string(error.what()).substr(0, max_message_bytes);
      cases.push_back({name, {{"not-run", message}}});
      rows.push_back({{"name", name}, {"result", "not run"}, {"reasons", "not-run"}, {"message", message}});
    }
  }

  std::vector<TestCase> cases;
  std::vector<OrderedJson> rows;

 private:
  static constexpr std::size_t max_message_bytes = 1000;

  [[nodiscard]] bool is_work(const Path& file) const {
    if (experiment_) return ending_of(file) == ending_of(replaced_);
    return ending_of(file) == ".cu" || ending_of(file) == ".json" || is_a_script(file);
  }

  /// In a student's own folder: the file with the experiment's name for it, or else the only one of its kind.
  [[nodiscard]] Path work_in(const Path& entry) const {
    if (!takes(entry))
      refuse("{} is no {}", entry.filename().string(),
             experiment_ ? ending_of(replaced_) + " file" : ".cu or .py program, and no .json file of answers");
    if (!std::filesystem::is_directory(entry)) return entry;
    std::vector<Path> files = entries_of(entry);
    std::erase_if(files, [&](const Path& file) { return !is_work(file); });
    const auto named = std::ranges::find(files, Path(replaced_).filename(), &Path::filename);
    if (named != files.end()) return *named;
    if (files.size() != 1)
      refuse("its folder has {} that could be graded, and needs one", counted(std::ssize(files), "file"));
    return files.front();
  }

  SharedRecording run(const Path& file) {
    if (experiment_) {
      RunRequest request{experiment_->experiment, experiment_->inputs, "sim", timeout_s_};
      request.options.keeps_snapshots = false;
      if (!is_utf8(file.string())) refuse("its name is not UTF-8. Rename it");
      replace_source(request.experiment, request.inputs, replaced_, file);
      return with_allowances(worker_.run(request), options_);
    }
    static_cast<void>(simulator_libraries());
    if (!is_a_script(file)) static_cast<void>(cuda::find_nvcc());
    // With those two at hand, whatever the simulator lacks is this program's own problem.
    try {
      const CheckResult result =
          check_unattended(file, {.timeout_s = timeout_s_, .allowances = allowances_of(options_)});
      if (!result.lacked.empty()) refuse("{}", result.lacked);
      if (result.recording->program->signal == SIGKILL)
        refuse("it was killed, as happens after the time limit of {} s", format_number(timeout_s_));
      if (result.recording->launches.empty() && !result.recording->has_errors() &&
          result.recording->program->status == 0)
        refuse("it launches no kernel");
      return result.recording;
    } catch (const DeviceError& error) {
      refuse("{}", error.what());
    }
  }

  void add_run(const std::string& name, const Recording& recording) {
    const std::vector<Objection>& objections =
        cases.emplace_back(test_case_of(name, recording, rules_, Path(options_.experiment).parent_path())).objections;
    std::vector<std::string> reasons;
    for (const Objection& objection : objections) {
      if (objection.fails && std::ranges::count(reasons, objection.rule) == 0) reasons.push_back(objection.rule);
    }
    const Int64 errors = std::ranges::count_if(recording.findings, &Finding::is_error);
    const Counts global = total_of(recording, &Trace::global, rules_);
    const Counts shared = total_of(recording, &Trace::shared, rules_);
    rows.push_back({{"name", name},
                    {"result", reasons.empty() ? "pass" : "fail"},
                    {"reasons", join(reasons, " ")},
                    {"errors", errors},
                    {"warnings", std::ssize(recording.findings) - errors},
                    {"sectors", global.cost},
                    {"ideal_sectors", global.ideal},
                    {"wavefronts", shared.cost},
                    {"ideal_wavefronts", shared.ideal},
                    {"message", reasons.empty() ? "" : objections.front().message}});
  }

  void add_answers(const std::string& name, const Answers& answers) {
    if (answers.lessons.empty()) refuse("it has the answers to no lesson");
    cases.push_back({name});
    for (const auto& [title, lesson] : answers.lessons)
      rows.push_back({{"name", name},
                      {"result", fmt::format("{} of {}", lesson.score(), lesson.exercises)},
                      {"student", answers.student},
                      {"lesson", title},
                      {"score", lesson.score()},
                      {"exercises", lesson.exercises}});
  }

  const Options& options_;
  PassRules rules_;
  double timeout_s_;
  std::optional<LoadedExperiment> experiment_;
  std::string replaced_;
  WorkerClient worker_{this_program()};
};

/// Without its ending, unless two would then be alike.
std::string name_among(const std::vector<Path>& entries, const Path& entry) {
  const bool is_plain =
      !std::filesystem::is_directory(entry) && std::ranges::count(entries, entry.stem(), &Path::stem) == 1;
  return is_plain ? entry.stem() : entry.filename();
}

/// Those that any row has.
std::vector<std::string> columns_of(const std::vector<OrderedJson>& rows) {
  std::vector<std::string> columns{"name",          "result",     "student",          "lesson",   "score",
                                   "exercises",     "reasons",    "errors",           "warnings", "sectors",
                                   "ideal_sectors", "wavefronts", "ideal_wavefronts", "message"};
  std::erase_if(columns, [&](const std::string& column) {
    return std::ranges::none_of(rows, [&](const OrderedJson& row) { return row.contains(column); });
  });
  return columns;
}

}  // namespace

ExitStatus grade_command(const Options& options) {
  Grader grader(options);
  std::vector<Path> submissions = entries_of(options.file);
  // Any other file gets a row too, so that no student goes missing. An earlier run's results do not.
  std::erase_if(submissions, [&](const Path& entry) {
    const auto is_it = [&](const Path& other) { return same_file(entry, other); };
    return !grader.takes(entry) &&
           std::ranges::any_of(
               std::array<Path, 4>{options.csv, options.check.junit, options.check.sarif, options.experiment}, is_it);
  });
  if (std::ranges::none_of(submissions, [&](const Path& entry) { return grader.takes(entry); }))
    refuse(
        "{} has nothing to grade. It takes .cu and .py programs and handed-in answers, or with --experiment kernel "
        "files",
        options.file);
  std::vector<Path> inputs = grader.inputs();
  inputs.insert(inputs.end(), submissions.begin(), submissions.end());
  check_ci_outputs(options, inputs);
  for (const Path& entry : submissions) {
    const std::size_t first = grader.rows.size();
    grader.grade(entry, name_among(submissions, entry));
    for (const OrderedJson& row : std::span(grader.rows).subspan(first)) {
      const std::string detail = row.value("message", row.value("lesson", ""));
      (options.json ? std::cerr : std::cout) << fmt::format("{}: {}{}{}\n", row.value("name", ""),
                                                            row.value("result", ""), detail.empty() ? "" : ". ", detail)
                                             << std::flush;
    }
  }
  if (!options.csv.empty()) save_text(options.csv, csv_text(columns_of(grader.rows), grader.rows));
  save_ci_outputs(options, grader.cases);
  if (options.json) std::cout << json_text(OrderedJson{{"format", 1}, {"submissions", grader.rows}}, 2) << '\n';
  return std::ranges::all_of(grader.cases, passes, &TestCase::objections) ? nothing_wrong : found_errors;
}

ExitStatus lesson_command(const Options& options) {
  const Lesson lesson = in_field(options.file, [&] { return parse_lesson(read_text(options.file, max_lesson_bytes)); });
  WorkerClient worker(this_program());
  OrderedJson pages = OrderedJson::array();
  ExitStatus status = nothing_wrong;
  for (std::size_t i = 0; i < lesson.pages.size(); ++i) {
    OrderedJson& page = pages.emplace_back(OrderedJson{{"page", key_of(lesson, i)}});
    try {
      page["answer"] = try_page(lesson.pages[i], Path(options.file).parent_path(), worker);
    } catch (const InputError& error) {
      page["error"] = error.what();
      status = bad_input;
    }
    if (!options.json)
      std::cout << fmt::format("{}: {}\n", key_of(lesson, i), page.value("answer", "error: " + page.value("error", "")))
                << std::flush;
  }
  if (options.json)
    std::cout << json_text(OrderedJson{{"format", 1}, {"title", lesson.title}, {"pages", pages}}, 2) << '\n';
  return status;
}

}  // namespace bufscope
