#include "ui/session/answer.hpp"

#include <fmt/format.h>

#include "core/findings/call_text.hpp"
#include "core/findings/headlines.hpp"
#include "core/report/report.hpp"
#include "ui/common/widgets.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {
namespace {

using Tone = Answer::Tone;

constexpr const char* what_to_drop = "Or drop a file here: a .cu, .cl or .py file, a picture, or a raw dump.";

QString what_to_try() { return QString("Try selecting a step and changing its pitch. ") + what_to_drop; }

Answer describe_dump(const Dump& dump) {
  const Layout& first = dump.geometry.planes.front().layout;
  const std::string kind =
      dump.request.format != nullptr ? std::string(dump.request.format->names.front()) : name_of(first.type);
  const std::string padding = first.row_padding_bytes() == 0
                                  ? "no padding"
                                  : fmt::format("{} B of padding after each row", first.row_padding_bytes());
  return {dump.in_doubt ? Tone::doubtful : Tone::plain, dump.in_doubt ? "?" : "",
          qstr(fmt::format("{} of {} {}, at a pitch of {} B: {}.", counted(dump.geometry.frames, "frame"),
                           describe(dump.geometry.picture), kind, first.pitch_bytes, padding)),
          qstr(dump.basis) +
              (dump.raw ? " If the picture is sheared, change the pitch with Ctrl+Left and Ctrl+Right." : "")};
}

Answer describe_silence(Session& session) {
  const SharedRecording& recording = session.recording();
  if (session.checks().busy()) return {Tone::plain, {}, "Checking…", "It is built, and then runs on the simulator."};
  if (session.is_program() && recording->steps.empty())
    return {Tone::plain,
            {},
            session.document().trusted ? "It did not run." : "Press Run (F5) to check this program.",
            session.document().trusted ? "Output says why."
                                       : "Its kernels run on the simulator, and its host code on this machine."};
  if (session.can_edit() && session.experiment().steps.empty() && session.trial().isEmpty())
    return {Tone::plain, {}, "There are no steps yet.", QString("Start with + Buffer. ") + what_to_drop};
  if (!recording)
    return {Tone::plain,
            {},
            session.runs().busy() ? "Working…" : "Press Run (F5) to run the steps.",
            session.trial().isEmpty() ? what_to_try() : session.trial()};
  if (session.last_step() == 0) return {Tone::plain, {}, "Nothing has run.", what_to_try()};
  const bool is_a_first_look =
      session.can_edit() && first_own_source(session.experiment()) == nullptr && !session.document().lesson;
  const std::string ending = recording->program ? describe_ending(*recording->program) + ' ' : "";
  const bool failed = recording->program && recording->program->status != 0;
  return {failed ? Tone::doubtful : Tone::fine, failed ? "▲" : "✔",
          failed ? "No findings, but the program failed." : "No findings.",
          !session.trial().isEmpty() ? session.trial()
          : is_a_first_look          ? what_to_try()
                                     : qstr(ending + describe_limits(*recording))};
}

Answer describe_finding(const Recording& recording, const Finding& finding) {
  const std::string headline = headline_of(recording, finding);
  const std::string more = headline.find(finding.message) == std::string::npos ? finding.message : "";
  const char* sign = finding.is_error() ? "✖" : finding.question.empty() ? "▲" : "?";
  return {finding.is_error() ? Tone::wrong : Tone::doubtful,
          QString("%1 %2 of %3")
              .arg(sign)
              .arg(&finding - recording.findings.data() + 1)
              .arg(std::ssize(recording.findings)),
          (finding.is_consequence ? "As a result, " : "") + qstr(headline),
          qstr(finding.hint.empty() ? more : finding.hint)};
}

}  // namespace

Answer answer_of(Session& session, const Finding* finding) {
  if (session.document().dump) return describe_dump(*session.document().dump);
  return finding == nullptr ? describe_silence(session) : describe_finding(*session.recording(), *finding);
}

QString why_no_contents(Session& session, bool has_layout) {
  if (session.is_program() && session.last_step() == 0) return "After a check, the program's buffers show here.";
  if (!session.can_edit()) {
    const RecordedObject* buffer = session.recording()->find_buffer(session.selection().buffer());
    if (!has_layout || buffer == nullptr) return "Select a call or an object that has a buffer, to see it here.";
    if (buffer->snapshots.empty())
      return "This is only the layout. Capture with snapshots to keep the contents at launches.";
    return QString("This is only the layout. Its first snapshot is of the launch in step %1.")
        .arg(buffer->snapshots.front().step + 1);
  }
  if (!has_layout)
    return session.problem() ? "Nothing to show until the problem above is mended."
                             : "No buffer yet. Add one with + Buffer, or drop a picture or a .npy file here.";
  if (session.runs().busy()) return "Running…";
  if (session.problem()) return "This is only the layout; see the message above.";
  if (!session.recording_is_current()) return "This is the layout. Run (F5) to see the contents.";
  return qstr(session.selection().buffer()) + " is not allocated yet at this point.";
}

}  // namespace bufscope::ui
