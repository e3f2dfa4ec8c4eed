#include "ui/pitches/sweep_form.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QListWidget>
#include <QSpinBox>

#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/pitches/sweep_model.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {
namespace {

constexpr const char* no_series = "none";

/// That of "pitch" or "src.pitch"; null for no series.
const SweepKey* key_named(const QString& name) {
  const auto found = std::ranges::find(sweep_keys(), name.section('.', -1).toStdString(), &SweepKey::name);
  return found == sweep_keys().end() ? nullptr : &*found;
}

QListWidget* check_list(const QString& name, const QString& tip) {
  auto* list = new QListWidget;
  name_control(*list, name, tip);
  list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  return list;
}

QCheckBox* check_box(const QString& name, const QString& tip) {
  auto* box = new QCheckBox(name);
  box->setObjectName(name);
  box->setToolTip(tooltip(tip));
  return box;
}

/// The keys of the items with that state.
QStringList keys_in(const QListWidget& list, Qt::CheckState state) {
  QStringList keys;
  for (int i = 0; i < list.count(); ++i) {
    if (list.item(i)->checkState() == state) keys << list.item(i)->data(Qt::UserRole).toString();
  }
  return keys;
}

/// Items are pairs of key and text. Those that were off stay off.
void set_items(QListWidget& list, const QList<std::pair<QString, QString>>& items) {
  const QStringList off = keys_in(list, Qt::Unchecked);
  list.clear();
  for (const auto& [key, text] : items) {
    auto* item = new QListWidgetItem(text, &list);
    item->setData(Qt::UserRole, key);
    item->setCheckState(off.contains(key) ? Qt::Unchecked : Qt::Checked);
  }
  list.setFixedHeight(std::clamp(list.count(), 1, 4) * std::max(list.sizeHintForRow(0), 16) + 2 * list.frameWidth());
}

/// No keys means all.
void check_only(QListWidget& list, const QStringList& keys) {
  for (int i = 0; i < list.count(); ++i)
    list.item(i)->setCheckState(
        keys.empty() || keys.contains(list.item(i)->data(Qt::UserRole).toString()) ? Qt::Checked : Qt::Unchecked);
}

}  // namespace

std::string SweepForm::AxisFields::text() const {
  return key->currentText() == no_series ? "" : (key->currentText() + "=" + values->text()).toStdString();
}

SweepForm::SweepForm(Session& session, SweepModel& model)
    : session_(session),
      model_(model),
      buffers_(check_list("Swept buffers", "The buffers that take each pitch. The others keep their own.")),
      launches_(check_list("Timed launches", "These are timed together. The others still run.")),
      cold_(check_box("Cold cache", "Empty the device's cache before each timed launch.")),
      counts_(check_box("Sectors too",
                        "Also run each setting on the simulator, and lay its sectors per request over the plot.")),
      budget_(number_box("Budget", "How long to sample while verdicts are still open.", 0, 3600,
                         qRound(SweepOptions().budget_s))),
      least_(number_box("Ignore below", "A smaller difference in time counts as none.", 0, 100,
                        qRound(100 * SweepOptions().least_difference))),
      start_(tool_button("Compare", "Check each setting, then time them all in random order. Esc cancels.")),
      activity_(text_label("sweep activity")) {
  budget_->setSuffix(" s");
  least_->setSuffix("%");
  auto* fields = new QWidget;
  QVBoxLayout* layout = panel_layout(fields);
  over_ = add_axis(*layout, "Sweep", "What changes along the plot. NAME.pitch changes one buffer alone.");
  series_ = add_axis(*layout, "Series", "Repeat the sweep for each of these, as lines or as a heat map.");
  for (QListWidget* list : {buffers_, launches_}) {
    layout->addSpacing(3);
    layout->addWidget(new QLabel(list->objectName()));
    layout->addWidget(list);
  }
  layout->addLayout(row_of({cold_, counts_}));
  layout->addLayout(row_of({budget_, least_}));
  layout->addStretch();
  QVBoxLayout* outer = panel_layout(this);
  outer->addLayout(row_of({start_, activity_}));
  outer->addWidget(scrolling(fields));
  setFocusProxy(over_.values);
  connect(start_, &QToolButton::clicked, this, [this] {
    if (model_.running()) {
      model_.cancel();
    } else {
      start();
    }
  });
  connect(&model, &SweepModel::changed, this, &SweepForm::refresh);
  connect(&session, &Session::experiment_changed, this, &SweepForm::follow_experiment);
  // Queued, so that the lists are those of the new experiment.
  connect(
      &session, &Session::opened, this, [this] { fill_in(model_.sweep() ? Sweep(*model_.sweep()) : Sweep{}); },
      Qt::QueuedConnection);
  follow_experiment();
  refresh();
}

