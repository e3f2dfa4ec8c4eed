#include "app/inject/gpu/script_arrays.hpp"

#include <algorithm>
#include <cstring>

#include "app/inject/gpu/gpu.hpp"
#include "core/simulator/ptx/declarations.hpp"

namespace bufscope::gpu {
namespace {

struct Axis {
  Int64 stride_bytes;
  Int64 size;
};

/// The fastest axis becomes x, so an array in Fortran's order is drawn transposed. Nothing if it makes no pitched rows.
std::optional<Layout> layout_of(const ScriptArray& array, Int64 offset) {
  std::vector<Axis> axes;
  for (std::size_t i = 0; i < array.shape.size(); ++i) {
    if (array.shape[i] < 1 || array.shape[i] > max_side || std::abs(array.strides[i]) > max_allocation_bytes) return {};
    if (array.strides[i] < 0) offset += array.strides[i] * (array.shape[i] - 1);
    if (array.shape[i] > 1 && array.strides[i] != 0) axes.push_back({std::abs(array.strides[i]), array.shape[i]});
  }
  std::ranges::sort(axes, {}, [](const Axis& axis) { return std::pair(axis.stride_bytes, axis.size); });
  constexpr Int64 most_channels = 4;
  ElementType type = array.type.value_or(ElementType{Scalar::u8});
  if (axes.size() > 2 && axes[0].stride_bytes == type.size_bytes() && type.channels * axes[0].size <= most_channels) {
    type.channels *= static_cast<int>(axes[0].size);
    axes.erase(axes.begin());
  }
  const Int64 item_bytes = std::max<Int64>(array.item_bytes, type.size_bytes());
  if (axes.empty() || axes[0].stride_bytes != item_bytes) axes.insert(axes.begin(), {item_bytes, 1});
  if (axes.size() == 1) axes.push_back({item_bytes * axes[0].size, 1});
  // Further axes are slices, as long as they lie evenly.
  for (; axes.size() > 3; axes.erase(axes.begin() + 3)) {
    if (axes[3].stride_bytes != axes[2].stride_bytes * axes[2].size) return {};
    axes[2].size *= axes[3].size;
  }
  Layout layout{offset, Extent<2>(axes[1].size, axes[0].size * item_bytes / type.size_bytes()), type,
                axes[1].stride_bytes};
  if (axes.size() == 3 &&
      (axes[2].stride_bytes % layout.pitch_bytes != 0 || axes[2].stride_bytes < layout.size_bytes()))
    return {};
  try {
    if (axes.size() == 3) layout = layout.stacked(axes[2].size, axes[2].stride_bytes / layout.pitch_bytes);
    check_layout(layout);
    return layout;
  } catch (const InputError&) {
    return {};
  }
}

void state_layout(Call& call, Memory& memory, const Layout& layout) {
  memory.array = layout;
  call.gpu.recorder.log.write(logged::Described{memory.id, layout});
}

/// Whether its bytes are all elements of the layout that the memory has.
bool lies_in_elements(const Memory& memory, const StridedRuns& runs) {
  if (memory.array->padding_bytes() == 0 || runs == memory.elements()) return true;
  return (ByteMask(memory.allocation->footprint.total_bytes(), runs) - memory.elements()).empty();
}

}  // namespace

std::optional<Given> describe_array(Call& call, const ScriptArray& array) {
  const auto [memory, offset] = call.gpu.memories.find(array.address);
  if (memory == nullptr || !memory->allocation) return std::nullopt;
  Given given{memory, std::vector<bool>(array.type ? 1 : 0, false)};
  const std::optional<Layout> layout = layout_of(array, offset);
  const bool fits = layout && layout->offset_bytes >= 0 && layout->end_bytes() <= memory->size_bytes;
  const StridedRuns runs =
      fits ? runs_of(memory->allocation->footprint, *layout) : runs_of(memory->allocation->footprint);
  const bool spans_it = fits && layout->offset_bytes == 0 && layout->end_bytes() == memory->size_bytes;
  if (spans_it && (!memory->array || !lies_in_elements(*memory, runs))) state_layout(call, *memory, *layout);
  // What seemed to be padding holds another array's elements.
  if (memory->array && !lies_in_elements(*memory, runs)) {
    const ElementType type =
        memory->size_bytes % memory->array->type.size_bytes() == 0 ? memory->array->type : ElementType{Scalar::u8};
    const Int64 width = std::min(memory->size_bytes / type.size_bytes(), max_side);
    state_layout(call, *memory, {0, Extent<2>(1, width), type, width * type.size_bytes()});
  }
  if (runs.total_bytes() < memory->elements().total_bytes()) given.part = runs;
  return given;
}

ScriptArguments read_numba_arguments(Call& call, const sim::Job& job) {
  constexpr std::array<const char*, 5> leading{".meminfo", ".parent", ".size", ".itemsize", ""};
  const std::optional<sim::NumbaKernel> kernel = sim::numba_kernel_of(job.kernel->entry);
  if (!kernel) return {};
  const std::vector<sim::FramePart>& parts = job.kernel->routines[0].parameters;
  const auto word = [&](std::size_t index) {
    Int64 value = 0;
    if (index < parts.size() && parts[index].size == sizeof value)
      value = load<Int64>(&job.parameters[parts[index].offset]);
    return value;
  };
  ScriptArguments read;
  std::vector<ScriptArray> arrays;
  for (std::size_t number = 0; number < kernel->arguments.size(); ++number) {
    const sim::NumbaArgument& argument = kernel->arguments[number];
    const std::size_t first = read.parameters.size();
    const auto add = [&](const std::string& member, const std::string& type) {
      read.parameters.push_back({fmt::format("#{}{}", number, member), type});
    };
    if (!argument.dimensions) {
      add("", argument.type);
      continue;
    }
    for (const std::string member : leading) add(member, member.empty() ? argument.type + '*' : "long");
    ScriptArray& array = arrays.emplace_back(
        ScriptArray{static_cast<Address>(word(first + 4)), sim::element_type_named(argument.type), word(first + 3)});
    for (const auto& [member, values] : {std::pair("shape", &array.shape), {"strides", &array.strides}}) {
      for (int axis = 0; axis < *argument.dimensions; ++axis) {
        values->push_back(word(read.parameters.size()));
        add(fmt::format(".{}[{}]", member, axis), "long");
      }
    }
  }
  // A tuple or a record takes a number of parameters that the symbol does not tell.
  if (read.parameters.size() != parts.size()) return {};
  for (const ScriptArray& array : arrays) {
    if (std::optional<Given> given = describe_array(call, array)) read.given.push_back(std::move(*given));
  }
  return read;
}

}  // namespace bufscope::gpu

/// For python/sitecustomize.py. `type` is such as "f32", or empty.
extern "C" void bufscope_describe_array(bufscope::gpu::Address address, const char* type, bufscope::Int64 item_bytes,
                                        int dimensions, const bufscope::Int64* shape, const bufscope::Int64* strides) {
  using namespace bufscope;
  gpu::carry_out(__func__, gpu::Needs::nothing, [&](gpu::Call& call) {
    gpu::describe_array(call, {address,
                               *type == '\0' ? std::nullopt : std::optional(parse_element_type(type)),
                               item_bytes,
                               {shape, shape + dimensions},
                               {strides, strides + dimensions}});
  });
}
