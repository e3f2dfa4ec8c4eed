#include "core/lab/runner/values.hpp"

#include <set>

#include "core/arrays/array_file.hpp"
#include "core/geometry/scalar_value.hpp"

namespace bufscope {
namespace {

using ValueKind = OwnArgument::Kind;

constexpr Int64 address_bytes = 8;

/// The one type of all its numbers, if they lie side by side.
std::optional<Scalar> only_scalar_in(const ValueType& type) {
  if (type.is_pointer) return Scalar::u64;
  if (type.scalar || type.members.empty() || type.is_union) return type.scalar;
  const std::optional<Scalar> first = only_scalar_in(type.members.front());
  Int64 covered_bytes = 0;
  for (const ValueType& member : type.members) {
    if (only_scalar_in(member) != first) return std::nullopt;
    covered_bytes += member.size_bytes * std::max<Int64>(type.count, 1);
  }
  return covered_bytes == type.size_bytes ? first : std::nullopt;
}

std::string field_names(const ValueType& type) {
  std::vector<std::string> names;
  for (const ValueType& member : type.members) names.push_back(member.name);
  return join(names);
}

class Encoder {
 public:
  Encoder(Int64 size_bytes, const BuffersByName& buffers, bool whole)
      : result{Bytes(size_bytes), ByteMask(size_bytes)}, buffers_(buffers), whole_(whole) {}

  void encode(const OwnArgument& value, const ValueType& type, Int64 at) {
    if (value.kind == ValueKind::texture)
      refuse("a texture can be passed only as an argument of its own, and {} is part of another value", value.text);
    if (value.kind == ValueKind::bytes || value.kind == ValueKind::pointer_struct) return put_bytes(value, type, at);
    if (type.is_pointer) return put(at, address_of(value));
    if (type.scalar) return put(at, number_of(value, *type.scalar));
    if (type.members.empty()) return encode_untyped(value, type, at);
    if (value.kind != ValueKind::list) return encode_single(value, type, at);
    if (!value.items.empty() && !value.items.front().name.empty()) return encode_by_name(value, type, at);
    std::span<const OwnArgument> items = value.items;
    encode_in_order(items, type, at);
    if (!items.empty())
      refuse("it has room for {} of the {} values", value.items.size() - items.size(), value.items.size());
  }

  EncodedValue result;

 private:
  void put(Int64 at, ByteView bytes) {
    if (at + std::ssize(bytes) > std::ssize(result.bytes)) refuse("the values pass its {} B", result.bytes.size());
    std::ranges::copy(bytes, result.bytes.begin() + at);
    result.given.add(at, at + std::ssize(bytes));
  }

  void put_bytes(const OwnArgument& value, const ValueType& type, Int64 at) {
    Bytes bytes = value.kind == ValueKind::pointer_struct ? address_of(value) : Bytes();
    bytes.insert(bytes.end(), value.bytes.begin(), value.bytes.end());
    if (std::ssize(bytes) != type.size_bytes)
      refuse("it has {} B, and {} has {} B", type.size_bytes, value.text, bytes.size());
    put(at, bytes);
  }

  [[nodiscard]] Bytes address_of(const OwnArgument& value) const {
    if (value.kind == ValueKind::null) return Bytes(address_bytes);
    if (value.buffer.empty() || value.kind == ValueKind::texture)
      refuse("it takes a buffer, a view or null, not {}", value.text);
    const LiveBuffer& buffer = buffers_.at(value.buffer);
    const std::optional<std::uint64_t> start = buffer.memory->address();
    if (!start) refuse("OpenCL cannot pass a pointer inside a struct. Pass {0} and {0}.pitch", value.buffer);
    return bytes_of(*start + (value.kind == ValueKind::base ? 0 : buffer.layout.offset_bytes));
  }

  [[nodiscard]] static Bytes number_of(const OwnArgument& value, Scalar scalar) {
    if (value.kind != ValueKind::number) refuse("it takes a number, not {}", value.text);
    return encode_scalar(scalar, is_integer(scalar) ? value.whole : value.real);
  }

  void encode_member(const OwnArgument& value, const ValueType& member, Int64 at) {
    if (member.name.empty()) return encode(value, member, at);
    try {
      encode(value, member, at);
    } catch (const InputError& error) {
      refuse("{}: {}", member.name, error.what());
    }
  }

  /// One value fills an array, or a struct that has one field.
  void encode_single(const OwnArgument& value, const ValueType& type, Int64 at) {
    if (type.members.size() > 1)
      refuse("it takes its fields in braces, not {}. They are {}", value.text, field_names(type));
    const ValueType& part = type.members.front();
    for (Int64 i = 0; i < std::max<Int64>(type.count, 1); ++i)
      encode_member(value, part, at + part.offset_bytes + i * part.size_bytes);
  }

  /// As in C, the fields that are left out are zero.
  void encode_by_name(const OwnArgument& value, const ValueType& type, Int64 at) {
    if (type.count > 0) refuse("it is an array of {}, and takes a list without names", type.count);
    std::set<std::string> seen;
    for (const OwnArgument& item : value.items) {
      const auto member = std::ranges::find(type.members, item.name, &ValueType::name);
      if (item.name.empty()) refuse("{} names no field, though the first value does", item.text);
      if (member == type.members.end()) refuse("it has no field {}. It has {}", item.name, field_names(type));
      if (!seen.insert(item.name).second) refuse("the field {} is given twice", item.name);
      encode_member(item, *member, at + member->offset_bytes);
    }
  }

