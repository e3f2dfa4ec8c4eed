#include "core/programs/outdated_snapshots.hpp"

#include <regex>

#include "core/compilers/kernel_names.hpp"
#include "core/recording/recorded_elements.hpp"

namespace bufscope {
namespace {

/// A buffer's bytes, within the object that owns them.
struct OwnedBytes {
  ObjectId owner{};
  Int64 begin = 0;
  Int64 end = 0;
  [[nodiscard]] bool overlaps(const OwnedBytes& other) const {
    return owner == other.owner && begin < other.end && other.begin < end;
  }
};

OwnedBytes bytes_owned(const Recording& recording, ObjectId id) {
  const RecordedObject& object = recording.object(id);
  const Int64 size = object.footprint.size_bytes;
  if (object.parent == ObjectId{} || !is_memory(recording.object(object.parent).kind)) return {id, 0, size};
  const OwnedBytes whole = bytes_owned(recording, object.parent);
  return {whole.owner, whole.begin + object.origin_bytes, whole.begin + object.origin_bytes + size};
}

/// For each of the kernel's parameters, whether its source says that it is only read. Empty if that cannot be told.
std::vector<bool> read_only_parameters(const Recording& recording, const Launch& launch) {
  static const std::regex read_only(R"(^[^*]*\b(const|(__)?constant|(__)?read_only)\b)");
  const ProgramCode* program = recording.program_of(launch.kernel);
  const std::vector<KernelDefinition> found =
      definitions_of(program == nullptr ? "" : recording.text(program->source), recording.kernel_of(launch));
  if (found.size() != 1 || std::ssize(found.front().parameters) != launch.arguments) return {};
  std::vector<bool> flags;
  for (const std::string& parameter : found.front().parameters)
    flags.push_back(std::regex_search(parameter.substr(0, 500), read_only));
  return flags;
}

/// The first call after the step `after`, up to `last`, that may have changed the buffer's bytes, also through its
/// parent or a sub-buffer. 0 if there is none. The lab takes a snapshot after every write, so its steps are none.
StepNumber first_write_between(const Recording& recording, ObjectId buffer, StepNumber after, StepNumber last) {
  const OwnedBytes wanted = bytes_owned(recording, buffer);
  const auto concerns = [&](ObjectId id) {
    return id != ObjectId{} && is_memory(recording.object(id).kind) && bytes_owned(recording, id).overlaps(wanted);
  };
  std::map<ObjectId, std::vector<bool>> read_only;
  for (StepNumber step = after + 1; step <= std::min(last, recording.step_count()); ++step) {
    if (recording.step_at(step)->status != 0 || !has_a_caller(*recording.step_at(step))) continue;
    if (const Transfer* transfer = recording.transfer_at(step)) {
      const ObjectId target = transfer->kind == Transfer::Kind::map ? transfer->from.object : transfer->to.object;
      if (transfer->kind != Transfer::Kind::unmap && concerns(target)) return step;
    }
    const Launch* launch = recording.launch_at(step);
    // A checked launch that was kept has a snapshot of all that it wrote.
    if (const Trace* trace = recording.trace_at(step)) {
      if (trace->ptx == ContentsId{} && std::ranges::count(trace->buffers, buffer, &TracedBuffer::allocation) > 0)
        return step;
      continue;
    }
    for (std::size_t i = 0; launch != nullptr && i < recording.arguments_of(*launch).size(); ++i) {
      const LaunchArgument& argument = recording.arguments_of(*launch)[i];
      if (!concerns(object_of(argument)) || (argument.after != ContentsId{} && argument.after == argument.before))
        continue;
      if (!read_only.contains(launch->kernel)) read_only[launch->kernel] = read_only_parameters(recording, *launch);
      if (i >= read_only[launch->kernel].size() || !read_only[launch->kernel][i]) return step;
    }
  }
  return 0;
}

}  // namespace

void check_current(const Recording& recording, std::string_view name, StepNumber after) {
  const RecordedObject& buffer = buffer_named(recording, name);
  const Snapshot* snapshot = recording.object(buffer.allocation).snapshot_after(after);
  if (snapshot == nullptr) return;
  if (const StepNumber write = first_write_between(recording, buffer.id, snapshot->step, after); write != 0)
    refuse(
        "the last snapshot of {0} is from step {1}, and {2} in step {3} may have changed it since. Export it as of "
        "step "
        "{1} (--step {1})",
        name, snapshot->step, recording.text(recording.step_at(write)->function), write);
}

}  // namespace bufscope
