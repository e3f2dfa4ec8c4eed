#include "app/inject/opencl_layer/state.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

namespace bufscope::layer {

namespace {

// None of these is ever destroyed: programs and drivers go on calling while the process exits.
struct alignas(64) : std::mutex {
} state_mutex;
State* current_state = nullptr;
const std::string* capture_folder = nullptr;
logged::Shared* shared_figures = nullptr;

/// A driver may report a command's time a moment after the program has seen it end.
void wait_for_times() {
  for (int turn = 0; turn < 50; ++turn) {
    {
      const std::unique_lock<std::mutex> lock(state_mutex, std::try_to_lock);
      if (lock && (current_state == nullptr || current_state->times.reported == current_state->awaited_times)) return;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace

Tracked* State::search(void* handle, int type) {
  const auto found = by_handle_[type].find(handle);
  return found == by_handle_[type].end() ? nullptr : recent_place(handle) = found->second;
}

Tracked* State::add(NewObject& object, Tracked* former, Int32 call) {
  object.id = ObjectId{++made_};
  object.row.made = call;
  object.row.kind = object.kind;
  object.row.size_bytes = object.size_bytes;
  if (object.parent != nullptr && !object.parent->alive()) object.parent = nullptr;
  if (object.parent != nullptr) {
    ++object.parent->holds;
    object.row.parent = object.parent->id;
  }
  log.write(logged::Made{object.row});

  // Children point to one that is alive by our count.
  Tracked* place = former;
  if (former == nullptr || former->holds > 0)
    place = by_handle_[object.type][object.handle] = std::pmr::polymorphic_allocator<>(&objects_).new_object<Tracked>();
  *place = std::move(static_cast<Tracked&>(object));
  return recent_place(place->handle) = place;
}

void State::settle(Tracked& object) {
  if (object.alive()) return;
  log.write(logged::Destroyed{object.id});
  if (object.details) object.details->arguments.clear();
  if (Tracked* parent = std::exchange(object.parent, nullptr)) {
    --parent->holds;
    settle(*parent);
  }
}

Locked::Locked() : lock_(state_mutex) {
  if (current_state == nullptr) current_state = new State(*capture_folder, *shared_figures);
  state_ = current_state;
}

Times* current_times() { return current_state == nullptr ? nullptr : &current_state->times; }

bool start_state() {
  const char* folder = std::getenv(logged::folder_variable);
  if (folder == nullptr) return false;
  shared_figures = map_shared(folder);
  if (shared_figures == nullptr) return false;
  capture_folder = new std::string(folder);
  // A forked child starts a log of its own at its first call.
  ::pthread_atfork([] { state_mutex.lock(); }, [] { state_mutex.unlock(); },
                   [] {
                     [[maybe_unused]] static State* volatile inherited = nullptr;
                     inherited = std::exchange(current_state, nullptr);
                     state_mutex.unlock();
                   });
  std::atexit(wait_for_times);
  const Locked opens_the_log;
  return true;
}

cl_int answer(std::span<const std::byte> bytes, std::size_t room, void* value, std::size_t* size) {
  if (value != nullptr && room < bytes.size()) return CL_INVALID_VALUE;
  if (value != nullptr) std::ranges::copy(bytes, static_cast<std::byte*>(value));
  if (size != nullptr) *size = bytes.size();
  return CL_SUCCESS;
}

}  // namespace bufscope::layer
