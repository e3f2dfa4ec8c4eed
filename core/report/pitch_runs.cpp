#include "core/report/pitch_runs.hpp"

#include <fmt/format.h>

#include <sstream>

#include "core/report/report.hpp"
#include "core/report/verdict.hpp"
#include "core/support/json.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

Int64 errors_in(const Recording& recording) { return std::ranges::count_if(recording.findings, &Finding::is_error); }

}  // namespace

bool is_wrong(const PitchRun& run) {
  return run.result.lacked.empty() &&
         (run.result.recording->has_errors() || run.result.recording->program->status != 0);
}

std::vector<PitchPolicy> parse_pitches(const std::string& list) {
  std::vector<PitchPolicy> pitches;
  for (const std::string& item : split(list, ",")) pitches.push_back(parse_pitch_policy(item));
  if (pitches.empty() || pitches.size() > max_checked_pitches)
    refuse("{} pitches are given. Give 1 to {}, as in native,pad:64,align:4096", pitches.size(), max_checked_pitches);
  return pitches;
}

const RecordedObject* first_pitched_buffer(const Recording& recording) {
  const auto found = std::ranges::find_if(recording.objects, [&](const RecordedObject& object) {
    const RecordedStep* call = recording.step_at(object.made);
    const std::string_view function = call == nullptr ? "" : recording.text(call->function);
    return object.layout && (function.ends_with("Pitch") || function == "cudaMalloc3D");
  });
  return found == recording.objects.end() ? nullptr : &*found;
}

std::string output_difference(const std::vector<PitchRun>& runs, std::size_t index) {
  constexpr std::size_t most_quoted = 60;
  if (runs[index].result.output == runs.front().result.output) return {};
  std::istringstream own(runs[index].result.output);
  std::istringstream first(runs.front().result.output);
  for (int number = 1;; ++number) {
    std::string line;
    std::string other;
    const bool goes_on = static_cast<bool>(std::getline(own, line));
    std::getline(first, other);
    if (line != other || !goes_on)
      return fmt::format("line {} is “{}”, not “{}”", number, line.substr(0, most_quoted),
                         other.substr(0, most_quoted));
  }
}

std::string pitch_summary(const std::vector<PitchRun>& runs) {
  std::vector<std::string> wrong;
  std::vector<std::string> right;
  std::vector<std::string> differing;
  std::vector<std::string> unchecked;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const bool is_checked = runs[i].result.lacked.empty();
    (!is_checked ? unchecked : is_wrong(runs[i]) ? wrong : right).push_back(name_of(runs[i].setting));
    if (is_checked && !output_difference(runs, i).empty()) differing.push_back(name_of(runs[i].setting));
  }
  std::string rest = fmt::format("It could not be checked at {}.", join(unchecked));
  if (!unchecked.empty() && (wrong.empty() || right.empty())) return rest;
  if (!wrong.empty() && !right.empty())
    return fmt::format("It depends on the pitch: it works at {}, and fails at {}.{}", join(right), join(wrong),
                       unchecked.empty() ? "" : ' ' + rest);
  if (first_pitched_buffer(*runs.front().result.recording) == nullptr)
    return "The program makes no pitched allocation, so the pitch changes nothing.";
  if (right.empty()) return "It fails at every pitch.";
  if (differing.empty()) return "It works at every pitch, with the same output.";
  return fmt::format("No pitch gives an error, but the output differs at {}.", join(differing));
}

std::string pitch_runs_text(const std::vector<PitchRun>& runs) {
  const auto row = [](const auto&... cells) { return fmt::format("{:<12} {:<9} {:<7} {:<9} {:<10} {}\n", cells...); };
  std::string text = row("setting", "pitch", "errors", "warnings", "sectors", "output");
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const Recording& recording = *runs[i].result.recording;
    const RecordedObject* buffer = first_pitched_buffer(recording);
    const std::string difference = output_difference(runs, i);
    text += row(name_of(runs[i].setting), buffer == nullptr ? "none" : fmt::format("{} B", buffer->layout->pitch_bytes),
                errors_in(recording), std::ssize(recording.findings) - errors_in(recording),
                total_of(recording, &Trace::global).cost,
                !runs[i].result.lacked.empty() ? "not checked"
                : i == 0                       ? "as above"
                : difference.empty()           ? "the same"
                                               : difference);
  }
  return text + pitch_summary(runs) + '\n';
}

std::string pitch_runs_json(const std::vector<PitchRun>& runs, std::size_t shown) {
  OrderedJson json = OrderedJson::parse(report_json(*runs[shown].result.recording));
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const Recording& recording = *runs[i].result.recording;
    const RecordedObject* buffer = first_pitched_buffer(recording);
    json["pitches"].push_back({{"setting", name_of(runs[i].setting)},
                               {"pitch", buffer == nullptr ? OrderedJson() : OrderedJson(buffer->layout->pitch_bytes)},
                               {"status", recording.program->status},
                               {"errors", errors_in(recording)},
                               {"sectors", total_of(recording, &Trace::global).cost},
                               {"output_difference", output_difference(runs, i)},
                               {"findings", OrderedJson::parse(report_json(recording))["findings"]}});
  }
  json["summary"] = pitch_summary(runs);
  return json_text(json, 2) + '\n';
}

}  // namespace bufscope
