#include "ui/predicates/branch_page.hpp"

#include <QComboBox>
#include <QToolButton>

#include "core/picture/branch_cells.hpp"
#include "core/support/text.hpp"
#include "core/trace/trace_text.hpp"
#include "ui/canvas/marks.hpp"
#include "ui/common/theme.hpp"
#include "ui/predicates/bitmap_view.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {
namespace {

QStringList names_of(const std::vector<Branch>& branches) {
  QStringList names;
  for (const Branch& branch : branches) {
    const auto is_alike = [&](const Branch& other) { return other.at == branch.at && other.guards == branch.guards; };
    const auto on_line = std::ranges::count_if(branches, is_alike);
    const auto number = std::count_if(branches.data(), &branch + 1, is_alike);
    std::string name = describe(branch.at);
    if (branch.guards || on_line > 1)
      name += branch.guards ? fmt::format(", guarded {}", name_of(*branch.guards)) : ", branch";
    names << qstr(on_line > 1 ? fmt::format("{} {} of {}", name, number, on_line) : name);
  }
  return names;
}

std::vector<LegendItem> branch_legend(const Colours& colours) {
  return {
      {"on", "The thread went into the body, on with its work, or through with the access, at least once.",
       colours.predicate_on},
      {"off", "The thread always went the other way.", colours.neutral},
      {"not reached", "The thread never came to this branch.", padding_brush(colours)},
      {"warp", "32 threads that run together. One with both colours diverges.", Qt::NoBrush, QPen(colours.guess, 3)},
      {"block", "Zoom in if blocks are too small to draw.", Qt::NoBrush, colours.faint_text}};
}

}  // namespace

BranchPage::BranchPage(Session& session, TraceModel& model)
    : session_(session),
      model_(model),
      branch_(choice_box("Branch",
                         "The branches and guarded accesses that the compiler made and that some thread reached.")),
      lay_over_(tool_button("Lay over the buffer",
                            "Show in Memory where this access's lanes pointed, also those that were off.")),
      view_(new BitmapView),
      summary_(text_label("branch summary", "A warp diverges when its lanes go both ways.")),
      legend_(new Legend) {
  view_->setToolTip(tooltip("One cell for each thread of the launch. Click one to pick it."));
  view_->set_word_length(1);
  view_->show_warps();
  summary_->setFont(small_font());
  legend_->set_items(branch_legend(Colours(palette())));
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(2);
  QHBoxLayout* choice = row_of({branch_, lay_over_});
  choice->setStretchFactor(branch_, 1);
  layout->addLayout(choice);
  lay_over_->hide();
  layout->addWidget(view_, 1);
  layout->addWidget(summary_);
  layout->addWidget(legend_);
  connect(branch_, &QComboBox::activated, this, [this](int index) {
    session_.selection().show_line(model_.trace()->branches.at(index).at);
    load();
  });
  connect(lay_over_, &QToolButton::clicked, this, &BranchPage::lay_over_the_buffer);
  connect(view_, &BitmapView::picked, this, [this](Index<2> cell) {
    if (cells_) session_.selection().pick_thread(cells_->thread_at(cell));
  });
  connect(&model, &TraceModel::launch_changed, this, &BranchPage::list_branches);
  connect(&model, &TraceModel::warp_changed, this, &BranchPage::follow_thread);
  on_palette_change(*this, [this] { legend_->set_items(branch_legend(Colours(palette()))); });
}

void BranchPage::list_branches() {
  const std::vector<Branch> branches = model_.trace() == nullptr ? std::vector<Branch>() : model_.trace()->branches;
  const QStringList names = names_of(branches);
  // Of a condition in several parts, the last shows them all.
  const auto after_first_line =
      std::ranges::find_if(branches, [&](const Branch& branch) { return branch.at != branches.front().at; });
  set_choices(*branch_, names,
              names.contains(branch_->currentText()) ? branch_->currentText()
                                                     : names.value(after_first_line - branches.begin() - 1));
  load();
}

const Branch* BranchPage::chosen() const {
  return model_.trace() == nullptr || branch_->currentIndex() < 0
             ? nullptr
             : &model_.trace()->branches.at(branch_->currentIndex());
}

void BranchPage::lay_over_the_buffer() {
  if (!cells_ || cells_->guarded_buffer() == ObjectId{}) return;
  const int id = chosen()->id;
  session_.selection().look_at(model_.trace()->step, model_.replay()->recording().name(cells_->guarded_buffer()));
  session_.selection().show_guard(id);
}

void BranchPage::load() {
  cells_.reset();
  lay_over_->setVisible(chosen() != nullptr && chosen()->guards);
  lay_over_->setEnabled(false);
  job_.cancel();
  stale_ = visibleRegion().isEmpty();
  if (stale_ || !model_.replay() || chosen() == nullptr) return;
  summary_->setText("Replaying…");
  const Branch branch = *chosen();
  job_.start(
      [replay = model_.replay(), id = branch.id](const std::stop_token& stop) {
        auto cells = std::make_shared<const BranchCells>(*replay, id, stop);
        return std::pair(cells, std::make_shared<const Pyramid>(build_pyramid(*cells, stop, 300'000)));
      },
      [this, branch](const auto& loaded) {
        cells_ = loaded.first;
        lay_over_->setEnabled(cells_->guarded_buffer() != ObjectId{});
        const Dim3& block = model_.trace()->shape.block;
        view_->display({loaded.first, loaded.second}, Extent<2>(block[1], block[0]), cells_->bounds().extent);
        const std::string sides =
            branch.on == branch.off ? ""
                                    : fmt::format(" · on goes to line {}, off to {}", branch.on.line, branch.off.line);
        summary_->setText(in_parts(fmt::format("{} of {} on ({}) · {} of warps' visits diverge{}", cells_->count_on(),
                                               counted(cells_->count_reached(), "thread"),
                                               format_share(cells_->count_on(), cells_->count_reached()),
                                               format_share(branch.divergent, branch.visits), sides)));
        follow_thread();
      });
}

void BranchPage::follow_thread() {
  view_->set_picked(cells_ && model_.thread() ? std::optional(cells_->cell_of(*model_.thread())) : std::nullopt);
}

void BranchPage::paintEvent(QPaintEvent* /*event*/) {
  if (stale_) QMetaObject::invokeMethod(this, &BranchPage::load, Qt::QueuedConnection);
  stale_ = false;
}

}  // namespace bufscope::ui
