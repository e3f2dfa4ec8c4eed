// Users' CUDA files, up to the launch.
#include "core/device/cuda/own_kernel.hpp"

#include "core/device/cuda/cuda.hpp"
#include "tests/cuda/toolkit.hpp"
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
    return cuda::build_own({scratch / name, text, options, kernel}, cuda::nvrtc_targets().front(), cuda::Code::ptx);
  }

  Scratch scratch;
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
  EXPECT_EQ(run("ptr_step_sz")->launches().at(0).kernel, "demo::set<float>");
  EXPECT_THAT(error_of([&] { run("ptr_step"); }), says("Image<float> to", "24 B", "16 B"));
}

}  // namespace
}  // namespace bufscope::test
