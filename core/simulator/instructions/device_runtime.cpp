// What kernels call of CUDA's own runtime: malloc and free, and the launches and copies of dynamic parallelism.
#include "core/simulator/instructions/instructions.hpp"
#include "core/simulator/instructions/lanewise.hpp"
#include "core/simulator/machine/caller.hpp"
#include "core/support/cuda_status.hpp"

namespace bufscope::sim {
namespace {

/// A thread in one of these calls. The op's sources are its last error and the size of a launch's parameters.
struct RuntimeCall : Caller {
  const Op& op;

  [[nodiscard]] Grid& grid() const { return warp.block().grid(); }
  [[nodiscard]] u32& last_error() const { return warp.cells<u32>(op.sources[0])[lane]; }
  [[nodiscard]] Int64 parameter_bytes() const { return warp.cells<u32>(op.sources[1])[lane]; }
  /// What is then stored through the first argument.
  [[nodiscard]] u64& answer() const { return warp.cells<u64>(op.result)[lane]; }

  void end_with(CudaStatus status) const {
    if (status != CudaStatus::success) last_error() = static_cast<u32>(status);
    give(static_cast<u64>(status));
  }
};

Address take_from_heap(const RuntimeCall& call, u64 size_bytes) {
  Grid& grid = call.grid();
  grid.require_order();
  AllocationState* state = grid.touch(grid.kernel.heap);
  if (state == nullptr || !state->heap) return 0;
  state->is_reached = true;
  const std::optional<Int64> offset = state->heap->allocate(size_bytes);
  if (!offset) return 0;
  // Whoever had these bytes before has freed them, and that orders the two.
  const auto size = static_cast<Int64>(size_bytes);
  if (state->use == AllocationState::Use::tracked) {
    for (Int64 at = *offset; at < *offset + size; at += span_bytes) state->marks.settle(at / span_bytes);
  }
  if (grid.detector != nullptr) grid.detector->order_bytes(state->first + *offset, size);
  return state->first + *offset;
}

void give_back(const RuntimeCall& call, Address address) {
  if (address == 0) return;
  Grid& grid = call.grid();
  grid.require_order();
  AllocationState* state = grid.touch(address);
  const auto offset = static_cast<Int64>(address - base_of_region(region_of(address)));
  const Heap::Block* block = state == nullptr || !state->heap ? nullptr : state->heap->near(offset);
  if (block == nullptr || block->offset != offset)
    throw Crash{call.witness(), "it freed a pointer that no malloc or new in a kernel had given"};
  if (block->is_freed)
    return grid.report(FaultKind::bad_free, call.witness(),
                       fmt::format("the kernel freed a block of {} B again", block->size_bytes));
  state->is_reached = true;
  state->freed.push_back(*block);
  state->heap->release(offset);
}

void call_malloc(const RuntimeCall& call) { call.give(take_from_heap(call, call.argument(0))); }

void call_cuda_malloc(const RuntimeCall& call) {
  call.answer() = take_from_heap(call, call.argument(1));
  call.end_with(call.answer() == 0 ? CudaStatus::out_of_memory : CudaStatus::success);
}

void call_free(const RuntimeCall& call) {
  give_back(call, call.argument(0));
  call.give(0);
}

/// It lies in the gap before a launch's parameters, where the kernel cannot reach it.
struct LaunchHeader {
  Address kernel;
  std::array<u32, 3> grid;
  std::array<u32, 3> block;
  u32 shared_bytes;
  u32 stack_bytes;  ///< Before the launch took any.
};

constexpr u64 tail_stream = 3;

void get_parameter_buffer(const RuntimeCall& call) {
  const auto sides = [&](std::size_t index) {
    std::array<u32, 3> sizes{};
    const ByteView bytes = call.bytes_of(call.call.arguments[index]);
    std::memcpy(sizes.data(), bytes.data(), std::min(bytes.size(), sizeof sizes));
    return sizes;
  };
  Stack& stack = call.warp.stack(call.lane);
  const LaunchHeader header{call.argument(0), sides(1), sides(2), static_cast<u32>(call.argument(3)),
                            static_cast<u32>(stack.bytes.size())};
  const Int64 start = call.warp.grow_stack(call.lane, call.parameter_bytes(), 64, call.call.line);
  store(&stack.bytes[start - sizeof header], header);
  call.give(stack_address + start);
}

void launch_device(const RuntimeCall& call) {
  Stack& stack = call.warp.stack(call.lane);
  const Address start = call.argument(0) - stack_address;
  if (start < sizeof(LaunchHeader) || start >= stack.bytes.size() ||
      start + call.parameter_bytes() > stack.bytes.size())
    return call.end_with(CudaStatus::invalid_value);
  const auto header = load<LaunchHeader>(&stack.bytes[start - sizeof(LaunchHeader)]);
  const ByteView parameters = ByteView(stack.bytes).subspan(start, call.parameter_bytes());
  const LaunchShape shape{{header.grid[0], header.grid[1], header.grid[2]},
                          {header.block[0], header.block[1], header.block[2]},
                          header.shared_bytes};
  call.grid().ask_for({.by = call.witness(),
                       .is_tail = call.argument(1) == tail_stream,
                       .target = header.kernel,
                       .shape = shape,
                       .parameters = {parameters.begin(), parameters.end()}});
  if (std::ssize(stack.bytes) == round_up(static_cast<Int64>(start) + call.parameter_bytes() + 1, 64))
    call.warp.shrink_stack(call.lane, header.stack_bytes, call.call.frame, call.call.line);
  const bool is_possible = volume_within(shape.block, max_threads) && volume_within(shape.grid, max_simulated_blocks);
  call.end_with(is_possible ? CudaStatus::success : CudaStatus::invalid_configuration);
}

template <NestedWork::Kind kind>
void transfer(const RuntimeCall& call) {
  call.grid().ask_for({.kind = kind,
                       .by = call.witness(),
                       .is_tail = call.argument(call.call.arguments.size() - 1) == tail_stream,
                       .target = call.argument(0),
                       .source = call.argument(1),
                       .size_bytes = call.argument(2)});
  call.give(0);
}

/// Nested work runs in the order in which it was asked for, which is one that all streams and events allow.
template <u64 answer = 0>
void succeed(const RuntimeCall& call) {
  call.answer() = answer;
  call.give(0);
}

void peek_at_last_error(const RuntimeCall& call) { call.give(call.last_error()); }
void get_last_error(const RuntimeCall& call) { call.give(std::exchange(call.last_error(), 0)); }

template <const char* CudaStatusWords::*words>
void name_error(const RuntimeCall& call) {
  const std::string_view text = words_for(static_cast<CudaStatus>(call.argument(0))).*words;
  const Int64 start = call.warp.grow_stack(call.lane, text.size() + 1, 1, call.call.line);
  Stack& stack = call.warp.stack(call.lane);
  std::memcpy(&stack.bytes[start], text.data(), text.size());
  std::fill_n(&stack.states[start], text.size() + 1, StackByte::written);
  call.give(stack_address + start);
}

template <void (*function)(const RuntimeCall&)>
void in_each_lane(const Op& op, Warp& warp, Lanes lanes) {
  const Call& call = warp.block().grid().kernel.calls[op.extra];
  for_each_lane(lanes, [&](int lane) { function({{warp, lane, call}, op}); });
}

struct RuntimeFunction {
  Handler run;
  std::size_t arguments;
  int answer_bytes = 0;  ///< What it stores through its first argument.
};

const RuntimeFunction* find_runtime_function(std::string_view name) {
  constexpr u64 any_handle = 0x100;
  static const std::map<std::string_view, RuntimeFunction> functions{
      {"malloc", {in_each_lane<call_malloc>, 1}},
      {"free", {in_each_lane<call_free>, 1}},
      {"__cudaCDP2Malloc", {in_each_lane<call_cuda_malloc>, 2, 8}},
      {"__cudaCDP2Free", {in_each_lane<call_free>, 1}},
      {"__cudaCDP2GetParameterBufferV2", {in_each_lane<get_parameter_buffer>, 4}},
      {"__cudaCDP2LaunchDeviceV2", {in_each_lane<launch_device>, 2}},
      {"__cudaCDP2MemcpyAsync", {in_each_lane<transfer<NestedWork::Kind::copy>>, 5}},
      {"__cudaCDP2MemsetAsync", {in_each_lane<transfer<NestedWork::Kind::fill>>, 4}},
      {"__cudaCDP2StreamCreateWithFlags", {in_each_lane<succeed<any_handle>>, 2, 8}},
      {"__cudaCDP2StreamDestroy", {in_each_lane<succeed<>>, 1}},
      {"__cudaCDP2StreamWaitEvent", {in_each_lane<succeed<>>, 3}},
      {"__cudaCDP2EventCreateWithFlags", {in_each_lane<succeed<any_handle>>, 2, 8}},
      {"__cudaCDP2EventRecord", {in_each_lane<succeed<>>, 2}},
      {"__cudaCDP2EventDestroy", {in_each_lane<succeed<>>, 1}},
      {"__cudaCDP2GetDevice", {in_each_lane<succeed<0>>, 1, 4}},
      {"__cudaCDP2GetDeviceCount", {in_each_lane<succeed<1>>, 1, 4}},
      {"__cudaCDP2GetLastError", {in_each_lane<get_last_error>, 0}},
      {"__cudaCDP2PeekAtLastError", {in_each_lane<peek_at_last_error>, 0}},
      {"__cudaCDP2GetErrorString", {in_each_lane<name_error<&CudaStatusWords::meaning>>, 1}},
      {"__cudaCDP2GetErrorName", {in_each_lane<name_error<&CudaStatusWords::runtime_name>>, 1}}};
  for (const std::string_view ending : {"_ptsz", "_ptds"}) {
    if (name.ends_with(ending)) name.remove_suffix(ending.size());
  }
  const auto found = functions.find(name);
  return found == functions.end() ? nullptr : &found->second;
}

/// Enough for any kernel of the module.
Int64 room_for_parameters(const Module& module) {
  Int64 most = 0;
  for (const auto& [name, function] : module.functions) {
    Int64 end = 0;
    for (const std::string& parameter : function.parameters) {
      const Variable& variable = function.scopes[0].variables.at(parameter);
      end = round_up(end, variable.alignment) + variable.size_bytes();
    }
    if (function.is_entry) most = std::max(most, end);
  }
  return std::min(most, max_stack_bytes);
}

}  // namespace

bool describe_runtime_function(Decoder& decoder, const std::string& name, const Call& call, int call_number) {
  const RuntimeFunction* function = find_runtime_function(name);
  if (function == nullptr || function->arguments != call.arguments.size()) return false;
  Linker& linker = decoder.linker();
  if (name.ends_with("alloc")) linker.executable().uses_the_heap = true;
  const Register answer = decoder.temporary(true);
  decoder.emit({.run = function->run,
                .result = answer.slot,
                .sources = {linker.last_error().slot, decoder.constant(room_for_parameters(linker.module())).slot},
                .extra = call_number,
                .flow = Flow::whole});
  if (function->answer_bytes == 0) return true;
  const Register value = function->answer_bytes == 8 ? answer : decoder.apply(lanewise<u32, u64>(Identity()), {answer});
  emit_access(decoder,
              {.kind = AccessKind::store, .size = function->answer_bytes, .elements = {value.slot}, .line = call.line},
              {read_argument(decoder, call, 0, 0, 8)});
  return true;
}

}  // namespace bufscope::sim
