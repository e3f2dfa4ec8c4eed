#include "core/picture/buffer_scene.hpp"

#include <cmath>

#include "core/findings/judge.hpp"
#include "core/geometry/scalar_value.hpp"

namespace bufscope {
namespace {

const Snapshot* snapshot_for(const SceneKey& key) {
  const RecordedObject& allocation = key.recording->object(key.allocation);
  return key.before ? allocation.snapshot_before(key.step) : allocation.snapshot_after(key.step);
}

/// A stretch of a stored ByteMask.
class MaskReader {
 public:
  explicit MaskReader(ContentsReader contents) : contents_(std::move(contents)) {}

  /// Returns whether any bit near the stretch is set.
  bool load(Int64 position, Int64 size) {
    skipped_ = position % 8;
    bits_.resize(ceil_div(skipped_ + size, 8));
    contents_.read(position / 8, bits_);
    return std::ranges::any_of(bits_, [](std::byte bits) { return bits != std::byte{0}; });
  }

  [[nodiscard]] bool at(Int64 i) const {
    return (std::to_integer<unsigned>(bits_[(i + skipped_) / 8]) >> ((i + skipped_) % 8) & 1U) != 0;
  }

 private:
  ContentsReader contents_;
  Bytes bits_;
  Int64 skipped_ = 0;
};

}  // namespace

class BufferScene::Reader {
 public:
  explicit Reader(const BufferScene& scene)
      : scene_(scene), layout_(scene.layout()), now_(scene.key_.recording->reader(scene.snapshot_->contents)) {
    const Recording& recording = *scene.key_.recording;
    if (scene.previous_ != nullptr) before_.emplace(recording.reader(scene.previous_->contents));
    if (scene.snapshot_->uninitialised != ContentsId{})
      uninitialised_.emplace(recording.reader(scene.snapshot_->uninitialised));

    if (scene.key_.flipped && scene.comparison_) replace_ = scene.comparison_->replacer();
  }

  [[nodiscard]] RowBytes read_bytes(Index<2> first, Int64 count) {
    load(first, count);
    RowBytes row = row_;
    const Int64 size = std::ssize(row.now);
    row.finding.resize(size);
    row.uninitialised.resize(size);
    for_each_finding([&](Int64 byte) { row.finding[byte] = true; });
    if (load_uninitialised()) {
      for (Int64 byte = 0; byte < size; ++byte) row.uninitialised[byte] = uninitialised_->at(byte);
    }
    return row;
  }

  void read_cells(Index<2> first, std::span<Cell> into) {
    load(first, std::ssize(into));
    std::ranges::fill(into, Cell{});
    if (layout_.has_element(first))
      read_elements(first, into.first(std::min(std::ssize(into), layout_.width() - first[1])));

    if (scene_.accesses_) scene_.accesses_->paint(first, into);
    // At the footprint's ends the loaded bytes may start or stop within a cell.
    const Int64 element_bytes = layout_.type.size_bytes();
    const Int64 lead = row_.offset - layout_.offset_of(first);
    for_each_finding([&](Int64 byte) { into[(lead + byte) / element_bytes].flags |= Cell::finding; });
    if (row_.before.empty() || std::memcmp(row_.now.data(), row_.before.data(), row_.now.size()) == 0) return;
    for (Int64 i = 0; i < std::ssize(into); ++i) {
      const Int64 end = std::min((i + 1) * element_bytes - lead, std::ssize(row_.now));
      std::byte difference{};
      for (Int64 byte = std::max<Int64>(i * element_bytes - lead, 0); byte < end; ++byte)
        difference |= row_.now[byte] ^ row_.before[byte];
      into[i].flags |= difference != std::byte{0} ? Cell::changed : 0U;
    }
  }

 private:
  [[nodiscard]] Int64 position() const { return scene_.footprint().front_bytes + row_.offset; }

  void load(Index<2> first, Int64 count) {
    const Footprint& footprint = scene_.footprint();
    const Int64 limit = footprint.size_bytes + footprint.rear_bytes;
    row_.offset = std::clamp(layout_.offset_of(first), -footprint.front_bytes, limit);
    const Int64 end = std::min(
        {layout_.offset_of(Index<2>(first[0], first[1] + count)), layout_.offset_of(Index<2>(first[0] + 1, 0)), limit});
    row_.now.resize(std::max<Int64>(end - row_.offset, 0));
    now_.read(position(), row_.now);
    if (replace_ && row_.offset == layout_.offset_of(first)) replace_(first, layout_.type, row_.now);
    if (!before_) return;
    row_.before.resize(row_.now.size());
    before_->read(position(), row_.before);
  }

