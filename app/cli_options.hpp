// What the user gave on the command line.
#pragma once

#include <string>
#include <vector>

#include "core/arrays/export.hpp"
#include "core/lab/experiment/experiment_file.hpp"
#include "core/programs/capture_program.hpp"
#include "core/report/ci_formats.hpp"
#include "core/support/text.hpp"
#include "core/sweep/sweeper.hpp"

namespace bufscope {

// What the command line was given, and the checks that several commands make of it.

struct InspectOptions {
  std::string type, format, byte_order, width, height, pitch, offset, rows, plane, frame, region, find, compare,
      compare_pitch, compare_offset, recording;
  std::string matrix = "601";
  std::string tolerance = "0";
  std::vector<std::string> plane_pitches, plane_offsets;
};

struct CaptureOptions {
  std::vector<std::string> command;
  std::vector<std::string> snapshots;
  std::string budget_mib = std::to_string(default_snapshot_budget >> 20);
  std::string logs;
  std::string launch;
  std::vector<std::string> layouts;
};

struct CheckOptions {
  std::vector<std::string> sources;
  std::vector<std::string> after_dashes;  ///< The program's arguments; or without sources, its whole command.
  std::vector<std::string> nvcc_options;
  std::vector<std::string> allow;
  std::vector<std::string> fail_on;
  std::string max_sectors;
  std::string max_wavefronts;
  std::string junit;
  std::string sarif;
  std::string each_output;  ///< A folder for the recording of each pitch.
  bool agrees = false;      ///< To `setup`.
};

struct Options {
  std::string file;
  std::string output;
  std::string device;
  std::string buffer;
  std::string kernel;
  std::string vary;
  std::string previous;
  std::vector<std::string> sources;  ///< In place of an experiment's kernel files.
  std::string experiment;            ///< For `grade`.
  std::string replaced;
  std::vector<std::string> definitions;
  std::vector<std::string> include_folders;
  std::string timeout_s = format_number(default_timeout_s);
  std::string step;
  bool json = false;
  bool html = false;
  bool once = false;
  std::string export_pitch;
  InspectOptions inspect;
  CaptureOptions capture;
  CheckOptions check;
  std::string pitch;  ///< This and the rest are for `sweep`. Numbers are text, so that no locale has a say in them.
  std::string csv;
  SweepChoice choice{.over = ""};
  SweepOptions sweep;
  std::string budget_s = format_number(sweep.budget_s);
  std::string least_percent = "5";
  std::string tolerance = "0.0001";
};

/// The option's value. Throws InputError unless it is a finite number above 0, or with `or_zero` also 0.
[[nodiscard]] double amount_of(std::string_view option, const std::string& text, std::string_view unit,
                               bool or_zero = false);
[[nodiscard]] inline double timeout_of(const Options& options) {
  return amount_of("--timeout", options.timeout_s, " of seconds");
}

/// These read --budget, --allow, and --fail-on with the limits.
[[nodiscard]] Int64 budget_of(const Options& options);
[[nodiscard]] std::vector<Allowance> allowances_of(const Options& options);
[[nodiscard]] PassRules rules_of(const Options& options);

/// Throws InputError unless --junit, --sarif and --csv can be written without replacing an input or each other.
void check_ci_outputs(const Options& options, const std::vector<Path>& inputs);
/// Writes what --junit and --sarif ask for.
void save_ci_outputs(const Options& options, const std::vector<TestCase>& cases);
/// With --allow's findings only counted.
[[nodiscard]] SharedRecording with_allowances(SharedRecording recording, const Options& options);

/// The experiment's file, those that it reads, and the run before.
[[nodiscard]] std::vector<Path> inputs_of(const Options& options, const LoadedExperiment& loaded);
/// Checks what -o names, if it is given.
void check_recording_output(const Options& options, const LoadedExperiment& loaded);

/// The recording that FILE names, with the layouts that --layout corrects.
[[nodiscard]] SharedRecording open_recording(const Options& options);

/// Writes the output, and says on standard error what that changed.
void export_with_note(ArrayFile& array, ExportFormat format, const Options& options);

}  // namespace bufscope
