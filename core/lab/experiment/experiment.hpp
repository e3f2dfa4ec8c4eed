// An experiment as plain data: what the user wrote, before any device has had its say.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <variant>
#include <vector>

#include "core/arrays/compare.hpp"
#include "core/geometry/pitch.hpp"
#include "core/recording/finding.hpp"
#include "core/support/file.hpp"

namespace bufscope {

inline constexpr int max_steps = 2000;

struct Fill {
  enum class Kind { none, number, ramp, random, file };
  Kind kind = Kind::none;
  std::string text;  ///< The number or the path.
  bool operator==(const Fill&) const = default;
};

/// From one slice of a volume to the next. With 0 they lie back to back.
struct SlicePitch {
  Int64 amount = 0;
  bool counts_rows = false;  ///< Otherwise bytes.

  bool operator==(const SlicePitch&) const = default;
};

struct AllocateStep {
  std::string name;
  std::string like;  ///< An earlier buffer that supplies what the fill's file does not.
  std::optional<Int64> width;
  std::optional<Int64> height;
  std::optional<ElementType> type;
  PitchPolicy pitch;
  Fill fill;
  std::optional<Int64> seed;
  std::vector<std::string> guessed;  ///< The keys that a proposal filled in and nobody has confirmed.
  std::optional<Int64> file_pitch;   ///< This and the offset are of a raw file that fills it.
  std::optional<Int64> file_offset;
  /// At `file_pitch`, the allocation is all of that file's bytes, with no poison between rows.
  bool keep_padding = false;
  std::optional<Int64> depth;
  SlicePitch slice_pitch;
  std::string width_term;  ///< This and the next stand in place of a number, as in "a.height".
  std::string height_term;
  bool operator==(const AllocateStep&) const = default;
};

struct ViewStep {
  std::string name;
  std::string of;
  Int64 x = 0;
  Int64 y = 0;
  std::optional<Int64> width;  ///< Without it, to the parent's edge.
  std::optional<Int64> height;
  Int64 z = 0;  ///< The slice of a volume that `y` counts from.

  bool operator==(const ViewStep&) const = default;
};

struct Predicate {
  enum class Kind { none, expression, bits, file };
  Kind kind = Kind::none;
  std::string text;
  bool operator==(const Predicate&) const = default;
};

/// A value for a `__device__` or `__constant__` variable.
struct Assignment {
  std::string variable;
  std::string value;  ///< As an argument is written, or a path.
  bool from_file = false;
  bool operator==(const Assignment&) const = default;
};

/// Each of `args`, `block` and `grid` is a list of names, numbers and arithmetic, as text. An argument can also be
/// "null", "local: BYTES", "bytes: HEX", a texture, a sampler, or a struct as in "{data = src, pitch = src.pitch}".
struct LaunchStep {
  std::string kernel;
  std::vector<std::string> args;
  std::string variant;
  Predicate predicate;
  std::vector<std::string> block;
  std::vector<std::string> grid;
  std::vector<std::string> must_write;
  std::vector<FindingKind> allow;
  std::string source;  ///< The file that has the kernel; empty for a built-in one. The rest is only for such files.
  std::vector<std::string> options;
  std::vector<std::string> global;
  std::vector<std::string> offset;
  std::string shared;
  std::vector<Assignment> set;
  std::vector<std::string> guessed;  ///< As for a buffer. "args.2" is the second argument.
  bool cooperative = false;
  bool operator==(const LaunchStep&) const = default;
};

struct RetainStep {
  std::string name;
  bool operator==(const RetainStep&) const = default;
};

struct ReleaseStep {
  std::string name;
  bool operator==(const ReleaseStep&) const = default;
};

/// Its sizes are numbers or arithmetic, as text. Those left empty take all of `from`, at the buffers' own pitches.
struct CopyStep {
  std::string name;  ///< The destination.
  std::string from;
  std::string width_bytes;
  std::string height;
  std::string src_pitch;
  std::string dst_pitch;
  std::vector<std::string> src_origin;  ///< x in bytes, y in rows, and z in slices.
  std::vector<std::string> dst_origin;
  std::vector<std::string> must_write;
  std::vector<FindingKind> allow;
  std::string depth;

  bool operator==(const CopyStep&) const = default;
};

/// What a buffer is compared with.
struct Reference {
  enum class Kind { buffer, file, previous_run };
  Kind kind = Kind::buffer;
  std::string text;  ///< The name or the path.

  bool operator==(const Reference&) const = default;
};

struct CompareStep {
  std::string name;
  Reference with;
  Tolerance tolerance;

  bool operator==(const CompareStep&) const = default;
};

using Step = std::variant<AllocateStep, ViewStep, LaunchStep, RetainStep, ReleaseStep, CopyStep, CompareStep>;

struct Experiment {
  std::vector<Step> steps;
  bool operator==(const Experiment&) const = default;
};

/// Where the files that an experiment names are.
struct Inputs {
  Path folder;                           ///< What relative paths start from.
  std::map<std::string, Path> unpacked;  ///< Those that came out of a recording or an example, by their names there.
  Path tree;  ///< Holds a recording's kernel files and headers as they lay to each other. `folder` is then inside it.

  [[nodiscard]] Path resolve(const std::string& name) const;
};

/// The key that says what kind of step it is, such as "allocate".
[[nodiscard]] std::string_view verb_of(const Step& step);
/// "allocate src"
[[nodiscard]] std::string title_of(const Step& step);
/// The buffer or view that the step makes, or null.
[[nodiscard]] const std::string* name_made_by(const Step& step);
/// The paths of the files that the step reads, as it writes them. A kernel's file comes first.
[[nodiscard]] std::vector<const std::string*> files_named_by(const Step& step);
/// The file of the first launch that has one, or null.
[[nodiscard]] const std::string* first_own_source(const Experiment& experiment);
/// "x % 3 == 0", "bits 10 01", "mask m.npy", or nothing.
[[nodiscard]] std::string describe(const Predicate& predicate);
/// "ref", "ref.npy" or "the run before".
[[nodiscard]] std::string describe(const Reference& reference);
/// The step's guessed keys, or null for a kind of step that has none.
[[nodiscard]] const std::vector<std::string>* guesses_in(const Step& step);
[[nodiscard]] inline bool has_guesses(const Step& step) {
  return guesses_in(step) != nullptr && !guesses_in(step)->empty();
}
/// The name among Inputs::unpacked of what a compare step's buffer held in the run before.
[[nodiscard]] std::string previous_run_input(StepNumber step);

}  // namespace bufscope
