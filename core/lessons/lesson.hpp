// A lesson: pages of Markdown with exercises. docs/teach-a-class.md describes its file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/lab/experiment/experiment.hpp"
#include "core/recording/recording.hpp"
#include "core/report/verdict.hpp"

namespace bufscope {

inline constexpr Int64 max_lesson_bytes = Int64{1} << 20;

/// One prediction, one change and one measurement.
struct Exercise {
  std::string experiment;  ///< A file beside the lesson.
  bool on_cpu = false;     ///< On an OpenCL CPU device, not the simulator.
  StepNumber step = 0;     ///< This and `field` say what to set. Without them a kernel file is edited.
  std::string field;
  std::string file;
  std::string old_text;  ///< In `file`.
  std::string new_text;  ///< The field's value, or what replaces `old_text`.
  std::string question;
  std::string unit;
  std::vector<std::string> choices;  ///< Without any, the answer is a number.
  std::string measure;

  /// "In step 1, set pitch to 64." `parameters` are the declarations of that step's kernel, if they are known.
  [[nodiscard]] std::string instruction(const std::vector<std::string>& parameters = {}) const;
  /// Whether the recorded run has the change. `experiment_now` is what it was made from.
  [[nodiscard]] bool is_done(const Experiment& experiment_now, const Recording& recording) const;
};

/// A whole program to mend or complete, until its check passes.
struct ProgramExercise {
  std::string program;  ///< A file beside the lesson.
  std::string task;
  PassRules rules;
  std::vector<std::pair<std::string, std::string>> solution;  ///< Pieces of the program, and what replaces each.

  /// Throws InputError if the text lacks a piece.
  [[nodiscard]] std::string solved(std::string text) const;
};

struct LessonPage {
  std::string title;
  std::string text;  ///< This and the explanation are Markdown.
  std::optional<Exercise> exercise;
  std::string explanation;                 ///< Shown once the answer is checked.
  std::optional<ProgramExercise> program;  ///< In place of `exercise`.
  std::vector<std::string> shown;          ///< Links that are followed once the page's first run has ended.

  [[nodiscard]] bool is_scored() const { return exercise || program; }
};

struct Lesson {
  std::string title;
  std::vector<LessonPage> pages;  ///< At least one.
};

/// Throws InputError naming the line.
[[nodiscard]] Lesson parse_lesson(std::string_view text);

}  // namespace bufscope
