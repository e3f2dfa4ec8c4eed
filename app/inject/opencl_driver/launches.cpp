// Checks a launch against OpenCL's rules, and runs it.
#include <algorithm>

#include "app/inject/gpu/gpu.hpp"
#include "app/inject/gpu/properties.hpp"
#include "app/inject/gpu/running.hpp"
#include "app/inject/opencl_driver/commands.hpp"
#include "app/inject/opencl_driver/programs.hpp"

namespace bufscope::cl {
namespace {

/// A launch, with the arguments as they were when it was enqueued.
struct Request {
  const Kernel* kernel;
  std::vector<Argument> arguments;
  Launch row;
};

LaunchArgument row_of(layer::Log& log, const Argument& argument) {
  using Kind = LaunchArgument::Kind;
  const auto object = [](ObjectId id, size_t offset) {
    return LaunchArgument{.value = static_cast<Int64>(id),
                          .offset_bytes = static_cast<Int64>(offset),
                          .kind = Kind::object,
                          .size_bytes = sizeof(cl_mem)};
  };
  if (!argument.is_set) return {};
  if (argument.sampler != nullptr) return object(argument.sampler->id, 0);
  if (const Buffer* buffer = argument.buffer)
    return buffer->is_alive() ? object(buffer->storage->memory->id, buffer->origin) : object(buffer->id, 0);
  if (argument.local_bytes > 0) return {.value = static_cast<Int64>(argument.local_bytes), .kind = Kind::local};
  return argument.value.empty() ? LaunchArgument{.kind = Kind::null} : gpu::plain_argument(log, argument.value);
}

void log_request(Call& call, const Request& request) {
  layer::Log& log = call.gpu.recorder.log;
  std::vector<LaunchArgument> rows;
  for (std::size_t i = 0; i < request.arguments.size(); ++i) {
    LaunchArgument& row = rows.emplace_back(row_of(log, request.arguments[i]));
    row.name = log.text(request.kernel->signature().parameters[i].name);
    row.type = log.text(request.kernel->declared->words[i].plain_type);
  }
  Launch row = request.row;
  row.step = call.step();
  log.write(logged::Launched{row}, std::as_bytes(std::span(rows)));
}

/// The largest sides that divide the range, x first.
Dim3 choose_group(const Dim3& global) {
  Dim3 group{1, 1, 1};
  for (int axis = 0; axis < 3; ++axis) {
    Int64 side = std::min({global[axis], gpu::max_block[axis], 256 / volume(group)});
    while (global[axis] % side != 0) --side;
    group[axis] = side;
  }
  return group;
}

LaunchShape checked_shape(const Kernel& kernel, const Launch& row, bool has_group) {
  if (!volume_within(row.global, max_allocation_bytes))
    refuse_with(CL_INVALID_GLOBAL_WORK_SIZE, "its global size is {}; it takes 1 to {} work-items",
                fmt::join(row.global, " × "), max_allocation_bytes);
  const std::optional<Dim3>& required = kernel.signature().required_block;
  const Dim3 group = has_group ? row.block : required.value_or(choose_group(row.global));
  if (required && group != *required)
    refuse_with(CL_INVALID_WORK_GROUP_SIZE, "its local size is {}, and the kernel requires {}", fmt::join(group, " × "),
                fmt::join(*required, " × "));
  if (!volume_within(group, max_group_size))
    refuse_with(CL_INVALID_WORK_GROUP_SIZE, "its local size is {}; it takes 1 to {} work-items",
                fmt::join(group, " × "), max_group_size);
  LaunchShape shape{.block = group, .offset = row.offset, .dimensions = row.dimensions};
  for (int axis = 0; axis < 3; ++axis) {
    if (group[axis] > gpu::max_block[axis])
      refuse_with(CL_INVALID_WORK_ITEM_SIZE, "its local size is {} along {}; the limit is {}", group[axis], "xyz"[axis],
                  gpu::max_block[axis]);
    if (row.global[axis] % group[axis] != 0)
      refuse_with(CL_INVALID_WORK_GROUP_SIZE,
                  "its local size of {} along {} does not divide its global size of {}. Round that up to {}, and guard "
                  "the kernel",
                  group[axis], "xyz"[axis], row.global[axis], round_up(row.global[axis], group[axis]));
    shape.grid[axis] = row.global[axis] / group[axis];
  }
  return shape;
}

/// Returns the objects among them. A kernel holds no reference to those.
std::vector<Object*> checked_arguments(Call& call, Kernel& kernel) {
  std::vector<Object*> objects{&kernel};
  for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
    const Argument& argument = kernel.arguments[i];
    if (!argument.is_set)
      refuse_with(CL_INVALID_KERNEL_ARGS, "its argument {} was never set", describe(kernel.signature().parameters[i]));
    if (argument.buffer != nullptr) objects.push_back(&find<Buffer>(call, handle_of(argument.buffer)));
    if (argument.sampler != nullptr) objects.push_back(&find<Sampler>(call, handle_of(argument.sampler)));
  }
  if (kernel.local_bytes() > local_memory_bytes)
    refuse_with(CL_OUT_OF_RESOURCES, "it takes {} B of local memory; the limit is {} B", kernel.local_bytes(),
                local_memory_bytes);
  return objects;
}

Bytes value_of(const Argument& argument, const Parameter& parameter, sim::Job& job, sim::Textures& textures) {
  if (argument.local_bytes > 0) return bytes_of(job.add_local(static_cast<Int64>(argument.local_bytes)));
  if (argument.sampler != nullptr) return bytes_of(argument.sampler->bits());
  if (argument.buffer == nullptr) return argument.value;
  if (!argument.buffer->image) return bytes_of(argument.buffer->address());
  Texture texture = *argument.buffer->image;
  texture.is_writable = parameter.is_writable;
  texture.handle = 2 * static_cast<std::uint32_t>(argument.buffer->id) + (texture.is_writable ? 1 : 0);
  textures[texture.handle] = texture;
  return bytes_of(texture.handle);
}

gpu::Stretches bytes_in(const Buffer& buffer) {
  return {{static_cast<Int64>(buffer.origin), static_cast<Int64>(buffer.origin + buffer.size)}};
}

/// What its flags forbid, and what the host has mapped.
void check_accesses(Call& call, const Request& request, const gpu::Memory& memory, const gpu::Footsteps& steps) {
  std::vector<const Buffer*> passed;
  for (const Argument& argument : request.arguments) {
    if (argument.buffer != nullptr && argument.buffer->storage->memory == &memory) passed.push_back(argument.buffer);
  }
  if (passed.empty()) return;
  const auto report = [&](const gpu::Stretches& touched, const gpu::Stretches& forbidden, Trespass row) {
    std::tie(row.offset, row.bytes) = gpu::overlap(touched, forbidden);
    row.step = call.step();
    row.allocation = memory.id;
    if (row.bytes > 0) call.gpu.recorder.add(row);
  };
  for (const auto sort : {&gpu::Footsteps::read, &gpu::Footsteps::written, &gpu::Footsteps::atomic}) {
    const bool writes = sort != &gpu::Footsteps::read;
    for (const Buffer* buffer : passed) {
      const auto allows_it = [&](const Buffer* other) {
        return !other->has(writes ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY) &&
               gpu::overlap(bytes_in(*other), bytes_in(*buffer)).second > 0;
      };
      if (std::ranges::none_of(passed, allows_it))
        report(steps.*sort, bytes_in(*buffer), {.writes = writes, .rule = Trespass::Rule::flags});
    }
    for (const Mapping& mapping : passed.front()->storage->mappings) {
      if (mapping.step != 0 && (writes || mapping.writes))
        report(steps.*sort, gpu::stretches_of(mapping.device, mapping.box),
               {.writes = writes,
                .pending = mapping.step,
                .pending_writes = mapping.writes,
                .rule = Trespass::Rule::mapped});
    }
  }
}

void run_request(Call& call, const Request& request, const LaunchShape& shape, const gpu::Stream& lane) {
  log_request(call, request);
  const Kernel& kernel = *request.kernel;
  const auto textures = std::make_shared<sim::Textures>();
  sim::Job job{kernel.code(), shape, Bytes(kernel.code()->parameter_bytes), {}, textures};
  gpu::KernelRun run{kernel.signature().name, *kernel.program->module, job};
  run.keeps_effects = true;
  for (std::size_t i = 0; i < request.arguments.size(); ++i) {
    const Parameter& parameter = kernel.signature().parameters[i];
    const sim::FramePart& place = job.kernel->routines[0].parameters.at(i);
    Bytes value = value_of(request.arguments[i], parameter, job, *textures);
    value.resize(place.size);
    std::ranges::copy(value, job.parameters.begin() + place.offset);
    const Buffer* buffer = request.arguments[i].buffer;
    if (buffer == nullptr) continue;
    gpu::Given& given = run.given.emplace_back(gpu::Given{buffer->storage->memory, parameter.pointee_padding});
    const Int64 first = given.memory->position_of(static_cast<Int64>(buffer->origin));
    if (buffer->whole != nullptr) given.part = StridedRuns::between(first, first + static_cast<Int64>(buffer->size));
  }
  for (const auto& [memory, steps] : gpu::run_kernel(call, run, lane, gpu::deadline_from_now(call)).footsteps)
    check_accesses(call, request, *memory, steps);
}

void launch_range(Call& call, cl_command_queue queue_handle, cl_kernel handle, cl_uint dimensions, const size_t* offset,
                  const size_t* global, const size_t* local, cl_uint count, const cl_event* awaited, cl_event* event) {
  Queue& queue = queue_for(call, queue_handle);
  auto& kernel = find<Kernel>(call, handle);
  Request request{&kernel, kernel.arguments, {.kernel = kernel.id}};
  Command command{CL_COMMAND_NDRANGE_KERNEL};
  LaunchShape shape;
  try {
    if (dimensions < 1 || dimensions > 3)
      refuse_with(CL_INVALID_WORK_DIMENSION, "it has {} dimensions; it takes 1 to 3", dimensions);
    if (global == nullptr) refuse_with(CL_INVALID_GLOBAL_WORK_SIZE, "it was given no global size");
    Launch& row = request.row;
    row.dimensions = static_cast<Int32>(dimensions);
    std::copy_n(global, dimensions, row.global.begin());
    if (offset != nullptr) std::copy_n(offset, dimensions, row.offset.begin());
    if (local != nullptr) std::copy_n(local, dimensions, (row.block = {1, 1, 1}).begin());
    command.uses = checked_arguments(call, kernel);
    shape = checked_shape(kernel, row, local != nullptr);
  } catch (const Refusal&) {
    log_request(call, request);
    throw;
  }
  command.work = [request, shape](Call& own, const gpu::Stream& lane) { run_request(own, request, shape, lane); };
  enqueue(call, queue, {count, awaited, event}, std::move(command));
}

void launch_task(Call& call, cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event* awaited,
                 cl_event* event) {
  const size_t one = 1;
  launch_range(call, queue, kernel, 1, nullptr, &one, &one, count, awaited, event);
}

}  // namespace

void add_launch_calls(cl_icd_dispatch& table) {
  BUFSCOPE_CL(clEnqueueNDRangeKernel, launch_range);
  BUFSCOPE_CL(clEnqueueTask, launch_task);
}

}  // namespace bufscope::cl
