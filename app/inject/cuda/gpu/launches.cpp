#include "app/inject/cuda/gpu/launches.hpp"

#include "app/inject/cuda/gpu/gpu.hpp"
#include "app/inject/cuda/gpu/launch_facts.hpp"
#include "app/inject/cuda/gpu/properties.hpp"

namespace bufscope::gpu {
namespace {

Dim3 sizes_of(Sides sides) { return {sides.x, sides.y, sides.z}; }

Bytes parameters_of(const sim::Executable& code, const LaunchRequest& request) {
  Bytes bytes(code.parameter_bytes);
  if (request.arguments == nullptr) {
    if (request.packed.size() < bytes.size())
      refuse_call(CudaStatus::invalid_value, "the kernel takes {} B of arguments, and got {} B", bytes.size(),
                  request.packed.size());
    std::copy_n(request.packed.begin(), bytes.size(), bytes.begin());
    return bytes;
  }
  void* const* argument = request.arguments;
  for (const sim::FramePart& part : code.routines[0].parameters)
    std::memcpy(&bytes[part.offset], *argument++, part.size);
  return bytes;
}

LaunchArgument argument_row(Gpu& gpu, ByteView value, const std::string& type) {
  using Kind = LaunchArgument::Kind;
  layer::Log& log = gpu.recorder.log;
  LaunchArgument row{.type = log.text(type), .kind = Kind::bytes, .size_bytes = static_cast<Int32>(value.size())};
  if (value.size() > sizeof row.value) {
    row.kind = Kind::long_bytes;
    row.value = static_cast<Int64>(log.text({reinterpret_cast<const char*>(value.data()), value.size()}));
    return row;
  }
  std::memcpy(&row.value, value.data(), value.size());
  const bool is_a_pointer = type.find('*') != std::string::npos;
  if (value.size() < sizeof row.value || (!is_a_pointer && sim::element_type_named(type))) return row;
  if (const auto [memory, offset] = gpu.memories.find(row.value); memory != nullptr)
    return {.value = static_cast<Int64>(memory->id), .offset_bytes = offset, .type = row.type, .kind = Kind::object};
  if (is_a_pointer && row.value == 0) row.kind = Kind::null;
  return row;
}

void log_launch(Call& call, const Function& function, const sim::Job& job) {
  std::vector<LaunchArgument> arguments;
  const std::vector<std::string>& types = function.declaration.types;
  const std::vector<sim::FramePart>& parts = job.kernel->routines[0].parameters;
  for (std::size_t i = 0; i < parts.size(); ++i)
    arguments.push_back(argument_row(call.gpu, ByteView(job.parameters).subspan(parts[i].offset, parts[i].size),
                                     types.size() == parts.size() ? types[i] : ""));
  layer::Log& log = call.gpu.recorder.log;
  Launch row{.step = call.step(), .name = log.text(function.declaration.name), .block = job.shape.block};
  for (int axis = 0; axis < 3; ++axis) {
    row.global[axis] = std::min(job.shape.grid[axis], max_side) * std::min(job.shape.block[axis], max_side);
    if (row.global[axis] != 1) row.dimensions = axis + 1;
  }
  log.write(logged::Launched{row}, std::as_bytes(std::span(arguments)));
}

void check_sides(const char* what, const char* unit, const Dim3& sizes, const Dim3& limits) {
  for (int axis = 0; axis < 3; ++axis) {
    if (sizes[axis] < 1 || sizes[axis] > limits[axis])
      refuse_call(CudaStatus::invalid_configuration, "its {} has {} {} along {}; it takes 1 to {}", what, sizes[axis],
                  unit, "xyz"[axis], limits[axis]);
  }
}

void check_limits(Call& call, const Function& function, const sim::Job& job) {
  const LaunchShape& shape = job.shape;
  check_sides("block", "threads", shape.block, max_block);
  check_sides("grid", "blocks", shape.grid, max_grid);
  const Int64 limit = job.kernel->max_block_threads;
  if (volume(shape.block) > limit)
    refuse_call(volume(shape.block) > sim::max_threads ? CudaStatus::invalid_configuration : CudaStatus::invalid_value,
                "its block of {} has {} threads; the limit is {}{}", fmt::join(shape.block, " × "), volume(shape.block),
                limit, limit < sim::max_threads ? ", from its __launch_bounds__" : "");
  if (const Int64 room = function.dynamic_shared_limit(call); shape.shared_bytes < 0 || shape.shared_bytes > room)
    refuse_call(CudaStatus::invalid_value,
                "it asks for {} B of dynamic shared memory; the limit is {} B, unless cudaFuncSetAttribute raises it",
                static_cast<std::size_t>(shape.shared_bytes), room);
}

/// Integers may stand for any type, and of a struct the symbol tells only the name.
bool holds_only_numbers(Gpu& gpu, const Memory& memory, const Function& function, const sim::Job& job) {
  const std::vector<sim::FramePart>& parts = job.kernel->routines[0].parameters;
  if (function.declaration.types.size() != parts.size()) return false;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].size != sizeof(Address) ||
        gpu.memories.find(load<Address>(&job.parameters[parts[i].offset])).memory != &memory)
      continue;
    const std::optional<ElementType> type = sim::element_type_behind(function.declaration.types[i]);
    return type && (type->channels > 1 || !is_integer(type->scalar));
  }
  return false;
}

