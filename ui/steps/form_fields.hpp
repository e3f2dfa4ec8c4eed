// Which fields each kind of step shows in its form.
#pragma once

#include <functional>
#include <vector>

#include "core/lab/experiment/experiment.hpp"
#include "ui/steps/field_editor.hpp"

namespace bufscope::ui {

struct FormField {
  FieldEditor::Options options;
  /// What an empty field means, and the choices, for the selected step. Either may be missing.
  std::function<std::string(Session&)> hint;
  std::function<QStringList(Session&)> choices;
  bool joins_row = false;  ///< It stands beside the field before it.
  bool wide = false;       ///< It has a row to itself, below its label.
};

/// The step's verb, such as "allocate", or "own launch" for a kernel from a file.
[[nodiscard]] std::string_view form_kind(const Step& step);
[[nodiscard]] std::vector<FormField> form_fields(std::string_view kind);

[[nodiscard]] FieldEditor::Options predicate_field();

}  // namespace bufscope::ui
