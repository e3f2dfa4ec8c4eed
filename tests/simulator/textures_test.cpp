// Textures, surfaces and images in the lab.
#include "tests/cuda/toolkit.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"
#include "tests/support/scratch.hpp"

namespace bufscope::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Textures : public NeedsToolkit {
 protected:
  /// `values` are fetches from `t`, with commas between them. `buffer` has the keys of src.
  SharedRecording fetch(const std::string& values, const std::string& term,
                        const std::string& buffer = R"("width": 4, "height": 2, "type": "f32")") {
    scratch.write("k.cu", "__global__ void k(cudaTextureObject_t t, float* out) {\n const float all[] = {" + values +
                              "}; for (float one : all) *out++ = one; }");
    return run_steps(
        simulator(),
        fmt::format(
            R"({{"allocate": "src", "fill": "ramp", {}}}, {{"allocate": "out", "width": 4, "height": 1, "type": "f32", "fill": 0}},
      {{"launch": "k", "source": "k.cu", "args": ["{}", "out"], "block": [1], "grid": [1]}})",
            buffer, term),
        scratch.path());
  }

  template <class... Arguments>
  std::vector<double> fetched(const Arguments&... arguments) {
    const SharedRecording recording = fetch(arguments...);
    EXPECT_THAT(errors_of(*recording), IsEmpty());
    return values_of(*recording, "out");
  }

  Scratch scratch;
};

TEST_F(Textures, EachAddressModeHasItsFormula) {
  const std::string around =
      "tex2D<float>(t, -0.3f, 0.2f), tex2D<float>(t, 0.3f, 0.2f), tex2D<float>(t, 1.1f, 0.2f), tex2D<float>(t, 0.8f, "
      "1.2f)";
  const auto with = [&](const std::string& mode) {
    return fetched(around, "src.texture(coordinates = normalized, address = " + mode + ")");
  };
  EXPECT_THAT(with("clamp"), ElementsAre(0, 1, 3, 7));
  EXPECT_THAT(with("wrap"), ElementsAre(2, 1, 0, 3));
  EXPECT_THAT(with("mirror"), ElementsAre(1, 1, 3, 7));
  EXPECT_THAT(with("border, border = -1"), ElementsAre(-1, 1, -1, -1));
  EXPECT_THAT(with("wrap clamp"), ElementsAre(2, 1, 0, 7));
}

TEST_F(Textures, ALinearFiltersWeightsHaveEightBits) {
  EXPECT_THAT(
      fetched(
          "tex2D<float>(t, 1, 1), tex2D<float>(t, 0.6f, 0.5f), tex2D<float>(t, 0, 0), tex2Dgather<float4>(t, 1, 1).x",
          "src.texture(filter = linear)"),
      ElementsAre(2.5, 26.0 / 256, 0, 4));
  EXPECT_THAT(fetched("tex2D<float>(t, 3, 0) * 255", "src.texture(read = normalized)",
                      R"("width": 4, "height": 2, "type": "u8")"),
              ElementsAre(3, 0, 0, 0));
}

TEST_F(Textures, VolumesLayersAndCubesChooseTheirSlices) {
  const std::string six = R"("width": 2, "height": 2, "depth": 6, "slice_pitch": "rows:3", "type": "f32")";
  EXPECT_THAT(
      fetched("tex3D<float>(t, 0.5f, 0.5f, 1), tex3D<float>(t, 1.5f, 1.5f, 99)", "src.texture(filter = linear)", six),
      ElementsAre(2, 23, 0, 0));
  EXPECT_THAT(fetched("tex2DLayered<float>(t, 1, 0, 2), tex2DLayered<float>(t, 0, 0, 9)",
                      "src.texture(shape = 2d-layers)", six),
              ElementsAre(9, 20, 0, 0));
  // On the face +x, s is −z and t is −y; on −y they are x and −z; on −z they are −x and −y.
  EXPECT_THAT(fetched("texCubemap<float>(t, 1, 0.5f, -0.5f), texCubemap<float>(t, -0.5f, -1, -0.5f), "
                      "texCubemap<float>(t, 0.5f, 0.5f, -1)",
                      "src.texture(shape = cube)", six),
              ElementsAre(1, 14, 20, 0));
  EXPECT_THAT(fetched("tex1DLayered<float>(t, 2, 1)", "src.texture(shape = 1d-layers)"), ElementsAre(6, 0, 0, 0));
}

