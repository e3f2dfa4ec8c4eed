#include "core/dumps/dump.hpp"

#include <utility>

#include "core/arrays/export.hpp"
#include "core/arrays/npy.hpp"
#include "core/arrays/picture.hpp"
#include "core/dumps/raw_reading.hpp"
#include "core/findings/judge.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

using ArrayOpener = std::function<std::shared_ptr<ArrayFile>()>;

/// Tight rows of elements that are worked out when they are read.
DumpBuffer computed_buffer(std::string name, const ArrayShape& shape, const ArrayOpener& open) {
  const Layout layout{0, shape.extent, shape.type, shape.extent[1] * shape.type.size_bytes()};
  check_layout(layout);
  return {std::move(name), layout, layout.size_bytes(), std::nullopt,
          [open, size = shape.type.size_bytes()]() -> ByteSource {
            return [array = open(), size](Int64 offset, ByteSpan into) {
              if (offset % size == 0 && std::ssize(into) % size == 0) return array->read(offset / size, into);
              Bytes whole(round_up(offset % size + std::ssize(into), size));
              array->read(offset / size, whole);
              std::memcpy(into.data(), &whole[offset % size], into.size());
            };
          }};
}

/// Big-endian scalars come out little-endian, wherever a read starts and ends.
void read_swapped(const File& file, Int64 start, const Layout& layout, Int64 offset, ByteSpan into) {
  const Int64 size = layout.type.scalar_bytes();
  for (Bytes run; !into.empty();) {
    const Int64 byte = layout.locate(offset).byte;
    const bool in_row = byte < layout.row_bytes();
    const Int64 count = std::min(std::ssize(into), (in_row ? layout.row_bytes() : layout.pitch_bytes) - byte);
    const Int64 lead = in_row ? byte % size : 0;
    run.resize(in_row ? round_up(lead + count, size) : count);
    file.read_at(start + offset - lead, run);
    if (in_row) reverse_each(run, size);
    std::memcpy(into.data(), &run[lead], count);
    offset += count;
    into = into.subspan(count);
  }
}

DumpBuffer plane_buffer(const Dump& dump, const std::shared_ptr<File>& file, const Plane& plane, Int64 frame) {
  const Int64 start = plane.layout.offset_bytes + frame * dump.geometry.frame_bytes;
  Layout layout = plane.layout;
  layout.offset_bytes = 0;
  const bool swapped = dump.request.big_endian.value_or(false) && layout.type.scalar_bytes() > 1;
  return {plane.name, layout, std::min(layout.size_bytes(), dump.geometry.file_bytes - start),
          swapped ? std::nullopt : std::optional(start), [file, start, layout, swapped]() -> ByteSource {
            return [=](Int64 offset, ByteSpan into) {
              if (swapped) {
                read_swapped(*file, start, layout, offset, into);
              } else {
                file->read_at(start + offset, into);
              }
            };
          }};
}

void check_frame(const Dump& dump) {
  if (dump.request.frame >= dump.geometry.frames)
    refuse("there is no frame {}. It has {}, counted from 0", dump.request.frame,
           counted(dump.geometry.frames, "frame"));
}

std::vector<DumpBuffer> raw_buffers(const Dump& dump, const std::shared_ptr<File>& file, Int64 frame) {
  std::vector<DumpBuffer> buffers;
  for (const Plane& plane : dump.geometry.planes) buffers.push_back(plane_buffer(dump, file, plane, frame));
  const PixelFormat* format = dump.request.format;
  if (format == nullptr) return buffers;
  const auto open = [format, planes = buffers, picture = dump.geometry.picture,
                     matrix = dump.request.matrix]() -> std::shared_ptr<ArrayFile> {
    std::vector<std::unique_ptr<ArrayFile>> arrays;
    arrays.reserve(planes.size());
    for (const DumpBuffer& plane : planes) arrays.push_back(plane.elements());
    return colour_picture(*format, picture, std::move(arrays), matrix);
  };
  buffers.push_back(computed_buffer("colour", open()->shape(), open));
  return buffers;
}

void read_raw(Dump& dump, const DumpRequest& asked) {
  work_out_geometry(dump, asked);
  check_frame(dump);
  dump.buffers_of_frame = [dump, file = std::make_shared<File>(File::open(dump.path))](Int64 frame) {
    return raw_buffers(dump, file, frame);
  };
  dump.buffers = dump.buffers_of_frame(dump.request.frame);
}

