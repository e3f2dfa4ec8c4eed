#include "core/analysis/export.hpp"

#include "core/files/npy.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

const RecordedObject& buffer_named(const Recording& recording, std::string_view name) {
  if (const RecordedObject* buffer = recording.find_buffer(name)) return *buffer;
  std::vector<std::string> names;
  for (const RecordedObject& object : recording.objects()) {
    if (object.layout) names.push_back(object.name);
  }
  refuse("the recording has no buffer \"{}\". It has {}", name, names.empty() ? "none" : join(names));
}

ByteSource bytes_after(const Recording& recording, const RecordedObject& buffer, StepNumber after) {
  const RecordedObject& allocation = recording.object(buffer.allocation);
  const Snapshot* snapshot = allocation.snapshot_after(after);
  if (snapshot == nullptr) refuse("{} has no contents before step {}", buffer.name, buffer.step);
  return
      [contents = std::make_shared<ContentsReader>(recording.reader(snapshot->contents)),
       front = allocation.footprint.front_bytes](Int64 offset, ByteSpan into) { contents->read(front + offset, into); };
}

}  // namespace

ElementReader::ElementReader(const Recording& recording, std::string_view name, StepNumber after)
    : ElementReader(*buffer_named(recording, name).layout,
                    bytes_after(recording, buffer_named(recording, name), after)) {}

void ElementReader::read(Int64 first, ByteSpan into) {
  const Int64 element_bytes = layout_.type.size_bytes();
  while (!into.empty()) {
    const Index<2> at(first / layout_.width(), first % layout_.width());
    const Int64 count = std::min(std::ssize(into) / element_bytes, layout_.width() - at[1]);
    allocation_(layout_.offset_of(at), into.first(count * element_bytes));
    first += count;
    into = into.subspan(count * element_bytes);
  }
}

void export_npy(const Recording& recording, std::string_view name, const Path& path, StepNumber after) {
  if (is_array_file(path) && lower_case(path.extension().string()) != ".npy")
    refuse("buffers are exported as .npy, not as {}", path.extension().string());
  ElementReader elements(recording, name, after);
  save_npy(path, elements.shape(), [&](Int64 first, ByteSpan into) { elements.read(first, into); });
}

}  // namespace bufscope
