// A real main window with a real worker. Events enter through the window system's side, as a person's do.
#pragma once

#include <QMessageBox>
#include <QTest>

#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"
#include "tests/support/scratch.hpp"
#include "ui/common/card_list.hpp"
#include "ui/common/theme.hpp"
#include "ui/memory/memory_view.hpp"
#include "ui/session/session.hpp"
#include "ui/window/main_window.hpp"

namespace bufscope::test {

class Window : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override { window.reset(); }

  void start(QSize size = {1366, 768});
  /// Until nothing runs or loads.
  void settle();
  void open_example();
  /// Opens a file with these steps, and presses F5 unless told not to.
  void open_steps(const std::string& steps, bool run = true);

  /// The visible widget of that name, anywhere or within one panel.
  template <class Widget = QWidget>
  Widget& find(const QString& name, const QString& panel = {}) {
    for (QWidget* widget : visible(name, panel)) {
      if (auto* found = dynamic_cast<Widget*>(widget)) return *found;
    }
    throw std::runtime_error("nothing visible is called " + name.toStdString());
  }
  [[nodiscard]] std::string text_of(const QString& label);
  [[nodiscard]] bool shows(const QString& name, const QString& panel = {}) const {
    return !visible(name, panel).empty();
  }
  [[nodiscard]] ui::Session& session() { return window->session(); }
  [[nodiscard]] ui::MemoryView& view() { return find<ui::MemoryView>("Memory view"); }

  void click(QWidget& widget, QPointF point);
  void click(const QString& name, const QString& panel = {});
  void click_card(const QString& list, int row);
  void drag(QWidget& widget, QPointF from, QPointF to, bool release = true);
  void wheel(QWidget& widget, QPointF point, int notches);
  void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
  /// Replaces a field's text and presses Enter.
  void type_into(const QString& field, const QString& text, const QString& panel = "step");
  /// Types `text` and Enter into the dialog that `open` brings up.
  void answer(const std::function<void()>& open, const QString& text);
  void in_dialog(const std::function<void()>& open, const std::function<void(QWidget&)>& act);
  /// An `act` that answers a question.
  static std::function<void(QWidget&)> choose(QMessageBox::StandardButton button);

  /// What is painted in a cell of the Memory view, clear of its text.
  [[nodiscard]] QColor colour_of(Index<2> cell);
  [[nodiscard]] static int pixels_of(QWidget& widget, const QColor& colour, QRectF within = {});
  [[nodiscard]] ui::Colours colours() const { return ui::Colours(window->palette()); }

  Scratch scratch;
  std::unique_ptr<ui::MainWindow> window;

 private:
  [[nodiscard]] QList<QWidget*> visible(const QString& name, const QString& panel) const;
};

}  // namespace bufscope::test
