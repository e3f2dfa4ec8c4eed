// Spares a launch that would only write again what is there. The simulator is deterministic, so that is one whose
// code, arguments and memories are as they were after it last ran, if it read nothing that it wrote.
#pragma once

#include <deque>

#include "app/inject/gpu/launch_facts.hpp"

namespace bufscope::gpu {

class Repeats {
 public:
  struct Earlier {
    struct Seen {
      const Memory* memory;
      ObjectId id;
      Int64 changes;
    };

    sim::Job job;
    std::vector<Seen> memories;
    /// Those of its second run, which found memory as every later one will. Most launches never have one.
    std::optional<WrittenFacts> facts;
  };

  /// Null unless running the job would change nothing.
  [[nodiscard]] Earlier* find(const sim::Job& job);
  /// After a run that find() had nothing for.
  void note(const sim::Job& job, const sim::Outcome& outcome, const WrittenFacts& facts);

 private:
  std::deque<Earlier> recent_;
};

}  // namespace bufscope::gpu
