// An allocation at one step, as cells to draw.
#pragma once

#include "core/findings/transfer_rules.hpp"
#include "core/picture/access_map.hpp"
#include "core/picture/cells.hpp"
#include "core/picture/placement.hpp"
#include "core/picture/scene_comparison.hpp"

namespace bufscope {

/// As a channel: the first three together, as red, green and blue.
inline constexpr int colour_channels = -1;

[[nodiscard]] inline bool can_show_in_colour(ElementType type) { return type.channels == 3 || type.channels == 4; }

/// A footprint as rows of element-sized cells: guard rows, then rows of elements and padding, then guard rows.
/// A row's last cell is short when the pitch is not a multiple of the element.
[[nodiscard]] Region cell_bounds(const Layout& layout, const Footprint& footprint);

/// The part of `bounds` that a first look shows. The guards can be hundreds of rows high, so it has a few of those, and
/// as many more as have a finding in `pyramid`, which may be null.
[[nodiscard]] Region cells_worth_showing(const Layout& layout, const Region& bounds, const Pyramid* pyramid);

struct SceneKey {
  SharedRecording recording;
  ObjectId allocation{};
  StepNumber step = 0;
  int channel = 0;
  bool before = false;  ///< The state before the step, with nothing of what the step did.
  std::optional<SceneReference> reference;
  AccessView access = AccessView::none;  ///< Shown in place of the values, if the step has a trace.
  bool flipped = false;                  ///< The reference's elements are shown in place of the buffer's.
  int guard = any_guard;                 ///< For AccessView::guarded.

  bool operator==(const SceneKey&) const = default;
};

/// Consecutive bytes of one row, with what is known of each.
struct RowBytes {
  Int64 offset = 0;
  Bytes now;
  Bytes before;  ///< Empty when the step changed nothing in the allocation, or made it.
  std::vector<bool> finding;
  std::vector<bool> uninitialised;
};

/// One allocation at one step. Making one reads the launch's bitmap, and its readers read the recording.
class BufferScene : public CellSource {
 public:
  /// Throws InputError if the allocation has no contents by then.
  explicit BufferScene(SceneKey key, const std::stop_token& stop = {});
  [[nodiscard]] static bool exists(const SceneKey& key);

  [[nodiscard]] const SceneKey& key() const { return key_; }
  [[nodiscard]] const Layout& layout() const { return *allocation_.layout; }
  [[nodiscard]] const Footprint& footprint() const { return allocation_.footprint; }
  /// Of the step's launch, if its positions have a place here. Otherwise null.
  [[nodiscard]] const Tiling* tiling() const { return tiling_; }
  [[nodiscard]] const Placement& placement() const { return placement_; }
  /// Where the launch's thread blocks lie, if they tile the buffer.
  struct Blocks {
    Region covered;
    Extent<2> tile;
  };
  [[nodiscard]] std::optional<Blocks> blocks() const;
  /// Nothing outside the launch's placement.
  [[nodiscard]] std::optional<bool> predicate_at(Index<2> cell) const;

  [[nodiscard]] const std::optional<SceneComparison>& comparison() const { return comparison_; }
  [[nodiscard]] const std::optional<AccessMap>& accesses() const { return accesses_; }
  /// The rectangles of the step's 2D copy, if it has one.
  [[nodiscard]] std::optional<TransferSides> copy() const;
  [[nodiscard]] const std::string& name() const { return allocation_.name; }
  /// The views that are alive at the step, with their names.
  [[nodiscard]] std::vector<std::pair<std::string, Region>> views() const;

  [[nodiscard]] Region bounds() const override { return cell_bounds(layout(), footprint()); }
  [[nodiscard]] bool in_colour() const override { return key_.channel == colour_channels && !accesses_; }
  /// Colours of u8 span 0 to 255, whatever values there are.
  [[nodiscard]] bool is_photograph() const { return in_colour() && layout().type.scalar == Scalar::u8; }
  [[nodiscard]] RowReader row_reader() const override;

  /// One entry for each row of `cells`, cut to the row and to the footprint.
  [[nodiscard]] std::vector<RowBytes> read_bytes(const Region& cells) const;

 private:
  class Reader;

  SceneKey key_;
  const RecordedObject& allocation_;
  const Snapshot* snapshot_;
  const Snapshot* previous_ = nullptr;  ///< If the step changed it.
  ByteMask marked_;                     ///< By the step's findings.
  const Tiling* tiling_ = nullptr;
  Placement placement_;
  PredicateBitmap bitmap_;
  std::optional<SceneComparison> comparison_;
  std::optional<AccessMap> accesses_;
};

}  // namespace bufscope
