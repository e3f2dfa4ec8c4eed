#include "core/arrays/npy.hpp"

#include <algorithm>
#include <regex>

#include "core/geometry/layout.hpp"
#include "core/geometry/scalar_value.hpp"
#include "core/support/error.hpp"

namespace bufscope {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr Int64 max_header_bytes = 4096;

constexpr Int64 band_bytes = Int64{16} << 20;

/// NumPy's code for a scalar, such as "f4".
std::string type_code(Scalar scalar) { return fmt::format("{}{}", name_of(scalar).front(), size_bytes(scalar)); }

/// The header is a Python dictionary. Returns the part of `key`'s value that `pattern` captures.
std::string entry(const std::string& dictionary, std::string_view key, std::string_view pattern) {
  std::smatch match;
  if (!std::regex_search(dictionary, match, std::regex(fmt::format(R"(['"]{}['"]\s*:\s*{})", key, pattern)))) {
    refuse("its header has no readable '{}'", key);
  }
  return match[1];
}

Scalar scalar_of(const std::string& descr) {
  if (descr == "[") refuse("it holds a structured array; save one field of it");
  const std::string code = descr.substr(std::min(descr.find_first_not_of("'\"<>|="), descr.size()));
  if (code == "b1") return Scalar::u8;
  for (const Scalar scalar : all_scalars) {
    if (scalar != Scalar::bf16 && type_code(scalar) == code) return scalar;
  }
  const char* kind = code.starts_with('O') ? "Python objects" : code.starts_with('c') ? "complex numbers" : "values";
  refuse("it holds {} of dtype {}; only booleans, integers and floats of up to 64 bits can be read", kind, code);
}

/// Frames, height, width and channels.
std::array<Int64, 4> sides_of(const std::string& tuple, NpySides meant) {
  const bool stack = meant != NpySides::flat;
  std::vector<Int64> sides;
  for (const std::string& side : split(tuple, ",L")) {
    const Number count = parse_number(side).value_or(0);
    if (!(count >= 1 && count <= max_side)) refuse("its shape is ({}); each side must be 1 to {}", tuple, max_side);
    sides.push_back(static_cast<Int64>(count));
  }
  if (sides.empty() || sides.size() > (stack ? 4 : 3)) {
    refuse("its shape ({}) has {} dimensions; {}", tuple, sides.size(),
           stack ? "the limit is 4: (frames, height, width, channels)"
                 : "a buffer takes 1 to 3: (height, width, channels)");
  }
  if (sides.size() < 3 ||
      (sides.size() == 3 && stack && (meant == NpySides::volume || sides[2] > max_stacked_channels)))
    sides.push_back(1);
  sides.insert(sides.begin(), 4 - sides.size(), 1);
  if (sides[3] > max_channels)
    refuse("its shape ({}) is read as (height, width, channels), and the limit is {} channels", tuple, max_channels);
  return {sides[0], sides[1], sides[2], sides[3]};
}

NpyHeader read_header(const File& file, NpySides sides) {
  std::array<std::byte, 12> start{};
  file.read_at(0, start);
  const int version = std::to_integer<int>(start[6]);
  if (version < 1 || version > 3) refuse("it has .npy version {}; versions 1 to 3 can be read", version);
  const Int64 begin = version == 1 ? 10 : 12;
  const Int64 length = version == 1 ? load<std::uint16_t>(&start[8]) : load<std::uint32_t>(&start[8]);
  std::string dictionary(std::min(length, max_header_bytes), '\0');
  file.read_at(begin, std::as_writable_bytes(std::span(dictionary)));
  const std::string descr = entry(dictionary, "descr", R"((\[|['"][^'"]*))");
  const Scalar scalar = scalar_of(descr);
  const std::string tuple = entry(dictionary, "shape", R"(\(([^)]*)\))");
  const auto [frames, height, width, channels] = sides_of(tuple, sides);
  const NpyHeader header{{Extent<2>(height, width), {scalar, static_cast<int>(channels)}},
                         frames,
                         descr.find('>') != std::string::npos,
                         entry(dictionary, "fortran_order", "(True|False)") == "True",
                         begin + length,
                         static_cast<int>(split(tuple, ",L").size())};
  const Number needed = static_cast<Number>(header.shape.extent.size()) * header.shape.type.size_bytes() * frames;
  if (const Int64 present = file.size() - header.data_offset; static_cast<Number>(present) < needed)
    refuse("it is truncated: its shape needs {} B of data, and it has {} B", format_number(needed), present);
  return header;
}

class Npy : public ArrayFile {
 public:
  Npy(const Path& path, const NpyHeader& header, Int64 frame)
      : ArrayFile(header.shape), header_(header), frame_(frame), file_(File::open(path)) {}

  void read(Int64 first, ByteSpan into) override {
    if (header_.fortran_order) {
      gather(first, into);
    } else {
      file_.read_at(header_.data_offset + (frame_ * shape().extent.size() + first) * shape().type.size_bytes(), into);
    }
    if (header_.big_endian) reverse_each(into, shape().type.scalar_bytes());
  }

 private:
  /// In Fortran order the frames vary fastest, then the rows. So a band of rows is read for each column and channel.
  void gather(Int64 first, ByteSpan into) {
    const ElementType type = shape().type;
    const Int64 width = shape().extent[1];
    while (!into.empty()) {
      const Region wanted{Index<2>(first / width, first % width),
                          Extent<2>(1, std::min(std::ssize(into) / type.size_bytes(), width - first % width))};
      if (!band_.contains(wanted)) read_band(wanted);
      const Int64 size = wanted.extent[1] * type.size_bytes();
      std::memcpy(into.data(),
                  &elements_[((wanted.top() - band_.top()) * band_.extent[1] + wanted.left() - band_.left()) *
                             type.size_bytes()],
                  size);
      first += wanted.extent[1];
      into = into.subspan(size);
    }
  }

  void read_band(const Region& wanted) {
    const ElementType type = shape().type;
    const Int64 scalar_bytes = type.scalar_bytes();
    const Int64 height = shape().extent[0];
    const Int64 width = shape().extent[1];
    // A single element is somebody's sample, and is read alone.
    const bool alone = wanted.extent[1] == 1 && width > 1;
    const Int64 rows =
        alone ? 1
              : std::clamp<Int64>(band_bytes / std::max(width * type.size_bytes(), header_.frames * scalar_bytes), 1,
                                  height - wanted.top());
    const Region band = rows == 1 ? wanted : Region{Index<2>(wanted.top(), 0), Extent<2>(rows, width)};
    band_ = {};
    elements_.resize(band.extent.size() * type.size_bytes());
    Bytes column(((rows - 1) * header_.frames + 1) * scalar_bytes);
    for (Int64 i = 0; i < band.extent[1] * type.channels; ++i) {
      const Int64 before = (i % type.channels * width + band.left() + i / type.channels) * height + band.top();
      file_.read_at(header_.data_offset + (before * header_.frames + frame_) * scalar_bytes, column);
      for (Int64 y = 0; y < rows; ++y)
        std::memcpy(&elements_[(y * band.extent[1] * type.channels + i) * scalar_bytes],
                    &column[y * header_.frames * scalar_bytes], scalar_bytes);
    }
    band_ = band;
  }

  NpyHeader header_;
  Int64 frame_;
  File file_;
  Region band_;
  Bytes elements_;
};

/// All frames, each below the one before.
class NpyVolume : public ArrayFile {
 public:
  NpyVolume(Path path, const NpyHeader& header)
      : ArrayFile({Extent<2>(header.frames * header.shape.extent[0], header.shape.extent[1]), header.shape.type,
                   header.frames}),
        path_(std::move(path)),
        header_(header) {}

  void read(Int64 first, ByteSpan into) override {
    const Int64 each = header_.shape.extent.size();
    const Int64 element_bytes = shape().type.size_bytes();
    while (!into.empty()) {
      if (std::exchange(open_frame_, first / each) != first / each) frame_.emplace(path_, header_, open_frame_);
      const Int64 count = std::min(std::ssize(into) / element_bytes, each - first % each);
      frame_->read(first % each, into.first(count * element_bytes));
      first += count;
      into = into.subspan(count * element_bytes);
    }
  }

 private:
  Path path_;
  NpyHeader header_;
  Int64 open_frame_ = -1;
  std::optional<Npy> frame_;
};

std::string header_for(const ArrayShape& shape, Scalar saved) {
  const std::string depth = shape.depth > 1 ? fmt::format("{}, ", shape.depth) : "";
  const std::string channels = shape.type.channels > 1 ? fmt::format(", {}", shape.type.channels) : "";
  std::string dictionary = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}, {}{}), }}",
                                       size_bytes(saved) == 1 ? '|' : '<', type_code(saved), depth,
                                       shape.slice_height(), shape.extent[1], channels);
  // The format asks for the data to start on a multiple of 64 bytes, after a line break.
  dictionary.resize(round_up(std::ssize(dictionary) + 11, 64) - 11, ' ');
  return fmt::format("{}\1{}{}{}{}\n", magic, '\0', static_cast<char>(dictionary.size() + 1), '\0', dictionary);
}

}  // namespace

