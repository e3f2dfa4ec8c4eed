// Volumes, guarded accesses and fragments in the window.
#include <QComboBox>
#include <QSpinBox>

#include "tests/cuda/toolkit.hpp"
#include "tests/support/expect.hpp"
#include "tests/ui/window_fixture.hpp"
#include "ui/trace/fragment_view.hpp"

namespace bufscope::test {
namespace {

TEST_F(Window, AVolumeShowsItsSlicesSideBySideOrOneAlone) {
  open_steps(
      R"({"allocate": "v", "width": 10, "height": 6, "depth": 6, "type": "f32", "pitch": 48, "slice_pitch": "rows:8", "fill": "ramp"})");
  const Index<2> in_slice_1(8 + 2, 3);
  const std::optional<Index<2>> place = view().place_of(in_slice_1);
  ASSERT_TRUE(place);
  EXPECT_EQ(place.value_or(Index<2>())[0], 2) << "it lies beside the first";
  click(view(), view().viewport().rect_of(place.value_or(Index<2>())).center());
  EXPECT_EQ(session().selection().cell(), in_slice_1);

  find<QComboBox>("Slices").setFocus();
  press(Qt::Key_Down);
  settle();
  EXPECT_EQ(find<QSpinBox>("z").maximum(), 5);
  EXPECT_FALSE(view().place_of(in_slice_1));
  session().selection().reveal(Index<2>(39, 0), false);
  EXPECT_EQ(find<QSpinBox>("z").value(), 4);
  session().selection().reveal(Index<2>(49, 0), false);
  EXPECT_EQ(find<QComboBox>("Slices").currentText(), "As in memory") << "only that has the guards";
}

class TileWindow : public Window {
 protected:
  void SetUp() override {
    if (toolkit_programs.empty()) {
      ASSERT_EQ(environment("BUFSCOPE_REQUIRE_CUDA"), "") << "the build found no CUDA Toolkit";
      GTEST_SKIP() << "the build found no CUDA Toolkit";
    }
    Window::SetUp();
    session().use_device("sim");
  }
};

TEST_F(TileWindow, AGuardIsLaidOverTheBufferWhereItsLanesPointed) {
  scratch.write("k.cu", R"(__global__ void k(int* out) {
    asm volatile("{ .reg .pred p; setp.lt.u32 p, %1, 10; @p st.u32 [%0], 1; }" :: "l"(out + threadIdx.y * 16 + threadIdx.x), "r"(threadIdx.x)); })");
  open_steps(R"({"allocate": "out", "width": 10, "height": 4, "type": "i32", "pitch": 64},
    {"launch": "k", "source": "k.cu", "args": ["out"], "block": [14, 3], "grid": [1]})");
  click_card("Steps", 1);
  window->show_panel("predicates");
  settle();
  EXPECT_THAT(find<QComboBox>("Branch").currentText().toStdString(), says("k.cu:2", "guarded store"));
  EXPECT_THAT(text_of("branch summary"), says("30", "42"));
  click("Lay over the buffer");
  settle();
  EXPECT_EQ(colour_of(Index<2>(2, 9)), colours().predicate_on);
  EXPECT_EQ(colour_of(Index<2>(2, 13)), colours().guess);
  EXPECT_EQ(colour_of(Index<2>(3, 9)), colours().neutral);
}

TEST_F(TileWindow, TraceShowsWhichLaneHoldsWhichElement) {
  scratch.write("k.cu", R"(__global__ void k(float* out) {
    float d[4] = {};
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %4}, {%4}, {%0, %1, %2, %3};"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "r"(threadIdx.x));
    out[threadIdx.x] = d[0]; })");
  open_steps(
      R"({"allocate": "out", "width": 32, "height": 1, "type": "f32"}, {"launch": "k", "source": "k.cu", "args": ["out"], "block": [32]})");
  click_card("Steps", 1);
  window->show_panel("trace");
  settle();
  EXPECT_THAT(text_of("request"), says("tensor", "k.cu:4"));
  // The PTX ISA gives row r, column c of D to lane 4 (r mod 8) + c / 2, and row k, column n of B to lane 4 n + k / 2.
  auto& fragments = find<ui::FragmentView>("Fragment view");
  click(fragments, fragments.box_of(2, 11, 5).center());
  EXPECT_EQ(session().selection().thread(), (ThreadId{0, 14}));
  click(fragments, fragments.box_of(1, 7, 2).center());
  EXPECT_EQ(session().selection().thread(), (ThreadId{0, 11}));
  click("Next");
  EXPECT_TRUE(shows("Request view") && !shows("Fragment view"));
}

}  // namespace
}  // namespace bufscope::test
