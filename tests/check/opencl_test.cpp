// OpenCL programs on the simulator's driver.
#include "tests/check/checking.hpp"

namespace bufscope::test {
namespace {

class OpenclCheck : public testing::Test {
 protected:
  /// `script` starts with a line break, so that its first line is line 2.
  Checked check(const std::string& script, std::vector<std::string> options = {}) {
    const Path path = scratch.write(
        "main.py",
        "import numpy as np, pyopencl as cl; context = cl.create_some_context(); queue = cl.CommandQueue(context); mf "
        "= "
        "cl.mem_flags; build = lambda text: cl.Program(context, text).build(); "
        "up = lambda a, flags=0: cl.Buffer(context, flags | mf.COPY_HOST_PTR, hostbuf=a); "
        "down = lambda b, n, t=np.int32: (out := np.empty(n, t), cl.enqueue_copy(queue, out, b))[0].tolist()" +
            script);
    options.insert(options.end(), {"--", BUFSCOPE_PYTHON, path});
    return run_check(options);
  }

  void expect_right(const std::string& script) {
    const Checked result = check(script);
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(result.verdict(), "") << result.report["findings"];
  }

  /// Another maker's program must pass its own check with no error.
  static Checked expect_clean(std::vector<std::string> program) {
    program.insert(program.begin(), "--");
    Checked result = run_check(program);
    EXPECT_EQ(result.status, 0) << result.err << result.verdict();
    EXPECT_FALSE(result.report["launches"].empty());
    return result;
  }

  Scratch scratch;
};

TEST_F(OpenclCheck, AnOverrunNamesTheScriptsLines) {
  const Path saved = scratch / "check.bufscope";
  const Checked result = check(R"(
program = build("""
kernel void fill(global int* image, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < width && y <= height) image[y * width + x] = x;
}""")
picture = cl.Buffer(context, mf.WRITE_ONLY, 50 * 21 * 4)
program.fill(queue, (64, 24), (16, 8), picture, np.int32(50), np.int32(21)))",
                               {"-o", saved});
  ASSERT_EQ(result.verdict(), "out-of-bounds-write buffer1 @8") << result.err;
  EXPECT_EQ(result.finding(0)["line"], 5);
  EXPECT_EQ(result.finding(0)["bytes"], 200);
  EXPECT_THAT(result.words(0), says("picture", "main.py:5", "access to row 21"));

