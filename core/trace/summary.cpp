#include "core/trace/summary.hpp"

#include <algorithm>

namespace bufscope::sim {
namespace {

/// The first line after a branch that is another than the branch's own, as far as the way there is certain.
SourceLine line_after(const Executable& kernel, int block, int own_line) {
  constexpr int most_hops = 8;
  for (int hop = 0; hop < most_hops && block >= 0; ++hop) {
    for (const int line : kernel.blocks[block].instruction_lines) {
      if (line != own_line && kernel.lines[line].line > 0) return kernel.lines[line];
    }
    block = kernel.blocks[block].end == BasicBlock::End::jump ? kernel.blocks[block].next : -1;
  }
  return kernel.lines[own_line];
}

Branch branch_at(const Executable& kernel, int id, const BlockCounts& counts) {
  const BasicBlock& block = kernel.blocks[id];
  const bool taken = block.taken_is_on();
  return {id,
          kernel.lines[block.line],
          line_after(kernel, taken ? block.taken : block.next, block.line),
          line_after(kernel, taken ? block.next : block.taken, block.line),
          counts.visits,
          counts.divergent,
          counts.lanes,
          taken ? counts.lanes_taken : counts.lanes - counts.lanes_taken};
}

Branch guard_at(const Executable& kernel, int id, const BlockCounts& counts) {
  const Guard& guard = kernel.guards[id - kernel.blocks.size()];
  const SourceLine& at = kernel.lines[guard.line];
  return {id, at, at, at, counts.visits, counts.divergent, counts.lanes, counts.lanes_taken, guard.kind};
}

/// Keeps the instruction that wastes the most.
class WorstOf {
 public:
  WorstOf(const Executable& kernel, WorstRequest& worst) : kernel_(kernel), worst_(worst) {}

  void consider(const Site& site, const SiteTraffic& traffic) {
    const Int64 wasted = traffic.counts.cost - traffic.counts.ideal;
    if (wasted <= most_wasted_) return;
    most_wasted_ = wasted;
    worst_ = {kernel_.lines[site.line], traffic.wasteful};
  }

 private:
  const Executable& kernel_;
  WorstRequest& worst_;
  Int64 most_wasted_ = 0;
};

}  // namespace

Trace summarise(const Job& job, const Outcome& outcome) {
  const Executable& kernel = *job.kernel;
  Trace trace{.printed = outcome.printed,
              .shape = job.shape,
              .blocks_per_group = outcome.blocks_per_group,
              .independent = outcome.independent};
  for (const std::uint32_t handle : outcome.textures) trace.textures.push_back(job.textures->at(handle));
  for (const SourceLine& line : kernel.lines) trace.lines.push_back({line});
  for (int id = 0; id < std::ssize(kernel.blocks); ++id) {
    const BlockCounts& counts = outcome.blocks[id];
    for (const int line : kernel.blocks[id].instruction_lines) {
      trace.lines[line].instructions += counts.visits;
      trace.lines[line].lanes += counts.lanes;
    }
    if (counts.visits > 0 && kernel.blocks[id].end == BasicBlock::End::branch && !kernel.blocks[id].stands_for_a_guard)
      trace.branches.push_back(branch_at(kernel, id, counts));
  }
  for (auto id = static_cast<int>(kernel.blocks.size()); id < std::ssize(outcome.blocks); ++id) {
    if (outcome.blocks[id].visits > 0) trace.branches.push_back(guard_at(kernel, id, outcome.blocks[id]));
  }
  WorstOf shared_requests(kernel, trace.worst_shared);
  for (std::size_t i = 0; i < kernel.sites.size(); ++i) {
    const Site& site = kernel.sites[i];
    LineTraffic& line = trace.lines[site.line];
    (site.is_texel ? trace.texture : trace.global)[site.kind] += outcome.sites[i].global;
    (site.is_texel ? line.texture : line.global)[site.kind] += outcome.sites[i].global;
    for (Traffic* shared : {&trace.shared, &line.shared}) (*shared)[site.kind] += outcome.sites[i].shared.counts;
    shared_requests.consider(site, outcome.sites[i].shared);
  }
  std::erase_if(trace.lines, [](const LineTraffic& line) { return line.instructions == 0; });
  const auto place = [](const auto& what) { return std::tie(what.at.file, what.at.line); };
  std::ranges::stable_sort(trace.lines, {}, place);
  std::ranges::stable_sort(trace.branches, {}, place);
  return trace;
}

TracedBuffer summarise(const Executable& kernel, const Touched& touched) {
  TracedBuffer buffer{.address = touched.allocation->address, .row_step_bytes = touched.row_step_bytes};
  WorstOf loads(kernel, buffer.worst_load);
  WorstOf stores(kernel, buffer.worst_store);
  for (const auto& [number, traffic] : touched.by_site) {
    const Site& site = kernel.sites[number];
    (site.is_texel ? buffer.texture : buffer.global)[site.kind] += traffic.counts;
    std::vector<SourceLine>& lines = site.kind == AccessKind::load ? buffer.reading_lines : buffer.writing_lines;
    if (std::ranges::count(lines, kernel.lines[site.line]) == 0) lines.push_back(kernel.lines[site.line]);
    if (site.is_texel) continue;
    if (site.kind == AccessKind::load) loads.consider(site, traffic);
    if (site.kind == AccessKind::store) stores.consider(site, traffic);
  }
  return buffer;
}

Incident summarise(const Executable& kernel, const Fault& fault) {
  const Witness& witness = fault.first;
  Incident incident{.kind = fault.kind,
                    .far_bytes = fault.far_bytes,
                    .far_bytes_cut_short = fault.far_bytes_cut_short,
                    .at = kernel.lines[witness.line],
                    .by = ThreadId{witness.block, witness.thread},
                    .access = witness.access};
  if (const Space space = space_of(witness.address); space == Space::shared || space == Space::local)
    incident.offset = static_cast<Int64>(witness.address);
  if (const std::optional<Rival>& rival = witness.rival)
    incident.other = OtherAccess{rival->kind, rival->access, kernel.lines[rival->line], {rival->block, rival->thread}};
  if (witness.use) incident.use = UseOfValue{witness.use->how, kernel.lines[witness.use->line]};
  return incident;
}

void store_masks(const Touched& touched, const std::vector<StridedRuns>& likely, ContentsWriter& contents,
                 Effects& effects) {
  effects.written = contents.add(touched.written, likely);
  effects.read = contents.add(touched.read, likely);
  effects.undefined = contents.add(touched.undefined, likely);
  effects.dropped = contents.add(touched.dropped, likely);
  effects.raced = contents.add(touched.raced, likely);
  effects.raced_harmlessly = contents.add(touched.raced_harmlessly, likely);
  effects.misaligned = contents.add(touched.misaligned, likely);
}

void store_reach(const Touched& touched, ContentsWriter& contents, TracedBuffer& buffer) {
  buffer.reach = contents.add(std::as_bytes(std::span(touched.reaches)));
  if (!touched.heap_before.empty()) buffer.heap = contents.add(touched.heap_before);
}

void store_job(const Job& job, ContentsWriter& contents, Trace& trace) {
  trace.ptx = contents.add(std::as_bytes(std::span(job.kernel->source->text)));
  trace.ptx_name = job.kernel->source->name;
  trace.entry = job.kernel->entry;
  trace.parameters = contents.add(job.parameters);
  trace.local_bytes = job.local_bytes;
}

}  // namespace bufscope::sim
