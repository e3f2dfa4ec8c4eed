// Every built-in kernel against the host reference. Whole footprints are compared, so a write to an element that is
// off, to the parent of a view, to padding or to a guard shows as a difference too.
#include "core/geometry/scalar_value.hpp"
#include "core/kernels/catalogue.hpp"
#include "tests/device/on_each_device.hpp"
#include "tests/device/reference.hpp"

namespace bufscope::test {
namespace {

struct Setting {
  ElementType type;
  Extent<2> extent{37, 45};
  std::string pitch = "native";
  bool in_views = false;
  bool predicated = true;
  std::optional<Scalar> sum_scalar;
  std::string extra_fields;
};

// Row 2 and column 3 are off throughout, so that the sums must leave their outputs alone.
// From row 48 on, long stretches are on, which the tuned kernels take in one piece.
constexpr const char* predicate = "(y >= 48 ? x != 300 + y : (x * 7 + y * 3) % 5 < 3) && y != 2 && x != 3";
bool host_predicate(Int64 y, Int64 x) { return (y >= 48 ? x != 300 + y : (x * 7 + y * 3) % 5 < 3) && y != 2 && x != 3; }

/// Two steps: the buffer `name`, as a view of all or of the inside of an allocation.
std::string buffer_steps(const char* name, Extent<2> extent, ElementType type, const Setting& setting) {
  const Index<2> origin = setting.in_views ? Index<2>(2, 3) : Index<2>();
  const Extent<2> whole = extent + origin + origin;
  return fmt::format(
      R"({{"allocate": "{0}_all", "width": {1}, "height": {2}, "type": "{3}", "pitch": "{4}", "fill": "random"}},
                        {{"view": "{0}", "of": "{0}_all", "x": {5}, "y": {6}, "width": {7}, "height": {8}}},)",
      name, whole[1], whole[0], name_of(type), setting.pitch, origin[1], origin[0], extent[1], extent[0]);
}

struct Copy {
  Copy(const Recording& recording, const char* name, StepNumber step) : layout(*recording.find_buffer(name)->layout) {
    const RecordedObject& allocation = recording.object(recording.find_buffer(name)->allocation);
    front_bytes = allocation.footprint.front_bytes;
    bytes.resize(allocation.footprint.total_bytes());
    recording.reader(allocation.snapshot_after(step)->contents).read(0, bytes);
  }
  HostBuffer buffer() { return {&bytes[front_bytes], layout}; }

  Layout layout;
  Int64 front_bytes;
  Bytes bytes;
};

/// OpenCL lets a division be 2.5 units in the last place off. Takes over what lies within 3.
void forgive_division(const HostBuffer& expected, const HostBuffer& got) {
  const ElementType type = expected.layout.type;
  for (Int64 i = 0; i < expected.layout.extent.size() * type.channels; ++i) {
    const Int64 element = i / type.channels;
    const auto at = [&](const HostBuffer& buffer) {
      return buffer.at(element / got.layout.width(), element % got.layout.width(), static_cast<int>(i % type.channels));
    };
    std::array<Int64, 2> bits{};
    std::memcpy(&bits[0], at(expected), type.scalar_bytes());
    std::memcpy(&bits[1], at(got), type.scalar_bytes());
    if (std::abs(bits[0] - bits[1]) <= 3) std::memcpy(at(expected), at(got), type.scalar_bytes());
  }
}

class Kernels : public OnEachDevice {
 protected:
  void check(const Builtin& builtin, const Variant& variant, const Setting& setting) {
    const Scalar scalar = setting.type.scalar;
    const Number value = is_integer(scalar) ? 77 : 0.375L;
    const ElementType out_type{builtin.sums() ? setting.sum_scalar.value_or(scalar) : scalar, setting.type.channels};
    const std::string steps =
        buffer_steps("src", setting.extent, setting.type, setting) +
        buffer_steps("dst", builtin.output_extent(setting.extent), out_type, setting) +
        fmt::format(R"({{"launch": "{}", "variant": "{}", "args": [{}"dst"{}], "predicate": {} {}}})", builtin.name,
                    variant.name, builtin.buffers.size() > 1 ? R"("src", )" : "",
                    builtin.number.empty() ? "" : ", " + format_number(value),
                    setting.predicated ? fmt::format("\"{}\"", predicate) : "null", setting.extra_fields);
    SCOPED_TRACE(steps);
    const SharedRecording recording = run(steps);
    Copy src(*recording, "src", 4);
    Copy expected(*recording, "dst", 4);
    Copy got(*recording, "dst", 5);
    run_reference(builtin.name, src.buffer(), expected.buffer(), value,
                  [&](Int64 y, Int64 x) { return !setting.predicated || host_predicate(y, x); });
    if (builtin.name == "blur" && !is_integer(scalar)) forgive_division(expected.buffer(), got.buffer());
    const auto difference = std::ranges::mismatch(expected.bytes, got.bytes).in1 - expected.bytes.begin();
    EXPECT_EQ(difference, std::ssize(expected.bytes)) << "first difference at offset " << difference - got.front_bytes;
    EXPECT_TRUE(src.bytes == Copy(*recording, "src", 5).bytes);
    EXPECT_THAT(errors_of(*recording), testing::IsEmpty());
  }

  void check_all(const Setting& setting) {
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

BUFSCOPE_ON_EACH_DEVICE(Kernels);

}  // namespace
}  // namespace bufscope::test
