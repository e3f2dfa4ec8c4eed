#include "core/files/npy.hpp"

#include <algorithm>
#include <bufscope/dev_ptr.hpp>
#include <regex>

#include "core/geometry/layout.hpp"
#include "core/geometry/scalar_value.hpp"
#include "core/support/error.hpp"

namespace bufscope {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr Int64 max_header_bytes = 4096;

struct Header {
  ArrayShape shape;
  bool big_endian = false;
  bool fortran_order = false;
  Int64 data_offset = 0;
};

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

ArrayShape shape_of(const std::string& tuple, Scalar scalar) {
  std::vector<Int64> sides;
  for (const std::string& side : split(tuple, ",L")) {
    const Number count = parse_number(side).value_or(0);
    if (!(count >= 1 && count <= max_side)) refuse("its shape is ({}); each side must be 1 to {}", tuple, max_side);
    sides.push_back(static_cast<Int64>(count));
  }
  if (sides.empty() || sides.size() > 3) {
    refuse("its shape ({}) has {} dimensions; a buffer takes 1 to 3: (height, width, channels)", tuple, sides.size());
  }
  if (sides.size() == 1) sides.insert(sides.begin(), 1);
  sides.resize(3, 1);
  if (sides[2] > max_channels) {
    refuse("its shape ({}) is read as (height, width, channels), and the limit is {} channels", tuple, max_channels);
  }
  return {Extent<2>(sides[0], sides[1]), {scalar, static_cast<int>(sides[2])}};
}

Header read_header(const File& file) {
  std::array<std::byte, 12> start{};
  file.read_at(0, start);
  const int version = std::to_integer<int>(start[6]);
  if (version < 1 || version > 3) refuse("it has .npy version {}; versions 1 to 3 can be read", version);
  const Int64 begin = version == 1 ? 10 : 12;
  const Int64 length = version == 1 ? load<std::uint16_t>(&start[8]) : load<std::uint32_t>(&start[8]);
  std::string dictionary(std::min(length, max_header_bytes), '\0');
  file.read_at(begin, std::as_writable_bytes(std::span(dictionary)));

  const std::string descr = entry(dictionary, "descr", R"((\[|['"][^'"]*))");
  const Header header{shape_of(entry(dictionary, "shape", R"(\(([^)]*)\))"), scalar_of(descr)),
                      descr.find('>') != std::string::npos,
                      entry(dictionary, "fortran_order", "(True|False)") == "True", begin + length};
  const Number needed = static_cast<Number>(header.shape.extent.size()) * header.shape.type.size_bytes();
  if (const Int64 present = file.size() - header.data_offset; static_cast<Number>(present) < needed) {
    refuse("it is truncated: its shape needs {} B of data, and it has {} B", format_number(needed), present);
  }
  return header;
}

class Npy : public ArrayFile {
 public:
  Npy(const Path& path, const Header& header) : ArrayFile(header.shape), header_(header), file_(path) {}

  void read(Int64 first, ByteSpan into) override {
    const std::byte* data = file_.bytes().data() + header_.data_offset;
    const Int64 scalar_bytes = shape().type.scalar_bytes();
    if (header_.fortran_order) {
      gather(data, first, into);
    } else {
      std::memcpy(into.data(), data + first * shape().type.size_bytes(), into.size());
    }
    if (!header_.big_endian) return;
    for (auto at = into.begin(); at != into.end(); at += scalar_bytes) std::reverse(at, at + scalar_bytes);
  }

 private:
  /// In Fortran order each column of each channel is contiguous.
  void gather(const std::byte* data, Int64 first, ByteSpan into) const {
    const Int64 scalar_bytes = shape().type.scalar_bytes();
    const Int64 width = shape().extent[1];
    const PtrStep<const std::byte> columns(data, shape().extent[0] * scalar_bytes);
    for (Int64 element = first; !into.empty(); ++element) {
      for (Int64 channel = 0; channel < shape().type.channels; ++channel) {
        const std::byte* column = columns.ptr(channel * width + element % width);
        std::memcpy(into.data(), column + element / width * scalar_bytes, scalar_bytes);
        into = into.subspan(scalar_bytes);
      }
    }
  }

  Header header_;
  MappedFile file_;
};

std::string header_for(const ArrayShape& shape, Scalar saved) {
  const std::string channels = shape.type.channels > 1 ? fmt::format(", {}", shape.type.channels) : "";
  std::string dictionary =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}, {}{}), }}",
                  size_bytes(saved) == 1 ? '|' : '<', type_code(saved), shape.extent[0], shape.extent[1], channels);
  // The format asks for the data to start on a multiple of 64 bytes, after a line break.
  dictionary.resize(round_up(std::ssize(dictionary) + 11, 64) - 11, ' ');
  return fmt::format("{}\1{}{}{}{}\n", magic, '\0', static_cast<char>(dictionary.size() + 1), '\0', dictionary);
}

}  // namespace

bool is_npy(const Path& path) { return File::open(path).starts_with(magic); }

std::unique_ptr<ArrayFile> open_npy(const Path& path) {
  try {
    return std::make_unique<Npy>(path, read_header(File::open(path)));
  } catch (const InputError& error) {
    refuse("cannot read {}: {}", path.string(), error.what());
  }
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
