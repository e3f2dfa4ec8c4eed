#include "core/recording/recording.hpp"

#include "core/recording/call_completer.hpp"
#include "core/support/overloaded.hpp"

namespace bufscope {
namespace {

struct ObjectKindEntry {
  ObjectKind kind;
  std::string_view name;
  std::string_view stem;  ///< Of its objects' names.
  std::string_view opencl_type;
};

constexpr auto object_kinds = std::to_array<ObjectKindEntry>({
    {ObjectKind::context, "context", "context", "cl_context"},
    {ObjectKind::queue, "queue", "queue", "cl_command_queue"},
    {ObjectKind::buffer, "buffer", "buffer", "cl_mem"},
    {ObjectKind::sub_buffer, "sub-buffer", "subbuffer", "cl_mem"},
    {ObjectKind::image, "image", "image", "cl_mem"},
    {ObjectKind::pipe, "pipe", "pipe", "cl_mem"},
    {ObjectKind::sampler, "sampler", "sampler", "cl_sampler"},
    {ObjectKind::program, "program", "program", "cl_program"},
    {ObjectKind::kernel, "kernel", "kernel", "cl_kernel"},
    {ObjectKind::event, "event", "event", "cl_event"},
    {ObjectKind::view, "view"},
    {ObjectKind::variable, "variable"},
    {ObjectKind::texture, "texture", "texture"},
    {ObjectKind::graph, "graph", "graph"},
});

const ObjectKindEntry& entry_of(ObjectKind kind) {
  const auto* found = std::ranges::find(object_kinds, kind, &ObjectKindEntry::kind);
  if (found == object_kinds.end()) refuse("an object is of no known kind");
  return *found;
}

/// The row of that number, which may be the next.
template <class T>
T& place_in(std::vector<T>& rows, Int64 number, const char* what) {
  if (number < 1 || number > std::ssize(rows) + 1) refuse("{} {} is out of order", what, number);
  return number > std::ssize(rows) ? rows.emplace_back() : rows[number - 1];
}

}  // namespace

const Snapshot* RecordedObject::snapshot_before(StepNumber step) const {
  const std::span<const Snapshot> own = all_at(snapshots, step);
  return !own.empty() && own.front().before_launch ? &own.front() : snapshot_after(step - 1);
}

Int64 RecordedObject::count_after(StepNumber step) const {
  const CountChanged* change = change_up_to(step);
  return change == nullptr ? 0 : change->count;
}

void Recording::add(Row row) {
  std::visit(Overloaded{
                 [&](RunInfo& run) {
                   device = run.device;
                   findings_are_saved = run.findings_are_saved;
                 },
                 [&](ProgramRun& run) { program = std::move(run); },
                 [&](Text& one) { texts.push_back(std::move(one.text)); },
                 [&](Contents& one) { place_in(contents, static_cast<Int64>(one.id), "contents") = one; },
                 [&](EmbeddedFile& one) { embedded_files.push_back(std::move(one)); },
                 [&](StackFrame& one) { frames.push_back(one); },
                 [&](RecordedStep& one) {
                   RecordedStep& place = place_in(steps, one.step, "step");
                   one.released = place.released;
                   place = one;
                 },
                 [&](ObjectRow& one) {
                   ObjectRow& place = place_in(objects, static_cast<Int64>(one.id), "object");
                   place = std::move(one);
                 },
                 [&](LayoutSet& one) { add_layout(one); },
                 [&](CountChanged& one) { known(one.object).counts.push_back(std::move(one)); },
                 [&](Snapshot& one) { known(one.allocation).snapshots.push_back(one); },
                 [&](Misuse& one) { add_misuse(one); },
                 [&](Launch& one) { launches.push_back(one); },
                 [&](LaunchArgument& one) { arguments.push_back(one); },
                 [&](Transfer& one) { transfers.push_back(one); },
                 [&](Tiling& one) { tilings.push_back(std::move(one)); },
                 [&](Timing& one) { timings.push_back(std::move(one)); },
                 [&](Compilation& one) { compilations.push_back(std::move(one)); },
                 [&](Trace& one) { traces.push_back(std::move(one)); },
                 [&](Effects& one) { effects.push_back(std::move(one)); },
                 [&](Incident& one) { incidents.push_back(std::move(one)); },
                 [&](Trespass& one) { trespasses.push_back(one); },
                 [&](Comparison& one) { comparisons.push_back(std::move(one)); },
                 [&](Allowance& one) { allowances.push_back(one); },
                 [&](Guess& one) { guesses.push_back(std::move(one)); },
                 [&](NotChecked& one) { not_checked.push_back(std::move(one)); },
                 [&](Sweep& one) { sweep = std::move(one); },
                 [&](Finding& one) { findings.push_back(std::move(one)); },
             },
             row);
}

RecordedObject& Recording::known(ObjectId id) {
  const auto number = static_cast<Int64>(id);
  if (number < 1 || number > std::ssize(objects)) refuse("object {} is used before it is created", number);
  return objects[number - 1];
}

void check_layout_in(const RecordedObject& allocation, const Layout& layout) {
  check_layout(layout);
  if (layout.end_bytes() > allocation.footprint.size_bytes)
    refuse("{} needs {} B, and {} has {} B", describe(layout), layout.end_bytes(), allocation.name,
           allocation.footprint.size_bytes);
}

void Recording::add_layout(const LayoutSet& set) {
  const RecordedObject& allocation = known(set.allocation);
  RecordedObject& one = known(set.object);
  check_layout_in(allocation, set.layout);
  if (set.object != set.allocation && !allocation.is_allocation()) refuse("the view {} has no allocation", one.name);
  one.allocation = set.allocation;
  one.layout = set.layout;
  one.basis = set.basis;
}

void Recording::add_misuse(const Misuse& misuse) {
  if (step_at(misuse.step) == nullptr) refuse("there is no step {}", misuse.step);
  ObjectId& first = steps[misuse.step - 1].released;
  if (first == known(misuse.object).id) return;
  if (first == ObjectId{}) first = misuse.object;
  misuses.push_back(misuse);
}

const RecordedStep* Recording::step_at(StepNumber step) const {
  return step >= 1 && step <= step_count() ? &steps[step - 1] : nullptr;
}

bool Recording::ran_to_its_end() const {
  return program ? program->finished : !steps.empty() && steps.back().action == Action::end;
}

std::vector<ObjectId> Recording::objects_in(StepNumber step) const {
  std::vector<ObjectId> found;
  const auto note = [&](ObjectId id) {
    if (id != ObjectId{} && std::ranges::count(found, id) == 0) found.push_back(id);
  };
  if (const Launch* launch = launch_at(step)) {
    note(launch->kernel);
    for (const LaunchArgument& argument : arguments_of(*launch)) {
      note(object_of(argument));
      note(argument.pointee);
    }
    const Trace* trace = program ? trace_at(step) : nullptr;
    for (const TracedBuffer& buffer : trace == nullptr ? std::span<const TracedBuffer>() : trace->buffers)
      note(buffer.allocation);
  }
  if (const Transfer* transfer = transfer_at(step)) {
    note(transfer->to.object);
    note(transfer->from.object);
  }
  if (const RecordedStep* own = step_at(step)) {
    for (const ObjectId id : {own->made, own->released, own->object}) note(id);
  }
  return found;
}

const RecordedObject* Recording::find_buffer(std::string_view wanted) const {
  auto found = std::ranges::find_if(objects, [&](const auto& one) { return one.layout && one.name == wanted; });
  if (found == objects.end())
    found = std::ranges::find_if(objects, [&](const auto& one) { return one.layout && one.called() == wanted; });
  return found == objects.end() ? nullptr : &*found;
}

const ProgramCode* Recording::program_of(ObjectId id) const {
  if (id != ObjectId{} && object(id).kind == ObjectKind::kernel) {
    if (object(id).code.source != TextId{}) return &object(id).code;
    id = object(id).parent;
  }
  return id != ObjectId{} && object(id).kind == ObjectKind::program ? &object(id).code : nullptr;
}

std::string_view Recording::text(TextId id) const {
  return id == TextId{} ? std::string_view() : texts[static_cast<int>(id) - 1];
}

ContentsReader Recording::reader(ContentsId id) const {
  const auto number = static_cast<Int64>(id);
  if (!live_contents.empty()) return {*file, live_contents.at(number - 1)};
  if (number < 1 || number > std::ssize(contents)) file->damaged(fmt::format("contents {} are missing", number));
  return {*file, contents[number - 1]};
}

std::string Recording::text(ContentsId id) const {
  ContentsReader bytes = reader(id);
  if (bytes.size_bytes() > Int64{256} << 20) file->damaged("a text in it has more than 256 MiB");
  std::string all(bytes.size_bytes(), ' ');
  bytes.read(0, std::as_writable_bytes(std::span(all)));
  return all;
}

ByteMask Recording::mask(const StoredBytes& bytes, const Footprint& footprint) const {
  if (bytes.bits == ContentsId{}) return {footprint.total_bytes(), bytes.runs};
  ByteMask mask(footprint.total_bytes());
  ContentsReader bits = reader(bytes.bits);
  const Int64 words = ceil_div(bits.size_bytes(), 8);
  if (bytes.first_word < 0 || bytes.first_word > ceil_div(mask.size(), 64) - words)
    file->damaged("a set of bytes passes its allocation");
  const std::span place(mask.use_words(bytes.first_word, bytes.first_word + words) + bytes.first_word, words);
  bits.read(0, std::as_writable_bytes(place).first(bits.size_bytes()));
  return std::move(mask) & StridedRuns::between(0, footprint.total_bytes());
}

PredicateBitmap Recording::bitmap(const Tiling& tiling) const {
  PredicateBitmap bitmap(tiling.extent);
  if (tiling.bitmap != ContentsId{}) reader(tiling.bitmap).read(0, std::as_writable_bytes(bitmap.words()));
  return bitmap;
}

std::string_view name_of(ObjectKind kind) { return entry_of(kind).name; }

void CallCompleter::complete(RecordedObject& object) {
  if (object.kind == ObjectKind::variable) {
    object.name = recording_.text(object.title);
    return;
  }
  const bool is_stream = object.kind == ObjectKind::queue && !object.type.empty();
  object.name = fmt::format("{}{}", is_stream ? "stream" : entry_of(object.kind).stem, ++named_[object.kind]);
  if (object.type.empty()) object.type = entry_of(object.kind).opencl_type;
  object.counts.reserve(2);
  object.counts.push_back({.step = object.made, .object = object.id, .count = 1});
}

void CallCompleter::complete(const RecordedStep& step) {
  const int change = count_change_of(step);
  if (change == 0) return;
  RecordedObject& object = recording_.object(step.object);
  object.counts.push_back({step.step, step.object, change > 0, {}, object.count_after(last_step) + change});
}

void CallCompleter::complete(Launch& launch) {
  if (launch.kernel != ObjectId{}) launch.name = recording_.object(launch.kernel).title;
}

void CallCompleter::add_snapshots() {
  for (const Launch& launch : recording_.launches) {
    for (const LaunchArgument& argument : recording_.arguments_of(launch)) {
      // No call lies between the step before and these contents.
      if (argument.before != ContentsId{})
        recording_.add(Snapshot{launch.step - 1, object_of(argument), argument.before});
      if (argument.after != ContentsId{}) recording_.add(Snapshot{launch.step, object_of(argument), argument.after});
    }
  }
}

}  // namespace bufscope
