#include "ui/window/links.hpp"

#include <QDesktopServices>
#include <QSlider>
#include <QUrl>

#include "ui/memory/memory_panel.hpp"
#include "ui/pitches/sweep_model.hpp"
#include "ui/session/session.hpp"
#include "ui/window/main_window.hpp"

namespace bufscope::ui {
namespace {

Int64 number_in(const QString& text, Int64 least, Int64 most) { return parse_whole(text.toStdString(), least, most); }

void go_to_buffer(Session& session, const QStringList& parts) {
  const PlannedBuffer* buffer = session.planned(parts[0].toStdString());
  const RecordedObject* recorded =
      session.can_edit() ? nullptr : session.recording()->find_buffer(parts[0].toStdString());
  if (recorded != nullptr && parts.size() == 1) return session.show_object(recorded->id);
  if (buffer == nullptr) refuse("there is no buffer {}", parts[0].toStdString());
  session.selection().look_at(std::max(session.selection().step(), buffer->step), buffer->allocation);
  if (parts.size() == 1) return;
  const Layout& whole = session.planned(buffer->allocation)->layout;
  const Index<2> cell(number_in(parts[2], 0, buffer->layout.height() - 1),
                      number_in(parts[1], 0, (whole.pitch_bytes - 1) / whole.type.size_bytes()));
  session.selection().reveal(whole.region_of(buffer->layout).origin + cell, true);
}

void go_to(MainWindow& window, const QString& kind, const QString& target) {
  Session& session = window.session();
  const QStringList parts = target.split('/');
  if (kind == "step") return session.select_step(static_cast<StepNumber>(number_in(target, 1, session.last_step())));
  if ((kind == "cell" && parts.size() == 3) || (kind == "buffer" && parts.size() == 1)) {
    window.show_panel("memory");
    return go_to_buffer(session, parts);
  }
  if (kind == "finding") {
    const Int64 count = session.recording() ? std::ssize(session.recording()->findings) : 0;
    if (count == 0) refuse("there is no finding");
    return session.show_finding(static_cast<int>(number_in(target, 1, count)) - 1);
  }
  if (kind == "overlay") {
    window.show_panel("memory");
    return window.memory().show_overlay(target);
  }
  if (kind == "panel") {
    if (!window.panel_names().contains(target.toLower()))
      refuse("the panels are {}", window.panel_names().join(", ").toStdString());
    return window.show_panel(target.toLower());
  }
  if (kind == "request") {
    window.show_panel("trace");
    window.wait_until_idle();
    auto* position = window.findChild<QSlider*>("Request");
    return position->setValue(static_cast<int>(number_in(target, 1, position->maximum() + 1)) - 1);
  }
  if (kind == "sweep") {
    if (!session.document().trusted) refuse("look through the steps and press Run (F5) first");
    window.show_panel("pitches");
    return window.sweeps().start({"pitch=" + target.toStdString()}, {});
  }
  refuse(
      "links are step:N, finding:N, buffer:NAME, cell:NAME/X/Y, overlay:NAME, panel:NAME, request:N, sweep:PITCHES or "
      "https:");
}

}  // namespace

void follow_link(MainWindow& window, const QString& link) {
  const QString kind = link.section(':', 0, 0).toLower();
  if (kind == "https" || kind == "http") return static_cast<void>(QDesktopServices::openUrl(QUrl(link)));
  in_field("the link " + link.toStdString(), [&] { go_to(window, kind, link.section(':', 1)); });
}

}  // namespace bufscope::ui
