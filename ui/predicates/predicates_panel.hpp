// The Predicates panel.
#pragma once

#include "core/picture/bitmap_cells.hpp"
#include "core/picture/placement.hpp"
#include "core/trace/warps.hpp"
#include "ui/common/latest_job.hpp"
#include "ui/common/widgets.hpp"

class QSpinBox;

namespace bufscope::ui {

class BitmapView;
class BranchPage;
class TraceModel;
class FieldEditor;
class Legend;
class Session;
class WordView;

/// The bitmap of the selected launch, or of the last one before the selected step, and how it is packed. A
/// user's kernel has its branches instead.
class PredicatesPanel : public OrEmpty {
 public:
  PredicatesPanel(Session& session, TraceModel& traces);

 private:
  void build();
  void follow_selection();
  void load();
  void follow_cell();
  void refresh_word();
  /// Moves the iterator, and the shared selection with it.
  void go_to(Index<2> position);
  void step(int by);
  [[nodiscard]] PredicatePacking packing() const;
  [[nodiscard]] std::optional<Placement> placement_in_shown_buffer() const;

  Session& session_;
  SharedRecording recording_;
  const Tiling* launch_ = nullptr;
  std::shared_ptr<const BitmapCells> bitmap_;
  Index<2> position_;
  QWidget* builtin_page_ = new QWidget;
  BranchPage* branch_page_;
  FieldEditor* editor_;
  BitmapView* view_;
  Legend* legend_;
  QLabel* summary_;
  QSpinBox* per_byte_;
  QSpinBox* start_;
  QLabel* iterator_;
  WordView* word_;
  LatestJob job_{this};
};

}  // namespace bufscope::ui
