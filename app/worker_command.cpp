
#include "app/commands.hpp"
#include "core/compilers/kernel_names.hpp"
#include "core/lab/experiment/experiment_file.hpp"
#include "core/lab/experiment/proposal.hpp"
#include "core/lab/runner/kernel_files.hpp"
#include "core/lab/runner/runner.hpp"
#include "core/lab/worker/backends.hpp"
#include "core/lab/worker/protocol.hpp"
#include "core/sweep/setting_timer.hpp"

namespace bufscope {
namespace {

class ChannelSink : public RecordingSink {
 public:
  ChannelSink(const Channel& channel, const File& shared) : channel_(channel), shared_(shared) {}

  void add_chunk(ChunkId id, ByteView packed) override {
    shared_.write_at(end_, packed);
    send_message(channel_, "chunk", {{"id", id}, {"offset", end_}, {"size", packed.size()}});
    end_ += round_up(std::ssize(packed), 4096);  // Whole pages, so that the parent can give each chunk's space back.
  }
  void add(Row row) override { send_message(channel_, "row", row_to_json(row)); }

 private:
  const Channel& channel_;
  const File& shared_;
  Int64 end_ = 0;
};

class Server {
 public:
  [[noreturn]] void serve() {
    channel_.exit_with_peer();
    while (!channel_.closed()) {
      if (const auto line = channel_.receive(std::chrono::hours(1))) answer(Json::parse(*line));
    }
    std::_Exit(0);
  }

 private:
  void answer(const Json& request) {
    try {
      if (request.at("is") == "time") return time_setting(request);
      timer_.reset();
      if (request.at("is") == "devices") return send_message(channel_, "done", devices_to_json(list_devices()));
      const std::string device = request.at("device");
      use_device(device.empty() ? default_device(request.at("backend").get<std::string>()) : device);
      const Experiment experiment = parse_experiment(request.at("experiment").get<std::string>());
      const Inputs inputs{request.at("folder").get<Path>(), request.at("unpacked").get<std::map<std::string, Path>>(),
                          request.at("tree").get<Path>()};
      if (request.at("is") == "prepare timing") return prepare_timing(request, inputs);
      if (request.at("is") == "propose") return propose(std::get<LaunchStep>(experiment.steps.at(0)), inputs);
      run(experiment, inputs,
          {request.at("samples"), request.at("same_sources"), request.at("poisoned"), request.at("keeps_snapshots")});
    } catch (const InputError& error) {
      send_message(channel_, "bad input", {{"message", error.what()}, {"step", error.step}, {"field", error.field}});
    } catch (const KernelFault& error) {
      send_message(channel_, "kernel fault", {{"message", error.what()}});
    } catch (const std::exception& error) {
      send_message(channel_, "device error", {{"message", error.what()}});
    }
  }

  void use_device(const std::string& id) {
    if (device_ && id == device_id_) return;
    programs_.reset();
    device_.reset();
    device_ = open_device(id);
    programs_.emplace(*device_);
    device_id_ = id;
  }

  void propose(LaunchStep launch, const Inputs& inputs) {
    programs_->forget_own();
    const OwnProgram& own = compile_step(launch, inputs, *programs_);
    const Signature& signature = own.signature;
    const OwnSource source = read_source(launch, inputs);
    const std::string text = source.text + '\n' + source.included_text;
    // The first of several overloads was compiled, and a run must be told which.
    const std::vector<KernelDefinition> overloads = definitions_of(text, launch.kernel);
    if (overloads.size() > 1 && !launch.kernel.ends_with(')') && overloads.front().template_head.empty())
      launch.kernel += '(' + join(overloads.front().parameters) + ')';
    std::vector<std::string> experiments;
    for (const Experiment& one : propose_experiments(launch, signature, text))
      experiments.push_back(experiment_text(one));
    send_message(channel_, "done",
                 {{"experiments", experiments},
                  {"parameters", describe_parameters(signature)},
                  {"kernels", kernel_names_in(text)},
                  {"log", own.log}});
  }

  void prepare_timing(const Json& request, const Inputs& inputs) {
    TimerSetup setup{{}, request.at("timed"), request.at("outputs"), request.at("cold"), request.at("copied_bytes")};
    for (const Json& text : request.at("settings")) setup.settings.push_back(parse_experiment(text.get<std::string>()));
    timer_.emplace(std::move(setup), inputs, *programs_);
    send_message(channel_, "done");
  }

  void time_setting(const Json& request) {
    if (!timer_) throw DeviceError("the worker process ended between two measurements");
    send_message(channel_, "done",
                 {{"ms", request.contains("setting") ? timer_->visit(request.at("setting")) : timer_->visit_copy()}});
  }

  void run(const Experiment& experiment, const Inputs& inputs, const RunOptions& options) {
    ChannelSink sink(channel_, shared_);
    run_experiment(
        experiment, inputs, *programs_, sink,
        [&](const Progress& progress) {
          send_message(channel_, "progress",
                       {{"step", progress.step}, {"activity", progress.activity}, {"in_kernel", progress.in_kernel}});
        },
        options);
    send_message(channel_, "done");
  }

  Channel channel_{File(ChildProcess::channel_descriptor, "the channel")};
  File shared_{ChildProcess::shared_file_descriptor, "a scratch file (TMPDIR)"};
  std::string device_id_;
  std::unique_ptr<Device> device_;
  std::optional<ProgramCache> programs_;
  std::optional<SettingTimer> timer_;
};

}  // namespace

void serve_parent() { Server().serve(); }

}  // namespace bufscope
