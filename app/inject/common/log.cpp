#include "app/inject/common/log.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <filesystem>

#include "core/support/bytes.hpp"

#define XXH_INLINE_ALL
#include <sys/resource.h>
#include <xxhash.h>

namespace bufscope::layer {

namespace {

const link_map* module_at(const void* address) {
  dl_find_object found{};
  return _dl_find_object(const_cast<void*>(address), &found) == 0 ? found.dlfo_link_map : nullptr;
}

std::string path_of(const link_map& module) {
  std::error_code gone;
  const std::filesystem::path path =
      std::filesystem::canonical(*module.l_name == '\0' ? "/proc/self/exe" : module.l_name, gone);
  return gone ? module.l_name : path.string();
}

}  // namespace

Digest digest_of(std::span<const std::byte> bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

logged::Shared* map_shared(const std::string& folder) {
  const int descriptor = ::open((folder + "/" + logged::shared_file).c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return nullptr;
  void* mapped = ::mmap(nullptr, sizeof(logged::Shared), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  ::close(descriptor);
  return mapped == MAP_FAILED ? nullptr : static_cast<logged::Shared*>(mapped);
}

Log::Log(const std::string& folder, logged::Shared& shared)
    : shared_(shared), path_(folder + "/" + logged::file_prefix + "XXXXXX") {
  const int descriptor = ::mkostemp(path_.data(), O_CLOEXEC);
  if (descriptor < 0) {
    stop(errno);
  } else {
    ::close(descriptor);
  }
  write(logged::Started{::getpid()});
}

TextId Log::text(std::string_view text) {
  if (text.empty()) return {};
  const auto bytes = std::as_bytes(std::span(text));
  const auto [entry, is_new] = texts_.try_emplace(digest_of(bytes), TextId{static_cast<Int32>(texts_.size()) + 1});
  if (is_new) write(logged::Text{}, bytes);
  return entry->second;
}

Int32 Log::stack(std::span<const ReturnAddress> addresses) {
  std::vector<void*> values(addresses.size());
  std::ranges::transform(addresses, values.begin(), &ReturnAddress::value);
  const auto [entry, is_new] =
      stacks_.try_emplace(digest_of(std::as_bytes(std::span(values))), static_cast<Int32>(stacks_.size()) + 1);
  if (!is_new) return entry->second;
  const link_map* own = module_at(reinterpret_cast<const void*>(&module_at));
  const link_map* last = nullptr;
  TextId name{};
  std::vector<logged::Place> places;
  for (const void* address : values) {
    const link_map* module = module_at(address);
    if (module == nullptr || module == own) continue;
    if (std::exchange(last, module) != module) name = text(path_of(*module));
    places.push_back({static_cast<Int64>(reinterpret_cast<std::uintptr_t>(address) - module->l_addr), name});
  }
  write(logged::Stack{}, std::as_bytes(std::span(places)));
  return entry->second;
}

Int32 Log::stack(Int32 native, std::span<const ScriptFrame> frames) {
  if (frames.empty()) return native;
  Digest digest = digest_of(std::as_bytes(frames));
  digest.second += native;
  const auto [entry, is_new] = stacks_.try_emplace(digest, static_cast<Int32>(stacks_.size()) + 1);
  if (!is_new) return entry->second;
  std::vector<logged::ScriptLine> lines;
  for (const ScriptFrame& frame : frames)
    lines.push_back({text(*frame.file), text(*frame.function), static_cast<Int32>(frame.line)});
  write(logged::ScriptStack{native}, std::as_bytes(std::span(lines)));
  return entry->second;
}

Int32 Log::call(Action action, const char* function, ObjectId object, Int32 stack) {
  if (++std::atomic_ref(shared_.calls) > logged::max_calls) stopped_ = true;
  if (stopped_) return 0;
  const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  // Asking for it is a system call. A forked child has a log of its own, and so asks again.
  thread_local std::pair<const Log*, Int32> thread;
  if (thread.first != this) thread = {this, ::gettid()};
  TextId& name = functions_[function];
  if (name == TextId{}) name = text(function);
  write(logged::Called{now.count(), object, action, name, stack, thread.second});
  return ++calls_;
}

Int32 Log::chunk(std::span<const std::byte> bytes, const Digest& digest) {
  if (const auto known = chunks_.find(digest); known != chunks_.end()) return known->second;
  const std::atomic_ref spent(shared_.spent_bytes);
  if ((spent += std::ssize(bytes)) > shared_.budget_bytes) {
    spent -= std::ssize(bytes);
    return 0;
  }
  write(logged::Chunk{}, bytes);
  return chunks_.emplace(digest, static_cast<Int32>(chunks_.size()) + 1).first->second;
}

void Log::append(logged::Record record, std::span<const std::byte> body, std::span<const std::byte> tail) {
  const Int64 size = Int64{sizeof(logged::Head)} + std::ssize(body) + std::ssize(tail);
  if (!stopped_ && end_ + size > window_start_ + std::ssize(window_)) make_room(size);
  if (stopped_) return;
  std::byte* at = &window_[end_ - window_start_];
  auto* head = new (at) logged::Head{0, record};
  std::ranges::copy(tail, std::ranges::copy(body, at + sizeof *head).out);
  std::atomic_ref(head->size_bytes).store(static_cast<Int32>(size), std::memory_order_release);
  end_ += round_up(size, 8);
}

// The space is reserved first, because a full disk would otherwise end the program with SIGBUS.
void Log::make_room(Int64 size_bytes) {
  if (!window_.empty()) ::munmap(window_.data(), window_.size());
  const Int64 page = ::sysconf(_SC_PAGESIZE);
  window_start_ = end_ / page * page;
  const Int64 length = round_up(page + size_bytes + std::clamp<Int64>(end_, 1 << 16, 1 << 23), page);
  // Passing the limit on a file's size would end it with SIGXFSZ.
  if (rlimit limit{};
      ::getrlimit(RLIMIT_FSIZE, &limit) == 0 && static_cast<rlim_t>(window_start_ + length) > limit.rlim_cur)
    return stop(EFBIG);
  const int descriptor = ::open(path_.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return stop(errno);
  if (const int error = ::posix_fallocate(descriptor, window_start_, length); error != 0) {
    stop(error);
  } else if (void* start = ::mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, window_start_);
             start == MAP_FAILED) {
    stop(errno);
  } else {
    window_ = {static_cast<std::byte*>(start), static_cast<std::size_t>(length)};
  }
  ::close(descriptor);
}

void Log::stop(int error) {
  stopped_ = true;
  std::atomic_ref(shared_.error) = error;
}

}  // namespace bufscope::layer
