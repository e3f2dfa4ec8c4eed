// A step's fields as the short texts that a form shows and a person types. They pass through the file's parser,
// so a form accepts and refuses exactly what a file does.
#pragma once

#include "core/lab/experiment/experiment.hpp"

namespace bufscope {

/// Lists are separated by commas. A file is "file: PATH", and typed bits are "bits: 10 01". Empty when absent.
/// The key "args.2" is the second argument alone.
[[nodiscard]] std::string field_text(const Step& step, const std::string& key);

/// `step` with one field replaced; an empty text removes it. The field is then no guess.
/// Throws InputError naming step `number`.
[[nodiscard]] Step with_field(const Step& step, StepNumber number, const std::string& key, std::string_view text);

}  // namespace bufscope