bool is_npy(const Path& path) { return File::open(path).starts_with(magic); }

NpyHeader read_npy_header(const Path& path, NpySides sides) {
  try {
    return read_header(File::open(path), sides);
  } catch (const InputError& error) {
    refuse("cannot read {}: {}", path.string(), error.what());
  }
}

std::unique_ptr<ArrayFile> open_npy(const Path& path, const NpyHeader& header, Int64 frame) {
  return std::make_unique<Npy>(path, header, frame);
}

std::unique_ptr<ArrayFile> open_npy_for_buffer(const Path& path, bool is_volume, std::optional<int> channels) {
  const NpyHeader volume = read_npy_header(path, NpySides::volume);
  const Int64 last = volume.shape.extent[1];
  const bool has_no_channels =
      last > max_channels || (is_volume && channels.value_or(1) == 1) || (channels == 1 && last > max_stacked_channels);
  if (volume.sides == 4 || (volume.sides == 3 && has_no_channels)) return std::make_unique<NpyVolume>(path, volume);
  return open_npy(path, read_npy_header(path));
}

void save_npy(const Path& path, const ArrayShape& shape, const std::function<void(Int64, ByteSpan)>& read) {
  const bool widen = shape.type.scalar == Scalar::bf16;
  const std::string header = header_for(shape, widen ? Scalar::f32 : shape.type.scalar);
  save_atomically(path, [&](const Path& temporary) {
    const File file = File::create(temporary);
    file.write_at(0, std::as_bytes(std::span(header)));
    Int64 end = std::ssize(header);
    const Int64 batch = (Int64{1} << 20) / shape.type.size_bytes();
    Bytes elements;
    std::vector<float> widened;
    for (Int64 first = 0; first < shape.extent.size(); first += batch) {
      elements.resize(std::min(batch, shape.extent.size() - first) * shape.type.size_bytes());
      read(first, elements);
      ByteView data = elements;
      if (widen) {
        widened.resize(elements.size() / 2);
        read_as_floats(Scalar::bf16, elements.data(), 2, widened);
        data = std::as_bytes(std::span(widened));
      }
      file.write_at(end, data);
      end += std::ssize(data);
    }
  });
}

}  // namespace bufscope
