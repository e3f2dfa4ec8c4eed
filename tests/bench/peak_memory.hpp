#pragma once

#include <atomic>
#include <fstream>
#include <thread>

#include "core/support/file.hpp"

namespace bufscope {

inline std::string command_line_of(const Path& process) {
  std::string line;
  std::getline(std::ifstream(process / "cmdline"), line);
  return line;
}

/// Memory that no file backs, in this process and its children.
inline Int64 private_bytes(const Path& process = "/proc/self", bool with_its_own = true) {
  Int64 total = 0;
  std::ifstream status(process / "status");
  for (std::string word; with_its_own && status >> word;) {
    if (Int64 kibibytes = 0; (word == "RssAnon:" || word == "RssShmem:" || word == "VmSwap:") && status >> kibibytes)
      total += kibibytes * 1024;
  }
  std::error_code gone;
  for (std::filesystem::directory_iterator task(process / "task", gone), end; !gone && task != end;
       task.increment(gone)) {
    std::ifstream children(task->path() / "children");
    for (std::string child; children >> child;) {
      // Until a child has started its own program, the memory that it shows is its parent's.
      total += private_bytes("/proc/" + child, command_line_of("/proc/" + child) != command_line_of(process));
    }
  }
  return total;
}

/// The most of that during its life, sampled every 5 ms.
class PeakMemory {
 public:
  [[nodiscard]] double bytes() const { return static_cast<double>(peak_); }

 private:
  std::atomic<Int64> peak_ = 0;
  std::jthread watcher_{[this](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(5)))
      peak_ = std::max(peak_.load(), private_bytes());
  }};
};

}  // namespace bufscope
