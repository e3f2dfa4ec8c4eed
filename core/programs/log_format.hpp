// The log that a captured program writes and that bufscope reads.
#pragma once
#include "core/geometry/layout.hpp"
#include "core/geometry/pitch.hpp"
#include "core/recording/rows.hpp"

namespace bufscope::logged {

// What the layer writes while a program runs: one file for each process, in a folder that `capture` follows.
// A record is a Head, one of the structs below, and a tail. Texts, stacks, calls, objects and chunks are numbered
// from 1 in the order of their records, and ids in a log are those numbers.

inline constexpr const char* folder_variable = "BUFSCOPE_CAPTURE";
/// Kernels' names with commas between, or "all".
inline constexpr const char* snapshots_variable = "BUFSCOPE_SNAPSHOTS";
/// The same folder for the simulator's libraries, so that a capture's OpenCL layer and a check never mix.
inline constexpr const char* check_variable = "BUFSCOPE_CHECK";
/// In the folder: a Shared, which all processes map.
inline constexpr const char* shared_file = "shared";
inline constexpr const char* file_prefix = "log-";
/// After a log's name, for a file of only Timed records. Drivers report times from threads of their own, which would
/// take the log's memory out of the program's cache at every command.
inline constexpr const char* times_extension = ".times";

inline constexpr Int64 max_calls = 10'000'000;

/// One of the reasons for a skipped snapshot.
inline constexpr const char* over_budget = "the budget for snapshots has no room for it";

struct Shared {
  Int64 budget_bytes = 0;
  Int64 spent_bytes = 0;
  Int64 calls = 0;
  Int64 error = 0;       ///< The errno that stopped a log.
  Int64 timeout_ms = 0;  ///< For one simulated launch.
  Int64 programs = 0;    ///< OpenCL's, for the names of their sources.
  PitchPolicy pitch;     ///< What pitched allocations get.
};

enum class Record : Int32 {
  started,
  text,
  stack,
  device,
  extension,
  called,
  failed,
  misused,
  made,
  destroyed,
  built,
  launched,
  moved,
  timed,
  chunk,
  taken,
  noted,
  fact,
  packed,
  source,
  remark,
  lacked,
  script_stack,
  described
};

/// The size is written last, so a record that a crash cut short has a size of 0 and ends the log.
struct Head {
  Int32 size_bytes = 0;  ///< With the head. The next record starts on a multiple of 8.
  Record record = Record::started;
};

struct Started {
  static constexpr Record record = Record::started;
  Int32 process;
};

/// Its tail is the text.
struct Text {
  static constexpr Record record = Record::text;
};

struct Place {
  Int64 offset;
  TextId module;
  Int32 unused = 0;
};

/// Its tail is the return addresses as Places, the innermost first.
struct Stack {
  static constexpr Record record = Record::stack;
};

struct ScriptLine {
  TextId file;
  TextId function;
  Int32 line;
};

/// A stack of its own. Its tail is ScriptLines, the innermost first, which stand for the interpreter's part of
/// `native`.
struct ScriptStack {
  static constexpr Record record = Record::script_stack;
  Int32 native;
};

struct Device {
  static constexpr Record record = Record::device;
  TextId name;
  TextId driver;
  TextId kind;
  Int32 alignment_bytes;
  Int32 cache_line_bytes;
};

/// The program got the address of an extension's function, whose calls pass no layer.
struct Extension {
  static constexpr Record record = Record::extension;
  TextId function;
};

struct Called {
  static constexpr Record record = Record::called;
  Int64 time_ns;
  ObjectId object;
  Action action;
  TextId function;
  Int32 stack;
  Int32 thread;
};

struct Failed {
  static constexpr Record record = Record::failed;
  Int32 call;
  Int32 status;
};

struct Misused {
  static constexpr Record record = Record::misused;
  Int32 call;
  ObjectId object;
};

struct Object {
  ObjectId parent{};  ///< What it keeps alive.
  Int64 size_bytes = 0;
  Int64 origin_bytes = 0;  ///< Of a sub-buffer.
  Int64 width = 0;         ///< Of an image, as are the height, the pitch and the type.
  Int64 height = 0;
  Int64 pitch_bytes = 0;
  ElementType type{Scalar::u8};
  ObjectKind kind = ObjectKind::context;
  Int32 made = 0;     ///< The call.
  TextId title{};     ///< A kernel's or a variable's name.
  TextId api_type{};  ///< This and the rest are for CUDA, whose buffers state their rows like an image.
  Int64 front_bytes = 0;
  Int64 rear_bytes = 0;
  Int64 slice_rows = 0;  ///< Of a volume, whose `height` has the rows of all slices.
  ImageCodes image;
};

struct Made {
  static constexpr Record record = Record::made;
  Object row;
};

/// The program has said how a buffer's elements lie.
struct Described {
  static constexpr Record record = Record::described;
  ObjectId object;
  Layout layout;
};

struct Destroyed {
  static constexpr Record record = Record::destroyed;
  ObjectId object;
};

struct Built {
  static constexpr Record record = Record::built;
  ObjectId program;
  TextId source;
  TextId options;
  TextId folder;
};

/// The row's `step` is the call, here and in Moved. Its tail is the LaunchArguments.
struct Launched {
  static constexpr Record record = Record::launched;
  Launch row;
};

struct Moved {
  static constexpr Record record = Record::moved;
  Transfer row;
};

struct Timed {
  static constexpr Record record = Record::timed;
  Int32 call;
  Int64 device_ns;
};

/// Its tail is chunk_bytes of a snapshot, or the rest of one.
struct Chunk {
  static constexpr Record record = Record::chunk;
};

/// Its tail is the chunks' numbers, each an Int32.
struct SnapshotTaken {
  static constexpr Record record = Record::taken;
  ObjectId object;
  Int32 call;
  Int32 after;
};

struct Noted {
  static constexpr Record record = Record::noted;
  Int32 call;
  TextId text;
};

/// Its tail is a Row as JSON: what the simulator saw, or the Contents that such a row names.
struct Fact {
  static constexpr Record record = Record::fact;
};

/// Its tail is the next chunk of those Contents, compressed.
struct Packed {
  static constexpr Record record = Record::packed;
};

/// A file that kernels were compiled from.
struct Source {
  static constexpr Record record = Record::source;
  TextId path;
  TextId text{};  ///< For one that the program only had in memory.
};

/// A sentence for the report's notes.
struct Remark {
  static constexpr Record record = Record::remark;
  TextId text;
};

/// The program was ended, as it needs something that the simulator lacks.
struct Lacked {
  static constexpr Record record = Record::lacked;
  TextId what;
};

}  // namespace bufscope::logged
