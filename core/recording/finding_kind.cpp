#include "core/recording/finding_kind.hpp"

#include <algorithm>
#include <array>

#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

struct KindEntry {
  FindingKind kind;
  std::string_view name;
  bool is_error = true;
};

constexpr auto finding_kinds = std::to_array<KindEntry>({
    {FindingKind::padding_write, "padding-write"},
    {FindingKind::padding_read, "padding-read"},
    {FindingKind::out_of_bounds_write, "out-of-bounds-write"},
    {FindingKind::out_of_bounds_read, "out-of-bounds-read"},
    {FindingKind::outside_view_write, "outside-view-write"},
    {FindingKind::unwritten, "unwritten"},
    {FindingKind::poison_reaches_output, "poison-reaches-output"},
    {FindingKind::uninitialized_read, "uninitialized-read"},
    {FindingKind::misaligned_access, "misaligned-access"},
    {FindingKind::race, "race"},
    {FindingKind::barrier_divergence, "barrier-divergence"},
    {FindingKind::leak, "leak"},
    {FindingKind::double_release, "double-release"},
    {FindingKind::use_after_release, "use-after-release"},
    {FindingKind::crash, "crash"},
    {FindingKind::timeout, "timeout"},
    {FindingKind::uncoalesced, "uncoalesced", false},
    {FindingKind::bank_conflict, "bank-conflict", false},
    {FindingKind::index_overflow, "index-overflow", false},
    {FindingKind::invalid_copy, "invalid-copy"},
    {FindingKind::mismatch, "mismatch"},
    {FindingKind::failed_call, "failed-call", false},
    {FindingKind::invalid_sub_buffer, "invalid-sub-buffer"},
    {FindingKind::invalid_launch, "invalid-launch"},
    {FindingKind::host_pointer, "host-pointer"},
    {FindingKind::device_pointer_on_host, "device-pointer-on-host"},
    {FindingKind::stream_race, "stream-race"},
    {FindingKind::pitch_mismatch, "pitch-mismatch", false},
    {FindingKind::forbidden_access, "forbidden-access"},
});

const KindEntry& entry_of(FindingKind kind) { return *std::ranges::find(finding_kinds, kind, &KindEntry::kind); }

}  // namespace

std::string_view name_of(FindingKind kind) { return entry_of(kind).name; }

bool is_error(FindingKind kind) { return entry_of(kind).is_error; }

FindingKind parse_finding_kind(std::string_view name) {
  std::vector<std::string> names;
  for (const KindEntry& entry : finding_kinds) {
    if (entry.name == lower_case(name)) return entry.kind;
    names.emplace_back(entry.name);
  }
  refuse("\"{}\" is not a kind of finding. The kinds are {}", name, join(names));
}

}  // namespace bufscope
