#include "app/cli_options.hpp"

#include <cmath>
#include <iostream>

#include "core/arrays/array_file.hpp"
#include "core/findings/judge.hpp"
#include "core/lab/experiment/kernel_file.hpp"
#include "core/programs/layouts.hpp"

namespace bufscope {

double amount_of(std::string_view option, const std::string& text, std::string_view unit, bool or_zero) {
  const auto amount = static_cast<double>(parse_number(text).value_or(-1));
  if (!std::isfinite(amount) || amount < 0 || (amount == 0 && !or_zero))
    refuse("{} {} is not a number{} {}, such as 2.5", option, text, unit, or_zero ? "from 0 up" : "above 0");
  return amount;
}

Int64 budget_of(const Options& options) {
  return static_cast<Int64>(std::min(amount_of("--budget", options.capture.budget_mib, " of MiB"), 1e9) * (1 << 20));
}

std::vector<Allowance> allowances_of(const Options& options) {
  std::vector<Allowance> allowances;
  for (const std::string& text : options.check.allow) {
    const std::size_t colon = text.find(':');
    const FindingKind kind = in_field("--allow", [&] { return parse_finding_kind(trimmed(text.substr(0, colon))); });
    allowances.push_back({0, kind, colon == std::string::npos ? "" : std::string(trimmed(text.substr(colon + 1)))});
  }
  return allowances;
}

PassRules rules_of(const Options& options) {
  PassRules rules;
  for (const std::string& name : options.check.fail_on)
    rules.failing_warnings.push_back(in_field("--fail-on", [&] { return parse_finding_kind(trimmed(name)); }));
  const auto limit = [](const char* option, const std::string& text) -> std::optional<double> {
    if (text.empty()) return std::nullopt;
    const double factor = amount_of(option, text, "");
    if (factor < 1) refuse("{} {} could never be met. It is a multiple of the ideal, such as 1.25", option, text);
    return factor;
  };
  rules.max_sectors = limit("--max-sectors", options.check.max_sectors);
  rules.max_wavefronts = limit("--max-wavefronts", options.check.max_wavefronts);
  return rules;
}

void check_ci_outputs(const Options& options, const std::vector<Path>& inputs) {
  std::vector<std::string> outputs{options.output};
  for (const auto& [option, path] :
       {std::pair("--junit", options.check.junit), {"--sarif", options.check.sarif}, {"--csv", options.csv}}) {
    if (path.empty()) continue;
    check_output(path, inputs, option);
    if (std::ranges::any_of(outputs, [&, &path = path](const std::string& other) { return same_file(path, other); }))
      refuse("{} names {}, as another option does", option, path);
    outputs.push_back(path);
  }
}

void save_ci_outputs(const Options& options, const std::vector<TestCase>& cases) {
  if (!options.check.junit.empty()) save_text(options.check.junit, junit_xml(cases));
  if (!options.check.sarif.empty()) save_text(options.check.sarif, sarif_json(cases));
}

SharedRecording with_allowances(SharedRecording recording, const Options& options) {
  if (options.check.allow.empty()) return recording;
  Recording allowing = *recording;
  for (const Allowance& allowance : allowances_of(options)) allowing.add(allowance);
  return judge(std::move(allowing));
}

std::vector<Path> inputs_of(const Options& options, const LoadedExperiment& loaded) {
  std::vector<Path> files = files_read_by(loaded.experiment, loaded.inputs);
  files.insert(files.end(), {options.file, options.previous});
  return files;
}

SharedRecording open_recording(const Options& options) {
  SharedRecording recording = open_recording(options.file);
  for (const std::string& item : options.capture.layouts) {
    const std::size_t equals = item.find('=');
    if (equals == std::string::npos)
      refuse("--layout {} is not BUFFER=LAYOUT, such as buffer1=640x480,f32,pitch2560", item);
    recording =
        in_field("--layout", [&] { return with_layout(*recording, item.substr(0, equals), item.substr(equals + 1)); });
  }
  return recording;
}

void export_with_note(ArrayFile& array, ExportFormat format, const Options& options) {
  const auto pitch =
      options.export_pitch.empty() ? std::nullopt : std::optional(parse_pitch_policy(options.export_pitch));
  if (const std::string note = export_array(array, options.output, format, pitch); !note.empty())
    std::cerr << "bufscope-cli: note: " << note << '\n';
}

void check_recording_output(const Options& options, const LoadedExperiment& loaded) {
  if (!options.output.empty()) check_output(options.output, inputs_of(options, loaded));
  if (is_array_file(options.output))
    refuse("-o saves a recording, not {}. `export` then writes a buffer from it", options.output);
}

}  // namespace bufscope
