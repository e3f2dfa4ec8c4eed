#include "ui/memory/memory_model.hpp"

#include "ui/common/widgets.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {

MemoryModel::MemoryModel(Session& session, QObject* parent) : QObject(parent), session_(session) {
  connect(&session, &Session::experiment_changed, this, &MemoryModel::follow_selection);
  connect(&session, &Session::recording_changed, this, &MemoryModel::follow_selection);
  connect(&session.selection(), &Selection::changed, this, &MemoryModel::follow_selection);
  connect(&session, &Session::opened, this, [this] {
    chosen_ = {.with = {Reference::Kind::previous_run}};
    flip_wanted_ = false;
    style_.slices = {};
  });
  connect(&reference_watch_, &FileWatch::changed, this, [this] {
    ++reference_changes_;
    follow_selection();
  });
  // The last picture stays for a moment, so that a quick load does not flicker.
  patience_.setSingleShot(true);
  patience_.setInterval(200);
  connect(&patience_, &QTimer::timeout, this, [this] {
    if (!after_job_.busy() || keeps_its_picture()) return;
    after_ = {};
    emit changed();
  });
  connect(&after_job_, &LatestJob::failed, this, [this] {
    after_ = {};
    emit changed();
  });
}

const LoadedScene& MemoryModel::shown() const {
  static const LoadedScene nothing;
  const LoadedScene& loaded = before_wanted_ && before_ ? *before_ : after_;
  const bool fits = loaded.scene && shape_ && loaded.scene->layout().extent == shape_->layout.extent &&
                    loaded.scene->layout().type == shape_->layout.type;
  return fits ? loaded : nothing;
}

int MemoryModel::channel() const {
  if (!shape_) return 0;
  const ElementType type = shape_->layout.type;
  if (channel_ != colour_channels && channel_ < type.channels) return channel_;
  return can_show_in_colour(type) ? colour_channels : 0;
}

bool MemoryModel::keeps_its_picture() const {
  return after_.scene && !after_.scene->key().recording->live_contents.empty() && session_.recording() &&
         !session_.recording()->live_contents.empty();
}

bool MemoryModel::compares_by_step() const {
  const auto* step = std::get_if<CompareStep>(session_.selected_step());
  const PlannedBuffer* buffer = step == nullptr ? nullptr : session_.planned(step->name);
  return buffer != nullptr && buffer->allocation == session_.selection().buffer();
}

CompareStep MemoryModel::comparison() const {
  return compares_by_step() ? std::get<CompareStep>(*session_.selected_step())
                            : CompareStep{session_.selection().buffer(), chosen_.with, chosen_.tolerance};
}

void MemoryModel::set_comparison(const Reference& with, Tolerance tolerance) {
  chosen_ = {{}, with, tolerance};
  follow_selection();
}

void MemoryModel::paint_differences(bool paint) {
  style_.paints_differences = paint;
  emit changed();
}

void MemoryModel::set_flipped(bool flipped) {
  flip_wanted_ = flipped;
  follow_selection();
}

std::optional<SceneReference> MemoryModel::scene_reference() const {
  if (!style_.shows(Overlay::compare) && !compares_by_step()) return std::nullopt;
  const CompareStep step = comparison();
  switch (step.with.kind) {
    case Reference::Kind::file: return session_.file_reference(step);
    case Reference::Kind::buffer:
      return SceneReference{step.name, {}, session_.recording(), step.with.text, step.tolerance};
    case Reference::Kind::previous_run: break;
  }
  if (session_.step_count() == 0) return std::nullopt;  // Nothing runs, so there is no run before.
  return SceneReference{step.name, {}, session_.previous_recording(), step.name, step.tolerance};
}

