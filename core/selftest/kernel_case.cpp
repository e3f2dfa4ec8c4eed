#include "core/selftest/kernel_case.hpp"

#include <algorithm>

#include "core/device/kernels/reference.hpp"

namespace bufscope {
namespace {

constexpr StepNumber launch_step = 5;

// Row 2 and column 3 are off throughout, so that the sums must leave their outputs alone.
// From row 48 on, long stretches are on, which the tuned kernels take in one piece.
constexpr const char* case_predicate = "(y >= 48 ? x != 300 + y : (x * 7 + y * 3) % 5 < 3) && y != 2 && x != 3";
bool host_predicate(Int64 y, Int64 x) { return (y >= 48 ? x != 300 + y : (x * 7 + y * 3) % 5 < 3) && y != 2 && x != 3; }

Number value_for(Scalar scalar) { return is_integer(scalar) ? 77 : 0.375L; }

/// Two steps: the buffer `name`, as a view of all or of the inside of an allocation.
std::string buffer_steps(const char* name, Extent<2> extent, ElementType type, const KernelSetting& setting) {
  const Index<2> origin = setting.in_views ? Index<2>(2, 3) : Index<2>();
  const Extent<2> whole = extent + origin + origin;
  return fmt::format(
      R"({{"allocate": "{0}_all", "width": {1}, "height": {2}, "type": "{3}", "pitch": "{4}", "fill": "random"}}, )"
      R"({{"view": "{0}", "of": "{0}_all", "x": {5}, "y": {6}, "width": {7}, "height": {8}}}, )",
      name, whole[1], whole[0], name_of(type), setting.pitch, origin[1], origin[0], extent[1], extent[0]);
}

/// A view's whole allocation after a step, with its guards.
struct AllocationCopy {
  AllocationCopy(const Recording& recording, const char* name, StepNumber step)
      : layout(*recording.find_buffer(name)->layout) {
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
    std::array<std::uint64_t, 2> bits{};
    std::memcpy(&bits[0], at(expected), type.scalar_bytes());
    std::memcpy(&bits[1], at(got), type.scalar_bytes());
    if (std::ranges::max(bits) - std::ranges::min(bits) <= 3) std::memcpy(at(expected), at(got), type.scalar_bytes());
  }
}

}  // namespace

std::string KernelCase::title() const {
  return fmt::format("{} ({}) on {} {}, pitch {}{}", builtin.name, variant.name, describe(setting.extent),
                     name_of(setting.type), setting.pitch, setting.in_views ? ", in views" : "");
}

std::string KernelCase::experiment() const {
  const Scalar scalar = setting.type.scalar;
  const ElementType out_type{builtin.sums() ? setting.sum_scalar.value_or(scalar) : scalar, setting.type.channels};
  return fmt::format(
      R"({{"format": 1, "steps": [{}{}{{"launch": "{}", "variant": "{}", "args": [{}"dst"{}], "predicate": {}{}}}]}})",
      buffer_steps("src", setting.extent, setting.type, setting),
      buffer_steps("dst", builtin.output_extent(setting.extent), out_type, setting), builtin.name, variant.name,
      builtin.buffers.size() > 1 ? R"("src", )" : "",
      builtin.number.empty() ? "" : ", " + format_number(value_for(scalar)),
      setting.predicated ? fmt::format("\"{}\"", case_predicate) : "null", setting.extra_fields);
}

std::string KernelCase::fault_in(const Recording& recording) const {
  const auto error = std::ranges::find_if(recording.findings, &Finding::is_error);
  if (error != recording.findings.end()) return fmt::format("{}: {}", name_of(error->kind), error->message);

  AllocationCopy src(recording, "src", launch_step - 1);
  if (src.bytes != AllocationCopy(recording, "src", launch_step).bytes) return "the input was changed";
  AllocationCopy expected(recording, "dst", launch_step - 1);
  AllocationCopy got(recording, "dst", launch_step);
  run_reference(builtin.name, src.buffer(), expected.buffer(), value_for(setting.type.scalar),
                [&](Int64 y, Int64 x) { return !setting.predicated || host_predicate(y, x); });
  if (divides()) forgive_division(expected.buffer(), got.buffer());
  const auto [wanted, found] = std::ranges::mismatch(expected.bytes, got.bytes);
  if (wanted == expected.bytes.end()) return {};
  return fmt::format("byte {} of dst_all is {:#04x}, and the reference has {:#04x}",
                     found - got.bytes.begin() - got.front_bytes, static_cast<int>(*found), static_cast<int>(*wanted));
}

}  // namespace bufscope
