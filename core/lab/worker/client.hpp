// The parent's side of the worker process.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <stop_token>

#include "core/lab/experiment/experiment.hpp"
#include "core/lab/runner/journal.hpp"
#include "core/recording/recording.hpp"
#include "core/support/process.hpp"

namespace bufscope {

inline constexpr double default_timeout_s = 60;

struct RunRequest {
  Experiment experiment;
  Inputs inputs;
  std::string device;                    ///< Empty for the first that suits the kernels' language.
  double timeout_s = default_timeout_s;  ///< For one launch of one kernel.
  SharedRecording previous;              ///< The run before, for the steps that compare with it.
  RunOptions options;
};

/// Runs drivers and kernels in a child process, so that the caller never loads a driver and survives any kernel.
/// The child is started when needed, kept for its compiled programs, and replaced after any failure.
/// One thread at a time may use it. Its calls throw Cancelled, InputError or DeviceError.
class WorkerClient {
 public:
  /// `program` is bufscope-cli.
  explicit WorkerClient(Path program) : program_(std::move(program)) {}

  [[nodiscard]] DeviceList list_devices(const std::stop_token& stop = {});

  /// A kernel that crashes or times out is a finding, and the recording keeps the steps before it.
  [[nodiscard]] SharedRecording run(const RunRequest& request, const std::stop_token& stop = {},
                                    const ProgressListener& listener = {});

  struct Proposal {
    Experiment experiment;
    std::vector<std::string> parameters;
    std::vector<std::string> kernels;  ///< All that the file has.
    std::string compiler_log;
    std::string trial;  ///< How it fared on the simulator, in a sentence or two.
  };
  /// Compiles the launch's source, and proposes an experiment for it. The kernel runs only on the simulator.
  [[nodiscard]] Proposal propose(const LaunchStep& launch, const Inputs& inputs, const std::string& device = {},
                                 const std::stop_token& stop = {});

  /// A request that has one answer, which is returned. With `about`, it also carries that experiment and device.
  nlohmann::json ask(std::string_view kind, nlohmann::json body, const RunRequest* about,
                     std::optional<double> timeout_s, const std::stop_token& stop);

  /// 0 when there is no child.
  [[nodiscard]] int child_id() const { return child_ ? child_->id() : 0; }

 private:
  class Conversation;

  Path program_;
  File shared_;
  std::unique_ptr<ChildProcess> child_;
};

}  // namespace bufscope
