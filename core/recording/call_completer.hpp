// What a program's calls imply.
#pragma once

#include <map>

#include "core/recording/recording.hpp"

namespace bufscope {

/// Takes each row once, in the order of its table.
class CallCompleter {
 public:
  explicit CallCompleter(Recording& recording) : recording_(recording) {}

  /// Names it by its kind and number, as in "buffer3", and gives it its first reference.
  void complete(RecordedObject& object);
  /// Counts a retain or a release.
  void complete(const RecordedStep& step);
  /// Gives it its kernel's name.
  void complete(Launch& launch);
  /// At the end: those that the launches' arguments name.
  void add_snapshots();

 private:
  Recording& recording_;
  std::map<ObjectKind, Int64> named_;
};

}  // namespace bufscope
