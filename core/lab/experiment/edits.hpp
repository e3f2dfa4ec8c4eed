// Changes to an experiment that take more than one field: each proposes steps that run as they are.
#pragma once

#include "core/lab/experiment/plan.hpp"

namespace bufscope {

/// A changed experiment, and the step to look at in it.
struct Edit {
  Experiment experiment;
  StepNumber step = 0;
};

/// The last launch with a predicate shows the most. Failing that, the last launch, or the last step.
[[nodiscard]] StepNumber most_telling_step(const Experiment& experiment);

/// Throws InputError at the limit of steps.
[[nodiscard]] Edit insert_step(Experiment experiment, StepNumber after, Step step);
[[nodiscard]] Edit remove_step(Experiment experiment, StepNumber number);
[[nodiscard]] Edit move_step(Experiment experiment, StepNumber from, StepNumber to);

/// Renaming a buffer renames its uses. Changing a launch's kernel fits the arguments to it, as insert_launch does.
/// Another kernel for a lone proposed launch starts the proposal anew.
[[nodiscard]] Edit replace_step(Experiment experiment, const Plan& plan, StepNumber number, const Step& step);

[[nodiscard]] Edit insert_buffer(const Experiment& experiment, StepNumber after);
/// A view of the middle of `parent`.
[[nodiscard]] Edit insert_view(const Experiment& experiment, StepNumber after, const PlannedBuffer& parent);
/// A launch that reads `input`, after a new buffer for its output if it needs one.
[[nodiscard]] Edit insert_launch(const Experiment& experiment, StepNumber after, const Builtin& builtin,
                                 const PlannedBuffer& input);

/// A copy of all of `source` into a new buffer.
[[nodiscard]] Edit insert_copy(const Experiment& experiment, StepNumber after, const PlannedBuffer& source);

/// The first launch from a file that has no arguments yet, or 0.
[[nodiscard]] StepNumber launch_to_propose_for(const Experiment& experiment);
/// Step `number` replaced by the steps of `proposal`, with other names for those that are taken.
[[nodiscard]] Edit with_proposal(const Experiment& experiment, StepNumber number, Experiment proposal);

/// The allocate step `number` takes its contents, size and type from `file`.
[[nodiscard]] Edit fill_from_file(Experiment experiment, StepNumber number, const Path& file);

/// A new experiment that copies `buffer` into another like it.
[[nodiscard]] Edit with_filled_buffer(AllocateStep buffer);

/// `experiment` with its first file fill replaced by `file`, if it has one and the rest still fits. Otherwise a new
/// experiment that copies the file under a predicate. Throws InputError if the file cannot be read.
[[nodiscard]] Edit with_input_file(const Experiment& experiment, const Inputs& inputs, const Path& file);

}  // namespace bufscope
