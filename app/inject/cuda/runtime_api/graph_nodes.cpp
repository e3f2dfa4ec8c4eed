// The runtime's calls that add a graph's nodes, and that change what they do.
#include "app/inject/cuda/runtime_api/pitched.hpp"
#include "app/inject/cuda/runtime_api/runtime.hpp"
#include "app/inject/gpu/launches.hpp"

namespace bufscope::gpu {

/// cudaKernelNodeParams
struct KernelNode {
  const void* function;
  Sides grid;
  Sides block;
  unsigned shared_bytes;
  void** arguments;
  void** extra;
};

/// cudaMemsetParams
struct FillNode {
  Address address;
  std::size_t pitch_bytes;
  std::uint32_t value;
  unsigned element_bytes;
  std::size_t width;
  std::size_t rows;
};

/// cudaHostNodeParams
struct HostNode {
  void (*function)(void*);
  void* data;
};

/// cudaMemAllocNodeParams
struct AllocationNode {
  std::array<std::uint64_t, 13> pool_and_access;
  std::size_t size_bytes;
  Address address;
};

namespace {

using Size = std::size_t;
/// Works out a node's work within the call, where it may refuse it.
using Plan = std::function<Work(Call&)>;

Plan plan_of(const KernelNode* given) {
  return [=](Call& call) {
    const KernelNode& node = answer(given);
    return launching(call, node.function,
                     {node.grid, node.block, node.shared_bytes, 0, node.arguments, packed_arguments(node.extra)});
  };
}

Plan plan_of(const VolumeCopy* given) {
  return [=](Call& call) { return DirectedCopy::of(call, given).later(); };
}

Plan plan_of(const FillNode* given) {
  return [=](Call&) {
    const FillNode& node = answer(given);
    if (node.element_bytes != 1 && node.element_bytes != 2 && node.element_bytes != 4)
      refuse_call(CudaStatus::invalid_value, "an element has 1, 2 or 4 B, not {} B", node.element_bytes);
    return filling({node.address, Said::device, node.pitch_bytes},
                   ByteView(bytes_of(node.value)).first(node.element_bytes),
                   {node.width * node.element_bytes, node.rows, 1, node.rows > 1});
  };
}

Plan plan_of(const HostNode* given) {
  return [=](Call&) { return calling_back([node = answer(given)] { node.function(node.data); }); };
}

Plan plain_copy(Address to, Address from, Size size, Direction direction) {
  return [=](Call&) { return DirectedCopy(direction, {to}, {from}, {size}).later(); };
}

CudaStatus add_node(const char* function, Handle* node, Handle graph, const Handle* after, Size count,
                    const Plan& plan) {
  return runtime_call(function, [&](Call& call) {
    if (after == nullptr && count > 0)
      refuse_call(CudaStatus::invalid_value, "the list of {} dependencies is a null pointer", count);
    answer(node) = call.gpu.graphs.add_node(call, graph, {after, count}, plan(call));
  });
}

CudaStatus change_node(const char* function, Handle node, const Plan& plan) {
  return runtime_call(function, [&](Call& call) { replace_work(call.gpu.graphs.node(call, node), plan(call)); });
}

CudaStatus change_in_executable(const char* function, Handle executable, Handle node, const Plan& plan) {
  return runtime_call(function, [&](Call& call) {
    replace_work(call.gpu.graphs.node_in_executable(call, executable, node), plan(call));
  });
}

}  // namespace

extern "C" {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define BUFSCOPE_NODE_CALLS(Kind, Parameters)                                                              \
  CudaStatus cudaGraphAdd##Kind##Node(Handle* node, Handle graph, const Handle* after, Size count,         \
                                      const Parameters* given) {                                           \
    return add_node(__func__, node, graph, after, count, plan_of(given));                                  \
  }                                                                                                        \
  CudaStatus cudaGraph##Kind##NodeSetParams(Handle node, const Parameters* given) {                        \
    return change_node(__func__, node, plan_of(given));                                                    \
  }                                                                                                        \
  CudaStatus cudaGraphExec##Kind##NodeSetParams(Handle executable, Handle node, const Parameters* given) { \
    return change_in_executable(__func__, executable, node, plan_of(given));                               \
  }
