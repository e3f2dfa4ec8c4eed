#include <algorithm>
#include <cstring>

#include "app/inject/opencl_layer/call.hpp"
#include "app/inject/opencl_layer/snapshots.hpp"
#include "core/support/bytes.hpp"

namespace bufscope::layer {

namespace {

using Given = LaunchArgument::Kind;

/// The memory object or sampler that an argument's value names, or null.
Tracked* object_in(const Locked& state, const Tracked& kernel, cl_uint index, std::size_t size, const void* value) {
  const std::vector<KernelArgument>& arguments = kernel.details->arguments;
  if (index >= arguments.size() || arguments[index].is_plain_value || size != sizeof(void*) || value == nullptr)
    return nullptr;
  void* handle = load<void*>(static_cast<const std::byte*>(value));
  Tracked* memory = state->find(static_cast<cl_mem>(handle));
  Tracked* sampler = state->find(static_cast<cl_sampler>(handle));
  return sampler && (!memory || sampler->id > memory->id) ? sampler : memory;
}

void keep_value(const Locked& state, KernelArgument& argument, std::size_t size, const void* value) {
  LaunchArgument& row = argument.row;
  row.size_bytes = static_cast<Int32>(size);
  row.value = 0;
  if (argument.object) {
    row.kind = Given::object;
    row.value = static_cast<Int64>(argument.object->id);
  } else if (value == nullptr) {
    row.kind = size == sizeof(cl_mem) && !argument.is_local ? Given::null : Given::local;
    row.value = static_cast<Int64>(size);
  } else if (size <= sizeof row.value) {
    std::memcpy(&row.value, value, size);
    row.kind = row.name != TextId{} && !argument.is_plain_value && row.value == 0 ? Given::null : Given::bytes;
  } else {
    row.kind = Given::long_bytes;
    row.value = static_cast<Int64>(state->log.text({static_cast<const char*>(value), size}));
  }
}

cl_int set_argument(Call& call, cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
  call.check(kernel);
  Tracked* object = nullptr;
  if (call.subject && !call.is_misuse()) {
    const Locked state;
    object = object_in(state, *call.subject, index, size, value);
    if (object && !object->alive()) call.released = object->id;
  }
  if (call.is_misuse()) call.open();
  const cl_int status = call.pass(driver.clSetKernelArg, kernel, index, size, value);
  if (status != CL_SUCCESS)
    call.note("It gave " + std::to_string(size) + " B for index " + std::to_string(index) +
              (call.subject ? " of " + call.subject->details->name : "") + ".");
  if (status != CL_SUCCESS || !call.subject) return status;
  const Locked state;
  if (index >= call.subject->details->arguments.size()) return status;
  call.subject->details->arguments[index].object = object;
  keep_value(state, call.subject->details->arguments[index], size, value);
  return status;
}

cl_int set_shared_pointer(Call& call, cl_kernel kernel, cl_uint index, const void* pointer) {
  const cl_int status = call.pass(driver.clSetKernelArgSVMPointer, kernel, index, pointer);
  const Locked state;
  if (status != CL_SUCCESS || !call.subject || index >= call.subject->details->arguments.size()) return status;
  call.subject->details->arguments[index].object = nullptr;
  call.subject->details->arguments[index].row.kind = Given::shared_pointer;
  return status;
}

/// Logs a launch, with its snapshots on both sides of `enqueue`.
template <class Enqueue>
cl_int launch(Call& call, cl_command_queue queue, cl_kernel kernel, Launch row, cl_uint count, const cl_event* awaited,
              Enqueue enqueue) {
  call.action = Action::launch;
  std::vector<LaunchArgument> arguments;
  std::vector<const Tracked*> pictured;
  if (const Locked state; Tracked* tracked = state->find(kernel)) {
    row.kernel = tracked->id;
    arguments.reserve(tracked->details->arguments.size());
    const bool wanted = wants_snapshots(tracked->details->name);
    for (const KernelArgument& argument : tracked->details->arguments) {
      arguments.push_back(argument.row);
      const Tracked* object = argument.object;
      if (object == nullptr) continue;
      // A kernel holds no reference to its arguments.
      if (object->id != object_of(argument.row) || !object->alive()) call.released = object_of(argument.row);
      const bool readable = object->kind == ObjectKind::buffer || object->kind == ObjectKind::sub_buffer ||
                            object->kind == ObjectKind::image;
      if (wanted && readable && std::ranges::count(pictured, object) == 0) pictured.push_back(object);
    }
  }
  call.check(queue, kernel, count, awaited);
  row.step = call.open();
  Locked()->log.write(logged::Launched{row}, std::as_bytes(std::span(arguments)));
  if (call.is_misuse() || !call.subject || (awaited == nullptr) != (count == 0)) pictured.clear();

  const bool has_before = take_snapshots(row.step, false, queue, pictured, {awaited, count});
  const cl_int status = enqueue();
  if (cl_event done = call.event(); has_before && done != nullptr)
    take_snapshots(row.step, true, queue, pictured, {&done, 1});
  return status;
}

cl_int launch_range(Call& call, cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const std::size_t* offset,
                    const std::size_t* global, const std::size_t* block, cl_uint count, const cl_event* awaited,
                    cl_event* event) {
  const bool readable = dimensions >= 1 && dimensions <= 3;
  Launch row{.dimensions = readable ? static_cast<Int32>(dimensions) : 1};
  if (readable && offset != nullptr) std::copy_n(offset, dimensions, row.offset.begin());
  if (readable && global != nullptr) std::copy_n(global, dimensions, row.global.begin());
  if (readable && block != nullptr) std::copy_n(block, dimensions, (row.block = {1, 1, 1}).begin());
  return launch(call, queue, kernel, row, count, awaited, [&] {
    return call.pass(driver.clEnqueueNDRangeKernel, queue, kernel, dimensions, offset, global, block, count, awaited,
                     event);
  });
}

cl_int launch_task(Call& call, cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event* awaited,
                   cl_event* event) {
  return launch(call, queue, kernel, {.block = {1, 1, 1}}, count, awaited,
                [&] { return call.pass(driver.clEnqueueTask, queue, kernel, count, awaited, event); });
}

}  // namespace

void hook_launches(cl_icd_dispatch& table) {
  BUFSCOPE_HOOK(clSetKernelArg, Body<set_argument>{});
  BUFSCOPE_HOOK(clSetKernelArgSVMPointer, Body<set_shared_pointer>{});
  BUFSCOPE_HOOK(clEnqueueNDRangeKernel, Body<launch_range>{});
  BUFSCOPE_HOOK(clEnqueueTask, Body<launch_task>{});
}

}  // namespace bufscope::layer
