#include "ui/lifetimes/object_list.hpp"

#include <QComboBox>
#include <QLineEdit>
#include <QSplitter>

#include "core/findings/call_text.hpp"
#include "core/support/text.hpp"
#include "ui/capture/calls_panel.hpp"
#include "ui/common/theme.hpp"
#include "ui/lifetimes/live_plot.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {

namespace {

Card history_card(const Recording& recording, ObjectId id, StepNumber step) {
  const RecordedObject& object = recording.object(id);
  Card card = call_card(recording, step);
  const CountChanged* change = object.change_up_to(step);
  if (step == object.destroyed) {
    card.detail.prepend("destroyed · ");
  } else if (change != nullptr && change->step == step) {
    card.detail.prepend(qstr(counted(change->count, "reference") + " · "));
  }
  return card;
}

QWidget* column_of(QLayout* top, QWidget* body) {
  auto* column = new QWidget;
  QVBoxLayout* layout = panel_layout(column);
  layout->setContentsMargins({});
  layout->addLayout(top);
  layout->addWidget(body, 1);
  return column;
}

template <class Item>
int row_of_item(const std::shared_ptr<const std::vector<Item>>& sorted, Item item) {
  return sorted && std::ranges::binary_search(*sorted, item)
             ? static_cast<int>(std::ranges::lower_bound(*sorted, item) - sorted->begin())
             : -1;
}

}  // namespace

bool has_unknown_holders(const SharedRecording& recording) {
  return recording && !recording->objects.empty() && !recording->objects.front().counts.empty() &&
         recording->objects.front().counts.front().holder.empty();
}

ObjectList::ObjectList(Session& session)
    : session_(session),
      filter_(text_field("Object filter",
                         "Lists and plots the objects that have all these words in their name, type or place. “alive” "
                         "finds those that were never destroyed.",
                         "Filter, such as: event alive")),
      measure_(choice_box("Measure", "Plot how many objects were alive, or how many bytes they had.")),
      plot_(new LivePlot) {
  build();
  connect(filter_, &QLineEdit::textChanged, this, &ObjectList::search);
  connect(measure_, &QComboBox::currentIndexChanged, this, &ObjectList::search);
  connect(objects_, &RowList::chosen, this, [this](int row) { session_.show_object(listed_->at(row)); });
  connect(history_, &RowList::chosen, this, [this](int row) {
    session_.select_step(steps_->at(row));
    session_.show_object(session_.selection().object());
  });
  connect(plot_, &LivePlot::clicked, this,
          [this](double moment) { session_.select_step(axes().step_at(*session_.recording(), moment)); });
  connect(&session.selection(), &Selection::object_changed, this, &ObjectList::follow_object);
  connect(&session.selection(), &Selection::changed, this, &ObjectList::follow_step);
  connect(&session, &Session::opened, this, [this] {
    objects_->set_rows(0, {});
    listed_.reset();
    filter_->clear();
    search();
  });
  follow_object();
}

void ObjectList::build() {
  filter_->setClearButtonEnabled(true);
  measure_->addItems({"Objects by step", "Bytes by step", "Objects by time", "Bytes by time"});
  heading_->setMinimumHeight(filter_->sizeHint().height());
  for (QLabel* label : {count_, heading_}) label->setFont(small_font());
  auto* parts = new QSplitter;
  parts->setChildrenCollapsible(false);
  parts->addWidget(column_of(row_of({filter_}), objects_));
  parts->addWidget(column_of(row_of({measure_, count_}), plot_));
  parts->addWidget(column_of(row_of({heading_}), history_));
  parts->setSizes({3000, 3700, 3300});
  QVBoxLayout* layout = panel_layout(this);
  layout->setContentsMargins({});
  layout->addWidget(parts);
  setFocusProxy(filter_);
}

LiveAxes ObjectList::axes() const { return {measure_->currentIndex() % 2 == 1, measure_->currentIndex() < 2}; }

void ObjectList::search() {
  if (!has_unknown_holders(session_.recording())) return search_job_.cancel();
  const SharedRecording recording = session_.recording();

  search_job_.start(
      [recording, axes = axes(), filter = filter_->text().toStdString()](const std::stop_token& stop) {
        auto found = std::make_shared<const std::vector<ObjectId>>(objects_matching(*recording, filter, stop));
        return std::pair(found, live_over_time(*recording, *found, axes));
      },
      [this, recording](auto result) {
        listed_ = result.first;
        objects_->set_rows(std::ssize(*listed_), [recording, listed = listed_](int row) {
          return Card{qstr(describe_object(*recording, (*listed)[row])),
                      qstr(describe_life(*recording, (*listed)[row]))};
        });
        objects_->set_current(row_of_item(listed_, session_.selection().object()));
        count_->setText(
            qstr(fmt::format("{} of {}", listed_->size(), counted(std::ssize(recording->objects), "object"))));
        plot_->display(std::move(result.second), axes(), axes().moment_of(*recording, recording->step_count()));
        follow_step();
      });
}

void ObjectList::follow_object() {
  const ObjectId id = session_.selection().object();
  objects_->set_current(row_of_item(listed_, id));
  history_->set_rows(0, {});
  steps_.reset();
  heading_->setText(id == ObjectId{} ? "Choose an object to see its history."
                                     : "History of " + qstr(describe_object(*session_.recording(), id)));
  if (id == ObjectId{}) return history_job_.cancel();
  const SharedRecording recording = session_.recording();
  history_job_.start(
      [recording, id](const std::stop_token&) {
        return std::make_shared<const std::vector<StepNumber>>(history_of(*recording, id));
      },
      [this, recording, id](const auto& steps) {
        steps_ = steps;
        history_->set_rows(std::ssize(*steps),
                           [recording, id, steps](int row) { return history_card(*recording, id, (*steps)[row]); });
        follow_step();
      });
}

void ObjectList::follow_step() {
  if (!has_unknown_holders(session_.recording())) return;
  plot_->mark(axes().moment_of(*session_.recording(), session_.selection().step()));
  history_->set_current(row_of_item(steps_, session_.selection().step()));
}

}  // namespace bufscope::ui
