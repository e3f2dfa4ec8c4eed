// Everything that a run tells the outside: its rows, stamped with the current step, and its progress.
#pragma once

#include <deque>

#include "core/device/device.hpp"
#include "core/recording/contents.hpp"

namespace bufscope {

struct RunOptions {
  int samples = 30;             ///< The most times that a launch is timed.
  bool same_sources = false;    ///< No kernel file has changed since the last run, so its programs still serve.
  bool poisoned = true;         ///< Without this and `samples`, a real device runs each launch once.
  bool keeps_snapshots = true;  ///< Without them a recording has its findings, but must not be saved.
};

struct Progress {
  StepNumber step = 0;
  std::string activity;
  bool in_kernel = false;  ///< From here to the next report, a kernel is running.
};

using ProgressListener = std::function<void(const Progress&)>;

class Journal {
 public:
  Journal(RecordingSink& sink, ProgressListener listener, bool with_snapshots = true)
      : keeps_snapshots(with_snapshots), sink_(sink), listener_(std::move(listener)), contents_(sink) {}

  /// `object` is the one that the step names, if there is one by now.
  void begin_step(std::string_view verb, Action action, ObjectId object = {});
  /// The step is not carried out.
  void leave_out();
  [[nodiscard]] StepNumber step() const { return step_.step; }
  void report(std::string activity, bool in_kernel = false);

  void add(Row row);
  void add_launch(Launch launch, const std::vector<LaunchArgument>& arguments);
  [[nodiscard]] TextId text(std::string_view words);
  [[nodiscard]] ContentsWriter& contents() { return contents_; }

  struct Object {
    ObjectId id;
    HandleObserver* observer;  ///< Records each change of the object's references. It lives as long as the journal.
  };
  /// `driver_counts` says whether the counts that the observer gets are the driver's.
  [[nodiscard]] Object add_object(ObjectRow row, bool driver_counts);
  /// Writes the count changes that have happened since the last row.
  void flush();

  const bool keeps_snapshots;

 private:
  /// Handles notify from destructors, so a change is only queued; writing it may throw.
  class Counter : public HandleObserver {
   public:
    Counter(Journal& journal, ObjectRow row, bool driver_counts)
        : journal_(journal), row_(std::move(row)), driver_counts_(driver_counts) {}
    void changed(const HandleChange& change) noexcept override;

   private:
    Journal& journal_;
    ObjectRow row_;
    bool driver_counts_;
    Int64 count_ = 0;
  };

  RecordingSink& sink_;
  ProgressListener listener_;
  ContentsWriter contents_;
  RecordedStep step_;
  std::map<std::string, TextId, std::less<>> texts_;
  Int32 argument_count_ = 0;
  std::deque<Counter> counters_;
  std::vector<Row> queued_;
};

}  // namespace bufscope
