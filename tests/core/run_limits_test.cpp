// What a run may conclude when it cannot check everything, and that it says so.
#include <numeric>

#include "core/lab/experiment/experiment_file.hpp"
#include "core/lab/runner/runner.hpp"
#include "core/report/report.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"
#include "tests/support/scratch.hpp"

namespace bufscope::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

TEST(Once, CallsNoByteUnwrittenThatMerelyKeptItsValue) {
  const auto run = [](const std::string& fill, const std::string& predicate) {
    return run_steps(opencl(),
                     fmt::format(R"({{"allocate": "src", "width": 256, "height": 4, "type": "u8", "fill": "ramp"}},
      {{"allocate": "dst", "like": "src", "fill": {}}}, {{"launch": "copy", "args": ["src", "dst"], "predicate": "{}", "must_write": ["dst"]}})",
                                 fill, predicate),
                     {}, {.samples = 0, .poisoned = false});
  };
  for (const char* fill : {"null", "0", R"("ramp")"}) {
    const SharedRecording right = run(fill, "1");
    EXPECT_THAT(findings_of(*right), IsEmpty()) << fill;
    EXPECT_EQ(right->find_buffer("dst")->snapshots.back().uninitialised, ContentsId{});
    EXPECT_THAT(not_checked(*right), Contains(says("--once")));
  }
  const SharedRecording wrong = run("null", "x >= 16");
  ASSERT_THAT(findings_of(*wrong), ElementsAre("unwritten dst"));
  EXPECT_EQ(wrong->findings[0].bytes, 64);
}

/// A device whose memory a test can change behind the runner's back.
class WatchedDevice : public Device {
 public:
  [[nodiscard]] const DeviceInfo& info() const override { return real_.info(); }
  [[nodiscard]] BackendTraits traits() const override { return real_.traits(); }
  [[nodiscard]] Int64 native_pitch(Int64 row_bytes, Int64 rows) override { return real_.native_pitch(row_bytes, rows); }
  [[nodiscard]] std::unique_ptr<Program> compile(const ProgramSource& source) override { return real_.compile(source); }
  [[nodiscard]] OwnProgram compile_own(const OwnSource& source) override { return real_.compile_own(source); }
  [[nodiscard]] std::unique_ptr<DeviceMemory> allocate(const Footprint& footprint, std::string holder,
                                                       HandleObserver* observer) override {
    std::unique_ptr<DeviceMemory> memory = real_.allocate(footprint, holder, observer);
    by_name[holder] = memory.get();
    return memory;
  }

  std::map<std::string, const DeviceMemory*> by_name;

 private:
  Device& real_ = opencl().device();
};

/// Runs the steps, and calls `in_kernel` with the step's number each time that a kernel starts.
SharedRecording run_watched(WatchedDevice& device, const std::string& steps, const Path& folder,
                            const std::function<void(StepNumber)>& in_kernel) {
  ProgramCache programs(device);
  Recording recording;
  run_experiment(parse_experiment(experiment_with(steps)), {folder}, programs, recording,
                 [&](const Progress& progress) {
                   if (progress.in_kernel) in_kernel(progress.step);
                 },
                 {.samples = 0});
  return judge(std::move(recording));
}

TEST(Unrepeatable, BytesHideNoPoisonInTheRestOfTheirBuffer) {
  const Scratch scratch;
  scratch.write("k.cl", "kernel void k(global const int* src, global int* dst, int at) { dst[1] = src[at]; }");
  for (const int at : {3, 4}) {
    WatchedDevice device;
    // Element 1 is read from padding, or not. Those after it take one of two values by chance, as under a race.
    std::uint64_t runs = 0;
    const SharedRecording recording =
        run_watched(device,
                    fmt::format(R"({{"allocate": "src", "width": 4, "height": 1, "type": "i32", "fill": 1}},
      {{"allocate": "dst", "width": 200, "height": 1, "type": "i32", "fill": 0}},
      {{"launch": "k", "source": "k.cl", "args": ["src", "dst", {}], "block": [1], "grid": [1]}})",
                                at),
                    scratch.path(), [&](StepNumber) {
                      for (Int64 element = 2; element < 200; ++element)
                        device.by_name["dst"]->write(4 * element, bytes_of(static_cast<int>(1 + scramble(++runs) % 2)));
                    });
    EXPECT_THAT(not_checked(*recording), Contains(says("dst", "vary from run to run")));
    ASSERT_EQ(recording->findings.size(), at == 4 ? 1U : 0U);
    if (at != 4) continue;
    EXPECT_EQ(recording->findings[0].kind, FindingKind::poison_reaches_output);
    EXPECT_EQ(recording->findings[0].bytes, 4);
  }
}

TEST(ManyBuffers, ALaunchWatchesAFewAndTheRestAreCheckedBeforeTheyGo) {
  std::string steps;
  for (int i = 0; i < 20; ++i)
    steps += fmt::format(R"({{"allocate": "b{}", "width": 8, "height": 1, "type": "u8", "fill": 0}},)", i);
  WatchedDevice device;
  const SharedRecording recording =
      run_watched(device, steps + R"({"launch": "fill", "args": ["b19", 1]}, {"release": "b1"})", {}, [&](StepNumber) {
        for (const char* name : {"b0", "b1", "b18"}) device.by_name[name]->write(0, bytes_of('x'));
      });
  ASSERT_THAT(findings_of(*recording),
              ElementsAre("outside-view-write b18", "outside-view-write b1", "outside-view-write b0"));
  EXPECT_EQ(recording->findings[0].step, 21);
  EXPECT_EQ(recording->findings[1].step, 22) << "the launch did not read it back";
  EXPECT_THAT(recording->findings[2].hint, says("from step 21 on"));
}