void MemoryModel::follow_selection() {
  const Selection& selection = session_.selection();
  if (selection.inner() != 0) {
    const RecordedObject* variable = inner_ ? &inner_->stages->objects.front() : nullptr;
    shape_ = variable == nullptr ? std::nullopt : std::optional(Shape{*variable->layout, variable->footprint});
    style_.access = AccessView::none;
    return load(variable == nullptr ? SceneKey{} : SceneKey{inner_->stages, variable->id, stage_});
  }
  inner_.reset();
  const SharedRecording& recording = session_.recording();
  const RecordedObject* recorded = recording ? recording->find_buffer(selection.buffer()) : nullptr;
  const PlannedBuffer* planned = session_.planned(selection.buffer());
  shape_.reset();
  if (planned != nullptr && (recorded == nullptr || !session_.recording_is_current())) {
    shape_ = {planned->layout, planned->footprint};
  } else if (recorded != nullptr && keeps_its_picture()) {
    shape_ = {after_.scene->layout(), after_.scene->footprint()};
  } else if (recorded != nullptr) {
    shape_ = {*recorded->layout, recorded->footprint};
  }

  const std::optional<Index<2>>& cell = selection.cell();
  if (shape_ && cell && !cell_bounds(shape_->layout, shape_->footprint).contains(*cell))
    session_.selection().pick(std::nullopt);

  style_.access = has_trace() ? wanted_access_ : AccessView::none;
  SceneKey key =
      recorded == nullptr ? SceneKey{} : SceneKey{recording, recorded->allocation, selection.step(), channel(),
                                                  false,     scene_reference(),    style_.access};
  key.flipped = flip_wanted_ && key.reference;
  if (wanted_guard_.first == selection.step()) key.guard = wanted_guard_.second;
  if (key.reference) key.reference->file_changes = reference_changes_;
  reference_watch_.watch(key.reference ? qstr(key.reference->file.string()) : "");
  load(key);
}

void MemoryModel::show_inner(std::shared_ptr<const InnerMemory> inner, StepNumber stage) {
  inner_ = std::move(inner);
  stage_ = stage;
  follow_selection();
}

void MemoryModel::load(const SceneKey& key) {
  if (key != key_) {
    patience_.start();
    key_ = key;
    before_.reset();
    before_job_.cancel();
    after_job_.start([key](const std::stop_token& stop) { return LoadedScene::load_quickly(key, stop); },
                     [this](LoadedScene loaded) { take_scene(std::move(loaded)); });
    load_before();
  }
  emit changed();
}

void MemoryModel::take_scene(LoadedScene loaded) {
  after_ = std::move(loaded);
  patience_.stop();
  fit_range();
  if (after_.is_sketch)
    after_job_.start([key = key_](const std::stop_token& stop) { return LoadedScene::load(key, stop); },
                     [this](LoadedScene whole) { take_scene(std::move(whole)); });
  follow_selection();
}

void MemoryModel::load_before() {
  if (!before_wanted_ || before_ || before_job_.busy()) return;
  SceneKey key = key_;
  key.before = true;
  before_job_.start([key](const std::stop_token& stop) { return LoadedScene::load(key, stop); },
                    [this](LoadedScene loaded) {
                      before_ = std::move(loaded);
                      emit changed();
                    });
}

void MemoryModel::fit_range() {
  if (!automatic_range_ || !after_.scene || key_.flipped) return;
  style_.range = after_.scene->is_photograph() ? ValueRange{0, 255} : after_.histogram.range;
  const AccessView view = after_.scene->key().access;
  if (view == AccessView::none) return;
  const bool counts = view == AccessView::reads || view == AccessView::writes;
  style_.range = {0, counts ? std::max(style_.range.high, 1.0) : view == AccessView::efficiency ? 100 : 1};
}

void MemoryModel::show_before(bool before) {
  if (std::exchange(before_wanted_, before) == before) return;
  load_before();
  emit changed();
}

void MemoryModel::set_channel(int channel) {
  channel_ = channel;
  follow_selection();
}

void MemoryModel::set_overlay(Overlay overlay, bool on) {
  style_.show(overlay, on);
  follow_selection();
}

bool MemoryModel::has_trace() const {
  return session_.selection().inner() == 0 && session_.recording() &&
         session_.recording()->trace_at(session_.selection().step()) != nullptr;
}

void MemoryModel::set_slices(SliceChoice choice) {
  style_.slices = choice;
  emit changed();
}

void MemoryModel::set_access_view(AccessView view, int guard) {
  wanted_access_ = view;
  wanted_guard_ = {session_.selection().step(), guard};
  automatic_range_ = true;
  follow_selection();
}

void MemoryModel::set_radix(Radix radix) {
  style_.radix = radix;
  emit changed();
}

void MemoryModel::set_range(std::optional<ValueRange> range) {
  automatic_range_ = !range;
  if (range) style_.range = *range;
  fit_range();
  emit changed();
}

}  // namespace bufscope::ui
