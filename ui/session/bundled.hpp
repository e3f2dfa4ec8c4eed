// The examples and lessons that come with the program.
#pragma once

#include <QStringList>

#include "ui/session/document.hpp"

namespace bufscope::ui {

// Examples and lessons as documents.

/// The bundled examples' names. The first is the one to start with.
[[nodiscard]] QStringList example_names();
[[nodiscard]] Document open_example(const QString& name);
/// Of the CUDA programs, each with one fault.
[[nodiscard]] QStringList program_example_names();
[[nodiscard]] Document open_program_example(const QString& name);

struct LessonEntry {
  QString title;
  QString path;
};

inline constexpr const char* bundled_lessons = ":/lessons";

/// The Markdown files in a folder, by name.
[[nodiscard]] std::vector<LessonEntry> lessons_in(const QString& folder);
/// Its kernel files are copies, so that the reader's edits leave the lesson as it is. Throws InputError.
[[nodiscard]] Document open_lesson(const QString& path, int page);

/// The program as the lesson has it. Throws InputError.
[[nodiscard]] std::string lesson_program(const QString& lesson_path, const ProgramExercise& exercise);

}  // namespace bufscope::ui
