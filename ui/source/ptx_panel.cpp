#include "ui/source/ptx_panel.hpp"

#include <QPlainTextEdit>
#include <QRegularExpression>
#include <QSyntaxHighlighter>

#include "core/trace/ptx_listing.hpp"
#include "ui/common/legend.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/trace/trace_model.hpp"

namespace bufscope::ui {
namespace {

const QColor control_ground(0x56, 0xB4, 0xE9, 90);

class ControlFlow : public QSyntaxHighlighter {
 public:
  using QSyntaxHighlighter::QSyntaxHighlighter;

 protected:
  void highlightBlock(const QString& line) override {
    static const QRegularExpression control(R"(^\s*\K(@|setp|selp|bra\b).*)");
    QTextCharFormat marked;
    marked.setBackground(control_ground);
    marked.setFontWeight(QFont::Bold);
    const QRegularExpressionMatch match = control.match(line);
    if (match.hasMatch())
      setFormat(static_cast<int>(match.capturedStart()), static_cast<int>(match.capturedLength()), marked);
    if (const auto comment = line.indexOf("//"); comment >= 0)
      setFormat(static_cast<int>(comment), static_cast<int>(line.size()), QColor(0x858B94));
  }
};

}  // namespace

PtxPanel::PtxPanel(TraceModel& traces) : traces_(traces), text_(new QPlainTextEdit) {
  name_control(*text_, "PTX listing");
  text_->setReadOnly(true);
  text_->setFont(mono_font());
  text_->setLineWrapMode(QPlainTextEdit::NoWrap);
  text_->setCenterOnScroll(true);
  new ControlFlow(text_->document());
  auto* legend = new Legend;
  legend->set_items(
      {{"sets or uses a predicate, or branches",
        "setp compares into a predicate register. @%p runs an instruction only in the lanes where that is true.",
        control_ground}});
  QVBoxLayout* layout = panel_layout(content());
  layout->addWidget(text_, 1);
  layout->addWidget(legend);
  content()->setFocusProxy(text_);
  connect(&traces, &TraceModel::launch_changed, this, &PtxPanel::refresh);
  refresh();
}

void PtxPanel::refresh() {
  const Trace* trace = traces_.trace();
  setWindowTitle(trace == nullptr ? "PTX" : QString("PTX: step %1").arg(trace->step));
  set_empty_text(trace != nullptr ? "" : "Run on the device sim and select a launch, to see the PTX that it ran.");
  if (trace == nullptr || !traces_.replay()) return job_.cancel();
  job_.start(
      [replay = traces_.replay(), trace](const std::stop_token&) {
        return qstr(ptx_listing(replay->recording().text(trace->ptx), trace->entry));
      },
      [this](const QString& listing) {
        if (listing == text_->toPlainText()) return;
        text_->setPlainText(listing);
        text_->find("@");
        text_->moveCursor(QTextCursor::StartOfLine);
      });
}

}  // namespace bufscope::ui
