#include "core/simulator/undefined/origins.hpp"

namespace bufscope::sim {
namespace {

constexpr std::size_t max_nodes = std::size_t{1} << 22;

}  // namespace

void Origins::clear() {
  reads_.clear();
  nodes_.resize(1);
  stand_ins_.clear();
}

Origin Origins::add(const Read& read) {
  const auto next = static_cast<Origin>(nodes_.size());
  if (nodes_.size() >= max_nodes) {
    const Origin stand_in =
        stand_ins_.try_emplace({read.line, read.allocation, read.undefined != 0, read.padding != 0}, next)
            .first->second;
    if (stand_in != next) return stand_in;
  }
  nodes_.push_back({0, static_cast<Origin>(reads_.size())});
  reads_.push_back(read);
  return next;
}

Origin Origins::read(const DoubtfulRead& read) {
  const Witness& by = read.witness;
  block_ = by.block;
  return add(
      {by.address, read.allocation, by.line, static_cast<std::int16_t>(by.thread), read.undefined, read.padding, -1});
}

Origin Origins::absent_lane(const Witness& witness, int lane) {
  block_ = witness.block;
  return add(
      {0, nullptr, witness.line, static_cast<std::int16_t>(witness.thread), 0, 0, static_cast<std::int8_t>(lane)});
}

Origin Origins::join(Origin a, Origin b) {
  if (a == 0 || nodes_[a].is_reported) return b == 0 ? a : b;
  if (b == 0 || a == b || nodes_[b].is_reported || nodes_.size() >= max_nodes) return a;
  nodes_.push_back({a, b});
  return static_cast<Origin>(nodes_.size() - 1);
}

void Origins::report(Origin origin, Use use) {
  if (origin == 0 || nodes_[origin].is_reported) return;
  for (std::vector<Origin> open{origin}; !open.empty();) {
    Node& node = nodes_[open.back()];
    open.pop_back();
    if (std::exchange(node.is_reported, true)) continue;
    if (node.first == 0) {
      report_read(reads_[node.second], use);
    } else {
      open.insert(open.end(), {node.second, node.first});
    }
  }
}

void Origins::report_read(const Read& read, Use use) {
  const Witness witness{.block = block_, .thread = read.thread, .line = read.line, .use = use};
  if (read.absent_lane >= 0) {
    grid_.report(FaultKind::undefined_read, witness,
                 fmt::format("a shuffle read lane {}, which takes no part in it", read.absent_lane));
    return;
  }
  const auto report_bytes = [&](FaultKind kind, Zone zone, unsigned bytes) {
    grid_.report_from(read.address, bytes, kind, read.allocation, zone, witness);
  };
  report_bytes(FaultKind::undefined_read, Zone::elements, read.undefined & ~read.padding);
  report_bytes(FaultKind::undefined_read, Zone::padding, read.undefined & read.padding);
  report_bytes(FaultKind::used_read, Zone::padding, read.padding);
}

}  // namespace bufscope::sim
