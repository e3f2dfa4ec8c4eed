// Carrying out an experiment.
#pragma once

#include "core/device/program_cache.hpp"
#include "core/lab/experiment/experiment.hpp"
#include "core/lab/runner/journal.hpp"

namespace bufscope {

/// Runs every step on the cache's device, in this process, and writes what happens to `sink`.
/// Throws InputError, before anything runs where the fault can be told then, or DeviceError.
void run_experiment(const Experiment& experiment, const Inputs& inputs, ProgramCache& programs, RecordingSink& sink,
                    const ProgressListener& listener = {}, const RunOptions& options = {});

}  // namespace bufscope
