#include "core/lab/experiment/own_launch.hpp"

#include <algorithm>
#include <bufscope/dev_ptr.hpp>
#include <bufscope/glob_ptr.hpp>

#include "core/device/kernels/coverage.hpp"
#include "core/lab/experiment/value_list.hpp"

namespace bufscope {
namespace {

using Kind = OwnArgument::Kind;

template <class Struct>
Bytes after_pointer(const Struct& value) {
  const Bytes all = bytes_of(value);
  return {all.begin() + sizeof(void*), all.end()};
}

/// Nothing unless `form` names a struct.
std::optional<Bytes> struct_tail(const std::string& form, const Layout& layout) {
  const auto step = static_cast<Size>(layout.pitch_bytes);
  const auto rows = static_cast<int>(layout.height());
  const auto columns = static_cast<int>(layout.width());
  if (form == "pitched_ptr")
    return bytes_of(
        std::array{layout.pitch_bytes, layout.row_bytes(), layout.slice_pitch_bytes() / layout.pitch_bytes});
  if (form == "ptr_step") return after_pointer(PtrStep<char>(nullptr, step));
  if (form == "ptr_step_sz") return after_pointer(PtrStepSz<char>(rows, columns, nullptr, step));
  if (form == "glob_ptr") return after_pointer(GlobPtr<char>{nullptr, step});
  if (form == "glob_ptr_sz") return after_pointer(GlobPtrSz<char>{{nullptr, step}, rows, columns});
  return std::nullopt;
}

Bytes parse_hex(std::string_view text) {
  const std::string digits = join(split(text, " "), "");
  if (digits.empty() || digits.size() % 2 != 0 ||
      digits.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos) {
    refuse("\"{}\" is not bytes. Give two hex digits for each, in the order of memory", trimmed(text));
  }
  Bytes bytes;
  for (std::size_t at = 0; at < digits.size(); at += 2)
    bytes.push_back(static_cast<std::byte>(std::stoi(digits.substr(at, 2), nullptr, 16)));
  return bytes;
}

class OwnPlanner {
 public:
  OwnPlanner(const DeviceInfo& device, const std::function<bool(const std::string&)>& is_buffer,
             const LayoutLookup& layout_of)
      : device_(device), is_buffer_(is_buffer), layout_of_(layout_of) {}

  [[nodiscard]] OwnArgument argument(const std::string& text) const {
    if (is_buffer_(text)) return {text, Kind::pointer, text};
    const std::string lower = lower_case(text);
    if (lower == "null") return {text, Kind::null};
    if (lower.starts_with("bytes:")) return {.text = text, .kind = Kind::bytes, .bytes = parse_hex(text.substr(6))};
    if (lower.starts_with("local:"))
      return {.text = text, .kind = Kind::local, .whole = static_cast<Number>(local_bytes(text.substr(6), 1))};
    if (const std::optional<std::vector<ListItem>> items = items_of(text)) {
      OwnArgument list{text, Kind::list};
      for (const ListItem& item : *items) list.items.emplace_back(argument(item.value)).name = item.name;
      return list;
    }
    for (const Scalar scalar : all_scalars) {
      const std::string prefix = name_of(ElementType{scalar}) + ':';
      if (!lower.starts_with(prefix)) continue;
      OwnArgument typed = number(std::string(trimmed(text.substr(prefix.size()))));
      typed.scalar = scalar;
      return typed;
    }
    if (const std::optional<TextureTerm> term = parse_texture_term(text, layout_of_)) {
      if (!term->buffer.empty()) static_cast<void>(layout_of_(term->buffer));
      return {.text = text,
              .kind = term->buffer.empty() ? Kind::sampler : Kind::texture,
              .buffer = term->buffer,
              .texture = term->options};
    }
    const auto dot = text.rfind('.');
    if (const std::string name = text.substr(0, dot); dot != std::string::npos && is_buffer_(name)) {
      const std::string form = lower.substr(dot + 1);
      if (form == "base") return {text, Kind::base, name};
      if (const auto tail = struct_tail(form, layout_of_(name))) return {text, Kind::pointer_struct, name, *tail};
    }
    return number(text);
  }

  [[nodiscard]] OwnArgument number(const std::string& text) const {
    return {.text = text,
            .kind = Kind::number,
            .real = evaluate(text, layout_of_, false),
            .whole = evaluate(text, layout_of_, true)};
  }

  [[nodiscard]] Int64 local_bytes(const std::string& text, Int64 least) const {
    return whole_number(evaluate(text, layout_of_, true), least, device_.local_memory_bytes);
  }

  [[nodiscard]] LaunchShape shape(const LaunchStep& step, const Layout& covered) const {
    const Extent<2> first = covered.slice(0).extent;
    const auto sizes = [&](const char* key, const std::vector<std::string>& terms, Int64 least) {
      return in_field(key, [&] { return evaluate_sizes(terms, layout_of_, least); });
    };
    const auto block = sizes("block", step.block, 1);
    const auto grid = sizes("grid", step.grid, 1);
    const auto global = sizes("global", step.global, 1);
    LaunchShape shape{.offset = sizes("offset", step.offset, 0).value_or(Dim3{}),
                      .driver_chooses_block = global && !block && !device_.is_simulator(),
                      .is_cooperative = step.cooperative};
    if (!shape.driver_chooses_block)
      shape.block = block.value_or(global ? block_dividing(*global) : first[0] == 1 ? Dim3{64, 1, 1} : Dim3{32, 8, 1});
    in_field("block", [&] { check_block(shape.block); });
    const Extent<2> tiles = first.tile(shape.block[1], shape.block[0]).tiles();
    shape.grid = grid.value_or(Dim3{tiles[1], tiles[0], ceil_div(covered.depth(), shape.block[2])});
    if (global) in_field("global", [&] { shape.grid = grid_of(*global, shape.block, grid.has_value()); });
    in_field("grid", [&] { check_axes(shape.grid, device_.max_grid); });
    const std::size_t stated = std::max({step.block.size(), step.grid.size(), step.global.size(), step.offset.size()});
    shape.dimensions = static_cast<int>(std::max<std::size_t>(stated, shape.grid[2] > 1                    ? 3
                                                                      : shape.grid[1] * shape.block[1] > 1 ? 2
                                                                                                           : 1));
    return shape;
  }