// NOLINTEND(bugprone-macro-parentheses)
BUFSCOPE_NODE_CALLS(Kernel, KernelNode)
BUFSCOPE_NODE_CALLS(Memcpy, VolumeCopy)
BUFSCOPE_NODE_CALLS(Memset, FillNode)
BUFSCOPE_NODE_CALLS(Host, HostNode)

CudaStatus cudaGraphAddMemcpyNode1D(Handle* node, Handle graph, const Handle* after, Size count, Address to,
                                    Address from, Size size, Direction direction) {
  return add_node(__func__, node, graph, after, count, plain_copy(to, from, size, direction));
}
CudaStatus cudaGraphMemcpyNodeSetParams1D(Handle node, Address to, Address from, Size size, Direction direction) {
  return change_node(__func__, node, plain_copy(to, from, size, direction));
}
CudaStatus cudaGraphExecMemcpyNodeSetParams1D(Handle executable, Handle node, Address to, Address from, Size size,
                                              Direction direction) {
  return change_in_executable(__func__, executable, node, plain_copy(to, from, size, direction));
}
CudaStatus cudaGraphAddMemcpyNodeToSymbol(Handle* node, Handle graph, const Handle* after, Size count,
                                          const void* symbol, Address from, Size size, Size offset,
                                          Direction direction) {
  return add_node(__func__, node, graph, after, count, [&](Call& call) {
    return plain_copy(call.gpu.modules.symbol(call, symbol).address + offset, from, size, direction)(call);
  });
}
CudaStatus cudaGraphAddMemcpyNodeFromSymbol(Handle* node, Handle graph, const Handle* after, Size count, Address to,
                                            const void* symbol, Size size, Size offset, Direction direction) {
  return add_node(__func__, node, graph, after, count, [&](Call& call) {
    return plain_copy(to, call.gpu.modules.symbol(call, symbol).address + offset, size, direction)(call);
  });
}

CudaStatus cudaGraphAddEmptyNode(Handle* node, Handle graph, const Handle* after, Size count) {
  return add_node(__func__, node, graph, after, count, [](Call&) { return Work(); });
}
CudaStatus cudaGraphAddChildGraphNode(Handle* node, Handle graph, const Handle* after, Size count, Handle child) {
  return add_node(__func__, node, graph, after, count,
                  [&](Call& call) { return call.gpu.graphs.as_child(call, child); });
}
CudaStatus cudaGraphAddEventRecordNode(Handle* node, Handle graph, const Handle* after, Size count, Handle event) {
  const Work work{NodeKind::record, [=](Call& call, Handle stream) { call.gpu.streams.record(call, event, stream); }};
  return add_node(__func__, node, graph, after, count, [&](Call&) { return Work(work); });
}
CudaStatus cudaGraphAddEventWaitNode(Handle* node, Handle graph, const Handle* after, Size count, Handle event) {
  const Work work{NodeKind::wait, [=](Call& call, Handle stream) { call.gpu.streams.make_wait(call, stream, event); }};
  return add_node(__func__, node, graph, after, count, [&](Call&) { return Work(work); });
}

CudaStatus cudaGraphAddMemAllocNode(Handle* node, Handle graph, const Handle* after, Size count,
                                    AllocationNode* given) {
  return add_node(__func__, node, graph, after, count, [&](Call& call) {
    if (answer(given).size_bytes == 0) refuse_call(CudaStatus::invalid_value, "a node allocates no 0 B");
    given->address = call.gpu.memories.reserve();
    return allocating(given->address, given->size_bytes);
  });
}
CudaStatus cudaGraphAddMemFreeNode(Handle* node, Handle graph, const Handle* after, Size count, Address address) {
  return add_node(__func__, node, graph, after, count, [&](Call&) { return releasing(address); });
}

}  // extern "C"

}  // namespace bufscope::gpu