TEST(Reports, AlwaysSayWhatWasAllowedAndWhatWasNotChecked) {
  const SharedRecording recording = run_steps(
      simulator(),
      R"({"allocate": "a", "width": 64, "height": 64, "type": "f32", "fill": 1}, {"allocate": "b", "like": "a"},
    {"launch": "transpose", "variant": "simple", "args": ["a", "b"], "predicate": "x > 0", "must_write": ["b"], "allow": ["unwritten"]},
    {"copy2d": "b", "from": "a", "height": 65, "allow": ["invalid-copy"]})");
  ASSERT_THAT(findings_of(*recording), ElementsAre("uncoalesced b"));
  EXPECT_THAT(report_text(*recording), says("not listed: 2 findings", "Not checked: whether values are right"));
  EXPECT_THAT(report_json(*recording), says(R"("allowed": 2)", R"("not_checked": [)", R"("whether values are right")"));
}

TEST(Copy2d, KeepsTheRulesOfTheKernelsApi) {
  const Scratch scratch;
  scratch.write("k.cl", "kernel void k(global int* a) {}");
  scratch.write("k.ptx", ".version 7.0\n.target sm_80\n.address_size 64\n.entry k(.param .u64 a) { ret; }");
  const auto errors = [&](const char* source, const char* copy) {
    return errors_of(*run_steps(
        simulator(),
        fmt::format(R"({{"allocate": "a", "width": 8, "height": 8, "type": "u8", "pitch": "tight", "fill": 1}},
      {{"allocate": "b", "like": "a", "pitch": "tight"}}, {{"copy2d": "b", "from": "a", {}}}, {{"launch": "k", "source": "{}", "args": ["a"]}})",
                    copy, source),
        scratch.path()));
  };
  EXPECT_THAT(errors("k.ptx", R"("src_pitch": 0)"), ElementsAre("invalid-copy b"));
  EXPECT_THAT(errors("k.cl", R"("src_pitch": 0)"), IsEmpty());
  EXPECT_THAT(errors("k.ptx", R"("height": 0)"), IsEmpty());
  EXPECT_THAT(errors("k.cl", R"("height": 0)"), ElementsAre("invalid-copy b"));
  const char* past_the_row = R"("src_origin": [4, 0], "width_bytes": 8, "height": 2)";
  EXPECT_THAT(errors("k.ptx", past_the_row), ElementsAre("invalid-copy b"));
  EXPECT_THAT(errors("k.cl", past_the_row), IsEmpty());
}

TEST(RawFill, MustFitWhatIsStated) {
  const Scratch scratch;
  std::vector<double> ramp(35);
  std::iota(ramp.begin(), ramp.end(), 0);
  for (const char* name : {"a.raw", "a.npz", "a.csv"})
    scratch.write(name, {reinterpret_cast<const char*>(ramp.data()), 280});
  const auto fill = [&](const std::string& keys, const char* name = "a.raw") {
    return values_of(
        *run_steps(simulator(), fmt::format(R"({{"allocate": "a", {}"fill": {{"file": "{}"}}}})", keys, name),
                   scratch.path()),
        "a");
  };
  const std::string seven = R"("width": 7, "type": "f64", )";
  EXPECT_EQ(fill(seven + R"("height": 5, )"), ramp);
  EXPECT_EQ(fill(seven), ramp);
  for (const char* more : {R"("height": 4, )", R"("height": 4, "file_pitch": 56, )"})
    EXPECT_THAT(error_of([&] { fill(seven + more); }), says("280 B", "224 B", "7 × 4"));
  EXPECT_THAT(error_of([&] { fill(seven + R"("height": 6, )"); }), says("280 B", "336 B"));
  EXPECT_EQ(fill(seven + R"("height": 4, "file_pitch": 56, "file_offset": 56, )").front(), 7);
  EXPECT_THAT(fill(R"("width": 1, "height": 5, "type": "f64", "pitch": 56, )"), ElementsAre(0, 7, 14, 21, 28));
  EXPECT_THAT(error_of([&] { fill(R"("width": 1, "height": 5, "type": "f64", )"); }), says("file_pitch 56"));
  EXPECT_THAT(error_of([&] { fill(""); }), says("a width and a type"));
  EXPECT_THAT(error_of([&] { fill(seven, "a.npz"); }), says("a.npz", "zip archive"));
  EXPECT_THAT(error_of([&] { fill(seven, "a.csv"); }), says("a.csv", "text"));
  EXPECT_THAT(
      error_of([&] {
        return run_steps(
            simulator(),
            R"({"allocate": "a", "width": 7, "height": 4, "type": "f64", "fill": 0}, {"compare": "a", "with": {"file": "a.raw"}})",
            scratch.path());
      }),
      says("280 B", "224 B"));
}

}  // namespace
}  // namespace bufscope::test
