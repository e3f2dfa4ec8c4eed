#include "ui/window/shortcuts.hpp"

#include <QDialog>
#include <QDialogButtonBox>
#include <QMenuBar>
#include <QTextBrowser>
#include <QVBoxLayout>

#include "ui/window/main_window.hpp"

namespace bufscope::ui {

namespace {

constexpr auto in_panels = std::to_array<std::array<const char*, 2>>({
    {"Wheel, + and −", "Zoom, from the whole buffer to values and on to bytes"},
    {"Drag", "Pan"},
    {"Click, arrows", "Pick a cell, and move it"},
    {"Ctrl+drag, right drag", "Mark a region for Statistics, which also takes it typed"},
    {"Hold Shift", "Show the state before the step"},
    {"Tab, Shift+Tab", "The next control; the one before. While you edit Source, Tab indents and F7 leaves"},
    {"Enter", "Apply a field, or confirm one that is marked ? as a guess"},
    {"Space", "Press a button, or pick a setting in a sweep's table"},
    {"Del", "Delete the step, in Steps"},
    {"Arrows", "Move the histogram's handles, pick a lane in Trace, or go along the timeline"},
});

QString shortcut_row(const QString& keys, const QString& meaning) {
  return "<tr><td style='white-space: nowrap'><b>" + keys.toHtmlEscaped() + "</b>&nbsp;&nbsp;<td>" +
         meaning.toHtmlEscaped();
}

QString shortcut_heading(const QString& title) {
  return "<tr><th colspan=2 align=left style='padding-top: 8px; font-size: large'>" + title;
}

QString shortcuts_page(const MainWindow& window) {
  std::array<QString, 2> columns{shortcut_heading("In panels")};
  for (const auto& [keys, meaning] : in_panels) columns[0] += shortcut_row(keys, meaning);
  for (const QAction* menu : window.menuBar()->actions()) {
    QString rows;
    for (const QAction* action : QMenu::menuInAction(menu)->actions()) {
      if (!action->shortcuts().empty())
        rows +=
            shortcut_row(QKeySequence::listToString(action->shortcuts(), QKeySequence::NativeText).replace(';', ','),
                         action->text().remove('&'));
    }
    const QString title = menu->text().remove('&');
    if (!rows.isEmpty())
      columns[title == "File" || title == "Edit" || title == "View" ? 1 : 0] += shortcut_heading(title) + rows;
  }
  return "<table width=100%><tr><td width=56%><table>" + columns[0] + "</table><td><table>" + columns[1] +
         "</table></table>";
}

}  // namespace

void show_shortcuts(MainWindow& window) {
  QDialog dialog(&window);
  dialog.setWindowTitle("Mouse and keys");
  auto* page = new QTextBrowser;
  page->setAccessibleName("Mouse and keys");
  page->setHtml(shortcuts_page(window));
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
  auto* layout = new QVBoxLayout(&dialog);
  layout->addWidget(page);
  layout->addWidget(buttons);
  dialog.resize(QSize(1000, 720).boundedTo(window.size()));
  dialog.exec();
}

}  // namespace bufscope::ui
