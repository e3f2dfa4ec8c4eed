#pragma once

#include <deque>
#include <functional>

#include "core/device/device.hpp"
#include "core/geometry/byte_mask.hpp"
#include "core/recording/contents.hpp"

namespace bufscope {

struct RunOptions {
  int samples = 30;           ///< The most times that a launch is timed.
  bool same_sources = false;  ///< No kernel file has changed since the last run, so its programs still serve.
  bool poisoned = true;       ///< Without this and `samples`, a real device runs each launch once.
};

struct Progress {
  StepNumber step = 0;
  std::string activity;
  bool in_kernel = false;  ///< From here to the next report, a kernel is running.
};

using ProgressListener = std::function<void(const Progress&)>;

/// Everything that a run tells the outside: its events, stamped with the current step, and its progress.
class Journal {
 public:
  Journal(RecordingSink& sink, ProgressListener listener)
      : sink_(sink), listener_(std::move(listener)), contents_(sink) {}

  void begin_step(StepNumber step) { step_ = step; }
  [[nodiscard]] StepNumber step() const { return step_; }
  void report(std::string activity, bool in_kernel = false);

  void add(Event event);
  /// One of the kinds in `allowed` is only counted. `bytes` become its mask.
  void add_finding(Finding finding, const std::vector<FindingKind>& allowed, const ByteMask& bytes = {});
  [[nodiscard]] ContentsWriter& contents() { return contents_; }
  /// None for an empty mask.
  [[nodiscard]] ContentsId add_mask(const ByteMask& mask);

  struct Object {
    ObjectId id;
    HandleObserver* observer;  ///< Records each change of the object's references. It lives as long as the journal.
  };
  /// `driver_counts` says whether the counts that the observer gets are the driver's.
  [[nodiscard]] Object add_object(ObjectCreated created, bool driver_counts);

  /// Writes the count changes that have happened since the last event.
  void flush();

 private:
  /// Handles notify from destructors, so a change is only queued; writing it may throw.
  class Counter : public HandleObserver {
   public:
    Counter(Journal& journal, ObjectId id, bool driver_counts)
        : journal_(journal), id_(id), driver_counts_(driver_counts) {}
    void changed(const HandleChange& change) noexcept override;

   private:
    Journal& journal_;
    ObjectId id_;
    bool driver_counts_;
    Int64 count_ = 0;
  };

  RecordingSink& sink_;
  ProgressListener listener_;
  ContentsWriter contents_;
  StepNumber step_ = 0;
  std::deque<Counter> counters_;
  std::vector<CountChanged> queued_;
};

}  // namespace bufscope