class StackedFrames : public ArrayFile {
 public:
  StackedFrames(const Dump& dump, std::size_t buffer, const Region& region, Int64 first, Int64 count)
      : ArrayFile({Extent<2>(region.extent[0] * count, region.extent[1]), dump.buffers[buffer].layout.type}),
        dump_(dump),
        buffer_(buffer),
        region_(region),
        first_frame_(first) {}

  void read(Int64 first, ByteSpan into) override {
    const Int64 width = region_.extent[1];
    const Int64 element_bytes = shape().type.size_bytes();
    while (!into.empty()) {
      if (const Int64 frame = first_frame_ + first / region_.extent.size(); std::exchange(open_frame_, frame) != frame)
        elements_ = dump_.buffers_of_frame(frame)[buffer_].elements();
      const Int64 y = region_.top() + first % region_.extent.size() / width;
      const Int64 count = std::min(std::ssize(into) / element_bytes, width - first % width);
      elements_->read(y * elements_->shape().extent[1] + region_.left() + first % width,
                      into.first(count * element_bytes));
      first += count;
      into = into.subspan(count * element_bytes);
    }
  }

 private:
  const Dump& dump_;
  std::size_t buffer_;
  Region region_;
  Int64 first_frame_;
  Int64 open_frame_ = -1;
  std::unique_ptr<ArrayFile> elements_;
};

void read_array(Dump& dump, const DumpRequest& asked) {
  dump.raw = false;
  dump.request = {.frame = asked.frame};
  const Int64 size = File::open(dump.path).size();
  if (is_npy(dump.path)) {
    const NpyHeader header = read_npy_header(dump.path, NpySides::stack);
    dump.buffers_of_frame = [path = dump.path, header](Int64 frame) {
      return std::vector{computed_buffer("data", header.shape, [=] { return open_npy(path, header, frame); })};
    };
    dump.buffers = dump.buffers_of_frame(asked.frame);
    Layout layout = dump.buffers.front().layout;
    layout.offset_bytes = header.data_offset;
    dump.geometry = {{{"data", layout, layout.height()}},
                     layout.extent,
                     size,
                     layout.size_bytes(),
                     header.frames,
                     size - header.data_offset - header.frames * layout.size_bytes()};
    dump.request.big_endian = header.big_endian;
    dump.basis = header.fortran_order ? "From the .npy header, in Fortran order." : "From the .npy header.";
  } else {
    std::shared_ptr<ArrayFile> picture = open_picture(dump.path);
    Bytes first(picture->shape().type.size_bytes());
    picture->read(0, first);  // Once it is decoded, threads can share it.
    dump.buffers = {computed_buffer("data", picture->shape(), [picture] { return picture; })};
    dump.buffers_of_frame = [only = dump.buffers](Int64) { return only; };
    const Layout& layout = dump.buffers.front().layout;
    dump.geometry = {{{"data", layout, layout.height()}}, layout.extent, size, size, 1};
    dump.basis = "Decoded from a picture file.";
  }
  check_frame(dump);
  dump.request.type = dump.buffers.front().layout.type;
}

/// A name that promises an array is believed, so that a damaged one is reported and not shown as raw bytes.
bool describes_itself(const Path& path) { return is_array_file(path) || is_npy(path) || is_picture(path); }

std::unique_ptr<ArrayFile> open_described(const Path& path, const DumpRequest& stated) {
  if (!is_npy(path)) return open_array(path);
  return open_npy_for_buffer(path, stated.is_volume, stated.type ? std::optional(stated.type->channels) : std::nullopt);
}

Dump raw_input(const Path& path, const DumpRequest& raw) {
  DumpRequest first = File::open(path).starts_with(dump_mark) ? DumpRequest{} : raw;
  first.frame = 0;
  Dump dump = open_dump(path, first);
  if (dump.in_doubt)
    refuse(
        "{} is no .npy, PNG or JPEG file, and neither its {} B nor its contents tell its pitch. State its size, type "
        "and pitch, for example in its name: a_640x480_f32_pitch2560.raw",
        path.filename().string(), dump.geometry.file_bytes);
  if (raw.frame == 0 || dump.geometry.frames == 1) return dump;
  dump.request.frame = raw.frame;
  return open_dump(path, dump.request);
}

}  // namespace

std::unique_ptr<ArrayFile> DumpBuffer::elements() const { return std::make_unique<ElementReader>(layout, open()); }

std::unique_ptr<ArrayFile> Dump::frames_of(std::size_t buffer, const Region& region, Int64 first, Int64 count) const {
  return std::make_unique<StackedFrames>(*this, buffer, region, first, count);
}

