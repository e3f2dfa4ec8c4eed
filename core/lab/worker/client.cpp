#include "core/lab/worker/client.hpp"

#include "core/arrays/export.hpp"
#include "core/findings/judge.hpp"
#include "core/lab/experiment/experiment_file.hpp"
#include "core/lab/experiment/plan.hpp"
#include "core/lab/worker/proposal_trials.hpp"
#include "core/lab/worker/protocol.hpp"
#include "core/recording/recorded_elements.hpp"
#include "core/support/stopwatch.hpp"
#include "core/support/temporary.hpp"

namespace bufscope {
namespace {

constexpr std::chrono::milliseconds poll_interval{20};
constexpr double answer_timeout_s = 60;

/// The child ended, or said something that a sound one cannot.
struct WorkerLost : DeviceError {
  using DeviceError::DeviceError;
};

struct TimedOut : DeviceError {
  using DeviceError::DeviceError;
};

/// Hands the worker what each buffer that is compared with the run before held then, if it had the same size.
RunRequest with_previous_run(RunRequest request, const Plan& plan, std::optional<TemporaryFolder>& folder) {
  for (StepNumber number = 1; request.previous && number <= std::ssize(request.experiment.steps); ++number) {
    const auto* step = std::get_if<CompareStep>(&request.experiment.steps[number - 1]);
    if (step == nullptr || step->with.kind != Reference::Kind::previous_run) continue;
    const RecordedObject* then = request.previous->find_buffer(step->name);
    const Layout& now = plan.buffers.at(step->name).layout;
    if (then == nullptr || then->layout->element_extent() != now.element_extent() ||
        then->layout->type.channels != now.type.channels ||
        request.previous->object(then->allocation).snapshot_after(number) == nullptr)
      continue;
    if (!folder) folder.emplace();
    const Path path = folder->path() / fmt::format("{}.npy", number);
    RecordedElements elements(*request.previous, step->name, number);
    export_array(elements, path, ExportFormat::npy);
    request.inputs.unpacked[previous_run_input(number)] = path;
  }
  return request;
}

Json message_of(const RunRequest& request) {
  const std::string* source = first_own_source(request.experiment);
  return {{"experiment", experiment_text(request.experiment)},
          {"folder", request.inputs.folder},
          {"unpacked", request.inputs.unpacked},
          {"tree", request.inputs.tree},
          {"samples", request.options.samples},
          {"same_sources", request.options.same_sources},
          {"poisoned", request.options.poisoned},
          {"keeps_snapshots", request.options.keeps_snapshots},
          {"device", request.device},
          {"backend", source == nullptr ? "" : backend_for(*source)}};
}

}  // namespace

/// One request and its answers. Unless it reaches an orderly end, the child is killed with it.
class WorkerClient::Conversation {
 public:
  Conversation(WorkerClient& client, std::string_view kind, Json request, std::stop_token stop)
      : client_(client), stop_(std::move(stop)) {
    // An idle child has nothing to say, so this only notices one that has died since the last request.
    if (client.child_ && (channel().receive({}) || channel().closed())) client.child_.reset();
    if (!client.child_) {
      client.shared_ = File::scratch();
      client.child_ =
          std::make_unique<ChildProcess>(client.program_, std::vector<std::string>{"worker"}, client.shared_);
    }
    send_message(channel(), kind, std::move(request));
  }
  Conversation(const Conversation&) = delete;
  Conversation& operator=(const Conversation&) = delete;
  ~Conversation() {
    if (!orderly_) client_.child_.reset();
  }

  /// The next message that is not an error. Throws TimedOut when none comes within `timeout_s`.
  Json next(std::optional<double> timeout_s) {
    Json message = Json::parse(next_line(timeout_s), nullptr, false);
    const std::string kind = message.is_object() ? message.value("is", "") : "";
    orderly_ = kind == "done" || kind == "bad input";
    if (kind.empty()) throw WorkerLost("the worker's memory was damaged");
    if (kind == "kernel fault") throw WorkerLost(message.value("message", ""));
    if (kind == "device error") throw DeviceError(message.value("message", ""));
    if (kind != "bad input") return message;
    InputError error(message.value("message", ""));
    error.step = message.value("step", 0);
    error.field = message.value("field", "");
    throw InputError(error);
  }

