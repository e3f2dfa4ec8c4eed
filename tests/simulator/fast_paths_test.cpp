// Neither the fast paths nor the number of cores may change a result, a finding or a count.
#include "core/simulator/machine/fast_paths.hpp"

#include <random>

#include "tests/simulator/harness.hpp"

namespace bufscope::test {
namespace {

constexpr Int64 buffer_bytes = 64 << 10;

/// Kernels of random accesses, barriers and arithmetic, in a loop so that requests repeat. Most have faults.
/// %r0 counts the turns, %r1 is the thread, %r2 the block, and %r3 a running value.
class RandomAccesses {
 public:
  explicit RandomAccesses(unsigned seed) : random_(seed), is_tame_(seed % 2 == 0) {}

  std::string text() {
    std::string body = "mov.u32 %r1, %tid.x; mov.u32 %r2, %ctaid.x; mad.lo.u32 %r3, %r2, 977, %r1; mov.u32 %r0, 0;\n";
    if (is_tame_ || below(2) == 0)
      body +=
          "mov.u64 %d2, tile; mad.wide.u32 %d2, %r1, 32, %d2; st.shared.v4.u32 [%d2], {%r1, %r2, %r3, %r1};"
          "st.shared.v4.u32 [%d2+16], {%r3, %r2, %r3, %r1}; bar.sync 0;\n";
    body += "again:\n";
    for (int count = 2 + below(6); count > 0; --count) body += statement() + '\n';
    body +=
        "add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, 6; @%p0 bra again;\n"
        "mad.lo.u32 %r4, %r2, 128, %r1; mad.wide.u32 %d1, %r4, 4, %a; st.u32 [%d1+57344], %r3;";
    return ptx_with(body, ".shared .align 16 .b8 tile[3072];");
  }

 private:
  int below(int end) { return static_cast<int>(random_() % static_cast<unsigned>(end)); }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(static_cast<int>(choices.size()))];
  }

  /// Leaves it in %d1. In a tame kernel, a block keeps to its own part of the buffer.
  std::string address(bool is_shared, int size) {
    const char* lane =
        one_of({"mov.u32 %r4, %r1;", "mov.u32 %r4, %r1;", "shr.u32 %r4, %r1, 4;", "and.b32 %r4, %r1, 15;",
                "xor.b32 %r4, %r1, 33;", "mul.lo.u32 %r4, %r1, 2;", "sub.u32 %r4, 95, %r1;",
                "mul.lo.u32 %r4, %r3, 2654435761; shr.u32 %r4, %r4, 26;", "mov.u32 %r4, 3;"});
    const int skew = is_tame_ ? 0 : one_of({0, 0, 0, 0, 1, -16});
    return fmt::format(
        "{} mad.lo.u32 %r4, %r0, {}, %r4; mul.lo.u32 %r4, %r4, {}; mad.lo.u32 %r4, %r2, {}, %r4;"
        "mov.u64 %d1, {}; mad.wide.s32 %d1, %r4, 1, %d1; add.s64 %d1, %d1, {};",
        lane, one_of({0, 0, 1, 16}), size,
        is_shared  ? 0
        : is_tame_ ? 5120
                   : one_of({0, 256, 5120}),
        is_shared ? "tile" : "%a", skew);
  }

  std::string access() {
    const bool is_shared = below(2) == 0;
    const std::string space =
        is_shared ? one_of({".shared", ""}) : one_of({".global", ".global", "", ".volatile.global"});
    const std::string guard = fmt::format("setp.lt.u32 %p1, %r1, {}; @%p1", one_of({128, 128, 128, 45, 1}));
    const auto [size, load, store] = one_of<std::tuple<int, const char*, const char*>>(
        {{4, ".u32 %r5, [%d1]", ".u32 [%d1], %r3"},
         {4, ".u32 %r5, [%d1]", ".u32 [%d1], %r3"},
         {1, ".s8 %r5, [%d1]", ".u8 [%d1], %r3"},
         {2, ".u16 %r5, [%d1]", ".u16 [%d1], %r3"},
         {8, ".v2.u32 {%r6, %r5}, [%d1]", ".u64 [%d1], %d1"},
         {16, ".v4.u32 {%r6, %r7, %r5, %r8}, [%d1]", ".v4.u32 [%d1], {%r3, %r1, %r2, %r0}"}});
    if (below(2) == 0)
      return fmt::format("{} mov.u32 %r5, 0; {} ld{}{}; add.u32 %r3, %r3, %r5;", address(is_shared, size), guard, space,
                         load);
    return fmt::format("{} {} st{}{};", address(is_shared, size), guard, space, store);
  }

  std::string statement() {
    switch (below(12)) {
      case 0:
      case 1: return "bar.sync 0;";
      case 2: return "bar.warp.sync -1;";
      case 3:
        return address(below(2) == 0, 4) + one_of({"red.add.u32 [%d1], %r3;", "red.max.u32 [%d1], %r3;",
                                                   "atom.add.u32 %r5, [%d1], 1; xor.b32 %r3, %r3, %r5;"});
      case 4:  // All blocks sum into the same floats, where the order shows in the rounding.
        return "and.b32 %r4, %r3, 7; mad.wide.u32 %d1, %r4, 4, %a; cvt.rn.f32.u32 %f0, %r3; red.global.add.f32 "
               "[%d1+65000], %f0;";
      case 5:
        return "mov.b32 %f0, %r3; not.b32 %r4, %r1; mov.b32 %f1, %r4; and.b32 %r4, %r3, 5; setp.ne.u32 %p1, %r4, 0;"
               "@%p1 fma.rn.f32 %f0, %f0, %f1, %f0; mov.b32 %r4, %f0; @!%p1 div.s32 %r4, %r4, %r1; xor.b32 %r3, %r1, "
               "%r4;";
      default: return access();
    }
  }

