// The rows that say what was asked for: steps, their stacks, launches and transfers. A recording may have millions, so
// they are small, and hold texts by id. The values of the enumerations are part of the file format.
#pragma once

#include "core/geometry/copy_rules.hpp"
#include "core/geometry/launch_shape.hpp"
#include "core/recording/ids.hpp"

namespace bufscope {

enum class ObjectKind : Int32 {
  context,
  queue,
  buffer,
  sub_buffer,
  image,
  pipe,
  sampler,
  program,
  kernel,
  event,
  view,
  variable,
  texture,
  graph
};

[[nodiscard]] constexpr bool is_memory(ObjectKind kind) {
  return kind >= ObjectKind::buffer && kind <= ObjectKind::pipe;
}

/// What OpenCL says of an image or a sampler, in its own codes.
struct ImageCodes {
  std::uint32_t type = 0;
  std::uint32_t channel_order = 0;
  std::uint32_t channel_type = 0;
  std::uint32_t sampler = 0;  ///< As the bits of a sampler_t.
};

/// One function of a call stack. A stack is its innermost frame.
struct StackFrame {
  Int64 offset = 0;  ///< In the module, where there is no line.
  TextId function{};
  TextId file{};
  TextId module{};
  Int32 line = 0;
  FrameId caller{};
};

/// `end` drops what an experiment still holds after its last step.
enum class Action : Int32 { other, retain, release, launch, transfer, end };

/// The status of a step that the lab did not carry out. Drivers' errors are negative.
inline constexpr Int32 left_out = 1;

/// CUDA's errors are positive, so a step's status is this much more.
inline constexpr Int32 cuda_statuses = 10'000;

/// An experiment's step or a program's call.
struct RecordedStep {
  Int32 step = 0;
  Action action = Action::other;
  TextId function{};
  FrameId stack{};
  ObjectId object{};  ///< The first that it was given.
  ObjectId made{};
  Int64 time_ns = 0;  ///< From the first call.
  Int32 process = 0;  ///< 0 where the time and the thread are not known either.
  Int32 thread = 0;
  Int32 status = 0;
  TextId note{};        ///< Why a launch's snapshot was skipped, or what another call that failed was about.
  ObjectId released{};  ///< That of its first Misuse.
};

/// Whether a thread of a program made it, as opposed to the lab.
[[nodiscard]] inline bool has_a_caller(const RecordedStep& step) { return step.process != 0; }

/// A step was given an object after that object's last release.
struct Misuse {
  Int32 step = 0;
  ObjectId object{};
};

/// What the step did to the count of its `object`: 1, −1 or 0.
[[nodiscard]] inline int count_change_of(const RecordedStep& step) {
  if (step.object == ObjectId{} || step.released != ObjectId{}) return 0;
  return step.action == Action::retain ? 1 : step.action == Action::release ? -1 : 0;
}

struct Launch {
  Int32 step = 0;
  TextId name{};
  ObjectId kernel{};
  Dim3 global{1, 1, 1};  ///< In threads.
  Dim3 block{};          ///< Zeros where the driver chose.
  Dim3 offset{};
  Int32 dimensions = 1;
  Int32 first_argument = 0;
  Int32 arguments = 0;
  Int64 device_ns = -1;  ///< Of this one run; negative when it is not known.

  /// Where the driver chose, each thread counts as a block.
  [[nodiscard]] LaunchShape shape() const {
    LaunchShape shape{.offset = offset, .dimensions = dimensions, .driver_chooses_block = block == Dim3{}};
    for (int axis = 0; axis < 3; ++axis) {
      shape.block[axis] = std::max<Int64>(block[axis], 1);
      shape.grid[axis] = global[axis] / shape.block[axis];
    }
    return shape;
  }
};

struct LaunchArgument {
  enum class Kind : Int32 { unset, bytes, long_bytes, object, null, local, shared_pointer, not_recorded };
  Int64 value = 0;         ///< Up to 8 bytes, the TextId of more, an ObjectId, or the size of local memory.
  Int64 offset_bytes = 0;  ///< Of a pointer in its object.
  ContentsId before{};     ///< This and `after` are the object's contents, if they were taken for this launch.
  ContentsId after{};
  ObjectId pointee{};  ///< For a struct that starts with a pointer. `offset_bytes` is then that pointer's.
  TextId name{};
  TextId type{};
  Kind kind = Kind::unset;
  Int32 size_bytes = 0;
};

/// None for an argument that is no object.
[[nodiscard]] inline ObjectId object_of(const LaunchArgument& argument) {
  return argument.kind == LaunchArgument::Kind::object ? ObjectId{argument.value} : ObjectId{};
}

/// Along x everything counts bytes, in images too. The numbers are as they were given, however wrong.
struct TransferSide {
  ObjectId object{};  ///< None for the host.
  Dim3 origin{};
  Int64 row_pitch = 0;  ///< This and the next are 0 for tight rows and slices.
  Int64 slice_pitch = 0;
};

struct Transfer {
  /// A sub-buffer and a texture move nothing, but name bytes as a copy's source does.
  enum class Kind : Int32 { copy, rectangle, fill, map, unmap, sub_buffer, map_to_read, texture };
  TransferSide from;
  TransferSide to;
  Dim3 region{0, 1, 1};
  Int64 device_ns = -1;
  Kind kind = Kind::copy;
  Int32 step = 0;
  CopyRules rules = CopyRules::opencl;

  [[nodiscard]] bool moves_bytes() const { return kind != Kind::sub_buffer && kind != Kind::texture; }
  [[nodiscard]] bool has_rows() const { return kind == Kind::rectangle || kind == Kind::texture; }
};

}  // namespace bufscope
