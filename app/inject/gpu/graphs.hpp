// Graphs: work that is put together once, and launched many times.
#pragma once

#include <deque>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "app/inject/gpu/streams.hpp"

namespace bufscope::gpu {

/// With the numbers of cudaGraphNodeType.
enum class NodeKind { kernel, copy, fill, host, graph, empty, wait, record, allocation = 10, release };

/// What a call would do in a stream.
struct Work {
  NodeKind kind = NodeKind::empty;
  std::function<void(Call&, Handle stream)> run;
  std::uint64_t allocation = 0;  ///< The address that it makes, if it makes one.
};

/// At each launch it is a step of its own, with the function and the stack of the call that added it.
struct Node {
  Handle handle = 0;
  Handle graph = 0;
  Work work;
  std::string function;
  Int32 stack = 0;
  std::vector<Handle> after;
  bool is_enabled = true;
};

struct Graph {
  ObjectId id{};
  bool is_executable = false;
  std::vector<Node> nodes;  ///< In the order of their handles. An executable one has its graph's.
  bool frees_on_launch = false;
  sim::VectorClock last_launch;
  bool is_destroyed = false;
};

class Graphs {
 public:
  [[nodiscard]] Handle create(Call& call);
  [[nodiscard]] Handle clone(Call& call, Handle original);
  [[nodiscard]] Handle instantiate(Call& call, Handle original, std::uint64_t flags);
  void destroy(Call& call, Handle handle, bool is_executable);

  /// These three throw Refusal for a handle that is none, or no longer.
  [[nodiscard]] Graph& graph(Call& call, Handle handle, bool is_executable = false, Action action = Action::other);
  [[nodiscard]] Node& node(Call& call, Handle handle);
  [[nodiscard]] Node& node_in_executable(Call& call, Handle executable, Handle handle);

  Handle add_node(Call& call, Handle to, std::span<const Handle> after, Work work);
  void add_edge(Call& call, Handle in, Handle from, Handle to);
  /// Returns a cudaGraphExecUpdateResult, which is 0 if the executable graph now has the other's work.
  [[nodiscard]] int update(Call& call, Handle executable, Handle newer);
  /// All of a graph as it is now, as one node of another.
  [[nodiscard]] Work as_child(Call& call, Handle handle);
  void launch(Call& call, Handle executable, Handle stream);

  /// Of the allocations that graphs have made.
  void count_allocation(Call& call, std::uint64_t address);
  [[nodiscard]] Int64 allocated_bytes(Call& call);
  Int64 most_allocated_bytes = 0;
  Int64 reserved_bytes = 0;  ///< The most since the last trim.

 private:
  Handle add(Call& call, Graph graph);

  std::deque<Graph> graphs_;
  std::vector<Handle> graph_of_node_;
  std::set<std::uint64_t> allocations_;
};

/// Gives a node other work of the same kind.
void replace_work(Node& node, Work work);

}  // namespace bufscope::gpu
