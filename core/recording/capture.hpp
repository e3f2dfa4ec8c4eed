#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/geometry/layout.hpp"
#include "core/recording/capture_rows.hpp"
#include "core/support/error.hpp"

namespace bufscope {

class ContentsWriter;
class RecordingFile;

/// The event that says that a program was captured.
struct Captured {
  StepNumber step = 0;
  std::vector<std::string> command;
  int status = 0;  ///< Its exit status, or 128 plus the signal.
  int signal = 0;
  std::vector<std::string> notes;  ///< What the capture lacks.
  std::map<std::string, ContentsId> tables;
};

/// A captured program's calls. An id counts its table's rows from 1.
struct Capture : Captured {
  /// Throws InputError unless every id and size in the tables is possible.
  [[nodiscard]] static Capture load(const Captured& event, const RecordingFile& file);
  /// Adds the tables to a recording, and returns the event that names them.
  [[nodiscard]] Captured store(ContentsWriter& contents) const;

  [[nodiscard]] std::string_view text(TextId id) const;
  [[nodiscard]] const FrameRow& frame(FrameId id) const { return frames[static_cast<int>(id) - 1]; }
  [[nodiscard]] const ObjectRow& object(ObjectId id) const { return objects[static_cast<Int64>(id) - 1]; }
  [[nodiscard]] ObjectRow& object(ObjectId id) { return objects[static_cast<Int64>(id) - 1]; }
  [[nodiscard]] StepNumber step_count() const { return static_cast<StepNumber>(calls.size()); }
  /// This and the next two are null for a step that is none.
  [[nodiscard]] const CallRow* call_at(StepNumber number) const;
  [[nodiscard]] const LaunchRow* launch_at(StepNumber number) const;
  [[nodiscard]] const TransferRow* transfer_at(StepNumber number) const;
  [[nodiscard]] std::span<const ArgumentRow> arguments_of(const LaunchRow& launch) const {
    return std::span(arguments).subspan(launch.first_argument, launch.arguments);
  }
  [[nodiscard]] std::string_view kernel_of(const LaunchRow& launch) const;
  /// Of a kernel, or the object itself if it is a program. Otherwise null.
  [[nodiscard]] const ObjectRow* program_of(ObjectId id) const;
  /// Every object that the call was given or made, each once.
  [[nodiscard]] std::vector<ObjectId> objects_in(StepNumber number) const;
  /// "buffer3": its kind, and its number among those.
  [[nodiscard]] std::string name(ObjectId id) const;
  void number_objects();

  std::vector<char> characters;
  std::vector<Int64> text_ends;
  std::vector<FrameRow> frames;
  std::vector<ObjectRow> objects;
  std::vector<CallRow> calls;
  std::vector<LaunchRow> launches;
  std::vector<ArgumentRow> arguments;
  std::vector<TransferRow> transfers;
  std::vector<Int32> numbers_in_kind;  ///< For each object, from number_objects().
};

/// "sub-buffer"
[[nodiscard]] std::string_view name_of(ObjectKind kind);
/// "cl_mem"
[[nodiscard]] std::string_view handle_type_of(ObjectKind kind);
/// Only memory has one.
[[nodiscard]] std::optional<Layout> layout_of(const ObjectRow& object);
/// What the call did to the count of its `object`: 1, −1 or 0.
[[nodiscard]] inline int count_change_of(const CallRow& call) {
  if (call.object == ObjectId{} || call.released != ObjectId{}) return 0;
  return call.action == Action::retain ? 1 : call.action == Action::release ? -1 : 0;
}
/// None for an argument that is no object.
[[nodiscard]] inline ObjectId object_of(const ArgumentRow& argument) {
  return argument.kind == ArgumentRow::Kind::object ? ObjectId{argument.value} : ObjectId{};
}

}  // namespace bufscope
