#include "core/recording/finding.hpp"

#include <array>

#include "core/support/text.hpp"

namespace bufscope {
namespace {

struct KindFacts {
  std::string_view name;
  bool error = true;
};

// In the order of FindingKind.
constexpr auto facts = std::to_array<KindFacts>({
    {"padding-write"},
    {"padding-read"},
    {"out-of-bounds-write"},
    {"out-of-bounds-read"},
    {"outside-view-write"},
    {"unwritten"},
    {"poison-reaches-output"},
    {"uninitialized-read"},
    {"misaligned-access"},
    {"race"},
    {"barrier-divergence"},
    {"leak"},
    {"double-release"},
    {"use-after-release"},
    {"crash"},
    {"timeout"},
    {"uncoalesced", false},
    {"bank-conflict", false},
    {"index-overflow", false},
    {"invalid-copy"},
    {"mismatch"},
    {"failed-call", false},
    {"invalid-sub-buffer"},
});
static_assert(facts.size() == static_cast<std::size_t>(FindingKind::invalid_sub_buffer) + 1);

}  // namespace

std::string_view name_of(FindingKind kind) { return facts[static_cast<int>(kind)].name; }
bool is_error(FindingKind kind) { return facts[static_cast<int>(kind)].error; }

FindingKind parse_finding_kind(std::string_view name) {
  std::vector<std::string> names;
  for (const KindFacts& kind : facts) {
    if (kind.name == lower_case(name)) return static_cast<FindingKind>(names.size());
    names.emplace_back(kind.name);
  }
  refuse("\"{}\" is not a kind of finding. The kinds are {}", name, join(names));
}

}  // namespace bufscope