  ASSERT_EQ(run_command({BUFSCOPE_CLI, "lab", saved, "-o", scratch / "e.json"}).status, 0);
  EXPECT_THAT(run_command({BUFSCOPE_CLI, "run", scratch / "e.json", "--device", "sim"}).out,
              says("out-of-bounds-write"));
}

TEST_F(OpenclCheck, FindsWhatOclgrindFinds) {
  const Checked result = check(R"(
p = build("""
kernel void race(global int* a) { local int t[64]; t[get_local_id(0)] = 1 + get_local_id(0); a[get_local_id(0)] = t[63 - get_local_id(0)]; }
kernel void diverge(global int* a) { if (get_local_id(0) < 32) { a[get_local_id(0)] = 1; barrier(CLK_LOCAL_MEM_FENCE); } else { barrier(CLK_GLOBAL_MEM_FENCE); a[get_local_id(0)] = 2; } }
kernel void copy(global const int* a, global int* b) { b[get_global_id(0)] = a[get_global_id(0)]; }
kernel void skew(global char* a) { *(global int*)(a + 1) = 1; }
kernel void past(global int* a, local int* t) { t[get_local_id(0)] = 1; barrier(CLK_LOCAL_MEM_FENCE); a[get_local_id(0)] = t[0]; }""")
zeros = np.zeros(64, np.int32); a, b, never, fixed = up(zeros), up(zeros), cl.Buffer(context, 0, 256), up(zeros, mf.READ_ONLY)
p.race(queue, (64,), (64,), a)
p.copy(queue, (64,), None, never, b)
p.copy(queue, (64,), None, a, fixed)
p.skew(queue, (1,), None, a)
p.past(queue, (64,), (64,), a, cl.LocalMemory(128))
view = cl.enqueue_map_buffer(queue, b, cl.map_flags.READ, 0, (64,), np.int32)[0]
p.copy(queue, (64,), None, a, b)
try: p.copy(queue, (60,), (16,), a, b)
except cl.LogicError: pass
try: cl.enqueue_copy(queue, np.empty(65, np.int32), a)
except cl.LogicError: pass)");
  EXPECT_THAT(result.verdict(), says("race @9", "uninitialized-read buffer3 @10", "forbidden-access buffer4 @11",
                                     "misaligned-access buffer1 @12", "out-of-bounds-write @13",
                                     "stream-race buffer2 @15", "invalid-launch @16", "invalid-copy buffer1 @18"))
      << result.err;
}

TEST_F(OpenclCheck, PaddingThatNamesSuggestIsAQuestionAndASubBufferIsALimit) {
  const Checked result = check(R"(
p = build("""
kernel void fill(global int* a, int width, int height, int stride) { a[get_global_id(1) * stride + get_global_id(0)] = 1; }
kernel void row(global int* a) { a[get_global_id(0)] = 1; }""")
right, wrong, whole = (cl.Buffer(context, 0, 64 * 20 * 4) for _ in range(3))
p.fill(queue, (50, 20), None, right, *np.int32([50, 20, 64])); down(right, 64 * 20)
p.fill(queue, (56, 20), None, wrong, *np.int32([50, 20, 64]))
p.row(queue, (40,), None, whole.get_sub_region(128, 128)))");
  ASSERT_EQ(result.verdict(),
            "outside-view-write buffer3 @8, warning unwritten buffer1 @1, warning padding-write buffer2 @7")
      << result.err;
  EXPECT_EQ(result.finding(0)["bytes"], 32);
  EXPECT_EQ(result.finding(0)["line"], 4);
  EXPECT_THAT(result.words(2), says("480 B", "50 × 20 i32", "?"));
}

TEST_F(OpenclCheck, CommandsRaceOnlyWhereNothingOrdersThem) {
  const Checked result = check(R"(
add = build("kernel void add(global int* a) { a[get_global_id(0)] += 1; }").add
a = up(np.zeros(4, np.int32)); other = cl.CommandQueue(context)
loose = cl.CommandQueue(context, properties=cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE)
add(other, (4,), None, a, wait_for=[add(queue, (4,), None, a)]); other.finish()
add(loose, (4,), None, a); cl.enqueue_barrier(loose); add(loose, (4,), None, a); cl.enqueue_marker(loose).wait()
add(queue, (4,), None, a)
add(other, (4,), None, a); other.finish(); queue.finish()
add(loose, (4,), None, a)
add(loose, (4,), None, a))");
  ASSERT_EQ(result.verdict(), "stream-race buffer1 @8, stream-race buffer1 @10") << result.err;
  EXPECT_THAT(result.words(0), says("main.py:7", "wait list"));
}

TEST_F(OpenclCheck, AUserEventHoldsCommandsBack) {
  expect_right(R"(
import threading
a = up(np.zeros(2, np.int32)); gate = cl.UserEvent(context); source = np.zeros(2, np.int32); seen = threading.Event()
written = cl.enqueue_copy(queue, a, source, is_blocking=False, wait_for=[gate])
doubled = build("kernel void twice(global int* a) { a[get_global_id(0)] *= 2; }").twice(queue, (2,), None, a)
doubled.set_callback(cl.command_execution_status.COMPLETE, lambda status: seen.set())
assert doubled.command_execution_status == cl.command_execution_status.QUEUED
source[:] = 3, 4
threading.Timer(0.05, gate.set_status, [0]).start()
assert down(a, 2) == [6, 8] and seen.wait(20))");
}

TEST_F(OpenclCheck, MapsRectanglesAndImagesMoveTheRightBytes) {
  expect_right(R"(
host = np.arange(12, dtype=np.int32); a = cl.Buffer(context, mf.USE_HOST_PTR, hostbuf=host)
cl.enqueue_fill_buffer(queue, a, np.int32(7), 8, 8)
view = cl.enqueue_map_buffer(queue, a, cl.map_flags.READ | cl.map_flags.WRITE, 4, (4,), np.int32)[0]
assert view.tolist() == [1, 7, 7, 4] and host[2] == 7
view[0] = 9; view.base.release(queue)
part = np.zeros(4, np.int32)
cl.enqueue_copy(queue, part, a, buffer_origin=(4, 0), host_origin=(0, 0), region=(8, 2), buffer_pitches=(16,), host_pitches=(8,))
assert part.tolist() == [9, 7, 5, 6]
form = cl.ImageFormat(cl.channel_order.R, cl.channel_type.FLOAT)
source = cl.Image(context, mf.READ_ONLY | mf.COPY_HOST_PTR, form, (2, 2), (12,), np.float32([0, 2, 99, 4, 6, 99]))
target = cl.Image(context, mf.WRITE_ONLY, form, (2, 1))
cl.enqueue_fill_image(queue, target, np.float32([5, 0, 0, 0]), (0, 0), (2, 1))
build("kernel void k(read_only image2d_t a, sampler_t s, write_only image2d_t b) { write_imagef(b, (int2)0, read_imagef(a, s, (float2)1)); }").k(
    queue, (1,), None, source, cl.Sampler(context, False, cl.addressing_mode.CLAMP, cl.filter_mode.LINEAR), target)
pixels = np.zeros(2, np.float32); cl.enqueue_copy(queue, pixels, target, origin=(0, 0), region=(2, 1))
assert pixels.tolist() == [3, 5])");
}

TEST_F(OpenclCheck, ProgramsLinkAndLoadFromTheirBinaries) {
  const Checked result = check(R"(
header = cl.Program(context, "int triple(int);")
part = cl.Program(context, "int triple(int x) { return FACTOR * x; }").compile(["-D", "FACTOR=3"])
main = cl.Program(context, '#include "triple.h"\nkernel void k(global int* a) { a[0] = triple(a[0]); }').compile(headers=[("triple.h", header)])
a = up(np.int32([2])); linked = cl.link_program(context, [main, part])
linked.k(queue, (1,), None, a)
cl.Program(context, context.devices, linked.binaries).build().k(queue, (1,), None, a)
assert down(a, 1) == [18]
import pyopencl.array, pyopencl.clmath
assert cl.array.sum(cl.clmath.sqrt(cl.array.to_device(queue, np.float32([1, 4, 9])))).get() == 6)");
  EXPECT_EQ(result.status, 0) << result.err << result.verdict();
}

TEST_F(OpenclCheck, TheHostMustKeepToWhatItMapped) {
  const Checked result = check(R"(
import ctypes
a = cl.Buffer(context, 0, 64); b = cl.Buffer(context, 0, 64)
seen, _ = cl.enqueue_map_buffer(queue, a, cl.map_flags.READ, 0, (16,), np.int32); ctypes.memset(seen.ctypes.data, 7, 4); seen.base.release(queue)
kept, _ = cl.enqueue_map_buffer(queue, b, cl.map_flags.WRITE, 0, (16,), np.int32); ctypes.memset(kept.ctypes.data, 7, 68); kept.base.release(queue))");
  ASSERT_EQ(result.report["findings"].size(), 2) << result.err;
  EXPECT_THAT(result.report["findings"].dump(),
              says("a: the host wrote to a map that was only for reading", "b: the host wrote past the end"));
}

TEST_F(OpenclCheck, AWaitForAUserEventThatNobodySetsEnds) {
  const Checked result = check("\ncl.UserEvent(context).wait()", {"--timeout", "0.2"});
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.err, says("clWaitForEvents waited 200 ms for a user event"));
}

