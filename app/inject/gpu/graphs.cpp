#include "app/inject/gpu/graphs.hpp"

#include <algorithm>
#include <queue>

#include "app/inject/gpu/gpu.hpp"

namespace bufscope::gpu {
namespace {

constexpr Handle first_graph = Handle{0x6} << 32;
constexpr Handle first_node = Handle{0x7} << 32;

std::size_t place_of(const std::vector<Node>& nodes, Handle handle) {
  const auto found = std::ranges::lower_bound(nodes, handle, {}, &Node::handle);
  if (found == nodes.end() || found->handle != handle)
    refuse_call(CudaStatus::invalid_value, "it was given a node that is not in this graph");
  return found - nodes.begin();
}

/// The nodes' places, each after those that it depends on and otherwise as they were added.
std::vector<std::size_t> running_order(const std::vector<Node>& nodes) {
  std::vector<std::vector<std::size_t>> followers(nodes.size());
  std::vector<std::size_t> awaited(nodes.size());
  std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>> ready;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (const Handle earlier : nodes[i].after) followers[place_of(nodes, earlier)].push_back(i);
    awaited[i] = nodes[i].after.size();
    if (awaited[i] == 0) ready.push(i);
  }
  std::vector<std::size_t> order;
  while (!ready.empty()) {
    order.push_back(ready.top());
    ready.pop();
    for (const std::size_t follower : followers[order.back()]) {
      if (--awaited[follower] == 0) ready.push(follower);
    }
  }
  if (order.size() < nodes.size()) refuse_call(CudaStatus::invalid_value, "the graph's dependencies form a cycle");
  return order;
}

/// Nodes that the graph does not put in order run in different streams, so that a race between them is found.
void run_nodes(Call& call, const std::vector<Node>& nodes, Handle handle) {
  constexpr std::size_t max_sides = 64;
  Streams& streams = call.gpu.streams;
  Stream& stream = streams.stream(call, handle);
  streams.submit(stream);
  const sim::VectorClock start = stream.clock;
  sim::VectorClock all = start;
  std::vector<sim::VectorClock> done(nodes.size());
  std::vector<Handle> last_on_side;
  std::size_t crowded = 0;
  for (const std::size_t i : running_order(nodes)) {
    const Node& node = nodes[i];
    std::size_t number = std::ranges::find_first_of(last_on_side, node.after) - last_on_side.begin();
    if (number == max_sides) number = crowded++ % max_sides;
    if (number == last_on_side.size()) last_on_side.emplace_back();
    last_on_side[number] = node.handle;

    const Handle side = streams.side_of(stream, number);
    sim::VectorClock before = start;
    for (const Handle earlier : node.after) before |= done[place_of(nodes, earlier)];
    streams.submit(streams.stream(call, side), before);
    if (node.work.run && node.is_enabled)
      carry_out(
          node.function.c_str(), Needs::device, [&](Call& own) { node.work.run(own, side); }, node.stack);
    all |= done[i] = streams.stream(call, side).clock;
  }
  streams.submit(stream, all);
}

/// Whether the same nodes depend on each other, when both are counted in order.
bool have_one_shape(const std::vector<Node>& a, const std::vector<Node>& b) {
  return std::ranges::equal(a, b, [&](const Node& one, const Node& other) {
    return std::ranges::equal(one.after, other.after,
                              [&](Handle x, Handle y) { return place_of(a, x) == place_of(b, y); });
  });
}

}  // namespace

Handle Graphs::add(Call& call, Graph graph) {
  Recorder& recorder = call.gpu.recorder;
  graph.id =
      recorder.add_object({.kind = ObjectKind::graph,
                           .made = call.step(),
                           .api_type = recorder.log.text(graph.is_executable ? "cudaGraphExec_t" : "cudaGraph_t")});
  graphs_.push_back(std::move(graph));
  return first_graph + graphs_.size() - 1;
}

Handle Graphs::create(Call& call) { return add(call, {}); }

Handle Graphs::clone(Call& call, Handle original) {
  const std::vector<Node>& nodes = graph(call, original).nodes;
  const Handle made = add(call, {.nodes = nodes});
  const Handle first = first_node + graph_of_node_.size();
  for (Node& node : graphs_.back().nodes) {
    node.handle = first + place_of(nodes, node.handle);
    node.graph = graph_of_node_.emplace_back(made);
    for (Handle& earlier : node.after) earlier = first + place_of(nodes, earlier);
  }
  return made;
}

Handle Graphs::instantiate(Call& call, Handle original, std::uint64_t flags) {
  constexpr std::uint64_t frees_on_launch = 1;
  const std::vector<Node>& nodes = graph(call, original).nodes;
  static_cast<void>(running_order(nodes));
  return add(call, {.is_executable = true, .nodes = nodes, .frees_on_launch = (flags & frees_on_launch) != 0});
}

