#include "core/simulator/decode/flow.hpp"

namespace bufscope::sim {
namespace {

/// Blocks count from 0 here, and the routine's end is one more.
using Edges = std::vector<std::vector<int>>;

/// The nodes that reach `end`, each after all that a search backwards finds from it.
std::vector<int> post_order(const Edges& predecessors, int end) {
  std::vector<int> order;
  std::vector<bool> seen(predecessors.size());
  std::vector<std::pair<int, std::size_t>> open{{end, 0}};
  while (!open.empty()) {
    const int node = open.back().first;
    if (open.back().second == predecessors[node].size()) {
      order.push_back(node);
      open.pop_back();
    } else if (const int before = predecessors[node][open.back().second++]; !seen[before]) {
      seen[before] = true;
      open.emplace_back(before, 0);
    }
  }
  return order;
}

}  // namespace

// The iteration of Cooper, Harvey and Kennedy, on the reversed graph.
void find_rejoins(std::vector<BasicBlock>& blocks, int first) {
  const int end = static_cast<int>(blocks.size()) - first;
  Edges successors(end + 1);
  Edges predecessors(end + 1);
  for (int node = 0; node < end; ++node) {
    const BasicBlock& block = blocks[first + node];
    if (block.end == BasicBlock::End::leave || block.end == BasicBlock::End::exit) successors[node].push_back(end);
    for (const int target : {block.next, block.taken}) {
      if (target >= 0) successors[node].push_back(target - first);
    }
    for (const int successor : successors[node]) predecessors[successor].push_back(node);
  }

  const std::vector<int> order = post_order(predecessors, end);
  std::vector<int> rank(end + 1);
  for (int i = 0; i < std::ssize(order); ++i) rank[order[i]] = i;
  std::vector<int> dominator(end + 1, -1);
  dominator[end] = end;
  for (bool changed = true; changed;) {
    changed = false;
    for (auto node = order.rbegin() + 1; node != order.rend(); ++node) {
      int common = -1;
      for (int other : successors[*node]) {
        if (dominator[other] < 0) continue;
        if (common < 0) common = other;
        while (common != other) {
          int& lower = rank[common] < rank[other] ? common : other;
          lower = dominator[lower];
        }
      }
      changed = changed || dominator[*node] != common;
      dominator[*node] = common;
    }
  }
  for (int node = 0; node < end; ++node)
    blocks[first + node].rejoin = dominator[node] < 0 || dominator[node] == end ? -1 : first + dominator[node];
}

}  // namespace bufscope::sim
