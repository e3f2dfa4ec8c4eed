// Checks the checker: generated kernels that are right must be clean, and one edit to any of them must be found.
#include <random>

#include "tests/simulator/harness.hpp"

namespace bufscope::test {
namespace {

/// A line of PTX. One with a fault is needed: without it, the kernel has that fault.
struct Line {
  std::string text;
  std::optional<FaultKind> fault;
};

/// Each stage mixes a value from other threads into %r9, which is stored at the end. %r1 is the thread, %r2 the block,
/// %r3 the global index and %r4 the lane. Each stage has memory of its own, so no line stands in for another.
class StagedKernel {
 public:
  explicit StagedKernel(unsigned seed) : random_(seed), threads_(32 * pick(2, 6)), blocks_(pick(2, 3)) {
    add("mov.u32 %r1, %tid.x; mov.u32 %r2, %ctaid.x; mad.lo.u32 %r3, %r2, {}, %r1; mov.u32 %r4, %laneid;", threads_);
    add("mad.lo.u32 %r9, %r3, 2654435761, 1;");
    constexpr std::array stages{&StagedKernel::exchange,  &StagedKernel::exchange_in_warp, &StagedKernel::stencil,
                                &StagedKernel::histogram, &StagedKernel::private_array,    &StagedKernel::shuffle,
                                &StagedKernel::publish};
    for (int left = pick(2, 4); left > 0; --left, ++stage_) (this->*stages[pick(0, stages.size() - 1)])();
    add("mad.wide.u32 %d1, %r3, 4, %a; st.u32 [%d1], %r9;");
  }

  [[nodiscard]] const std::vector<Line>& lines() const { return lines_; }

  [[nodiscard]] std::string ptx_without(const Line* left_out) const {
    std::string body;
    for (const Line& line : lines_) body += &line == left_out ? "" : line.text + '\n';
    return ptx_with(body);
  }

  [[nodiscard]] std::vector<FaultKind> faults_without(const Line* left_out) const {
    std::vector<FaultKind> kinds;
    const Simulated run = run_ptx(ptx_without(left_out), {{blocks_, 1, 1}, {threads_, 1, 1}});
    for (const sim::Fault& fault : run.outcome.faults) kinds.push_back(fault.kind);
    return kinds;
  }

 private:
  int pick(std::size_t least, std::size_t most) { return static_cast<int>(least + random_() % (most - least + 1)); }

  template <class... Values>
  void add(fmt::format_string<Values...> text, Values&&... values) {
    lines_.push_back({fmt::format(text, std::forward<Values>(values)...)});
  }
  void needed(FaultKind fault, std::string text) { lines_.push_back({std::move(text), fault}); }

  /// Declares it, and puts its address in %d2.
  void array(std::string_view space, int words) {
    add(".{0} .b32 array{1}[{2}]; mov.u64 %d2, array{1};", space, stage_, words);
  }
  static std::string store_at(std::string_view index) {
    return fmt::format("mad.wide.u32 %d1, {}, 4, %d2; st.u32 [%d1], %r9;", index);
  }
  /// From the word whose index is in %r5.
  void load_and_mix() { add("mad.wide.u32 %d1, %r5, 4, %d2; ld.u32 %r6, [%d1]; mad.lo.u32 %r9, %r9, 33, %r6;"); }

  void exchange() {
    array("shared", threads_);
    for (int round = pick(1, 2); round > 0; --round) {
      add("{}", store_at("%r1"));
      needed(FaultKind::race, "bar.sync 0;");
      add("add.u32 %r5, %r1, {}; rem.u32 %r5, %r5, {};", pick(1, threads_ - 1), threads_);
      load_and_mix();
      if (round > 1) needed(FaultKind::race, "bar.sync 0;");
    }
  }

  void exchange_in_warp() {
    array("shared", threads_);
    needed(FaultKind::undefined_read, store_at("%r1"));
    needed(FaultKind::race, "bar.warp.sync -1;");
    add("xor.b32 %r5, %r1, {};", pick(1, 31));
    load_and_mix();
  }

