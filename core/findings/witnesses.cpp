#include "core/findings/witnesses.hpp"

#include "core/findings/memory_findings.hpp"
#include "core/trace/replay.hpp"

namespace bufscope {
namespace {

constexpr int max_replays = 16;
constexpr Int64 max_steps_of_a_replay = 200'000;

bool can_cause(FaultKind fault, AccessKind access) {
  const bool is_of_reading = fault == FaultKind::read || fault == FaultKind::undefined_read;
  return is_of_reading ? access != AccessKind::store : access != AccessKind::load;
}

/// Fills in the first thread that touches the incident's byte in the way that it says.
void replay_for(const SharedRecording& recording, Incident& incident) {
  const sim::Replay replay(recording, incident.step);
  const TracedBuffer* buffer = replay.buffer_of(incident.allocation);
  if (buffer == nullptr) return;
  const auto look = [&](const sim::Request& request) {
    if (!can_cause(incident.kind, request.site.kind)) return;
    sim::for_each_lane(request.lanes, [&](int lane) {
      if (buffer->address + incident.offset - request.addresses[lane] >= static_cast<sim::Address>(request.site.size))
        return;
      incident.at = replay.kernel().lines[request.site.line];
      incident.by = ThreadId{request.block, request.warp * warp_lanes + lane};
      throw Cancelled();
    });
  };
  try {
    replay.run(replay.blocks_touching(*buffer, {incident.offset, incident.offset + 1}), {look}, {},
               max_steps_of_a_replay);
  } catch (const Cancelled&) {
    return;  // It was found, or is too far in.
  }
}

}  // namespace

std::vector<Incident> find_missing_witnesses(const SharedRecording& recording, ObjectId allocation) {
  const Layout& layout = *recording->object(allocation).layout;
  std::vector<Incident> found;
  int replays = 0;
  for (const Finding& finding : recording->findings) {
    const std::optional<FaultKind> fault = fault_behind(finding);
    const Trace* trace = recording->trace_at(finding.step);
    if (finding.allocation != allocation || !fault || finding.thread || trace == nullptr || trace->ptx == ContentsId{})
      continue;
    if (++replays > max_replays) break;
    Incident incident{finding.step, *fault, allocation,
                      layout.offset_of(Index<2>(finding.first->row, 0)) + finding.first->byte};
    replay_for(recording, incident);
    if (incident.by) found.push_back(incident);
  }
  return found;
}

}  // namespace bufscope