  void store(const Json& message, Recording& recording) const {
    if (message["is"] == "row") return recording.add(row_from_json(message));
    const Int64 offset = message.at("offset");
    Bytes packed(std::clamp<Int64>(message.at("size"), 0, 2 * chunk_bytes));
    client_.shared_.read_at(offset, packed);
    client_.shared_.discard(offset, round_up(std::ssize(packed), 4096));
    recording.add_chunk(message.at("id"), packed);
  }

 private:
  [[nodiscard]] Channel& channel() const { return client_.child_->channel(); }

  std::string next_line(std::optional<double> timeout_s) {
    for (const Stopwatch watch;;) {
      if (stop_.stop_requested()) throw Cancelled();
      if (auto line = channel().receive(poll_interval)) return std::move(*line);
      if (channel().closed()) throw WorkerLost("the worker process ended with " + client_.child_->end());
      if (timeout_s && watch.elapsed_ms() > *timeout_s * 1000)
        throw TimedOut(fmt::format("the driver gave no answer in {} s", *timeout_s));
    }
  }

  WorkerClient& client_;
  std::stop_token stop_;
  bool orderly_ = false;
};

DeviceList WorkerClient::list_devices(const std::stop_token& stop) {
  return devices_from_json(ask("devices", Json::object(), nullptr, answer_timeout_s, stop));
}

WorkerClient::Proposal WorkerClient::propose(const LaunchStep& launch, const Inputs& inputs, const std::string& device,
                                             const std::stop_token& stop) {
  RunRequest request{.inputs = inputs, .device = device};
  request.experiment.steps.emplace_back(launch);
  const Json answer = ask("propose", Json::object(), &request, answer_timeout_s, stop);
  std::vector<Experiment> candidates;
  for (const Json& text : answer.at("experiments")) candidates.push_back(parse_experiment(text.get<std::string>()));
  Proposal proposal{{}, answer.at("parameters"), answer.at("kernels"), answer.at("log")};
  choose_by_trial(*this, candidates, inputs, stop, proposal);
  return proposal;
}

Json WorkerClient::ask(std::string_view kind, Json body, const RunRequest* about, std::optional<double> timeout_s,
                       const std::stop_token& stop) {
  if (about != nullptr) body.update(message_of(*about));
  return Conversation(*this, kind, std::move(body), stop).next(timeout_s);
}

SharedRecording WorkerClient::run(const RunRequest& request, const std::stop_token& stop,
                                  const ProgressListener& listener) {
  const Plan plan = make_plan(request.experiment, request.inputs, any_device());
  plan.check();
  std::optional<TemporaryFolder> references;
  Recording recording;
  recording.is_only_for_findings = !request.options.keeps_snapshots;
  Conversation conversation(*this, "run", message_of(with_previous_run(request, plan, references)), stop);
  Progress progress;
  StepNumber kernel_step = 0;
  const auto end_with = [&](FaultKind kind, const std::string& what) {
    const std::string title = title_of(request.experiment.steps.at(kernel_step - 1));
    recording.add(Incident{.step = kernel_step, .kind = kind, .text = fmt::format("{}: {}", title, what)});
  };
  try {
    while (true) {
      const Json message = conversation.next(progress.in_kernel ? std::optional(request.timeout_s) : std::nullopt);
      if (message["is"] == "done") break;
      if (message["is"] != "progress") {
        conversation.store(message, recording);
        continue;
      }
      progress = {message.at("step"), message.at("activity"), message.at("in_kernel")};
      if (progress.in_kernel) kernel_step = progress.step;
      if (listener) listener(progress);
    }
  } catch (const TimedOut&) {
    end_with(FaultKind::timeout, fmt::format("the kernel did not end within {} s", request.timeout_s));
  } catch (const WorkerLost& lost) {
    // A CPU kernel can damage the worker so that it dies a little later, so the whole step counts.
    if (kernel_step == 0 || kernel_step != progress.step) throw;
    end_with(FaultKind::crash, fmt::format("the kernel crashed: {}", lost.what()));
  }
  return judge(std::move(recording));
}

}  // namespace bufscope
