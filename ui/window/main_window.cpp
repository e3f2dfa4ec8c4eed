#include "ui/window/main_window.hpp"

#include <QCloseEvent>
#include <QCoreApplication>
#include <QDockWidget>
#include <QEventLoop>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QTimer>
#include <QToolBar>

#include "ui/capture/call_panel.hpp"
#include "ui/capture/calls_panel.hpp"
#include "ui/capture/layout_form.hpp"
#include "ui/common/widgets.hpp"
#include "ui/devices/devices_panel.hpp"
#include "ui/dumps/file_map.hpp"
#include "ui/dumps/geometry_form.hpp"
#include "ui/dumps/guesses_panel.hpp"
#include "ui/findings/answer_bar.hpp"
#include "ui/findings/findings_panel.hpp"
#include "ui/lessons/lesson_panel.hpp"
#include "ui/lifetimes/lifetimes_panel.hpp"
#include "ui/memory/memory_panel.hpp"
#include "ui/memory/memory_view.hpp"
#include "ui/memory/picked_cell_panel.hpp"
#include "ui/pitches/pitches_panel.hpp"
#include "ui/pitches/program_pitches.hpp"
#include "ui/pitches/sweep_form.hpp"
#include "ui/predicates/predicates_panel.hpp"
#include "ui/session/bundled.hpp"
#include "ui/session/dump_model.hpp"
#include "ui/session/session.hpp"
#include "ui/source/output_panel.hpp"
#include "ui/source/ptx_panel.hpp"
#include "ui/source/source_panel.hpp"
#include "ui/statistics/statistics_panel.hpp"
#include "ui/steps/step_form.hpp"
#include "ui/steps/steps_panel.hpp"
#include "ui/timeline/timeline_view.hpp"
#include "ui/timing/timing_panel.hpp"
#include "ui/trace/trace_panel.hpp"
#include "ui/window/focus_order.hpp"
#include "ui/window/focus_ring.hpp"
#include "ui/window/links.hpp"
#include "ui/window/menus.hpp"
#include "ui/window/panel_figure.hpp"
#include "ui/window/recovery_bar.hpp"
#include "ui/window/status_widgets.hpp"

