#include "app/inject/gpu/recorder.hpp"

#include <atomic>

#include "core/recording/row_json.hpp"

namespace bufscope::gpu {

Int32 Recorder::stack_above(const void* frame) {
  if (const Int32 known = stacks_.find(frame); known != 0) return known;
  const std::vector<layer::ReturnAddress> addresses = layer::unwind_from(frame);
  const Int32 number = log.stack(addresses);
  stacks_.add(frame, addresses, number);
  return number;
}

ObjectId Recorder::add_object(const logged::Object& row) {
  log.write(logged::Made{row});
  return ObjectId{++objects_};
}

void Recorder::add(Row row) {
  const std::string text = json_text(row_to_json(row));
  log.write(logged::Fact{}, std::as_bytes(std::span(text)));
}

void Recorder::add_chunk(ChunkId /*id*/, ByteView packed) {
  std::atomic_ref(shared_.spent_bytes) += std::ssize(packed);
  log.write(logged::Packed{}, packed);
}

void Recorder::remark(const std::string& sentence) {
  if (remarks_.insert(sentence).second) log.write(logged::Remark{log.text(sentence)});
}

bool Recorder::has_room_for(Int64 bytes, bool has_faults) {
  if (!keeps_snapshots()) return false;
  if (shared_.spent_bytes + bytes <= shared_.budget_bytes / (has_faults ? 1 : 2)) return true;
  remark("Some snapshots were skipped, as their budget had no room. Those of launches with findings came first.");
  return false;
}

}  // namespace bufscope::gpu
