#include "ui/session/bundled.hpp"

#include <QCollator>
#include <QDir>

#include "core/lab/experiment/kernel_file.hpp"
#include "core/lab/experiment/step_fields.hpp"
#include "ui/common/widgets.hpp"
#include "ui/session/kept_answers.hpp"

namespace bufscope::ui {

namespace {

QDir examples() { return {":/examples", "*.json", QDir::Name}; }

QDir program_examples() { return {":/examples", "program-*.cu", QDir::Name}; }

/// "1-predicated-copy.json" is "Predicated copy".
QString title_of_example(const QString& file) {
  const QString words = file.section('-', 1).section('.', 0, 0).replace('-', ' ');
  return words.left(1).toUpper() + words.mid(1);
}

/// A bundled file, or one on disk.
std::string text_of(const QString& path, Int64 limit_bytes = max_experiment_bytes) {
  if (!path.startsWith(':')) return read_text(path.toStdString(), limit_bytes);
  QFile file(path);
  if (!file.open(QIODevice::ReadOnly)) refuse("the bundled file {} is missing", path.toStdString());
  return file.readAll().toStdString();
}

/// Loads an experiment, with copies of its kernel files, of the headers beside them, and of what is bundled.
void load_copy(Document& document, const QString& path) {
  const QDir from = QFileInfo(path).dir();
  const bool bundled = path.startsWith(':');
  const Path folder = document.make_folder();
  document.loaded = {parse_experiment(text_of(path)),
                     {bundled ? std::filesystem::current_path() : Path(from.absolutePath().toStdString())}};
  for (const Step& step : document.loaded.experiment.steps) {
    const std::vector<const std::string*> files = files_named_by(step);
    const std::string* input = files.empty() ? nullptr : files.front();
    if (input == nullptr || (!bundled && !is_kernel_file(*input))) continue;
    const QFileInfo original(from.filePath(qstr(*input)));
    const QStringList headers = original.dir().entryList({"*.h", "*.hpp", "*.cuh", "*.clh"}, QDir::Files);
    for (const QString& name : headers + QStringList(original.fileName()))
      save_text(folder / name.toStdString(), text_of(original.dir().filePath(name)));
    document.loaded.inputs.unpacked[*input] = folder / original.fileName().toStdString();
  }
}

/// Loads the exercise's experiment, and makes sure that its change can be made there.
void load_exercise(Document& document, const QString& lesson_path, const Exercise& exercise) {
  load_copy(document, QFileInfo(lesson_path).dir().filePath(qstr(exercise.experiment)));
  const auto& [experiment, inputs, has_comments] = document.loaded;
  if (!exercise.file.empty()) {
    if (!inputs.unpacked.contains(exercise.file))
      refuse("{} launches no kernel from {}", exercise.experiment, exercise.file);
    if (read_text(inputs.resolve(exercise.file), max_experiment_bytes).find(exercise.old_text) == std::string::npos)
      refuse("{} has no “{}”", exercise.file, exercise.old_text);
    return;
  }
  if (exercise.step > std::ssize(experiment.steps)) refuse("{} has no step {}", exercise.experiment, exercise.step);
  const Step& step = experiment.steps[exercise.step - 1];
  if (with_field(step, exercise.step, exercise.field, exercise.new_text) == step)
    refuse("setting {} to {} changes nothing in step {}", exercise.field, exercise.new_text, exercise.step);
}

/// The copy to work on, with the student's own text if there is one.
void load_program(Document& document, const QString& lesson_path, const ProgramExercise& exercise,
                  const std::string& own_text) {
  const auto folder = std::make_shared<TemporaryFolder>();
  const Path copy = folder->path() / Path(exercise.program).filename();
  save_text(copy, own_text.empty() ? lesson_program(lesson_path, exercise) : own_text);
  Document made = program_document(copy);
  made.title = document.title;
  made.lesson = std::move(document.lesson);
  made.unpacked = folder;
  document = std::move(made);
}

Lesson read_lesson(const QString& path) {
  const std::string text = text_of(path, max_lesson_bytes);
  try {
    Lesson lesson = parse_lesson(text);
    int number = 0;
    for (const LessonPage& page : lesson.pages) {
      Document tried;
      ++number;
      try {
        if (page.exercise) load_exercise(tried, path, *page.exercise);
        if (page.program) static_cast<void>(page.program->solved(lesson_program(path, *page.program)));
      } catch (const InputError& error) {
        refuse("page {}: {}", number, error.what());
      }
    }
    return lesson;
  } catch (const InputError& error) {
    refuse("{}: {}", QFileInfo(path).fileName().toStdString(), error.what());
  }
}

}  // namespace

QStringList example_names() {
  QStringList names;
  for (const QString& file : examples().entryList()) names << title_of_example(file);
  return names;
}

Document open_example(const QString& name) {
  Document document{.title = name, .trusted = true};
  load_copy(document, examples().filePath(examples().entryList().value(example_names().indexOf(name))));
  return document;
}

QStringList program_example_names() {
  QStringList names;
  for (const QString& file : program_examples().entryList()) names << title_of_example(file);
  return names;
}

Document open_program_example(const QString& name) {
  const QString file = program_examples().entryList().value(program_example_names().indexOf(name));
  const auto folder = std::make_shared<TemporaryFolder>();
  const Path copy = folder->path() / file.section('-', 1).toStdString();
  save_text(copy, text_of(program_examples().filePath(file)));
  Document document = program_document(copy);
  document.unpacked = folder;
  return document;
}

std::vector<LessonEntry> lessons_in(const QString& folder) {
  QFileInfoList files = QDir(folder).entryInfoList({"*.md"}, QDir::Files);
  QCollator by_number(QLocale::English);
  by_number.setNumericMode(true);
  std::ranges::sort(files,
                    [&](const QFileInfo& a, const QFileInfo& b) { return by_number(a.fileName(), b.fileName()); });
  std::vector<LessonEntry> entries;
  for (const QFileInfo& file : files) {
    entries.push_back({file.fileName(), file.filePath()});
    try {
      entries.back().title = qstr(read_lesson(file.filePath()).title);
    } catch (const InputError&) {
      entries.back().title += " (has a fault)";  // Opening it names the fault.
    }
  }
  return entries;
}

std::string lesson_program(const QString& lesson_path, const ProgramExercise& exercise) {
  return text_of(QFileInfo(lesson_path).dir().filePath(qstr(exercise.program)));
}

Document open_lesson(const QString& path, int page) {
  const Lesson lesson = read_lesson(path);
  page = std::min(page, static_cast<int>(lesson.pages.size()) - 1);
  Document document{.title = qstr(lesson.title), .lesson = LessonPlace{path, lesson, page}};
  // A page without an exercise shows the experiment of the one before.
  while (page > 0 && !lesson.pages[page].is_scored()) --page;
  if (const std::optional<ProgramExercise>& program = lesson.pages[page].program) {
    load_program(document, path, *program, kept_answers().lessons[lesson.title].pages[key_of(lesson, page)].source);
    return document;
  }
  const std::optional<Exercise>& exercise = lesson.pages[page].exercise;
  document.device = exercise && exercise->on_cpu ? "cpu" : "sim";
  document.trusted = path.startsWith(':') || document.device == "sim";
  if (exercise) load_exercise(document, path, *exercise);
  return document;
}

}  // namespace bufscope::ui
