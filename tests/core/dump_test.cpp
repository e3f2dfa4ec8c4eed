#include "core/dumps/dump.hpp"

#include <bufscope/cl_handle.hpp>
#include <bufscope/dev_ptr.hpp>

#include "core/arrays/statistics.hpp"
#include "core/dumps/name_hints.hpp"
#include "tests/support/dump_set.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"
#include "tests/support/scratch.hpp"

// It must follow OpenCL's header.
#include <bufscope/dump.hpp>
#include <numeric>

namespace bufscope::test {
namespace {

Bytes all_of(ArrayFile& array) {
  Bytes bytes(array.shape().extent.size() * array.shape().type.size_bytes());
  array.read(0, bytes);
  return bytes;
}

class Dumps : public testing::Test {
 protected:
  /// Byte i is i modulo 251.
  Path counting(const std::string& name, Int64 size) {
    std::string text(size, ' ');
    for (Int64 i = 0; i < size; ++i) text[i] = static_cast<char>(i % 251);
    return scratch.write(name, text);
  }

  Scratch scratch;
};

TEST_F(Dumps, HaveFramesLeftoversAndALastRowWithoutPadding) {
  const DumpRequest request{.type = ElementType{Scalar::u8, 3},
                            .width = 720,
                            .height = 480,
                            .pitch_bytes = 2176,
                            .offset_bytes = 7,
                            .frame = 1};
  constexpr Int64 frame = 2176 * 480;
  const Dump dump = open_dump(counting("a", 7 + 2 * frame - 16), request);
  EXPECT_EQ(dump.geometry.frames, 2);
  EXPECT_EQ(dump.geometry.leftover_bytes, 0);
  EXPECT_EQ(all_of(*dump.buffers[0].elements()).back(), std::byte((7 + 2 * frame - 17) % 251));
  EXPECT_EQ(open_dump(counting("a", 7 + 2 * frame + 5), request).geometry.leftover_bytes, 5);
  EXPECT_THAT(error_of([&] { return open_dump(counting("a", 7 + 2 * frame - 17), request); }),
              says("no frame 1", "1 frame"));
}

TEST_F(Dumps, AMisfitNamesBothSizesAndWhatFits) {
  const Path path = counting("a", 10'000);
  const auto misfit = [&](Int64 width, Int64 pitch) {
    return error_of([&] {
      return open_dump(path, {.type = ElementType{Scalar::u16}, .width = width, .height = 100, .pitch_bytes = pitch});
    });
  };
  EXPECT_THAT(misfit(40, 128), says("needs 12752 B", "has 10000 B", "height 78", "pitch 100"));
  EXPECT_THAT(misfit(64, 128), says("width 50 without padding"));
  EXPECT_THAT(misfit(65, 128), says("128 B is less than a row"));
  EXPECT_THAT(error_of([&] { return open_dump(counting("b", 0)); }), says("empty"));
}

TEST_F(Dumps, BigEndianHoldsAtAnOddPitchAndInAnyRange) {
  const Dump dump = open_dump(
      counting("a", 100),
      {.type = ElementType{Scalar::u32}, .big_endian = true, .width = 2, .pitch_bytes = 11, .offset_bytes = 1});
  EXPECT_EQ(load<std::uint32_t>(&all_of(*dump.buffers[0].elements())[12]), 0x10111213U);
  Bytes part(7);
  dump.buffers[0].open()(6, part);
  EXPECT_THAT(part, testing::ElementsAre(std::byte{6}, std::byte{5}, std::byte{9}, std::byte{10}, std::byte{11},
                                         std::byte{15}, std::byte{14}));
}

TEST_F(Dumps, PlanesFollowPaddedRowsOrTheirOwnPlaces) {
  const Dump dump = open_dump(counting("cam 1920x1080 pitch=2304.NV12", 2304 * 1088 * 3 / 2));
  EXPECT_EQ(dump.geometry.planes.at(1).layout, (Layout{2304 * 1088, Extent<2>(540, 960), {Scalar::u8, 2}, 2304}));
  EXPECT_EQ(dump.geometry.leftover_bytes, 0);
  const Dump own = open_dump(counting("a", 400), {.format = find_pixel_format("i420"),
                                                  .width = 5,
                                                  .height = 3,
                                                  .pitch_bytes = 8,
                                                  .plane_pitches = {{1, 16}},
                                                  .plane_offsets = {{1, 100}}});
  EXPECT_EQ(own.geometry.planes.at(1).layout, (Layout{100, Extent<2>(2, 3), {Scalar::u8}, 16}));
  EXPECT_EQ(own.geometry.planes.at(2).layout, (Layout{132, Extent<2>(2, 3), {Scalar::u8}, 4}));
}

TEST_F(Dumps, NamesGiveHintsThatMustFit) {
  EXPECT_EQ(hints_in("Depth_uint16BE_stride-1536.bin"),
            (DumpRequest{.type = ElementType{Scalar::u16}, .big_endian = true, .pitch_bytes = 1536}));
  EXPECT_EQ(hints_in("frame720x480_u8x3.raw"),
            (DumpRequest{.type = ElementType{Scalar::u8, 3}, .width = 720, .height = 480}));
  EXPECT_EQ(hints_in("h264_w64_h32.yuv").format, find_pixel_format("i420"));
  EXPECT_EQ(hints_in("a_444x422_yuv422p.yuv").format, nullptr);
  EXPECT_EQ(hints_in("a_444x422_1080p.yuv").format, find_pixel_format("i420"));
  EXPECT_EQ(hints_in("out_h264.bin"), DumpRequest{});
  EXPECT_THAT(open_dump(counting("a_640x480_f32.raw", 4000)).basis, says("name was passed over", "1228800"));
}

TEST_F(Dumps, PitchAndWidthAreGuessedForSeededFields) {
  DumpMaker maker(7, {});
  std::vector<std::string> missed;
  for (int i = 0; i < 40; ++i) {
    const MadeDump made = maker.next(600);
    save_bytes(scratch / "a", made.bytes);
    if (open_dump(scratch / "a", {.type = made.layout.type}).geometry.planes[0].layout != made.layout)
      missed.push_back(made.description);
  }
  EXPECT_THAT(missed, testing::SizeIs(testing::Le(2U)));
}

TEST_F(Dumps, APaddedRampIsGuessedWithItsType) {
  std::vector<float> values(1024 * 75);
  for (int i = 0; i < 1000 * 75; ++i) values[i / 1000 * 1024 + i % 1000] = static_cast<float>(i);
  save_bytes(scratch / "a", std::as_bytes(std::span(values)));
  EXPECT_EQ(open_dump(scratch / "a").geometry.planes[0].layout, (Layout{0, Extent<2>(75, 1000), {Scalar::f32}, 4096}));
}

TEST_F(Dumps, ASizeAloneIsEnough) {
  const std::vector<float> values = [] {
    std::vector<float> ramp(64 * 40);
    std::iota(ramp.begin(), ramp.end(), 0.5F);
    return ramp;
  }();
  save_bytes(scratch / "a_64x40.raw", std::as_bytes(std::span(values)));
  EXPECT_EQ(open_dump(scratch / "a_64x40.raw").geometry.planes[0].layout,
            (Layout{0, Extent<2>(40, 64), {Scalar::f32}, 256}));
}

TEST_F(Dumps, NoiseAndConstantsSayThatTheyCannotTell) {
  std::mt19937 random(3);
  for (const Int64 size : {1, 5, 97, 4096, 307'200, 1'000'003}) {
    Bytes bytes(size, std::byte{7});
    for (const bool noise : {false, true}) {
      if (noise) std::ranges::generate(bytes, [&] { return static_cast<std::byte>(random()); });
      save_bytes(scratch / "a", bytes);
      const Dump dump = open_dump(scratch / "a");
      EXPECT_TRUE(dump.in_doubt) << size << " " << noise;
      EXPECT_THAT(dump.basis, says("do not tell"));
    }
  }
}

TEST_F(Dumps, AFileThatShrinksIsAnError) {
  write_npy(scratch / "a.npy", Extent<2>(100, 100), {Scalar::u8}, std::vector<std::uint8_t>(10'000));
  const Dump dump = open_dump(scratch / "a.npy");
  const std::unique_ptr<ArrayFile> elements = dump.buffers[0].elements();
  std::filesystem::resize_file(scratch / "a.npy", 200);
  EXPECT_THAT(error_of([&] { return all_of(*elements); }), says("truncated"));
}

TEST_F(Dumps, RawFilesFillAndAreComparedWith) {
  counting("padded", 3 * 16);
  counting("tight", 3 * 5);
  const SharedRecording recording = run_steps(opencl(), R"(
    {"allocate": "a", "width": 5, "height": 3, "type": "u8", "pitch": 16, "fill": {"file": "padded"}},
    {"allocate": "b", "like": "a", "fill": {"file": "tight"}},
    {"allocate": "c", "like": "a", "fill": {"file": "padded"}, "file_pitch": 7, "file_offset": 2},
    {"compare": "b", "with": {"file": "tight"}})",
                                              scratch.path());
  EXPECT_EQ(values_of(*recording, "a").back(), 36);
  EXPECT_EQ(values_of(*recording, "b").back(), 14);
  EXPECT_EQ(values_of(*recording, "c").back(), 20);
  EXPECT_THAT(errors_of(*recording), testing::IsEmpty());
}

TEST_F(Dumps, OneOddByteDoesNotOutweighWholeTightFrames) {
  for (const std::size_t at : {4000, 8000, 9000}) {
    std::string bytes(std::size_t{3} * 64 * 48, '\0');
    bytes[at] = 7;
    EXPECT_EQ(open_dump(scratch.write("o_64x48_u8.raw", bytes)).geometry.frames, 3) << at;
  }
}

TEST_F(Dumps, AColourWordGivesWayToASizeThatFitsOneChannel) {
  counting("rgb_41x23_float32.raw", 41 * 23 * 4);
  EXPECT_EQ(describe(open_dump(scratch / "rgb_41x23_float32.raw").buffers.at(0).layout), "41 × 23 f32 · pitch 164 B");
}

TEST_F(Dumps, AFillIsReadAsItsNameSays) {
  const std::array<double, 6> values{0, 1, 2, 3, 4, 5};
  scratch.write("a_3x2_f64.raw", std::string_view(reinterpret_cast<const char*>(values.data()), sizeof values));
  const auto filled = [&](const std::string& keys) {
    return values_of(
        *run_steps(opencl(), R"({"allocate": "a", "fill": {"file": "a_3x2_f64.raw"}, )" + keys + "}", scratch.path()),
        "a");
  };
  for (const char* type : {"i64", "f32"})
    EXPECT_THAT(filled(fmt::format(R"("width": 3, "height": 2, "type": "{}")", type)),
                testing::ElementsAreArray(values));
  EXPECT_THAT(error_of([&] { filled(R"("width": 2, "height": 3, "type": "f64")"); }), says("3 × 2 f64", "2 × 3 f64"));
}

TEST_F(Dumps, StatisticsAndSearchesKeepToARegionAndAChannel) {
  constexpr float inf = std::numeric_limits<float>::infinity();
  write_npy(scratch / "a.npy", Extent<2>(2, 3), {Scalar::f32, 2},
            std::vector<float>{1, 9, NAN, 9, 0.1F, 9, -inf, 9, 5, 9, NAN, 8});
  const std::unique_ptr<ArrayFile> array = open_array(scratch / "a.npy");
  const Region all{{}, Extent<2>(2, 3)};
  const Statistics first = statistics_of(*array, all, 0);
  EXPECT_EQ(std::tuple(first.count, first.not_a_number, first.infinite, first.least, first.greatest),
            std::tuple(6, 2, 1, 0.1F, 5));
  EXPECT_EQ(std::tuple(first.histogram[0], first.histogram[11], first.histogram[63]), std::tuple(1, 1, 1));
  EXPECT_NEAR(static_cast<double>(statistics_of(*array, {Index<2>(1, 1), Extent<2>(1, 2)}).mean), 22.0 / 3, 1e-12);
  EXPECT_EQ(find_value(*array, all, {}, NAN, Index<2>(0, 1)), Index<2>(1, 2));
  EXPECT_EQ(find_value(*array, all, {}, NAN, Index<2>(1, 2)), Index<2>(0, 1));
  EXPECT_EQ(find_value(*array, all, {}, inf, {}), Index<2>(1, 0));
  EXPECT_EQ(find_value(*array, all, {}, 0.1L, {}), Index<2>(0, 2));
  EXPECT_EQ(find_value(*array, all, 0, 8, {}), std::nullopt);
}

TEST_F(Dumps, TheStandaloneHeaderSavesHostAndOpenClBuffers) {
  struct Pair {
    short x, y;
  };
  std::vector<Pair> pairs(3 * 4, {-1, 2});
  dump_host(scratch / "a", PtrStepSz<Pair>(3, 3, pairs.data(), 16));
  const Layout wanted{128, Extent<2>(3, 3), {Scalar::i16, 2}, 16};
  EXPECT_EQ(open_dump(scratch / "a").geometry.planes[0].layout, wanted);
  EXPECT_EQ(open_dump(BUFSCOPE_SOURCE_DIR "/tests/data/format-1/sample.dump").geometry.planes[0].layout, wanted);
  const auto context =
      Handle<cl_context>::adopt(clCreateContextFromType(nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr, nullptr));
  cl_device_id device = nullptr;
  clGetContextInfo(context.get(), CL_CONTEXT_DEVICES, sizeof(cl_device_id), &device, nullptr);
  const auto queue = Handle<cl_command_queue>::adopt(clCreateCommandQueue(context.get(), device, 0, nullptr));
  const auto buffer =
      Handle<cl_mem>::adopt(clCreateBuffer(context.get(), CL_MEM_COPY_HOST_PTR, 48, pairs.data(), nullptr));
  dump_opencl<Pair>(scratch / "b", queue.get(), buffer.get(), 16, 3, 3);
  EXPECT_EQ(contents_of(scratch / "b"), contents_of(scratch / "a"));
  EXPECT_THAT(
      error_of<std::runtime_error>([&] { dump_opencl<Pair>(scratch / "b", queue.get(), buffer.get(), 16, 3, 4); }),
      says("OpenCL error -30"));
  EXPECT_THAT(error_of<std::runtime_error>([&] { dump_host(scratch / "b", pairs.data(), 3, 3, 3); }),
              says("12 B", "pitch of 3 B"));
}

}  // namespace

}  // namespace bufscope::test
