#include "ui/window/status_widgets.hpp"

#include <QPainter>
#include <QProgressBar>

#include "ui/common/widgets.hpp"
#include "ui/memory/memory_model.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {
namespace {

constexpr int max_message_characters = 600;
constexpr int max_message_lines = 3;

}  // namespace

Banner::Banner(Session& session)
    : session_(session),
      text_(text_label("banner")),
      go_(tool_button("Show step", "Select the step that the message is about.")),
      dismiss_(tool_button("Dismiss", "Hide this message.")) {
  setLayout(row_of({text_, go_, dismiss_}));
  connect(dismiss_, &QToolButton::clicked, &session, &Session::dismiss_problem);
  layout()->setContentsMargins(10, 4, 4, 4);
  connect(go_, &QToolButton::clicked, this, [this] { session_.select_step(session_.problem()->step); });
  connect(&session, &Session::state_changed, this, &Banner::refresh);
  connect(&session.selection(), &Selection::changed, this, &Banner::refresh);
  refresh();
}

void Banner::refresh() {
  const std::optional<Problem>& problem = session_.problem();
  const bool stale = session_.recording() && !session_.recording_is_current();
  QString text;
  if (problem) {
    text = (problem->is_notice ? "" : "✖ ") +
           problem->message.section('\n', 0, max_message_lines - 1).left(max_message_characters) +
           (stale ? "\nAny results below are from before this." : "");
  } else if (!session_.document().trusted && session_.document().may_compile) {
    text = session_.runs().busy() ? "Compiling…"
                                  : "The launch is a guess from the kernel's parameters. Enter your program's own "
                                    "values where a step shows ?.";
  } else if (!session_.document().trusted && !session_.recording_is_current()) {
    text =
        "This experiment has not been run. Its predicates and kernels are code, so look through the steps, then press "
        "Run (F5).";
  } else if (stale && !session_.runs().busy()) {
    text = "The panels show an earlier run. Press Run (F5) to bring them up to date.";
  }
  text_->setText(text);
  text_->setToolTip(problem ? tooltip(problem->message) : "");
  go_->setVisible(problem && problem->step != 0 && problem->step != session_.selection().step());
  dismiss_->setVisible(problem && problem->step == 0);
  setVisible(!text.isEmpty());
  update();
}

void Banner::paintEvent(QPaintEvent* /*event*/) {
  const Colours colours(palette());
  const QColor tone = session_.problem() && !session_.problem()->is_notice ? colours.finding : colours.accent;
  QPainter painter(this);
  painter.fillRect(rect(), mix(colours.background, tone, 0.22));
  painter.fillRect(0, 0, 4, height(), tone);
}

StatusBar::StatusBar(Session& session, const MemoryModel& model)
    : session_(session),
      model_(model),
      summary_(text_label("buffer summary")),
      activity_(text_label("activity")),
      progress_(new QProgressBar),
      cancel_(tool_button("Cancel", "Stop the run (Esc).")) {
  summary_->setWordWrap(false);
  activity_->setWordWrap(false);
  progress_->setTextVisible(false);
  progress_->setFixedSize(120, 12);
  const auto fit_text = [this] { setFixedHeight(cancel_->sizeHint().height() + 5); };
  on_palette_change(*this, fit_text);
  fit_text();
  addWidget(summary_, 1);
  for (QWidget* widget : std::initializer_list<QWidget*>{activity_, progress_, cancel_}) addPermanentWidget(widget);
  connect(cancel_, &QToolButton::clicked, &session, &Session::cancel);
  connect(&session, &Session::state_changed, this, &StatusBar::refresh);
  connect(&model, &MemoryModel::changed, this, &StatusBar::refresh);
  connect(&session.runs(), &RunQueue::progressed, this, [this](int step, const QString& activity) {
    progress_->setRange(0, session_.step_count() + 1);
    progress_->setValue(step);
    activity_->setText(QString("Step %1 of %2: %3").arg(step).arg(session_.step_count()).arg(activity));
  });
  refresh();
}

void StatusBar::refresh() {
  const bool busy = session_.runs().busy();
  const SharedRecording& recording = session_.recording();
  if (busy && !cancel_->isVisibleTo(this)) {
    progress_->setRange(0, 0);
    activity_->setText("Starting…");
  }
  if (!busy)
    activity_->setText(recording && session_.last_step() > 0 && !recording->device.id.empty()
                           ? qstr(fmt::format("Recorded on {} ({})", recording->device.id, recording->device.name))
                           : "");
  progress_->setVisible(busy);
  cancel_->setVisible(busy);

  std::string text;
  if (const std::optional<Shape>& shape = model_.shape()) {
    const std::string& name = model_.inner() ? model_.inner()->variable.name : session_.selection().buffer();
    text = fmt::format("{} · {} · {} · padding: {}", session_.buffer_title(name), describe(shape->layout),
                       format_size(shape->layout.size_bytes()), describe_padding(shape->layout));
    // The colour picture is a copy, whose own pitch says nothing of the file.
    if (session_.shows_a_converted_frame()) {
      const Dump* dump = session_.document().dump.get();
      const Layout& first = dump->geometry.planes.front().layout;
      text = fmt::format("{} {} · pitch {} B in the file · {} a frame · padding: {}", describe(dump->geometry.picture),
                         dump->request.format->names.front(), first.pitch_bytes,
                         format_size(dump->geometry.frame_bytes), describe_padding(first));
    }
    const RecordedObject* object = session_.recording_is_current() ? recording->find_buffer(name) : nullptr;
    if (object != nullptr && !object->counts.empty())
      text += " · " + counted(object->count_after(session_.selection().step()), "reference");
  }
  summary_->setText(qstr(text));
}

}  // namespace bufscope::ui
