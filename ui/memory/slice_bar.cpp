#include "ui/memory/slice_bar.hpp"

#include <QComboBox>
#include <QHBoxLayout>
#include <QSpinBox>

#include "ui/common/widgets.hpp"

namespace bufscope::ui {

SliceBar::SliceBar(MemoryModel& model)
    : model_(model),
      kind_(choice_box("Slices", "How a volume's slices, or the pieces of one long row, are laid out.")),
      z_(number_box("z", "The slice to show.", 0, 0, 0)) {
  QHBoxLayout* row = row_of({kind_, z_});
  row->setContentsMargins({});
  setLayout(row);
  const auto choose = [this] {
    const bool is_last = kind_->currentIndex() == kind_->count() - 1;
    model_.set_slices(
        {is_last ? SliceChoice::Kind::as_in_memory : static_cast<SliceChoice::Kind>(kind_->currentIndex()),
         z_->value()});
  };
  connect(kind_, &QComboBox::activated, this, choose);
  connect(z_, &QSpinBox::valueChanged, this, choose);
  connect(&model, &MemoryModel::changed, this, &SliceBar::refresh);
  hide();
}

void SliceBar::refresh() {
  // More than these cannot be told apart side by side.
  constexpr Int64 most_side_by_side = 4096;
  const Layout layout = model_.shape() ? model_.shape()->layout : Layout();
  setVisible(layout.is_volume() || (model_.shape() && Wrapping::of(layout, model_.shape()->footprint)));
  const SliceChoice choice = model_.style().slices;
  if (choice.kind == SliceChoice::Kind::side_by_side && layout.depth() > most_side_by_side)
    return model_.set_slices({SliceChoice::Kind::one, choice.z});
  const QSignalBlocker quiet(z_);
  const QStringList kinds = layout.is_volume() ? QStringList{"All slices", "One slice", "As in memory"}
                                               : QStringList{"Wrapped", "As in memory"};
  set_choices(*kind_, kinds,
              choice.kind == SliceChoice::Kind::as_in_memory
                  ? kinds.back()
                  : kinds[layout.is_volume() ? static_cast<int>(choice.kind) : 0]);
  z_->setMaximum(static_cast<int>(layout.depth() - 1));
  z_->setValue(static_cast<int>(choice.z));
  z_->setVisible(layout.is_volume() && choice.kind == SliceChoice::Kind::one);
}

void SliceBar::make_room_for(Index<2> cell) {
  if (!model_.shape() || !model_.shape()->layout.is_volume()) return;
  const Layout& layout = model_.shape()->layout;
  SliceChoice choice = model_.style().slices;
  if (cell[0] < 0 || cell[0] >= layout.height()) {
    choice.kind = SliceChoice::Kind::as_in_memory;
  } else {
    choice.z = cell[0] / layout.slice_rows;
  }
  if (choice != model_.style().slices) model_.set_slices(choice);
}

}  // namespace bufscope::ui
