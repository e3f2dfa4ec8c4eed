// The allocations of a checked program.
#pragma once

#include "app/inject/gpu/recorder.hpp"
#include "app/inject/gpu/streams.hpp"
#include "core/programs/log_format.hpp"
#include "core/simulator/runtime/address_space.hpp"

namespace bufscope::gpu {

using sim::Address;

[[nodiscard]] inline Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }
[[nodiscard]] inline std::byte* pointer_to(Address address) {
  return reinterpret_cast<std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
}

enum class MemoryKind { device, variable, managed, pinned, registered, array };

/// How a pitched allocation was asked for.
struct Rows {
  Int64 row_bytes = 0;  ///< 0 for a plain allocation.
  Int64 pitch_bytes = 0;
  Int64 rows = 0;  ///< Of one slice.
  Int64 slices = 1;
  ElementType type{Scalar::u8};
};

/// It stays after it is freed, so that a later use can be laid to it.
struct Memory {
  ObjectId id{};
  MemoryKind kind = MemoryKind::device;
  std::shared_ptr<sim::Allocation> allocation;  ///< Null once it is freed.
  Address address = 0;                          ///< As the program has it.
  Int64 size_bytes = 0;
  Rows rows;
  std::optional<Layout> array;  ///< As a script's arrays describe it.
  Int64 changes = 0;            ///< Grows whenever a call may have changed its bytes.
  Contents snapshot;            ///< The last one, without the chunks that have changed since.

  [[nodiscard]] bool takes_device_memory() const { return kind == MemoryKind::device || kind == MemoryKind::array; }
  [[nodiscard]] bool host_reaches() const { return address < sim::first_device_address; }
  [[nodiscard]] Int64 position_of(Int64 offset) const { return allocation->footprint.front_bytes + offset; }
  /// The positions of its rows, or of all its bytes.
  [[nodiscard]] StridedRuns elements() const;
  /// For the positions from `begin` up to `end`.
  void note_change(Int64 begin, Int64 end);
  /// Stores its contents, and returns the row for them.
  [[nodiscard]] Snapshot take_snapshot(Recorder& recorder, Int32 step, bool before_launch = false);
};

/// What an address points into, or strays from.
struct Place {
  Memory* memory = nullptr;  ///< Null for the host's ordinary memory.
  Int64 offset = 0;
};

class Memories {
 public:
  /// `kind` is device, array, managed or pinned. A size of 0 gives a null pointer.
  [[nodiscard]] Address allocate(Call& call, MemoryKind kind, std::size_t size_bytes, const Rows& rows = {});
  /// Returns the address and the pitch.
  [[nodiscard]] std::pair<Address, Int64> allocate_rows(Call& call, std::size_t row_bytes, std::size_t rows,
                                                        std::size_t slices);
  /// An address of device memory that only allocate_at() gives out.
  [[nodiscard]] Address reserve() { return space.allocate({0, 1, 0})->address; }
  Memory& allocate_at(Call& call, Address address, std::size_t size_bytes);
  /// For OpenCL. `row` has the size, and an image's description.
  Memory& allocate_object(Call& call, logged::Object row);
  /// It goes once the work that uses it is done, so nothing races with that.
  void retire(Call& call, Memory& memory);
  void register_host(Call& call, Address address, std::size_t size_bytes);
  /// A module's variable becomes an object when the program first has to do with it.
  Memory& adopt_variable(Call& call, const std::shared_ptr<sim::Allocation>& variable);
  /// The same, and lets the host reach it. Returns the host's address.
  [[nodiscard]] Address manage_variable(Call& call, const std::shared_ptr<sim::Allocation>& variable);

  /// `kind` is that of the function: device, array, pinned or registered. Without a stream it waits for the device.
  void release(Call& call, Address address, MemoryKind kind, Stream* stream = nullptr);
  void release_all();

  [[nodiscard]] Place find(Address address);
  [[nodiscard]] Int64 free_bytes() const;

  sim::AddressSpace space;

 private:
  Memory& add(Call& call, Memory memory, const std::string& title = {});
  Memory& add(Call& call, Memory memory, logged::Object row);
  void check_room(MemoryKind kind, std::size_t size_bytes) const;
  void drop(Memory& memory);

  std::unordered_map<Int64, Memory> by_region_;
  Int64 used_bytes_ = 0;
};

}  // namespace bufscope::gpu
