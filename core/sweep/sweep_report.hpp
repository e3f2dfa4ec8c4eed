// A sweep as text, CSV and JSON.
#pragma once

#include <string>
#include <vector>

#include "core/sweep/sweep_summary.hpp"

namespace bufscope {

// A sweep as text for people, JSON for scripts and CSV for spreadsheets. docs/choose-a-pitch.md lists the keys.

/// The device's own copy in 10⁹ bytes a second, read and written; 0 before it is measured.
[[nodiscard]] double copy_gb_per_s(const SweptDevice& device);
[[nodiscard]] double sectors_per_request(const Counts& counts);

/// What the figures were measured on, and what they do and do not say. One sentence or two each.
[[nodiscard]] std::vector<std::string> sweep_notes(const Sweep& sweep);

[[nodiscard]] std::vector<std::string> sweep_headings(const Sweep& sweep);
/// One cell for each heading.
[[nodiscard]] std::vector<std::string> sweep_row(const Sweep& sweep, const SweepSummary& summary, std::size_t point);

/// A line for each of its figures.
[[nodiscard]] std::string describe_point(const Sweep& sweep, const SweepSummary& summary, std::size_t point);
/// A sentence for each setting that is wrong or cannot run.
[[nodiscard]] std::vector<std::string> sweep_problems(const Sweep& sweep);

[[nodiscard]] std::string sweep_text(const Sweep& sweep);
[[nodiscard]] std::string sweep_json(const Sweep& sweep);
/// Text is quoted, and gets an apostrophe in front where a spreadsheet would take it for a formula.
[[nodiscard]] std::string sweep_csv(const Sweep& sweep);

}  // namespace bufscope