 private:
  void check_axes(const Dim3& sizes, const Dim3& limits) const {
    for (int axis = 0; axis < 3; ++axis) check_axis_limit(axis, sizes, limits, device_);
  }

  void check_block(const Dim3& block) const {
    check_axes(block, device_.max_block);
    if (block[0] * block[1] > device_.max_block_threads / block[2]) {
      refuse("{} × {} × {} passes the limit of {} threads on {}", block[0], block[1], block[2],
             device_.max_block_threads, device_.id);
    }
  }

  /// The simulator's choice: up to 256 threads, in rows of up to a warp if there are several.
  static Dim3 block_dividing(const Dim3& global) {
    const auto divisor = [](Int64 size, Int64 most) {
      while (size % most != 0) --most;
      return most;
    };
    const Int64 x = divisor(global[0], global[1] > 1 ? warp_lanes : 256);
    return {x, divisor(global[1], 256 / x), 1};
  }

  static Dim3 grid_of(Dim3 global, const Dim3& block, bool has_grid) {
    if (has_grid) refuse("give it or grid, not both");
    for (int axis = 0; axis < 3; ++axis) {
      if (global[axis] % block[axis] != 0) {
        refuse("{} is {}, which the block's {} does not divide. Try {}, or leave block out", "xyz"[axis], global[axis],
               block[axis], round_up(global[axis], block[axis]));
      }
      global[axis] /= block[axis];
    }
    return global;
  }

  const DeviceInfo& device_;
  const std::function<bool(const std::string&)>& is_buffer_;
  const LayoutLookup& layout_of_;
};

void check_fields(const LaunchStep& step, const std::string& backend) {
  const auto only = [](const char* key, bool stated, bool allowed, const char* where) {
    if (stated && !allowed) in_field(key, [&] { refuse("it is only for {}", where); });
  };
  only("predicate", step.predicate.kind != Predicate::Kind::none, false, "the built-in kernels");
  only("variant", !step.variant.empty(), false, "the built-in kernels");
  only("global", !step.global.empty(), backend == "opencl", "OpenCL; use grid");
  only("offset", !step.offset.empty(), backend == "opencl", "OpenCL");
  only("shared", !step.shared.empty(), backend == "cuda", R"(CUDA; pass {"local": BYTES} as an argument)");
  only("cooperative", step.cooperative, backend == "cuda", "CUDA");
  only("set", !step.set.empty(), backend == "cuda", "CUDA's __device__ and __constant__ variables");
}

void note_buffers_in(const OwnArgument& argument, std::vector<std::string>& buffers) {
  if (!argument.buffer.empty() && std::ranges::count(buffers, argument.buffer) == 0) buffers.push_back(argument.buffer);
  for (const OwnArgument& item : argument.items) note_buffers_in(item, buffers);
}

}  // namespace

PlannedOwnLaunch plan_own_launch(const LaunchStep& step, const Inputs& inputs, const DeviceInfo& device,
                                 const std::function<bool(const std::string&)>& is_buffer,
                                 const LayoutLookup& layout_of) {
  const std::string backend = backend_for(step.source);
  if (!device.backend.empty() && device.backend != backend && !device.is_simulator()) {
    in_field("source",
             [&] { refuse("{} needs a device such as {}:0 or sim, and {} is none", step.source, backend, device.id); });
  }
  check_fields(step, backend);
  in_field("source", [&] { return File::open(inputs.resolve(step.source)); });
  static_cast<void>(compiler_options(step, inputs));

  const OwnPlanner planner(device, is_buffer, layout_of);
  PlannedOwnLaunch launch{.grid_covers_first = step.grid.empty() && step.global.empty() && step.offset.empty()};
  in_field("args", [&] {
    for (const std::string& text : step.args)
      note_buffers_in(launch.arguments.emplace_back(planner.argument(text)), launch.buffers);
    // A CUDA kernel may work on variables alone. One with no arguments and no block awaits a proposal.
    if (launch.buffers.empty() && (backend != "cuda" || (step.block.empty() && step.grid.empty() && step.set.empty())))
      refuse("none of them is a buffer, so there would be nothing to inspect{}",
             backend == "cuda" ? ". For a kernel that works on variables alone, state its block or grid" : "");
  });
  in_field("set", [&] {
    for (const Assignment& one : step.set) {
      if (one.from_file) static_cast<void>(File::open(inputs.resolve(one.value)));
      OwnArgument value = one.from_file ? OwnArgument{one.value, Kind::file} : planner.argument(one.value);
      value.name = one.variable;
      note_buffers_in(launch.assignments.emplace_back(value), launch.buffers);
    }
  });
  const Layout covered = launch.buffers.empty() ? Layout{0, Extent<2>(1, 1)} : layout_of(launch.buffers.front());
  launch.shape = planner.shape(step, covered);
  if (covered.is_volume()) launch.grid_covers_first = false;
  if (!step.shared.empty())
    launch.shape.shared_bytes = in_field("shared", [&] { return planner.local_bytes(step.shared, 0); });
  return launch;
}

}  // namespace bufscope
