#include "core/findings/judge.hpp"
#include "core/picture/access_map.hpp"
#include "core/picture/branch_cells.hpp"
#include "tests/simulator/harness.hpp"

namespace bufscope::test {
namespace {

using testing::ElementsAre;

/// Saved and opened again, since a file must allow all of this.
class Replayed : public testing::Test {
 protected:
  void record(const std::string& body) {
    const SharedRecording made = run_kernel(
        "k.cl",
        "kernel void k(global int* a, global const int* b) { int x = get_global_id(0), y = get_global_id(1);\n" + body +
            "}",
        R"("args": ["a", "b"], "block": [32, 2], "grid": [2, 2])",
        R"({"allocate": "b", "like": "a", "pitch": 512, "fill": "ramp"},)");
    made->save(scratch / "run.bufscope");
    recording = open_recording(scratch / "run.bufscope");
    replay.emplace(recording, 3);
  }

  [[nodiscard]] ObjectId id(const char* name) const { return recording->find_buffer(name)->id; }

  [[nodiscard]] Cell cell(const char* name, AccessView view, Int64 y, Int64 x) const {
    Cell painted;
    AccessMap(recording, 3, id(name), view, any_guard, {}).paint(Index<2>(y, x), {&painted, 1});
    return painted;
  }

  Scratch scratch;
  SharedRecording recording;
  std::optional<sim::Replay> replay;
};

const std::string stencil = "if (x < 50 && y < 3)\n a[y * 128 + x] = b[y * 128 + x] + b[y * 128 + x + 1];";

TEST_F(Replayed, TheSampleOfFormat1StillReplays) {
  recording = open_recording(Path(BUFSCOPE_SOURCE_DIR) / "tests/data/format-1/simulated.bufscope");
  EXPECT_EQ(recording->trace_at(3)->global.total().cost, 1024);
  EXPECT_EQ(cell("dst", AccessView::writes, 63, 63).values[0], 1);
  EXPECT_EQ(cell("src", AccessView::reads, 5, 9).values[0], 1);
}

TEST_F(Replayed, ACellTellsWhoTouchedItAndWithWhat) {
  record(stencil);
  const CellHistory read = history_of(*replay, id("b"), Index<2>(2, 32));
  ASSERT_EQ(read.total, 2);
  EXPECT_EQ(std::tuple(read.touches[0].by, read.touches[1].by, read.touches[0].value),
            std::tuple(ThreadId{2, 31}, ThreadId{3, 0}, "160"));
  const Touch written = history_of(*replay, id("a"), Index<2>(1, 3)).touches.at(0);
  EXPECT_EQ(std::tuple(written.kind, written.by, written.at.line, written.value),
            std::tuple(AccessKind::store, ThreadId{0, 35}, 3, "135"));
  EXPECT_THAT(replay->blocks_touching(*replay->buffer_of(id("a")), {0, 4}), ElementsAre(sim::BlockRange(0, 1)));
}

TEST_F(Replayed, BlocksThatDependOnEachOtherReplayTogether) {
  record("if (x % 32 == 0 && y % 2 == 0) a[1 + y + x / 32] = a[y + x / 32] + 5;");
  EXPECT_FALSE(replay->trace().independent);
  EXPECT_EQ(history_of(*replay, id("a"), Index<2>(0, 4)).touches.at(0).value, "20");
}

TEST_F(Replayed, AWarpHasItsRequestsAndAThreadItsFootprint) {
  record(stencil);
  const WarpTrace warp = trace_warp(*replay, 1, 1);
  ASSERT_EQ(warp.total, 3);
  EXPECT_EQ(warp.requests[2].lanes, 0x3FFFFU);
  EXPECT_EQ(warp.requests[2].counts().cost, 3);
  EXPECT_THAT(footprint_of(warp, 2, *replay->buffer_of(id("b"))), ElementsAre(Footstep{648, 4}, Footstep{652, 4}));
  EXPECT_THAT(footprint_of(warp, 20, *replay->buffer_of(id("b"))), testing::IsEmpty());
}

TEST_F(Replayed, ABranchIsAPictureOfItsCondition) {
  record(stencil);
  const BranchCells cells(*replay, replay->trace().branches.back().id);
  EXPECT_EQ(cells.count_on(), 150);
  std::array<Cell, 2> edge;
  cells.row_reader()(Index<2>(2, 49), edge);
  EXPECT_EQ(std::pair(edge[0].values[0], edge[1].values[0]), std::pair(1.0F, 0.0F));
  EXPECT_EQ(cells.thread_at(Index<2>(3, 33)), (ThreadId{3, 33}));
  EXPECT_EQ(cells.cell_of({3, 33}), Index<2>(3, 33));
}

TEST_F(Replayed, EachOverlayHasItsFigure) {
  record("if (x < 60) a[y * 128 + x / 2 * 2 + (y == 1 ? 0 : x % 2)] = b[y * 128 + x] + b[0];");
  EXPECT_EQ(cell("b", AccessView::reads, 0, 0).values[0], 241);
  EXPECT_EQ(cell("b", AccessView::reads, 0, 60).flags, Cell::plain);
  EXPECT_EQ(cell("a", AccessView::writes, 1, 2).values[0], 2);
  EXPECT_EQ(
      std::pair(cell("a", AccessView::written_twice, 1, 2).flags, cell("a", AccessView::written_twice, 0, 2).flags),
      std::pair(+Cell::marked, +Cell::plain));
  EXPECT_EQ(
      std::pair(cell("a", AccessView::never_written, 1, 3).flags, cell("a", AccessView::never_written, 0, 3).flags),
      std::pair(+Cell::marked, +Cell::plain));
  EXPECT_EQ(
      std::pair(cell("a", AccessView::efficiency, 0, 2).values[0], cell("a", AccessView::efficiency, 1, 2).values[0]),
      std::pair(100.0F, 50.0F));
  EXPECT_EQ(cell("a", AccessView::block, 0, 0).values, cell("a", AccessView::block, 1, 30).values);
  EXPECT_NE(cell("a", AccessView::block, 0, 0).values, cell("a", AccessView::block, 0, 32).values);
  EXPECT_NE(cell("a", AccessView::warp, 0, 0).values, cell("a", AccessView::warp, 1, 0).values);
}

}  // namespace

}  // namespace bufscope::test
