#include "core/trace/summary.hpp"
#include "tests/simulator/harness.hpp"

namespace bufscope::test {
namespace {

using testing::ElementsAre;

using testing::IsEmpty;

SharedRecording run_cl(const std::string& body, std::string_view launch = R"("block": [64], "grid": [1])") {
  return run_kernel(
      "k.cl",
      "kernel void k(global int* a) { local int s[64]; const int t = get_local_id(0), g = get_global_id(0);\n" + body +
          "\n}",
      fmt::format(R"("args": ["a"], {})", launch));
}
constexpr std::string_view two_blocks = R"("block": [32], "grid": [2])";

TEST(Checks, StrayAccessesAreExactAndNameTheirThread) {
  const SharedRecording recording = run_cl("a[128 + g + 2] = a[g - 3];", two_blocks);
  ASSERT_THAT(errors_of(*recording), ElementsAre("padding-write a", "out-of-bounds-read a"));
  const Finding& write = recording->findings[0];
  EXPECT_EQ(std::tuple(write.bytes, *write.first, *write.block, *write.thread, write.at),
            std::tuple(8, RowByte{1, 256}, Dim3{1, 0, 0}, Dim3{30, 0, 0}, SourceLine{"k.cl", 2}));
  EXPECT_EQ(std::pair(recording->findings[1].bytes, *recording->findings[1].first),
            std::pair(Int64{12}, RowByte{-1, 500}));
}

TEST(Checks, WhatLiesFarBeyondTheGuardsIsCountedToo) {
  const SharedRecording recording = run_cl("a[(1L << 30) + t / 2 * 1000] = 1; ((global int*)(1L << 60))[t] = 1;");
  ASSERT_THAT(errors_of(*recording), testing::UnorderedElementsAre("out-of-bounds-write a", "out-of-bounds-write"));
  for (const Finding& finding : recording->findings) {
    if (is_error(finding.kind)) {
      EXPECT_EQ(finding.bytes, finding.first ? 128 : 256);
      EXPECT_EQ(finding.first.value_or(RowByte{1 << 23, 0}), (RowByte{1 << 23, 0}));
    }
  }
}

TEST(Checks, SharedMemoryHasBoundsAndStartsUndefined) {
  const SharedRecording beyond = run_cl("s[t + 1] = t; barrier(CLK_LOCAL_MEM_FENCE); a[t] = s[t];");
  ASSERT_THAT(errors_of(*beyond), ElementsAre("out-of-bounds-write", "uninitialized-read"));
  EXPECT_THAT(beyond->findings[0].message, says("4 B", "byte 256 of the shared variable s (256 B)", "thread 63"));
  EXPECT_THAT(beyond->findings[1].message, says("4 B", "byte 0 ", "thread 0"));
}

TEST(Checks, AMustWriteOutputMayBeReadOnlyAfterItIsWritten) {
  const std::string view = R"({"view": "v", "of": "a", "height": 1},)";
  const auto errors = [&](const std::string& body) {
    return errors_of(*run_kernel("k.cl", "kernel void k(global int* a) { int t = get_local_id(0); " + body + "}",
                                 R"("args": ["v"], "block": [64], "must_write": ["v"])", view));
  };
  EXPECT_THAT(errors("a[t] += 1;"), ElementsAre("uninitialized-read a"));
  EXPECT_THAT(
      errors("a[t] = t; barrier(CLK_GLOBAL_MEM_FENCE); int x = a[63 - t]; barrier(CLK_GLOBAL_MEM_FENCE); a[t] = x;"),
      IsEmpty());
  EXPECT_THAT(errors("a[t + (t == 5 ? 128 : 0)] = 1;"), ElementsAre("outside-view-write a", "unwritten a"));
}

TEST(Checks, RacesAreFoundWithinAWarpBetweenWarpsAndBetweenBlocks) {
  const auto racing_bytes = [](const SharedRecording& recording) {
    const auto found = std::ranges::find(recording->findings, FindingKind::race, &Finding::kind);
    return found == recording->findings.end() ? 0 : found->bytes;
  };
  EXPECT_EQ(racing_bytes(run_cl("a[t / 2] = t;")), 128);
  EXPECT_EQ(racing_bytes(run_cl("a[t % 32] = t;")), 128);
  EXPECT_EQ(racing_bytes(run_cl("a[t] = g;", two_blocks)), 128);
  EXPECT_EQ(racing_bytes(run_cl("if (g == 0) a[128] = a[9]; if (g == 40) a[9] = 1;", two_blocks)), 4);
  EXPECT_EQ(racing_bytes(run_cl("s[t] = t; barrier(CLK_LOCAL_MEM_FENCE); a[t] = s[63 - t]; s[t] = a[128]; "
                                "barrier(CLK_LOCAL_MEM_FENCE); a[256 + t] = s[t];")),
            256);
  EXPECT_EQ(racing_bytes(run_cl("atomic_inc(a); if (t == 50) a[1] = a[0];")), 4);
  EXPECT_EQ(racing_bytes(run_cl("((global char*)a)[g] = 1;", two_blocks)), 0) << "neighbouring bytes are no race";
}

TEST(Checks, SynchronisedCodeRaisesNothing) {
  const SharedRecording sum = run_cl(R"(s[t] = g; barrier(CLK_LOCAL_MEM_FENCE);
    for (int n = 16; n > 0; n /= 2) { if (t < n) s[t] += s[t + n]; barrier(CLK_LOCAL_MEM_FENCE); }
    if (t == 0) atomic_add(a, s[0]); a[128 + g] += 2;)",
                                     two_blocks);
  EXPECT_THAT(errors_of(*sum), IsEmpty());
  EXPECT_EQ(values_of(*sum, "a")[0], 2016);
  EXPECT_EQ(values_of(*sum, "a")[64], 2) << "a launch that starts over must not show twice";
}

TEST(Checks, ABarrierThatNotAllReachIsAFinding) {
  for (const char* body : {"if (t >= 40) return; s[t] = t; barrier(CLK_LOCAL_MEM_FENCE); a[t] = s[39 - t];",
                           "for (int i = 0; i < t % 3; ++i) barrier(CLK_LOCAL_MEM_FENCE);"}) {
    const SharedRecording recording = run_cl(body);
    ASSERT_THAT(errors_of(*recording), ElementsAre("barrier-divergence")) << body;
    EXPECT_EQ(recording->findings[0].at.line, 2);
  }
}

TEST(Checks, MisalignedVectorsAreFound) {
  const SharedRecording recording = run_cl("if (t < 2) ((global int4*)(a + 1))[t] = (int4)(t);");
  ASSERT_THAT(errors_of(*recording), ElementsAre("misaligned-access a"));
  EXPECT_EQ(recording->findings[0].bytes, 32);
}

TEST(Counts, FollowTheDocumentedRules) {
  const auto addresses = [](Int64 first, Int64 step) {
    sim::Addresses all;
    for (int lane = 0; lane < warp_lanes; ++lane) all[lane] = 4096 + first + lane * step;
    return all;
  };
  EXPECT_EQ(sim::SpanAccesses(addresses(0, 4), sim::all_lanes, 4).sectors(), (Counts{1, 4, 4, 128, 1}));
  EXPECT_EQ(sim::SpanAccesses(addresses(4, 4), sim::all_lanes, 4).sectors(), (Counts{1, 5, 4, 128, 2}));
  EXPECT_EQ(sim::SpanAccesses(addresses(124, -4), sim::all_lanes, 4).sectors(), (Counts{1, 4, 4, 128, 1}));
  EXPECT_EQ(sim::SpanAccesses(addresses(0, 0), sim::all_lanes, 8).sectors(), (Counts{1, 1, 1, 8, 1}));
  EXPECT_EQ(sim::SpanAccesses(addresses(62, 256), 0x5, 4).sectors(), (Counts{1, 4, 1, 8, 2}));
  for (const auto& [step, size, cost, ideal] : {std::array{4, 4, 1, 1},
                                                {0, 4, 1, 1},
                                                {1, 1, 1, 1},
                                                {8, 4, 2, 1},
                                                {128, 4, 32, 1},
                                                {132, 4, 1, 1},
                                                {8, 8, 2, 2},
                                                {16, 16, 4, 4},
                                                {32, 16, 8, 4}})
    EXPECT_EQ(sim::wavefronts(addresses(0, step), sim::all_lanes, size), (Counts{1, cost, ideal}))
        << step << " " << size;
}

TEST(Counts, ABuiltInsBitmapIsCountedApart) {
  const SharedRecording recording = run_steps(
      simulator(),
      R"({"allocate": "a", "width": 64, "height": 8, "type": "f32"}, {"launch": "fill", "args": ["a", 1], "predicate": "x < 40"})");
  const Trace& trace = *recording->trace_at(2);
  EXPECT_EQ(trace.global.load.requests, 0);
  EXPECT_EQ(trace.global.store, (Counts{16, 40, 40, 1280, 16}));
  EXPECT_EQ(std::ranges::find(trace.buffers, ObjectId{}, &TracedBuffer::allocation)->global.load.requests, 16);
}

TEST(Order, AnyNumberOfCoresGivesWhatBlocksInOrderGive) {
  const std::string start =
      "mov.u32 %r1, %ctaid.x; mov.u32 %r2, %tid.x; mad.lo.u32 %r3, %r1, 32, %r2; mad.wide.u32 %d1, %r3, 4, %a; ";
  for (const std::string body :
       {"ld.u32 %r4, [%d1+-128]; add.u32 %r4, %r4, 1; st.u32 [%d1], %r4;",  // Each block reads the one before.
        "ld.u32 %r4, [%d1+128]; add.u32 %r4, %r4, %r3; st.u32 [%d1], %r4;",
        "atom.add.u32 %r4, [%a], 1; st.u32 [%d1+4], %r4;",
        "setp.eq.u32 %p0, %r1, 3; @%p0 mov.u32 %r5, 7; st.u32 [%d1+2], %r5;",
        "st.u32 [%d1], %r3; setp.eq.u32 %p0, %r1, 77; @%p0 trap;"}) {
    const std::string text = ptx_with(start + body);
    const LaunchShape shape{{130, 1, 1}, {32, 1, 1}};
    const auto digest = [&](int workers) {
      const Simulated run = run_ptx(text, shape, {.workers = workers});
      std::vector<Int64> all(run.words.begin(), run.words.end());
      for (const sim::Fault& fault : run.outcome.faults)
        all.insert(all.end(), {static_cast<Int64>(fault.kind), fault.far_bytes, fault.first.block, fault.first.thread,
                               static_cast<Int64>(fault.first.address)});
      for (const sim::Touched& touched : run.outcome.touched)
        all.insert(all.end(),
                   {touched.read.count(), touched.written.count(), touched.raced.count(), touched.undefined.count()});
      for (const sim::SiteCounts& site : run.outcome.sites)
        all.insert(all.end(), {site.global.requests, site.global.cost});
      return all;
    };
    const std::vector<std::uint32_t> in_order = run_ptx(text, shape, {.checked = false}).words;
    const std::vector<Int64> alone = digest(1);
    EXPECT_TRUE(std::equal(in_order.begin(), in_order.end(), alone.begin())) << body;
    for (const int workers : {2, 3, 8, 8, 8}) EXPECT_EQ(digest(workers), alone) << body;
  }
}

TEST(OpenCl, HasOffsetsLocalArgumentsAndPrintf) {
  const SharedRecording recording = run_kernel("k.cl", R"(kernel void k(global int* a, local int* s, short n) {
    s[get_local_id(0)] = get_global_id(0); barrier(CLK_LOCAL_MEM_FENCE);
    a[get_global_id(0)] = s[0] + get_work_dim() * n;
    if (get_global_id(0) == 4) printf("%d%% %5.2f %v2hhx %s\n", n, 1.5f, (uchar2)(10, 255), "ok"); })",
                                               R"("args": ["a", {"local": 24}, -100], "global": [6], "offset": [2])");
  EXPECT_THAT(errors_of(*recording), IsEmpty());
  const std::vector<double> values = values_of(*recording, "a");
  EXPECT_THAT(std::vector(values.begin(), values.begin() + 9), ElementsAre(0, 0, -98, -98, -98, -98, -98, -98, 0));
  EXPECT_EQ(recording->trace_at(2)->printed, "-100%  1.50 a,ff ok\n");
}

}  // namespace

}  // namespace bufscope::test