TEST_F(OpenclCheck, ReferencesAreJudgedAsInACapture) {
  for (const char* fault : {"clean", "leak-events", "unmatched-retain", "leak-sub-buffer", "double-release",
                            "stale-argument", "stale-event"}) {
    const auto lifetimes_in = [](const Report& report) {
      std::vector<std::string> found;
      for (const Report& one : report["findings"]) {
        if (one["kind"] == "leak" || one["kind"].get<std::string>().ends_with("release"))
          found.push_back(one["message"]);
      }
      return found;
    };
    const Finished captured = run_command(
        {BUFSCOPE_CLI, "capture", "--json", "-o", scratch / "c.bufscope", "--", BUFSCOPE_SUBJECT, fault, "50"});
    const std::vector<std::string> expected = lifetimes_in(Report::parse(captured.out));
    EXPECT_EQ(expected.empty(), fault == std::string("clean"));
    EXPECT_EQ(lifetimes_in(run_check({"--", BUFSCOPE_SUBJECT, fault, "50"}).report).size(), expected.size()) << fault;
  }
}

TEST_F(OpenclCheck, ACapturedLeakPointsAtTheScriptsLine) {
  const Path script = scratch.write("leak.py", R"(import os, pyopencl as cl
context = cl.create_some_context(interactive=False)
def make():
    return cl.Buffer(context, 0, 64)
kept = [make() for _ in range(40)]
os._exit(0))");
  const Finished captured =
      run_command({BUFSCOPE_CLI, "capture", "--json", "-o", scratch / "c.bufscope", "--", BUFSCOPE_PYTHON, script});
  EXPECT_EQ(Report::parse(captured.out)["findings"][0]["site"], "make (leak.py:4)");
}

