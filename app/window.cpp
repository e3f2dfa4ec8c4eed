// bufscope: the window.
#include <QApplication>
#include <QCommandLineParser>
#include <QRegularExpression>
#include <QSaveFile>
#include <QScreen>
#include <QTimer>
#include <iostream>

#include "app/exit_status.hpp"
#include "core/files/array_file.hpp"
#include "ui/common/theme.hpp"
#include "ui/pitches/sweep_form.hpp"
#include "ui/session/session.hpp"
#include "ui/window/main_window.hpp"
#include "ui/window/menus.hpp"

namespace {

using namespace bufscope;

void parse_options(QCommandLineParser& options) {
  options.setApplicationDescription("An inspector for GPU buffers. Without FILE it opens an example.");
  options.addPositionalArgument("FILE", "An experiment, a recording, a kernel file, a picture or a .npy file.",
                                "[FILE]");
  options.addOptions({
      {"device", "Run on this device, such as opencl:0.", "ID"},
      {"run", "Run the experiment at once; with --panel pitches, sweep it."},
      {"panel",
       "Bring a panel to the front: memory, findings, predicates, lifetimes, timing, trace, source or pitches.",
       "NAME"},
      {"screenshot", "When the work is done, save a picture of the window and exit.", "OUT.png"},
      {"size", "The window's size, such as 1366x768.", "WxH"},
      {"theme", "light, dark or system.", "NAME"},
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

/// Ends with the status that bufscope-cli would.
int take_screenshot(ui::MainWindow& window, const QString& path) {
  // One piece of work leads to the next through queued events, so it must be quiet for a few turns.
  for (int quiet_turns = 0; quiet_turns < 5; quiet_turns = window.busy() ? 0 : quiet_turns + 1) {
    QEventLoop turn;
    QTimer::singleShot(20, &turn, &QEventLoop::quit);
    turn.exec();
  }
  QSaveFile file(path);
  if (!file.open(QIODevice::WriteOnly) || !window.grab().save(&file, "PNG") || !file.commit()) {
    refuse("cannot write {}: {}", path.toStdString(), file.errorString().toStdString());
  }
  const ui::Session& session = window.session();
  if (const std::optional<ui::Problem>& problem = session.problem()) {
    std::cerr << "bufscope: " << problem->message.toStdString() << '\n';
    return problem->from_device ? device_failed : bad_input;
  }
  return session.recording() && session.recording()->has_errors() ? found_errors : nothing_wrong;
}

int run_window() {
  QCommandLineParser options;
  parse_options(options);
  ui::apply_theme(one_of(options, "theme", {"light", "dark", "system"}, ui::remembered_theme()));
  ui::MainWindow window(this_program().replace_filename("bufscope-cli"));
  const QString panel = one_of(options, "panel", window.panel_names(), "memory");
  if (options.isSet("size")) {
    window.resize(size_from(options.value("size")));
    window.move(window.screen()->availableGeometry().topLeft());
  }
  if (options.isSet("device")) window.session().use_device(options.value("device").toLower().toStdString());
  window.show();

  // A picture becomes the input of the first example.
  const QString file = options.positionalArguments().value(0);
  if (file.isEmpty() || is_array_file(file.toStdString())) window.files().open_example(ui::example_names().front());
  const bool opened = file.isEmpty() || window.files().open(file);
  if (options.isSet("panel")) window.show_panel(panel);
  window.session().history().setClean();
  if (opened && options.isSet("run")) panel == "pitches" ? window.sweep_form().start() : window.session().run();
  return options.isSet("screenshot") ? take_screenshot(window, options.value("screenshot")) : QApplication::exec();
}

}  // namespace

int main(int argc, char** argv) {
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
