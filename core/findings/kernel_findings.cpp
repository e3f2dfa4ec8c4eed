#include "core/findings/kernel_findings.hpp"

#include "core/trace/trace_text.hpp"

namespace bufscope {
namespace {

struct FaultWording {
  FindingKind kind;
  const char* what = "";
  std::string hint;
};

const char* undefined_hint(const Incident& incident) {
  if (incident.far_bytes == 0)
    return "The value is undefined. Let every lane take part with a neutral value, or use the result only where the "
           "source lane is there.";
  return "Shared memory starts undefined in each block, and a private array in each thread.";
}

const char* stray_hint(const Incident& incident) {
  if (incident.text.find("null pointer") != std::string::npos)
    return "The pointer was never set. A function that allocates must hand it back, or take it by reference. malloc "
           "and new in a kernel give null when the device's heap is full.";
  if (incident.text.find("dynamic shared memory") != std::string::npos)
    return "The launch gives the size of dynamic shared memory, as the third value in <<< >>>. It counts bytes.";
  if (incident.text.find(" texel (") != std::string::npos)
    return "Guard the coordinates with the image's size. Only a sampler that clamps or repeats allows others.";
  return "";
}

std::string_view words_for(ValueUse use) {
  switch (use) {
    case ValueUse::branch: return "decides a branch";
    case ValueUse::address: return "decides an address";
    case ValueUse::global_memory: return "reaches global memory";
    case ValueUse::printed: break;
  }
  return "is printed";
}

std::string_view words_for(RaceKind kind) {
  switch (kind) {
    case RaceKind::lost_update: return " One's update is lost.";
    case RaceKind::narrow_scope: return " One is atomic only within its block.";
    case RaceKind::copy_in_flight: return " The store is an asynchronous copy, which has not been waited for.";
    case RaceKind::equal_values: return " The threads store equal values.";
    case RaceKind::first_read: return " An atomic checks the value afterwards.";
    case RaceKind::volatile_data:
    case RaceKind::volatile_exchange: return " Both are volatile.";
    case RaceKind::conflict: break;
  }
  return "";
}

FaultWording wording_of(const Incident& incident, const DeviceInfo& device) {
  switch (incident.kind) {
    case FaultKind::used_read:
    case FaultKind::read: return {FindingKind::out_of_bounds_read, "read out of bounds", stray_hint(incident)};
    case FaultKind::write: return {FindingKind::out_of_bounds_write, "written out of bounds", stray_hint(incident)};
    case FaultKind::undefined_read:
      return {FindingKind::uninitialized_read, "read before being written", undefined_hint(incident)};
    case FaultKind::host_pointer:
      return {FindingKind::host_pointer, "touched in memory that the device cannot reach",
              "A kernel needs a pointer from cudaMalloc, cudaMallocManaged or cudaMallocHost. Pass the device's copy, "
              "also inside structs."};
    case FaultKind::freed_memory:
      return {FindingKind::use_after_release, "", "Free it after its last use by any thread."};
    case FaultKind::bad_free: return {FindingKind::double_release, "", "Let just one thread free each block, once."};
    case FaultKind::misaligned: return {FindingKind::misaligned_access, misaligned_wording, misaligned_hint};
    case FaultKind::harmless_race:
    case FaultKind::race: return {FindingKind::race, race_wording, race_hint(&incident)};
    case FaultKind::barrier_divergence:
      return {FindingKind::barrier_divergence, "",
              incident.text.find("mask") == std::string::npos
                  ? "All threads must reach the same barrier. Guard the work, and do not branch around the barrier."
                  : "The mask must name just the lanes that run the operation."};
    case FaultKind::timeout:
      return {FindingKind::timeout, "", "Later steps did not run. If it only needs longer, raise --timeout."};
    case FaultKind::crash: break;
  }
  if (incident.by) return {FindingKind::crash, "", "Later blocks and steps did not run."};
  if (device.is_simulator()) return {FindingKind::crash, "", "Later steps did not run."};
  return {FindingKind::crash, "", "Later steps did not run. A run on sim can name the thread and the line."};
}

Finding finding_of(const Recording& recording, const Incident& incident) {
  const FaultWording wording = wording_of(incident, recording.device);
  Finding finding{.step = incident.step,
                  .kind = wording.kind,
                  .message = incident.text,
                  .hint = wording.hint,
                  .bytes = incident.far_bytes,
                  .minor = incident.kind == FaultKind::harmless_race};
  if (finding.bytes > 0) {
    finding.message = fmt::format("{} B {}{}, first at {}", finding.bytes,
                                  incident.far_bytes_cut_short ? "or more " : "", wording.what, incident.text);
    // As in "byte 12 of the shared variable tile (1024 B)".
    if (const std::size_t name = incident.text.find(" of "); incident.offset != 0 && name != std::string::npos)
      finding.memory = incident.text.substr(name + 4, incident.text.rfind(" (") - name - 4);
    finding.inner_address = static_cast<std::uint64_t>(incident.offset);
  } else if (incident.kind == FaultKind::crash && incident.by) {
    finding.message.insert(0, "the kernel crashed, as ");
  }
  name_the_thread(recording, incident, finding.bytes > 0 ? ", by" : ":", finding);
  return finding;
}

}  // namespace

std::string race_hint(const Incident* incident) {
  const char* const usual = "Put a barrier between the two accesses, use atomics, or give each thread its own bytes.";
  if (incident == nullptr || !incident->other || !incident->by) return usual;
  const OtherAccess& other = *incident->other;
  const bool in_one_block = other.by.block == incident->by->block;
  switch (other.kind) {
    case RaceKind::lost_update:
      return "Reading and writing back are two steps, volatile or not. Use an atomic. A lock needs __threadfence() "
             "before it is released.";
    case RaceKind::narrow_scope: return "Use the atomic without _block, whose scope is the device.";
    case RaceKind::copy_in_flight:
      return "Wait for the copy before its bytes are used. Other threads need a barrier after that wait, and another "
             "before the next copy into those bytes.";
    case RaceKind::equal_values: return "With these inputs the order cannot change the result.";
    case RaceKind::first_read:
      return "A stale value only costs another try. A volatile or atomic read makes the code free of races.";
    case RaceKind::volatile_exchange:
      if (other.access == incident->access) return "Any one of the values may stay.";
      return "This works only while the warp runs in step, which GPUs since Volta do not promise. Put __syncwarp() "
             "between the accesses.";
    case RaceKind::volatile_data:
      return "The load may see the old value or the new. If it needs the new, put a barrier between them, or a fence "
             "and a flag.";
    case RaceKind::conflict: break;
  }
  if (in_one_block && other.at != incident->at && other.access != incident->access)
    return fmt::format(
        "Nothing makes one thread's {} at {} wait for another's {} at {}. Put a barrier between the two: "
        "__syncthreads(), or barrier() in OpenCL.",
        name_of(incident->access), describe(incident->at), name_of(other.access), describe(other.at));
  if (in_one_block) return usual;
  return "No barrier orders blocks. Give each its own bytes, use atomics, or publish the data with __threadfence() and "
         "then an atomic.";
}

void name_the_thread(const Recording& recording, const Incident& incident, std::string_view lead, Finding& finding) {
  if (!incident.by) return;
  const LaunchShape& shape = incident.child ? incident.child->shape : recording.trace_at(incident.step)->shape;
  finding.at = incident.at;
  finding.access = incident.access;
  finding.use = incident.use;
  // These name threads of the step's own launch.
  if (!incident.child) {
    finding.block = unflatten(incident.by->block, shape.grid);
    finding.thread = unflatten(incident.by->thread, shape.block);
    finding.other = incident.other;
  }
  const auto thread_at = [&](const ThreadId& by, const SourceLine& at) {
    return fmt::format("{}{} at {}", describe_thread(by.block, by.thread, shape),
                       incident.child ? " of the child kernel " + incident.child->kernel : "", describe(at));
  };
  if (const std::optional<OtherAccess>& other = incident.other) {
    finding.message +=
        fmt::format(": the {} of {}, and the {} of {}.{}", name_of(other->access), thread_at(other->by, other->at),
                    name_of(incident.access), thread_at(*incident.by, incident.at), words_for(other->kind));
    return;
  }
  finding.message += fmt::format("{} {}", lead, thread_at(*incident.by, incident.at));
  if (incident.use)
    finding.message += fmt::format("; the value {} at {}", words_for(incident.use->how), describe(incident.use->at));
}

// A launch has one finding of each kind here, though the simulator tells some of their causes apart.
std::vector<Finding> kernel_findings(const Recording& recording) {
  std::vector<Finding> findings;
  std::map<std::pair<StepNumber, FindingKind>, std::size_t> places;
  for (const Incident& incident : recording.incidents) {
    if (incident.allocation != ObjectId{}) continue;
    Finding finding = finding_of(recording, incident);
    const auto [place, is_new] = places.try_emplace({finding.step, finding.kind}, findings.size());
    // Each shared variable's race may need a barrier of its own.
    const bool is_another_race = !is_new && incident.kind == FaultKind::race && !findings[place->second].minor &&
                                 findings[place->second].memory != finding.memory;
    if (is_new || is_another_race) {
      findings.push_back(std::move(finding));
    } else if (findings[place->second].minor) {
      findings[place->second] = std::move(finding);
    }
  }
  return findings;
}

}  // namespace bufscope
