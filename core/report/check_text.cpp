#include "core/report/check_text.hpp"

#include <set>
#include <sstream>

#include "core/findings/call_text.hpp"
#include "core/report/calls_text.hpp"
#include "core/report/report.hpp"
#include "core/support/text.hpp"
#include "core/trace/trace_text.hpp"

namespace bufscope {
namespace {

/// Prints places with their source lines.
class Quoter {
 public:
  explicit Quoter(const Recording& recording) : recording_(recording) {}

  /// "main.cu:7: words", and the line below it.
  std::string at(const SourceLine& place, std::string_view words) {
    if (place.line == 0) return fmt::format("{}: {}\n", place.file.empty() ? "bufscope" : place.file, words);
    const std::vector<std::string>& lines = lines_of(place.file);
    const std::string quote =
        place.line > std::ssize(lines) ? "" : fmt::format("{:>5} | {}\n", place.line, lines[place.line - 1]);
    return fmt::format("{}:{}: {}\n{}", path_of(place.file), place.line, words, quote);
  }

 private:
  /// Null if no file or several have that name.
  [[nodiscard]] const EmbeddedFile* file_named(const std::string& name) const {
    const auto& files = recording_.embedded_files;
    if (std::ranges::count(files, name, &EmbeddedFile::name) != 1) return nullptr;
    return &*std::ranges::find(files, name, &EmbeddedFile::name);
  }

  /// As an editor can follow it from the current folder.
  [[nodiscard]] std::string path_of(const std::string& name) const {
    const EmbeddedFile* file = file_named(name);
    if (file == nullptr || !Path(file->place).is_absolute()) return name;
    std::error_code gone;
    const Path here = std::filesystem::current_path(gone);
    return lies_within(file->place, here) ? Path(file->place).lexically_relative(here) : Path(file->place);
  }

  const std::vector<std::string>& lines_of(const std::string& name) {
    constexpr std::size_t max_quoted = 200;
    const auto [entry, is_new] = files_.try_emplace(name);
    if (!is_new || file_named(name) == nullptr) return entry->second;
    std::istringstream text(recording_.text(file_named(name)->contents));
    for (std::string line; std::getline(text, line);) {
      std::ranges::replace_if(
          line, [](unsigned char c) { return c < ' '; }, ' ');
      entry->second.emplace_back(trimmed(without_byte_order_mark(line)).substr(0, max_quoted));
    }
    return entry->second;
  }

  const Recording& recording_;
  std::map<std::string, std::vector<std::string>> files_;
};

std::string finding_text(const Recording& recording, const Finding& finding, Quoter& quoter) {
  const SourceLine host = host_line_of(recording, finding.step);
  const SourceLine& first = finding.at.line > 0 ? finding.at : host;
  std::string text =
      quoter.at(first, fmt::format("{}: {}{} [{}]", finding.severity(), finding.is_consequence ? "as a result, " : "",
                                   finding.message, name_of(finding.kind)));
  std::set<std::string> shown{describe(first)};
  const auto note = [&](const SourceLine& place, const std::string& words) {
    if (place.line > 0 && shown.insert(describe(place)).second) text += quoter.at(place, "note: " + words);
  };
  if (finding.other) note(finding.other->at, "the other access");
  if (finding.use) note(finding.use->at, "the value is used here");
  if (const Launch* launch = recording.launch_at(finding.step))
    note(host, fmt::format("{} is launched here", recording.kernel_of(*launch)));
  for (const CitedCall& cited : finding.cited)
    note(host_line_of(recording, cited.step), lower_case(cited.role) + " here");
  if (!finding.hint.empty()) text += fmt::format("  hint: {}\n", finding.hint);
  return text;
}

}  // namespace

std::string check_text(const Recording& recording) {
  Quoter quoter(recording);
  std::string text;
  for (const Finding& finding : recording.findings) {
    if (!finding.is_consequence && !text.empty()) text += '\n';
    text += finding_text(recording, finding, quoter);
  }
  const Int64 errors = std::ranges::count_if(recording.findings, &Finding::is_error);
  return fmt::format("{}{}{}{} and {}. {}\n", text, text.empty() ? "" : "\n",
                     program_summary(recording, ProgramArguments::shown), counted(errors, "error"),
                     counted(std::ssize(recording.findings) - errors, "warning"), describe_limits(recording));
}

}  // namespace bufscope