sim::Outcome run_or_time_out(Call& call, const Function& function, const sim::Job& job) {
  Gpu& gpu = call.gpu;
  const auto expect = [&](const sim::Allocation& allocation) {
    const Memory* memory = gpu.memories.find(allocation.address).memory;
    sim::Expectation expected{memory == nullptr ? runs_of(allocation.footprint) : memory->elements()};
    if (memory != nullptr && holds_only_numbers(gpu, *memory, function, job))
      expected.is_struct_padding = [](Int64) { return false; };
    return expected;
  };
  const std::chrono::milliseconds timeout(gpu.recorder.timeout_ms());
  try {
    return sim::simulate(job, gpu.memories.space,
                         {.expect = expect,
                          .deadline = std::chrono::steady_clock::now() + timeout,
                          .keeps_inputs = gpu.recorder.keeps_snapshots()});
  } catch (const Cancelled&) {
    gpu.recorder.add(Incident{.step = call.step(),
                              .kind = FaultKind::timeout,
                              .text = fmt::format("{} did not end within {} s", function.declaration.name,
                                                  std::chrono::duration<double>(timeout).count())});
    end_program(1);
  }
}

}  // namespace

void check_launch_attributes(std::span<const LaunchAttribute> attributes) {
  constexpr int cooperative = 2;
  constexpr int cluster = 4;
  for (const LaunchAttribute& attribute : attributes) {
    if (attribute.id == cooperative && attribute.value[0] != 0)
      lack("the simulator does not have cooperative launches");
    if (attribute.id == cluster) lack("the simulator does not have clusters of blocks");
  }
}

void launch(Call& call, const void* handle, const LaunchRequest& request) {
  Gpu& gpu = call.gpu;
  const Function& function = gpu.modules.function(handle);
  sim::Job job{function.code(call),
               {sizes_of(request.grid), sizes_of(request.block), static_cast<Int64>(request.shared_bytes)}};
  job.parameters = parameters_of(*job.kernel, request);
  log_launch(call, function, job);
  check_limits(call, function, job);
  Stream& stream = gpu.streams.stream(call, request.stream);

  function.module.manage_variables(call);
  gpu.hazards.lift_guards();
  gpu.streams.submit(stream);
  Repeats::Earlier* earlier = gpu.repeats.find(job);
  if (earlier != nullptr && earlier->facts) return write_down_again(call, *earlier->facts, stream);
  const sim::Outcome outcome = run_or_time_out(call, function, job);
  WrittenFacts facts = write_down(call, function, job, outcome, stream);
  if (earlier == nullptr) {
    gpu.repeats.note(job, outcome, facts);
  } else {
    earlier->facts = std::move(facts);
  }
  if (const sim::Fault* crash = outcome.crash())
    gpu.sticky_error = crash->text.starts_with("the assertion") ? CudaStatus::assertion : CudaStatus::launch_failure;
}

// A callback may tell the host's threads that it has run, so the host counts as having waited.
void run_callback(Call& call, Handle handle, const std::function<void()>& callback) {
  Gpu& gpu = call.gpu;
  Stream& stream = gpu.streams.stream(call, handle);
  call.step(Action::other, stream.id);
  gpu.streams.submit(stream);
  gpu.hazards.wait_for(gpu.streams, stream.clock);
  call.run_unlocked(callback);
}

}  // namespace bufscope::gpu
