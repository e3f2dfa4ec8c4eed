#include "core/findings/hints.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "core/support/text.hpp"

namespace bufscope {
namespace {

/// What a mistaken kernel touches in place of the target's elements.
struct Mistake {
  Extent<2> extent;
  Int64 pitch_bytes;
  std::string hint;
  Int64 shift_bytes = 0;  ///< From the target's start.
};

void add_guard_mistakes(const Layout& target, Extent<2> threads, std::vector<Mistake>& mistakes) {
  const Int64 width = target.width();
  const Int64 height = target.height();
  const auto add = [&](Int64 rows, Int64 columns, std::string hint) {
    mistakes.push_back({Extent<2>(rows, columns), target.pitch_bytes, std::move(hint)});
  };
  add(height, width + 1,
      "Guard off by one: one element past each row is written, as by x <= width in place of x < width.");
  add(height + 1, width, "Guard off by one: one row too many is written, as by y <= height in place of y < height.");
  add(height + 1, width + 1,
      "Guard off by one: a row and a column too many are written, as by <= in place of < for both x and y.");
  const bool wider = threads[1] > width;
  const bool taller = threads[0] > height;
  if (wider)
    add(height, threads[1],
        fmt::format("No guard on x: all {} threads across write, though the width is {}. Test x < width.", threads[1],
                    width));
  if (taller)
    add(threads[0], width,
        fmt::format("No guard on y: all {} threads down write, though the height is {}. Test y < height.", threads[0],
                    height));
  if (wider && taller) {
    add(threads[0], threads[1],
        fmt::format("No guard: all {} threads write, though there are {} elements. Test x < width && y < height.",
                    describe(threads), describe(target.extent)));
  }
  // For a single row or column, writing only the first element would look the same.
  if (width != height && width > 1 && height > 1) {
    const std::string swapped =
        fmt::format("x and y are swapped, or width and height: rows and columns are written as if the size were {}.",
                    describe(Extent<2>(width, height)));
    add(width, height, swapped);
    // With the sizes swapped in the arguments, the grid still ends where it did.
    if (threads.size() > 0) add(std::min(width, threads[0]), std::min(height, threads[1]), swapped);
  }
}

/// `verb` is "read" or "written".
void add_pitch_mistakes(const Layout& target, std::string_view verb, std::vector<Mistake>& mistakes) {
  const Int64 pitch = target.pitch_bytes;
  const auto add = [&](Int64 used, std::string hint) {
    if (used != pitch && used > 0) mistakes.push_back({target.extent, used, std::move(hint)});
  };
  add(target.row_bytes(), fmt::format("Width used as the pitch: rows are {} {} B apart, but they lie {} B apart.", verb,
                                      target.row_bytes(), pitch));
  for (const Int64 unit : std::set{target.type.scalar_bytes(), target.type.size_bytes()}) {
    add(pitch * unit, fmt::format("Byte pitch used as an element stride: rows are {2} {0} × {1} B apart. Add y × "
                                  "pitch to a char pointer, or divide the pitch by {1}. An argument that counts "
                                  "elements takes .stride, not .pitch.",
                                  pitch, unit, verb));
    add(pitch / unit,
        fmt::format("Element stride used as a byte pitch: rows are {} {} B apart, but they lie {} B apart. "
                    "An argument that counts bytes takes .pitch, not .stride.",
                    verb, pitch / unit, pitch));
    add(pitch / unit * unit, fmt::format("The pitch is not a whole number of elements: dividing {} B by {} B loses {} "
                                         "B in each row. Add y × pitch to a char pointer.",
                                         pitch, unit, pitch % unit));
  }
}

/// Whether `kept` is `count` rounded down to a multiple of a power of two or of the block's side.
bool is_rounded_down(Int64 count, Int64 kept, Int64 block_side) {
  const Int64 largest_power = Int64{1} << std::countr_zero(static_cast<std::uint64_t>(kept) | 1024U);
  return kept > 0 && (count - kept < largest_power || (block_side > 0 && kept == count / block_side * block_side));
}

void add_tail_mistake(const ByteMask& written, const Footprint& footprint, const Layout& target, const Dim3& block,
                      std::vector<Mistake>& mistakes) {
  const Int64 start = footprint.front_bytes + target.offset_bytes;
  const Int64 columns = (written.find(false, start, start + target.row_bytes()) - start) / target.type.size_bytes();
  const auto row_written = [&](Int64 row) {
    const Int64 first = start + row * target.pitch_bytes;
    return written.find(true, first, first + 1) == first;
  };
  Int64 rows = 0;
  while (rows < target.height() && row_written(rows)) ++rows;
  if (!is_rounded_down(target.width(), columns, block[0]) || !is_rounded_down(target.height(), rows, block[1])) return;
  std::vector<std::string> parts;
  if (columns < target.width())
    parts.push_back(fmt::format("the last {} of each row", counted(target.width() - columns, "element")));
  if (rows < target.height()) parts.push_back("the last " + counted(target.height() - rows, "row"));
  mistakes.push_back(
      {Extent<2>(rows, columns), target.pitch_bytes,
       fmt::format(
           "Tail dropped: nothing writes {}. Round the grid up, or handle what is left after the last whole group.",
           join(parts, " or "))});
}

/// The hint of the one mistake that touches just the bytes in `touched`. `unseen` are left out of the comparison.
std::string only_fitting(const std::vector<Mistake>& mistakes, const ByteMask& touched, const StridedRuns& unseen,
                         const Footprint& footprint, const Layout& target) {
  const ByteMask seen = touched - unseen;
  std::set<std::string> fitting;
  for (const Mistake& mistake : mistakes) {
    const StridedRuns runs{footprint.front_bytes + target.offset_bytes + mistake.shift_bytes,
                           mistake.extent[1] * target.type.size_bytes(), mistake.pitch_bytes, mistake.extent[0]};
    if (runs.first < 0 || seen.empty() || !seen.lies_within(runs)) continue;
    if ((ByteMask(seen.size(), runs) - unseen - seen).empty()) fitting.insert(mistake.hint);
  }
  return fitting.size() == 1 ? *fitting.begin() : "";
}

std::string cause_in_a_volume(const Recording& recording, const Effects& effects, const Layout& target,
                              const StoredBytes& touched) {
  const Footprint& footprint = recording.object(effects.allocation).footprint;
  const Layout packed{target.offset_bytes, target.element_extent(), target.type, target.pitch_bytes};
  std::vector<Mistake> mistakes;
  add_pitch_mistakes(packed, "taken", mistakes);
  if (target.spare_rows > 0)
    mistakes.push_back(
        {packed.extent, target.pitch_bytes,
         fmt::format("Pitch × height used as the slice pitch: slices are taken {} B apart, but they lie {} B apart.",
                     target.pitch_bytes * target.slice_height(), target.slice_pitch_bytes())});
  return only_fitting(mistakes, recording.mask(touched, footprint), runs_of(footprint, target), footprint, target);
}

/// With a predicate, any shape is possible.
bool is_a_plain_launch(const Recording& recording, StepNumber step) {
  const Tiling* tiling = recording.tiling_at(step);
  return recording.launch_at(step) != nullptr && (tiling == nullptr || tiling->predicate.empty());
}

}  // namespace

std::string cause_in_a_texture(const Recording& recording, const Effects& effects) {
  const Trace* trace = recording.trace_at(effects.step);
  const RecordedObject& allocation = recording.object(effects.allocation);
  const Layout& layout = *allocation.layout;
  for (const Texture& texture : trace == nullptr ? std::span<const Texture>() : trace->textures) {
    const TracedBuffer* buffer = trace->buffer_under(texture);
    if (buffer == nullptr || buffer->allocation != allocation.id) continue;
    const auto start = static_cast<Int64>(texture.address - buffer->address);
    const bool has_rows = texture.shape != TextureShape::buffer && !is_guess(allocation.basis);
    if (has_rows && texture.pitch_bytes != layout.pitch_bytes && texture.size[1] > 1)
      return fmt::format("The texture takes rows {} B apart, but they lie {} B apart.", texture.pitch_bytes,
                         layout.pitch_bytes);
    if (const Int64 room = layout.row_bytes() - layout.locate(start).byte; has_rows && texture.row_bytes() > room)
      return fmt::format("The texture is {} wide, but a row has only {}. Its width counts texels, without the padding.",
                         counted(texture.size[0], "texel"), room / texture.type.size_bytes());
    if (start + texture.end_bytes() > allocation.footprint.size_bytes)
      return fmt::format("The texture of {} ends at byte {}, but its allocation has {} B.", describe(texture),
                         start + texture.end_bytes(), allocation.footprint.size_bytes);
  }
  return {};
}

std::string cause_in_an_index(const ByteMask& touched, const Footprint& footprint, const Layout& target,
                              std::string_view verb) {
  std::vector<Mistake> mistakes;
  const auto add = [&](Int64 shift_bytes, std::string_view where, std::string_view index) {
    mistakes.push_back({target.extent, target.pitch_bytes,
                        fmt::format("Index off by one: each element is {} {}, as by {}.", verb, where, index),
                        shift_bytes});
  };
  add(target.type.size_bytes(), "one place too late", "x + 1");
  add(-target.type.size_bytes(), "one place too early", "x - 1");
  if (target.height() > 1) {
    add(target.pitch_bytes, "one row too late", "y + 1");
    add(-target.pitch_bytes, "one row too early", "y - 1");
  }
  return only_fitting(mistakes, touched, {}, footprint, target);
}

std::string cause_of_stray_writes(const Recording& recording, const Effects& effects) {
  if (const Transfer* copy = recording.transfer_at(effects.step)) return copy_hint(recording, *copy);
  const bool complete = effects.outputs.size() == 1;
  if (!is_a_plain_launch(recording, effects.step) || (!complete && effects.given.size() != 1)) return {};
  const Layout& target = *recording.object(complete ? effects.outputs.front() : effects.given.front()).layout;
  if (target.is_volume()) return cause_in_a_volume(recording, effects, target, effects.written);
  const Footprint& footprint = recording.object(effects.allocation).footprint;
  const ByteMask written = recording.mask(effects.written, footprint);
  const Launch& launch = *recording.launch_at(effects.step);
  // Only the elements that are left out tell a wrong index from a wrong guard, so all writes must be known.
  if (complete || recording.trace_at(effects.step) != nullptr) {
    if (std::string hint = cause_in_an_index(written, footprint, target, "written"); !hint.empty()) return hint;
  }

  std::vector<Mistake> mistakes;
  const auto threads = [&](int axis) { return std::clamp<Int64>(launch.global[axis], 0, max_side); };
  add_guard_mistakes(target, Extent<2>(threads(1), threads(0)), mistakes);
  add_pitch_mistakes(target, "written", mistakes);
  if (complete) add_tail_mistake(written, footprint, target, launch.shape().block, mistakes);
  // Without must_write, a write of the value that an element already had cannot be seen.
  return only_fitting(mistakes, written, complete ? StridedRuns() : runs_of(footprint, target), footprint, target);
}

std::string cause_of_stray_reads(const Recording& recording, const Effects& effects) {
  if (!is_a_plain_launch(recording, effects.step) || effects.given.size() != 1) return {};
  const Layout& target = *recording.object(effects.given.front()).layout;
  if (target.is_volume()) return cause_in_a_volume(recording, effects, target, effects.read);
  const Footprint& footprint = recording.object(effects.allocation).footprint;
  const ByteMask read = recording.mask(effects.read, footprint);
  if (std::string hint = cause_in_an_index(read, footprint, target, "read"); !hint.empty()) return hint;
  std::vector<Mistake> mistakes;
  add_pitch_mistakes(target, "read", mistakes);
  return only_fitting(mistakes, read, runs_of(footprint, target), footprint, target);
}

std::string copy_hint(const Recording& recording, const Transfer& copy) {
  std::vector<std::string> parts;
  for (const auto& [key, side] : {std::pair("src_pitch", copy.from), {"dst_pitch", copy.to}}) {
    if (side.object == ObjectId{} || !recording.object(side.object).layout) return {};
    const RecordedObject& buffer = recording.object(side.object);
    const Int64 pitch = side.row_pitch == 0 ? copy.region[0] : side.row_pitch;
    if (copy.region[1] > 1 && pitch != buffer.layout->pitch_bytes)
      parts.push_back(fmt::format("{} is {} B, but the rows of {} lie {} B apart.", key, pitch,
                                  recording.name(buffer.allocation), buffer.layout->pitch_bytes));
  }
  const Layout& to = *recording.object(copy.to.object).layout;
  if (copy.region[0] == to.width() && to.type.size_bytes() > 1)
    parts.push_back(fmt::format("The width counts bytes, not elements: a row has {} B.", to.row_bytes()));
  return join(parts, " ");
}

}  // namespace bufscope
