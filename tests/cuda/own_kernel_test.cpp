// Users' CUDA files, up to the launch.
#include "core/compilers/cuda_file.hpp"
#include "core/compilers/options.hpp"
#include "core/device/cuda/cuda.hpp"
#include "tests/cuda/toolkit.hpp"
#include "tests/support/command.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"
#include "tests/support/scratch.hpp"

namespace bufscope::test {
namespace {

const std::string templated = R"(
  namespace demo {
  template <class T> struct Image { T* data; size_t step; int cols, rows; };
  template <class T> __global__ void set(const T* __restrict__ from, Image<T> to, T value, bool flag) { *to.data = flag ? value : *from; }
  })";

class OwnCuda : public NeedsToolkit {
 protected:
  cuda::OwnImage build(const std::string& text, const std::string& kernel, const std::vector<std::string>& options = {},
                       const char* name = "mine.cu") {
    const OwnSource source{scratch / name, text, usable_options(options), kernel, "", argument_count};
    return cuda::is_ptx_file(name) ? cuda::read_ptx_file(source)
                                   : cuda::build_cuda_file(source, {}, cuda::Nvrtc::find());
  }

  Scratch scratch;
  std::size_t argument_count = 0;
};

TEST_F(OwnCuda, ReadsATemplatesSignature) {
  const Signature signature = build(templated, "demo::set<short>").signature;
  EXPECT_EQ(describe(signature), "demo::set<short>(const short* from, Image<short> to, short value, bool flag)");
  EXPECT_EQ(signature.parameters[0].kind, Parameter::Kind::pointer);
  EXPECT_EQ(signature.parameters[1].size_bytes, 24);
  EXPECT_EQ(signature.parameters[2].scalar, Scalar::i16);
}

TEST_F(OwnCuda, KnowsHalvesAndTextures) {
  const cuda::OwnImage built =
      build("#include <cuda_fp16.h>\nextern \"C\" __global__ void k(__half h, cudaTextureObject_t t, ELEM e) {}", "k",
            {"-DELEM=unsigned long"});
  EXPECT_EQ(built.entry, "k");
  EXPECT_EQ(built.signature.parameters.at(0).scalar, Scalar::f16);
  EXPECT_EQ(built.signature.parameters.at(1).kind, Parameter::Kind::image);
  EXPECT_EQ(built.signature.parameters.at(2).scalar, Scalar::u64);
}

TEST_F(OwnCuda, TakesAWholeProgramThroughNvcc) {
  scratch.write("my headers/size.h", "using Count = unsigned;");
  const std::string program = R"(
    #include <vector>
    #include "size.h"
    static __global__ void twice(ELEM* data, Count n) { data[n] *= 2; }
    int main() { std::vector<int> v; twice<<<1, 1>>>(nullptr, 0); })";
  const std::vector<std::string> options{"-I" + (scratch / "my headers").string(), "-DELEM=double"};
  EXPECT_EQ(describe(build(program, "twice", options).signature), "twice(double* data, Count n)");
  EXPECT_THAT(error_of([&] { build("\n__global__ void k() { missing_name; }", "k"); }),
              says("mine.cu(2)", "missing_name"));
}

TEST_F(OwnCuda, AWrongNameIsAnsweredWithTheKernels) {
  for (const std::string host_code : {"", "#include <vector>\n"})
    EXPECT_THAT(error_of([&] { build(host_code + "namespace ns { __global__ void k(int*) {} }", "typo"); }),
                testing::AllOf(says("no kernel \"typo\"", "ns::k"), testing::Not(says("/proc/"))));
}

TEST_F(OwnCuda, APtxFileGivesSizes) {
  const cuda::OwnImage built = build(templated, "demo::set<float>");
  std::vector<Int64> sizes;
  for (const Parameter& parameter : build(built.image, built.entry, {}, "mine.ptx").signature.parameters)
    sizes.push_back(parameter.size_bytes);
  EXPECT_THAT(sizes, testing::ElementsAre(8, 24, 4, 1));
}

TEST_F(OwnCuda, StructsAreCheckedAndLaunched) {
  ::setenv("BUFSCOPE_CUDA_DRIVER", stand_in_driver.c_str(), 1);
  scratch.write("mine.cu", templated);
  const std::unique_ptr<Device> device = open_cuda_device(0);
  ProgramCache programs(*device);
  const auto run = [&](const std::string& form) {
    return run_steps(programs,
                     R"({"allocate": "a", "width": 9, "height": 3, "type": "f32", "fill": 0},
      {"launch": "demo::set<float>", "source": "mine.cu", "shared": 64, "args": ["a", "a.)" +
                         form + R"(", 1.5, 1]})",
                     scratch.path());
  };
  const SharedRecording recording = run("ptr_step_sz");
  EXPECT_EQ(recording->kernel_of(recording->launches.at(0)), "demo::set<float>");
  EXPECT_THAT(error_of([&] { run("ptr_step"); }), says("Image<float> to", "24 B", "16 B"));
}

