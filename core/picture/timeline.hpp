// A recording's calls with their loops folded, and the lives of its buffers.
#pragma once

#include <stop_token>

#include "core/recording/recording.hpp"

namespace bufscope {

struct Timeline {
  /// All calls of one kind from one place in the program.
  struct Column {
    std::string title;
    std::vector<StepNumber> steps;
    std::optional<std::size_t> finding;  ///< The first among them, in Recording::findings.
    bool starts_a_loop = false;          ///< This and the next mark columns whose calls take turns.
    bool is_in_a_loop = false;
  };

  /// All buffers that one column made.
  struct Life {
    std::string title;
    ObjectId first{};
    std::size_t made = 0;
    std::optional<std::size_t> freed;  ///< Nothing if one of them never was.
    std::vector<std::size_t> uses;     ///< Columns, in order.
    bool leaks = false;
  };

  /// The one that has the step, or nothing for a call that is left out.
  [[nodiscard]] std::optional<std::size_t> column_of(StepNumber step) const;

  std::vector<Column> columns;  ///< In the order of their first calls.
  std::vector<Life> lives;
};

/// A program's calls that neither touch memory nor have a finding are left out. Throws Cancelled.
[[nodiscard]] Timeline make_timeline(const Recording& recording, const std::stop_token& stop = {});

}  // namespace bufscope
