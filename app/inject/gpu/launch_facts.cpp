#include "app/inject/gpu/launch_facts.hpp"

#include <sys/mman.h>

#include <cstdio>

#include "app/inject/gpu/gpu.hpp"
#include "core/simulator/machine/undo_log.hpp"
#include "core/trace/summary.hpp"

namespace bufscope::gpu {
namespace {

// For the launches without faults from one place in the program.
constexpr Int64 traces_a_stack = 1000;
constexpr Int64 snapshots_a_stack = 100;

Stretches stretches_in_mask(const ByteMask& mask, const Memory& memory) {
  Stretches stretches;
  const Int64 start = memory.position_of(0);
  const Int64 end = std::min(start + memory.size_bytes, 64 * mask.used_words().second);
  for (Int64 at = mask.find(true, start, std::max(start, end)); at < end && stretches.size() < max_stretches;) {
    const Int64 stop = mask.find(false, at, end);
    stretches.emplace_back(at - start, stop - start);
    at = mask.find(true, stop, end);
  }
  return stretches;
}

/// For the `number`th launch without faults from one place.
bool keeps_counts(Recorder& recorder, Int64 number) {
  if (number == traces_a_stack + 1)
    recorder.remark(fmt::format(
        "Every launch was checked. Counts are kept for the first {} from each call, and for all with faults.",
        traces_a_stack));
  return number <= traces_a_stack;
}

class LaunchFacts {
 public:
  LaunchFacts(Call& call, const KernelRun& run, const sim::Outcome& outcome)
      : call_(call), recorder_(call.gpu.recorder), run_(run), module_(run.module), job_(run.job), outcome_(outcome) {
    for (const sim::Touched& touched : outcome.touched)
      touched_.emplace_back(&touched, &memory_of(*touched.allocation));
  }

  void find_footsteps() {
    for (const auto& [touched, memory] : touched_) {
      Footsteps steps{.read = stretches_in_mask(touched->read, *memory),
                      .atomic = stretches_in_mask(touched->only_atomic, *memory)};
      steps.written = steps.atomic.empty() ? stretches_in_mask(touched->written, *memory)
                                           : stretches_in_mask(touched->written - touched->only_atomic, *memory);
      facts.footsteps.emplace_back(memory, std::move(steps));
    }
  }

  void write() {
    const bool has_faults = !outcome_.faults.empty();
    const Int64 number = ++call_.gpu.uses_of_stack[call_.stack()];
    Int64 bytes = 0;
    for (const auto& entry : touched_) bytes += entry.second->size_bytes;
    const bool is_kept = (has_faults || number <= snapshots_a_stack) && recorder_.has_room_for(bytes, has_faults);
    if (is_kept) keep_inputs();
    for (const auto& [touched, memory] : touched_) {
      if (recorder_.keeps_snapshots()) {
        for (const Int64 chunk : stretches_in(touched->written, chunk_bytes))
          memory->note_change(chunk * chunk_bytes, chunk * chunk_bytes + 1);
      }
      if (is_kept && !touched->written.empty()) facts.rows.emplace_back(memory->take_snapshot(recorder_, call_.step()));
      const bool is_wanted = run_.keeps_effects && number <= snapshots_a_stack && !touched->written.empty();
      if (is_kept || is_wanted ||
          std::ranges::count(outcome_.faults, touched->allocation->address, &sim::Fault::allocation) > 0)
        write_effects(*touched, *memory);
    }
    if (has_faults || keeps_counts(recorder_, number)) write_trace(is_kept);
    for (const sim::Fault& fault : outcome_.faults) write_incident(fault);
  }

  WrittenFacts facts;

 private:
  Memory& memory_of(const sim::Allocation& allocation) {
    Memories& memories = call_.gpu.memories;
    if (Memory* known = memories.find(allocation.address).memory) return *known;
    // A variable of another module that the host never named was reached through a stored pointer.
    const auto own = module_.variables().find(allocation.variable);
    if (own != module_.variables().end() && own->second.get() == &allocation)
      return memories.adopt_variable(call_, own->second);
    return memories.adopt_variable(call_, std::shared_ptr<sim::Allocation>(memories.space.near(allocation.address),
                                                                           [](const sim::Allocation*) {}));
  }

