#include "core/programs/layouts.hpp"

#include <algorithm>

#include "core/dumps/dump.hpp"
#include "core/dumps/name_hints.hpp"
#include "core/findings/judge.hpp"
#include "core/findings/transfer_rules.hpp"
#include "core/programs/launch_reading.hpp"
#include "core/recording/recorded_elements.hpp"
#include "core/support/temporary.hpp"

namespace bufscope {

namespace {

/// Each guess from contents takes a moment.
constexpr std::size_t max_guesses = 32;
constexpr Int64 least_guessed_bytes = 16 << 10;
constexpr double least_score = 0.5;

bool fits(const Layout& layout, Int64 size_bytes) {
  return layout.width() >= 1 && layout.width() <= max_side && layout.height() >= 1 && layout.height() <= max_side &&
         layout.pitch_bytes >= layout.row_bytes() && layout.pitch_bytes <= max_allocation_bytes / layout.height() &&
         layout.end_bytes() <= size_bytes;
}

/// Whether the buffer holds these rows and no others. Pools round sizes up to a page or more.
bool fills(const Layout& layout, Int64 size_bytes) {
  if (!fits(layout, size_bytes)) return false;
  return size_bytes <= layout.size_bytes() || std::ranges::any_of(std::array{12, 16, 20}, [&](int bits) {
           return size_bytes == round_up(layout.size_bytes(), Int64{1} << bits) &&
                  (bits == 12 || size_bytes >> bits >= 16);
         });
}

void set_layout(RecordedObject& object, const Layout& layout, LayoutBasis basis) {
  if (!fits(layout, object.footprint.size_bytes)) return;
  object.allocation = object.id;
  object.layout = layout;
  object.basis = basis;
}

/// The numbers that a launch gives for one buffer; 0 for those that it does not.
struct Stated {
  Int64 width = 0;
  Int64 height = 0;
  Int64 pitch = 0;
  bool is_stride = false;
  Int64 offset = 0;
};

/// For a pointer to bytes, whose pitch is in bytes.
Layout reading_of_bytes(const BufferParameter& buffer, const Stated& said) {
  const bool divides = said.width > 0 && said.pitch % said.width == 0;
  const ElementType cast = buffer.type.value_or(
      buffer.hinted && (said.width == 0 || divides) ? ElementType{buffer.hinted->scalar} : ElementType{Scalar::u8});
  const Int64 pitch = said.pitch > 0 ? said.pitch : said.width * cast.size_bytes();
  // A cast to a vector is how the kernel works, not what the picture is.
  Layout layout{0, Extent<2>(said.height, said.width * cast.channels), {cast.scalar}, pitch};
  const Int64 column_bytes = divides ? said.pitch / said.width : 0;
  if (column_bytes < 1 || column_bytes > 32 || column_bytes == cast.size_bytes()) return layout;
  // The type does not fill the rows, so a column is a pixel of several channels, or a group that one thread takes.
  const Scalar scalar = column_bytes % cast.scalar_bytes() == 0 ? cast.scalar : Scalar::u8;
  const Int64 scalars = column_bytes / size_bytes(scalar);
  const bool is_group = buffer.type && cast.size_bytes() < column_bytes;
  return {0,
          Extent<2>(said.height, said.width * (is_group ? scalars : 1)),
          {scalar, is_group ? 1 : static_cast<int>(scalars)},
          pitch};
}

/// The likeliest first. Names do not tell for sure whether a pitch counts bytes, elements or scalars.
std::vector<Layout> readings_of(const BufferParameter& buffer, const Stated& said) {
  if (buffer.points_at_bytes) return {reading_of_bytes(buffer, said)};
  const ElementType declared = buffer.type.value_or(ElementType{Scalar::u8});
  std::vector<Layout> readings;
  for (const ElementType type : {declared, ElementType{declared.scalar}}) {
    for (const bool in_elements : {said.is_stride, !said.is_stride})
      readings.push_back(
          {0, Extent<2>(said.height, said.width), type,
           said.pitch == 0 ? said.width * type.size_bytes() : said.pitch * (in_elements ? type.size_bytes() : 1)});
  }
  return readings;
}

/// As many spare rows as spare columns: a stencil's input, whose kernel is told the size without the border.
bool has_border(const Layout& layout, Int64 size_bytes) {
  return layout.row_padding_bytes() == (size_bytes / layout.pitch_bytes - layout.height()) * layout.type.size_bytes();
}

std::optional<Layout> from_copy(const Transfer& copy, const TransferSide& side, const RecordedObject& object,
                                ElementType likely) {
  const Int64 pitch = side.row_pitch == 0 ? copy.region[0] : side.row_pitch;
  if (bytes_moved(copy) == 0 || copy.region[1] < 2 || pitch > object.footprint.size_bytes) return std::nullopt;
  const ElementType type = copy.region[0] % likely.size_bytes() == 0 ? likely : ElementType{Scalar::u8};
  const Layout copied{0, Extent<2>(copy.region[1], copy.region[0] / type.size_bytes()), type, pitch};
  return side.origin == Dim3{} && fills(copied, object.footprint.size_bytes)
             ? copied
             : whole_rows(likely, pitch, object.footprint.size_bytes);
}

std::optional<Layout> from_contents(ContentsReader contents, std::optional<ElementType> type) {
  const TemporaryFolder folder;
  contents.save(folder.path() / "contents");
  try {
    const Dump dump = open_dump(folder.path() / "contents", {.type = type, .big_endian = false, .offset_bytes = 0});
    if (dump.in_doubt || dump.guesses.empty() || dump.guesses.front().score < least_score) return std::nullopt;
    return dump.buffers.front().layout;
  } catch (const InputError&) {
    return std::nullopt;  // No geometry fits it.
  }
}

/// A copy states its pitch, where a name only suggests one. Names can add the width.
void weigh_copy(RecordedObject& object, const Transfer& copy, const TransferSide& side, ElementType likely) {
  const std::optional<Layout> layout = from_copy(copy, side, object, object.layout ? object.layout->type : likely);
  if (!layout) return;
  const bool has_its_pitch = object.layout && layout->pitch_bytes == object.layout->pitch_bytes;
  const bool adds_width = layout->row_padding_bytes() > 0 && has_its_pitch && object.layout->row_padding_bytes() == 0 &&
                          object.basis == LayoutBasis::copy;
  if (object.basis == LayoutBasis::none || adds_width ||
      (object.basis == LayoutBasis::names && side.row_pitch > 0 && !has_its_pitch))
    set_layout(object, *layout, LayoutBasis::copy);
}

}  // namespace

std::set<ObjectId> LayoutFinder::read_calls(Calls which) {
  std::set<ObjectId> concerned;
  const auto has_failed = [&](const auto& work) { return recording_.step_at(work.step)->status != 0; };
  const auto is_due = [&](const auto& work) { return which == Calls::all || work.device_ns >= 0 || has_failed(work); };
  for (; launches_read_ < recording_.launches.size() && is_due(recording_.launches[launches_read_]); ++launches_read_) {
    const Launch& launch = recording_.launches[launches_read_];
    matrices_.read(launch);
    if (!has_failed(launch)) read_launch(launch);
    for (const LaunchArgument& argument : recording_.arguments_of(launch)) concerned.insert(object_of(argument));
  }
  for (; transfers_read_ < recording_.transfers.size(); ++transfers_read_) {
    const Transfer& copy = recording_.transfers[transfers_read_];
    if (copy.kind != Transfer::Kind::rectangle || copy.rules != CopyRules::opencl || has_failed(copy)) continue;
    if (!is_due(copy)) break;
    for (const TransferSide& side : {copy.from, copy.to}) {
      if (side.object == ObjectId{}) continue;
      clues_[side.object].copies.emplace_back(transfers_read_, side);
      concerned.insert(side.object);
    }
  }
  concerned.erase(ObjectId{});
  for (; objects_read_ < recording_.objects.size(); ++objects_read_)
    concerned.insert(concerned.end(), recording_.objects[objects_read_].id);
  for (const ObjectId id : concerned) lay_out(recording_.object(id));
  return concerned;
}

void LayoutFinder::read_launch(const Launch& launch) {
  const ProgramCode* program = recording_.program_of(launch.kernel);
  if (program == nullptr) return;
  std::vector<TextId> names;
  for (const LaunchArgument& argument : recording_.arguments_of(launch)) names.push_back(argument.name);
  const auto [entry, is_new] = parameters_.try_emplace(
      {program->source, program->options, recording_.object(launch.kernel).title, std::move(names)});
  if (is_new) entry->second = buffer_parameters(recording_, launch);
  for (const BufferParameter& parameter : entry->second) read_argument(launch, parameter);
}

void LayoutFinder::read_argument(const Launch& launch, const BufferParameter& parameter) {
  const ObjectId id = object_of(recording_.arguments_of(launch)[parameter.index]);
  if (id == ObjectId{} || clues_[id].named) return;
  Clues& clues = clues_[id];
  if (parameter.type && !clues.type)
    clues.type = ElementType{parameter.type->scalar, parameter.points_at_bytes ? 1 : parameter.type->channels};
  std::optional<Layout> layout = layout_in_launch(recording_, launch, parameter);
  if (!layout) return;
  // A kernel that is told no width takes it from its range.
  if (recording_.is_check() && !parameter.place_of(ParameterRole::width) && launch.global[1] == layout->height())
    layout->extent[1] = std::min(layout->width(), launch.global[0]);
  if (fits(*layout, recording_.object(id).footprint.size_bytes)) clues.named = layout;
}

void LayoutFinder::lay_out(RecordedObject& object) {
  if ((!is_memory(object.kind) && !object.layout) || !is_guess(object.basis)) return;
  // A check's buffers come with their types, and are laid out once.
  if (!recording_.is_check()) object.layout.reset();
  object.basis = LayoutBasis::none;
  static const Clues none;
  const Clues& clues = clues_.contains(object.id) ? clues_.at(object.id) : none;
  const ElementType type = clues.type.value_or(ElementType{Scalar::u8});
  if (clues.named) set_layout(object, *clues.named, LayoutBasis::names);
  if (const Layout* matrix = matrices_.of(object.id)) set_layout(object, *matrix, LayoutBasis::names);
  for (const auto& [index, side] : clues.copies) weigh_copy(object, recording_.transfers[index], side, type);
  if (!recording_.is_check() && !object.layout && object.footprint.size_bytes > 0)
    set_layout(object, without_rows(type, object.footprint.size_bytes), LayoutBasis::none);
}

std::set<ObjectId> LayoutFinder::read_contents() {
  std::map<ObjectId, ContentsId> latest;
  for (const LaunchArgument& argument : recording_.arguments) {
    if (argument.before != ContentsId{})
      latest[object_of(argument)] = argument.after != ContentsId{} ? argument.after : argument.before;
  }
  std::set<ObjectId> tried;
  for (const auto& [id, contents] : latest) {
    RecordedObject& object = recording_.object(id);
    if (object.basis != LayoutBasis::none || object.footprint.size_bytes < least_guessed_bytes) continue;
    if (const auto layout = from_contents(recording_.reader(contents), clues_[id].type))
      set_layout(object, *layout, LayoutBasis::contents);
    tried.insert(id);
    if (tried.size() == max_guesses) break;
  }
  return tried;
}

Layout whole_rows(ElementType type, Int64 pitch_bytes, Int64 size_bytes) {
  if (pitch_bytes % type.size_bytes() != 0) type = {pitch_bytes % type.scalar_bytes() == 0 ? type.scalar : Scalar::u8};
  return {0, Extent<2>(size_bytes / pitch_bytes, pitch_bytes / type.size_bytes()), type, pitch_bytes};
}

Layout without_rows(ElementType type, Int64 size_bytes) {
  return whole_rows(type, size_bytes <= max_side ? size_bytes : 1 << 20, size_bytes);
}

std::optional<Layout> layout_in_launch(const Recording& recording, const Launch& launch,
                                       const BufferParameter& buffer) {
  const std::span<const LaunchArgument> arguments = recording.arguments_of(launch);
  const auto value = [&](ParameterRole role) {
    const std::optional<std::size_t> place = buffer.place_of(role);
    return place ? std::min(size_in(recording, arguments[*place]).value_or(0), max_side) : 0;
  };
  const Int64 stride = value(ParameterRole::stride);
  const Stated said{value(ParameterRole::width), value(ParameterRole::height),
                    stride > 0 ? stride : value(ParameterRole::pitch), stride > 0, value(ParameterRole::offset)};
  const Int64 size_bytes = recording.object(object_of(arguments[buffer.index])).footprint.size_bytes;
  const std::vector<Layout> readings = readings_of(buffer, said);
  // An unknown type with room to spare may be wider than it seems.
  const auto is_sure = [&](const Layout& layout) {
    return said.offset == 0 && (buffer.type || layout.row_bytes() * 2 > layout.pitch_bytes);
  };
  for (const Layout& layout : readings) {
    if (is_sure(layout) && fills(layout, size_bytes)) return layout;
  }
  if (said.pitch == 0) return std::nullopt;
  for (const Layout& layout : readings) {
    // A kernel that takes an offset works on parts of larger pictures. Otherwise further rows are spare.
    if (is_sure(layout) && fits(layout, size_bytes) && !buffer.place_of(ParameterRole::offset) &&
        !has_border(layout, size_bytes))
      return layout;
    const bool width_is_its_own = buffer.own.contains(ParameterRole::width) || !buffer.points_at_bytes;
    if (layout.pitch_bytes * 2 <= size_bytes && (!width_is_its_own || layout.pitch_bytes >= layout.row_bytes()))
      return whole_rows(layout.type, layout.pitch_bytes, size_bytes);
  }
  return std::nullopt;
}

Layout parse_layout(const RecordedObject& allocation, std::string_view text) {
  if (!allocation.is_allocation()) refuse("{} is a view. Correct the layout of its allocation", allocation.name);
  const DumpRequest said = hints_in(text);
  if (!said.type && !said.width && !said.pitch_bytes)
    refuse("\"{}\" is no layout. Write one as 640x480 f32 pitch 2560", text);
  const Layout& old = *allocation.layout;
  Layout layout{.type = said.type.value_or(old.type)};
  const Int64 element_bytes = layout.type.size_bytes();
  const Int64 width =
      said.width.value_or(std::max<Int64>(said.pitch_bytes.value_or(old.row_bytes()) / element_bytes, 1));
  layout.pitch_bytes = said.pitch_bytes.value_or(said.width ? width * element_bytes : old.pitch_bytes);
  layout.extent = Extent<2>(
      said.height.value_or(
          std::max<Int64>(allocation.footprint.size_bytes - width * element_bytes, 0) / layout.pitch_bytes + 1),
      width);
  return layout;
}

SharedRecording with_layout(const Recording& recording, std::string_view buffer, std::string_view text) {
  const RecordedObject& allocation = buffer_named(recording, buffer);
  return with_layout(recording, allocation.id, parse_layout(allocation, text));
}

}  // namespace bufscope
