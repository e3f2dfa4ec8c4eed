// Carrying out a sweep.
#pragma once

#include <functional>
#include <stop_token>

#include "core/lab/worker/client.hpp"
#include "core/sweep/sweep_settings.hpp"

namespace bufscope {

struct SweepOptions {
  bool cold = false;
  bool counts = false;  ///< Also run each setting on the simulator.
  double budget_s = 5;  ///< For the rounds. Those that any verdict needs are run even past it.
  double least_difference = 0.05;
  double tolerance = 1e-4;  ///< Relative, between floating-point outputs.
};

struct SweepRequest {
  RunRequest run;
  SweepChoice choice;
  SweepOptions options;
};

/// Gets the sweep so far, and a few words on what comes next.
using SweepListener = std::function<void(const Sweep& sweep, const std::string& activity)>;

/// Runs and checks each setting once, then times them in rounds of random order, in workers of its own.
/// When stopped, it returns what it has. Throws InputError or DeviceError.
[[nodiscard]] Sweep run_sweep(const Path& worker_program, const SweepRequest& request, const std::stop_token& stop = {},
                              const SweepListener& listener = {});

}  // namespace bufscope