  bool load_uninitialised() { return uninitialised_ && uninitialised_->load(position(), std::ssize(row_.now)); }

  template <class Visit>
  void for_each_finding(Visit visit) const {
    scene_.marked_.for_each_run(position(), position() + std::ssize(row_.now), [&](Int64 begin, Int64 end) {
      for (Int64 at = begin; at < end; ++at) visit(at - position());
    });
  }

  void read_elements(Index<2> first, std::span<Cell> into) {
    const ElementType type = layout_.type;
    const Int64 element_bytes = type.size_bytes();
    const bool in_colour = scene_.in_colour();
    const Int64 first_byte = std::max(scene_.key_.channel, 0) * type.scalar_bytes();
    for (int c = 0; c < (in_colour ? 3 : 1); ++c) {
      values_[c].resize(into.size());
      read_as_floats(type.scalar, &row_.now[first_byte + c * type.scalar_bytes()], element_bytes, values_[c]);
    }
    const std::array channels{values_[0].data(), values_[in_colour ? 1 : 0].data(), values_[in_colour ? 2 : 0].data()};
    const bool made_now = !scene_.key_.before && scene_.allocation_.made == scene_.key_.step;
    const std::uint32_t always = made_now ? Cell::changed : 0U;
    for (std::size_t i = 0; i < into.size(); ++i) {
      const std::array values{channels[0][i], channels[1][i], channels[2][i]};
      std::uint32_t kind = Cell::has_value;
      if (!(std::isfinite(values[0]) && std::isfinite(values[1]) && std::isfinite(values[2]))) {
        kind = std::ranges::any_of(values, [](float value) { return std::isnan(value); }) ? Cell::not_a_number
                                                                                          : Cell::infinite;
      }
      into[i] = {values, kind | always};
    }
    if (load_uninitialised()) {
      for (Int64 i = 0; i < std::ssize(into); ++i) {
        if (uninitialised_->at(i * element_bytes + first_byte)) into[i] = {{}, Cell::uninitialised};
      }
    }
    if (scene_.tiling_ != nullptr) mark_predicates(first, into);
    for (Int64 i = 0; scene_.comparison_ && i < std::ssize(into); ++i) {
      if (scene_.comparison_->differs(first + Index<2>(0, i))) into[i].flags |= Cell::differs;
    }
  }

  void mark_predicates(Index<2> first, std::span<Cell> into) const {
    const Region part = scene_.placement_.region.intersected({first, Extent<2>(1, std::ssize(into))});
    if (part.empty()) return;
    const PredicateWord* words = scene_.bitmap_.words().data();
    const Int64 words_per_row = scene_.bitmap_.words_per_row();
    Index<2> position = scene_.placement_.position_of(part.origin);
    const Index<2> step = scene_.placement_.turned(Index<2>(0, 1));
    for (Cell& cell : into.subspan(part.left() - first[1], part.extent[1])) {
      const bool on = (words[position[0] * words_per_row + (position[1] >> 5)] >> (position[1] & 31) & 1U) != 0;
      cell.flags |= on ? Cell::predicate_on : Cell::predicate_off;
      position += step;
    }
  }

  const BufferScene& scene_;
  const Layout& layout_;
  ContentsReader now_;
  std::optional<ContentsReader> before_;
  std::optional<MaskReader> uninitialised_;

