// What the layer knows of the program's objects.
#pragma once

#include <CL/cl_layer.h>

#include <atomic>
#include <map>
#include <memory>
#include <memory_resource>
#include <mutex>
#include <optional>

#include "app/inject/common/log.hpp"

namespace bufscope::layer {

/// What comes after this layer: other layers, and then the loader.
inline cl_icd_dispatch driver{};

struct ProgramText {
  TextId source{};
  TextId options{};
  TextId folder{};
};

struct Tracked;

struct KernelArgument {
  LaunchArgument row;
  bool is_plain_value = false;  ///< The driver says that it is neither a pointer, an image nor a sampler.
  bool is_local = false;
  const Tracked* object = nullptr;  ///< It stands for another by now if its id is not the row's value.
};

/// What only some kinds of objects have.
struct Details {
  std::array<std::size_t, 3> image_region{};  ///< All of an image, as a copy names it.
  Int64 pixel_bytes = 0;
  std::vector<cl_queue_properties> asked_properties;  ///< Of a queue that hides its profiling.
  ProgramText text;                                   ///< This and the next three are of a program.
  bool from_source = false;
  std::optional<std::string> asked_options;                       ///< If ours differ.
  std::map<std::string, std::vector<KernelArgument>> parameters;  ///< By kernel, since its last build.
  std::string name;                                               ///< This and the next are of a kernel.
  std::vector<KernelArgument> arguments;
};

/// One object, from its creation until its handle is used for another, which then takes this place too. Every call
/// looks at a few of these, so each is one cache line.
struct alignas(64) Tracked {
  void* handle = nullptr;
  ObjectId id{};
  Tracked* parent = nullptr;
  std::unique_ptr<Details> details;  ///< Buffers and events have none.
  Int64 size_bytes = 0;
  Int64 count = 1;  ///< The program's references.
  Int32 holds = 0;  ///< Its children, and callbacks that are yet to run.
  ObjectKind kind = ObjectKind::context;
  std::int8_t type = 0;          ///< Its handle_type.
  bool host_may_read = true;     ///< Of memory.
  bool hides_profiling = false;  ///< Of a queue that has it only for our sake.
  bool is_open = false;          ///< Of a user event whose status is not set, as is the next.
  bool is_awaited = false;

  [[nodiscard]] bool alive() const { return count > 0 || holds > 0; }
};

template <class Handle>
inline constexpr int handle_type = std::is_same_v<Handle, cl_context>         ? 0
                                   : std::is_same_v<Handle, cl_command_queue> ? 1
                                   : std::is_same_v<Handle, cl_mem>           ? 2
                                   : std::is_same_v<Handle, cl_sampler>       ? 3
                                   : std::is_same_v<Handle, cl_program>       ? 4
                                   : std::is_same_v<Handle, cl_kernel>        ? 5
                                   : std::is_same_v<Handle, cl_event>         ? 6
                                                                              : -1;

template <class Handle>
concept Counted = handle_type<Handle>
>= 0;

/// An object before it has its id.
struct NewObject : Tracked {
  logged::Object row;
};

/// What the driver's threads write. It shares no cache line and no lock with what the program's threads do.
struct alignas(64) Times {
  Times(std::string path, logged::Shared& shared) : log(std::move(path), shared) {}

  std::mutex mutex;
  LogFile log;
  std::atomic<Int64> reported = 0;
};

/// All that the layer knows of this process.
class State {
 public:
  State(const std::string& folder, logged::Shared& shared)
      : log(folder, shared), budget_bytes(shared.budget_bytes), times(log.path() + logged::times_extension, shared) {}

  /// Null for a handle that was not made through this layer.
  template <Counted Handle>
  [[nodiscard]] Tracked* find(Handle handle) {
    Tracked* recent = recent_place(handle);
    const bool is_it = recent != nullptr && recent->handle == handle && recent->type == handle_type<Handle>;
    return is_it ? recent : search(handle, handle_type<Handle>);
  }

  /// Gives the object its id, and logs it as made by `call`. `former` had the same handle, or is null.
  Tracked* add(NewObject& object, Tracked* former, Int32 call);
  /// After its count or its holds went down: logs the end of it, and of what only it kept alive.
  void settle(Tracked& object);

  Log log;
  KnownStacks stacks;
  Int64 budget_bytes;
  ByDigest<ProgramText> binaries;  ///< Those that the driver has handed out.
  Int64 awaited_user_events = 0;
  Int64 stuck_snapshots = 0;
  Int64 awaited_times = 0;
  Int64 linking = 0;  ///< A linker's callback can get a program before we do.
  Times times;

 private:
  Tracked*& recent_place(const void* handle) {
    return recent_[reinterpret_cast<std::uintptr_t>(handle) / 64 % recent_.size()];
  }
  Tracked* search(void* handle, int type);

  Int64 made_ = 0;
  std::array<Tracked*, 1021> recent_{};  ///< In front of `by_handle_`, which takes several cache misses.
  std::array<std::unordered_map<void*, Tracked*>, 7> by_handle_;
  std::pmr::monotonic_buffer_resource objects_;  ///< None is freed, so a call may keep one without the lock.
};

/// The state, for one thread. Nothing may call the driver while it exists, because drivers call back.
class Locked {
 public:
  Locked();
  State* operator->() const { return state_; }

 private:
  std::scoped_lock<std::mutex> lock_;
  State* state_;
};

/// The state's, without its lock. Null in a forked child that has made no call.
[[nodiscard]] Times* current_times();

/// False when no capture is running.
[[nodiscard]] bool start_state();

/// How many of the program's callbacks this thread is inside.
inline thread_local int callback_depth = 0;

/// What a `clGet…Info` function gives for `arguments`; 0 if it fails.
template <class Value, class Function, class... Arguments>
[[nodiscard]] Value figure_of(Function function, Arguments... arguments) {
  Value value{};
  function(arguments..., sizeof(Value), &value, nullptr);  // NOLINT(bugprone-sizeof-expression)
  return value;
}

/// Answers a `clGet…Info` call with these bytes.
[[nodiscard]] cl_int answer(std::span<const std::byte> bytes, std::size_t room, void* value, std::size_t* size);

}  // namespace bufscope::layer
