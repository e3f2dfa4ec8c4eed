#include "ui/pitches/program_pitches.hpp"

#include <fmt/format.h>

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QLineEdit>

#include "core/findings/headlines.hpp"
#include "core/findings/judge.hpp"
#include "core/programs/program_sources.hpp"
#include "core/report/pitch_runs.hpp"
#include "core/report/verdict.hpp"
#include "ui/common/legend.hpp"
#include "ui/common/theme.hpp"
#include "ui/memory/memory_view.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {
namespace {

constexpr const char* invitation =
    "Does the program work at any pitch that cudaMallocPitch may return? Press Compare to run it once at each.";

/// The buffer of the first error, or else the first pitched one as it is at the end.
LoadedScene picture_of(const SharedRecording& recording, const std::stop_token& stop) {
  const Finding* first = recording->has_errors() ? &recording->findings.front() : nullptr;
  if (first != nullptr && first->marks_bytes())
    return LoadedScene::load({recording, first->allocation, first->step}, stop);
  const RecordedObject* buffer = first_pitched_buffer(*recording);
  return buffer == nullptr ? LoadedScene() : LoadedScene::load({recording, buffer->id, last_step}, stop);
}

QString verdict_on(const Recording& recording) {
  if (recording.has_errors()) return "✖ " + qstr(headline_of(recording, recording.findings.front()));
  if (!recording.program->finished && !recording.program->notes.empty()) return qstr(recording.program->notes.back());
  return recording.program->status == 0 ? "✔ No error."
                                        : QString("✖ It ended with status %1.").arg(recording.program->status);
}

}  // namespace

ProgramPitches::ProgramPitches(Session& session)
    : session_(session),
      list_(text_field("Pitches", "With commas between them: native, tight, pad:N, align:N, or a number of bytes.")),
      start_(tool_button("Compare", "Build the program, and check it at each pitch (F6).")),
      legend_(new Legend) {
  setObjectName("program pitches");
  list_->setText("native, pad:64, align:4096");
  sentence_->setFont(bold_font());
  sentence_->setText(invitation);
  auto* cards = new QWidget;
  cards->setLayout(cards_);
  QVBoxLayout* layout = panel_layout(this);
  layout->addLayout(row_of({start_, new QLabel("at the pitches"), list_}));
  layout->addWidget(sentence_);
  layout->addWidget(scrolling(cards), 1);
  layout->addWidget(legend_);
  process_.setStandardInputFile(QProcess::nullDevice());
  connect(list_, &QLineEdit::returnPressed, this, &ProgramPitches::start);
  connect(start_, &QToolButton::clicked, this, [this] {
    if (busy()) return cancel();
    start();
  });
  connect(&process_, &QProcess::finished, this, &ProgramPitches::finish);
  connect(&process_, &QProcess::stateChanged, this, [this] { start_->setText(busy() ? "Cancel" : "Compare"); });
  connect(&session, &Session::opened, this, [this] {
    forget();
    display({});
    sentence_->setText(invitation);
  });
}

void ProgramPitches::forget() {
  results_.reset();
  job_.cancel();
  process_.kill();
  process_.waitForFinished();
}

void ProgramPitches::cancel() {
  if (busy()) sentence_->setText("It was cancelled.");
  forget();
}

void ProgramPitches::start() {
  forget();
  emit session_.about_to_run();
  results_ = std::make_shared<TemporaryFolder>();
  sentence_->setText("Checking…");
  process_.setStandardErrorFile(QProcess::nullDevice());
  session_.checks().start_check(process_,
                                {"--json", "--pitch", list_->text(), "--each-output", qstr(results_->path().string())});
}

void ProgramPitches::finish() {
  const QJsonObject report = QJsonDocument::fromJson(process_.readAllStandardOutput()).object();
  if (!results_) return;
  const QJsonArray pitches = report["pitches"].toArray();
  if (pitches.isEmpty()) {
    display({});
    return sentence_->setText(report["error"]
                                  .toString(process_.exitCode() > 1
                                                ? "It could not be checked. Run it in Debug to see why."
                                                : "Give two pitches or more.")
                                  .left(600));
  }
  sentence_->setText(report["summary"].toString());
  job_.start(
      [pitches, results = results_](const std::stop_token& stop) {
        std::vector<Run> runs;
        for (const auto& entry : pitches) {
          const QJsonObject one = entry.toObject();
          const SharedRecording recording =
              open_recording(results->path() / fmt::format("pitch-{}.bufscope", runs.size() + 1));
          const QString difference = one["output_difference"].toString();
          const QString output = runs.empty()           ? ""
                                 : difference.isEmpty() ? " The output is the same."
                                                        : " In the output, " + difference + '.';
          runs.push_back({one["setting"].toString() +
                              (one["pitch"].isNull() ? "" : QString(": %1 B").arg(one["pitch"].toInteger())),
                          verdict_on(*recording), qstr(counted(one["sectors"].toInteger(), "sector")) + '.' + output,
                          recording, picture_of(recording, stop)});
        }
        return runs;
      },
      [this](const std::vector<Run>& runs) { display(runs); });
}

QWidget* ProgramPitches::card_of(const Run& run) {
  auto* card = new QWidget;
  card->setMinimumWidth(260);
  QLabel* title = text_label("run title");
  QLabel* verdict = text_label("run verdict");
  title->setFont(bold_font());
  title->setText(run.title);
  verdict->setText(run.verdict + '\n' + run.figures);
  verdict->setAlignment(Qt::AlignTop);
  verdict->setFixedHeight(5 * fontMetrics().lineSpacing());
  QToolButton* debug = tool_button("Debug this run", "Show its findings, source and calls.");
  connect(debug, &QToolButton::clicked, this, [this, recording = run.recording] { emit run_chosen(recording); });
  auto* view = new MemoryView;
  MemoryStyle style = MemoryStyle().show(Overlay::values).show(Overlay::findings);
  style.range = run.picture.histogram.range;
  const BufferScene* scene = run.picture.scene.get();
  view->display(scene == nullptr ? std::nullopt : std::optional(Shape{scene->layout(), scene->footprint()}),
                run.picture, style, scene == nullptr ? "No pitched buffer was used." : "");
  if (scene != nullptr)
    title->setText(qstr(run.recording->object(scene->key().allocation).called()) + " at " + run.title);
  QVBoxLayout* layout = panel_layout(card);
  layout->addWidget(title);
  layout->addWidget(verdict);
  layout->addWidget(view, 1);
  layout->addWidget(debug);
  return card;
}

void ProgramPitches::display(const std::vector<Run>& runs) {
  qDeleteAll(cards_->parentWidget()->findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
  std::uint32_t flags = 0;
  for (const Run& run : runs) {
    cards_->addWidget(card_of(run), 1);
    flags |= run.picture.flags();
  }
  legend_->set_items(runs.empty() ? std::vector<LegendItem>()
                                  : memory_legend(MemoryStyle().show(Overlay::values).show(Overlay::findings),
                                                  Colours(palette()), flags, 0, false));
}

}  // namespace bufscope::ui
