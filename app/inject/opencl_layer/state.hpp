// What the layer knows of the program's objects.
#pragma once

#include <CL/cl_layer.h>

#include <memory>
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
  std::shared_ptr<Tracked> object;
};

/// One object, from its creation until its handle is used for another.
struct Tracked {
  void* handle = nullptr;
  ObjectId id{};
  logged::Object row;
  std::shared_ptr<Tracked> parent;
  Int64 count = 1;  ///< The program's references.
  Int64 holds = 0;  ///< Its children, and callbacks that are yet to run.

  bool host_may_read = true;                  ///< This and the next are of memory.
  std::array<std::size_t, 3> image_region{};  ///< All of an image, as a copy names it.
  bool hides_profiling = false;               ///< Of a queue that has it only for our sake, as has the next.
  std::vector<cl_queue_properties> asked_properties;
  ProgramText text;  ///< This and the next two are of a program.
  bool from_source = false;
  std::optional<std::string> asked_options;  ///< If ours differ.
  std::string name;                          ///< This and the next are of a kernel.
  std::vector<KernelArgument> arguments;
  bool is_open = false;  ///< Of a user event whose status is not set, as is the next.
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

/// All that the layer knows of this process.
class State {
 public:
  State(const std::string& folder, logged::Shared& shared) : log(folder, shared), budget_bytes(shared.budget_bytes) {}

  /// Null for a handle that was not made through this layer.
  template <Counted Handle>
  [[nodiscard]] std::shared_ptr<Tracked> find(Handle handle) const {
    const auto& known = objects_[handle_type<Handle>];
    const auto found = known.find(handle);
    return found == known.end() ? nullptr : found->second;
  }

  /// Gives the object its id, and logs it as made by `call`.
  void add(int type, const std::shared_ptr<Tracked>& object, Int32 call);
  /// After its count or its holds went down: logs the end of it, and of what only it kept alive.
  void settle(Tracked& object);

  Log log;
  KnownStacks stacks;
  Int64 budget_bytes;
  ByDigest<ProgramText> binaries;  ///< Those that the driver has handed out.
  Int64 awaited_user_events = 0;
  Int64 stuck_snapshots = 0;
  Int64 untimed_commands = 0;
  Int64 linking = 0;  ///< A linker's callback can get a program before we do.

 private:
  std::array<std::unordered_map<void*, std::shared_ptr<Tracked>>, 7> objects_;
  Int64 made_ = 0;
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
