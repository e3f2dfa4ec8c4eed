// The causes of a checked program's stray and missing accesses, in terms of its own arguments and calls.
#pragma once

#include "core/recording/recording.hpp"

namespace bufscope {

/// Nothing if none is known.
[[nodiscard]] std::string hint_in_program(const Recording& recording, const Effects& effects, FindingKind kind,
                                          bool is_minor);

/// The kernel's lines that write the allocation in that launch, or those that read it.
[[nodiscard]] std::vector<SourceLine> lines_that_touch(const Recording& recording, StepNumber step, ObjectId allocation,
                                                       bool writing);

/// Whether an OpenCL launch's own arguments have the width and the pitch that were guessed from parameters' names.
[[nodiscard]] bool passes_its_layout(const Recording& recording, StepNumber step, const RecordedObject& buffer);

/// Whether the bytes, which a copy took, lie at the same place in each of several elements, as a struct's padding does.
[[nodiscard]] bool lie_alike_in_each_element(const Recording& recording, const Effects& copy, const ByteMask& bytes);

}  // namespace bufscope