namespace bufscope::ui {
namespace {

constexpr const char* geometry_key = "window/geometry";
/// The frame is not known before the window is shown.
constexpr QSize frame_allowance(4, 36);

QString dropped_file(const QMimeData& data) { return data.urls().value(0).toLocalFile(); }

Task task_for(const Document& document) {
  if (document.lesson) return Task::learn;
  return document.is_experiment() && first_own_source(document.loaded.experiment) == nullptr ? Task::lab : Task::debug;
}

Arrangement arrangement_for(Task task, const Document& document) {
  if (task == Task::pitches) return document.program.empty() ? Arrangement::pitches : Arrangement::program_pitches;
  if (task == Task::lab) return Arrangement::lab;
  if (task == Task::learn) return document.is_experiment() ? Arrangement::lesson : Arrangement::program_lesson;
  if (document.dump) return Arrangement::dump;
  if (document.is_capture()) return document.recording->is_check() ? Arrangement::program : Arrangement::capture;
  return document.is_experiment() ? Arrangement::kernel : Arrangement::saved_dump;
}

bool only_lays_out(const Experiment& experiment) {
  return std::ranges::all_of(experiment.steps, [](const Step& step) {
    return std::holds_alternative<AllocateStep>(step) || std::holds_alternative<ViewStep>(step);
  });
}

}  // namespace

MainWindow::MainWindow(const Path& worker_program)
    : session_(new Session(worker_program, this)),
      model_(new MemoryModel(*session_, this)),
      traces_(new TraceModel(*session_, this)),
      memory_(new MemoryPanel(*session_, *model_, *traces_)),
      sources_(new SourcePanel(*session_)),
      sweeps_(new SweepModel(*session_, worker_program, this)),
      sweep_form_(new SweepForm(*session_, *sweeps_)),
      pitches_(new PitchesPanel(*sweeps_)),
      program_pitches_(new ProgramPitches(*session_)),
      dumps_(new DumpModel(*session_, this)),
      files_(*session_, *sources_, *sweeps_, worker_program, *this) {
  return_freed_memory();
  auto* centre = new QWidget;
  auto* layout = new QVBoxLayout(centre);
  layout->setContentsMargins({});
  layout->setSpacing(2);
  layout->addWidget(new RecoveryBar(*session_, *sources_, *sweeps_, files_));
  layout->addWidget(new Banner(*session_));
  layout->addWidget(new FileMap(*session_, *dumps_));
  layout->addWidget(memory_, 1);
  layout->addWidget(pitches_, 1);
  layout->addWidget(program_pitches_, 1);
  pitches_->hide();
  program_pitches_->hide();
  setCentralWidget(centre);
  add_panels();
  setStatusBar(new StatusBar(*session_, *model_));
  add_menus(*this);
  add_bars();
  new FocusRing(*this);
  connect_panels();
  setAcceptDrops(true);
  setDockNestingEnabled(true);
  update_title();
  if (!restoreGeometry(QSettings().value(geometry_key).toByteArray()))
    resize(QSize(1600, 960).boundedTo(screen()->availableSize() - frame_allowance));
  memory_->setFocus();
}

// The panels refer to the session, so they go first. A field signals when it loses the focus, which must happen
// while its panel is whole.
MainWindow::~MainWindow() {
  if (QWidget* field = focusWidget()) field->clearFocus();
  disconnect(&session_->history(), nullptr, this, nullptr);
  session_->blockSignals(true);
  sweeps_->blockSignals(true);
  dumps_->blockSignals(true);
  session_->selection().blockSignals(true);
  qDeleteAll(findChildren<QDockWidget*>());
  delete answer_;
  delete timeline_;
  delete centralWidget();
}

void MainWindow::add_panels() {
  add_panel("devices", "Devices", new DevicesPanel(*session_));
  add_panel("steps", "Steps", new StepsPanel(*session_));
  add_panel("step", "Step", new StepForm(*session_, *model_));
  add_panel("cell", "Picked cell", new PickedCellPanel(*session_, *model_, *traces_));
  add_panel("findings", "Findings", new FindingsPanel(*session_));
  add_panel("predicates", "Predicates", new PredicatesPanel(*session_, *traces_));
  add_panel("lifetimes", "Lifetimes", new LifetimesPanel(*session_));
  add_panel("timing", "Timing", new TimingPanel(*session_));
  add_panel("source", "Source", sources_);
  add_panel("trace", "Trace", new TracePanel(*session_, *traces_));
  add_panel("sweep", "Sweep", sweep_form_);
  add_panel("ptx", "PTX", new PtxPanel(*traces_));
  add_panel("lesson", "Lesson", new LessonPanel(*session_, *sources_));
  add_panel("statistics", "Statistics", new StatisticsPanel(*session_, *model_));
  add_panel("geometry", "Geometry", new GeometryForm(*session_, *dumps_));
  add_panel("guesses", "Guesses", new GuessesPanel(*dumps_));
  add_panel("calls", "Calls", new CallsPanel(*session_));
  add_panel("call", "Call", new CallPanel(*session_));
  add_panel("layout", "Layout", new LayoutForm(*session_));
  add_panel("output", "Output", new OutputPanel(*session_));
}

// They span the window, above and below the docks.
void MainWindow::add_bars() {
  const auto add_bar = [this](Qt::ToolBarArea area, const char* name, QWidget* content) {
    auto* bar = new QToolBar(this);
    bar->setObjectName(name);
    bar->setMovable(false);
    bar->toggleViewAction()->setVisible(false);
    bar->layout()->setContentsMargins({});
    bar->addWidget(content);
    addToolBar(area, bar);
    return bar;
  };
  auto* answer = new AnswerBar(*session_);
  addToolBarBreak();
  answer_ = add_bar(Qt::TopToolBarArea, "answer bar", answer);
  timeline_ = add_bar(Qt::BottomToolBarArea, "timeline bar", new TimelineView(*session_));
  connect(answer, &AnswerBar::settings_asked, this, [this] {
    const Finding* finding = session_->chosen_finding();
    session_->select_step(finding != nullptr ? finding->step : session_->step_count());
    show_panel("step");
  });
}

void MainWindow::show_bars() {
  insertToolBarBreak(answer_);
  answer_->setVisible(task_ != Task::pitches);
  timeline_->setVisible(arrangement_ == Arrangement::program || arrangement_ == Arrangement::kernel ||
                        arrangement_ == Arrangement::capture);
}

void MainWindow::follow_opening() {
  const Document& document = session_->document();
  const bool in_lesson = document.lesson.has_value();
  arrange_for(!in_lesson && session_->step_count() > 0 && (shows_pitches() || sweeps_->sweep()) ? Task::pitches
                                                                                                : task_for(document));
  opening_ = false;
  dock("lesson")->setVisible(in_lesson);
  const auto low =
      arrangement_ == Arrangement::lesson ? std::optional(only_lays_out(session_->experiment())) : std::nullopt;
  if (std::exchange(lesson_docks_low_, low) != low && low) size_lesson_docks(*this, *low);
  if (in_lesson || !document.is_experiment()) memory_->reset_overlays();
  if (document.dump) memory_->setFocus();
  if (session_->is_program()) dock("output")->raise();
  if (in_lesson) focus_panel(*dock("lesson"), Qt::OtherFocusReason);
}

/// Unless a panel that follows the picked cell too is in front of it.
void MainWindow::raise_picked_cell() {
  for (const QDockWidget* other : tabifiedDockWidgets(dock("cell"))) {
    if (QStringList{"trace", "predicates", "statistics", "source"}.contains(other->objectName()) &&
        !other->visibleRegion().isEmpty())
      return;
  }
  dock("cell")->raise();
}

void MainWindow::connect_panels() {
  connect(&memory_->view(), &MemoryView::picked, this, &MainWindow::raise_picked_cell);
  connect(&session_->selection(), &Selection::finding_chosen, this, [this] {
    const Finding* finding = session_->chosen_finding();
    if (finding == nullptr || !dock("findings")->visibleRegion().isEmpty()) return;
    if (finding->at.line > 0 && task_ == Task::debug) dock("source")->raise();
    const bool is_about_traffic =
        finding->kind == FindingKind::uncoalesced || finding->kind == FindingKind::bank_conflict;
    const bool has_a_cell = finding->marks_bytes() || finding->inner_address != 0;
    const bool is_a_leak = finding->kind == FindingKind::leak && !dock("lifetimes")->isHidden();
    dock(is_about_traffic ? "timing" : has_a_cell ? "cell" : is_a_leak ? "lifetimes" : "call")->raise();
  });
  connect(&session_->checks(), &ProgramRunner::started, this, [this] { dock("output")->raise(); });
  const auto* geometry = findChild<GeometryForm*>();
  connect(geometry, &GeometryForm::experiment_asked, this, [this] { files_.use_dump_in_experiment(); });
  connect(geometry, &GeometryForm::export_asked, this, [this] { files_.export_buffer(); });
  connect(findChild<CallPanel*>(), &CallPanel::lab_asked, this, [this] { files_.open_launch_in_lab(); });
  const auto* lesson = findChild<LessonPanel*>();
  connect(lesson, &LessonPanel::page_asked, this,
          [this](int page) { files_.open_lesson(session_->document().lesson->path, page); });
  connect(lesson, &LessonPanel::link_clicked, this, [this](const QString& link) {
    files_.attempt([&] { follow_link(*this, link); });
    dock("lesson")->raise();
  });
  // While a document opens, its panels push the docks about. So those are saved before, and placed afterwards.
  connect(session_, &Session::about_to_open, this, [this] {
    remember_layout();
    opening_ = true;
  });
  connect(session_, &Session::experiment_changed, this, [this] {
    if (!opening_) arrange_for(task_);
  });
  connect(session_, &Session::finished_opening, this, &MainWindow::follow_opening);
  connect(program_pitches_, &ProgramPitches::run_chosen, this, [this](const SharedRecording& recording) {
    start_task(Task::debug);
    session_->take_check(recording);
  });
  connect(pitches_, &PitchesPanel::overlay_asked, this, [this] { files_.lay_over_sweep(); });
  connect(pitches_, &PitchesPanel::export_asked, this, [this] {
    files_.export_sweep([this](const QString& path) { pitches_->export_to(path, usual_figure_size); });
  });
  // Whichever panel meets a damaged recording, the banner says so.
  for (LatestJob* job : findChildren<LatestJob*>()) {
    if (job->parent() != &session_->runs())
      connect(job, &LatestJob::failed, session_, [this](const QString& message) { session_->report({message}); });
  }
  connect(session_, &Session::state_changed, this, &MainWindow::update_title);
  connect(&session_->history(), &QUndoStack::cleanChanged, this, &MainWindow::update_title);
  connect(sources_, &SourcePanel::edited, this, &MainWindow::update_title);
}

void MainWindow::add_panel(const QString& name, const QString& title, QWidget* panel) {
  auto* added = docks_.emplace_back(new QDockWidget(title, this));
  added->setObjectName(name);
  added->setAccessibleName(title);
  added->setWidget(panel);
  // Its size never follows its contents, so that a selection moves no panel.
  panel->setMinimumSize(220, 70);
  // A tab has room for the part before the colon. The title bar shows all.
  connect(panel, &QWidget::windowTitleChanged, added, [added](const QString& whole) {
    added->setWindowTitle(whole.section(':', 0, 0));
    added->update();
  });
}

QDockWidget* MainWindow::dock(const QString& name) const { return findChild<QDockWidget*>(name); }

QStringList MainWindow::panel_names() const {
  QStringList names{"memory", "pitches", "traffic"};
  for (const QDockWidget* panel : docks_) names << panel->objectName();
  return names;
}

void MainWindow::show_panel(const QString& name, Qt::FocusReason reason) {
  QDockWidget* panel = dock(name == "traffic" ? "timing" : name);
  if (name == "pitches" || name == "sweep") {
    arrange_for(Task::pitches);
  } else if (shows_pitches() && name != "devices" && name != "steps" && name != "lesson") {
    arrange_for(task_for(session_->document()));
  }
  if (panel != nullptr) return focus_panel(*panel, reason);
  if (shows_pitches()) {
    focus_within(session_->is_program() ? static_cast<QWidget&>(*program_pitches_) : *pitches_, reason);
  } else {
    focus_within(*memory_, reason);
  }
}

void MainWindow::focus_panel(QDockWidget& panel, Qt::FocusReason reason) {
  panel.show();
  panel.raise();
  if (panel.isFloating()) panel.activateWindow();
  focus_within(*panel.widget(), reason);
}

void MainWindow::start_task(Task task) {
  const Document& document = session_->document();
  if (task == Task::learn && !document.lesson) {
    files_.open_lesson(lessons_in(bundled_lessons).front().path);
  } else if (task == Task::debug && document.origin && (document.lesson || document.origin->dump)) {
    files_.return_to_origin();
  } else if (task == Task::debug || task == Task::learn || document.is_experiment() ||
             (task == Task::pitches && session_->is_program()) ||
             (document.dump ? files_.use_dump_in_experiment() : files_.open_launch_in_lab())) {
    arrange_for(task);
  }
  emit task_changed();
}

void MainWindow::compare_pitches() {
  if (!shows_pitches()) show_panel("pitches");
  if (session_->is_program()) return program_pitches_->start();
  sweep_form_->start();
}

void MainWindow::cancel() {
  session_->cancel();
  sweeps_->cancel();
  program_pitches_->cancel();
}

void MainWindow::find_in_source() {
  show_panel("source");
  sources_->start_finding();
}

QByteArray MainWindow::earlier_layout() const {
  const QString key = settings_keys(arrangement_).places_in_format_1;
  return key.isEmpty() ? QByteArray() : QSettings().value(key).toByteArray();
}

void MainWindow::restore_earlier_layout() {
  restoreState(earlier_layout());
  show_bars();
}

void MainWindow::reset_layout() {
  arrange_docks(*this, arrangement_);
  show_bars();
  dock("lesson")->setVisible(session_->document().lesson.has_value());
}

void MainWindow::remember_layout() const {
  if (!laid_out_ || !remembers_layout_) return;
  QSettings().setValue(settings_keys(arrangement_).places, saveState());
  QSettings().setValue(QString(settings_keys(arrangement_).places) + "_size", size());
}

void MainWindow::restore_layout() {
  reset_layout();
  if (restoreState(QSettings().value(settings_keys(arrangement_).places).toByteArray()))
    scale_docks(*this, QSettings().value(QString(settings_keys(arrangement_).places) + "_size", size()).toSize());
  dock("lesson")->setVisible(session_->document().lesson.has_value());
  if (arrangement_ == Arrangement::lesson && lesson_docks_low_) size_lesson_docks(*this, *lesson_docks_low_);
}

void MainWindow::arrange_for(Task task) {
  const Arrangement wanted = arrangement_for(task, session_->document());
  const bool pitches = task == Task::pitches;
  task_ = task;
  if (wanted == arrangement_) return;
  if (!opening_) remember_layout();
  arrangement_ = wanted;
  memory_->hide();
  pitches_->setVisible(wanted == Arrangement::pitches);
  program_pitches_->setVisible(wanted == Arrangement::program_pitches);
  memory_->setVisible(!pitches);
  QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
  if (laid_out_) restore_layout();
  emit task_changed();
}

bool MainWindow::busy() const {
  return session_->checks().busy() || session_->runs().busy() || sweeps_->running() || program_pitches_->busy() ||
         LatestJob::any_busy(*this);
}

// One piece of work leads to the next through queued events, so it must be quiet for a few turns.
void MainWindow::wait_until_idle() const {
  for (int quiet_turns = 0; quiet_turns < 5; quiet_turns = busy() ? 0 : quiet_turns + 1) {
    QEventLoop turn;
    QTimer::singleShot(20, &turn, &QEventLoop::quit);
    turn.exec(QEventLoop::ExcludeUserInputEvents);
  }
}

void MainWindow::update_title() {
  setWindowTitle(QString(session_->document().title).replace("[*]", "[*][*]") + "[*] – bufscope");
  setWindowModified(!session_->history().isClean() || !sources_->unsaved().empty());
}

bool MainWindow::focusNextPrevChild(bool next) {
  focus_next_control(*this, next ? 1 : -1);
  return true;
}

// The docks' sizes follow the window's, which is final only now.
void MainWindow::showEvent(QShowEvent* event) {
  if (!std::exchange(laid_out_, true)) restore_layout();
  QMainWindow::showEvent(event);
}

void MainWindow::resizeEvent(QResizeEvent* event) {
  QMainWindow::resizeEvent(event);
  if (laid_out_ && event->oldSize().isValid()) scale_docks(*this, event->oldSize());
}

void MainWindow::closeEvent(QCloseEvent* event) {
  if (!files_.may_discard()) return event->ignore();
  findChild<RecoveryBar*>()->forget();
  QSettings().setValue(geometry_key, saveGeometry());
  remember_layout();
  event->accept();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (!dropped_file(*event->mimeData()).isEmpty()) event->acceptProposedAction();
}

// Opening may ask a question, which must not keep the program that the file was dragged from waiting.
void MainWindow::dropEvent(QDropEvent* event) {
  QMetaObject::invokeMethod(
      this, [this, path = dropped_file(*event->mimeData())] { files_.open(path); }, Qt::QueuedConnection);
  event->acceptProposedAction();
}

}  // namespace bufscope::ui
