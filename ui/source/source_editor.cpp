#include "ui/source/source_editor.hpp"

#include <Qsci/qscilexercpp.h>

#include <QKeyEvent>
#include <QMessageBox>
#include <QPushButton>
#include <QRegularExpression>
#include <map>

#include "core/lab/experiment/kernel_file.hpp"
#include "core/support/text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace bufscope::ui {
namespace {

constexpr int remark_marker = 1;
// Past the lexer's own styles.
constexpr int error_style = 200;
constexpr int warning_style = 201;
constexpr int note_margin = 2;
constexpr int note_style = 202;

/// Scintilla does not wrap what stands under a line.
QString folded(QString text) {
  static const QRegularExpression long_line(R"((?=[^\n]{57})([^\n]{20,56}) )");
  return text.replace(long_line, "\\1\n");
}

class KernelLexer : public QsciLexerCPP {
 public:
  using QsciLexerCPP::QsciLexerCPP;

  [[nodiscard]] const char* keywords(int set) const override {
    if (set != 2) return QsciLexerCPP::keywords(set);
    return "kernel __kernel global __global local __local constant __constant __private restrict __restrict__ uchar "
           "ushort uint ulong half "
           "size_t float2 float3 float4 int2 int4 uchar4 barrier get_global_id get_local_id get_group_id "
           "get_global_size get_local_size "
           "__global__ __device__ __host__ __shared__ __constant__ __syncthreads __syncwarp threadIdx blockIdx "
           "blockDim gridDim";
  }
};

}  // namespace

SourceEditor::SourceEditor(Path path, const std::string& text) : path_(std::move(path)) {
  name_control(*this, "Source editor");
  setUtf8(true);
  setLexer(new KernelLexer(this));
  // The lexer knows nothing of -D, so it must not grey out what it takes for inactive code.
  SendScintilla(SCI_SETPROPERTY, "lexer.cpp.track.preprocessor", "0");
  setMarginLineNumbers(0, true);
  setMarginWidth(1, 12);
  setMarginType(note_margin, TextMargin);
  markerDefine(Circle, remark_marker);
  setAnnotationDisplay(AnnotationBoxed);
  setExtraDescent(1);  // A remark's box would otherwise cover its underscores.
  setAutoIndent(true);
  setIndentationsUseTabs(text.find("\n\t") != std::string::npos);
  setTabWidth(4);
  setCaretLineVisible(true);
  SendScintilla(SCI_SETCARETLINEVISIBLEALWAYS, 1);
  setWrapMode(WrapWord);
  setWrapIndentMode(WrapIndentIndented);
  connect(this, &QsciScintilla::linesChanged, this, &SourceEditor::fit_line_numbers);
  on_palette_change(*this, [this] { apply_colours(); });
  apply_colours();
  load(text);
}

void SourceEditor::apply_colours() {
  const Colours colours(palette());
  lexer()->setDefaultPaper(colours.background);
  lexer()->setDefaultColor(colours.text);
  lexer()->setDefaultFont(mono_font());
  lexer()->setFont(mono_font());
  lexer()->setPaper(colours.background);
  lexer()->setColor(colours.text);
  using Lexer = QsciLexerCPP;
  const auto paint = [&](std::initializer_list<int> styles, const QColor& colour) {
    for (const int style : styles) lexer()->setColor(colour, style);
  };
  paint({Lexer::Comment, Lexer::CommentLine, Lexer::CommentDoc, Lexer::CommentLineDoc},
        mix(colours.text, colours.background, 0.42));
  paint({Lexer::Keyword}, colours.accent);
  paint({Lexer::KeywordSet2}, mix(colours.predicate_on, colours.text, 0.3));
  paint({Lexer::Number, Lexer::DoubleQuotedString, Lexer::SingleQuotedString}, mix(colours.guess, colours.text, 0.3));
  paint({Lexer::PreProcessor}, mix(colours.differs, colours.text, 0.3));
  for (const auto& [style, tone] : {std::pair(error_style, colours.finding), std::pair(warning_style, colours.guess)}) {
    SendScintilla(SCI_STYLESETFORE, style, colours.text);
    SendScintilla(SCI_STYLESETBACK, style, mix(colours.background, tone, 0.25));
    SendScintilla(SCI_STYLESETSIZE, style, mono_font().pointSize());
  }
  SendScintilla(SCI_STYLESETFORE, note_style, colours.faint_text);
  SendScintilla(SCI_STYLESETBACK, note_style, colours.padding);
  SendScintilla(SCI_STYLESETFONT, note_style, small_font().family().toUtf8().constData());
  SendScintilla(SCI_STYLESETSIZE, note_style, small_font().pointSize());
  setMarginsFont(mono_font());
  setMarginsBackgroundColor(colours.padding);
  setMarginsForegroundColor(colours.faint_text);
  setMarkerBackgroundColor(colours.finding);
  setMarkerForegroundColor(colours.finding);
  setCaretForegroundColor(colours.text);
  setCaretLineBackgroundColor(mix(colours.background, colours.accent, 0.16));
  setSelectionBackgroundColor(mix(colours.background, colours.accent, 0.4));
  setSelectionForegroundColor(colours.text);
}

void SourceEditor::fit_line_numbers() { setMarginWidth(0, QString::number(10 * std::max(lines(), 10))); }

