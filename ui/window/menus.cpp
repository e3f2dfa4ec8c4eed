#include "ui/window/menus.hpp"

#include <QActionGroup>
#include <QDockWidget>
#include <QFileDialog>
#include <QMenuBar>
#include <QMessageBox>
#include <QSettings>
#include <QStatusBar>
#include <QToolBar>

#include "ui/common/text_size.hpp"
#include "ui/common/widgets.hpp"
#include "ui/devices/device_button.hpp"
#include "ui/memory/memory_panel.hpp"
#include "ui/memory/memory_view.hpp"
#include "ui/pitches/sweep_form.hpp"
#include "ui/pitches/sweep_model.hpp"
#include "ui/session/bundled.hpp"
#include "ui/session/dump_model.hpp"
#include "ui/session/session.hpp"
#include "ui/steps/step_actions.hpp"
#include "ui/window/focus_order.hpp"
#include "ui/window/main_window.hpp"
#include "ui/window/manual.hpp"
#include "ui/window/panel_figure.hpp"
#include "ui/window/shortcuts.hpp"

namespace bufscope::ui {
namespace {

constexpr const char* theme_key = "theme";
constexpr const char* lessons_key = "lessons_folder";

/// An ampersand in a menu's text would otherwise mark a shortcut.
QString literal(QString text) { return text.replace('&', "&&"); }

/// Keeps actions or widgets disabled while a dump or a capture is open.
template <class Control>
void only_for_experiments(Session& session, const QList<Control*>& controls) {
  for (Control* control : controls)
    QObject::connect(&session, &Session::opened, control,
                     [&session, control] { control->setEnabled(session.document().is_experiment()); });
}

void add_figure_menu(MainWindow& window, QMenu& menu) {
  auto* sizes = new QActionGroup(&menu);
  for (const QString& name : figure_names()) {
    menu.addAction((name == "ptx" ? "PTX" : name.left(1).toUpper() + name.mid(1)) + "…", &window,
                   [&window, sizes, name] {
                     window.files().export_figure(name, [&](const QString& path) {
                       save_panel_figure(window, name, path, sizes->checkedAction()->data().toSize());
                     });
                   });
  }
  menu.addSection("Size");
  for (const auto& [title, size] : {std::pair("A whole slide", usual_figure_size),
                                    {"Half a slide", QSize(480, 540)},
                                    {"A strip", QSize(960, 270)},
                                    {"Large, for print", QSize(1600, 900)}}) {
    QAction* action =
        sizes->addAction(menu.addAction(QString("%1: %2 × %3").arg(title).arg(size.width()).arg(size.height())));
    action->setData(size);
    action->setCheckable(true);
    action->setChecked(size == usual_figure_size);
  }
}

void add_file_menu(MainWindow& window, QToolBar& tools) {
  FileActions* files = &window.files();
  Session* session = &window.session();
  QMenu* menu = window.menuBar()->addMenu("&File");
  menu->addAction("&New", QKeySequence::New, &window, [files] { files->start_new(); });
  QAction* open = menu->addAction("&Open…", QKeySequence::Open, &window, [files] { files->ask_and_open(); });
  open->setIconText("Open…");
  open->setToolTip(
      tooltip("Open an experiment, a recording, a kernel file or a raw dump, or run this experiment on your own "
              "picture or .npy file (Ctrl+O)."));
  menu->addAction("&Inspect a dump…", QKeySequence("Ctrl+I"), &window, [files] { files->ask_and_inspect(); });
  QAction* capture =
      menu->addAction("Capture &program…", QKeySequence("Ctrl+K"), &window, [files] { files->capture_program(); });
  capture->setIconText("Capture…");
  capture->setToolTip(tooltip("Record an OpenCL program's buffers, launches and reference counts (Ctrl+K)."));
  QAction* lab = menu->addAction("Open launch in the &lab", QKeySequence("Ctrl+L"), &window,
                                 [files] { files->open_launch_in_lab(); });
  QAction* back = menu->addAction("&Back to the program", QKeySequence("Ctrl+Shift+L"), &window,
                                  [files] { files->return_to_origin(); });
  QMenu* recent = menu->addMenu("Open &recent");
  QObject::connect(recent, &QMenu::aboutToShow, recent, [recent, files] {
    recent->clear();
    for (const QString& path : FileActions::recent_files())
      recent->addAction(literal(path), recent, [files, path] { files->open(path); });
    if (recent->isEmpty()) recent->addAction("No files yet")->setEnabled(false);
  });
  QMenu* examples = menu->addMenu("&Examples");
  for (const QString& name : example_names())
    examples->addAction(name, &window, [files, name] { files->open_example(name); });
  examples->addSection("Whole CUDA programs");
  for (const QString& name : program_example_names())
    examples->addAction(name, &window, [files, name] { files->open_program_example(name); });
  menu->addSeparator();
  menu->addAction("&Save", QKeySequence::Save, &window, [files] { files->save(); });
  menu->addAction("Save experiment &as…", QKeySequence("Ctrl+Shift+S"), &window, [files] { files->save_as(); });
  QAction* save_recording =
      menu->addAction("Save re&cording…", QKeySequence("Ctrl+R"), &window, [files] { files->save_recording(); });
  QAction* export_buffer =
      menu->addAction("E&xport buffer…", QKeySequence("Ctrl+E"), &window, [files] { files->export_buffer(); });
  QAction* export_report = menu->addAction("Export report as &HTML…", &window, [files] { files->export_report(); });
  const auto enable = [=] {
    lab->setVisible(session->document().is_capture());
    const Document* origin = session->document().origin.get();
    back->setVisible(origin != nullptr);
    back->setText(origin == nullptr || origin->is_capture() ? "&Back to the program" : "&Back to the dump");

    for (QAction* action : {export_buffer, save_recording, export_report})
      action->setEnabled(session->recording() != nullptr);
  };
  QObject::connect(session, &Session::recording_changed, menu, enable);
  enable();
  add_figure_menu(window, *menu->addMenu("Export &figure"));
  menu->addSeparator();
  menu->addAction("&Quit", QKeySequence("Ctrl+Q"), &window, &QWidget::close);
  tools.addAction(open);
  tools.addActions({capture, back});
  tools.addAction(examples->menuAction());
}

void add_edit_menu(MainWindow& window, QToolBar& tools) {
  Session* session = &window.session();
  QMenu* menu = window.menuBar()->addMenu("&Edit");
  QAction* undo = session->history().createUndoAction(menu);
  QAction* redo = session->history().createRedoAction(menu);
  undo->setShortcut(QKeySequence::Undo);
  redo->setShortcuts({QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")});
  undo->setIconText("Undo");
  redo->setIconText("Redo");
  menu->addActions({undo, redo});
  menu->addSeparator();

  const auto on_toolbar = [&](QAction* action, const char* text, const char* tip) {
    action->setIconText(text);
    action->setToolTip(tooltip(tip));
    tools.addAction(action);
  };
  on_toolbar(menu->addAction("Add &buffer", QKeySequence("Ctrl+B"), session, [session] { add_buffer(*session); }),
             "+ Buffer", "Add a step that allocates a pitched buffer.");
  on_toolbar(menu->addAction("Add &view", session, [session] { add_view(*session, subject_of_new_step(*session)); }),
             "+ View", "Add a view of the buffer on show.");
  QMenu* kernels = menu->addMenu("Add &launch");
  for (const Builtin& builtin : builtins()) {
    kernels
        ->addAction(qstr(builtin.signature()), session,
                    [session, &builtin] { add_launch(*session, builtin, subject_of_new_step(*session)); })
        ->setToolTip(tooltip(qstr(builtin.summary)));
  }
  kernels->addSeparator();
  kernels->addAction("From a file…", session, [&window] { window.files().add_own_launch(); });
  kernels->addAction("2D copy", session, [session] { add_copy(*session, subject_of_new_step(*session)); });
  kernels->addAction("Comparison", session, [session] { add_comparison(*session, subject_of_new_step(*session)); });
  kernels->setToolTipsVisible(true);
  on_toolbar(kernels->menuAction(), "+ Launch", "Add a kernel, a 2D copy or a comparison.");
  menu->addAction("Add re&tain", session, [session] { add_retain(*session, subject_of_new_step(*session)); });
  menu->addAction("Add rel&ease", session, [session] { add_release(*session, subject_of_new_step(*session)); });
  menu->addSeparator();
  menu->addAction("Move step &up", QKeySequence("Alt+Up"), session, [session] { move_selected_step(*session, -1); });
  menu->addAction("Move step do&wn", QKeySequence("Alt+Down"), session, [session] { move_selected_step(*session, 1); });
  menu->addAction("&Delete step", session, [session] { delete_selected_step(*session); });
  only_for_experiments(*session, menu->actions().mid(2));
  tools.addSeparator();
  tools.addActions({undo, redo});
}

void add_task_actions(MainWindow& window, QMenu& menu, QToolBar& tools) {
  tools.addSeparator();
  tools.addWidget(device_button(window.session(), [&window] { window.show_panel("devices"); }));
  auto* gap = new QWidget;
  gap->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  tools.addWidget(gap);
  for (const auto& [task, title, keys, tip] :
       {std::tuple(Task::debug, "Debug", "Ctrl+1", "The source beside the memory, with the calls below (Ctrl+1)."),
        {Task::lab, "Lab", "Ctrl+2", "Buffers and launches as steps that you can change (Ctrl+2)."},
        {Task::pitches, "Compare pitches", "Ctrl+3", "Run at many pitches, and get a recommendation (Ctrl+3)."},
        {Task::learn, "Learn", "Ctrl+4", "Lessons on GPU memory (Ctrl+4)."}}) {
    QAction* action =
        menu.addAction(title, QKeySequence(keys), &window, [&window, task = task] { window.start_task(task); });
    if (task == Task::pitches) action->setShortcuts({QKeySequence("Ctrl+3"), QKeySequence("Ctrl+P")});
    QToolButton* button = toggle_button(title, tip);
    tools.addWidget(button);
    button->setAutoRaise(false);
    const auto mark = [&window, button, task = task] { button->setChecked(window.task() == task); };
    QObject::connect(button, &QToolButton::clicked, action, &QAction::trigger);
    QObject::connect(&window, &MainWindow::task_changed, button, mark);
    mark();
  }
  menu.addSeparator();
  Session* session = &window.session();
  menu.addAction("Next fin&ding", QKeySequence("F8"), session, [session] { session->show_next_finding(1); });
  menu.addAction("Previous findin&g", QKeySequence("Shift+F8"), session, [session] { session->show_next_finding(-1); });
  menu.addAction("Find in &source…", QKeySequence::Find, &window, &MainWindow::find_in_source);
  menu.addAction("&Memory", QKeySequence("Ctrl+M"), &window, [&window] { window.show_panel("memory"); });
  menu.addSeparator();
}

void add_view_menu(MainWindow& window, QToolBar& tools) {
  MemoryPanel* memory = &window.memory();
  QMenu* menu = window.menuBar()->addMenu("&View");
  add_task_actions(window, *menu, tools);
  menu->addAction("&Fit", QKeySequence("F"), &memory->view(), &MemoryView::fit);
  menu->addAction("&One element a pixel", QKeySequence("1"), &memory->view(), &MemoryView::one_to_one);
  menu->addAction("&Go to…", QKeySequence("Ctrl+G"), memory, &MemoryPanel::ask_for_place);
  menu->addSeparator();
  menu->addAction("&Next panel", QKeySequence("F7"), &window, [&window] { focus_next_panel(window, 1); });
  menu->addAction("Pre&vious panel", QKeySequence("Shift+F7"), &window, [&window] { focus_next_panel(window, -1); });
  QMenu* panels = menu->addMenu("&Panels");
  for (QDockWidget* dock : window.docks()) {
    panels->addAction(dock->toggleViewAction());
    QObject::connect(dock->toggleViewAction(), &QAction::triggered, dock, &QWidget::raise);
  }
  menu->addAction("&Reset layout", &window, &MainWindow::reset_layout);
  QAction* earlier = menu->addAction("Restore my &earlier layout", &window, &MainWindow::restore_earlier_layout);
  QObject::connect(menu, &QMenu::aboutToShow, earlier,
                   [earlier, &window] { earlier->setVisible(!window.earlier_layout().isEmpty()); });
  menu->addSeparator();
  constexpr int size_step = 10;
  menu->addAction("&Larger text", &window,
                  [&window] {
                    if (text_size() + size_step > largest_text_size_for(window.size()))
                      return window.statusBar()->showMessage("Larger text needs a larger window.", 3000);
                    choose_text_size(text_size() + size_step);
                  })
      ->setShortcuts({QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")});
  menu->addAction("Sm&aller text", QKeySequence("Ctrl+-"), &window, [] { choose_text_size(text_size() - size_step); });
  menu->addAction("&Usual text", QKeySequence("Ctrl+0"), &window, [] { choose_text_size(100); });
  QMenu* themes = menu->addMenu("&Theme");
  auto* group = new QActionGroup(themes);
  for (const QString name : {"System", "Light", "Dark"}) {
    QAction* action = group->addAction(themes->addAction(name, themes, [theme = name.toLower()] {
      QSettings().setValue(theme_key, theme);
      apply_theme(theme);
    }));
    action->setCheckable(true);
    action->setChecked(name.toLower() == remembered_theme());
  }
}

void add_run_menu(MainWindow& window, QToolBar& tools) {
  Session* session = &window.session();
  QMenu* menu = window.menuBar()->addMenu("&Run");
  QAction* run = menu->addAction("&Run", QKeySequence("F5"), session, [&window, session] {
    commit_typing(window);
    if (window.shows_pitches()) return window.compare_pitches();
    session->run();
  });
  run->setIconText("▶ Run  F5");
  run->setToolTip(tooltip("Run every step again. After a first run, each edit runs by itself."));
  menu->addAction("Compare &pitches", QKeySequence("F6"), &window, &MainWindow::compare_pitches);
  menu->addAction("&Cancel", QKeySequence("Esc"), &window, &MainWindow::cancel);
  QObject::connect(session, &Session::opened, menu, [session, menu] {
    for (QAction* action : menu->actions()) action->setEnabled(session->can_edit() || session->is_program());
  });
  tools.insertAction(tools.actions().front(), run);
}

void add_dump_menu(MainWindow& window) {
  using Nudge = DumpModel::Nudge;
  DumpModel* model = &window.dumps();
  QMenu* menu = window.menuBar()->addMenu("&Dump");
  for (const auto& [name, what, step, less, more] : {std::tuple("Pitch", Nudge::pitch, 1, "Ctrl+Left", "Ctrl+Right"),
                                                     {"Pitch", Nudge::pitch, 16, "Ctrl+Shift+Left", "Ctrl+Shift+Right"},
                                                     {"Width", Nudge::width, 1, "Alt+Left", "Alt+Right"},
                                                     {"Offset", Nudge::offset, 1, "Ctrl+Up", "Ctrl+Down"},
                                                     {"Offset", Nudge::offset, 16, "Ctrl+Shift+Up", "Ctrl+Shift+Down"},
                                                     {"Frame", Nudge::frame, 1, "PgUp", "PgDown"}}) {
    const QString amount = qstr(what == Nudge::pitch ? counted(step, "value")
                                                     : std::to_string(step) + (what == Nudge::offset ? " B" : ""));
    for (const int by : {-step, step})
      menu->addAction(QString("%1 %2 %3").arg(name, by < 0 ? "−" : "+", amount), QKeySequence(by < 0 ? less : more),
                      model, [model, what = what, by] {
                        model->nudge(what,
                                     by * (what == Nudge::pitch ? model->request().first_type().scalar_bytes() : 1));
                      });
  }
  const auto enable = [menu, model] {
    menu->menuAction()->setVisible(model->dump() != nullptr);
    for (QAction* action : menu->actions()) action->setEnabled(model->dump() != nullptr);
  };
  QObject::connect(model, &DumpModel::changed, menu, enable);
  enable();
}

void list_lessons(QMenu& menu, FileActions& files) {
  menu.clear();
  const QString own = QSettings().value(lessons_key).toString();
  for (const QString& folder : {QString(bundled_lessons), own}) {
    if (folder.isEmpty()) continue;
    if (folder == own) menu.addSection(literal(QDir(own).dirName()));
    int number = 0;
    for (const LessonEntry& entry : lessons_in(folder)) {
      menu.addAction(QString(folder == own || number >= 9 ? "%1  " : "&%1  ").arg(number + 1) + literal(entry.title),
                     &menu, [&files, path = entry.path] { files.open_lesson(path); });
      ++number;
    }
  }
  menu.addSeparator();
}

void add_lessons_menu(MainWindow& window) {
  QMenu* menu = window.menuBar()->addMenu("&Lessons");
  const auto choose_folder = [&window] {
    const QString folder =
        QFileDialog::getExistingDirectory(&window, "A folder of lessons", QSettings().value(lessons_key).toString());
    if (folder.isEmpty()) return;
    const std::vector<LessonEntry> lessons = lessons_in(folder);
    if (lessons.empty()) return window.session().report({folder + " has no lesson. A lesson is a .md file."});
    QSettings().setValue(lessons_key, folder);
    window.files().open_lesson(lessons.front().path);
  };
  QObject::connect(menu, &QMenu::aboutToShow, menu, [menu, &window, choose_folder] {
    list_lessons(*menu, window.files());
    menu->addAction("From a &folder…", &window, choose_folder);
  });
}

void add_help_menu(MainWindow& window) {
  QMenu* menu = window.menuBar()->addMenu("&Help");
  menu->addAction("Ma&nual", QKeySequence("F1"), &window, [&window] { show_manual(window); });
  menu->addAction("&Mouse and keys", QKeySequence("?"), &window, [&window] { show_shortcuts(window); });
  menu->addAction("&About", &window, [&window] {
    QMessageBox::about(&window, "About bufscope",
                       "<b>bufscope " BUFSCOPE_VERSION
                       "</b><p>An inspector for GPU buffers.</p><p>Its source is under the MIT licence. "
                       "This program links QCustomPlot and QScintilla, and so is under the GNU GPL, version 3.</p>");
  });
}

}  // namespace

QString remembered_theme() { return QSettings().value(theme_key, "system").toString(); }

void add_menus(MainWindow& window) {
  QToolBar* tools = window.addToolBar("Toolbar");
  tools->setObjectName("toolbar");
  tools->setMovable(false);
  add_file_menu(window, *tools);
  tools->addSeparator();
  add_edit_menu(window, *tools);
  add_view_menu(window, *tools);
  add_run_menu(window, *tools);
  add_dump_menu(window);
  add_lessons_menu(window);
  add_help_menu(window);
  for (QToolButton* button : tools->findChildren<QToolButton*>()) {
    if (button->defaultAction() == nullptr) continue;
    button->setObjectName(button->defaultAction()->iconText());
    button->setPopupMode(QToolButton::InstantPopup);
    button->setAutoRaise(false);
  }
  tools->layout()->setSpacing(4);
}

}  // namespace bufscope::ui
