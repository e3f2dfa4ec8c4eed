#include "core/analysis/same_outputs.hpp"

#include <algorithm>
#include <set>

#include "core/analysis/export.hpp"

namespace bufscope {
namespace {

/// An allocation's last elements. Poison varies with the pitch, so uninitialised bytes get one value instead.
ElementReader last_elements(const Recording& recording, const RecordedObject& allocation) {
  const Snapshot& snapshot = allocation.snapshots.back();
  const auto contents = std::make_shared<ContentsReader>(recording.reader(snapshot.contents));
  const auto mask = snapshot.uninitialised == ContentsId{}
                        ? nullptr
                        : std::make_shared<ContentsReader>(recording.reader(snapshot.uninitialised));
  return {*allocation.layout, [contents, mask, front = allocation.footprint.front_bytes](Int64 offset, ByteSpan into) {
            const Int64 first = front + offset;
            contents->read(first, into);
            if (!mask) return;
            Bytes bits(ceil_div(first % 8 + std::ssize(into), 8));
            mask->read(first / 8, bits);
            for (Int64 i = 0, bit = first % 8; i < std::ssize(into); ++i, ++bit) {
              if ((bits[bit / 8] >> (bit % 8) & std::byte{1}) != std::byte{}) into[i] = std::byte{0xA5};
            }
          }};
}

}  // namespace

std::vector<std::string> outputs_of(const Recording& recording) {
  std::vector<std::string> names;
  for (const RecordedObject& object : recording.objects()) {
    if (object.snapshots.size() > 1) names.push_back(object.name);
  }
  return names;
}

std::string output_differences(const Recording& run, const Recording& reference, Tolerance tolerance,
                               const std::stop_token& stop) {
  std::set<std::string> names;
  for (const Recording* recording : {&run, &reference}) {
    for (const std::string& name : outputs_of(*recording)) names.insert(name);
  }
  for (const std::string& name : names) {
    ElementReader got = last_elements(run, *run.find_buffer(name));
    ElementReader wanted = last_elements(reference, *reference.find_buffer(name));
    const Differences found = compare_arrays(
        got, wanted, is_integer(got.shape().type.scalar) ? Tolerance{} : tolerance, [](Index<2>) {}, stop);
    if (found.count > 0) return fmt::format("in {}, {}", name, describe(found));
  }
  return {};
}

}  // namespace bufscope
