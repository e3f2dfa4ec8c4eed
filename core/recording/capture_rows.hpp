#pragma once

#include <cstdint>

#include "core/geometry/element_type.hpp"
#include "core/recording/device_info.hpp"
#include "core/recording/ids.hpp"

namespace bufscope {

// A captured program's calls as tables. Rows are stored as they lie in memory, so their members and the values of
// their enumerations are part of the file format.

using Int32 = std::int32_t;

enum class TextId : Int32 {};
enum class FrameId : Int32 {};

enum class ObjectKind : Int32 { context, queue, buffer, sub_buffer, image, pipe, sampler, program, kernel, event };

[[nodiscard]] constexpr bool is_memory(ObjectKind kind) {
  return kind >= ObjectKind::buffer && kind <= ObjectKind::pipe;
}

/// What a layout was taken from.
enum class LayoutBasis : Int32 { none, image, copy, names, contents, user };

/// One function of a call stack. A stack is its innermost frame.
struct FrameRow {
  Int64 offset = 0;  ///< In the module, where there is no line.
  TextId function{};
  TextId file{};
  TextId module{};
  Int32 line = 0;
  FrameId caller{};
  Int32 unused = 0;
};

struct ObjectRow {
  ObjectId parent{};  ///< What it keeps alive.
  Int64 size_bytes = 0;
  Int64 origin_bytes = 0;  ///< Of a sub-buffer.
  Int64 width = 0;
  Int64 height = 0;
  Int64 pitch_bytes = 0;
  ElementType type{Scalar::u8};
  LayoutBasis basis = LayoutBasis::none;
  ObjectKind kind = ObjectKind::context;
  Int32 made = 0;       ///< A step.
  Int32 destroyed = 0;  ///< A step, or 0 for never.
  TextId title{};       ///< A kernel's name.
  TextId source{};      ///< This and the rest are a program's.
  TextId options{};
  TextId folder{};  ///< The working folder when it was built.
};

enum class Action : Int32 { other, retain, release, launch, transfer };

/// A call is a step: the first row is step 1.
struct CallRow {
  Int64 time_ns = 0;  ///< From the first call.
  ObjectId object{};  ///< The first that it was given.
  ObjectId made{};
  ObjectId released{};  ///< One that it was given after its last release.
  Action action = Action::other;
  TextId function{};
  FrameId stack{};
  Int32 process = 0;
  Int32 thread = 0;
  Int32 status = 0;
  Int32 row = 0;  ///< Among the launches or the transfers, from 0.
  TextId note{};  ///< Why a launch's snapshot was skipped, or what another call that failed was about.
};

struct LaunchRow {
  Dim3 global{1, 1, 1};
  Dim3 block{};  ///< Zeros where the driver chose.
  Dim3 offset{};
  Int64 device_ns = -1;  ///< Negative when it is not known.
  ObjectId kernel{};
  Int32 step = 0;
  Int32 dimensions = 1;
  Int32 first_argument = 0;
  Int32 arguments = 0;
};

struct ArgumentRow {
  enum class Kind : Int32 { unset, bytes, long_bytes, object, null, local, shared_pointer };

  Int64 value = 0;  ///< Up to 8 bytes, the TextId of more, an ObjectId, or the size of local memory.
  ContentsId before{};
  ContentsId after{};
  TextId name{};
  TextId type{};
  Kind kind = Kind::unset;
  Int32 size_bytes = 0;
};

/// Along x everything counts bytes, in images too. The numbers are the program's, however wrong.
struct TransferSide {
  ObjectId object{};  ///< None for the host.
  Dim3 origin{};
  Int64 row_pitch = 0;  ///< This and the next are 0 for tight rows and slices.
  Int64 slice_pitch = 0;
};

struct TransferRow {
  enum class Kind : Int32 { copy, rectangle, fill, map, unmap, sub_buffer, map_to_read };

  TransferSide from;
  TransferSide to;
  Dim3 region{0, 1, 1};
  Int64 device_ns = -1;
  Kind kind = Kind::copy;
  Int32 step = 0;
};

}  // namespace bufscope
