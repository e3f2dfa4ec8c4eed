// Child processes, the channel to them, and libraries loaded at run time.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/support/file.hpp"

namespace bufscope {

[[nodiscard]] Path this_program();
/// The first program of that name on the PATH; empty when there is none.
[[nodiscard]] Path find_program(const std::string& name);
/// Empty when the variable is not set.
[[nodiscard]] std::string environment(const char* name);

[[nodiscard]] Int64 host_memory_bytes();
/// The size and the ways of one core's first data cache; 0 where the system does not say.
[[nodiscard]] std::pair<Int64, Int64> host_l1_cache();
/// Makes the C library give large freed blocks back at once. Otherwise each thread keeps its largest for good.
void return_freed_memory();

/// One end of a two-way stream of text lines between a parent and its child.
class Channel {
 public:
  explicit Channel(File socket) : socket_(std::move(socket)) {}

  /// Sends `line`, which has no line break. Sending to a peer that is gone does nothing.
  void send(std::string line) const;
  /// The next line; none when `wait` passes first or the peer is gone, which closed() tells apart.
  [[nodiscard]] std::optional<std::string> receive(std::chrono::milliseconds wait);
  [[nodiscard]] bool closed() const { return closed_; }

  /// Ends this process as soon as the peer is gone, whatever its other threads are doing.
  void exit_with_peer() const;

 private:
  File socket_;
  std::string pending_;
  bool closed_ = false;
};

/// A child that shares a channel and one file with its parent. What it prints goes to the parent's standard error.
class ChildProcess {
 public:
  static constexpr int channel_descriptor = 3;
  static constexpr int shared_file_descriptor = 4;

  /// Throws DeviceError when the program cannot be started.
  ChildProcess(const Path& program, std::vector<std::string> arguments, const File& shared);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() { end(); }

  [[nodiscard]] Channel& channel() { return channel_; }
  [[nodiscard]] int id() const { return id_; }

  /// Kills the child if it still runs, and says how it ended, such as "signal 11 (Segmentation fault)".
  std::string end();

 private:
  Channel channel_{File()};
  int id_ = 0;
};

struct ProgramResult {
  bool succeeded = false;
  std::string output;  ///< Standard output and standard error.
};

/// Runs a program in `folder` to its end. That is also its TMPDIR, so its temporary files go with the folder.
/// Throws DeviceError when it cannot be started.
[[nodiscard]] ProgramResult run_program(const Path& program, std::vector<std::string> arguments, const Path& folder);

struct Ending {
  int status = 0;  ///< 128 plus the signal, if one ended it.
  int signal = 0;
};

/// Runs a command as a shell would, with our descriptors and these variables more, and passes on the signals that
/// ask us to end. SIGALRM, or the death of this process, kills it with all that it started. Call it while this process
/// has one thread. Its standard output goes to `output`, if that is given. Meanwhile `side_work`, which must not throw,
/// is called again and again, and returns how long to wait. Throws InputError when it cannot be started.
[[nodiscard]] Ending run_attached(std::vector<std::string> command, const std::map<std::string, std::string>& variables,
                                  bool output_to_errors, const File* output = nullptr,
                                  const std::function<std::chrono::milliseconds()>& side_work = {});

[[nodiscard]] std::string describe_signal(int signal);  ///< "signal 11 (Segmentation fault)"

/// A shared library. It is never unloaded, because drivers leave threads behind.
class SharedLibrary {
 public:
  /// Throws DeviceError with the loader's reason.
  explicit SharedLibrary(const std::string& name);

  /// The file that the loader found.
  [[nodiscard]] Path path() const;

  /// Throws DeviceError when the library lacks the function.
  template <class Function>
  void find(Function*& function, const char* name) const {
    function = reinterpret_cast<Function*>(address_of(name));
  }

 private:
  [[nodiscard]] void* address_of(const char* name) const;

  void* library_ = nullptr;
};

}  // namespace bufscope
