// Takes the simulator's facts from one process's log into the recording.
#pragma once

#include "core/recording/recording.hpp"

namespace bufscope {

/// A log has numbers of its own for steps, objects, chunks and contents. One that it does not have, or a row that is
/// none, throws std::out_of_range.
class LoggedFacts {
 public:
  LoggedFacts(Recording& recording, ContentsWriter& contents) : recording_(recording), writer_(contents) {}

  void add_chunk(ByteView packed) { chunks_.push_back(writer_.add_packed(packed)); }
  /// `steps` and `objects` give the recording's numbers for the log's.
  void add(ByteView json, const std::vector<StepNumber>& steps, const std::vector<ObjectId>& objects);

 private:
  Recording& recording_;
  ContentsWriter& writer_;
  std::vector<ChunkId> chunks_{1};
  std::vector<ContentsId> contents_{1};
};

}  // namespace bufscope