  std::mt19937 random_;
  bool is_tame_;
};

std::string text_of(const Counts& counts) {
  return fmt::format(" {} {} {} {} {};", counts.requests, counts.cost, counts.ideal, counts.bytes, counts.cache_lines);
}

std::string text_of(const sim::SiteTraffic& traffic) {
  return fmt::format("{} {} {}", text_of(traffic.counts), traffic.block, traffic.wasteful.stride_bytes);
}

std::string text_of(const ByteMask& mask) {
  std::string runs = "\nmask";
  mask.for_each_run(0, mask.size(), [&](Int64 begin, Int64 end) { runs += fmt::format(" {}-{}", begin, end); });
  return runs;
}

std::string text_of(const sim::Outcome& outcome) {
  std::string all = fmt::format("{} {}", outcome.independent, outcome.ran_in_order);
  for (const sim::Fault& fault : outcome.faults) {
    const sim::Witness& first = fault.first;
    all += fmt::format("\nfault {} {} {} {} {} {} {}", static_cast<int>(fault.kind), fault.far_bytes, first.block,
                       first.thread, first.line, first.rival ? first.rival->thread : -1, fault.text);
  }
  for (const sim::SiteCounts& site : outcome.sites) all += "\nsite" + text_of(site.global) + text_of(site.shared);
  for (const sim::BlockCounts& block : outcome.blocks)
    all += fmt::format("\nblock {} {} {} {}", block.visits, block.lanes, block.divergent, block.lanes_taken);
  for (const sim::Touched& touched : outcome.touched) {
    for (const ByteMask* mask : {&touched.read, &touched.written, &touched.undefined, &touched.dropped, &touched.raced,
                                 &touched.raced_harmlessly, &touched.misaligned, &touched.only_atomic})
      all += text_of(*mask);
    for (const sim::Reach& reach : touched.reaches) all += fmt::format(" {}..{}", reach.begin, reach.end);
    for (const auto& [site, traffic] : touched.by_site) all += fmt::format("\nsite {}{}", site, text_of(traffic));
  }
  return all;
}

struct Observed {
  Bytes memory;
  sim::Outcome outcome;
};

/// In some runs the buffer has a stretch that nothing wrote, or rows with padding.
Observed observe(unsigned seed, sim::Settings settings) {
  sim::AddressSpace memory;
  const std::shared_ptr<sim::Allocation> buffer = memory.allocate({0, buffer_bytes, 0});
  Bytes contents(buffer_bytes);
  for (Int64 i = 0; i < buffer_bytes - 1024; ++i) contents[i] = static_cast<std::byte>(scramble(i));
  buffer->write(0, contents);
  if (seed % 5 == 0) buffer->defined.remove(10'300, 10'400);
  if (seed % 7 == 0) settings.expect = [](const sim::Allocation&) { return sim::Expectation{{0, 1000, 1024, 64}}; };
  sim::LoadedModule module(memory, {"test.ptx", RandomAccesses(seed).text()});
  const LaunchShape shape{{9, 1, 1}, {seed % 3 == 0 ? 83 : 96, 1, 1}};
  sim::Outcome outcome = sim::simulate({module.kernel("k"), shape, bytes_of(buffer->address)}, memory, settings);
  return {Bytes(buffer->bytes().begin(), buffer->bytes().end()), std::move(outcome)};
}

TEST(FastPaths, ChangeNothingOnAnyNumberOfCores) {
  if (!sim::has_fast_paths()) GTEST_SKIP() << "this processor has no AVX2";
  int at_once = 0;
  int faultless = 0;
  for (unsigned seed = 0; seed < 400; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    const Observed plain = observe(seed, {.workers = 1, .fast_paths = false});
    ASSERT_TRUE(plain.memory == observe(seed, {.checked = false, .fast_paths = false}).memory);
    for (const int workers : {1, 3}) {
      const Observed fast = observe(seed, {.workers = workers});
      ASSERT_EQ(text_of(fast.outcome), text_of(plain.outcome)) << RandomAccesses(seed).text();
      ASSERT_TRUE(fast.memory == plain.memory);
    }
    at_once += plain.outcome.ran_in_order ? 0 : 1;
    faultless += plain.outcome.faults.empty() ? 1 : 0;
  }
  EXPECT_GT(at_once, 100);
  EXPECT_GT(faultless, 10);
}

TEST(FastPaths, BlocksRunAtOnceUnlessTheyCanTellTheirOrder) {
  const auto runs_in_order = [](const std::string& body) {
    const std::string start = "mov.u32 %r1, %ctaid.x; mad.wide.u32 %d1, %r1, 4, %a; ";
    return run_ptx(ptx_with(start + body), {{50, 1, 1}, {1, 1, 1}}).outcome.ran_in_order;
  };
  EXPECT_FALSE(runs_in_order("atom.add.u32 %r2, [%a], %r1;"));
  EXPECT_FALSE(runs_in_order("ld.volatile.u32 %r2, [%d1]; st.volatile.u32 [%d1], %r1;"));
  EXPECT_TRUE(runs_in_order("atom.add.u32 %r2, [%a], %r1; st.u32 [%d1+4], %r2;"));
  EXPECT_TRUE(runs_in_order("red.add.u32 [%d1], 1; ld.u32 %r2, [%d1]; st.u32 [%d1+400], %r2;"));
  EXPECT_TRUE(runs_in_order("ld.volatile.u32 %r2, [%d1]; st.volatile.u32 [%d1+4], %r2;"));
}

}  // namespace
}  // namespace bufscope::test
