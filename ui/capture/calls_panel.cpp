#include "ui/capture/calls_panel.hpp"

#include <QComboBox>
#include <QLineEdit>

#include "core/analysis/call_text.hpp"
#include "core/analysis/capture_search.hpp"
#include "core/support/cl_status.hpp"
#include "core/support/text.hpp"
#include "ui/common/theme.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {

Card call_card(const Capture& capture, StepNumber step) {
  const CallRow& call = *capture.call_at(step);
  const bool wrong = call.status != 0 || call.released != ObjectId{};
  const QString fault = call.released != ObjectId{} ? "✖ after its last release · "
                        : call.status != 0          ? "✖ " + qstr(cl_status_name(call.status)) + " · "
                                                    : "";
  return {qstr(fmt::format("{}  {}", step, call_name(capture, step))), fault + qstr(site_of(capture, step)), {}, wrong};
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
    search();
  });
  search();
}

void CallsPanel::search() {
  set_empty_text(session_.capture() == nullptr
                     ? "File > Capture program… records an OpenCL program. Its calls are then listed here."
                     : "");
  if (session_.capture() == nullptr) return job_.cancel();
  const SharedRecording recording = session_.recording();
  job_.start(
      [recording, choice = static_cast<CallChoice>(choice_->currentIndex()),
       filter = filter_->text().toStdString()](const std::stop_token& stop) {
        return std::make_shared<const std::vector<StepNumber>>(
            calls_matching(*recording->capture(), choice, filter, stop));
      },
      [this, recording](const auto& steps) {
        const Capture& capture = *recording->capture();
        steps_ = steps;
        list_->set_rows(std::ssize(*steps),
                        [recording, steps](int row) { return call_card(*recording->capture(), (*steps)[row]); });
        count_->setText(qstr(
            fmt::format("{}{}. {}", steps->size() == capture.calls.size() ? "" : fmt::format("{} of ", steps->size()),
                        counted(capture.step_count(), "call"), describe_ending(capture))));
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
