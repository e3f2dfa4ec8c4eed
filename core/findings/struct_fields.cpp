#include "core/findings/struct_fields.hpp"

#include "core/findings/call_text.hpp"

namespace bufscope {
namespace {

/// Each starts with its pointer.
struct KnownStruct {
  std::string_view name;
  std::vector<std::pair<std::string_view, std::size_t>> fields;  ///< With their sizes.
};

const KnownStruct* find_struct(std::string_view type) {
  static const std::vector<KnownStruct> known{
      {"PtrStepSz", {{"data", 8}, {"step", 8}, {"cols", 4}, {"rows", 4}}},
      {"PtrStep", {{"data", 8}, {"step", 8}}},
      {"GlobPtrSz", {{"data", 8}, {"step", 8}, {"rows", 4}, {"cols", 4}}},
      {"GlobPtr", {{"data", 8}, {"step", 8}}},
      {"PtrSz", {{"data", 8}, {"size", 8}}},
      {"cudaPitchedPtr", {{"ptr", 8}, {"pitch", 8}, {"xsize", 8}, {"ysize", 8}}}};
  if (type.ends_with('*')) return nullptr;
  type = type.substr(0, type.find('<'));
  type.remove_prefix(type.find_last_of(": ") + 1);
  // OpenCV's short names add a letter for the elements, as in PtrStepSzb.
  const auto found = std::ranges::find_if(
      known, [&](const KnownStruct& one) { return type.starts_with(one.name) && type.size() <= one.name.size() + 2; });
  return found == known.end() ? nullptr : &*found;
}

std::string pointer_text(const Recording& recording, const LaunchArgument& argument, std::uint64_t address) {
  if (argument.pointee == ObjectId{}) return address == 0 ? "null" : fmt::format("{:#x}", address);
  return recording.name(argument.pointee) +
         (argument.offset_bytes == 0 ? "" : fmt::format(" + {} B", argument.offset_bytes));
}

}  // namespace

std::vector<StructField> fields_of(const Recording& recording, const LaunchArgument& argument) {
  const KnownStruct* known =
      argument.kind == LaunchArgument::Kind::long_bytes ? find_struct(recording.text(argument.type)) : nullptr;
  if (known == nullptr) return {};
  const Bytes bytes = bytes_of_argument(recording, argument);
  std::vector<StructField> fields;
  std::size_t at = 0;
  for (const auto& [name, size] : known->fields) {
    if (at + size > bytes.size()) return {};
    const Int64 number = size == 4 ? load<Int32>(&bytes[at]) : load<Int64>(&bytes[at]);
    fields.push_back({name, at == 0 ? pointer_text(recording, argument, number) : std::to_string(number)});
    at += size;
  }
  return at == bytes.size() ? fields : std::vector<StructField>();
}

std::string as_a_pointer(std::string_view type) {
  const std::size_t open = type.find('<');
  if (find_struct(type) == nullptr || open == std::string_view::npos) return std::string(type);
  return std::string(type.substr(open + 1, type.rfind('>') - open - 1)) + '*';
}

}  // namespace bufscope
