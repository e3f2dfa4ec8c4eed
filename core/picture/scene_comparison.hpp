// Marks where a buffer on show differs from a reference.
#pragma once

#include "core/arrays/compare.hpp"
#include "core/dumps/geometry.hpp"
#include "core/recording/recording.hpp"

namespace bufscope {

/// What a scene's elements are held against: a file, or a buffer of a recording as it was at the scene's step.
struct SceneReference {
  std::string subject;  ///< The buffer or view that is compared.
  Path file;
  SharedRecording recording;
  std::string buffer;
  Tolerance tolerance;
  std::optional<DumpRequest> raw;  ///< What a raw file is taken to be, if not just like the subject.
  std::optional<std::size_t> plane;
  int file_changes = 0;  ///< Tells the file from what it held before.

  bool operator==(const SceneReference&) const = default;
};

/// Which cells of an allocation differ from a reference.
class SceneComparison {
 public:
  using Replacer = std::function<void(Index<2> first, ElementType type, ByteSpan elements)>;

  /// Reads both sides whole. If they cannot be compared, summary() says why. Throws Cancelled.
  SceneComparison(const Recording& recording, StepNumber step, SceneReference reference, const std::stop_token& stop);

  [[nodiscard]] const std::string& summary() const { return summary_; }
  [[nodiscard]] const std::optional<Index<2>>& first_difference() const { return first_; }
  [[nodiscard]] bool differs(Index<2> cell) const { return is_compared(cell) && differing_.at(element_at(cell)); }
  /// The reference's element for a cell, with its type. Nothing for a cell that was not compared.
  [[nodiscard]] std::optional<std::pair<ElementType, Bytes>> expected(Index<2> cell) const;

  /// For one thread: overwrites the compared ones among the elements from `first` on with the reference's, in `type`.
  [[nodiscard]] Replacer replacer() const;

  /// The allocation's `elements` after that replacement. It refers to this comparison.
  [[nodiscard]] std::unique_ptr<ArrayFile> flipped(std::unique_ptr<ArrayFile> elements) const;

 private:
  [[nodiscard]] std::unique_ptr<ArrayFile> open() const;

  [[nodiscard]] bool is_compared(Index<2> cell) const {
    return !region_.empty() && subject_.has_element(cell - region_.origin);
  }
  [[nodiscard]] Index<2> element_at(Index<2> cell) const { return subject_.element_at(cell - region_.origin); }

  SceneReference reference_;
  Layout allocation_;
  Layout subject_;
  StepNumber step_;
  Region region_;
  PredicateBitmap differing_;
  std::optional<Index<2>> first_;

  std::string summary_;
};

}  // namespace bufscope
