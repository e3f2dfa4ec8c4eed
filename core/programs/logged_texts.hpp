// Takes the texts and stacks of all logs into the recording, in which equal ones stand once.
#pragma once

#include <map>
#include <unordered_map>

#include "core/programs/log_format.hpp"
#include "core/programs/symbols.hpp"
#include "core/recording/recording.hpp"

namespace bufscope {

class LoggedTexts {
 public:
  explicit LoggedTexts(Recording& recording) : recording_(recording) {}

  TextId text(std::string_view words);
  /// Without the loader's frames at its inner end, or what starts main() or a thread at its outer end.
  FrameId stack(std::span<const logged::Place> places, std::span<const logged::ScriptLine> script);

 private:
  FrameId frame(const StackFrame& row, FrameId caller);
  const std::vector<StackFrame>& frames_at(const logged::Place& place);

  Recording& recording_;
  Symbols symbols_;
  std::unordered_map<std::string, TextId> texts_;
  std::map<std::pair<TextId, Int64>, std::vector<StackFrame>> places_;
  std::map<std::tuple<Int64, TextId, TextId, TextId, Int32, FrameId>, FrameId> frames_;
};

}  // namespace bufscope
