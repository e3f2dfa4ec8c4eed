#include "core/sweep/same_outputs.hpp"

#include <algorithm>
#include <regex>

#include "core/arrays/export.hpp"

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

/// A sum of the elements' hashes, so their order has no say in it.
std::uint64_t digest_in_any_order(ElementReader elements) {
  const Int64 element_bytes = elements.shape().type.size_bytes();
  const Int64 count = elements.shape().extent.size();
  const Int64 batch = (Int64{1} << 20) / element_bytes;
  std::uint64_t sum = 0;
  Bytes bytes;
  for (Int64 first = 0; first < count; first += batch) {
    bytes.resize(std::min(batch, count - first) * element_bytes);
    elements.read(first, bytes);
    for (Int64 at = 0; at < std::ssize(bytes); at += element_bytes)
      sum += std::hash<std::string_view>()(
          {reinterpret_cast<const char*>(&bytes[at]), static_cast<std::size_t>(element_bytes)});
  }
  return sum;
}

}  // namespace

std::vector<std::string> outputs_of(const Recording& recording) {
  std::vector<std::string> names;
  for (const RecordedObject& object : recording.objects) {
    if (object.snapshots.size() > 1) names.push_back(object.name);
  }
  return names;
}

std::string output_difference(const Recording& run, const Recording& reference, const std::string& name,
                              Tolerance tolerance, const std::stop_token& stop) {
  ElementReader got = last_elements(run, *run.find_buffer(name));
  ElementReader wanted = last_elements(reference, *reference.find_buffer(name));
  const Differences found = compare_arrays(
      got, wanted, is_integer(got.shape().type.scalar) ? Tolerance{} : tolerance, [](Index<2>) {}, stop);
  return found.count > 0 ? fmt::format("in {}, {}", name, describe(found)) : "";
}

bool same_in_any_order(const Recording& run, const Recording& reference, const std::string& name) {
  return digest_in_any_order(last_elements(run, *run.find_buffer(name))) ==
         digest_in_any_order(last_elements(reference, *reference.find_buffer(name)));
}

bool mentions_atomics(const Recording& recording) {
  static const std::regex atomic(R"(\batom(ic|[_.]))");
  return std::ranges::any_of(recording.embedded_files, [&](const EmbeddedFile& file) {
    return !file.place.empty() && std::regex_search(recording.text(file.contents), atomic);
  });
}

}  // namespace bufscope
