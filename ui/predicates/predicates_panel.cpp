#include "ui/predicates/predicates_panel.hpp"

#include <QSpinBox>

#include "ui/common/theme.hpp"
#include "ui/predicates/bitmap_view.hpp"
#include "ui/predicates/branch_page.hpp"
#include "ui/predicates/word_view.hpp"
#include "ui/session/session.hpp"
#include "ui/steps/form_fields.hpp"

namespace bufscope::ui {
namespace {

struct LoadedBitmap {
  std::shared_ptr<const BitmapCells> cells;
  std::shared_ptr<const Pyramid> pyramid;
  WarpShares warps;
};

}  // namespace

PredicatesPanel::PredicatesPanel(Session& session, TraceModel& traces)
    : session_(session),
      branch_page_(new BranchPage(session, traces)),
      editor_(new FieldEditor(session, predicate_field())),
      view_(new BitmapView),
      legend_(new Legend),
      summary_(text_label(
          "predicate summary",
          "A warp is 32 consecutive threads of a block. In a full warp every lane is on, in an idle one none, "
          "and a divergent one has both kinds. Lanes past the edge count as off.")),
      per_byte_(number_box("bits used",
                           "How many predicates each byte holds. The device uses 8; other packings are for display.", 1,
                           8, 8)),
      start_(number_box("from bit", "The lowest bit of each byte that holds a predicate.", 0, 7, 0)),
      iterator_(text_label("iterator",
                           "Where the iterator is, what it reads there, and the word of its row that holds the bit.")),
      word_(new WordView) {
  build();
  connect(view_, &BitmapView::picked, this, &PredicatesPanel::go_to);
  connect(word_, &WordView::bit_clicked, this, [this](int bit) {
    const PredicatePacking chosen = packing();
    go_to(Index<2>(position_[0], chosen.word_of(position_[1]) * chosen.per_word() + Int64{bit / 8} * chosen.per_byte +
                                     bit % 8 - chosen.start));
  });
  connect(per_byte_, &QSpinBox::valueChanged, this, [this](int count) {
    start_->setValue(std::min(start_->value(), 8 - count));
    refresh_word();
  });
  connect(start_, &QSpinBox::valueChanged, this, [this](int start) {
    per_byte_->setValue(std::min(per_byte_->value(), 8 - start));
    refresh_word();
  });
  connect(&session, &Session::state_changed, this, &PredicatesPanel::follow_selection);
  connect(&session.selection(), &Selection::changed, this, &PredicatesPanel::follow_selection);
  connect(&session.selection(), &Selection::cell_changed, this, &PredicatesPanel::follow_cell);
  on_palette_change(*this, [this] { legend_->set_items(view_->legend()); });
  follow_selection();
}

void PredicatesPanel::build() {
  per_byte_->setSuffix(" of 8");
  QToolButton* back = tool_button("Back", "Step the iterator to the predicate before.");
  QToolButton* forward = tool_button("Forward", "Step the iterator to the next predicate.");
  for (const auto& [button, by] : {std::pair(back, -1), std::pair(forward, 1)}) {
    button->setAutoRepeat(true);
    connect(button, &QToolButton::clicked, this, [this, by = by] { step(by); });
  }
  summary_->setFont(small_font());
  iterator_->setFont(mono_font());
  legend_->set_items(view_->legend());
  content()->setFocusProxy(view_);

  auto* beside = new QVBoxLayout;
  beside->setSpacing(2);
  beside->addWidget(summary_);
  beside->addWidget(legend_);
  beside->addStretch();
  auto* middle = new QHBoxLayout;
  middle->addWidget(view_, 3);
  middle->addLayout(beside, 2);
  QVBoxLayout* pages = panel_layout(content());
  pages->addWidget(builtin_page_);
  pages->addWidget(branch_page_);
  QVBoxLayout* layout = panel_layout(builtin_page_);
  layout->setContentsMargins({});
  layout->addWidget(editor_);
  layout->addLayout(middle, 1);
  layout->addLayout(row_of({back, forward, nullptr, per_byte_, start_}));
  layout->addWidget(iterator_);
  layout->addWidget(word_);
}

PredicatePacking PredicatesPanel::packing() const {
  return {per_byte_->value(), std::min(start_->value(), 8 - per_byte_->value())};
}

void PredicatesPanel::follow_selection() {
  const SharedRecording& recording = session_.recording();
  const Launch* last = recording ? recording->launch_up_to(session_.selection().step()) : nullptr;
  const Tiling* launch = last == nullptr ? nullptr : recording->tiling_at(last->step);
  const bool own_kernel = last != nullptr && (launch == nullptr || !launch->built_in());
  const Trace* trace = own_kernel ? recording->trace_at(last->step) : nullptr;
  const bool has_branches = trace != nullptr && !trace->branches.empty();
  setWindowTitle(last == nullptr ? "Predicates" : QString("Predicates: step %1").arg(last->step));
  if (own_kernel) launch = nullptr;
  builtin_page_->setVisible(!has_branches);
  branch_page_->setVisible(has_branches);
  set_empty_text(launch != nullptr || has_branches ? ""
                 : trace != nullptr                ? "No thread of this kernel came to a branch."
                 : own_kernel
                     ? "A kernel from a file tests its own conditions. Run it on the device sim to see its branches."
                 : recording ? "Select a launch to see which elements it worked on, or add one with + Launch."
                             : "After a run, each launch's predicate bitmap is shown here.");
  // Until an edit has run, the recording's step numbers can be off.
  const bool editable = launch != nullptr && launch->step >= 1 && launch->step <= session_.step_count() &&
                        std::holds_alternative<LaunchStep>(session_.experiment().steps[launch->step - 1]);
  editor_->setEnabled(editable);
  if (editable) editor_->display(launch->step, "x % 3 == 0, or bits: 1100 0011");
  if (recording == recording_ && launch == launch_) return follow_cell();
  recording_ = recording;
  launch_ = launch;
  bitmap_.reset();
  if (launch == nullptr) return job_.cancel();
  load();
}

void PredicatesPanel::load() {
  job_.start(
      [recording = recording_, launch = launch_](const std::stop_token& stop) {
        auto cells = std::make_shared<const BitmapCells>(recording->bitmap(*launch));
        return LoadedBitmap{cells, std::make_shared<const Pyramid>(build_pyramid(*cells, stop, 300'000)),
                            count_warps(cells->bitmap(), launch->covered, launch->lanes, launch->per_lane, stop)};
      },
      [this](const LoadedBitmap& loaded) {
        bitmap_ = loaded.cells;
        view_->display({loaded.cells, loaded.pyramid}, launch_->tile, launch_->covered);
        const Int64 all = launch_->extent.size();
        const QStringList lines{
            qstr(fmt::format("{} of {} on ({})", launch_->active, all, format_share(launch_->active, all))),
            in_parts("Warps: " + describe(loaded.warps)), qstr(describe_short_grid(*launch_))};
        summary_->setText(lines.join('\n').trimmed());
        position_ = bitmap_->telling_position();
        // With nothing picked yet, the panels start on a cell that has something to show.
        const auto placement = placement_in_shown_buffer();
        if (placement && !session_.selection().cell()) session_.selection().pick(placement->cell_of(position_));
        follow_cell();
      });
}

std::optional<Placement> PredicatesPanel::placement_in_shown_buffer() const {
  const RecordedObject* buffer = recording_->find_buffer(session_.selection().buffer());
  return buffer == nullptr ? std::nullopt : place_launch(*recording_, *launch_, buffer->allocation);
}

void PredicatesPanel::follow_cell() {
  if (!bitmap_) return;
  const Selection& selection = session_.selection();
  const auto placement = placement_in_shown_buffer();
  if (placement && selection.cell() && placement->region.contains(*selection.cell())) {
    position_ = placement->position_of(*selection.cell());
    view_->reveal(position_);
  }
  refresh_word();
}

void PredicatesPanel::go_to(Index<2> position) {
  if (!bitmap_) return;
  position_ = position;
  view_->reveal(position);
  refresh_word();
  Selection& selection = session_.selection();
  if (!placement_in_shown_buffer()) {
    selection.pick(std::nullopt);
    selection.look_at(selection.step(),
                      recording_->object(recording_->object(launch_->operands.front().object).allocation).name);
  }
  if (const auto placement = placement_in_shown_buffer()) selection.reveal(placement->cell_of(position), false);
}

void PredicatesPanel::step(int by) {
  if (!bitmap_) return;
  const PredicateBitmap& bitmap = bitmap_->bitmap();
  const Int64 width = bitmap.extent()[1];
  PredicateBitmap::ConstIterator it(bitmap, position_[0] * width + position_[1]);
  if (by < 0 && it != bitmap.begin()) --it;
  if (by > 0 && std::next(it) != bitmap.end()) ++it;
  go_to(Index<2>(it.index() / width, it.index() % width));
}

void PredicatesPanel::refresh_word() {
  if (!bitmap_) return;
  const PredicatePacking chosen = packing();
  const Int64 y = position_[0];
  const Int64 x = position_[1];
  const Int64 index = chosen.word_of(x);
  const PredicateWord word = bitmap_->repacked_word(y, index, chosen);
  word_->display(word, chosen.used_bits(index, launch_->extent[1]), chosen.bit_of(x));
  iterator_->setText(qstr(fmt::format("x {}, y {}: {} · bit {} of word {} = 0x{:08X}", x, y,
                                      bitmap_->bitmap().at(position_) ? "on" : "off", chosen.bit_of(x), index, word)));
  view_->set_picked(position_);
  view_->set_word_length(chosen.per_word());
}

}  // namespace bufscope::ui
