// Who holds which buffer while an experiment runs.
#pragma once

#include <map>

#include "core/lab/experiment/plan.hpp"
#include "core/lab/runner/live_buffer.hpp"

namespace bufscope {

/// The references that an experiment's steps hold, by name. Each is a real Handle. A step that misuses one is recorded
/// as such and never reaches the driver.
class Ledger {
 public:
  /// `catch_up` gets each allocation that launches have left unwatched, before it is used or goes.
  Ledger(Device& device, Journal& journal, std::function<void(const LiveBuffer&)> catch_up)
      : device_(device), journal_(journal), catch_up_(std::move(catch_up)) {}

  [[nodiscard]] LiveBuffer allocate(const PlannedBuffer& planned);
  /// `open` makes the first reference, for a holder and an observer.
  using Opener = std::function<std::unique_ptr<DeviceMemory>(const std::string&, HandleObserver*)>;
  [[nodiscard]] LiveBuffer add_variable(const std::string& name, const Layout& layout, const Opener& open);
  void make_view(const PlannedBuffer& planned, const std::string& parent);
  void retain(const std::string& name);
  /// Matches the latest retain, or else drops the name's own reference.
  void release(const std::string& name);

  /// None for a name that no step has made yet.
  [[nodiscard]] ObjectId id_of(const std::string& name) const;
  /// Nothing, after recording the misuse, when the name holds no reference.
  [[nodiscard]] std::optional<LiveBuffer> use(const std::string& name);
  /// The same for all of a step's names.
  [[nodiscard]] std::optional<StepBuffers> use_all(const std::vector<std::string>& passed,
                                                   const std::vector<std::string>& must_write);
  /// One entry for each allocation that anything holds.
  [[nodiscard]] std::vector<LiveBuffer> live_allocations() const;

  /// Those that a launch is given, and the last few others. Checking all after each launch would take quadratic time.
  [[nodiscard]] std::vector<LiveBuffer> allocations_to_watch(const std::vector<LiveBuffer>& passed);

  /// Drops each name's own reference. Those of unmatched retains stay.
  void finish();

 private:
  /// A view counts its own references, and holds one of its allocation's.
  struct View : HostCounted {
    explicit View(std::unique_ptr<DeviceMemory> held) : memory(std::move(held)) {}
    std::unique_ptr<DeviceMemory> memory;
  };

  struct Reference {
    std::unique_ptr<DeviceMemory> memory;  ///< Either this,
    Handle<View*> view;                    ///< or this.
  };

  struct Entry {
    ObjectId id{};
    ObjectId allocation_id{};
    Layout layout;
    std::shared_ptr<LiveAllocation> allocation;  ///< While it has references.
    std::vector<Reference> references;           ///< Its own first, then the retains.
    [[nodiscard]] LiveBuffer buffer() const;
  };

  LiveBuffer caught_up(const LiveBuffer& buffer);
  LiveBuffer add_allocation(const ObjectRow& row, const Layout& layout, LayoutBasis basis, const Opener& open);

  Device& device_;
  Journal& journal_;
  std::function<void(const LiveBuffer&)> catch_up_;
  std::map<std::string, Entry> entries_;
  std::vector<std::string> order_;
};

}  // namespace bufscope
