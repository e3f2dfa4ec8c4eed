// Filtering a recording's calls and objects by words.
#pragma once

#include <stop_token>

#include "core/recording/recording.hpp"

namespace bufscope {

// Finding steps and objects. A filter's words must all occur, in any letter case.

enum class CallChoice { all, launches, transfers, failed };

/// The words are looked for in a call's title and site.
[[nodiscard]] std::vector<StepNumber> calls_matching(const Recording& recording, CallChoice choice,
                                                     std::string_view filter, const std::stop_token& stop = {});

/// "alive in the end · main (a.c:12)", which is where it was made.
[[nodiscard]] std::string describe_life(const Recording& recording, ObjectId id);
/// The words are looked for in an object's name, type and describe_life.
[[nodiscard]] std::vector<ObjectId> objects_matching(const Recording& recording, std::string_view filter,
                                                     const std::stop_token& stop = {});

/// The steps that made, used, retained or released the object, and the one in which it was destroyed.
[[nodiscard]] std::vector<StepNumber> history_of(const Recording& recording, ObjectId id);

/// What a plot of live objects shows.
struct LiveAxes {
  bool bytes = false;    ///< Instead of their number.
  bool by_step = false;  ///< Instead of by milliseconds.

  [[nodiscard]] double moment_of(const Recording& recording, StepNumber step) const;
  /// The last step that had begun by then, or else the first.
  [[nodiscard]] StepNumber step_at(const Recording& recording, double moment) const;
};

/// How much of one kind was alive from each moment on.
struct LiveSeries {
  ObjectKind kind = ObjectKind::context;
  std::vector<double> moments;
  std::vector<double> amounts;
};

/// Of changes that lie within a thousandth of the run, only the peak and the last stay.
[[nodiscard]] std::vector<LiveSeries> live_over_time(const Recording& recording, const std::vector<ObjectId>& objects,
                                                     LiveAxes axes);

/// What to show of a step: the first buffer that a launch changed, or else the first that the call names. It may be
/// none.
[[nodiscard]] ObjectId buffer_of_step(const Recording& recording, StepNumber step);

}  // namespace bufscope
