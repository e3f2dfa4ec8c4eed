// A student's answers, as they are kept and handed in. docs/formats.md describes the file.
#pragma once

#include <map>

#include "core/lessons/lesson.hpp"

namespace bufscope {

struct Answer {
  std::string given;             ///< The first prediction; or for a program, how it came to pass.
  std::optional<bool> is_right;  ///< Nothing until it is judged. The first verdict stays.
  std::string source;            ///< The student's version of a program.
};

struct LessonAnswers {
  std::map<std::string, Answer> pages;  ///< By key_of().
  Int64 exercises = 0;

  [[nodiscard]] Int64 score() const;
};

struct Answers {
  std::string student;
  std::map<std::string, LessonAnswers> lessons;  ///< By their titles.
};

/// "2. Padding"
[[nodiscard]] std::string key_of(const Lesson& lesson, std::size_t page);

/// Both throw InputError.
[[nodiscard]] Answers read_answers(const Path& path);
void save_answers(const Answers& answers, const Path& path);

}  // namespace bufscope