void Graphs::destroy(Call& call, Handle handle, bool is_executable) {
  Graph& gone = graph(call, handle, is_executable, Action::release);
  call.step(Action::release, gone.id);
  call.gpu.recorder.log.write(logged::Destroyed{gone.id});
  gone = {.id = gone.id, .is_executable = is_executable, .is_destroyed = true};
}

Graph& Graphs::graph(Call& call, Handle handle, bool is_executable, Action action) {
  if (handle - first_graph >= graphs_.size() || graphs_[handle - first_graph].is_executable != is_executable)
    refuse_call(CudaStatus::invalid_value, "it was given no {}graph that was ever created",
                is_executable ? "executable " : "");
  Graph& found = graphs_[handle - first_graph];
  if (found.is_destroyed) call.refuse_misuse(found.id, CudaStatus::invalid_value, action);
  return found;
}

Node& Graphs::node(Call& call, Handle handle) {
  if (handle - first_node >= graph_of_node_.size())
    refuse_call(CudaStatus::invalid_value, "it was given no node that was ever added");
  std::vector<Node>& nodes = graph(call, graph_of_node_[handle - first_node]).nodes;
  return nodes[place_of(nodes, handle)];
}

Node& Graphs::node_in_executable(Call& call, Handle executable, Handle handle) {
  std::vector<Node>& nodes = graph(call, executable, true).nodes;
  return nodes[place_of(nodes, handle)];
}

Handle Graphs::add_node(Call& call, Handle to, std::span<const Handle> after, Work work) {
  std::vector<Node>& nodes = graph(call, to).nodes;
  for (const Handle earlier : after) static_cast<void>(place_of(nodes, earlier));
  nodes.push_back({first_node + graph_of_node_.size(),
                   to,
                   std::move(work),
                   call.function(),
                   call.stack(),
                   {after.begin(), after.end()}});
  graph_of_node_.push_back(to);
  return nodes.back().handle;
}

void Graphs::add_edge(Call& call, Handle in, Handle from, Handle to) {
  std::vector<Node>& nodes = graph(call, in).nodes;
  std::vector<Handle>& after = nodes[place_of(nodes, to)].after;
  if (std::ranges::count(after, from) > 0)
    refuse_call(CudaStatus::invalid_value, "the graph has that dependency already");
  after.push_back(nodes[place_of(nodes, from)].handle);
}

int Graphs::update(Call& call, Handle executable, Handle newer) {
  enum Result { updated, other_shape = 2, other_kind };
  std::vector<Node>& nodes = graph(call, executable, true).nodes;
  const std::vector<Node>& wanted = graph(call, newer).nodes;
  if (!have_one_shape(nodes, wanted)) return other_shape;
  const auto kind_of = [](const Node& node) { return node.work.kind; };
  if (!std::ranges::equal(nodes, wanted, {}, kind_of, kind_of)) return other_kind;
  for (std::size_t i = 0; i < nodes.size(); ++i)
    std::tie(nodes[i].work, nodes[i].function, nodes[i].stack) =
        std::tie(wanted[i].work, wanted[i].function, wanted[i].stack);
  return updated;
}

Work Graphs::as_child(Call& call, Handle handle) {
  return {NodeKind::graph,
          [nodes = graph(call, handle).nodes](Call& own, Handle stream) { run_nodes(own, nodes, stream); }};
}

void Graphs::launch(Call& call, Handle executable, Handle stream) {
  Gpu& gpu = call.gpu;
  Graph& launched = graph(call, executable, true);
  Stream& in = gpu.streams.stream(call, stream);
  call.step(Action::other, launched.id);
  gpu.streams.submit(in, launched.last_launch);
  const Captures::Relaxed not_captured;
  for (const Node& node : launched.nodes) {
    const Memory* left = gpu.memories.find(node.work.allocation).memory;
    if (!launched.frees_on_launch || left == nullptr || !left->allocation) continue;
    carry_out(
        call.function(), Needs::device,
        [&](Call& own) { gpu.memories.release(own, left->address, MemoryKind::device, &in); }, call.stack());
  }
  run_nodes(call, launched.nodes, stream);
  launched.last_launch = in.clock;
}

void Graphs::count_allocation(Call& call, std::uint64_t address) {
  allocations_.insert(address);
  reserved_bytes = std::max(reserved_bytes, allocated_bytes(call));
  most_allocated_bytes = std::max(most_allocated_bytes, reserved_bytes);
}

Int64 Graphs::allocated_bytes(Call& call) {
  Memories& memories = call.gpu.memories;
  std::erase_if(allocations_, [&](Address address) { return !memories.find(address).memory->allocation; });
  Int64 bytes = 0;
  for (const Address address : allocations_) bytes += memories.find(address).memory->size_bytes;
  return bytes;
}

void replace_work(Node& node, Work work) {
  if (node.work.kind != work.kind) refuse_call(CudaStatus::invalid_value, "the node is of another type");
  node.work = std::move(work);
}

}  // namespace bufscope::gpu
