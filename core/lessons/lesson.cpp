#include "core/lessons/lesson.hpp"

#include <algorithm>
#include <map>
#include <sstream>

#include "core/lab/experiment/step_fields.hpp"
#include "core/lessons/measures.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

const std::vector<std::string> experiment_keys{"experiment", "device", "set", "edit", "unit", "choices", "answer"};
const std::vector<std::string> program_keys{"program", "fail-on", "max-sectors", "max-wavefronts"};
const std::vector<std::string> common_keys{"ask", "from", "to", "show"};

/// The values of a key that is given several times have line breaks between them.
using ExerciseFields = std::map<std::string, std::string>;

void add_field(ExerciseFields& fields, std::string_view line) {
  const auto colon = line.find(':');
  const std::string key = lower_case(trimmed(line.substr(0, colon)));
  const auto is_in = [&](const std::vector<std::string>& keys) { return std::ranges::count(keys, key) > 0; };
  if (colon == std::string_view::npos || !(is_in(experiment_keys) || is_in(program_keys) || is_in(common_keys)))
    refuse("\"{}\" is not KEY: VALUE. The keys are {}, {}, {}", line, join(experiment_keys), join(program_keys),
           join(common_keys));
  const auto [field, is_new] = fields.try_emplace(key);
  if (!is_new && !(fields.contains("program") && (key == "from" || key == "to")))
    refuse("the exercise has {} twice", key);
  field->second += (is_new ? "" : "\n") + std::string(trimmed(line.substr(colon + 1)));
}

void refuse_keys(const ExerciseFields& fields, const std::vector<std::string>& keys, const char* kind) {
  for (const std::string& key : keys) {
    if (fields.contains(key)) refuse("{} is only for an exercise with {}", key, kind);
  }
}

ProgramExercise program_exercise_from(ExerciseFields fields) {
  refuse_keys(fields, experiment_keys, "an experiment");
  const std::vector<std::string> from = split(fields["from"], "\n");
  const std::vector<std::string> to = split(fields["to"], "\n");
  if (fields["ask"].empty() || from.empty() || from.size() != to.size())
    refuse("an exercise with a program needs ask, and its solution as pairs of from and to");
  ProgramExercise exercise{fields["program"], fields["ask"]};
  for (std::size_t i = 0; i < from.size(); ++i) exercise.solution.emplace_back(from[i], to[i]);
  for (const std::string& kind : split(fields["fail-on"], ", "))
    exercise.rules.failing_warnings.push_back(parse_finding_kind(kind));
  for (const auto& [key, limit] :
       {std::pair("max-sectors", &exercise.rules.max_sectors), {"max-wavefronts", &exercise.rules.max_wavefronts}}) {
    if (!fields.contains(key)) continue;
    *limit = static_cast<double>(parse_number(fields[key]).value_or(0));
    if (!(**limit >= 1)) refuse("{} is a multiple of the ideal from 1 up, such as 1.25, and not {}", key, fields[key]);
  }
  return exercise;
}

Exercise exercise_from(ExerciseFields fields) {
  refuse_keys(fields, program_keys, "a program");
  for (const char* key : {"experiment", "to", "ask", "answer"}) {
    if (!fields.contains(key)) refuse("the exercise has no {}", key);
  }
  const std::string device = lower_case(fields["device"]);
  if (!device.empty() && device != "sim" && device != "cpu") refuse("device {} is neither sim nor cpu", device);
  Exercise exercise{.experiment = fields["experiment"],
                    .on_cpu = device == "cpu",
                    .file = fields["edit"],
                    .old_text = fields["from"],
                    .new_text = fields["to"],
                    .question = fields["ask"],
                    .unit = fields["unit"],
                    .choices = split(lower_case(fields["choices"]), ","),
                    .measure = fields["answer"]};
  if (fields["set"].empty() == exercise.file.empty() || exercise.file.empty() != exercise.old_text.empty())
    refuse("the exercise needs either set, or edit with from");
  if (exercise.file.empty()) {
    const std::vector<std::string> words = split(lower_case(fields["set"]), " ");
    if (words.size() != 2 || !parse_number(words[0]))
      refuse("set: {} is not a step and a field, such as 1 pitch", fields["set"]);
    exercise.step = static_cast<StepNumber>(whole_number(*parse_number(words[0]), 1, max_steps));
    exercise.field = words[1];
  }
  if (measure_is_a_word(exercise.measure) == exercise.choices.empty())
    refuse("an exercise has choices if, and only if, its answer is errors");
  return exercise;
}

std::string without_spaces(const std::string& text) { return join(split(text, " \t\r\n"), ""); }

