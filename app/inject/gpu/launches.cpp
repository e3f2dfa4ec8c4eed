#include "app/inject/gpu/launches.hpp"

#include "app/inject/gpu/copies.hpp"
#include "app/inject/gpu/gpu.hpp"
#include "app/inject/gpu/properties.hpp"
#include "app/inject/gpu/running.hpp"
#include "app/inject/gpu/script_arrays.hpp"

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
  LaunchArgument row = plain_argument(log, value);
  row.type = log.text(type);
  if (row.kind == Kind::long_bytes) {
    if (const auto [memory, offset] = gpu.memories.find(load<Address>(value.data())); memory != nullptr) {
      row.pointee = memory->id;
      row.offset_bytes = offset;
    }
    return row;
  }

  const bool is_a_pointer = type.find('*') != std::string::npos;
  if (value.size() < sizeof row.value || (!is_a_pointer && sim::element_type_named(type))) return row;
  if (const auto [memory, offset] = gpu.memories.find(row.value); memory != nullptr)
    return {.value = static_cast<Int64>(memory->id), .offset_bytes = offset, .type = row.type, .kind = Kind::object};
  if (is_a_pointer && row.value == 0) row.kind = Kind::null;
  return row;
}

void log_launch(Call& call, const Function& function, const sim::Job& job, const std::vector<ScriptParameter>& script) {
  std::vector<LaunchArgument> arguments;
  const std::vector<std::string>& types = function.declaration.types;
  const std::vector<sim::FramePart>& parts = job.kernel->routines[0].parameters;
  layer::Log& log = call.gpu.recorder.log;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const std::string type = !script.empty() ? script[i].type : types.size() == parts.size() ? types[i] : "";
    arguments.push_back(argument_row(call.gpu, ByteView(job.parameters).subspan(parts[i].offset, parts[i].size), type));
    if (!script.empty()) arguments.back().name = log.text(script[i].name);
  }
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

  // Programs size such a grid by the device, or else for a GPU of their own. None has more multiprocessors than this.
  constexpr Int64 most_multiprocessors = 192;
  const Int64 together =
      most_multiprocessors * resident_blocks(volume(shape.block), job.kernel->shared_bytes + shape.shared_bytes);
  if (shape.is_cooperative && !volume_within(shape.grid, together))
    refuse_call(CudaStatus::too_many_cooperating,
                "a cooperative launch has all of its blocks resident at once, and no GPU holds more than {} of these",
                together);
}

/// Integers may stand for any type, and of a struct the symbol tells only the name.
std::vector<Given> given_by_types(Gpu& gpu, const Function& function, const sim::Job& job) {
  std::vector<Given> given;
  const std::vector<sim::FramePart>& parts = job.kernel->routines[0].parameters;
  for (std::size_t i = 0; i < parts.size() && function.declaration.types.size() == parts.size(); ++i) {
    if (parts[i].size != sizeof(Address)) continue;
    const std::optional<ElementType> type = sim::element_type_behind(function.declaration.types[i]);
    const bool holds_only_numbers = type && (type->channels > 1 || !is_integer(type->scalar));
    if (const Memory* memory = gpu.memories.find(load<Address>(&job.parameters[parts[i].offset])).memory)
      given.push_back({memory, std::vector<bool>(holds_only_numbers ? 1 : 0, false)});
  }
  return given;
}

/// Returns what its threads have asked for.
std::vector<sim::NestedWork> run_job(Call& call, const Function& function, sim::Job job, Handle handle,
                                     Deadline deadline) {
  Gpu& gpu = call.gpu;
  job.textures = gpu.textures.all();
  const ScriptArguments script = read_numba_arguments(call, job);
  log_launch(call, function, job, script.parameters);
  check_limits(call, function, job);
  Stream& stream = gpu.streams.stream(call, handle);
  function.module.manage_variables(call);
  gpu.streams.submit(stream);
  const KernelRun run{function.declaration.name, function.module.loaded(call), job,
                      script.parameters.empty() ? given_by_types(gpu, function, job) : script.given};
  RunResult result = run_kernel(call, run, stream, deadline);
  if (result.crash)
    gpu.sticky_error = result.crash->starts_with("the assertion") ? CudaStatus::assertion : CudaStatus::launch_failure;
  return std::move(result.nested);
}

