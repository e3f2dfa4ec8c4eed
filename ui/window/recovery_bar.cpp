#include "ui/window/recovery_bar.hpp"

#include "ui/pitches/sweep_model.hpp"
#include "ui/session/session.hpp"
#include "ui/source/source_panel.hpp"
#include "ui/window/file_actions.hpp"

namespace bufscope::ui {

RecoveryBar::RecoveryBar(Session& session, SourcePanel& sources, const SweepModel& sweeps, FileActions& files)
    : session_(session), sources_(sources), sweeps_(sweeps), job_(std::make_unique<LatestJob>(this)) {
  QToolButton* restore = tool_button("Restore", "Open that work in place of what is open now.");
  QToolButton* discard = tool_button("Discard", "Delete that work.");
  setLayout(row_of({text_, restore, discard}));
  layout()->setContentsMargins(10, 4, 4, 4);
  setAutoFillBackground(true);
  setBackgroundRole(QPalette::Highlight);
  text_->setForegroundRole(QPalette::HighlightedText);
  connect(restore, &QToolButton::clicked, this, [this, &files] {
    if (!files.replace_document([this] { return offered_->read(); })) return;
    superseded_.push_back(std::move(offered_));
    keep();
    offer_next();
  });
  connect(discard, &QToolButton::clicked, this, [this] {
    offered_->remove();
    offer_next();
  });

  pause_.setSingleShot(true);
  pause_.setInterval(200);
  connect(&pause_, &QTimer::timeout, this, &RecoveryBar::keep);
  const auto soon = [this] {
    if (!pause_.isActive()) pause_.start();
  };
  connect(&session, &Session::state_changed, this, soon);
  connect(&session.history(), &QUndoStack::cleanChanged, this, soon);
  connect(&sources, &SourcePanel::edited, this, soon);
  connect(&sweeps, &SweepModel::written, this, soon);
  // Writing while it runs would disturb a CPU device's times.
  connect(&sweeps, &SweepModel::changed, this, [this, soon] {
    if (!sweeps_.running() && sweeps_.unsaved()) soon();
  });
  offer_next();
}

void RecoveryBar::keep() {
  if (!job_) return;
  if (job_->busy()) return pause_.start();
  Document document = session_.document();
  document.edited_files = sources_.unsaved_edits();
  document.chosen_device = session_.device_is_chosen() ? session_.device() : "";
  document.unsaved_sweep = sweeps_.unsaved() ? sweeps_.sweep() : nullptr;
  const bool unsaved = document.keeps_edits() &&
                       (!session_.history().isClean() || !document.edited_files.empty() || document.unsaved_sweep);
  job_->start(
      [this, unsaved, document = std::move(document)](const std::stop_token&) {
        try {
          if (unsaved) {
            own_.write(document);
          } else {
            own_.remove();
          }
          return QString();
        } catch (const InputError& error) {
          return QString(error.what());
        }
      },
      [this, covered = superseded_.size()](const QString& failure) {
        if (failure.isEmpty() && covered == superseded_.size()) remove_superseded();
        if (!failure.isEmpty() && !std::exchange(has_warned_, true) && !session_.problem())
          session_.report({"Unsaved work would not survive a crash: " + failure});
      });
}

void RecoveryBar::forget() {
  job_.reset();
  own_.remove();
  remove_superseded();
  hide();
}

void RecoveryBar::remove_superseded() {
  for (const std::unique_ptr<WorkCopy>& copy : std::exchange(superseded_, {})) copy->remove();
}

void RecoveryBar::offer_next() {
  offered_ = WorkCopy::abandoned();
  if (!offered_) return hide();
  text_->setText("bufscope ended with unsaved work on “" + offered_->title() + "”.");
}

}  // namespace bufscope::ui
