// Every CUDA kernel through NVRTC and ptxas.
#include <regex>

#include "core/compilers/nvrtc.hpp"
#include "core/device/kernels/catalogue.hpp"
#include "core/device/kernels/sources.hpp"
#include "core/support/embedded.hpp"
#include "tests/cuda/toolkit.hpp"
#include "tests/support/command.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"

namespace bufscope::test {
namespace {

class Compiling : public NeedsToolkit {
 protected:
  /// The PTX, once ptxas has accepted it.
  std::string assemble(const ProgramSource& source) {
    const int target = cuda::Nvrtc::find().capabilities().front();
    std::string ptx = cuda::Nvrtc::find().compile(source, {target}).image;
    const Finished ptxas = run_command({toolkit_programs / "ptxas", fmt::format("-arch=sm_{}", target), "-o",
                                        scratch / "out.cubin", scratch.write("in.ptx", ptx)});
    EXPECT_EQ(ptxas.status, 0) << ptxas.err;
    return ptx;
  }

  Scratch scratch;
};

std::vector<Int64> parameter_sizes(const std::string& ptx, const std::string& entry) {
  const auto begin = ptx.find(".entry " + entry + "(");
  const std::string list = begin == std::string::npos ? "" : ptx.substr(begin, ptx.find(')', begin) - begin);
  const std::regex parameter(R"(\.param \.[a-z](\d+))");
  std::vector<Int64> sizes;
  for (std::sregex_iterator at(list.begin(), list.end(), parameter), end; at != end; ++at)
    sizes.push_back(std::stoi((*at)[1]) / 8);
  return sizes;
}

std::vector<Int64> sizes_of(const std::vector<KernelArgument>& arguments) {
  std::vector<Int64> sizes(arguments.size());
  std::ranges::transform(arguments, sizes.begin(), [](const KernelArgument& argument) {
    return std::holds_alternative<Bytes>(argument) ? std::ssize(std::get<Bytes>(argument)) : 8;
  });
  return sizes;
}

TEST_F(Compiling, EveryKernelAssemblesAndTakesTheArgumentsThatWePass) {
  const std::unique_ptr<DeviceMemory> any = opencl().device().allocate({0, 1, 0}, {}, nullptr);
  for (const Scalar scalar : all_scalars) {
    for (const bool aligned : {true, false}) {
      const Specialisation wanted{Language::cuda, true, {scalar, aligned ? 1 : 3}, scalar, aligned};
      SCOPED_TRACE(name_of(wanted.in));
      const std::string ptx = assemble(builtin_source(wanted));
      for (const Builtin& builtin : builtins()) {
        const auto passed =
            sizes_of(builtin_arguments(builtin, *any, {}, *any, {}, nullptr, Bytes(size_bytes(scalar))));
        for (const Variant& variant : builtin.variants)
          EXPECT_EQ(parameter_sizes(ptx, variant.entry), passed) << variant.entry;
      }
      const std::string bitmap = assemble(
          bitmap_source(wanted, "x % 3 == 0 && abs(v) > min(y, 0.5) || isnan(v) || hypot(x, y) < sqrt(width)"));
      EXPECT_EQ(parameter_sizes(bitmap, bitmap_entry), sizes_of(bitmap_arguments(*any, {}, *any)));
    }
  }
}

TEST_F(Compiling, SumsAssembleForEveryWiderOutput) {
  for (const auto& [in, out] : {std::pair(Scalar::u8, Scalar::u64),
                                {Scalar::i16, Scalar::f32},
                                {Scalar::bf16, Scalar::f32},
                                {Scalar::f16, Scalar::f64}}) {
    EXPECT_THAT(assemble(builtin_source({Language::cuda, true, {in, 1}, out, true})),
                says(".entry row_sum(", ".entry column_sum("));
  }
}

TEST_F(Compiling, MisalignedKernelsTouchTheirBuffersAByteAtATime) {
  // The wide variants test each address before they move 16 bytes, which they never do for elements of 24.
  const std::string ptx = assemble(builtin_source({Language::cuda, true, {Scalar::f64, 3}, Scalar::f64, false}));
  EXPECT_THAT(ptx, says("ld.global.u8", "st.global.u8"));
  // Only the bitmap's words are wider, and they are only read.
  EXPECT_FALSE(std::regex_search(ptx, std::regex(R"(st\.global\.(v\d|.16|.32|.64)|ld\.global\.(v\d|.16|f32|.64))")));
}

TEST_F(Compiling, WideKernelsMoveSixteenBytesAtOnce) {
  const std::string ptx = assemble(builtin_source({Language::cuda, true, {Scalar::f32}, Scalar::f32, true}));
  const auto start = ptx.find(".entry copy_wide");
  EXPECT_THAT(ptx.substr(start, ptx.find(".entry", start + 1) - start), says("ld.global.v4.", "st.global.v4."));
}

TEST_F(Compiling, TheDumpHeaderTakesGpuMatAndPtrStepSz) {
  const Finished nvcc = run_command({toolkit_programs / "nvcc", "-std=c++17", "-I", source_folder / "core/include",
                                     source_folder / "tests/cuda/dump_from_device.cu", "-o", scratch / "dump"});
  ASSERT_EQ(nvcc.status, 0) << nvcc.err;
  ASSERT_EQ(run_command({scratch / "dump", scratch / "a", scratch / "b"}).status, 0);
  EXPECT_EQ(contents_of(scratch / "a"), contents_of(scratch / "b"));
  EXPECT_THAT(run_command({BUFSCOPE_CLI, "inspect", scratch / "a", "--find", "7"}).out,
              says("2 × 2 f32x4 · pitch 48 B", "x 1, y 1"));
}

TEST_F(Compiling, AnErrorNamesThePredicate) {
  EXPECT_THAT(error_of([] { return cuda::Nvrtc::find().compile(bitmap_source({Language::cuda}, "missing_name"), {}); }),
              says("predicate(1)", "missing_name"));
}

TEST_F(Compiling, TheBuildingBlocksWorkUnderNvrtcAndNvcc) {
  const Path user = source_folder / "tests/cuda/headers_on_device.cu";
  ProgramSource source{{"user.cu", contents_of(user)}};
  for (const std::string header :
       {"portable.hpp", "extent.hpp", "dev_ptr.hpp", "glob_ptr.hpp", "predicate_vector.hpp"}) {
    source.headers.push_back({"bufscope/" + header, std::string(embedded_text(header))});
  }
  EXPECT_THAT(assemble(source), says(".entry use_all("));
  const Finished nvcc = run_command({toolkit_programs / "nvcc", "-std=c++17", "-Werror", "all-warnings", "-I",
                                     source_folder / "core/include", "-c", user, "-o", scratch / "user.o"});
  EXPECT_EQ(nvcc.status, 0) << nvcc.err;
}

}  // namespace
}  // namespace bufscope::test