  void keep_inputs() {
    sim::UndoLog results = outcome_.inputs->keep_again();
    outcome_.inputs->undo();
    for (const auto& [touched, memory] : touched_) {
      memory->allocation->defined -= touched->newly_defined;
      facts.rows.emplace_back(memory->take_snapshot(recorder_, call_.step(), true));
      memory->allocation->defined |= touched->newly_defined;
    }
    results.undo();
  }

  void write_effects(const sim::Touched& touched, const Memory& memory) {
    Effects effects{
        .step = call_.step(), .allocation = memory.id, .given = {memory.id}, .parts = run_.parts_of(memory)};
    sim::store_masks(touched, {memory.elements()}, recorder_.contents, effects);
    facts.rows.emplace_back(std::move(effects));
  }

  void write_trace(bool can_run_again) {
    Trace trace = sim::summarise(job_, outcome_);
    trace.step = call_.step();

    if (can_run_again) {
      sim::store_job(job_, recorder_.contents, trace);
      trace.variables = module_.variable_addresses();
    }
    for (const auto& [touched, memory] : touched_) {
      TracedBuffer& traced = trace.buffers.emplace_back(sim::summarise(*job_.kernel, *touched));
      traced.allocation = memory->id;
      if (memory->host_reaches()) traced.host_address = memory->address;
      if (can_run_again) sim::store_reach(*touched, recorder_.contents, traced);
    }
    facts.rows.emplace_back(std::move(trace));
  }

  void write_incident(const sim::Fault& fault) {
    Incident incident = sim::summarise(*job_.kernel, fault);
    incident.step = call_.step();
    const Address address = fault.first.address;
    const auto [memory, offset] = call_.gpu.memories.find(address);
    if (memory != nullptr) {
      incident.allocation = memory->id;
      incident.offset = offset;
      if (!memory->allocation) recorder_.log.write(logged::Misused{call_.step(), memory->id});
    } else {
      incident.text = fault.text;
      if (is_stray(fault) && is_the_hosts(address)) {
        incident.kind = FaultKind::host_pointer;

        incident.text = "an address of the host's";
      }
    }
    facts.rows.emplace_back(std::move(incident));
  }

  static bool is_stray(const sim::Fault& fault) {
    return fault.kind == FaultKind::read || fault.kind == FaultKind::write;
  }

  /// An address that lies near null, or where nothing is mapped, is only a wild one.
  static bool is_the_hosts(Address address) {
    constexpr Address page = 4096;
    unsigned char is_resident = 0;
    return address < sim::first_device_address && sim::space_of(address) == sim::Space::global &&
           ::mincore(pointer_to(address / page * page), 1, &is_resident) == 0;
  }

  Call& call_;
  Recorder& recorder_;
  const KernelRun& run_;
  const sim::LoadedModule& module_;
  const sim::Job& job_;
  const sim::Outcome& outcome_;
  std::vector<std::pair<const sim::Touched*, Memory*>> touched_;
};

void hand_over(Call& call, const WrittenFacts& facts, const Stream& stream, bool with_rows) {
  std::fwrite(facts.printed.data(), 1, facts.printed.size(), stdout);
  for (const auto& [memory, steps] : facts.footsteps) call.gpu.hazards.note(call, *memory, stream, steps);
  if (!with_rows) return;
  const auto stamp = [&](auto& one) {
    if constexpr (requires { one.step; }) one.step = call.step();
  };
  for (Row row : facts.rows) {
    std::visit(stamp, row);
    call.gpu.recorder.add(std::move(row));
  }
}

}  // namespace

WrittenFacts write_down(Call& call, const KernelRun& run, const sim::Outcome& outcome, const Stream& stream) {
  LaunchFacts launch(call, run, outcome);
  launch.facts.printed = outcome.printed;
  launch.find_footsteps();
  launch.write();
  hand_over(call, launch.facts, stream, true);
  return std::move(launch.facts);
}

void write_down_again(Call& call, const WrittenFacts& facts, const Stream& stream) {
  hand_over(call, facts, stream, keeps_counts(call.gpu.recorder, ++call.gpu.uses_of_stack[call.stack()]));
}

}  // namespace bufscope::gpu