  /// Takes from the front of `items`. As in C, the braces around an inner struct or array may be left out.
  void encode_in_order(std::span<const OwnArgument>& items, const ValueType& type, Int64 at) {
    const Int64 parts = type.count > 0 ? type.count : type.is_union ? 1 : std::ssize(type.members);
    for (Int64 i = 0; i < parts; ++i) {
      const ValueType& part = type.members[type.count > 0 ? 0 : i];
      const Int64 place = at + (type.count > 0 ? i * part.size_bytes : part.offset_bytes);
      if (items.empty() && !whole_) return;
      if (items.empty() && type.count > 0) refuse("it has {} elements, and got {}", type.count, i);
      if (items.empty()) refuse("nothing is given for {}. Its fields are {}", part.name, field_names(type));
      const OwnArgument& next = items.front();
      if (!next.name.empty()) refuse("{} is named, though the first value is not", next.name);
      const bool is_one_value = next.kind == ValueKind::number || next.kind == ValueKind::null ||
                                next.kind == ValueKind::pointer || next.kind == ValueKind::base;
      if (is_one_value && !part.members.empty()) {
        encode_in_order(items, part, place);
        continue;
      }
      items = items.subspan(1);
      encode_member(next, part, place);
    }
  }

  /// Where only the size is known, the values state their types, and are laid out by C's rules.
  void encode_untyped(const OwnArgument& value, const ValueType& type, Int64 at) {
    std::optional<Scalar> scalar;
    const Int64 size = lay_out(value, at, scalar) - at;
    if (size > type.size_bytes || (whole_ && size < type.size_bytes))
      refuse("it has {} B, and {} has {} B", type.size_bytes, value.text, size);
  }

  /// Returns where it ends. A number without a type has that of the one before.
  Int64 lay_out(const OwnArgument& value, Int64 at, std::optional<Scalar>& scalar) {
    const Int64 alignment = alignment_of(value, scalar);
    at = round_up(at, alignment);
    if (value.kind == ValueKind::list) {
      for (const OwnArgument& item : value.items) at = lay_out(item, at, scalar);
      return round_up(at, alignment);
    }
    if (value.scalar) scalar = value.scalar;
    if (value.kind == ValueKind::number && !scalar)
      refuse("its types are not known, so state them, as in \"f32: {}\"", value.text);
    Bytes bytes = value.kind == ValueKind::number ? number_of(value, *scalar) : Bytes();
    if (value.kind != ValueKind::number && value.kind != ValueKind::bytes) bytes = address_of(value);
    bytes.insert(bytes.end(), value.bytes.begin(), value.bytes.end());
    put(at, bytes);
    return at + std::ssize(bytes);
  }

  [[nodiscard]] static Int64 alignment_of(const OwnArgument& value, std::optional<Scalar> scalar) {
    if (value.kind == ValueKind::number) return size_bytes(value.scalar.value_or(scalar.value_or(Scalar::u8)));
    if (value.kind == ValueKind::bytes) return 1;
    if (value.kind != ValueKind::list) return address_bytes;
    Int64 most = 1;
    for (const OwnArgument& item : value.items) {
      most = std::max(most, alignment_of(item, scalar));
      if (item.scalar) scalar = item.scalar;
    }
    return most;
  }

  const BuffersByName& buffers_;
  bool whole_;
};

}  // namespace

EncodedValue encode_value(const OwnArgument& value, const ValueType& type, const BuffersByName& buffers, bool whole) {
  Encoder encoder(type.size_bytes, buffers, whole);
  encoder.encode(value, type, 0);
  return std::move(encoder.result);
}

EncodedValue read_value(const Path& path, const ValueType& type) {
  EncodedValue value{Bytes(type.size_bytes), ByteMask(type.size_bytes).complement()};
  if (!is_array_file(path)) {
    const File file = File::open(path);
    if (file.size() != type.size_bytes)
      refuse("it has {} B, and {} has {} B. Give a .npy file, or raw bytes of that size", type.size_bytes,
             path.filename().string(), file.size());
    file.read_at(0, value.bytes);
    return value;
  }
  const std::unique_ptr<ArrayFile> array = open_array(path);
  const Scalar stored = array->shape().type.scalar;
  const Scalar wanted = only_scalar_in(type).value_or(stored);
  const Int64 count = array->shape().extent.size() * array->shape().type.channels;
  if (count * size_bytes(wanted) != type.size_bytes)
    refuse("it holds {} numbers in {} B, and {} holds {}", type.size_bytes / size_bytes(wanted), type.size_bytes,
           path.filename().string(), count);
  Bytes numbers(count * size_bytes(stored));
  array->read(0, numbers);
  for (Int64 i = 0; i < count && wanted != stored; ++i)
    write_scalar(wanted, read_scalar(stored, &numbers[i * size_bytes(stored)]), &value.bytes[i * size_bytes(wanted)]);
  if (wanted == stored) value.bytes = numbers;
  return value;
}

Layout layout_of(const ValueType& type) {
  const ValueType* row = &type;
  while (row->count > 0 && row->members.front().count > 0) row = &row->members.front();
  const ValueType& element = row->count > 0 ? row->members.front() : *row;
  ElementType shown{only_scalar_in(element).value_or(Scalar::u8)};
  if (const Int64 channels = element.size_bytes / shown.size_bytes();
      only_scalar_in(element) && channels <= max_channels)
    shown.channels = static_cast<int>(channels);
  return {0, Extent<2>(type.size_bytes / row->size_bytes, row->size_bytes / shown.size_bytes()), shown,
          row->size_bytes};
}

}  // namespace bufscope
