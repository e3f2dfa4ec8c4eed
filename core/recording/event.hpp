// What a recording says, as plain data. docs/formats.md describes how it is stored.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/recording/capture.hpp"
#include "core/recording/device_info.hpp"
#include "core/recording/finding.hpp"
#include "core/recording/sweep.hpp"

namespace bufscope {

struct RunStarted {
  StepNumber step = 0;
  DeviceInfo device;
};

struct EmbeddedFile {
  enum class Role { experiment, input, source, header };
  StepNumber step = 0;
  Role role = Role::input;
  std::string name;  ///< For an input: the path as the experiment writes it.
  ContentsId contents{};
  std::string place;  ///< For a user's kernel file and its headers: the path from the experiment's folder.
};

/// A reference-counted object. Its first reference follows as a CountChanged.
struct ObjectCreated {
  enum class Role { allocation, view, kernel };
  StepNumber step = 0;
  ObjectId object{};
  Role role = Role::allocation;
  std::string name;
  std::string type;     ///< The driver's name for it, such as "cl_mem", or "view".
  Footprint footprint;  ///< Of an allocation, which is only bytes until a LayoutSet says how to read them.
};

/// How an allocation or a view reads an allocation's bytes. A later one for the same object corrects it.
struct LayoutSet {
  StepNumber step = 0;
  ObjectId object{};
  ObjectId allocation{};
  Layout layout;
};

/// A reference was taken or dropped. A count of 0 means that the object was destroyed.
struct CountChanged {
  StepNumber step = 0;
  ObjectId object{};
  bool taken = true;
  std::string holder;
  Int64 count = 0;
  std::optional<Int64> driver_count;  ///< Where the driver keeps one. It may include the driver's own references.
};

/// An allocation's whole footprint after a step filled or changed it.
struct Snapshot {
  StepNumber step = 0;
  ObjectId allocation{};
  ContentsId contents{};
  ContentsId uninitialised{};  ///< A ByteMask of the elements' bytes that nothing has written, if there are any.
};

/// A buffer or view that a kernel was given.
struct Operand {
  /// Where the thread and the predicate of position (y, x) apply in it.
  enum class Mapping { same, transposed, none };
  ObjectId object{};
  bool output = false;
  Mapping mapping = Mapping::same;
};

struct Launch {
  StepNumber step = 0;
  std::string kernel;
  std::string variant;  ///< Empty for a kernel from the user's file.
  std::vector<Operand> operands;
  Extent<2> extent;   ///< What the predicate runs over.
  Extent<2> tile;     ///< The part of `extent` that one block covers.
  Extent<2> lanes;    ///< The part of a tile that the block's threads take at one time, x fastest.
  Extent<2> covered;  ///< What the grid reaches: `extent` in whole tiles, or less for a grid that is too small.
  Dim3 block{};
  Dim3 grid{};
  std::string predicate;  ///< As a person would read it; empty without one.
  ContentsId bitmap{};    ///< A PredicateBitmap's words, in the default packing.
  Int64 active = 0;
  Int64 moved_bytes = 0;           ///< What the active, covered elements need read and written, for GB/s.
  std::vector<double> samples_ms;  ///< The kernel alone, by the device's clock.
  double bitmap_ms = 0;            ///< The kernel that made the bitmap, by the device's clock.
  double compile_ms = 0;           ///< This and the next two are by the host's clock.
  double upload_ms = 0;
  double download_ms = 0;
  std::vector<std::string> parameters;  ///< Of a user's kernel, each with its type.
  Int64 per_lane = 1;                   ///< The elements of `lanes` that each thread takes.

  std::string compiler;                  ///< Of a user's kernel, such as "NVRTC 13.0".
  std::string compiler_log;              ///< Its warnings, and why the usual compiler was not used.
  std::vector<std::string> not_checked;  ///< What its checks had to leave out, beyond what the device never sees.

  [[nodiscard]] bool built_in() const { return !variant.empty(); }
};

/// A 2D copy, whether or not it broke a rule and was left out. Its rectangles are as in CopySide.
struct Copy {
  StepNumber step = 0;
  ObjectId source{};  ///< This and `destination` are allocations.
  Layout source_bytes;
  ObjectId destination{};
  Layout destination_bytes;
};

struct Comparison {
  StepNumber step = 0;
  ObjectId object{};
  std::string reference;  ///< As a person would read it.
  Int64 compared = 0;     ///< Elements; 0 when there was no run before to compare with.
  Int64 differing = 0;
  std::optional<double> largest_error;  ///< Nothing when it is not finite.
};

using Event = std::variant<RunStarted, EmbeddedFile, ObjectCreated, LayoutSet, CountChanged, Snapshot, Launch, Finding,
                           Copy, Comparison, Trace, Sweep, Captured>;

}  // namespace bufscope