SweepForm::AxisFields SweepForm::add_axis(QVBoxLayout& layout, const QString& name, const QString& tip) {
  const AxisFields axis{choice_box(name, tip), new QLineEdit, text_label(name + " hint")};
  name_control(*axis.values, name + " values");
  axis.hint->setFont(small_font());
  axis.hint->setForegroundRole(QPalette::PlaceholderText);
  layout.addLayout(row_of({new QLabel(name), nullptr, axis.key}));
  layout.addWidget(axis.values);
  layout.addWidget(axis.hint);
  connect(axis.key, &QComboBox::activated, this, [this] {
    if (series_.key->currentText() == over_.key->currentText()) series_.key->setCurrentIndex(0);
    for (const AxisFields* each : {&over_, &series_}) suggest_values(*each);
  });
  connect(axis.values, &QLineEdit::returnPressed, this, &SweepForm::start);
  return axis;
}

void SweepForm::suggest_values(const AxisFields& axis) {
  const SweepKey* key = key_named(axis.key->currentText());
  const QString hint = key == nullptr ? "" : qstr(key->meaning);
  axis.values->setVisible(key != nullptr);
  axis.hint->setVisible(key != nullptr);
  if (hint == axis.hint->text()) return;
  axis.hint->setText(hint);
  std::vector<std::string> devices;
  for (const DeviceInfo& device : session_.devices().devices) {
    if (!device.is_simulator()) devices.push_back(device.id);
  }
  if (key != nullptr) axis.values->setText(key->name == "device" ? qstr(join(devices, ",")) : qstr(key->example));
}

void SweepForm::follow_experiment() {
  QStringList keys;
  for (const SweepKey& key : sweep_keys()) keys << qstr(key.name);
  QList<std::pair<QString, QString>> items;
  for (const auto& [name, buffer] : session_.plan().buffers) {
    keys << qstr(name + (buffer.allocation == name ? ".pitch" : ".origin"));
    if (buffer.allocation == name) items.emplace_back(qstr(name), qstr(name));
  }
  set_items(*buffers_, items);
  items.clear();
  for (const auto& launch : session_.plan().outputs)
    items.emplace_back(
        QString::number(launch.first),
        qstr(fmt::format("{}  {}", launch.first, title_of(session_.experiment().steps[launch.first - 1]))));
  set_items(*launches_, items);
  for (const AxisFields* axis : {&over_, &series_}) {
    if (axis == &series_) keys.prepend(no_series);
    set_choices(*axis->key, keys, keys.contains(axis->key->currentText()) ? axis->key->currentText() : keys.front());
    suggest_values(*axis);
  }
}

void SweepForm::fill_in(const Sweep& sweep) {
  QStringList keys;
  for (const std::string& name : sweep.buffers) keys << qstr(name);
  check_only(*buffers_, keys);
  keys.clear();
  for (const StepNumber step : sweep.launches) keys << QString::number(step);
  check_only(*launches_, keys);
  if (sweep.points.empty()) return;
  for (const auto& [fields, axis] : {std::pair(over_, sweep.over), std::pair(series_, sweep.series)}) {
    fields.key->setCurrentIndex(std::max(fields.key->findText(qstr(axis.name)), 0));
    suggest_values(fields);
    if (fields.key->currentText() == qstr(axis.name)) fields.values->setText(qstr(join(axis.values, ",")));
  }
  cold_->setChecked(sweep.cold);
}

void SweepForm::start() {
  SweepChoice choice{over_.text(), series_.text()};
  const bool all_pitches = over_.key->currentText() == "pitch" || series_.key->currentText() == "pitch";
  if (all_pitches && !keys_in(*buffers_, Qt::Unchecked).empty()) {
    for (const QString& name : keys_in(*buffers_, Qt::Checked)) choice.buffers.push_back(name.toStdString());
    if (choice.buffers.empty()) return session_.report({"Tick at least one buffer to sweep."});
  }
  for (const QString& step : keys_in(*launches_, Qt::Checked)) choice.launches.push_back(step.toInt());
  if (choice.launches.empty() && launches_->count() > 0) return session_.report({"Tick at least one launch to time."});
  model_.start(choice, {cold_->isChecked(), counts_->isChecked(), 1.0 * budget_->value(), least_->value() / 100.0});
}

void SweepForm::refresh() {
  start_->setText(model_.running() ? "Cancel" : "▶ Compare");
  activity_->setText(model_.running() ? model_.activity() : "");
}

}  // namespace bufscope::ui