DumpRequest Dump::like(const Path& other) const {
  std::error_code absent;
  DumpRequest same = request;
  same.height = geometry.picture[0];
  if (raw && !describes_itself(other) && std::cmp_equal(std::filesystem::file_size(other, absent), geometry.file_bytes))
    return same;
  return {.type = request.type,
          .format = request.format,
          .big_endian = raw ? request.big_endian : std::nullopt,
          .width = geometry.picture[1],
          .height = geometry.picture[0],
          .frame = request.frame,
          .matrix = request.matrix};
}

std::size_t Dump::buffer_named(std::string_view name) const {
  return std::ranges::find(buffers.begin(), buffers.end() - 1, name, &DumpBuffer::name) - buffers.begin();
}

SharedRecording Dump::recording() const {
  Recording recording;
  for (const DumpBuffer& buffer : buffers) {
    recording.live_contents.push_back({buffer.size_bytes, buffer.open});
    const Int64 number = std::ssize(recording.live_contents);
    const ObjectId id{number};
    recording.add(ObjectRow{.id = id, .name = buffer.name, .type = "dump", .footprint = {0, buffer.size_bytes, 0}});
    recording.add(LayoutSet{id, id, buffer.layout, guesses.empty() ? LayoutBasis::stated : LayoutBasis::contents});
    recording.add(Snapshot{0, id, ContentsId{number}});
  }
  return judge(std::move(recording));
}

Dump open_dump(const Path& path, const DumpRequest& request) {
  Dump dump{path};
  const bool states_geometry = request.type || request.format != nullptr || request.width || request.height ||
                               request.pitch_bytes || request.offset_bytes || request.rows;
  const bool raw = !describes_itself(path);
  // With an offset, any file can be read as raw bytes.
  if (!raw && !request.offset_bytes) {
    if (states_geometry)
      refuse("{} says what its geometry is. Leave that out, or give an offset to read it as raw bytes", path.string());
    read_array(dump, request);
    return dump;
  }
  try {
    read_raw(dump, request);
  } catch (const InputError& error) {
    refuse("{}: {}", path.filename().string(), error.what());
  }
  return dump;
}

DumpRequest request_for(const ArrayShape& shape) {
  return {.type = shape.type, .width = shape.extent[1], .height = shape.extent[0], .is_volume = shape.depth > 1};
}

std::unique_ptr<ArrayFile> open_exactly(const Path& path, const DumpRequest& stated,
                                        std::optional<PitchPolicy> likely_pitch) {
  if (describes_itself(path) && !stated.offset_bytes) return open_described(path, stated);
  DumpRequest exact;
  try {
    exact = exact_geometry(path, stated, likely_pitch);
  } catch (const InputError& error) {
    refuse("{}: {}", path.filename().string(), error.what());
  }
  exact.offset_bytes = exact.offset_bytes.value_or(0);
  exact.rows = exact.rows ? exact.rows : exact.height;
  return open_dump(path, exact).buffers.back().elements();
}

Dump open_reference(const Path& path, const DumpRequest& raw) {
  if (!describes_itself(path) || raw.offset_bytes) return raw_input(path, raw);
  Dump dump = open_dump(path);
  // A third side above 16 is taken for a width, unless the dump that it is compared with has that many channels.
  if (is_npy(path) && raw.type && raw.type->channels > max_stacked_channels) {
    std::shared_ptr<ArrayFile> array = open_array(path);
    dump.buffers = {computed_buffer("data", array->shape(), [array] { return array; })};
    dump.buffers_of_frame = [only = dump.buffers](Int64) { return only; };
    dump.geometry.frames = 1;
  }
  return dump;
}

DumpRequest settle_input(const Path& path, const DumpRequest& raw) {
  return describes_itself(path) ? raw : raw_input(path, raw).request;
}

std::unique_ptr<ArrayFile> open_input(const Path& path, const DumpRequest& raw, std::optional<std::size_t> plane) {
  if (raw.width && raw.height && !raw.offset_bytes && is_npy(path)) {
    const NpyHeader stack = read_npy_header(path, NpySides::stack);
    if (raw.frame < stack.frames && stack.frames > 1 && stack.shape.extent == Extent<2>(*raw.height, *raw.width))
      return open_npy(path, stack, raw.frame);
  }
  if (describes_itself(path) && !raw.offset_bytes) return open_described(path, raw);
  const Dump dump = raw_input(path, raw);
  return dump.buffers[std::min(plane.value_or(dump.buffers.size()), dump.buffers.size() - 1)].elements();
}

}  // namespace bufscope
