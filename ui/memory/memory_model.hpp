// What the Memory panel shows.
#pragma once

#include <QTimer>

#include "core/lab/experiment/experiment.hpp"
#include "core/trace/inner_memory.hpp"
#include "ui/common/file_watch.hpp"
#include "ui/common/latest_job.hpp"
#include "ui/memory/loaded_scene.hpp"
#include "ui/memory/memory_style.hpp"

namespace bufscope::ui {

class Session;

/// An allocation's shape, whether or not its contents are known.
struct Shape {
  Layout layout;
  Footprint footprint;
  bool operator==(const Shape&) const = default;
};

/// What the Memory panel and the picked cell show: the selected buffer at the selected step, loaded in the
/// background, and how to draw it.
class MemoryModel : public QObject {
  Q_OBJECT

 public:
  MemoryModel(Session& session, QObject* parent);

  /// The edited shape as soon as there is one, before the run that records it.
  [[nodiscard]] const std::optional<Shape>& shape() const { return shape_; }
  /// Empty while there are no contents that fit the shape's elements.
  [[nodiscard]] const LoadedScene& shown() const;
  [[nodiscard]] bool loading() const { return after_job_.busy() || (before_wanted_ && before_job_.busy()); }
  [[nodiscard]] bool shows_before() const { return before_wanted_; }
  [[nodiscard]] int channel() const;
  [[nodiscard]] const MemoryStyle& style() const { return style_; }
  [[nodiscard]] const Histogram& histogram() const { return after_.histogram; }
  [[nodiscard]] bool range_is_automatic() const { return automatic_range_; }

  /// What the Compare overlay shows: the selected compare step, or else the buffer on show against the user's choice.
  [[nodiscard]] CompareStep comparison() const;
  [[nodiscard]] bool compares_by_step() const;

  void set_comparison(const Reference& with, Tolerance tolerance);
  /// Shows the reference's elements in place of the buffer's.
  void set_flipped(bool flipped);
  void paint_differences(bool paint);
  [[nodiscard]] bool flipped() const { return key_.flipped; }
  /// Shared or private memory, which is shown in place of the selected buffer while the selection asks for it.
  [[nodiscard]] const std::shared_ptr<const InnerMemory>& inner() const { return inner_; }
  [[nodiscard]] StepNumber stage() const { return stage_; }
  void show_inner(std::shared_ptr<const InnerMemory> inner, StepNumber stage);

  void show_before(bool before);
  void set_channel(int channel);
  void set_overlay(Overlay overlay, bool on);
  void set_radix(Radix radix);
  /// It shows only at a step that has a trace, and is kept for the next such.
  void set_access_view(AccessView view, int guard = any_guard);
  /// The one guard that AccessView::guarded shows, or any_guard.
  [[nodiscard]] int guard() const { return key_.guard; }
  void set_slices(SliceChoice choice);
  [[nodiscard]] bool has_trace() const;
  /// Nothing fits the range to the values, now and for each later scene.
  void set_range(std::optional<ValueRange> range);

 signals:
  void changed();

 private:
  /// Bytes that are read from their own file stay on show until they have been read another way, without flickering.
  [[nodiscard]] bool keeps_its_picture() const;
  void follow_selection();
  void load(const SceneKey& key);
  [[nodiscard]] std::optional<SceneReference> scene_reference() const;
  void take_scene(LoadedScene loaded);
  void load_before();
  void fit_range();

  Session& session_;
  std::optional<Shape> shape_;
  std::shared_ptr<const InnerMemory> inner_;
  StepNumber stage_ = 1;
  SceneKey key_;
  LoadedScene after_;
  std::optional<LoadedScene> before_;
  bool before_wanted_ = false;
  bool flip_wanted_ = false;
  int channel_ = colour_channels;
  MemoryStyle style_ = MemoryStyle().show(Overlay::values).show(Overlay::findings);
  CompareStep chosen_{.with = {Reference::Kind::previous_run}};
  AccessView wanted_access_ = AccessView::none;
  std::pair<StepNumber, int> wanted_guard_{0, any_guard};  ///< An id holds only in its own step.
  bool automatic_range_ = true;
  QTimer patience_;
  FileWatch reference_watch_;
  int reference_changes_ = 0;
  LatestJob after_job_{this};
  LatestJob before_job_{this};
};

}  // namespace bufscope::ui
