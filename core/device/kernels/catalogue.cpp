#include "core/device/kernels/catalogue.hpp"

#include <algorithm>

#include "core/support/error.hpp"

namespace bufscope {
namespace {

/// A sum keeps integers exact in any integer type, and never narrows a floating-point one.
bool can_hold_sum(Scalar in, Scalar out) {
  return is_integer(in) ? is_integer(out) || size_bytes(out) >= 4
                        : out == in || (!is_integer(out) && size_bytes(out) > size_bytes(in));
}

std::vector<Variant> elementwise(const std::string& name) {
  return {{"simple", name},
          {"wide", name + "_wide", false, Variant::Reach::sixteen_bytes},
          {"words", name + "_words", false, Variant::Reach::word}};
}

std::vector<KernelArgument> rows_arguments(const DeviceMemory& memory, Int64 offset_bytes, Int64 pitch_bytes) {
  return {Pointer{&memory}, bytes_of(offset_bytes), bytes_of(pitch_bytes)};
}

void append(std::vector<KernelArgument>& arguments, const std::vector<KernelArgument>& more) {
  arguments.insert(arguments.end(), more.begin(), more.end());
}

std::vector<KernelArgument> extent_arguments(const Layout& layout, const DeviceMemory* bitmap) {
  return {bytes_of(static_cast<int>(layout.width())), bytes_of(static_cast<int>(layout.height())), Pointer{bitmap}};
}

}  // namespace

const std::vector<Builtin>& builtins() {
  static const std::vector<Builtin> all{
      {.name = "fill",
       .summary = "dst = value",
       .buffers = {"dst"},
       .number = "value",
       .variants = elementwise("fill")},
      {.name = "copy", .summary = "dst = src", .buffers = {"src", "dst"}, .variants = elementwise("copy")},
      {.name = "axpy",
       .summary = "y = a × x + y",
       .buffers = {"x", "y"},
       .number = "a",
       .reads_output = true,
       .variants = elementwise("axpy")},
      {.name = "threshold",
       .summary = "dst = 1 (for integers, the largest value) where src > level, else 0",
       .buffers = {"src", "dst"},
       .number = "level",
       .variants = elementwise("threshold")},
      {.name = "transpose",
       .summary = "dst(x, y) = src(y, x)",
       .buffers = {"src", "dst"},
       .output = OutputShape::transposed,
       .reads_neighbours = true,
       .variants = {{"simple", "transpose_simple"},
                    {"tiled", "transpose_tiled", true},
                    {"padded", "transpose_padded", true},
                    {"blocked", "transpose_blocked", false, Variant::Reach::square}}},
      {.name = "blur",
       .summary = "dst = the mean of 3 × 3 elements of src, with the edges repeated",
       .buffers = {"src", "dst"},
       .reads_neighbours = true,
       .variants = {{"simple", "blur"}}},
      {.name = "row_sum",
       .summary = "dst = the sum of each row of src",
       .buffers = {"src", "dst"},
       .output = OutputShape::one_per_row,
       .reads_neighbours = true,
       .variants = {{"simple", "row_sum"}}},
      {.name = "column_sum",
       .summary = "dst = the sum of each column of src",
       .buffers = {"src", "dst"},
       .output = OutputShape::one_per_column,
       .reads_neighbours = true,
       .variants = {{"simple", "column_sum"}}},
  };
  return all;
}

const Builtin& find_builtin(std::string_view name) {
  const std::string wanted = join(split(lower_case(name), "_- "), "_");
  std::vector<std::string> names;
  for (const Builtin& builtin : builtins()) {
    if (builtin.name == wanted) return builtin;
    names.push_back(builtin.name);
  }
  refuse("\"{}\" is not a built-in kernel. They are {}", name, join(names));
}

std::string Builtin::signature() const {
  return fmt::format("{}({}{}{})", name, join(buffers), number.empty() ? "" : ", ", number);
}

const Variant& Builtin::variant(std::string_view wanted) const {
  const std::string lower = lower_case(wanted);

  std::vector<std::string> names;
  for (const Variant& candidate : variants) {
    if (candidate.name == lower) return candidate;
    names.push_back(candidate.name);
  }
  refuse("{} has no variant \"{}\". It has {} and tuned", name, wanted, join(names));
}

const Variant& Builtin::tuned(bool on_cpu, bool own_shape) const {
  return *std::find_if(variants.rbegin(), variants.rend(), [&](const Variant& candidate) {
    return candidate.reach == Variant::Reach::one ||
           (!own_shape && on_cpu != (candidate.reach == Variant::Reach::sixteen_bytes));
  });
}

Extent<2> Variant::per_thread(ElementType type) const {
  switch (reach) {
    case Reach::word: return Extent<2>(1, 32);
    case Reach::sixteen_bytes: return Extent<2>(1, 16 % type.size_bytes() == 0 ? 16 / type.size_bytes() : 1);
    case Reach::square: return Extent<2>(16, 16);
    case Reach::one: break;
  }
  return Extent<2>(1, 1);
}

Extent<2> Builtin::output_extent(Extent<2> input) const {
  switch (output) {
    case OutputShape::transposed: return Extent<2>(input[1], input[0]);
    case OutputShape::one_per_row: return Extent<2>(input[0], 1);
    case OutputShape::one_per_column: return Extent<2>(1, input[1]);
    case OutputShape::same: break;
  }
  return input;
}

void Builtin::check_buffers(std::string_view in_name, const Layout& in, std::string_view out_name,
                            const Layout& out) const {
  const Extent<2> needed = output_extent(in.extent);
  const bool turned_list = sums() && out.extent == Extent<2>(needed[1], needed[0]);
  if (out.extent != needed && !turned_list) {
    refuse("{} is {}, but {} of {} ({}) needs an output of {}. Change its size, or pass a view", out_name,
           describe(out.extent), name, in_name, describe(in.extent), describe(needed));
  }
  if (!sums() && out.type != in.type) {
    refuse("{} is {} and {} is {}, but {} needs one type for both", in_name, name_of(in.type), out_name,
           name_of(out.type), name);
  }
  if (out.type.channels != in.type.channels || (sums() && !can_hold_sum(in.type.scalar, out.type.scalar))) {
    refuse("{} is {}, which cannot hold sums of {} ({}). Try {}", out_name, name_of(out.type), in_name,
           name_of(in.type), name_of(ElementType{Scalar::f64, in.type.channels}));
  }
}

Int64 Builtin::moved_bytes(const Layout& in, const Layout& out, Int64 active) const {
  if (sums()) return active * in.type.size_bytes() + std::min(active, out.extent.size()) * out.type.size_bytes();
  return active * in.type.size_bytes() * (std::ssize(buffers) + (reads_output ? 1 : 0));
}

std::vector<KernelArgument> builtin_arguments(const Builtin& builtin, const DeviceMemory& in_memory, const Layout& in,
                                              const DeviceMemory& out_memory, const Layout& out,
                                              const DeviceMemory* bitmap, Bytes value) {
  // The sums write one element a row. A list that lies in one row is such a column, with an element as its pitch.
  const Int64 out_pitch = builtin.sums() && out.height() == 1 ? out.type.size_bytes() : out.pitch_bytes;
  std::vector<KernelArgument> arguments = rows_arguments(in_memory, in.offset_bytes, in.pitch_bytes);
  append(arguments, rows_arguments(out_memory, out.offset_bytes, out_pitch));
  append(arguments, extent_arguments(in, bitmap));
  arguments.emplace_back(std::move(value));
  return arguments;
}

std::vector<KernelArgument> bitmap_arguments(const DeviceMemory& memory, const Layout& layout,
                                             const DeviceMemory& bitmap) {
  std::vector<KernelArgument> arguments = rows_arguments(memory, layout.offset_bytes, layout.pitch_bytes);
  append(arguments, extent_arguments(layout, &bitmap));
  return arguments;
}

}  // namespace bufscope