class LessonReader {
 public:
  void take(const std::string& line) {
    const std::string_view text = trimmed(line);
    const bool fence = text.starts_with("```");
    if (fields_ && fence) {
      end_exercise(*std::exchange(fields_, std::nullopt));
    } else if (fields_) {
      if (!text.empty() && !text.starts_with('#')) add_field(*fields_, text);
    } else if (!in_code_ && fence && lower_case(trimmed(text.substr(3))) == "exercise") {
      if (page().is_scored()) refuse("a page has one exercise. Start another with ## and a title");
      fields_.emplace();
    } else if (!in_code_ && text.starts_with("# ") && lesson_.title.empty()) {
      lesson_.title = trimmed(text.substr(2));
    } else if (!in_code_ && text.starts_with("## ")) {
      // What stands before the first heading opens the first page.
      if (!page().title.empty() || page().is_scored()) lesson_.pages.emplace_back();
      page().title = trimmed(text.substr(3));
    } else {
      in_code_ = in_code_ != fence;
      std::string& text = page().is_scored() ? page().explanation : page().text;
      text += line + '\n';
    }
  }

  Lesson finish() {
    if (fields_) refuse("the last exercise has no closing ```");
    if (lesson_.title.empty()) refuse("it has no title. Start it with # and a title");
    return std::move(lesson_);
  }

 private:
  LessonPage& page() { return lesson_.pages.back(); }

  void end_exercise(ExerciseFields fields) {
    page().shown = split(fields["show"], ", ");
    if (fields.contains("program")) {
      page().program = program_exercise_from(std::move(fields));
    } else {
      page().exercise = exercise_from(std::move(fields));
    }
  }

  Lesson lesson_{.pages = {{}}};
  std::optional<ExerciseFields> fields_;
  bool in_code_ = false;
};

/// 64, align:64 and pad:24 can all be the same pitch.
bool has_pitch_of(const Step& asked, const Recording& recording) {
  const auto* allocate = std::get_if<AllocateStep>(&asked);
  const RecordedObject* buffer = allocate == nullptr ? nullptr : recording.find_buffer(allocate->name);
  return buffer != nullptr &&
         buffer->layout->pitch_bytes ==
             allocate->pitch.pitch_for(buffer->layout->row_bytes(), recording.device.pitch_alignment_bytes);
}

}  // namespace

std::string ProgramExercise::solved(std::string text) const {
  for (const auto& [from, to] : solution) {
    const std::size_t at = text.find(from);
    if (at == std::string::npos) refuse("{} has no “{}”", program, from);
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string Exercise::instruction(const std::vector<std::string>& parameters) const {
  if (!file.empty()) return fmt::format("In {}, change “{}” to “{}”, and save.", file, old_text, new_text);
  std::string label = field;
  if (field.starts_with("args.")) {
    const auto number =
        static_cast<std::size_t>(std::clamp<Number>(parse_number(field.substr(5)).value_or(0), 0, 1000));
    label = number >= 1 && number <= parameters.size() ? fmt::format("“{}”", parameters[number - 1])
                                                       : "argument " + field.substr(5);
  }
  return fmt::format("In step {}, set {} to “{}”.", step, label, new_text);
}

bool Exercise::is_done(const Experiment& experiment_now, const Recording& recording) const {
  if (file.empty()) {
    if (step > std::ssize(experiment_now.steps)) return false;
    const Step& now = experiment_now.steps[step - 1];
    try {
      const Step asked = with_field(now, step, field, new_text);
      return without_spaces(field_text(now, field)) == without_spaces(field_text(asked, field)) ||
             (field == "pitch" && has_pitch_of(asked, recording));
    } catch (const InputError&) {
      return false;  // Another kind of step has taken its place.
    }
  }
  for (const EmbeddedFile& embedded : recording.embedded_files) {
    if (Path(embedded.place).filename() != Path(file).filename()) continue;
    const std::string text = without_spaces(recording.text(embedded.contents));
    const std::string before = without_spaces(old_text);
    const std::string after = without_spaces(new_text);
    return text.find(after) != std::string::npos &&
           (after.find(before) != std::string::npos || text.find(before) == std::string::npos);
  }
  return false;
}

Lesson parse_lesson(std::string_view text) {
  std::istringstream lines{std::string(without_byte_order_mark(text))};
  LessonReader reader;
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    if (line.ends_with('\r')) line.pop_back();
    in_field(fmt::format("line {}", ++number), [&] { reader.take(line); });
  }
  return reader.finish();
}

}  // namespace bufscope