  std::function<void(Index<2>, ElementType, ByteSpan)> replace_;
  RowBytes row_;
  std::array<std::vector<float>, 3> values_;
};

Region cells_worth_showing(const Layout& layout, const Region& bounds, const Pyramid* pyramid) {
  const Int64 guard_rows = 1 + layout.height() / 100;
  const auto [top, bottom] =
      pyramid != nullptr ? rows_with(*pyramid, Cell::finding | Cell::marked) : std::pair<Int64, Int64>();
  return bounds.intersected(Region::between(std::min<Int64>(top, 0) - guard_rows, 0,
                                            std::max(bottom, layout.height()) + guard_rows, bounds.right()));
}

Region cell_bounds(const Layout& layout, const Footprint& footprint) {
  return Region::between(layout.locate(-footprint.front_bytes).row, 0,
                         layout.locate(footprint.size_bytes + footprint.rear_bytes - 1).row + 1,
                         ceil_div(layout.pitch_bytes, layout.type.size_bytes()));
}

BufferScene::BufferScene(SceneKey key, const std::stop_token& stop)
    : key_(std::move(key)), allocation_(key_.recording->object(key_.allocation)), snapshot_(snapshot_for(key_)) {
  if (!exists(key_)) refuse("{} has no contents at step {}", allocation_.name, key_.step);
  if (in_colour() ? !can_show_in_colour(layout().type) : key_.channel >= layout().type.channels) key_.channel = 0;
  if (key_.before) return;
  const Recording& recording = *key_.recording;
  if (key_.reference) comparison_.emplace(recording, key_.step, *key_.reference, stop);
  if (key_.access != AccessView::none && recording.trace_at(key_.step) != nullptr)
    accesses_.emplace(key_.recording, key_.step, key_.allocation, key_.access, key_.guard, stop);
  if (snapshot_->step == key_.step) previous_ = allocation_.snapshot_before(key_.step);
  marked_ = ByteMask(footprint().total_bytes());
  for (const Finding& finding : recording.findings) {
    if (finding.step == key_.step && finding.allocation == key_.allocation && finding.marks_bytes())
      marked_ |= marked_bytes(recording, finding);
  }
  const Tiling* tiling = recording.tiling_at(key_.step);
  if (tiling == nullptr) return;
  if (const auto placement = place_launch(recording, *tiling, key_.allocation)) {
    tiling_ = tiling;
    placement_ = *placement;
    bitmap_ = recording.bitmap(*tiling);
  }
}

std::optional<TransferSides> BufferScene::copy() const {
  const Transfer* transfer = key_.recording->transfer_at(key_.step);
  if (transfer == nullptr || (!transfer->has_rows() && transfer->region[2] < 2)) return std::nullopt;
  return sides_of(*key_.recording, *transfer);
}

bool BufferScene::exists(const SceneKey& key) {
  return key.recording && key.recording->object(key.allocation).layout && snapshot_for(key) != nullptr;
}

std::optional<BufferScene::Blocks> BufferScene::blocks() const {
  if (tiling_ != nullptr)
    return Blocks{{placement_.region.origin, placement_.turned(tiling_->covered)}, placement_.turned(tiling_->tile)};
  const Trace* trace = key_.recording->trace_at(key_.step);
  if (trace == nullptr || key_.before) return std::nullopt;
  const auto use = std::ranges::find(trace->buffers, key_.allocation, &TracedBuffer::allocation);
  const Extent<2> tile(trace->shape.block[1], trace->shape.block[0]);
  const Extent<2> covered(tile[0] * trace->shape.grid[1], tile[1] * trace->shape.grid[0]);
  // A thread for each element: the grid is within a block of the buffer's size, and its rows step by the pitch.
  const bool matches =
      std::abs(covered[0] - layout().height()) < tile[0] && std::abs(covered[1] - layout().width()) < tile[1];
  if (use == trace->buffers.end() || !matches || (tile[0] > 1 && use->row_step_bytes != layout().pitch_bytes))
    return std::nullopt;
  return Blocks{{{}, covered}, tile};
}

std::optional<bool> BufferScene::predicate_at(Index<2> cell) const {
  if (tiling_ == nullptr || !placement_.region.contains(cell)) return std::nullopt;
  return bitmap_.at(placement_.position_of(cell));
}

std::vector<std::pair<std::string, Region>> BufferScene::views() const {
  std::vector<std::pair<std::string, Region>> alive;
  for (const RecordedObject& object : key_.recording->objects) {
    const bool is_view = object.allocation == key_.allocation && object.id != key_.allocation;
    if (is_view && object.count_after(key_.before ? key_.step - 1 : key_.step) > 0)
      alive.emplace_back(object.name, layout().region_of(*object.layout));
  }
  return alive;
}

CellSource::RowReader BufferScene::row_reader() const {
  return [reader = std::make_shared<Reader>(*this)](Index<2> first, std::span<Cell> into) {
    reader->read_cells(first, into);
  };
}

std::vector<RowBytes> BufferScene::read_bytes(const Region& cells) const {
  Reader reader(*this);
  std::vector<RowBytes> rows;
  for (Int64 row = cells.top(); row < cells.bottom(); ++row)
    rows.push_back(reader.read_bytes(Index<2>(row, cells.left()), cells.extent[1]));
  return rows;
}

}  // namespace bufscope
