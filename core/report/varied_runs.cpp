#include "core/report/varied_runs.hpp"

#include <map>

#include "core/recording/row_json.hpp"
#include "core/report/report.hpp"

namespace bufscope {

std::vector<VariedRun> run_varied(WorkerClient& worker, RunRequest request, const Variation& variation,
                                  const std::function<void(const VariedRun&)>& done) {
  std::vector<VariedRun> runs;
  request.options.samples = 0;
  for (const Int64 value : variation.values()) {
    VariedRun& run = runs.emplace_back(VariedRun{value});
    try {
      request.experiment = variation.at(value);
      const SharedRecording recording = worker.run(request);
      request.options.same_sources = true;
      run.allowed = recording->allowed_findings.size();
      run.not_checked = not_checked(*recording);
      for (const Finding& finding : recording->findings) {
        run.findings.push_back({finding.kind,
                                finding.allocation == ObjectId{} ? "" : recording->object(finding.allocation).name,
                                finding.bytes, finding.message, finding.hint, finding.is_error()});
      }
    } catch (const InputError& error) {
      if (error.field == "source") throw;
      run.refusal = error.what();
    }
    done(run);
  }
  if (std::ranges::none_of(runs, [](const VariedRun& run) { return run.refusal.empty(); }))
    refuse("no value can run. At {} {}: {}", variation.name(), runs.front().value, runs.front().refusal);
  return runs;
}

std::string varied_text(const Variation& variation, const std::vector<VariedRun>& runs) {
  struct Group {
    std::vector<Int64> values;
    std::string example;
  };
  std::map<std::string, Group> groups;
  const auto add = [&](const std::string& title, Int64 value, const std::string& example) {
    Group& group = groups[title];
    if (group.values.empty() && !example.empty()) group.example = fmt::format("  At {}: {}\n", value, example);
    if (group.values.empty() || group.values.back() != value) group.values.push_back(value);
  };
  for (const VariedRun& run : runs) {
    if (run.findings.empty()) add(run.refusal.empty() ? "no findings" : "cannot run", run.value, run.refusal);
    for (const VariedRun::Found& found : run.findings) {
      add(fmt::format("{} {}{}{}", found.is_error ? "error" : "warning", name_of(found.kind),
                      found.buffer.empty() ? "" : " in ", found.buffer),
          run.value, found.message + (found.hint.empty() ? "" : "\n  " + found.hint));
    }
  }
  std::string text;
  for (const auto& [title, group] : groups) {
    text +=
        fmt::format("{}, at {} {} ({} of {})\n{}", title, variation.name(),
                    describe_values(group.values, variation.values()), group.values.size(), runs.size(), group.example);
  }
  const auto ran = std::ranges::find(runs, "", &VariedRun::refusal);
  return ran == runs.end() ? text : text + fmt::format("Not checked: {}.\n", join(ran->not_checked, "; "));
}

std::string varied_json(const Variation& variation, const std::vector<VariedRun>& runs) {
  OrderedJson json{{"format", 1}, {"vary", variation.name()}, {"with_findings", OrderedJson::array()}};
  for (const VariedRun& run : runs) {
    OrderedJson entry{{"value", run.value}, {"findings", OrderedJson::array()}};
    for (const VariedRun::Found& found : run.findings) {
      entry["findings"].push_back({{"kind", name_of(found.kind)},
                                   {"severity", found.is_error ? "error" : "warning"},
                                   {"buffer", found.buffer},
                                   {"bytes", found.bytes},
                                   {"message", found.message},
                                   {"hint", found.hint}});
    }
    if (!run.refusal.empty()) entry["error"] = run.refusal;
    if (run.refusal.empty()) entry.update({{"allowed", run.allowed}, {"not_checked", run.not_checked}});
    if (!run.findings.empty()) json["with_findings"].push_back(run.value);
    json["runs"].push_back(entry);
  }
  return json_text(json, 2) + '\n';
}

}  // namespace bufscope
