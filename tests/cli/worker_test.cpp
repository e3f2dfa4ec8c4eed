#include <csignal>

#include "core/lab/experiment/experiment_file.hpp"
#include "core/lab/worker/client.hpp"
#include "core/lab/worker/protocol.hpp"
#include "tests/support/command.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"

namespace bufscope::test {
namespace {

const std::string buffer = R"({"allocate": "a", "width": 8, "height": 2, "type": "u8", "fill": 3})";

RunRequest request(const std::string& predicate) {
  return {parse_experiment(
              experiment_with(buffer + R"(, {"launch": "fill", "args": ["a", 9], "predicate": ")" + predicate + "\"}")),
          {},
          "opencl:0"};
}

bool alive(int process) { return ::kill(process, 0) == 0; }

bool runs_on_cpu(WorkerClient& worker) {
  const DeviceList list = worker.list_devices();
  return std::ranges::find(list.devices, "opencl:0", &DeviceInfo::id)->kind == "cpu";
}

TEST(Worker, IsKeptBetweenRunsAndAfterBadInput) {
  WorkerClient worker(BUFSCOPE_CLI);
  EXPECT_THAT(values_of(*worker.run(request("1")), "a"), testing::Each(9));
  const int child = worker.child_id();
  EXPECT_THROW(static_cast<void>(worker.run(request("nonsense"))), InputError);
  EXPECT_THAT(values_of(*worker.run(request("0")), "a"), testing::Each(3));
  EXPECT_EQ(worker.child_id(), child);
}

TEST(Worker, ACrashIsAFindingAndTheNextRunHasANewChild) {
  WorkerClient worker(BUFSCOPE_CLI);
  if (!runs_on_cpu(worker)) GTEST_SKIP() << "it would fault a real GPU";
  const SharedRecording crashed = worker.run(request("*(volatile global int*)(8 + x)"));
  EXPECT_THAT(findings_of(*crashed), testing::ElementsAre("crash"));
  EXPECT_EQ(crashed->findings.at(0).step, 2);
  EXPECT_THAT(values_of(*crashed, "a"), testing::Each(3));
  EXPECT_THAT(values_of(*worker.run(request("1")), "a"), testing::Each(9));
}

TEST(Worker, OneThatDiedWhileIdleIsReplaced) {
  WorkerClient worker(BUFSCOPE_CLI);
  EXPECT_FALSE(worker.list_devices().devices.empty());
  ::kill(worker.child_id(), SIGKILL);
  siginfo_t ended{};
  ::waitid(P_PID, worker.child_id(), &ended, WEXITED | WNOWAIT);
  EXPECT_THAT(values_of(*worker.run(request("1")), "a"), testing::Each(9));
}

Path write_endless(const Scratch& scratch) {
  scratch.write("k.cl", "kernel void k(volatile global uchar* a) { while (*a == 3) {} }");
  return scratch.write("endless.json",
                       experiment_with(buffer + R"(, {"launch": "k", "source": "k.cl", "args": ["a"]})"));
}

TEST(Worker, AnEndlessKernelTimesOutOrIsCancelled) {
  const Scratch scratch;
  WorkerClient worker(BUFSCOPE_CLI);
  if (!runs_on_cpu(worker)) GTEST_SKIP() << "it would hang a real GPU";
  const LoadedExperiment loaded = load_experiment(write_endless(scratch));
  const SharedRecording timed_out = worker.run({loaded.experiment, loaded.inputs, "opencl:0", 0.5});
  EXPECT_THAT(findings_of(*timed_out), testing::ElementsAre("timeout"));
  EXPECT_THAT(values_of(*timed_out, "a"), testing::Each(3));

  std::stop_source stop;
  int child = 0;
  const auto cancel_in_kernel = [&](const Progress& progress) {
    child = worker.child_id();
    if (progress.in_kernel) stop.request_stop();
  };
  EXPECT_THROW(
      static_cast<void>(worker.run({loaded.experiment, loaded.inputs, "opencl:0"}, stop.get_token(), cancel_in_kernel)),
      Cancelled);
  EXPECT_FALSE(alive(child));
}

TEST(Worker, EndsWithinAKernelWhenItsParentIsGone) {
  const Scratch scratch;
  if (WorkerClient other(BUFSCOPE_CLI); !runs_on_cpu(other)) GTEST_SKIP() << "it would hang a real GPU";
  ChildProcess child(BUFSCOPE_CLI, {"worker"}, File::scratch());
  send_message(child.channel(), "run",
               {{"experiment", contents_of(write_endless(scratch))},
                {"folder", scratch.path()},
                {"unpacked", Json::object()},
                {"tree", ""},
                {"samples", 30},
                {"same_sources", false},
                {"poisoned", true},
                {"keeps_snapshots", true},
                {"device", "opencl:0"}});
  while (!Json::parse(child.channel().receive(std::chrono::minutes(1)).value()).value("in_kernel", false)) {
  }
  child.channel() = Channel(File());
  siginfo_t ended{};
  ::waitid(P_PID, child.id(), &ended, WEXITED | WNOWAIT);
  EXPECT_EQ(child.end(), "exit status 0");
}

TEST(Worker, AMissingProgramIsNamed) {
  EXPECT_THAT(error_of<DeviceError>([] { return WorkerClient("/absent/bufscope-cli").list_devices(); }),
              says("/absent/bufscope-cli"));
}

}  // namespace
}  // namespace bufscope::test
