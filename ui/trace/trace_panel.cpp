#include "ui/trace/trace_panel.hpp"

#include <QSlider>
#include <QSpinBox>

#include "core/support/text.hpp"
#include "core/trace/trace_text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/session/session.hpp"
#include "ui/trace/fragment_view.hpp"
#include "ui/trace/request_view.hpp"

namespace bufscope::ui {

TracePanel::TracePanel(Session& session, TraceModel& model)
    : session_(session),
      model_(model),
      block_(number_box("block", "The block's number, counted with x fastest.", 0, 0, 0)),
      warp_(number_box("warp", "32 consecutive threads of the block, x fastest.", 0, 0, 0)),
      who_(text_label("traced thread")),
      play_(toggle_button("Play", "Go through the requests, one after another.")),
      as_fragment_(toggle_button(
          "Fragment",
          "Show which lane holds which element of this matrix, in place of the bytes that the lanes move.")),
      position_(new QSlider(Qt::Horizontal)),
      what_(text_label("request", qstr(counts_notice))),
      view_(new RequestView),
      fragments_(new FragmentView),
      legend_(new Legend) {
  build();
  for (QSpinBox* box : {block_, warp_}) {
    box->setKeyboardTracking(false);
    connect(box, &QSpinBox::valueChanged, this,
            [this] { pick(model_.thread().value_or(ThreadId{}).thread % warp_lanes); });
  }
  connect(view_, &RequestView::lane_clicked, this, &TracePanel::pick);
  connect(fragments_, &FragmentView::lane_clicked, this, &TracePanel::pick);
  connect(as_fragment_, &QToolButton::toggled, this, &TracePanel::show_request);
  connect(position_, &QSlider::valueChanged, this, [this] {
    show_request();
    if (request() != nullptr) session_.selection().show_line(request()->at);
  });
  player_.setInterval(500);
  connect(play_, &QToolButton::toggled, this, [this](bool on) {
    if (on && position_->value() == position_->maximum()) position_->setValue(0);
    if (on) {
      player_.start();
    } else {
      player_.stop();
    }
  });
  connect(&player_, &QTimer::timeout, this, [this] {
    position_->setValue(position_->value() + 1);
    if (position_->value() == position_->maximum()) play_->setChecked(false);
  });
  connect(&model, &TraceModel::warp_changed, this, &TracePanel::follow_warp);
  on_palette_change(*this, [this] { follow_warp(); });
  follow_warp();
}

void TracePanel::build() {
  QToolButton* back = tool_button("Back", "The request before.");
  QToolButton* next = tool_button("Next", "The next request.");
  connect(back, &QToolButton::clicked, this, [this] { position_->setValue(position_->value() - 1); });
  connect(next, &QToolButton::clicked, this, [this] { position_->setValue(position_->value() + 1); });
  name_control(*position_, "Request");
  position_->setPageStep(1);
  who_->setFont(small_font());
  what_->setFont(small_font());
  content()->setFocusProxy(position_);
  QVBoxLayout* layout = panel_layout(content());
  controls_ = new QBoxLayout(QBoxLayout::LeftToRight);
  controls_->addLayout(row_of({block_, warp_, nullptr}));
  controls_->addLayout(row_of({back, next, play_, position_, as_fragment_}), 1);
  layout->addLayout(controls_);
  as_fragment_->setChecked(true);
  layout->addWidget(what_);
  layout->addWidget(view_, 1);
  layout->addWidget(fragments_, 1);
  fragments_->hide();
  who_->setAlignment(Qt::AlignRight);
  QHBoxLayout* footer = row_of({legend_, who_});
  footer->setStretch(0, 1);
  footer->setStretch(1, 1);
  layout->addLayout(footer);
}

void TracePanel::resizeEvent(QResizeEvent* /*event*/) {
  controls_->setDirection(width() < 40 * fontMetrics().height() ? QBoxLayout::TopToBottom : QBoxLayout::LeftToRight);
}

void TracePanel::pick(int lane) {
  const Int64 threads = volume(model_.trace()->shape.block);
  session_.selection().pick_thread(
      ThreadId{block_->value(), static_cast<int>(std::min<Int64>(warp_->value() * warp_lanes + lane, threads - 1))});
}

void TracePanel::follow_warp() {
  const Trace* trace = model_.trace();
  setWindowTitle(trace == nullptr ? "Trace" : QString("Trace: step %1").arg(trace->step));
  set_empty_text(trace != nullptr ? ""
                                  : "Run on the device sim and select a launch, to step through a warp's accesses.");
  if (trace == nullptr) return play_->setChecked(false);
  const LaunchShape& shape = trace->shape;
  const ThreadId thread = model_.thread().value_or(ThreadId{});
  const std::array quiet{QSignalBlocker(block_), QSignalBlocker(warp_), QSignalBlocker(position_)};
  block_->setMaximum(static_cast<int>(std::min(volume(shape.grid) - 1, max_side)));
  warp_->setMaximum(static_cast<int>((volume(shape.block) - 1) / warp_lanes));
  block_->setValue(static_cast<int>(thread.block));
  warp_->setValue(thread.thread / warp_lanes);
  who_->setText(model_.thread() ? qstr(describe_thread(thread.block, thread.thread, shape))
                                : "Click a lane to pick its thread.");
  if (model_.warp() != nullptr)
    position_->setMaximum(std::max(static_cast<int>(model_.warp()->requests.size()) - 1, 0));
  show_request();
}

const WarpRequest* TracePanel::request() const {
  const WarpTrace* warp = model_.warp();
  return warp == nullptr || warp->requests.empty() ? nullptr : &warp->requests[position_->value()];
}

std::string TracePanel::describe_request(const WarpRequest& request) const {
  if (request.is_product())
    return fmt::format("{} of {} · tensor cores: D = A × B + C · {}", position_->value() + 1, model_.warp()->total,
                       describe(request.at));
  const TracedBuffer* buffer = model_.replay()->buffer_at(request.addresses[std::countr_zero(request.lanes)]);
  const std::string memory = request.shared      ? "shared"
                             : buffer == nullptr ? "global"
                             : buffer->allocation == ObjectId{}
                                 ? "bitmap"
                                 : model_.replay()->recording().object(buffer->allocation).name;
  const Counts counts = request.counts();
  const Int64 total = model_.warp()->total;
  return fmt::format("{} of {}{} · {} {} · {} × {} B · {} · {}, ideal {}{}", position_->value() + 1, total,
                     total > max_traced_requests ? fmt::format(" (up to {})", max_traced_requests) : "",
                     request.is_texel ? memory + " texture" : memory, name_of(request.kind),
                     counted(std::popcount(request.lanes), "lane"), request.size, describe(request.at),
                     counted(counts.cost, request.shared ? "wavefront" : "sector"), counts.ideal,
                     request.shared ? "" : fmt::format(" · {} B wasted", counts.cost * sector_bytes - counts.bytes));
}

void TracePanel::show_request() {
  const WarpRequest* shown = request();
  what_->setText(shown != nullptr           ? in_parts(describe_request(*shown))
                 : model_.warp() == nullptr ? "Replaying…"
                                            : "This warp touches no global or shared memory.");
  const int lane = model_.thread() ? model_.thread()->thread % warp_lanes : -1;
  const bool has_a_matrix = shown != nullptr && shown->matrix;
  const bool shows_it = has_a_matrix && (shown->is_product() || as_fragment_->isChecked());
  if (shows_it) fragments_->display(*shown->matrix, shown->is_product(), lane);
  view_->display(shown == nullptr || shows_it ? std::nullopt : std::optional(*shown), lane);
  as_fragment_->setVisible(has_a_matrix && !shown->is_product());
  view_->setVisible(!shows_it);
  fragments_->setVisible(shows_it);
  legend_->set_items(shows_it ? fragments_->legend() : view_->legend());
}

}  // namespace bufscope::ui
