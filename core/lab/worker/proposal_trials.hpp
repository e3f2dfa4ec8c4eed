// Chooses among proposed experiments by running them.
#pragma once

#include "core/lab/worker/client.hpp"

namespace bufscope {

/// Gives `proposal` the first candidate that runs clean on the simulator, or else the one with the fewest faults, and
/// says which in its `trial`. It spends a few seconds at most. Throws Cancelled.
void choose_by_trial(WorkerClient& worker, const std::vector<Experiment>& candidates, const Inputs& inputs,
                     const std::stop_token& stop, WorkerClient::Proposal& proposal);

}  // namespace bufscope
