#include "tests/ui/window_fixture.hpp"

#include <QApplication>
#include <QDockWidget>
#include <QScrollArea>
#include <QSettings>
#include <QTimer>

#include "tests/cuda/toolkit.hpp"
#include "ui/common/widgets.hpp"
#include "ui/session/bundled.hpp"

namespace bufscope::test {
namespace {

void type_text(QWindow* target, const QString& text) {
  QTest::keyClick(target, Qt::Key_A, Qt::ControlModifier);
  QTest::keyClick(target, Qt::Key_Backspace);
  for (const QChar character : text) QTest::sendKeyEvent(QTest::Click, target, Qt::Key_unknown, QString(character), {});
  QTest::keyClick(target, Qt::Key_Return);
}

}  // namespace

void Window::SetUp() {
  qputenv("XDG_DATA_HOME", scratch.path().c_str());
  // That hides a compiler which `setup` fetched.
  if (!toolkit_programs.empty()) qputenv("CUDA_HOME", toolkit_programs.parent_path().c_str());
  QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, ui::qstr(scratch.path().string()));
  ui::apply_theme("dark");
  start();
}

void Window::start(QSize size) {
  window.reset();
  window = std::make_unique<ui::MainWindow>(BUFSCOPE_CLI);

  window->resize(size);
  window->show();
  ASSERT_TRUE(QTest::qWaitForWindowActive(window.get()));
  settle();
}

void Window::settle() {
  for (int quiet_turns = 0; quiet_turns < 3; quiet_turns = window->busy() ? 0 : quiet_turns + 1) QTest::qWait(2);
}

void Window::open_example() {
  ASSERT_TRUE(window->files().open_example(ui::example_names().front()));
  settle();
}

void Window::open_steps(const std::string& steps, bool run) {
  session().history().setClean();
  ASSERT_TRUE(window->files().open(ui::qstr(scratch.write("steps.json", experiment_with(steps)).string())));
  if (run) press(Qt::Key_F5);
  settle();
}

QList<QWidget*> Window::visible(const QString& name, const QString& panel) const {
  const QWidget* root = panel.isEmpty() ? static_cast<QWidget*>(window.get()) : window->findChild<QDockWidget*>(panel);
  QList<QWidget*> widgets = root->findChildren<QWidget*>(name);
  widgets.removeIf([](const QWidget* widget) { return !widget->isVisible(); });
  return widgets;
}

std::string Window::text_of(const QString& label) {
  return find<QLabel>(label).text().replace(QChar::Nbsp, ' ').remove(QChar(0x2060)).toStdString();
}

void Window::click(QWidget& widget, QPointF point) {
  QTest::mouseClick(window->windowHandle(), Qt::LeftButton, {}, widget.mapTo(window.get(), point.toPoint()));
  settle();
}

void Window::click(const QString& name, const QString& panel) {
  for (QWidget* around = &find(name, panel); around != nullptr; around = around->parentWidget()) {
    if (qobject_cast<QDockWidget*>(around) != nullptr && around->visibleRegion().isEmpty()) {
      around->raise();
      settle();
    }
    if (auto* area = qobject_cast<QScrollArea*>(around)) area->ensureWidgetVisible(&find(name, panel));
  }
  click(find(name, panel), find(name, panel).rect().center());
}

void Window::click_card(const QString& list, int row) {
  window->show_panel(list.toLower());
  settle();
  auto& cards = find<ui::CardList>(list);
  cards.scrollToItem(cards.item(row));
  click(*cards.viewport(), cards.visualItemRect(cards.item(row)).topLeft() + QPoint(20, 8));
}

void Window::drag(QWidget& widget, QPointF from, QPointF to, bool release) {
  const auto place = [&](QPointF point) { return widget.mapTo(window.get(), point.toPoint()); };
  QTest::mousePress(window->windowHandle(), Qt::LeftButton, {}, place(from));
  for (const double share : {0.5, 1.0}) QTest::mouseMove(window->windowHandle(), place(from + (to - from) * share));
  if (!release) return;
  QTest::mouseRelease(window->windowHandle(), Qt::LeftButton, {}, place(to));
  settle();
}

void Window::wheel(QWidget& widget, QPointF point, int notches) {
  QWheelEvent event(point, widget.mapToGlobal(point), {}, {0, 120 * notches}, Qt::NoButton, {}, Qt::NoScrollPhase,
                    false);
  QApplication::sendEvent(&widget, &event);
  settle();
}

void Window::press(Qt::Key key, Qt::KeyboardModifiers modifiers) {
  QTest::keyClick(window->windowHandle(), key, modifiers);
  settle();
}

void Window::type_into(const QString& field, const QString& text, const QString& panel) {
  click(field, panel);
  type_text(window->windowHandle(), text);
  settle();
}

void Window::in_dialog(const std::function<void()>& open, const std::function<void(QWidget&)>& act) {
  bool acted = false;
  QTimer watch;
  QObject::connect(&watch, &QTimer::timeout, [&] {
    QWidget* dialog = QApplication::activeModalWidget() != nullptr ? QApplication::activeModalWidget()
                                                                   : QApplication::activePopupWidget();
    if (dialog == nullptr || (dialog->isModal() && !dialog->isActiveWindow())) return;
    watch.stop();
    acted = true;
    act(*dialog);
  });
  watch.start(10);
  open();
  EXPECT_TRUE(QTest::qWaitFor([&] { return acted; })) << "no dialog came up";
  window->activateWindow();
  EXPECT_TRUE(!window->isVisible() || QTest::qWaitForWindowActive(window.get()));
  settle();
}

std::function<void(QWidget&)> Window::choose(QMessageBox::StandardButton button) {
  return [button](QWidget& box) { QTest::mouseClick(dynamic_cast<QMessageBox&>(box).button(button), Qt::LeftButton); };
}

void Window::answer(const std::function<void()>& open, const QString& text) {
  in_dialog(open, [&](QWidget& dialog) { type_text(dialog.windowHandle(), text); });
}

QColor Window::colour_of(Index<2> cell) {
  const QRectF box = view().viewport().rect_of(view().place_of(cell).value_or(cell));
  return view().grab().toImage().pixelColor(
      (box.width() > 16 ? box.bottomRight() - QPointF(4, 4) : box.topLeft()).toPoint());
}

int Window::pixels_of(QWidget& widget, const QColor& colour, QRectF within) {
  const QImage image = widget.grab(within.isNull() ? widget.rect() : within.toRect()).toImage();
  int count = 0;
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) count += image.pixel(x, y) == colour.rgb() ? 1 : 0;
  }
  return count;
}

}  // namespace bufscope::test

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) qputenv("QT_QPA_PLATFORM", "offscreen");
  const QApplication application(argc, argv);
  QApplication::setOrganizationName("bufscope");
  QApplication::setApplicationName("bufscope");
  QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
  return RUN_ALL_TESTS();
}
