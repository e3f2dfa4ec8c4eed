#include "ui/memory/inner_bar.hpp"

#include <fmt/format.h>

#include <QSpinBox>
#include <bit>

#include "core/trace/trace_text.hpp"
#include "ui/common/widgets.hpp"
#include "ui/session/session.hpp"
#include "ui/trace/trace_model.hpp"

namespace bufscope::ui {

InnerBar::InnerBar(Session& session, MemoryModel& model, TraceModel& traces)
    : session_(session),
      model_(model),
      traces_(traces),
      block_(number_box("block", "Whose shared memory to show. Blocks count along x first.", 0, 0, 0)),
      thread_(number_box("thread", "Whose private arrays to show. Threads count along x first.", 0, 0, 0)),
      stage_(number_box(
          "stage", "A stage is the time from one barrier to the next. Memory is shown as it is at the stage's end.", 1,
          1, 1)),
      place_(text_label("stage place")) {
  QHBoxLayout* row = row_of({block_, thread_, stage_, place_});
  row->setStretchFactor(place_, 1);
  row->setContentsMargins({});
  setLayout(row);
  for (QSpinBox* box : {block_, thread_})
    connect(box, &QSpinBox::valueChanged, this, [this] {
      session_.selection().pick_thread(ThreadId{block_->value(), thread_->value()});
    });
  connect(stage_, &QSpinBox::valueChanged, this, [this](int stage) { model_.show_inner(model_.inner(), stage); });
  connect(&traces, &TraceModel::warp_changed, this, &InnerBar::open_conflicting_tile);
  connect(&traces, &TraceModel::warp_changed, this, &InnerBar::follow_selection);
  connect(&traces, &TraceModel::launch_changed, this, &InnerBar::follow_selection);
  connect(&session.selection(), &Selection::finding_chosen, this, [this] {
    awaits_finding_ = true;
    open_conflicting_tile();
    if (!job_.busy()) show_finding();
  });
  connect(&model, &MemoryModel::changed, this, &InnerBar::refresh);
  hide();
}

std::vector<InnerVariable> InnerBar::variables() const {
  const bool is_selected = traces_.replay() && traces_.trace()->step == session_.selection().step();
  return is_selected ? inner_variables(*traces_.replay()) : std::vector<InnerVariable>();
}

std::optional<InnerVariable> InnerBar::variable() const {
  for (const InnerVariable& one : variables()) {
    if (one.is_nearest_to(session_.selection().inner())) return one;
  }
  return std::nullopt;
}

/// The first that the warp touches in the line of a chosen bank conflict; 0 for none.
sim::Address InnerBar::conflicting_address() const {
  const Finding* finding = session_.chosen_finding();
  if (finding == nullptr || finding->kind != FindingKind::bank_conflict || traces_.warp() == nullptr) return 0;
  for (const auto& request : traces_.warp()->requests) {
    if (request.shared && request.at == finding->at) return request.addresses[std::countr_zero(request.lanes)];
  }
  return 0;
}

void InnerBar::open_conflicting_tile() {
  const sim::Address address = awaits_finding_ ? conflicting_address() : 0;
  if (address != 0 && session_.selection().inner() != address) session_.selection().look_inside(address);
}

void InnerBar::follow_selection() {
  const std::optional<InnerVariable> wanted = variable();
  if (!wanted) {
    asked_ = {};
    job_.cancel();
    // Unless its launch is still being decoded, there is no such memory.
    if (traces_.replay() || traces_.trace() == nullptr) session_.selection().look_inside(0);
    return;
  }
  const ThreadId owner = traces_.thread().value_or(ThreadId{});
  const std::tuple asked(traces_.replay(), wanted->address, owner.block, wanted->is_private() ? owner.thread : 0);
  if (std::exchange(asked_, asked) == asked) return;
  job_.start(
      [replay = traces_.replay(), wanted = *wanted, owner](const std::stop_token& stop) {
        return std::make_shared<const InnerMemory>(replay_inner(*replay, wanted, owner, stop));
      },
      [this](const std::shared_ptr<const InnerMemory>& inner) {
        model_.show_inner(inner, std::min(model_.inner() ? model_.stage() : 1, inner->stage_count()));
        if (awaits_finding_) show_finding();
      });
}

void InnerBar::show_finding() {
  const Finding* finding = session_.chosen_finding();
  const std::shared_ptr<const InnerMemory> inner = model_.inner();
  if (!inner) return;
  awaits_finding_ = false;
  if (const sim::Address address = conflicting_address(); address != 0)
    return session_.selection().pick(
        model_.shape()->layout.cell_at(static_cast<Int64>(address - inner->variable.address)));
  const StepNumber stage = finding == nullptr ? 0 : inner->stage_of(*finding);
  if (stage == 0) return;
  model_.show_inner(inner, stage);
  const Index<2> cell =
      model_.shape()->layout.cell_at(static_cast<Int64>(finding->inner_address - inner->variable.address));
  if (cell_bounds(model_.shape()->layout, model_.shape()->footprint).contains(cell)) session_.selection().pick(cell);
}

void InnerBar::refresh() {
  const std::shared_ptr<const InnerMemory>& inner = model_.inner();
  setVisible(inner && traces_.trace() != nullptr);
  if (isHidden()) return;
  const LaunchShape& shape = traces_.trace()->shape;
  const auto show = [](QSpinBox& box, Int64 value, Int64 most) {
    const QSignalBlocker quiet(box);
    box.setMaximum(static_cast<int>(std::min<Int64>(most, std::numeric_limits<int>::max())));
    box.setValue(static_cast<int>(value));
  };
  show(*block_, inner->owner.block, volume(shape.grid) - 1);
  show(*thread_, inner->owner.thread, volume(shape.block) - 1);
  show(*stage_, model_.stage(), inner->stage_count());
  thread_->setVisible(inner->variable.is_private());
  stage_->setSuffix(QString(inner->is_cut_short ? " of the first %1" : " of %1").arg(inner->stage_count()));
  const std::size_t stage = model_.stage();
  place_->setText(qstr(fmt::format(
      "Block {}, {}", describe_position(unflatten(inner->owner.block, shape.grid), shape.grid),
      stage <= inner->barriers.size() ? "at the barrier in " + describe(inner->barriers[stage - 1]) : "at its end")));
}

}  // namespace bufscope::ui
