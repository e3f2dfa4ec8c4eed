#include "ui/findings/findings_panel.hpp"

#include <set>

#include "core/findings/call_text.hpp"
#include "core/report/calls_text.hpp"
#include "core/report/report.hpp"
#include "core/support/text.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {

FindingsPanel::FindingsPanel(Session& session) : session_(session) {
  panel_layout(content())->addWidget(list_);
  content()->setFocusProxy(list_);
  connect(&session, &Session::recording_changed, this, &FindingsPanel::refresh);
  connect(list_, &CardList::chosen, this, [this](int row) {
    if (row < std::ssize(session_.recording()->findings)) session_.show_finding(row);
  });
  connect(&session.selection(), &Selection::finding_chosen, this,
          [this] { list_->set_current(session_.selection().finding()); });
  refresh();
}

void FindingsPanel::refresh() {
  const SharedRecording& recording = session_.recording();
  if (!recording || session_.last_step() == 0)
    return set_empty_text("After a run (F5), stray writes and other faults are listed here.");
  std::vector<Card> cards;
  for (const Finding& finding : recording->findings) {
    const bool error = finding.is_error();
    const std::string when = finding.step > session_.last_step() ? "at the end" : fmt::format("step {}", finding.step);
    cards.push_back(
        {qstr(fmt::format("{} {}",
                          finding.is_consequence      ? "↳ As a result,"
                          : !finding.question.empty() ? "? " + finding.question + " If so:"
                          : error                     ? "✖"
                                                      : "▲",
                          finding.message)),
         qstr(fmt::format("{} · {}{}{}", name_of(finding.kind), when, finding.hint.empty() ? "" : "\n", finding.hint)),
         "Click to see where.", error});
    for (const ObjectId id : finding.kept)
      cards.back().detail += qstr("\n↳ keeps " + describe_object(*recording, id) + " alive");
  }

  for (const std::string& note : notes_on(*recording)) cards.push_back({{}, qstr(note), {}, false, false});

  std::set<std::string> logs;
  for (const Compilation& compiled : recording->compilations) {
    if (!compiled.log.empty() && logs.insert(compiled.log).second)
      cards.push_back({qstr(fmt::format("From {}, for {}:", compiled.compiler,
                                        recording->kernel_of(*recording->launch_at(compiled.step)))),
                       qstr(join(split(compiled.log, "\n"), "\n")),
                       {},
                       false,
                       false});
  }
  const QString all_clear = "✔ No findings.";
  if (recording->findings.empty() && !cards.empty()) cards.insert(cards.begin(), {all_clear, {}, {}, false, false});
  if (!cards.empty()) cards.push_back({{}, qstr(describe_limits(*recording)), {}, false, false});
  const QString guessed = std::ranges::any_of(session_.experiment().steps, has_guesses)
                              ? "Some of the launch is still guessed. Enter your program's values where a form shows ?."
                              : "";
  if (!cards.empty() && !guessed.isEmpty()) cards.push_back({{}, guessed, {}, false, false});
  list_->set_cards(cards);
  list_->set_current(-1);
  if (!cards.empty()) return set_empty_text({});
  set_empty_text(all_clear + "\n\n" + qstr(describe_limits(*recording)) + ' ' + guessed);
}

}  // namespace bufscope::ui
