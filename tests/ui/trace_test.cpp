#include <QComboBox>
#include <QSpinBox>
#include <QTest>

#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"
#include "tests/ui/window_fixture.hpp"
#include "ui/source/source_editor.hpp"
#include "ui/timing/traffic_table.hpp"
#include "ui/trace/request_view.hpp"

namespace bufscope::test {
namespace {

class Simulating : public Window {
 protected:
  void SetUp() override {
    Window::SetUp();
    scratch.write("k.cl", R"(kernel void k(global const int* src, global int* dst) {
      const int x = get_global_id(0), y = get_global_id(1);
      if (x <= 40 && y < 10)
        dst[y * 128 + x] = src[y * 128 + x / 2 * 2];
    })");
    session().use_device("sim");
    open_steps(
        R"({"allocate": "src", "width": 48, "height": 10, "type": "i32", "fill": "ramp"}, {"allocate": "dst", "like": "src", "width": 40},
      {"launch": "k", "source": "k.cl", "args": ["src", "dst"]})");
    ASSERT_TRUE(session().recording_is_current()) << text_of("banner");
    click_card("Steps", 2);
  }

  void show(const char* panel) {
    window->show_panel(panel);
    settle();
  }
};

TEST_F(Simulating, AFindingLeadsToItsCellThreadAndLine) {
  click_card("Findings", 0);
  EXPECT_EQ(session().selection().thread(), (ThreadId{1, 8}));
  EXPECT_THAT(text_of("cell history"), says("Wrote 40", "thread (8, 0) of block (1, 0)", "k.cl:4"));
  EXPECT_GT(pixels_of(find("Close-up"), QColor(0xFF, 0x5C, 0xF4)), 50) << "the thread's footprint";
  auto& editor = find<ui::SourceEditor>("Source editor");
  EXPECT_THAT(editor.annotation(3).toStdString(), says("into the row padding of dst"));
  EXPECT_GT(editor.marginWidth(2), 50);
  show("traffic");
  const CountsRow& worst = find<ui::TrafficTable>("Traffic").rows().at(0);
  EXPECT_EQ((std::pair(worst.counts.requests, worst.counts.cost)), (std::pair<Int64, Int64>(20, 60)));
}

TEST_F(Simulating, ACorrectedLayoutIsJudgedAtOnceAndCanBeUndone) {
  const auto padding_writes = [&] {
    return std::ranges::count(session().recording()->findings, FindingKind::padding_write, &Finding::kind);
  };
  ASSERT_EQ(padding_writes(), 1);
  const std::shared_ptr<RecordingFile> run = session().recording()->file;
  show("layout");
  type_into("Layout width", "41", "layout");
  EXPECT_EQ(padding_writes(), 0);
  EXPECT_EQ(session().recording()->file, run) << "nothing ran";
  click("Undo");
  EXPECT_EQ(padding_writes(), 1);
}

TEST_F(Simulating, AVariableIsSetInTheFormAndShownInMemory) {
  scratch.write("k.ptx", R"(.version 8.0
    .target sm_80
    .address_size 64
    .const .f32 taps[2];
    .entry k(.param .u64 p) { .reg .b64 %a; .reg .f32 %f; ld.param.u64 %a, [p]; ld.const.f32 %f, [taps + 4]; st.f32 [%a], %f; ret; })");
  open_steps(
      R"({"allocate": "dst", "width": 1, "height": 1, "type": "f32"}, {"launch": "k", "source": "k.ptx", "args": ["dst"], "block": [1]})");
  ASSERT_THAT(findings_of(*session().recording()), testing::ElementsAre("uninitialized-read taps"));
  click_card("Findings", 0);
  EXPECT_EQ(session().selection().buffer(), "taps");
  EXPECT_GT(pixels_of(view(), colours().finding), 0);
  type_into("set", "taps = {1, 2.5}");
  EXPECT_THAT(findings_of(*session().recording()), testing::IsEmpty());
  EXPECT_THAT(values_of(*session().recording(), "dst"), testing::ElementsAre(2.5));
  EXPECT_EQ(find<QComboBox>("Buffer").currentText().toStdString(), "taps");
}

TEST_F(Simulating, TheTraceStepsThroughAWarp) {
  show("trace");
  type_into("block", "0", "trace");
  EXPECT_THAT(text_of("request"), says("1 of 2", "src load", "32 lanes", "4 sectors, ideal 2", "64 B wasted"));
  type_into("block", "1", "trace");
  click("Next");
  EXPECT_THAT(text_of("request"), says("2 of 2", "dst store", "9 lanes"));
  auto& lanes = find<ui::RequestView>("Request view");
  EXPECT_GT(pixels_of(lanes, colours().predicate_on, lanes.lane_box(8)), 0);
  EXPECT_EQ(pixels_of(lanes, colours().predicate_on, lanes.lane_box(10)), 0);
  click(lanes, lanes.lane_box(5).center());
  EXPECT_EQ(session().selection().thread(), (ThreadId{1, 5}));
  click("Play");
  EXPECT_THAT(text_of("request"), says("1 of 2"));
  EXPECT_TRUE(QTest::qWaitFor([&] { return text_of("request").starts_with("2 of 2"); }));
}

TEST_F(Simulating, ABranchAndTheOverlaysAreShown) {
  show("predicates");
  EXPECT_TRUE(QTest::qWaitFor([&] { return text_of("branch summary").starts_with("410 of "); }))
      << text_of("branch summary");
  session().selection().look_at(3, "src");
  auto& accesses = find<QComboBox>("Accesses");
  QTest::keyClick(&accesses, Qt::Key_Down);
  settle();
  EXPECT_EQ(colour_of(Index<2>(3, 4)).rgb(), value_colours().back()) << "read twice, which is the most";
  EXPECT_EQ(colour_of(Index<2>(3, 5)), colours().neutral);
}

}  // namespace

}  // namespace bufscope::test