void SourceEditor::load(const std::string& text) {
  on_disk_ = text;
  const std::string_view body = without_byte_order_mark(text);
  int line = 0;
  int column = 0;
  getCursorPosition(&line, &column);
  const int top = firstVisibleLine();
  SendScintilla(SCI_CLEARALL);
  SendScintilla(SCI_APPENDTEXT, body.size(), body.data());
  SendScintilla(SCI_EMPTYUNDOBUFFER);
  setModified(false);
  setEolMode(text.find("\r\n") == std::string::npos ? EolUnix : EolWindows);
  fit_line_numbers();
  set_remarks(std::exchange(remarks_, {}));
  setCursorPosition(line, column);
  setFirstVisibleLine(top);
}

std::string SourceEditor::bytes() const {
  return std::string(on_disk_.starts_with(byte_order_mark) ? byte_order_mark : "")
      .append(static_cast<const char*>(SendScintillaPtrResult(SCI_GETCHARACTERPOINTER)), length());
}

void SourceEditor::follow_disk(const std::string& text) {
  if (text != on_disk_ && !isModified()) load(text);
}

void SourceEditor::edit_to(std::string_view text) {
  text = without_byte_order_mark(text);
  SendScintilla(SCI_TARGETWHOLEDOCUMENT);
  SendScintilla(SCI_REPLACETARGET, text.size(), text.data());
}

bool SourceEditor::save() {
  if (std::filesystem::exists(path_) && read_text(path_, max_source_bytes) != on_disk_) {
    QMessageBox box(QMessageBox::Question, "Changed on disk",
                    qstr(path_.filename().string()) + " was changed by another program while you edited it here.",
                    QMessageBox::Cancel, this);
    box.setTextFormat(Qt::PlainText);
    const QPushButton* overwrite = box.addButton("&Overwrite it", QMessageBox::AcceptRole);
    const QPushButton* reload = box.addButton("&Drop my edits", QMessageBox::DestructiveRole);
    box.setDefaultButton(QMessageBox::Cancel);
    box.exec();
    if (box.clickedButton() == reload) load(read_text(path_, max_source_bytes));
    if (box.clickedButton() != overwrite) return box.clickedButton() == reload;
  }
  save_text(path_, bytes());
  on_disk_ = bytes();
  setModified(false);
  return true;
}

void SourceEditor::set_remarks(const std::vector<Remark>& remarks) {
  if (std::exchange(remarks_, remarks) == remarks) return;
  clearAnnotations();
  markerDeleteAll(remark_marker);
  std::map<int, Remark> by_line;
  for (const Remark& remark : remarks) {
    const auto [entry, is_new] = by_line.try_emplace(std::clamp(remark.line, 1, lines()) - 1, remark);
    if (!is_new)
      entry->second = {0, entry->second.text + '\n' + remark.text, entry->second.is_error || remark.is_error};
  }
  for (const auto& [line, remark] : by_line) {
    annotate(line, folded(remark.text), remark.is_error ? error_style : warning_style);
    if (remark.is_error) markerAdd(line, remark_marker);
  }
}

void SourceEditor::set_margin_notes(const std::map<int, QString>& notes) {
  clearMarginText();
  int width = 0;
  for (const auto& [line, note] : notes) {
    setMarginText(line - 1, " " + note, note_style);
    width = std::max(width, static_cast<int>(SendScintilla(SCI_TEXTWIDTH, note_style, note.toUtf8().constData())) + 10);
  }
  setMarginWidth(note_margin, width);
}

void SourceEditor::go_to_line(int line) {
  setCursorPosition(line - 1, 0);
  SendScintilla(SCI_ENSUREVISIBLE, lines() - 1);  // That wraps all lines now, which the next call counts.
  setFirstVisibleLine(static_cast<int>(SendScintilla(SCI_VISIBLEFROMDOCLINE, std::max(line - 4, 0))));
}

void SourceEditor::show_lines(int first, int last) {
  const auto place_of = [&](int line) {
    return static_cast<int>(SendScintilla(SCI_VISIBLEFROMDOCLINE, std::clamp(line - 1, 0, lines())));
  };
  const int spare = static_cast<int>(SendScintilla(SCI_LINESONSCREEN)) - (place_of(last + 1) - place_of(first));
  if (spare >= 0) setFirstVisibleLine(std::max(place_of(first) - spare / 2, 0));
}

bool SourceEditor::event(QEvent* event) {
  // Scintilla would claim Esc, which cancels a run.
  if (event->type() == QEvent::ShortcutOverride && static_cast<QKeyEvent*>(event)->key() == Qt::Key_Escape)
    return false;
  return QsciScintilla::event(event);
}

bool SourceEditor::focusNextPrevChild(bool next) {
  return (passing_through_ || isReadOnly()) && QWidget::focusNextPrevChild(next);  // NOLINT(*-parent-virtual-call)
}

void SourceEditor::focusInEvent(QFocusEvent* event) {
  const bool comes_back = event->reason() == Qt::ActiveWindowFocusReason || event->reason() == Qt::PopupFocusReason;
  if (!comes_back) passing_through_ = true;
  QsciScintilla::focusInEvent(event);
}

void SourceEditor::keyPressEvent(QKeyEvent* event) {
  if (event->key() != Qt::Key_Shift) passing_through_ = false;
  QsciScintilla::keyPressEvent(event);
}

void SourceEditor::mousePressEvent(QMouseEvent* event) {
  passing_through_ = false;
  QsciScintilla::mousePressEvent(event);
}

}  // namespace bufscope::ui
