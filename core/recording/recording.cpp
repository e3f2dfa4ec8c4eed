#include "core/recording/recording.hpp"

#include <algorithm>

#include "core/recording/stored_sweep.hpp"
#include "core/support/overloaded.hpp"

namespace bufscope {
namespace {

/// The last of `events`, which are in order of step, that is not after `step`.
template <class T>
const T* last_up_to(const std::vector<T>& events, StepNumber step) {
  const auto after = std::ranges::upper_bound(events, step, {}, &T::step);
  return after == events.begin() ? nullptr : &*(after - 1);
}

bool within(Int64 value, Int64 least, Int64 most) { return value >= least && value <= most; }

}  // namespace

const Snapshot* RecordedObject::snapshot_after(StepNumber after) const { return last_up_to(snapshots, after); }

const CountChanged* RecordedObject::change_up_to(StepNumber last) const { return last_up_to(counts, last); }

Int64 RecordedObject::count_after(StepNumber after) const {
  const CountChanged* change = change_up_to(after);
  return change == nullptr ? 0 : change->count;
}

Recording::Recording(std::unique_ptr<const RecordingFile> file) : file_(std::move(file)) {
  constexpr Int64 batch = 1024;
  for (Int64 first = 0;; first += batch) {
    const std::vector<Event> events = file_->events(first, batch);
    if (events.empty()) break;
    try {
      for (const Event& event : events) take(event);
    } catch (const InputError& error) {
      file_->damaged(error.what());
    }
  }
}

Recording::Recording(const std::vector<Event>& events, std::vector<LiveContents> contents)
    : file_(std::make_unique<RecordingFile>()), live_(std::move(contents)) {
  for (const Event& event : events) take(event);
}

SharedRecording Recording::open(const Path& path) {
  return std::make_shared<const Recording>(std::make_unique<RecordingFile>(path));
}

SharedRecording Recording::corrected(ObjectId buffer, const Layout& layout) const {
  check_layout(layout);
  const RecordedObject& old = object(buffer);
  if (layout.end_bytes() > old.footprint.size_bytes)
    refuse("{} needs {} B, and {} has {} B", describe(layout), layout.end_bytes(), old.name, old.footprint.size_bytes);
  auto copy = std::make_shared<Recording>(*this);
  copy->take(copy->corrections_.emplace_back(LayoutSet{0, buffer, buffer, layout}));
  return copy;
}

void Recording::save(const Path& path, std::vector<Event> more) const {
  more.insert(more.begin(), corrections_.begin(), corrections_.end());
  file_->save(path, more);
}

void Recording::take(const Event& event) {
  const StepNumber step = std::visit([](const auto& any) { return any.step; }, event);
  if (!within(step, 0, 1 << 30)) refuse("it has a step {}", step);
  std::visit(Overloaded{
                 [&](const RunStarted& started) { device_ = started.device; },
                 [&](const EmbeddedFile& file) { embedded_.push_back(file); },
                 [&](const ObjectCreated& created) { take_object(created); },
                 [&](const LayoutSet& set) { take_layout(set); },
                 [&](const CountChanged& change) { known(change.object).counts.push_back(change); },
                 [&](const Snapshot& snapshot) { known(snapshot.allocation).snapshots.push_back(snapshot); },
                 [&](const Launch& launch) { take_launch(launch); },
                 [&](const Copy& copy) { take_copy(copy); },
                 [&](const Trace& trace) { take_trace(trace); },
                 [&](const Sweep& sweep) { take_sweep(sweep); },
                 [&](const Comparison& comparison) {
                   known(comparison.object);
                   comparisons_.push_back(comparison);
                 },
                 [&](const Captured& captured) { take_capture(captured); },
                 [&](const Finding& finding) { take_finding(finding); },
             },
             event);
}

void Recording::take_object(const ObjectCreated& created) {
  if (capture_ || created.object != ObjectId{std::ssize(objects_) + 1})
    refuse("the object {} is out of order", created.name);
  const Footprint& footprint = created.footprint;
  for (const Int64 part : {footprint.front_bytes, footprint.size_bytes, footprint.rear_bytes}) {
    if (!within(part, 0, 4 * max_allocation_bytes)) refuse("{} has an impossible size", created.name);
  }
  objects_.push_back({created});
}

void Recording::take_layout(const LayoutSet& set) {
  check_layout(set.layout);
  RecordedObject& allocation = known(set.allocation);
  RecordedObject& object = known(set.object);
  if (set.layout.end_bytes() > allocation.footprint.size_bytes) refuse("{} lies outside its allocation", object.name);
  object.allocation = set.allocation;
  object.layout = set.layout;
  if (capture_) object.basis = LayoutBasis::user;
  if (!allocation.layout) refuse("the view {} has no allocation", object.name);
}

void Recording::take_launch(const Launch& launch) {
  bool possible = !launch.operands.empty();
  for (const Operand& operand : launch.operands) possible = possible && known(operand.object).layout;
  for (const Int64 side : {launch.extent[0], launch.extent[1], launch.tile[0], launch.tile[1], launch.lanes[0],
                           launch.lanes[1], launch.per_lane}) {
    possible = possible && within(side, 1, max_side);
  }
  possible = possible && Region{{}, launch.extent.tile(launch.tile).pad()}.contains(Region{{}, launch.covered});
  if (!possible || launch.extent.size() > max_allocation_bytes)
    refuse("the launch of step {} is impossible", launch.step);
  launches_.push_back(launch);
}

void Recording::take_copy(const Copy& copy) {
  const auto possible = [&](ObjectId allocation, const Layout& bytes) {
    return known(allocation).layout && bytes.type.size_bytes() == 1 && within(bytes.offset_bytes, 0, Int64{1} << 62) &&
           within(bytes.width(), 0, max_side) && within(bytes.height(), 0, max_side) &&
           within(bytes.pitch_bytes, 1, max_side);
  };
  if (!possible(copy.source, copy.source_bytes) || !possible(copy.destination, copy.destination_bytes))
    refuse("the copy of step {} is impossible", copy.step);
  copies_.push_back(copy);
}

void Recording::take_trace(const Trace& trace) {
  bool possible = !launches_.empty() && launches_.back().step == trace.step &&
                  within(trace.blocks_per_group, 1, max_allocation_bytes) &&
                  volume_within(trace.shape.grid, max_simulated_blocks) && volume_within(trace.shape.block, 1024);
  for (const TracedBuffer& buffer : trace.buffers)
    possible = possible && (buffer.allocation == ObjectId{} || known(buffer.allocation).layout);
  if (!possible) refuse("the trace of step {} is impossible", trace.step);
  traces_.push_back(trace);
}

void Recording::take_sweep(const Sweep& sweep) {
  check_sweep(sweep);
  sweep_ = sweep;
}

void Recording::take_finding(const Finding& finding) {
  for (const ObjectId id : {finding.allocation, finding.object}) {
    if (id != ObjectId{}) known(id);
  }
  for (const ObjectId id : finding.kept) known(id);
  if (finding.mask != ContentsId{} && !known(finding.allocation).layout) refuse("a finding marks bytes of no buffer");
  if (!capture_ && !finding.kept.empty()) refuse("a finding keeps objects alive outside a capture");
  for (const CitedCall& cited : finding.cited) {
    if (!capture_ || capture_->call_at(cited.step) == nullptr) refuse("a finding cites a step {}", cited.step);
  }
  if (finding.allowed) {
    ++allowed_count_;
  } else {
    findings_.push_back(finding);
  }
}

void Recording::take_capture(const Captured& captured) {
  if (capture_ || !objects_.empty()) refuse("its capture is not its first");
  capture_ = std::make_shared<const Capture>(Capture::load(captured, *file_));
  objects_.reserve(capture_->objects.size());
  for (const ObjectRow& row : capture_->objects) {
    const ObjectId id{std::ssize(objects_) + 1};
    const std::optional<Layout> layout = layout_of(row);
    objects_.push_back({{row.made,
                         id,
                         layout ? ObjectCreated::Role::allocation : ObjectCreated::Role::kernel,
                         capture_->name(id),
                         std::string(handle_type_of(row.kind)),
                         {0, row.size_bytes, 0}}});
    if (layout) take_layout({0, id, id, *layout});
    objects_.back().basis = row.basis;
    objects_.back().counts.push_back({.step = row.made, .object = id, .count = 1});
  }
  for (StepNumber step = 1; step <= capture_->step_count(); ++step) {
    const CallRow& call = *capture_->call_at(step);
    if (const int by = count_change_of(call); by != 0) {
      std::vector<CountChanged>& counts = known(call.object).counts;
      counts.push_back({.step = step, .object = call.object, .taken = by > 0, .count = counts.back().count + by});
    }
  }
  for (const LaunchRow& launch : capture_->launches) {
    for (const bool after : {false, true}) {
      for (const ArgumentRow& argument : capture_->arguments_of(launch)) {
        if (const ContentsId contents = after ? argument.after : argument.before; contents != ContentsId{})
          known(object_of(argument))
              .snapshots.push_back({after ? launch.step : launch.step - 1, object_of(argument), contents});
      }
    }
  }
}

RecordedObject& Recording::known(ObjectId id) {
  const auto number = static_cast<Int64>(id);
  if (!within(number, 1, std::ssize(objects_))) refuse("object {} is used before it is created", number);
  return objects_[number - 1];
}

const RecordedObject& Recording::object(ObjectId id) const { return objects_.at(static_cast<Int64>(id) - 1); }

const RecordedObject* Recording::find_buffer(std::string_view name) const {
  const auto found =
      std::ranges::find_if(objects_, [&](const auto& object) { return object.layout && object.name == name; });
  return found == objects_.end() ? nullptr : &*found;
}

const Launch* Recording::launch_up_to(StepNumber step) const { return last_up_to(launches_, step); }

const Trace* Recording::trace_at(StepNumber step) const {
  const Trace* trace = last_up_to(traces_, step);
  return trace != nullptr && trace->step == step ? trace : nullptr;
}

const Copy* Recording::copy_at(StepNumber step) const {
  const Copy* copy = last_up_to(copies_, step);
  return copy != nullptr && copy->step == step ? copy : nullptr;
}

bool Recording::has_errors() const { return std::ranges::any_of(findings_, &Finding::is_error); }

std::string Recording::text(ContentsId id) const {
  ContentsReader contents = reader(id);
  if (contents.size_bytes() > Int64{256} << 20) file_->damaged("a text in it has more than 256 MiB");
  std::string all(contents.size_bytes(), ' ');
  contents.read(0, std::as_writable_bytes(std::span(all)));
  return all;
}

PredicateBitmap Recording::bitmap(const Launch& launch) const {
  PredicateBitmap bitmap(launch.extent);
  if (launch.bitmap != ContentsId{}) reader(launch.bitmap).read(0, std::as_writable_bytes(bitmap.words()));
  return bitmap;
}

}  // namespace bufscope
