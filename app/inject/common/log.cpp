#include "app/inject/common/log.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <filesystem>

#include "core/support/bytes.hpp"

#define XXH_INLINE_ALL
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

/// Where the file cannot be made, its first record will find out why.
std::string new_log_in(const std::string& folder) {
  std::string path = folder + "/" + logged::file_prefix + "XXXXXX";
  if (const int descriptor = ::mkostemp(path.data(), O_CLOEXEC); descriptor >= 0) ::close(descriptor);
  return path;
}

}  // namespace

Digest digest_of(std::span<const std::byte> bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

Log::Log(const std::string& folder, logged::Shared& shared) : LogFile(new_log_in(folder), shared) {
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

  std::vector<logged::Place> places;
  for (const void* address : values) {
    const link_map* module = module_at(address);
    if (module == nullptr || module == own) continue;
    TextId& name = modules_[module->l_name];
    if (name == TextId{}) name = text(path_of(*module));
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
  if (++std::atomic_ref(shared_.calls) > logged::max_calls) stop();
  if (stopped_) return 0;
  const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  // Asking for it is a system call. A forked child has a log of its own, and so asks again.
  thread_local std::pair<const Log*, Int32> thread;
  if (thread.first != this) thread = {this, ::gettid()};
  auto& [known, name] = functions_[reinterpret_cast<std::uintptr_t>(function) / 8 % functions_.size()];
  if (std::exchange(known, function) != function) name = text(function);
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

}  // namespace bufscope::layer
