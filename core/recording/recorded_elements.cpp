#include "core/recording/recorded_elements.hpp"

#include "core/support/text.hpp"

namespace bufscope {
namespace {

ByteSource bytes_after(const Recording& recording, const RecordedObject& buffer, StepNumber after) {
  const RecordedObject& allocation = recording.object(buffer.allocation);
  const Snapshot* snapshot = allocation.snapshot_after(after);
  if (snapshot == nullptr && after < buffer.made) refuse("{} has no contents before step {}", buffer.name, buffer.made);
  if (snapshot == nullptr)
    refuse("{} has no snapshot{}. Capture with --snapshots to keep the buffers of launches", buffer.name,
           allocation.snapshots.empty() ? "" : " by then");
  return
      [contents = std::make_shared<ContentsReader>(recording.reader(snapshot->contents)),
       front = allocation.footprint.front_bytes](Int64 offset, ByteSpan into) { contents->read(front + offset, into); };
}

}  // namespace

const RecordedObject& buffer_named(const Recording& recording, std::string_view name) {
  if (const RecordedObject* buffer = recording.find_buffer(name)) return *buffer;
  std::vector<std::string> names;
  for (const RecordedObject& object : recording.objects) {
    if (object.layout && names.size() <= 30) names.push_back(names.size() < 30 ? object.name : "…");
  }
  refuse("the recording has no buffer \"{}\". It has {}", name, names.empty() ? "none" : join(names));
}

RecordedElements::RecordedElements(const Recording& recording, std::string_view name, StepNumber after)
    : ElementReader(*buffer_named(recording, name).layout,
                    bytes_after(recording, buffer_named(recording, name), after)) {}

}  // namespace bufscope
