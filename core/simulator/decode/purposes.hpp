// What a kernel does with the values that it loads, as far as its code shows.
#pragma once

#include <map>
#include <set>

#include "core/simulator/executable.hpp"

namespace bufscope::sim {

/// Of a load, or of an atomic's old value.
struct Purpose {
  std::uint32_t used_bytes = 0;  ///< Those of the elements that reach a branch or an access.
  bool decides = false;          ///< It is tested, or it leads to an address.
  bool polls = false;            ///< A branch on it may lead to the same load again.
  bool is_checked = false;       ///< A compare-and-swap expects it.
  std::set<const Site*> stores;  ///< Those whose values are computed from it.
};

/// Follows values from register to register. It does not follow them through memory.
class Purposes {
 public:
  explicit Purposes(const Executable& kernel);

  [[nodiscard]] const Purpose& of(const Site& site);

 private:
  /// What one op makes; or all that a register may hold when a basic block starts.
  struct Value {
    std::vector<int> feeds;
    std::vector<int> branches;  ///< Basic blocks.
    std::vector<const Site*> stores;
    bool is_expected = false;
    bool steers = false;   ///< It is a predicate or an address.
    bool is_used = false;  ///< By a branch or an access.
  };

  struct Load {
    int block = 0;
    std::vector<int> elements;
  };

  /// The values that the basic block at hand has put in registers.
  using Latest = std::map<Slot, int>;

  int new_value();
  int at_start(Slot slot);
  int read(const Latest& latest, Slot slot);
  int use(const Latest& latest, Slot slot);
  int define(Latest& latest, Slot slot, bool guarded);
  void add_op(Latest& latest, const Op& op, int block);
  void add_access(Latest& latest, const Op& op, int block);
  void add_texels(Latest& latest, const TexelAccess& access);
  void add_exchange(Latest& latest);
  [[nodiscard]] bool may_repeat(int branch, int block) const;
  [[nodiscard]] Purpose follow(const Site& site) const;

  const Executable& kernel_;
  std::vector<Value> values_;
  std::map<Slot, int> at_start_;
  std::vector<Load> loads_;  ///< By site, and so is the next.
  std::vector<std::optional<Purpose>> purposes_;
};

}  // namespace bufscope::sim