TEST_F(Textures, OneThatIsWiderThanItsRowsReadsPadding) {
  const SharedRecording recording = fetch("tex2D<float>(t, 5, 1)", "src.texture(width = src.stride)");
  ASSERT_THAT(errors_of(*recording), ElementsAre("padding-read src"));
  EXPECT_EQ(recording->findings[0].first, (RowByte{1, 20}));
  EXPECT_EQ(recording->findings[0].at.line, 2);
  EXPECT_THAT(recording->findings[0].hint, says("128 texels wide", "only 4"));
}

TEST_F(Textures, ThoseThatCannotBeAreRefusedWithTheRule) {
  const auto refusal = [&](const char* term, const char* keys = R"("type": "f32")") {
    return error_of([&] { fetch("tex2D<float>(t, 0, 0)", term, std::string(R"("width": 5, "height": 2, )") + keys); });
  };
  EXPECT_THAT(refusal("src", R"("type": "f32", "pitch": "tight")"), says("20 B", "32 B", "memory = array"));
  EXPECT_THAT(refusal("src", R"("type": "u8x3")"), says("1, 2 or 4 channels"));
  EXPECT_THAT(refusal("src.texture(filter = linear)", R"("type": "u8")"), says("linear filter", "u8"));
  EXPECT_THAT(refusal("src.texture(address = wrap)"), says("coordinates = normalized"));
  EXPECT_THAT(refusal("src.texture(filter = cubic)"), says("filter", "cubic", "point, linear"));
  EXPECT_THAT(refusal("src.texture(height = 60000)"), says("far past"));
}

TEST(Images, TheSimulatorAgreesWithPoclInEveryMode) {
  const Scratch scratch;
  scratch.write(
      "k.cl",
      R"(kernel void k(read_only image2d_t flat, read_only image3d_t deep, sampler_t s, float scale, write_only image2d_t out) {
    const int2 at = (int2)(get_global_id(0), get_global_id(1));
    const float2 place = (convert_float2(at) * 0.093f - 0.7f) * scale;
    write_imagef(out, at, read_imagef(flat, s, place) + read_imagef(deep, s, (float4)(place, place.x, 0)) + get_image_depth(deep));
  })");
  for (const std::string filter : {"point", "linear"}) {
    for (const std::string mode : {"clamp", "border", "clamp, coordinates = normalized",
                                   "wrap, coordinates = normalized", "mirror, coordinates = normalized"}) {
      const std::string steps =
          fmt::format(R"j({{"allocate": "flat", "width": 7, "height": 5, "type": "u8x4", "fill": "random"}},
        {{"allocate": "deep", "like": "flat", "depth": 3, "type": "f32x4", "fill": "random"}}, {{"allocate": "out", "width": 32, "height": 32, "type": "f32x4"}},
        {{"launch": "k", "source": "k.cl", "args": ["flat", "deep", "sampler(filter = {}, address = {})", {}, "out"], "global": [32, 32], "must_write": ["out"]}})j",
                      filter, mode, mode.ends_with("normalized") ? 1 : 6);
      const SharedRecording simulated = run_steps(simulator(), steps, scratch.path());
      const SharedRecording real = run_steps(opencl(), steps, scratch.path(), {.samples = 0});
      EXPECT_THAT(errors_of(*simulated), IsEmpty());
      EXPECT_THAT(errors_of(*real), IsEmpty());
      EXPECT_THAT(values_of(*simulated, "out"), testing::Pointwise(testing::DoubleNear(1e-4), values_of(*real, "out")))
          << filter << ' ' << mode;
    }
  }
}

TEST(Images, AWriteBeyondTheEdgeIsFound) {
  const Scratch scratch;
  scratch.write("k.cl",
                "kernel void k(write_only image2d_t out) {\n write_imageui(out, (int2)(get_global_id(0), "
                "get_global_id(1)), 1); }");
  const SharedRecording recording = run_steps(
      simulator(),
      R"({"allocate": "out", "width": 30, "height": 8, "type": "u32"}, {"launch": "k", "source": "k.cl", "args": ["out"]})",
      scratch.path());
  ASSERT_EQ(errors_of(*recording).size(), 1);
  EXPECT_EQ(recording->findings[0].kind, FindingKind::out_of_bounds_write);
  EXPECT_THAT(recording->findings[0].message, says("texel (30, 0)", "30 × 8", "k.cl:2"));
}

}  // namespace
}  // namespace bufscope::test