TEST_F(OwnCuda, NvrtcAloneCompilesAKernelFile) {
  // A toolkit of NVRTC alone, and no program on the PATH, so nvcc would find no g++.
  const cuda::Toolkit& real = cuda::Nvrtc::find().toolkit();
  std::filesystem::create_directories(scratch / "cuda/lib");
  for (const Path& library : {real.nvrtc, real.nvrtc_builtins})
    std::filesystem::create_symlink(library, scratch / "cuda/lib" / library.filename());
  scratch.write("k.cu", "template <class T> __global__ void k(T* a) { int unused; *a = 7; }");
  const Path file =
      scratch.write("e.json", experiment_with(R"({"allocate": "a", "width": 1, "height": 1, "type": "i32"},
    {"launch": "k<int>", "source": "k.cu", "args": ["a"], "block": [1], "must_write": ["a"]})"));

  const Finished done = run_command({"PATH=/nowhere", "CUDA_HOME=" + (scratch / "cuda").string(), BUFSCOPE_CLI, "run",
                                     file, "--device", "sim", "--json"});
  EXPECT_EQ(done.status, 0) << done.err;
  EXPECT_THAT(done.out, says(R"("compiler": "NVRTC )", "k.cu(1): warning", "unused"));
}

TEST_F(OwnCuda, SaysWhenAndWhyNvccWasUsed) {
  const cuda::OwnImage built = build("#include <vector>\n__global__ void k(int* a) { int unused; }", "k");
  EXPECT_EQ(built.compiler, "nvcc");
  EXPECT_THAT(built.log, says("NVRTC said", "vector", "mine.cu(2): warning", "unused"));
}

TEST_F(OwnCuda, FindsAKernelThatSharesItsName) {
  const std::string wrapped =
      R"(namespace a::b { template <class T, int N = 2> __global__ void k(T* __restrict__ to, int n = N) {}
    template <class T> void k(T* to, long n) { k<T><<<1, 1>>>(to, 1); } })";
  EXPECT_EQ(describe(build(wrapped, "a::b::k<float>").signature), "a::b::k<float>(float* to, int n)");
  EXPECT_EQ(describe(build("__global__ void max(float* all) {}", "max").signature), "max(float* all)");

  const std::string overloads =
      "__global__ void k(int* a) {} __global__ void k(int* a, int n) {} __global__ void k(float* a, int n) {}";
  argument_count = 1;
  EXPECT_EQ(build(overloads, "k").entry, "_Z1kPi");
  argument_count = 2;
  EXPECT_THAT(error_of([&] { build(overloads, "k"); }), says("2 kernels are called k", "k(int* a, int n)"));
  EXPECT_EQ(build(overloads, "k(float*, int)").entry, "_Z1kPfi");
}

TEST_F(OwnCuda, TakesTheOptionsOfAnOrdinaryBuild) {
  const std::vector<std::string> options{
      "-O3 -std c++17", "--expt-relaxed-constexpr",   "--extended-lambda", "-arch=sm_86",
      "-gencode",       "arch=compute_70,code=sm_70", "-Xcompiler",        "-fPIC,-Wall",
      "-use_fast_math", "-maxrregcount=64",           "-lineinfo",         "-DGONE",
      "-UGONE",         "-I/no such folder"};
  const std::string kernel = "#ifndef GONE\n__global__ void k(float* a) { *a = sinf(*a); }\n#endif\n";
  for (const auto& [start, compiler] : {std::pair("", "NVRTC"), {"#include <limits>\nint main() {}\n", "nvcc"}}) {
    const cuda::OwnImage built = build(start + kernel, "k", options);
    EXPECT_THAT(built.compiler, says(compiler));
    EXPECT_THAT(built.image, says("sin.approx"));
  }
}

TEST_F(OwnCuda, NamesTheParametersOfAKernelThatADebugBuildCannotHold) {
  const std::string text = R"(template <bool Wide> __global__ void k(int* to) {
    if (Wide) { __shared__ int wide[12000]; wide[*to] = 1; *to = wide[0]; } else { __shared__ int narrow[8000]; narrow[*to] = 1; *to = narrow[0]; } })";
  EXPECT_EQ(describe(build(text, "k<false>").signature), "k<false>(int* to)");
  scratch.write("big.cu", "__global__ void k(int* a) { __shared__ int s[13000]; s[*a] = 1; *a = s[0]; }");
  EXPECT_THAT(
      error_of([&] {
        return run_steps(
            simulator(),
            R"({"allocate": "a", "width": 1, "height": 1, "type": "i32"}, {"launch": "k", "source": "big.cu", "args": ["a"]})",
            scratch.path());
      }),
      says("52000", "49152"));
}

}  // namespace
}  // namespace bufscope::test
