#include "ui/memory/memory_panel.hpp"

#include <QApplication>
#include <QComboBox>
#include <QInputDialog>
#include <QKeyEvent>

#include "core/picture/cell_text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/memory/compare_bar.hpp"
#include "ui/memory/inner_bar.hpp"
#include "ui/memory/linear_strip.hpp"
#include "ui/memory/memory_marks.hpp"
#include "ui/memory/memory_view.hpp"
#include "ui/memory/range_bar.hpp"
#include "ui/memory/slice_bar.hpp"
#include "ui/session/answer.hpp"
#include "ui/session/session.hpp"
#include "ui/trace/trace_model.hpp"

namespace bufscope::ui {
namespace {

/// The legend's first two entries are padding and guards.
void describe_without_guards(const Shape& shape, std::vector<LegendItem>& legend) {
  legend[0].meaning = "Bytes between a row's last element and the next row. Raise the width to see what they hold.";
  legend[1] = {"not in the rows", "Bytes after the layout's last row. Raise the height to see what they hold.",
               legend[1].fill};
  if (shape.footprint.size_bytes <= shape.layout.size_bytes()) legend.erase(legend.begin() + 1);
}

QString channel_name(int channel) { return channel == colour_channels ? "Colour" : QString("Channel %1").arg(channel); }

}  // namespace

MemoryPanel::MemoryPanel(Session& session, MemoryModel& model, TraceModel& traces)
    : session_(session),
      model_(model),
      traces_(traces),
      buffer_(choice_box("Buffer", "The allocation to show, or the shared or private memory of this launch.")),
      moment_(text_label("moment", "Hold Shift to see the state before the step.")),
      view_(new MemoryView),
      close_up_(new MemoryView(MemoryView::Role::close_up)),
      inner_(new InnerBar(session, model, traces)),
      strip_(new LinearStrip),
      access_(choice_box("Accesses", "Colour the cells by their contents, or by what this launch did to them.")),
      slices_(new SliceBar(model)),
      channel_(choice_box("Channel", "Show the channels together as a picture, or one alone.")),
      radix_(choice_box("Radix", "How values are written. Hex and binary show the bits as stored.")),
      range_(new RangeBar),
      automatic_(toggle_button(
          "Auto", "Fit the colours to the least and greatest value, but for a few beyond 1e29, which poison leaves.")) {
  setObjectName("memory");
  setFocusProxy(view_);
  build();
  connect_controls();
  QApplication::instance()->installEventFilter(this);
  on_palette_change(*this, [this] { refresh(); });
  refresh();
}

void MemoryPanel::build() {
  auto* title = new QLabel("<b>Memory</b>");
  title->setObjectName("heading");
  setWindowTitle("Memory");
  moment_->setWordWrap(false);
  moment_->setMinimumWidth(0);
  QHBoxLayout* toggles = row_of({});
  header_ = new QBoxLayout(QBoxLayout::LeftToRight);
  header_->addLayout(row_of({title, buffer_, moment_, nullptr}), 1);
  header_->addLayout(toggles);
  toggles->setAlignment(Qt::AlignLeft);
  // Its size never follows its contents, so that the panels around it stay where they are.
  setMinimumSize(440, 240);
  for (const OverlayEntry& entry : overlays) {
    QToolButton* button = toggle_button(entry.name, entry.meaning);
    button->setChecked(model_.style().shows(entry.overlay));
    connect(button, &QToolButton::toggled, this,
            [this, overlay = entry.overlay](bool on) { model_.set_overlay(overlay, on); });
    toggles->addWidget(button);
  }
  QToolButton* fit = tool_button("Fit", "Show the whole allocation (F).");
  QToolButton* actual = tool_button("1:1", "One element a pixel (1).");
  connect(fit, &QToolButton::clicked, view_, &MemoryView::fit);
  connect(actual, &QToolButton::clicked, view_, &MemoryView::one_to_one);
  radix_->addItems({"Decimal", "Hex", "Binary"});
  for (const AccessEntry& entry : access_views) {
    access_->addItem(entry.name);
    access_->setItemData(access_->count() - 1, entry.meaning, Qt::ToolTipRole);
  }

  QVBoxLayout* layout = panel_layout(this);
  layout->addLayout(header_);
  layout->addWidget(new CompareBar(session_, model_));
  layout->addWidget(inner_);
  QHBoxLayout* pictures = row_of({view_, close_up_});
  pictures->setStretch(0, 3);
  pictures->setStretch(1, 2);
  layout->addLayout(pictures, 1);
  layout->addWidget(strip_);
  QHBoxLayout* scale = row_of({range_, automatic_, nullptr, fit, actual});
  scale->setStretchFactor(range_, 100);
  QHBoxLayout* choices = row_of({access_, slices_, channel_, radix_});
  choices->setAlignment(Qt::AlignLeft);
  footer_ = new QBoxLayout(QBoxLayout::LeftToRight);
  footer_->addLayout(choices);
  footer_->addLayout(scale, 1);
  layout->addLayout(footer_);
  layout->addWidget(legend_);
}

void MemoryPanel::connect_controls() {
  Selection* selection = &session_.selection();
  connect(&model_, &MemoryModel::changed, this, &MemoryPanel::refresh);
  connect(&session_, &Session::state_changed, this, &MemoryPanel::refresh);
  connect(buffer_, &QComboBox::activated, this, [this, selection] {
    const QVariant choice = buffer_->currentData();
    if (choice.typeId() != QMetaType::QString) return selection->look_inside(choice.toULongLong());
    selection->look_at(selection->step(), choice.toString().toStdString());
  });
  connect(&traces_, &TraceModel::launch_changed, this, &MemoryPanel::refresh);
  connect(selection, &Selection::finding_chosen, this, [this, selection] {
    if (session_.chosen_finding() != nullptr) {
      if (selection->cell()) slices_->make_room_for(*selection->cell());
      findChild<QToolButton*>("Findings")->setChecked(true);
      findChild<QToolButton*>("Banks")->setChecked(session_.chosen_finding()->kind == FindingKind::bank_conflict);
      view_->fit();
    }
    refresh();
  });
  connect(close_up_, &MemoryView::picked, selection, [selection](Index<2> cell) { selection->pick(cell); });
  connect(channel_, &QComboBox::activated, this, [this](int index) {
    model_.set_channel(channel_->itemText(0) == channel_name(colour_channels) ? index - 1 : index);
  });
  connect(access_, &QComboBox::activated, this,
          [this](int index) { model_.set_access_view(static_cast<AccessView>(index)); });
  connect(selection, &Selection::guard_requested, this, [this](int id) {
    access_->setCurrentIndex(static_cast<int>(AccessView::guarded));
    model_.set_access_view(AccessView::guarded, id);
  });
  connect(&traces_, &TraceModel::warp_changed, this, &MemoryPanel::refresh);
  connect(radix_, &QComboBox::activated, this, [this](int index) { model_.set_radix(static_cast<Radix>(index)); });
  connect(range_, &RangeBar::range_dragged, this, [this](ValueRange range) { model_.set_range(range); });
  connect(automatic_, &QToolButton::clicked, this,
          [this](bool on) { model_.set_range(on ? std::nullopt : std::optional(model_.style().range)); });
  connect(view_, &MemoryView::picked, selection, [selection](Index<2> cell) { selection->pick(cell); });
  connect(view_, &MemoryView::marked, selection, &Selection::mark);
  connect(selection, &Selection::region_changed, this, [this, selection] { view_->set_region(selection->region()); });
  connect(view_, &MemoryView::viewport_changed, this, &MemoryPanel::refresh_strip);
  connect(strip_, &LinearStrip::picked, selection, [selection](Index<2> cell) { selection->reveal(cell, false); });
  connect(selection, &Selection::cell_changed, this, [this, selection] {
    view_->set_picked(selection->cell());
    close_up_->set_picked(selection->cell());
    if (selection->cell() && close_up_->isVisible()) close_up_->zoom_in_on(*selection->cell());
    refresh_strip();
  });
  connect(selection, &Selection::reveal_requested, this, [this, selection](bool close) {
    slices_->make_room_for(*selection->cell());
    if (close) return view_->zoom_in_on(*selection->cell());
    view_->reveal(*selection->cell());
  });
}

QString MemoryPanel::notice() const {
  if (session_.selection().inner() != 0) return model_.shown().scene ? "" : "Replaying the block…";
  if (model_.shape() && model_.shown().scene) return {};
  if (model_.shape() && model_.loading()) return "Reading…";
  return why_no_contents(session_, model_.shape().has_value());
}

void MemoryPanel::refresh() {
  const LoadedScene& shown = model_.shown();
  const StepNumber step = session_.selection().step();
  const RecordedObject* object =
      shown.scene ? &shown.scene->key().recording->object(shown.scene->key().allocation) : nullptr;
  const bool freed = object != nullptr && !model_.shows_before() && object->destroyed != 0 && object->destroyed <= step;
  refresh_toggles();
  // A program's calls may have changed it since its last snapshot.
  const StepNumber moment = model_.shows_before() ? step - 1 : step;
  const RecordedStep* call = object == nullptr ? nullptr : shown.scene->key().recording->step_at(step);
  const Snapshot* snapshot = call != nullptr && has_a_caller(*call) ? object->snapshot_after(moment) : nullptr;
  const bool is_older = snapshot != nullptr && snapshot->step != moment;
  moment_->setText(model_.inner()     ? QString("in step %1").arg(step)
                   : model_.flipped() ? "the reference"
                   : shown.is_sketch  ? "a first sample; reading…"
                   : is_older         ? QString("as it was after step %1").arg(snapshot->step)
                   : step == 0        ? ""
                                      : QString("%1 step %2%3")
                                     .arg(model_.shows_before() ? "before" : "after")
                                     .arg(step)
                                     .arg(freed ? ", freed" : ""));
  refresh_choices();
  MemoryStyle style = model_.style();
  style.show(Overlay::banks, style.shows(Overlay::banks) && model_.inner() && !model_.inner()->variable.is_private());
  style.is_converted = session_.shows_a_converted_frame();
  view_->display(model_.shape(), shown, style, notice());
  refresh_close_up(style);
  refresh_strip();
  range_->display(model_.histogram(), model_.style().range, shown.scene && shown.scene->in_colour());
  automatic_->setChecked(model_.range_is_automatic());
  const AccessView access = model_.style().access;
  const bool has_scale = access == AccessView::none || access == AccessView::reads || access == AccessView::writes ||
                         access == AccessView::efficiency;
  range_->setVisible(has_scale);
  automatic_->setVisible(has_scale);
  fit_bars();
  const Int64 cache_line_bytes = session_.recording() ? session_.recording()->device.cache_line_bytes : 0;
  const Colours colours(palette());
  std::vector<LegendItem> legend =
      memory_legend(style, colours, shown.flags(), cache_line_bytes, shown.scene && !shown.scene->views().empty());
  if (model_.shape() && model_.shape()->footprint.front_bytes == 0) describe_without_guards(*model_.shape(), legend);
  if (access == AccessView::guarded && model_.guard() != any_guard)
    legend.push_back({"one guard only", "It was chosen in Predicates. Choose Guarded accesses again to see them all."});
  std::vector<Footstep> footprint = model_.has_trace() ? traces_.footprint() : std::vector<Footstep>();
  if (!footprint.empty()) {
    legend.push_back({"thread read", "The picked thread read this.", Qt::black, footstep_pen(false)});
    legend.push_back({"thread wrote", "The picked thread wrote this.", Qt::black, footstep_pen(true)});
  }
  close_up_->set_footprint(footprint);
  view_->set_footprint(std::move(footprint));
  legend_->set_items(std::move(legend));
}

void MemoryPanel::refresh_toggles() {
  const std::shared_ptr<const InnerMemory>& inner = model_.inner();
  // Steps that can be run may yet give whatever the recording lacks.
  const bool may_run = session_.step_count() > 0;
  const Recording* recording = session_.recording().get();
  const bool has_run = may_run || (recording != nullptr && !recording->effects.empty());
  const auto offer = [&](const char* name, bool offered) { findChild<QToolButton*>(name)->setVisible(offered); };
  offer("Changed", session_.last_step() > 0);
  offer("Findings", has_run);
  offer("Predicate", !inner && (may_run || (recording != nullptr && !recording->tilings.empty())));
  offer("Blocks", has_run && !inner);
  const std::shared_ptr<const BufferScene>& scene = model_.shown().scene;
  findChild<QToolButton*>("Blocks")->setEnabled(may_run || (scene && scene->blocks()));
  for (const char* name : {"Sectors", "Compare"}) offer(name, !inner);
  offer("Banks", inner && !inner->variable.is_private());
}

/// It stands beside the whole while the memory on show is that of the chosen finding.
void MemoryPanel::refresh_close_up(const MemoryStyle& style) {
  const Finding* finding = session_.chosen_finding();
  const Selection& selection = session_.selection();
  const bool is_its_buffer = finding != nullptr && finding->marks_bytes() && selection.inner() == 0 &&
                             session_.recording()->name(finding->allocation) == selection.buffer();
  const bool is_its_variable = finding != nullptr && model_.inner() && model_.inner()->stage_of(*finding) != 0;
  const bool shows = (is_its_buffer || is_its_variable) && finding->step == selection.step() && selection.cell() &&
                     model_.shown().scene;
  close_up_->setVisible(shows);
  layout()->activate();
  close_up_->display(shows ? model_.shape() : std::nullopt, shows ? model_.shown() : LoadedScene(), style);
}

/// The header and the footer each take two lines when one has no room for them.
void MemoryPanel::fit_bars() {
  const int for_footer = footer_->itemAt(0)->minimumSize().width() + footer_->itemAt(1)->minimumSize().width() + 12;
  footer_->setDirection(width() < for_footer ? QBoxLayout::TopToBottom : QBoxLayout::LeftToRight);
  const int needed = header_->itemAt(0)->sizeHint().width() + header_->itemAt(1)->sizeHint().width() + 12;
  // With room to spare, so that a longer step number does not move the picture.
  header_->setDirection(width() < std::max(needed, 44 * fontMetrics().height()) ? QBoxLayout::TopToBottom
                                                                                : QBoxLayout::LeftToRight);
}

void MemoryPanel::resizeEvent(QResizeEvent* /*event*/) { fit_bars(); }

void MemoryPanel::refresh_choices() {
  std::vector<std::string> names = session_.buffer_names();
  const std::string& current = session_.selection().buffer();
  if (model_.shape() && std::ranges::count(names, current) == 0) names.push_back(current);
  QStringList titles;
  for (const std::string& name : names) titles << qstr(session_.buffer_title(name));
  QVariantList choices;
  for (const std::string& name : names) choices << qstr(name);
  QString shown = qstr(session_.buffer_title(current));
  for (const InnerVariable& variable : inner_->variables()) {
    titles << qstr(variable.name) +
                  (variable.is_private() || variable.name.find(' ') != std::string::npos ? "" : " (shared)");
    choices << qulonglong{variable.address};
    if (variable.is_nearest_to(session_.selection().inner())) shown = titles.back();
  }
  set_choices(*buffer_, titles, shown);
  for (int i = 0; i < buffer_->count(); ++i) buffer_->setItemData(i, choices[i]);

  const ElementType type = model_.shape() ? model_.shape()->layout.type : ElementType{};
  QStringList channels;
  for (int channel = can_show_in_colour(type) ? colour_channels : 0; channel < type.channels; ++channel)
    channels << channel_name(channel);
  set_choices(*channel_, channels, channel_name(model_.channel()));
  channel_->setVisible(type.channels > 1);
  access_->setVisible(model_.has_trace());
}

void MemoryPanel::refresh_strip() {
  const std::optional<Index<2>>& picked = session_.selection().cell();
  strip_->setVisible(model_.shape() && model_.shape()->layout.height() > 1 && !session_.shows_a_converted_frame());
  strip_->display(model_, picked.value_or(view_->central_cell()), picked.has_value());
}

void MemoryPanel::show_overlay(const QString& name) {
  QStringList names;
  const auto is_meant = [&](const char* title) {
    names << QString(title).toLower().replace(' ', '-');
    return names.back() == name.toLower();
  };
  for (const OverlayEntry& entry : overlays) {
    if (is_meant(entry.name)) return findChild<QToolButton*>(entry.name)->setChecked(true);
  }
  for (int view = 0; view < std::ssize(access_views); ++view) {
    if (!is_meant(access_views[view].name)) continue;
    access_->setCurrentIndex(view);
    return model_.set_access_view(static_cast<AccessView>(view));
  }
  refuse("{} is not an overlay. They are {}", name.toStdString(), names.join(", ").toStdString());
}

void MemoryPanel::reset_overlays() {
  for (const OverlayEntry& entry : overlays)
    findChild<QToolButton*>(entry.name)
        ->setChecked(entry.overlay == Overlay::values || entry.overlay == Overlay::findings);
  show_overlay("contents");
  view_->fit();
}

void MemoryPanel::ask_for_place() {
  const QString question = "A cell as x, y (in a volume x, y, z), or a byte offset such as 4096 or 0x1000:";
  QString problem;
  QString text;
  while (model_.shape()) {
    const Shape shape = *model_.shape();
    bool accepted = false;
    text = QInputDialog::getText(this, "Go to", "<p>" + problem.toHtmlEscaped() + "</p>" + question, QLineEdit::Normal,
                                 text, &accepted);
    if (!accepted) return;
    try {
      session_.selection().reveal(parse_place(text.toStdString(), shape.layout, shape.footprint), true);
      return view_->setFocus();
    } catch (const InputError& error) {
      problem = error.what();
    }
  }
}

bool MemoryPanel::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::WindowDeactivate) model_.show_before(false);
  if (event->type() != QEvent::KeyPress && event->type() != QEvent::KeyRelease) return false;
  const auto* key = static_cast<QKeyEvent*>(event);
  if (key->key() != Qt::Key_Shift) return false;
  const QWidget* focus = QApplication::focusWidget();
  const bool typing =
      focus != nullptr && focus->testAttribute(Qt::WA_InputMethodEnabled) && !focus->inherits("QAbstractItemView");
  const bool alone = (key->modifiers() & ~Qt::ShiftModifier) == 0;
  model_.show_before(event->type() == QEvent::KeyPress && alone && !typing);
  return false;
}

}  // namespace bufscope::ui
