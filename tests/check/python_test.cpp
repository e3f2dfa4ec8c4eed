// Python scripts on CUDA.
#include "tests/check/checking.hpp"

namespace bufscope::test {
namespace {

class PythonCheck : public Check {
 protected:
  /// `script` starts with a line break, so that its first line is line 2.
  Checked check_script(const std::string& imports, const std::string& script) {
    const Path path = scratch.write("main.py", "import numpy as np; " + imports + script);
    const std::string folders = fmt::format("PATH={}:/usr/bin:/bin", BUFSCOPE_CUDA_BIN);
    return run_check({"--", "env", folders, BUFSCOPE_CUDA_PYTHON, path});
  }

  Checked numba(const std::string& script) { return check_script("from numba import cuda, float32", script); }
};

TEST_F(PythonCheck, NumbasFindingsNameTheScriptsLinesAndArrays) {
  const Checked result = numba(R"(
@cuda.jit
def number(cells, rows, columns):
    x, y = cuda.grid(2)
    if x < columns and y < rows:
        cells[y, x] = 1
plain = cuda.to_device(np.zeros((20, 48), np.int32))
number[(3, 2), (16, 16)](plain, 21, 48)
number[(3, 2), (16, 16)](plain[2:10, :30], 8, 31)
padded = cuda.device_array((20, 40), np.int32, strides=(192, 4))
number[(3, 2), (16, 16)](padded, 19, 42))");
  ASSERT_EQ(result.verdict(),
            "out-of-bounds-write buffer1 @8, outside-view-write buffer1 @9, padding-write buffer2 @11")
      << result.err;
  EXPECT_EQ(result.finding(0)["line"], 6);
  EXPECT_EQ(result.finding(1)["bytes"], 8 * 4);
  EXPECT_EQ(result.finding(2)["bytes"], 19 * 8);
  EXPECT_THAT(result.words(0), says("plain", "main.py:6"));
  const Report& padded = result.report["buffers"][1];
  EXPECT_EQ((Report{padded["width"], padded["height"], padded["type"], padded["pitch"]}), (Report{40, 20, "i32", 192}));
  EXPECT_EQ(result.report["launches"][0]["kernel"], "number");
  EXPECT_EQ(result.report["launches"][0]["args"][5]["name"], "cells.shape[0]");
}

TEST_F(PythonCheck, AShiftedIndexIsNotLaidToTheGrid) {
  const Checked result = numba(R"(
@cuda.jit
def shift(source, target, down, right):
    x, y = cuda.grid(2)
    if x < 48 and y < 20:
        target[y + down, x] = source[y, x + right]
a = cuda.to_device(np.zeros((20, 48), np.int32)); b = cuda.to_device(np.zeros((20, 48), np.int32))
shift[(3, 2), (16, 16)](a, b, 1, 0)
shift[(3, 2), (16, 16)](a, b, 0, 1))");
  ASSERT_EQ(result.verdict(), "out-of-bounds-write buffer2 @8, out-of-bounds-read buffer1 @9") << result.err;
  EXPECT_THAT(result.finding(0)["hint"].get<std::string>(), says("written one row too late", "960 elements"));
  EXPECT_THAT(result.finding(1)["hint"].get<std::string>(), says("read one place too late"));
}

TEST_F(PythonCheck, OrdinaryNumbaRunsRight) {
  const Checked result = numba(R"(
import math
@cuda.jit(device=True)
def root(x): return math.sqrt(x)
@cuda.jit(cache=True)
def total(values, out):
    tile = cuda.shared.array(64, float32); t = cuda.threadIdx.x
    tile[t] = root(values[cuda.grid(1)]); cuda.syncthreads()
    cuda.atomic.add(out, 0, tile[63 - t])
out = np.zeros(1, np.float32); total[2, 64](np.full(128, 4, np.float32), out); assert out[0] == 256
@cuda.jit
def shift(a):
    mine = a[(cuda.grid(1) + 32) % 64]; cuda.cg.this_grid().sync(); a[cuda.grid(1)] = mine
stream = cuda.stream(); a = cuda.to_device(np.arange(64), stream); shift[2, 32, stream](a)
assert a.copy_to_host(stream=stream)[0] == 32
assert cuda.reduce(lambda x, y: x + y)(np.arange(300.0)) == 44850
@cuda.jit
def pairs(a, sizes): a[0, 1] = sizes[0] + sizes[1]
m = cuda.managed_array((2, 2), np.int64); pairs[1, 1](m, (3, 4)); cuda.synchronize(); assert m[0, 1] == 7)");
  EXPECT_EQ(result.status, 0) << result.err << result.verdict();
}

TEST_F(PythonCheck, CudaCoreRunsWithTheScriptsLines) {
  const Checked result = check_script("from cuda.core import *", R"(
device = Device(); device.set_current(); stream = device.create_stream()
code = """
extern "C" __global__ void fill(int* a) { a[threadIdx.x] = 1; }"""
kernel = Program(code, "c++", ProgramOptions(arch=f"sm_{device.arch}")).compile("cubin").get_kernel("fill")
buffer = device.allocate(128, stream=stream)
launch(stream, LaunchConfig(grid=1, block=33), kernel, buffer)
stream.sync(); buffer.close(stream))");
  ASSERT_THAT(result.verdict(), testing::StartsWith("out-of-bounds-write buffer1 @7")) << result.err;
  EXPECT_EQ(result.report["program"]["status"], 0) << result.err;
  EXPECT_THAT(result.words(0), says("main.py:4"));
}

TEST_F(PythonCheck, PyCudaRunsWithItsArraysShapes) {
  const Checked result = check_script("import pycuda.autoinit, pycuda.gpuarray as gpu, pycuda.compiler", R"(
module = pycuda.compiler.SourceModule("""
__global__ void fill(float* a) { a[threadIdx.y * 6 + threadIdx.x] = 2; }""")
a = gpu.zeros((4, 6), np.float32)
module.get_function("fill")(a, block=(6, 5, 1))
assert gpu.sum(a * 2).get() == 96)");
  ASSERT_THAT(result.verdict(), testing::StartsWith("out-of-bounds-write buffer1 @5")) << result.err;
  EXPECT_EQ(result.report["program"]["status"], 0) << result.err;
  EXPECT_THAT(result.words(0), says("main.py:3", "row 4"));
}

// A library in CuPy's folder that asks for an undocumented table stands in for it.
TEST_F(PythonCheck, AFrameworkWithNvidiasRuntimeIsToldWhatWorks) {
  const Path library = scratch / "cupy_backends" / "runtime.so";
  std::filesystem::create_directory(library.parent_path());
  const Path source =
      scratch.write("runtime.c", "int cuGetExportTable(void); int start(void) { return cuGetExportTable() + 1; }");
  ASSERT_EQ(run_command({"cc", "-shared", "-fPIC", source, "-o", library}).status, 0);
  const Checked result = check_script(
      "import ctypes",
      fmt::format("\nctypes.CDLL('libcuda.so.1', ctypes.RTLD_GLOBAL); ctypes.CDLL('{}').start()", library.string()));
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.err, says("CuPy", "NVIDIA's own runtime", "Numba"));
}

}  // namespace
}  // namespace bufscope::test
