#include "ui/capture/calls_panel.hpp"

#include <QComboBox>
#include <QLineEdit>

#include "core/findings/call_text.hpp"
#include "core/programs/call_search.hpp"
#include "core/support/text.hpp"
#include "ui/common/theme.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {

Card call_card(const Recording& recording, StepNumber step) {
  const RecordedStep& call = *recording.step_at(step);
  const bool wrong = call.status != 0 || call.released != ObjectId{};
  const QString fault = call.released != ObjectId{} ? "✖ after its last release · "
                        : call.status != 0          ? "✖ " + qstr(status_name(call.status)) + " · "
                                                    : "";
  return {
      qstr(fmt::format("{}  {}", step, call_name(recording, step))), fault + qstr(site_of(recording, step)), {}, wrong};
}

CallsPanel::CallsPanel(Session& session)
    : session_(session),
      choice_(choice_box("Kind of call", "Which calls to list.")),
      filter_(text_field("Call filter",
                         "Lists the calls that have all these words in their function, object, error or place.",
                         "Filter")),
      count_(text_label("call count", "Calls that only ask or set something are recorded only when they fail.")) {
  choice_->addItems({"All", "Launches", "Transfers", "Failed"});
  filter_->setClearButtonEnabled(true);
  count_->setFont(small_font());
  QVBoxLayout* layout = panel_layout(content());
  layout->addLayout(row_of({choice_, filter_}));
  layout->addWidget(list_, 1);
  layout->addWidget(count_);
  content()->setFocusProxy(list_);
  connect(choice_, &QComboBox::currentIndexChanged, this, &CallsPanel::search);
  connect(filter_, &QLineEdit::textChanged, this, &CallsPanel::search);
  connect(list_, &RowList::chosen, this, [this](int row) { session_.select_step(steps_->at(row)); });
  connect(&session.selection(), &Selection::changed, this, &CallsPanel::follow_selection);
  connect(&session, &Session::opened, this, [this] {
    list_->set_rows(0, {});
    steps_.reset();
    filter_->clear();
    choice_->setCurrentIndex(0);
  });
  connect(&session, &Session::recording_changed, this, &CallsPanel::search);
  search();
}

void CallsPanel::search() {
  const SharedRecording recording = session_.recording();
  const bool has_steps = recording && session_.last_step() > 0;
  set_empty_text(has_steps ? "" : "File > Capture program… records an OpenCL program. Its calls are then listed here.");
  if (!has_steps) return job_.cancel();
  job_.start(
      [recording, choice = static_cast<CallChoice>(choice_->currentIndex()),
       filter = filter_->text().toStdString()](const std::stop_token& stop) {
        return std::make_shared<const std::vector<StepNumber>>(calls_matching(*recording, choice, filter, stop));
      },
      [this, recording](const auto& steps) {
        steps_ = steps;
        list_->set_rows(std::ssize(*steps),
                        [recording, steps](int row) { return call_card(*recording, (*steps)[row]); });
        count_->setText(qstr(fmt::format(
            "{}{}. {}", steps->size() == recording->steps.size() ? "" : fmt::format("{} of ", steps->size()),
            counted(recording->step_count(), "call"), recording->program ? describe_ending(*recording->program) : "")));
        follow_selection();
      });
}

void CallsPanel::follow_selection() {
  if (!steps_) return;
  const auto found = std::ranges::lower_bound(*steps_, session_.selection().step());
  list_->set_current(
      found != steps_->end() && *found == session_.selection().step() ? static_cast<int>(found - steps_->begin()) : -1);
}

}  // namespace bufscope::ui