TEST_F(OpenclCheck, CLBlastsTestsPass) { expect_clean({"clblast_test_xaxpy"}); }

TEST_F(OpenclCheck, OpenCVAgreesWithItsOwnCpuCode) {
  expect_clean({BUFSCOPE_PYTHON, BUFSCOPE_SOURCE_DIR "/tests/check/programs/opencv_client.py"});
}

TEST_F(OpenclCheck, AnFfmpegFilterGivesWhatItDoesOnPocl) {
  const std::vector<std::string> command = split(
      "ffmpeg -nostdin -v error -init_hw_device opencl=d -filter_hw_device d -f lavfi -i testsrc=s=96x64 -frames 3 "
      "-vf format=yuv420p,hwupload,transpose_opencl,dilation_opencl,hwdownload,format=yuv420p -f md5 -",
      " ");
  const Finished native = run_command(command);
  ASSERT_THAT(native.out, says("MD5="));
  EXPECT_THAT(expect_clean(command).err, says(native.out));
}

TEST_F(OpenclCheck, ViennaClsMatricesShowTheirExtentInsideTheirPadding) {
  const auto shape_of = [](const Report& report, int index) {
    const Report& buffer = report["buffers"][index];
    return fmt::format("{} {} {}", buffer["width"].dump(), buffer["height"].dump(), buffer["pitch"].dump());
  };
  const Finished captured = run_command(
      {BUFSCOPE_CLI, "capture", "--json", "-o", scratch / "c.bufscope", "--", BUFSCOPE_VIENNACL, "77", "200", "30"});
  for (const Report& report :
       {expect_clean({BUFSCOPE_VIENNACL, "77", "200", "30"}).report, Report::parse(captured.out)}) {
    std::set<std::string> shapes;
    for (int i = 0; i < std::ssize(report["buffers"]); ++i) shapes.insert(shape_of(report, i));
    EXPECT_THAT(shapes, testing::IsSupersetOf({"200 77 1024", "200 30 1024"}));
  }
}

TEST_F(OpenclCheck, BlasSizesGiveMatricesTheirExtent) {
  const Checked result = check(R"(
k = build("kernel void k(int m, int n, int k, global float* A, int lda, global float* B, int ldb, global float* C, int ldc) { *C = *A + *B; }").k
matrix = lambda ld, count: (up(np.zeros(ld * count, np.float32)), np.int32(ld))
k(queue, (1,), None, *np.int32([20, 30, 10]), *matrix(32, 10), *matrix(32, 10), *matrix(24, 30)))");
  std::vector<std::string> shapes;
  for (const Report& buffer : result.report["buffers"])
    shapes.push_back(buffer["width"].dump() + "x" + buffer["height"].dump());
  EXPECT_THAT(shapes, testing::ElementsAre("20x10", "30x10", "20x30"));
}

}  // namespace
}  // namespace bufscope::test
