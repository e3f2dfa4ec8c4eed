// Every built-in kernel against the host reference.
#include "core/selftest/kernel_case.hpp"
#include "tests/device/on_each_device.hpp"

namespace bufscope::test {
namespace {

class Kernels : public OnEachDevice {
 protected:
  void check(const Builtin& builtin, const Variant& variant, const KernelSetting& setting) {
    const KernelCase one{builtin, variant, setting};
    EXPECT_EQ(one.fault_in(*run_experiment_text(one.experiment())), "") << one.experiment();
  }

  void check_all(const KernelSetting& setting) {
    if (setting.type.scalar == Scalar::f64 && !device().info().has_f64) return;
    for (const Builtin& builtin : builtins()) {
      for (const Variant& variant : builtin.variants) check(builtin, variant, setting);
    }
  }
};

TEST_P(Kernels, MatchTheReferenceForEveryType) {
  for (const Scalar scalar : all_scalars) check_all({.type = {scalar, 1}});
}

TEST_P(Kernels, MatchInViewsAtMisalignedPitches) {
  for (const char* type : {"u8x3", "i16x2", "f16", "f32x12", "i64", "f64x2"}) {
    check_all({.type = parse_element_type(type), .extent = Extent<2>(33, 67), .pitch = "pad:1", .in_views = true});
  }
}

TEST_P(Kernels, MatchAtAwkwardSizes) {
  for (const Extent<2> extent :
       {Extent<2>(1, 1), Extent<2>(1, 300), Extent<2>(300, 1), Extent<2>(32, 64), Extent<2>(31, 97)}) {
    check_all({.type = {Scalar::f32, 1}, .extent = extent, .pitch = "tight", .predicated = false});
    check_all({.type = {Scalar::f32, 1}, .extent = extent, .pitch = "align:512", .in_views = true});
  }
}

TEST_P(Kernels, MatchWhereThreadsTakeWholeSpans) {
  for (const char* type : {"f32", "u8x3"})
    check_all({.type = parse_element_type(type), .extent = Extent<2>(70, 650), .pitch = "pad:8"});
  const Builtin& axpy = find_builtin("axpy");
  for (const char* type : {"u8", "f16", "i32x2", "f32x4"})
    check(axpy, axpy.variant("wide"),
          {.type = parse_element_type(type), .extent = Extent<2>(52, 1100), .extra_fields = R"(, "block": [40, 3])"});
}

TEST_P(Kernels, SumIntoWiderTypes) {
  for (const auto& [in, out] : {std::pair(Scalar::u8, Scalar::u32),
                                {Scalar::i8, Scalar::i64},
                                {Scalar::i16, Scalar::f32},
                                {Scalar::f16, Scalar::f32}}) {
    for (const char* name : {"row_sum", "column_sum"})
      check(find_builtin(name), find_builtin(name).variant("simple"), {.type = {in, 2}, .sum_scalar = out});
  }
}

TEST_P(Kernels, TakeAnyBlock) {
  const Builtin& blur = find_builtin("blur");
  check(blur, blur.variant("simple"), {.type = {Scalar::u8, 1}, .extra_fields = R"(, "block": [7, 3])"});
  check(blur, blur.variant("simple"),
        {.type = {Scalar::u8, 1}, .extra_fields = R"(, "block": [1, 64], "grid": [50, 2])"});
}

TEST_P(Kernels, CoverMoreRowsThanAGridHasBlocks) {
  const Builtin& copy = find_builtin("copy");
  check(copy, copy.variant("simple"),
        {.type = {Scalar::u8, 1},
         .extent = Extent<2>(70'001, 1),
         .pitch = "tight",
         .extra_fields = R"(, "block": [1, 1])"});
}

TEST_P(Kernels, TheReferenceTellsAWrongResult) {
  const KernelSetting setting{.type = {Scalar::u8, 1}};
  const KernelCase copy{find_builtin("copy"), find_builtin("copy").variant("simple"), setting};
  const KernelCase blur{find_builtin("blur"), find_builtin("blur").variant("simple"), setting};
  EXPECT_THAT(blur.fault_in(*run_experiment_text(copy.experiment())), says("of dst_all", "the reference has"));
}

BUFSCOPE_ON_EACH_DEVICE(Kernels);

}  // namespace
}  // namespace bufscope::test
