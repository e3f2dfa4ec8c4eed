#include "ui/steps/step_cards.hpp"

#include "core/arrays/median.hpp"
#include "core/report/report.hpp"
#include "ui/common/widgets.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {
namespace {

constexpr int max_characters = 64;

class Describer {
 public:
  Describer(const Session& session, StepNumber number)
      : session_(session),
        recording_(session.recording_is_current() ? session.recording().get() : nullptr),
        number_(number) {}

  std::string operator()(const AllocateStep& step) const {
    const RecordedObject* recorded = recording_ == nullptr ? nullptr : recording_->find_buffer(step.name);
    const PlannedBuffer* planned = session_.planned(step.name);
    if (recorded != nullptr) return describe(*recorded->layout);
    return planned == nullptr ? "" : describe(planned->layout);
  }

  std::string operator()(const ViewStep& step) const {
    const PlannedBuffer* planned = session_.planned(step.name);
    return planned == nullptr ? ""
                              : fmt::format("{} of {}, at ({}, {}{})", describe(planned->layout.extent), step.of,
                                            step.x, step.y, step.z > 0 ? fmt::format(", {}", step.z) : "");
  }

  std::string operator()(const LaunchStep& step) const {
    std::string text = join(step.args);
    if (qstr(text).size() > max_characters) text = qstr(text).left(max_characters).toStdString() + "…";
    if (const QString predicate = qstr(describe(step.predicate)).simplified(); !predicate.isEmpty()) {
      text += " where " +
              (predicate.size() > max_characters ? predicate.left(max_characters) + "…" : predicate).toStdString();
    }
    if (recording_ == nullptr || recording_->launch_at(number_) == nullptr) return text;
    const Tiling* tiling = recording_->tiling_at(number_);
    text += tiling != nullptr && tiling->built_in()
                ? fmt::format("\n{} active", format_share(tiling->active, tiling->extent.size()))
                : "\n" + Path(step.source).filename().string();
    const Timing* timing = recording_->timing_at(number_);
    return timing == nullptr ? text : text + " · " + format_duration(median_interval(timing->samples_ms).median);
  }

  std::string operator()(const CopyStep& step) const {
    const auto planned = session_.plan().copies.find(number_);
    if (planned == session_.plan().copies.end()) return "";
    const Layout& bytes = planned->second.from.bytes;
    const Int64 slices = planned->second.from.slices;
    return fmt::format("{} B × {}{} from {}", bytes.width(), counted(bytes.height(), "row"),
                       slices > 1 ? " × " + counted(slices, "slice") : "", step.from);
  }

  std::string operator()(const CompareStep& step) const {
    if (recording_ != nullptr) {
      const auto found = std::ranges::find(recording_->comparisons, number_, &Comparison::step);
      if (found != recording_->comparisons.end()) return describe(*found);
    }
    return "with " + describe(step.with);
  }

  template <class Counting>
  std::string operator()(const Counting& step) const {
    const RecordedObject* object = recording_ == nullptr ? nullptr : recording_->find_buffer(step.name);
    return object == nullptr
               ? ""
               : fmt::format("references: {} → {}", object->count_after(number_ - 1), object->count_after(number_));
  }

 private:
  const Session& session_;
  const Recording* recording_;
  StepNumber number_;
};

}  // namespace

std::vector<Card> step_cards(const Session& session) {
  std::vector<Card> cards;
  for (const Step& step : session.experiment().steps) {
    const auto number = static_cast<StepNumber>(cards.size()) + 1;
    cards.push_back(
        {qstr(fmt::format("{}  {}", number, title_of(step))), qstr(std::visit(Describer(session, number), step))});
    if (has_guesses(step)) cards.back().title += qstr(fmt::format("  ({}\u00A0guessed)", guesses_in(step)->size()));
  }
  const auto flag = [&](StepNumber number, const QString& what, const QString& tip, bool error) {
    if (number < 1 || number > std::ssize(cards)) return;
    Card& card = cards[number - 1];
    if (!card.title.contains(what)) card.title += (error ? "  ✖\u00A0" : "  ▲\u00A0") + what;
    card.tip += (card.tip.isEmpty() ? "" : "\n") + tip;
    card.alarming = card.alarming || error;
  };
  if (session.problem()) flag(session.problem()->step, "cannot run", session.problem()->message, true);
  if (session.recording_is_current()) {
    for (const Finding& finding : session.recording()->findings)
      flag(finding.step, qstr(name_of(finding.kind)), qstr(finding.message), finding.is_error());
  }
  return cards;
}

}  // namespace bufscope::ui
