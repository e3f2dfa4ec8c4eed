#include "tests/support/lab.hpp"

#include "core/findings/judge.hpp"
#include "core/geometry/scalar_value.hpp"
#include "core/lab/experiment/experiment_file.hpp"
#include "core/lab/runner/runner.hpp"
#include "core/lab/worker/backends.hpp"
#include "core/recording/recorded_elements.hpp"

namespace bufscope::test {

std::string experiment_with(std::string_view steps) { return fmt::format(R"({{"format": 1, "steps": [{}]}})", steps); }

SharedRecording run_steps(ProgramCache& programs, std::string_view steps, const Path& folder,
                          const RunOptions& options) {
  return run_text(programs, experiment_with(steps), folder, options);
}

SharedRecording run_text(ProgramCache& programs, std::string_view experiment, const Path& folder,
                         const RunOptions& options) {
  Recording recording;
  run_experiment(parse_experiment(experiment), {folder}, programs, recording, {}, options);
  return judge(std::move(recording));
}

ProgramCache& opencl() {
  // Never destroyed: at exit the driver may be gone before it.
  static auto* programs = new ProgramCache(*open_device("opencl:0").release());
  return *programs;
}

ProgramCache& simulator() {
  static auto* programs = new ProgramCache(*open_device("sim").release());
  return *programs;
}

Bytes elements_of(const Recording& recording, std::string_view name, StepNumber after) {
  RecordedElements reader(recording, name, after);
  Bytes bytes(reader.layout().row_bytes() * reader.layout().element_extent()[0]);
  reader.read(0, bytes);
  return bytes;
}

std::vector<double> values_of(const Recording& recording, std::string_view name, StepNumber after) {
  const Bytes bytes = elements_of(recording, name, after);
  const Scalar scalar = recording.find_buffer(name)->layout->type.scalar;
  std::vector<double> values;
  for (std::size_t at = 0; at < bytes.size(); at += size_bytes(scalar))
    values.push_back(static_cast<double>(read_scalar(scalar, &bytes[at])));
  return values;
}

std::vector<Int64> counts_of(const Recording& recording, std::string_view name) {
  std::vector<Int64> counts;
  for (const CountChanged& change : recording.find_buffer(name)->counts) counts.push_back(change.count);
  return counts;
}

std::vector<std::string> findings_of(const Recording& recording) {
  std::vector<std::string> found;
  for (const Finding& finding : recording.findings) {
    found.emplace_back(name_of(finding.kind));
    if (finding.allocation != ObjectId{}) found.back() += " " + recording.object(finding.allocation).name;
  }
  return found;
}

std::vector<std::string> errors_of(const Recording& recording) {
  std::vector<std::string> found = findings_of(recording);
  std::erase_if(found,
                [](const std::string& one) { return !is_error(parse_finding_kind(one.substr(0, one.find(' ')))); });
  return found;
}

}  // namespace bufscope::test
