#include <csignal>

#include "core/experiment/experiment_file.hpp"
#include "core/worker/client.hpp"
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
  const DeviceList list = worker.list_devices();
  if (std::ranges::find(list.devices, "opencl:0", &DeviceInfo::id)->kind != "cpu")
    GTEST_SKIP() << "it would fault a real GPU";
  const SharedRecording crashed = worker.run(request("*(volatile global int*)(8 + x)"));
  EXPECT_THAT(findings_of(*crashed), testing::ElementsAre("crash"));
  EXPECT_EQ(crashed->findings().at(0).step, 2);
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

TEST(Worker, CancellingEndsTheChild) {
  WorkerClient worker(BUFSCOPE_CLI);
  std::stop_source stop;
  int child = 0;
  const auto cancel_in_kernel = [&](const Progress& progress) {
    child = worker.child_id();
    if (progress.in_kernel) stop.request_stop();
  };
  EXPECT_THROW(static_cast<void>(worker.run(request("1"), stop.get_token(), cancel_in_kernel)), Cancelled);
  EXPECT_FALSE(alive(child));
}

TEST(Worker, EndsWhenItsParentIsGone) {
  ChildProcess child(BUFSCOPE_CLI, {"worker"}, File::scratch());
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
