// Reading what our libraries write inside a program.
#pragma once

#include <map>
#include <set>

#include "core/recording/recording_writer.hpp"

namespace bufscope {

/// What a check's logs say beside their steps.
struct LoggedExtras {
  std::set<std::string> sources;             ///< The paths of the files that kernels were compiled from.
  std::map<std::string, std::string> texts;  ///< The sources that were in no file, by the names that they were given.
  std::string lacked;                        ///< Why the simulator ended the program, if it did.
};

/// Adds the logs in a folder to a recording that has its `program`, in order of time and with their stacks named.
/// Failures throw InputError.
class Logs {
 public:
  Logs(Path folder, Recording& recording, ContentsWriter& contents);
  ~Logs();

  /// While the program runs: adds up to `most_calls` of those that it has made. Returns how many it added.
  Int64 follow(Int64 most_calls);
  /// Once it has ended: adds the rest.
  void finish();

  /// How many have loaded our library.
  [[nodiscard]] Int64 processes() const;
  /// Since the last time.
  [[nodiscard]] ChangedRows take_changes();
  [[nodiscard]] LoggedExtras& extras();

 private:
  struct Readers;

  Int64 read(Int64 until_ns, Int64 most_calls);

  Path folder_;
  std::unique_ptr<Readers> readers_;
};

}  // namespace bufscope
