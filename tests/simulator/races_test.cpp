// Races and barriers under the PTX memory model.
#include <random>

#include "core/report/report.hpp"
#include "core/simulator/races/vector_clock.hpp"
#include "tests/simulator/each_compiler.hpp"

namespace bufscope::test {
namespace {

class Races : public EachCompiler {};

INSTANTIATE_TEST_SUITE_P(CudaOnSim, Races, testing::Values("clang", "toolkit"),
                         [](const auto& compiler) { return compiler.param; });

const std::string as_volatile = "volatile int* v = a; volatile int* w = s; ";

TEST_P(Races, ALostUpdateIsAnErrorVolatileOrNot) {
  for (const char* body : {"a[0] += 1;", "v[0] = v[0] + 1;", "__threadfence(); v[0] = v[0] + 1; __threadfence();",
                           "if (g > v[0]) v[0] = g;", "if (t == 0) v[0] = v[0] + 1;",
                           "if (g == 0) v[0] = v[0] + 1; else atomicAdd(a, 1);"}) {
    const SharedRecording recording = run_body(as_volatile + body, 64, 2);
    ASSERT_EQ(verdict_of(*recording), "race a") << body;
    EXPECT_THAT(recording->findings[0].message, says("update is lost")) << body;
  }
}

TEST_P(Races, AnAtomicOfABlockProtectsOnlyThatBlock) {
  EXPECT_EQ(verdict("atomicAdd_block(a + b, 1);", 64, 2), "");
  const SharedRecording across = run_body("atomicAdd_block(a, 1);", 64, 2);
  ASSERT_EQ(verdict_of(*across), "race a");
  EXPECT_THAT(across->findings[0].message, says("only within its block"));
}

TEST_P(Races, ABarrierOrdersOnlyThoseThatMeetAtIt) {
  const std::string filled = "s[t] = 0; __syncthreads(); s[t] = t; ";
  const std::string by_pairs = filled + R"(asm volatile("bar.sync %0, 64;" :: "r"(1 + t / 64) : "memory"); )";
  EXPECT_EQ(verdict(by_pairs + "a[t / 64 * 128 + t % 64] = s[t ^ 32];", 128), "");
  EXPECT_EQ(verdict(by_pairs + "a[t / 64 * 128 + t % 64] = s[t ^ 64];", 128), "race");
  const std::string by_halves = filled + "__syncwarp(t < 16 ? 0xFFFF : 0xFFFF0000); ";
  EXPECT_EQ(verdict(by_halves + "a[t] = s[t ^ 8];", 32), "");
  EXPECT_EQ(verdict(by_halves + "a[t] = s[t ^ 16];", 32), "race");

  const std::string arrive = R"(asm volatile("bar.arrive 1, 64;" ::: "memory");)";
  const std::string consume = R"(else { asm volatile("bar.sync 1, 64;" ::: "memory"); a[t] = s[t - 32]; })";
  EXPECT_EQ(verdict("if (t < 32) { s[t] = t; " + arrive + "}" + consume), "");
  EXPECT_EQ(verdict("if (t < 32) { " + arrive + " s[t] = t; }" + consume), "race");
}

TEST_P(Races, AFenceAndAFlagOrderOnlyWhatCameBeforeTheFence) {
  const auto publish = [](const std::string& writer) {
    return verdict(as_volatile + "if (b == 0) {" + writer +
                       "} else { while (v[128] == 0) {} __threadfence(); a[256 + t] = a[t]; }",
                   64, 2);
  };
  EXPECT_EQ(publish("a[t] = t; __syncthreads(); if (t == 0) { __threadfence(); v[128] = 1; }"), "");
  EXPECT_EQ(publish("a[t] = t; __threadfence(); __syncthreads(); if (t == 0) atomicExch(a + 128, 1);"), "");
  EXPECT_EQ(publish("a[t] = t; __syncthreads(); if (t == 0) v[128] = 1;"), "race a");
  EXPECT_EQ(publish("a[t] = t; __threadfence(); if (t == 0) v[128] = 1;"), "race a");
  EXPECT_EQ(publish("a[t] = t; __syncthreads(); if (t == 0) { __threadfence_block(); v[128] = 1; }"), "race a");
  EXPECT_EQ(publish("__threadfence(); a[t] = t; __syncthreads(); if (t == 0) v[128] = 1;"), "race a");
  EXPECT_EQ(verdict("if (b == 0) { a[0] = 1; __threadfence(); atomicAdd(a + 1, 1); }"
                    "else if (atomicAdd(a + 2, 1) == 0) a[3] = a[0];",
                    1, 2),
            "race a")
      << "the reader looks at another flag";
}

TEST_P(Races, VolatileDataBetweenWarpsNeedsOrderToo) {
  EXPECT_EQ(verdict(as_volatile + "w[t] = 0; __syncthreads(); w[t] = t; a[t] = w[t ^ 32];"), "race");
  EXPECT_EQ(
      verdict(as_volatile +
                  "if (b == 0) { a[1] = 1; __threadfence(); atomicExch(a, 1); } else { a[2] = v[0]; a[3] = a[1]; }",
              1, 2),
      "race a")
      << "a flag that nothing waits for orders nothing";
  EXPECT_EQ(verdict(as_volatile + "v[0] = t;"), "warning race a");
}

TEST_P(Races, ThoseThatCannotChangeTheResultAreWarnings) {
  for (const auto& [body, words] :
       std::map<std::string, std::string>{{"if (t > 10) a[0] = 1;", "equal values"},
                                          {"int seen = a[0], assumed; do { assumed = seen; seen = atomicCAS(a, "
                                           "assumed, assumed + g); } while (seen != assumed);",
                                           "checks the value"},
                                          {"if (g > a[0]) atomicMax(a, g);", "checks the value"},
                                          {"w[t] = t; __syncthreads(); if (t < 32) { w[t] += w[t + 32]; w[t] += w[t + "
                                           "16]; w[t] += w[t + 8]; } if (t == 0) a[b] = w[0];",
                                           "__syncwarp"}}) {
    const SharedRecording recording = run_body(as_volatile + body, 64, 2);
    ASSERT_THAT(verdict_of(*recording), testing::AnyOf("warning race a", "warning race")) << body;
    const Finding& race = *std::ranges::find(recording->findings, FindingKind::race, &Finding::kind);
    EXPECT_THAT(race.message + race.hint, says(words)) << body;
  }
  EXPECT_EQ(verdict("s[t] = 0; __syncthreads(); s[t] = a[128]; a[t] = s[63 - t];"), "race") << "equal by chance";
}

TEST_P(Races, RightIdiomsGetNoFinding) {
  const std::map<std::string, std::string> idioms{
      {"a volatile flag", "if (v[0] != 0) return; if (g % 50 == 49) v[0] = 1;"},
      {"taking turns", "if (t == 0) { int turn; while ((turn = v[0]) != b) {} v[0] = turn + 1; }"},
      {"a ticket lock", R"(if (t > 0) return; const int ticket = atomicAdd(a, 1); while (v[1] != ticket) {}
         __threadfence(); a[2] += 1; __threadfence(); v[1] = v[1] + 1;)"},
      {"a lock in shared memory", R"(if (t == 0) s[0] = s[1] = 0; __syncthreads();
         while (atomicCAS(s, 0, 1) != 0) {} __threadfence_block(); s[1] += t; __threadfence_block(); atomicExch(s, 0);
         __syncthreads(); if (t == 0) a[b] = s[1];)"},
      {"the last block sums, and resets the counter", R"(
         if (t == 0) { a[b] = b; __threadfence(); s[0] = atomicInc((unsigned*)a + 60, 4) == 3; } __syncthreads();
         if (s[0] && t < 4) { atomicAdd(a + 61, a[t]); if (t == 0) a[60] = 0; })"},
      {"decoupled look-back", R"(if (t > 0) return;
         a[128 + b] = 5; __threadfence(); v[b] = 1; int sum = 0;
         for (int i = b - 1; i >= 0; --i) { int state; while ((state = v[i]) == 0) {} __threadfence();
           sum += a[(state == 2 ? 256 : 128) + i]; if (state == 2) break; }
         a[256 + b] = sum + 5; __threadfence(); v[b] = 2;)"},
      {"an unused component", R"(s[2 * t] = t; __syncthreads(); s[2 * t + 1] = t; int x, y;
         asm volatile("ld.v2.u32 {%0, %1}, [%2];" : "=r"(x), "=r"(y) : "l"(s + 2 * (63 - t)) : "memory"); a[b * 128 + t] = x;)"}};
  for (const auto& [name, body] : idioms) EXPECT_EQ(verdict(as_volatile + body, 64, 4), "") << name;
}

TEST_P(Races, AThreadThatHasReturnedHoldsUpNoBarrier) {
  EXPECT_EQ(verdict("if (t >= 40) return; s[t] = t; __syncthreads(); a[t] = s[39 - t];"), "");
  EXPECT_EQ(
      verdict("if (t < 32) { __syncthreads(); a[t] = 1; } else { a[t] = 2; __syncthreads(); atomicAdd(a + 128, 1); }"),
      "barrier-divergence");
}

TEST_P(Races, ALaneOutsideItsOwnMaskDiverges) {
  const SharedRecording recording = run_body("a[t] = __shfl_sync(0xFFFF, t, 0);", 32);
  ASSERT_THAT(verdict_of(*recording), says("barrier-divergence"));
  EXPECT_THAT(report_text(*recording), says("lane 16", "0x0000ffff"));
  EXPECT_EQ(verdict("if (t < 16) a[t] = __shfl_sync(0xFFFF, t, 0);", 32), "");
}

TEST(RacesInOpenCl, BothAccessesAreNamed) {
  const SharedRecording recording = run_kernel("k.cl", R"(kernel void k(global int* a) { int t = get_local_id(0);
    a[t] = t + 1;
    a[128 + t] = a[63 - t]; })");
  ASSERT_EQ(verdict_of(*recording), "race a");
  const Finding& race = recording->findings[0];
  EXPECT_EQ(race.bytes, 256);
  EXPECT_THAT(race.message, says("the store of thread 0 ", "k.cl:2", "the load of thread 63 ", "k.cl:3"));
  std::string json = report_json(*recording);
  std::erase_if(json, [](char c) { return c == ' ' || c == '\n'; });
  EXPECT_THAT(json, says(R"("other":{"file":"k.cl","line":2,"block":[0,0,0],"thread":[0,0,0],"access":"store"})"));
  EXPECT_EQ(values_of(*recording, "a")[64 + 63], 1) << "running the block again must leave the result as it was";
}

TEST(RacesInOpenCl, ALocalBarrierAndAFenceGiveNoError) {
  const auto errors = [](const std::string& body, int blocks) {
    return errors_of(
        *run_kernel("k.cl", "kernel void k(global int* a) { int t = get_local_id(0), b = get_group_id(0);" + body + "}",
                    fmt::format(R"("args": ["a"], "block": [64], "grid": [{}])", blocks)));
  };
  EXPECT_THAT(errors("a[t] = t; barrier(CLK_LOCAL_MEM_FENCE); a[128 + t] = a[63 - t];", 1), testing::IsEmpty());
  EXPECT_THAT(
      errors(
          "if (t == 0) { a[b] = b; mem_fence(CLK_GLOBAL_MEM_FENCE); if (atomic_inc(a + 9) == 1) a[8] = a[0] + a[1]; }",
          2),
      testing::IsEmpty());
}

TEST(RacesInPtx, ReleaseAndAcquireOrderWithinTheirScope) {
  const auto raced = [](const std::string& order, const std::string& scope) {
    const std::string body = fmt::format(R"(mov.u32 %r1, %ctaid.x; setp.eq.u32 %p0, %r1, 0;
      @%p0 st.u32 [%a], 7; @%p0 st.{0}.{1}.u32 [%a+4], 1; @%p0 exit;
      wait: ld.acquire.{1}.u32 %r2, [%a+4]; setp.eq.u32 %p1, %r2, 0; @%p1 bra wait;
      ld.u32 %r3, [%a]; st.u32 [%a+8], %r3;)",
                                         order, scope);
    return run_ptx(ptx_with(body), {{2, 1, 1}, {1, 1, 1}}).outcome.touched.at(0).raced.count();
  };
  EXPECT_EQ(raced("release", "gpu"), 0);
  EXPECT_EQ(raced("relaxed", "gpu"), 4);
  EXPECT_EQ(raced("release", "cta"), 8);
}

TEST(RacesInPtx, MoreWordsThanOneRunCanWatchAreStillJudged) {
  constexpr Int64 words = 600'064;
  // Two threads store to each word. Only the last word gets two different values.
  const std::string body = fmt::format(R"(mov.u32 %r1, %ctaid.x; mov.u32 %r2, %tid.x; mad.lo.u32 %r3, %r1, 1024, %r2;
      rem.u32 %r4, %r3, {}; mad.wide.u32 %d1, %r4, 4, %a; setp.eq.u32 %p0, %r3, {}; selp.u32 %r5, 2, 1, %p0;
      st.u32 [%d1], %r5;)",
                                       words, 2 * words - 1);
  const Simulated run =
      run_ptx(ptx_with(body), {{2 * words / 1024, 1, 1}, {1024, 1, 1}}, {}, std::vector<std::uint32_t>(words));
  EXPECT_EQ(run.outcome.touched.at(0).raced.count(), 4);
  EXPECT_EQ(run.outcome.touched.at(0).raced_harmlessly.count(), 4 * words - 4);
}

TEST(VectorClock, JoinsLikeAMap) {
  std::mt19937_64 random(1);
  std::vector<std::pair<sim::VectorClock, std::map<std::uint64_t, sim::Time>>> clocks;
  std::vector<std::uint64_t> keys;
  for (int i = 0; i < 200; ++i) {
    keys.push_back(random() % 16 << (random() % 8 * 8));
    const sim::Time time = 1 + random() % 1000;
    clocks.push_back({{keys.back(), time}, {{keys.back(), time}}});
  }
  for (int i = 0; i < 1500; ++i) {
    auto& [clock, map] = clocks[random() % clocks.size()];
    const auto other = clocks[random() % clocks.size()];
    clock |= other.first;
    for (const auto& [key, time] : other.second) map[key] = std::max(map[key], time);
    for (const std::uint64_t key : keys) ASSERT_EQ(clock.at(key), map.contains(key) ? map[key] : 0);
  }
}

}  // namespace
}  // namespace bufscope::test
