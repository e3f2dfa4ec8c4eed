#include "ui/window/panel_figure.hpp"

#include <QAbstractSpinBox>
#include <QComboBox>
#include <QDockWidget>
#include <QLineEdit>
#include <QScopeGuard>
#include <QSplitter>

#include "ui/common/figure.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/memory/memory_model.hpp"
#include "ui/pitches/pitches_panel.hpp"
#include "ui/window/main_window.hpp"

namespace bufscope::ui {
namespace {

/// What a control says that belongs in the title. Nothing for a widget that is no control.
std::optional<QString> setting_shown_by(const QWidget& widget) {
  if (const auto* box = qobject_cast<const QComboBox*>(&widget)) return box->currentText();
  if (const auto* box = qobject_cast<const QAbstractSpinBox*>(&widget)) return box->text();
  if (const auto* field = qobject_cast<const QLineEdit*>(&widget)) return field->text();
  if (widget.inherits("QAbstractButton") || widget.inherits("QSlider") || widget.objectName() == "heading" ||
      widget.objectName() == "traced thread")
    return "";
  return std::nullopt;
}

void put_back(QWidget* panel, QWidget* home) {
  if (auto* dock = qobject_cast<QDockWidget*>(home)) return dock->setWidget(panel);
  if (auto* splitter = qobject_cast<QSplitter*>(home)) return splitter->addWidget(panel);
  static_cast<QBoxLayout*>(home->layout())->addWidget(panel, 1);
}

}  // namespace

QStringList figure_names() {
  return {"memory", "findings", "predicates", "lifetimes",  "timing",  "trace",  "source",
          "ptx",    "steps",    "cell",       "statistics", "pitches", "layouts"};
}

// The panel itself moves into the figure for a moment, so that its zoom and its choices are those on screen.
void save_panel_figure(MainWindow& window, const QString& name, const QString& path, QSize size) {
  if (!figure_names().contains(name))
    refuse("{} is no view. Figures are of {}", name.toStdString(), figure_names().join(", ").toStdString());
  window.show_panel(name == "layouts" ? "pitches" : name);
  window.wait_until_idle();
  if (name == "pitches") return window.findChild<PitchesPanel*>()->export_to(path, size);
  auto* panel = window.findChild<QWidget*>(
      name, name == "memory" || name == "layouts" ? Qt::FindChildrenRecursively : Qt::FindDirectChildrenOnly);
  QStringList title{panel->windowTitle()};
  if (const auto* dock = qobject_cast<QDockWidget*>(panel)) {
    panel = dock->widget();
    if (!panel->windowTitle().isEmpty()) title = {panel->windowTitle()};
  }
  for (const QLabel* empty : panel->findChildren<QLabel*>("empty", Qt::FindDirectChildrenOnly)) {
    if (!empty->isHidden()) refuse("{} has nothing to show. {}", name.toStdString(), empty->text().toStdString());
  }
  if (const std::optional<Shape>& shape = window.findChild<MemoryModel*>()->shape(); shape && name == "memory")
    title = {qstr(describe(shape->layout))};
  QList<QWidget*> hidden;
  for (QWidget* widget : panel->findChildren<QWidget*>()) {
    const std::optional<QString> setting = setting_shown_by(*widget);
    if (!setting || !widget->isVisibleTo(panel)) continue;
    if (!setting->isEmpty()) title << *setting;
    hidden << widget;
    widget->hide();
  }
  QWidget figure(&window, Qt::Window);
  const auto restore = qScopeGuard([&, home = panel->parentWidget()] {
    put_back(panel, home);
    panel->show();
    for (QWidget* widget : hidden) widget->show();
  });
  QLabel* heading = text_label("figure title");
  heading->setFont(bold_font());
  // Such a title reads "dst: 100 × 30 f32, pitch 512 B", without the choices that nobody made.
  for (const char* usual : {"Contents", "Decimal", "Wrapped", "All slices"}) title.removeAll(usual);
  if (name == "memory" && title.size() > 1) {
    const QString buffer = title.takeAt(1);
    title.first().prepend(buffer + ": ");
  }
  heading->setText(title.join(" · "));
  auto* layout = new QVBoxLayout(&figure);
  layout->addWidget(heading);
  layout->addWidget(panel, 1);
  figure.setAttribute(Qt::WA_DontShowOnScreen);
  figure.resize(size);
  figure.show();
  window.wait_until_idle();
  save_figure(figure, path);
}

}  // namespace bufscope::ui