std::vector<sim::NestedWork> run_nested(Call& call, Module& module, sim::NestedWork work, Handle stream,
                                        Deadline deadline) {
  if (work.kind == sim::NestedWork::Kind::launch) {
    Modules& modules = call.gpu.modules;
    const Function& child =
        modules.function(&modules.publish(module.function(module.loaded(call).entry_at(work.target))));
    sim::Job job{child.code(call), work.shape, std::move(work.parameters)};
    job.parameters.resize(job.kernel->parameter_bytes);
    return run_job(call, child, std::move(job), stream, deadline);
  }
  if (work.kind == sim::NestedWork::Kind::copy) {
    copy(call, {work.target}, {work.source}, {work.size_bytes}, in_stream(stream));
  } else {
    fill(call, {work.target, Said::device}, bytes_of(static_cast<std::uint8_t>(work.source)), {work.size_bytes},
         in_stream(stream));
  }
  return {};
}

/// What a kernel asks for runs after it, as steps of their own. Each comes before the next with all that it asks for.
void run_with_children(Call& call, const Function& function, const sim::Job& job, Handle stream) {
  const Deadline deadline = deadline_from_now(call);
  std::vector<sim::NestedWork> waiting = run_job(call, function, job, stream, deadline);
  std::ranges::reverse(waiting);
  if (!waiting.empty())
    call.gpu.recorder.remark(
        "Child launches ran one by one after their parents, so no race between two launches of one family was looked "
        "for.");
  while (!waiting.empty()) {
    sim::NestedWork next = std::move(waiting.back());
    waiting.pop_back();
    constexpr std::array names{"launch in a kernel", "cudaMemcpyAsync in a kernel", "cudaMemsetAsync in a kernel"};
    const auto work = [&](Call& own) {
      const std::vector<sim::NestedWork> more = run_nested(own, function.module, std::move(next), stream, deadline);
      waiting.insert(waiting.end(), more.rbegin(), more.rend());
    };
    carry_out(names[static_cast<int>(next.kind)], Needs::device, work, call.stack());
  }
}

sim::Job job_of(Call& call, const Function& function, const LaunchRequest& request) {
  sim::Job job{function.code(call),
               {sizes_of(request.grid), sizes_of(request.block), static_cast<Int64>(request.shared_bytes)}};
  job.shape.is_cooperative = request.is_cooperative;
  job.parameters = parameters_of(*job.kernel, request);
  return job;
}

}  // namespace

bool asks_to_cooperate(std::span<const LaunchAttribute> attributes) {
  constexpr int cooperative = 2;
  constexpr int cluster = 4;
  if (std::ranges::count(attributes, cluster, &LaunchAttribute::id) > 0)
    lack("the simulator does not have clusters of blocks");
  return std::ranges::any_of(attributes,
                             [](const LaunchAttribute& one) { return one.id == cooperative && one.value[0] != 0; });
}

ByteView packed_arguments(void* const* extra) {
  constexpr Address buffer_key = 1;
  const std::byte* buffer = nullptr;
  std::size_t size = 0;
  for (; extra != nullptr && extra[0] != nullptr; extra += 2) {
    if (address_of(extra[0]) == buffer_key) {
      buffer = static_cast<const std::byte*>(extra[1]);
    } else {
      size = *static_cast<const std::size_t*>(extra[1]);
    }
  }
  return {buffer, buffer == nullptr ? 0 : size};
}

Work launching(Call& call, const void* handle, const LaunchRequest& request) {
  const Function& function = call.gpu.modules.function(handle);
  return {NodeKind::kernel, [&function, job = job_of(call, function, request)](Call& own, Handle stream) {
            run_with_children(own, function, job, stream);
          }};
}

void launch(Call& call, const void* handle, const LaunchRequest& request) {
  Work work = launching(call, handle, request);
  if (Captures::has(call, request.stream)) return Captures::add(call, request.stream, std::move(work));
  work.run(call, request.stream);
}

Work calling_back(const std::function<void()>& callback) {
  return {NodeKind::host, [=](Call& call, Handle stream) { run_callback(call, stream, callback); }};
}

// A callback may tell the host's threads that it has run, so the host counts as having waited.
void run_callback(Call& call, Handle handle, const std::function<void()>& callback) {
  Gpu& gpu = call.gpu;
  if (Captures::has(call, handle)) return Captures::add(call, handle, calling_back(callback));
  Stream& stream = gpu.streams.stream(call, handle);
  call.step(Action::other, stream.id);
  gpu.streams.submit(stream);
  gpu.hazards.wait_for(gpu.streams, stream.clock);
  call.run_unlocked(callback);
}

}  // namespace bufscope::gpu
