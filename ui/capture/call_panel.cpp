#include "ui/capture/call_panel.hpp"

#include <QRegularExpression>

#include "core/findings/call_text.hpp"
#include "core/findings/transfer_rules.hpp"
#include "core/programs/lab_experiment.hpp"
#include "ui/common/theme.hpp"
#include "ui/session/session.hpp"
#include "ui/steps/copy_diagram.hpp"

namespace bufscope::ui {

namespace {

/// Long names can break anywhere, so that they do not widen the panel.
QString as_html(std::string_view text) {
  static const QRegularExpression long_run(R"((\S{16})(?=\S{4}))");
  return qstr(text.substr(0, 2000)).replace(long_run, "\\1\u200B").toHtmlEscaped();
}

QString link_to(const QString& target, const QString& html, const Colours& colours) {
  return "<a style='color: " + colours.accent.name() + "' href='" + target + "'>" + html + "</a>";
}

QString stack_html(const Recording& recording, StepNumber step) {
  QStringList lines;
  for (const std::string& frame : stack_of(recording, step))
    lines << "<div style='margin-left: 18px; text-indent: -10px'>" + as_html(frame) + "</div>";
  return lines.join("");
}

QString facts_html(const Recording& recording, StepNumber step, const Colours& colours) {
  const std::vector<ObjectId> objects = recording.objects_in(step);
  QString html = "<table cellspacing=2>";
  for (const auto& [label, value] : call_facts(recording, step)) {
    QString shown = as_html(value);
    for (const ObjectId id : objects) {
      if ((value + ' ').starts_with(recording.name(id) + ' '))
        shown = link_to(QString("object:%1").arg(static_cast<Int64>(id)), qstr(recording.name(id)), colours) +
                as_html(value.substr(recording.name(id).size()));
    }
    html += "<tr><td style='color: " + colours.faint_text.name() + "'>" + as_html(label) + "&nbsp;<td>" + shown;
  }
  return html + "</table>";
}

/// The findings that cite the step, each with all of its stacks. Without any, the step's own stack.
QString findings_html(const Recording& recording, StepNumber step, const Colours& colours) {
  QString html;
  for (const Finding& finding : recording.findings) {
    if (std::ranges::count(finding.cited, step, &CitedCall::step) == 0) continue;
    html += "<p style='color: " + (finding.is_error() ? colours.error_text : colours.text).name() + "'>" +
            (finding.is_error() ? "✖ " : "▲ ") + as_html(finding.message) + "</p>";
    for (const CitedCall& cited : finding.cited)
      html += "<div><b>" + as_html(cited.role) + "</b> in " +
              link_to(QString("step:%1").arg(cited.step), QString("step %1").arg(cited.step), colours) + "</div>" +
              stack_html(recording, cited.step);
  }
  return html.isEmpty() && recording.step_at(step)->stack != FrameId{}
             ? "<div><b>Stack</b></div>" + stack_html(recording, step)
             : html;
}

}  // namespace

CallPanel::CallPanel(Session& session)
    : session_(session),
      lab_(tool_button("Open in the lab",
                       "Make this launch an experiment with its source, arguments and inputs (Ctrl+L).")) {
  title_->setFont(bold_font());
  facts_->setTextFormat(Qt::RichText);
  facts_->setTextInteractionFlags(Qt::TextBrowserInteraction);
  facts_->setAlignment(Qt::AlignTop);
  facts_->setAccessibleName("Call facts");
  for (QLabel* label : {facts_, obstacle_}) label->setFont(small_font());
  auto* details = new QWidget;
  QVBoxLayout* column = panel_layout(details);
  column->setContentsMargins({});
  column->addWidget(obstacle_);
  column->addWidget(new CopyDiagram(session));
  column->addWidget(facts_, 1);
  QVBoxLayout* layout = panel_layout(content());
  layout->addLayout(row_of({title_, lab_}));
  layout->addWidget(scrolling(details), 1);
  content()->setFocusProxy(facts_);
  connect(lab_, &QToolButton::clicked, this, &CallPanel::lab_asked);
  connect(facts_, &QLabel::linkActivated, this, &CallPanel::follow, Qt::QueuedConnection);
  connect(&session, &Session::recording_changed, this, &CallPanel::refresh);
  connect(&session.selection(), &Selection::changed, this, &CallPanel::refresh);
  refresh();
}

void CallPanel::refresh() {
  const Recording* recording = session_.recording().get();
  const StepNumber step = session_.selection().step();
  const bool any = recording != nullptr && recording->step_at(step) != nullptr;
  set_empty_text(any ? "" : "Select a call to see its arguments and its stack.");
  if (!any) return;
  const Colours colours(palette());
  title_->setText(QString("%1  ").arg(step) + qstr(call_name(*recording, step)));
  const bool is_launch = recording->launch_at(step) != nullptr;
  const std::string obstacle = is_launch ? obstacle_to_lab(*recording, step) : "";
  lab_->setVisible(is_launch);
  lab_->setEnabled(obstacle.empty());
  obstacle_->setText(qstr("It cannot open in the lab: " + obstacle + "."));
  obstacle_->setVisible(!obstacle.empty());
  facts_->setText(facts_html(*recording, step, colours) + findings_html(*session_.recording(), step, colours));
}

void CallPanel::follow(const QString& link) {
  const Int64 number = link.section(':', 1).toLongLong();
  if (link.startsWith("step:")) return session_.select_step(static_cast<StepNumber>(number));
  session_.show_object(ObjectId{number});
}

}  // namespace bufscope::ui
