// The rows of a recording's tables, as plain data. docs/formats.md describes how they are stored.
#pragma once

#include <variant>

#include "core/recording/calls.hpp"
#include "core/recording/device_info.hpp"
#include "core/recording/finding.hpp"
#include "core/recording/sweep.hpp"
#include "core/recording/trace.hpp"

namespace bufscope {

struct RunInfo {
  DeviceInfo device;
  bool findings_are_saved = false;  ///< It has no facts to judge, but the findings that were made of them.
};

/// The most device memory that a checked program gets.
inline constexpr Int64 max_checked_bytes = Int64{16} << 30;

/// The program whose calls the steps are.
struct ProgramRun {
  std::vector<std::string> command;
  int status = 0;  ///< Its exit status, or 128 plus the signal.
  int signal = 0;
  bool finished = false;                   ///< It came to a normal end, and all of its calls are here.
  std::vector<std::string> notes;          ///< What the recording lacks.
  std::vector<std::string> unseen_makers;  ///< Extensions' functions that may have made objects which are not here.
};

/// The text with the next id.
struct Text {
  std::string text;
};

/// A sequence of bytes: chunks of chunk_bytes each, the last one perhaps shorter.
struct Contents {
  ContentsId id{};
  Int64 size_bytes = 0;
  std::vector<ChunkId> chunks;
};

struct EmbeddedFile {
  enum class Role { experiment, input, source, header };
  Role role = Role::input;
  std::string name;  ///< For an input: the path as the experiment writes it.
  ContentsId contents{};
  std::string place;  ///< For a user's kernel file and its headers: the path from the experiment's folder.
};

/// What a program object was built from.
struct ProgramCode {
  TextId source{};
  TextId options{};
  TextId folder{};  ///< The working folder when it was built.
};

struct ObjectRow {
  ObjectId id{};
  ObjectKind kind = ObjectKind::buffer;
  std::string name;
  std::string type;        ///< The driver's name for it, such as "cl_mem".
  Footprint footprint;     ///< Memory is only bytes until a LayoutSet says how to read them.
  ObjectId parent{};       ///< What it keeps alive.
  Int64 origin_bytes = 0;  ///< Of a sub-buffer in its parent.
  StepNumber made = 0;
  StepNumber destroyed = 0;  ///< 0 for never.
  TextId title{};            ///< A kernel's name.
  ProgramCode code;
  std::string label;  ///< The program's name for it, where the source tells one.
  ImageCodes image;

  /// What a message calls it.
  [[nodiscard]] const std::string& called() const { return label.empty() ? name : label; }
};

/// What a layout was taken from.
enum class LayoutBasis : Int32 { none, image, copy, names, contents, user, stated, threads, guessed };

/// A guess only draws. No error rests on one.
[[nodiscard]] constexpr bool is_guess(LayoutBasis basis) {
  return basis != LayoutBasis::image && basis != LayoutBasis::user && basis != LayoutBasis::stated;
}

/// How an allocation or a view reads an allocation's bytes. A later one for the same object corrects it.
struct LayoutSet {
  ObjectId object{};
  ObjectId allocation{};
  Layout layout;
  LayoutBasis basis = LayoutBasis::stated;
};

/// A reference was taken or dropped.
struct CountChanged {
  StepNumber step = 0;
  ObjectId object{};
  bool taken = true;
  std::string holder;  ///< Empty where it is not known.
  Int64 count = 0;
  std::optional<Int64> driver_count;  ///< Where the driver keeps one. It may include the driver's own references.
};

/// An allocation's whole footprint once a step is done.
struct Snapshot {
  StepNumber step = 0;
  ObjectId allocation{};
  ContentsId contents{};
  ContentsId uninitialised{};  ///< A ByteMask of the elements' bytes that nothing has written, if there are any.
  bool before_launch = false;  ///< As the step prepared it for its launch. Another may follow.
};

/// A buffer or view that a kernel was given.
struct Operand {
  /// Where the thread and the predicate of position (y, x) apply in it.
  enum class Mapping { same, transposed, none };
  ObjectId object{};
  bool output = false;
  Mapping mapping = Mapping::same;
};

/// How a launch's threads and its predicate lie over its buffers' elements.
struct Tiling {
  StepNumber step = 0;
  std::string variant;  ///< Empty for a kernel from the user's file.
  std::vector<Operand> operands;
  Extent<2> extent;       ///< What the predicate runs over.
  Extent<2> tile;         ///< The part of `extent` that one block covers.
  Extent<2> lanes;        ///< The part of a tile that the block's threads take at one time, x fastest.
  Extent<2> covered;      ///< What the grid reaches: `extent` in whole tiles, or less for a grid that is too small.
  Int64 per_lane = 1;     ///< The elements of `lanes` that each thread takes.
  std::string predicate;  ///< As a person would read it; empty without one.
  ContentsId bitmap{};    ///< A PredicateBitmap's words, in the default packing.
  Int64 active = 0;
  Int64 moved_bytes = 0;  ///< What the active, covered elements need read and written.

  [[nodiscard]] bool built_in() const { return !variant.empty(); }
};

/// A launch that was repeated to time it.
struct Timing {
  StepNumber step = 0;
  std::vector<double> samples_ms;  ///< The kernel alone, by the device's clock. There is at least one.
  double bitmap_ms = 0;            ///< The kernel that made the bitmap, by the device's clock.
  double compile_ms = 0;           ///< This and the next two are by the host's clock.
  double upload_ms = 0;
  double download_ms = 0;
};

/// How a launch's kernel was compiled from the user's file.
struct Compilation {
  StepNumber step = 0;
  std::string compiler;  ///< Such as "NVRTC 13.0".
  std::string log;       ///< Its warnings, and why the usual compiler was not used.
};

/// Something that a step's checks had to leave out, beyond what the device never sees.
struct NotChecked {
  StepNumber step = 0;
  std::string what;
};

/// In the order in which a saved recording's tables are read.
using Row =
    std::variant<RunInfo, ProgramRun, Text, Contents, EmbeddedFile, StackFrame, RecordedStep, ObjectRow, LayoutSet,
                 CountChanged, Snapshot, Misuse, Launch, LaunchArgument, Transfer, Tiling, Timing, Compilation, Trace,
                 Effects, Incident, Trespass, Comparison, Allowance, Guess, NotChecked, Sweep, Finding>;

/// Where a recording goes while it is made: a Recording, or the channel out of a worker. Nothing refers to what has not
/// been added yet, so a recording that stops anywhere can still be read.
class RecordingSink {
 public:
  virtual ~RecordingSink() = default;
  /// `packed` is one zstd frame.
  virtual void add_chunk(ChunkId id, ByteView packed) = 0;
  /// A step or an object with the number of an earlier one takes its place.
  virtual void add(Row row) = 0;
};

}  // namespace bufscope