  void stencil() {
    array("shared", threads_);
    add("{} bar.sync 0; add.u32 %r5, %r1, {};", store_at("%r1"), pick(1, 8));
    needed(FaultKind::read, fmt::format("setp.ge.u32 %p0, %r5, {}; @%p0 bra after{};", threads_, stage_));
    load_and_mix();
    add("after{}:", stage_);
  }

  void histogram() {
    const int bins = pick(2, 16);
    array("shared", bins);
    needed(FaultKind::undefined_read,
           fmt::format("setp.lt.u32 %p0, %r1, {}; mad.wide.u32 %d1, %r1, 4, %d2; @%p0 st.u32 [%d1], 0;", bins));
    needed(FaultKind::race, "bar.sync 0;");
    add("rem.u32 %r5, %r1, {}; mad.wide.u32 %d1, %r5, 4, %d2; red.add.u32 [%d1], %r9;", bins);
    needed(FaultKind::race, "bar.sync 0;");
    load_and_mix();
  }

  void private_array() {
    const int words = pick(2, 5);
    array("local", words);
    for (int i = 0; i < words; ++i) needed(FaultKind::undefined_read, store_at(std::to_string(i)));
    add("rem.u32 %r5, %r1, {};", words + 1);
    needed(FaultKind::read, fmt::format("min.u32 %r5, %r5, {};", words - 1));
    load_and_mix();
  }

  void shuffle() {
    const int lanes = pick(9, 24);
    const int by = pick(1, 8);
    add("setp.ge.u32 %p0, %r4, {}; @%p0 bra after{};", lanes, stage_);
    add("shfl.sync.down.b32 %r6, %r9, {}, 31, {};", by, (1U << lanes) - 1);
    needed(FaultKind::undefined_read, fmt::format("setp.lt.u32 %p0, %r4, {}; selp.u32 %r6, %r6, 0, %p0;", lanes - by));
    add("add.u32 %r9, %r9, %r6; after{}:", stage_);
  }

  /// The first block hands a word to each thread of the second.
  void publish() {
    const int data = 4096 + stage_ * 1024;
    const int flag = data + 1020;
    add("mad.wide.u32 %d1, %r1, 4, %a; setp.eq.u32 %p0, %r2, 0; @%p0 st.u32 [%d1+{}], %r9;", data);
    needed(FaultKind::race, "bar.sync 0;");
    needed(FaultKind::race, "membar.gl;");
    add("setp.eq.u32 %p0, %r3, 0; @%p0 st.volatile.u32 [%a+{}], 1;", flag);
    add("setp.ne.u32 %p0, %r2, 1; @%p0 bra after{};", stage_);
    needed(FaultKind::race,
           fmt::format("wait{0}: ld.volatile.u32 %r6, [%a+{1}]; setp.eq.u32 %p0, %r6, 0; @%p0 bra wait{0};", stage_,
                       flag));
    add("ld.u32 %r6, [%d1+{}]; add.u32 %r9, %r9, %r6; after{}:", data, stage_);
  }

  std::mt19937 random_;
  int threads_;
  int blocks_;
  int stage_ = 0;
  std::vector<Line> lines_;
};

TEST(Mutation, RightKernelsAreCleanAndEachEditIsFound) {
  int edits = 0;
  for (unsigned seed = 1; seed <= 200; ++seed) {
    const StagedKernel kernel(seed);
    ASSERT_THAT(kernel.faults_without(nullptr), testing::IsEmpty()) << kernel.ptx_without(nullptr);
    for (const Line& line : kernel.lines()) {
      if (!line.fault) continue;
      ASSERT_THAT(kernel.faults_without(&line), testing::Contains(*line.fault)) << "without " << line.text << '\n'
                                                                                << kernel.ptx_without(nullptr);
      ++edits;
    }
  }
  EXPECT_GT(edits, 1000);
}

}  // namespace
}  // namespace bufscope::test
