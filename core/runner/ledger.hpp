#pragma once

#include <map>

#include "core/experiment/plan.hpp"
#include "core/runner/host_copy.hpp"
#include "core/runner/journal.hpp"
#include "core/runner/poison.hpp"

namespace bufscope {

/// What the runner knows of an allocation's bytes.
struct LiveAllocation {
  ObjectId id{};
  std::string name;
  Layout layout;
  Footprint footprint;
  HostCopy contents;  ///< Between steps, what the device holds. The simulator leaves it empty until it is needed.
  ByteMask uninitialised;
  double upload_ms = 0;
  bool keeps_padding = false;     ///< The bytes between its rows are data, not poison.
  StepNumber unwatched_from = 0;  ///< The first launch since `contents` were checked, if that did not look at them.

  [[nodiscard]] Poison poison(Poison::Side side) const { return {layout, static_cast<Int64>(id), side}; }
  /// Guards, and padding unless that is kept.
  [[nodiscard]] ByteMask surroundings() const;
  /// Those and the uninitialised elements.
  [[nodiscard]] ByteMask poisoned_bytes() const;
};

/// A buffer or view that may be used now.
struct Usable {
  ObjectId id{};
  Layout layout;
  const Memory* memory = nullptr;
  LiveAllocation* allocation = nullptr;

  /// From a position in the allocation's footprint.
  void read(const CopyStore& store, Int64 position, ByteSpan into) const;
  /// Makes sure that the allocation has its `contents`.
  void keep_copy(CopyStore& store) const;
  void record_snapshot(const CopyStore& store, Journal& journal) const;
};

/// The references that an experiment's steps hold, by name. Each is a real Handle. A step that misuses one becomes
/// a finding here and never reaches the driver.
class Ledger {
 public:
  /// `catch_up` gets each allocation that launches have left unwatched, before it is used or goes.
  Ledger(Device& device, Journal& journal, std::function<void(const Usable&)> catch_up)
      : device_(device), journal_(journal), catch_up_(std::move(catch_up)) {}

  [[nodiscard]] Usable allocate(const PlannedBuffer& planned);
  void make_view(const PlannedBuffer& planned, const std::string& parent);
  void retain(const std::string& name);
  /// Matches the latest retain, or else drops the name's own reference.
  void release(const std::string& name);

  /// Nothing, after recording a use-after-release, when the name holds no reference. `action` is for the message.
  [[nodiscard]] std::optional<Usable> use(const std::string& name, std::string_view action);
  /// The same for several names, with one finding for each that is gone.
  [[nodiscard]] std::optional<std::vector<Usable>> use_all(const std::vector<std::string>& names,
                                                           std::string_view action);
  /// One entry for each allocation that anything holds.
  [[nodiscard]] std::vector<Usable> live_allocations() const;

  /// Those that a launch is given, and the last few others. Checking all after each launch would take quadratic time.
  [[nodiscard]] std::vector<Usable> allocations_to_watch(const std::vector<Usable>& passed);

  /// Drops each name's own reference, and records what is left as leaks.
  void finish();

 private:
  /// A view counts its own references, and holds one of its allocation's.
  struct View : HostCounted {
    explicit View(std::unique_ptr<Memory> held) : memory(std::move(held)) {}
    std::unique_ptr<Memory> memory;
  };

  struct Reference {
    StepNumber step = 0;
    std::unique_ptr<Memory> memory;  ///< Either this,
    Handle<View*> view;              ///< or this.
  };

  struct Entry {
    ObjectId id{};
    ObjectId allocation_id{};
    Layout layout;
    std::shared_ptr<LiveAllocation> allocation;  ///< While it has references.
    std::vector<Reference> references;           ///< Its own first, then the retains.
    StepNumber released_in = 0;

    [[nodiscard]] Usable usable() const;
  };

  Usable caught_up(const Usable& buffer);
  void add_finding(FindingKind kind, const Entry& entry, std::string message, std::string hint, Int64 count = 0);

  Device& device_;
  Journal& journal_;
  std::function<void(const Usable&)> catch_up_;
  std::map<std::string, Entry> entries_;
  std::vector<std::string> order_;
};

}  // namespace bufscope
