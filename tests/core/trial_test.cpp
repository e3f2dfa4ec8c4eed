// The built-in kernels never stray, so these tests hold trials of kernels that do.
#include "core/lab/runner/trial.hpp"

#include "core/lab/runner/transfers.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"
#include "tests/support/scratch.hpp"

namespace bufscope::test {
namespace {

/// 100 × 20 f32 at pitch 512, filled with 0.
class Stray : public testing::Test {
 protected:
  /// `body` runs once for each element, with `x`, `y` and `AT(y, x)`.
  SharedRecording launch(const std::string& body, const std::optional<Region>& view = std::nullopt) {
    Recording recording;
    hold_trial(recording, body, view);
    return judge(std::move(recording));
  }

  static std::string summary(const Finding& finding) {
    return fmt::format("{} {} B from {}:{}", name_of(finding.kind), finding.bytes, finding.first->row,
                       finding.first->byte);
  }

  std::vector<std::string> findings(const std::string& body, const std::optional<Region>& view = std::nullopt) {
    const SharedRecording recording = launch(body, view);
    std::vector<std::string> found;
    std::ranges::transform(recording->findings, std::back_inserter(found), summary);
    return found;
  }

 private:
  static void hold_trial(Recording& file, const std::string& body, const std::optional<Region>& view) {
    Device& device = opencl().device();
    Journal journal(file, {});
    journal.begin_step("launch", Action::launch);
    CopyStore store;
    Ledger ledger(device, journal, {});
    const Layout layout{0, Extent<2>(20, 100), {}, 512};
    LiveBuffer buffer =
        ledger.allocate({"dst", "dst", 1, layout, guarded_footprint(layout, device.info().base_alignment_bytes)});
    LiveAllocation& allocation = *buffer.allocation;
    upload_poison(*buffer.memory, allocation.footprint, allocation.poisoned_bytes(),
                  allocation.poison(Poison::Side::high));
    static_cast<void>(upload_fill(*buffer.memory, layout, {.fill = {Fill::Kind::number, "0"}}, {}));
    allocation.contents = store.download(*buffer.memory, allocation.footprint, {});
    buffer.record_snapshot({}, store, journal);
    if (view) ledger.make_view({"view", "dst", 1, layout.view(*view)}, "dst");
    const StepBuffers buffers = ledger.use_all({view ? "view" : "dst"}, {}).value();

    const std::string source =
        "#define AT(y, x) dst[(y) * 128 + (x)]\n"
        "kernel void stray(global float* dst) { int x = get_global_id(0), y = get_global_id(1); " +
        body + "; }";
    const std::unique_ptr<Kernel> kernel = opencl().get({{"stray.cl", source}}).kernel("stray", {}, nullptr);
    Trial trial(store, ledger.live_allocations(), buffers, [&] {
      return kernel->launch({{100, 20, 1}, {1, 1, 1}}, {Pointer{buffer.memory}});
    });
    trial.run_ordinary();
    trial.run_under_poisons();
    EXPECT_GE(trial.run_for_timing(true, 30).size(), 6U);
    trial.finish(journal);

    const HostCopy left = store.download(*buffer.memory, allocation.footprint, {&allocation.contents});
    EXPECT_EQ(left, allocation.contents) << "the device must be left as the ordinary run left it";
  }
};

using testing::ElementsAre;

TEST_F(Stray, OnePastEachRowIsAPaddingWrite) {
  EXPECT_THAT(findings("AT(y, x + 1) = 1"), ElementsAre("padding-write 80 B from 0:400"));
}

TEST_F(Stray, RowsBeforeAndAfterAreOutOfBounds) {
  EXPECT_THAT(findings("AT(y - 2, x) = 1"), ElementsAre("out-of-bounds-write 800 B from -2:0"));
  EXPECT_THAT(findings("if (x == 0 && y == 0) ((global char*)dst)[20 * 512] = 0"),
              ElementsAre("out-of-bounds-write 1 B from 20:0"));
}

TEST_F(Stray, AWriteCannotHideBehindAnEqualPoison) {
  EXPECT_THAT(findings("if (y == 0 && x < 28) for (int i = 0; i < 4; ++i) ((global uchar*)&AT(3, 100 + x))[i] = i == 3 "
                       "? 0x70 : 0x80 + x"),
              ElementsAre("padding-write 112 B from 3:400"));
}

TEST_F(Stray, WritingBesideAViewIsFound) {
  EXPECT_THAT(findings("if (y == 5 && x >= 10 && x <= 30) AT(y, x) = -1.1f", Region{Index<2>(5, 10), Extent<2>(1, 20)}),
              ElementsAre("outside-view-write 4 B from 5:120"));
}

TEST_F(Stray, ReadingPaddingTaintsTheOutputEvenThroughAMaximum) {
  EXPECT_THAT(findings("if (x == 0 && y == 7) AT(y, 0) = fmax(AT(y, 100), 5.0f)"),
              ElementsAre("poison-reaches-output 4 B from 7:0"));
}

TEST_F(Stray, TheResultIsThatOfOneLaunch) {
  const SharedRecording recording = launch("AT(y, x) += 1");
  EXPECT_THAT(recording->findings, testing::IsEmpty());
  EXPECT_THAT(values_of(*recording, "dst"), testing::Each(1));
}

TEST(Trial, AValueMadeOfPoisonIsNotTakenForUnwritten) {
  const Scratch scratch;
  scratch.write("k.cl",
                "kernel void k(global const float* src, global float* dst) { dst[get_global_id(1)] = 1 + src[2 * "
                "get_global_id(1) + 1]; }");
  const SharedRecording recording =
      run_steps(opencl(), R"({"allocate": "src", "width": 1, "height": 3000, "type": "f32", "pitch": 8, "fill": 0},
    {"allocate": "dst", "like": "src", "pitch": 4},
    {"launch": "k", "source": "k.cl", "args": ["src", "dst"], "block": [1, 1], "must_write": ["dst"]})",
                scratch.path());
  ASSERT_THAT(errors_of(*recording), testing::ElementsAre("poison-reaches-output dst"));
  EXPECT_EQ(recording->findings.front().bytes, 12000);
}

}  // namespace
}  // namespace bufscope::test
