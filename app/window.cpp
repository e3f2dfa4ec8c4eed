// bufscope: the window.
#include <QApplication>
#include <QCommandLineParser>
#include <QRegularExpression>
#include <QSaveFile>
#include <QScreen>
#include <iostream>

#include "app/exit_status.hpp"
#include "core/arrays/array_file.hpp"
#include "core/support/temporary.hpp"
#include "ui/common/text_size.hpp"
#include "ui/common/theme.hpp"
#include "ui/pitches/sweep_form.hpp"
#include "ui/session/bundled.hpp"
#include "ui/session/session.hpp"
#include "ui/window/links.hpp"
#include "ui/window/main_window.hpp"
#include "ui/window/menus.hpp"
#include "ui/window/panel_figure.hpp"
#include "ui/window/recovery_bar.hpp"

namespace {

using namespace bufscope;

void parse_options(QCommandLineParser& options) {
  options.setApplicationDescription("An inspector for GPU buffers. Without FILE it opens an example.");
  options.addPositionalArgument(
      "FILE", "A program, an experiment, a recording, a kernel file, a lesson, a raw dump, a picture or a .npy file.",
      "[FILE]");
  options.addOptions({
      {"device", "Run on this device, such as opencl:0.", "ID"},
      {"run", "Run the experiment at once; with --panel pitches, sweep it."},
      {"inspect", "Open a picture or a .npy file as a dump, not as the example's input."},
      {"panel",
       "Bring a panel to the front: memory, findings, predicates, lifetimes, timing, traffic, trace, source, ptx or "
       "pitches.",
       "NAME"},
      {"screenshot", "When the work is done, save a picture of the window and exit.", "OUT.png"},
      {"figure",
       "Save the panel, or with --panel layouts a sweep's layouts, as a .png, .svg or .pdf file, and exit. It needs no "
       "display.",
       "OUT"},
      {"show", "Follow a link as a lesson would, such as step:3, cell:dst/4/2 or overlay:sectors. May be repeated.",
       "LINK"},
      {"size", "The size of the window or the figure, such as 1366x768.", "WxH"},
      {"theme", "light, dark or system.", "NAME"},
      {"text-size", "The size of text in percent, from 50 to 300.", "PERCENT"},
  });
  const QCommandLineOption help = options.addHelpOption();
  const QCommandLineOption version = options.addVersionOption();
  if (!options.parse(QApplication::arguments())) refuse("{}", options.errorText().toStdString());
  if (options.isSet(help) || options.isSet(version) || options.isSet("help-all"))
    options.process(QApplication::arguments());
  if (options.positionalArguments().size() > 1) refuse("give one file, not {}", options.positionalArguments().size());
}

/// The option's value in lower case, or `otherwise`.
QString one_of(const QCommandLineParser& options, const QString& name, const QStringList& allowed,
               const QString& otherwise) {
  if (!options.isSet(name)) return otherwise;
  QString value = options.value(name).toLower();
  if (!allowed.contains(value))
    refuse("--{} {} is not one of {}", name.toStdString(), value.toStdString(), allowed.join(", ").toStdString());
  return value;
}

QSize size_from(const QString& text) {
  const QRegularExpressionMatch match = QRegularExpression(R"(^(\d{3,4})x(\d{3,4})$)").match(text);
  if (!match.hasMatch())
    refuse("--size {} is not a size from 100x100 to 9999x9999, such as 1366x768", text.toStdString());
  return {match.captured(1).toInt(), match.captured(2).toInt()};
}

void take_screenshot(ui::MainWindow& window, const QString& path) {
  QSaveFile file(path);
  if (!file.open(QIODevice::WriteOnly) || !window.grab().save(&file, "PNG") || !file.commit()) {
    refuse("cannot write {}: {}", path.toStdString(), file.errorString().toStdString());
  }
}

/// Throws InputError unless the pictures that are asked for can be written without replacing an input.
void check_pictures(const QCommandLineParser& options, const QString& file, const ui::Session& session) {
  std::vector<Path> inputs = files_read_by(session.experiment(), session.inputs());
  inputs.emplace_back(file.toStdString());
  for (const char* option : {"screenshot", "figure"}) {
    if (options.isSet(option)) check_output(options.value(option).toStdString(), inputs, std::string("--") + option);
  }
  if (same_file(options.value("screenshot").toStdString(), options.value("figure").toStdString()))
    refuse("--screenshot and --figure both name {}", options.value("figure").toStdString());
}

/// The status that bufscope-cli would end with.
int status_of(const ui::Session& session) {
  if (const std::optional<ui::Problem>& problem = session.problem()) {
    std::cerr << "bufscope: " << problem->message.toStdString() << '\n';
    return problem->from_device ? device_failed : bad_input;
  }
  return session.recording() && session.recording()->has_errors() ? found_errors : nothing_wrong;
}

int run_window() {
  QCommandLineParser options;
  parse_options(options);
  ui::apply_theme(one_of(options, "theme", {"light", "dark", "system"},
                         options.isSet("figure") ? "light" : ui::remembered_theme()));
  ui::set_text_size(options.isSet("text-size")
                        ? static_cast<int>(in_field("--text-size",
                                                    [&] {
                                                      return parse_whole(options.value("text-size").toStdString(),
                                                                         ui::least_text_size, ui::most_text_size);
                                                    }))
                    : options.isSet("figure") ? ui::figure_text_size
                                              : ui::remembered_text_size());
  ui::MainWindow window(this_program().replace_filename("bufscope-cli"));
  const QString panel =
      one_of(options, "panel", options.isSet("figure") ? ui::figure_names() : window.panel_names(), "memory");
  const bool sweeps = panel == "pitches" || panel == "layouts";
  if (options.isSet("size")) {
    window.resize(size_from(options.value("size")));
    window.move(window.screen()->availableGeometry().topLeft());
  }
  if (options.isSet("device")) window.session().use_device(options.value("device").toLower().toStdString());
  const bool exits = options.isSet("screenshot") || options.isSet("figure");
  if (exits) window.leave_saved_layouts_alone();
  window.show();

  // A picture becomes the input of the first example.
  const QString file = options.positionalArguments().value(0);
  const bool inspects = options.isSet("inspect");
  if (file.isEmpty() || (is_array_file(file.toStdString()) && !inspects))
    window.files().open_example(ui::example_names().front());
  const bool opened = file.isEmpty() || (inspects ? window.files().inspect(file) : window.files().open(file));
  if (options.isSet("panel")) window.show_panel(sweeps ? "pitches" : panel);
  window.session().history().setClean();
  if (opened && options.isSet("run")) {
    if (sweeps) {
      window.compare_pitches();
    } else {
      window.session().run();
    }
  }
  for (const QString& link : opened ? options.values("show") : QStringList()) {
    window.wait_until_idle();
    ui::follow_link(window, link);
  }
  if (!exits) return QApplication::exec();
  window.findChild<ui::RecoveryBar*>()->forget();
  window.wait_until_idle();
  check_pictures(options, file, window.session());
  if (options.isSet("screenshot")) take_screenshot(window, options.value("screenshot"));
  if (options.isSet("figure") && !window.session().problem()) {
    if (!window.session().recording()) refuse("{} has not been run. Add --run", file.toStdString());
    ui::save_panel_figure(window, panel, options.value("figure"),
                          options.isSet("size") ? size_from(options.value("size")) : ui::usual_figure_size);
  }
  return status_of(window.session());
}

}  // namespace

int main(int argc, char** argv) {
  const auto needs_no_display = [](std::string_view word) {
    return word.starts_with("--figure") || word.starts_with("--help") || word == "--version" || word == "-h" ||
           word == "-v";
  };
  if (std::any_of(argv, argv + argc, needs_no_display)) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qInstallMessageHandler([](QtMsgType type, const QMessageLogContext&, const QString& text) {
      if (type != QtWarningMsg)
        std::cerr << text.toStdString() << '\n';  // It warns of each thing that a screen would do.
    });
  }
  clean_up_temporary_files();
  const QApplication application(argc, argv);
  QApplication::setOrganizationName("bufscope");
  QApplication::setApplicationName("bufscope");
  QApplication::setApplicationVersion(BUFSCOPE_VERSION);
  QApplication::setWindowIcon(QIcon(":/icon.png"));
  try {
    return run_window();
  } catch (const std::exception& error) {
    std::cerr << "bufscope: " << error.what() << '\n';
    return bad_input;
  }
}
