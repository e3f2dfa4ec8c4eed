#include "core/support/process.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <malloc.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <system_error>
#include <thread>

#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace bufscope {

namespace {

[[noreturn]] void cannot_start(const Path& program, int error) {
  throw DeviceError(fmt::format("cannot start {}: {}", program.string(), std::generic_category().message(error)));
}

std::string advice_for_missing(const std::string& program) {
  std::error_code absent;
  if (std::filesystem::exists(program, absent)) {
    return program.find('/') == std::string::npos
               ? fmt::format(". A plain name is looked for on the PATH; for the file in this folder, write ./{}",
                             program)
               : ". The file is there, but the interpreter or loader that it names is not";
  }
  return program.find(' ') == std::string::npos ? "" : ". If that includes arguments, give them apart from the program";
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

/// `prepare` arranges the child's descriptors.
int spawn(const Path& program, std::vector<std::string> arguments,
          const std::function<void(posix_spawn_file_actions_t*)>& prepare, char** variables = environ) {
  arguments.insert(arguments.begin(), program.string());
  const std::vector<char*> pointers = pointers_to(arguments);
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  prepare(&actions);
  int id = 0;
  const int error = ::posix_spawn(&id, program.c_str(), &actions, nullptr, pointers.data(), variables);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) cannot_start(program, error);
  return id;
}

int wait_for(int id) {
  int status = 0;
  while (::waitpid(id, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

/// What the keeper of an attached command tells its parent.
struct KeepersReport {
  int start_error = 0;
  int wait_status = 0;
};

/// Orphans become this process's children, so killing children until there are none reaches all descendants.
void kill_descendants() {
  do {
    std::ifstream children(fmt::format("/proc/self/task/{}/children", ::getpid()));
    if (!children) return;
    for (int child = 0; children >> child;) ::kill(child, SIGKILL);
  } while (::wait(nullptr) > 0);
}

/// The life of the process between us and an attached command. It outlives a parent that is killed, which is what
/// lets it end the command's own children. `watched` are blocked.
[[noreturn]] void keep_command(int parent, const sigset_t& watched, const File& to_parent,
                               const std::function<void()>& become_command) {
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  ::prctl(PR_SET_PDEATHSIG, SIGALRM);
  if (::getppid() != parent) ::_exit(1);
  const auto report = [&](const KeepersReport& what) {
    ::_exit(::write(to_parent.descriptor(), &what, sizeof what) < 0);
  };
  const int command = ::fork();
  if (command == 0) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    become_command();
  }
  if (command <= 0) report({.start_error = errno});

  bool killed = false;
  int status = 0;
  for (int ended = 0; ended != command;) {
    ended = ::waitpid(-1, &status, WNOHANG);
    siginfo_t sent{};
    const int signal = ended == 0 ? ::sigwaitinfo(&watched, &sent) : SIGCHLD;
    killed = killed || signal == SIGALRM;
    if (signal == SIGALRM) ::kill(command, SIGKILL);
    // What is sent to the whole process group has reached the command too.
    const bool is_for_us_alone = sent.si_pid == parent || sent.si_pid == command;
    if (signal > 0 && signal != SIGALRM && signal != SIGCHLD && is_for_us_alone) ::kill(command, signal);
  }
  if (killed) kill_descendants();
  report({.wait_status = status});
  std::abort();
}

}  // namespace

Path this_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

Int64 host_memory_bytes() { return ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE); }

std::pair<Int64, Int64> host_l1_cache() {
  return {std::max(::sysconf(_SC_LEVEL1_DCACHE_SIZE), 0L), std::max(::sysconf(_SC_LEVEL1_DCACHE_ASSOC), 0L)};
}

Path find_program(const std::string& name) {
  for (const std::string& folder : split(environment("PATH"), ":")) {
    if (::access((Path(folder) / name).c_str(), X_OK) == 0) return std::filesystem::absolute(Path(folder) / name);
  }
  return {};
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

void return_freed_memory() { ::mallopt(M_MMAP_THRESHOLD, 1 << 20); }

void Channel::send(std::string line) const {
  line += '\n';
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t count = ::send(socket_.descriptor(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return;
    if (count > 0) rest.remove_prefix(count);
  }
}

std::optional<std::string> Channel::receive(std::chrono::milliseconds wait) {
  std::size_t searched = 0;
  while (true) {
    if (const auto end = pending_.find('\n', searched); end != std::string::npos) {
      std::string line = pending_.substr(0, end);
      pending_.erase(0, end + 1);
      return line;
    }
    searched = pending_.size();
    pollfd readable{socket_.descriptor(), POLLIN, 0};
    if (closed_ || ::poll(&readable, 1, static_cast<int>(wait.count())) <= 0) return std::nullopt;
    std::array<char, 16384> block{};
    const ssize_t count = ::read(socket_.descriptor(), block.data(), block.size());
    if (count > 0) {
      pending_.append(block.data(), count);
    } else {
      closed_ = true;
    }
  }
}

void Channel::exit_with_peer() const {
  std::thread([descriptor = socket_.descriptor()] {
    pollfd hang_up{descriptor, POLLRDHUP, 0};
    while (::poll(&hang_up, 1, -1) < 0) {
    }
    std::_Exit(0);
  }).detach();
}

ChildProcess::ChildProcess(const Path& program, std::vector<std::string> arguments, const File& shared) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) cannot_start(program, errno);
  channel_ = Channel(File(ends[0], "channel"));
  const File far_end(ends[1], "channel");
  // Above the two fixed numbers, so that placing the channel cannot overwrite it.
  const File shared_copy(::fcntl(shared.descriptor(), F_DUPFD_CLOEXEC, shared_file_descriptor + 1), "shared file");

  id_ = spawn(program, std::move(arguments), [&](posix_spawn_file_actions_t* actions) {
    ::posix_spawn_file_actions_adddup2(actions, far_end.descriptor(), channel_descriptor);
    ::posix_spawn_file_actions_adddup2(actions, shared_copy.descriptor(), shared_file_descriptor);
    ::posix_spawn_file_actions_adddup2(actions, STDERR_FILENO, STDOUT_FILENO);
  });
}

ProgramResult run_program(const Path& program, std::vector<std::string> arguments, const Path& folder) {
  const File output = File::scratch();
  std::vector<std::string> variables{"TMPDIR=."};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with("TMPDIR=")) variables.emplace_back(*variable);
  }
  const int status = wait_for(spawn(
      program, std::move(arguments),
      [&](posix_spawn_file_actions_t* actions) {
        ::posix_spawn_file_actions_addchdir_np(actions, folder.c_str());
        ::posix_spawn_file_actions_adddup2(actions, output.descriptor(), STDOUT_FILENO);
        ::posix_spawn_file_actions_adddup2(actions, output.descriptor(), STDERR_FILENO);
      },
      pointers_to(variables).data()));
  ProgramResult result{status == 0, std::string(output.size(), '\0')};
  output.read_at(0, std::as_writable_bytes(std::span(result.output)));
  return result;
}

// Not posix_spawn: that leaves the C library's own signals ignored, and runs no script that lacks its first line.
Ending run_attached(std::vector<std::string> command, const std::map<std::string, std::string>& variables,
                    bool output_to_errors, const File* output,
                    const std::function<std::chrono::milliseconds()>& side_work) {
  sigset_t watched;
  sigset_t before;
  ::sigemptyset(&watched);
  for (const int signal : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGALRM}) ::sigaddset(&watched, signal);
  ::sigprocmask(SIG_BLOCK, &watched, &before);
  const auto on_child = std::signal(SIGCHLD, SIG_DFL);
  std::array<int, 2> ends{};
  const int parent = ::getpid();
  const int id = ::pipe2(ends.data(), O_CLOEXEC) == 0 ? ::fork() : -1;
  if (id < 0) cannot_start(command.front(), errno);
  if (id == 0) {
    keep_command(parent, watched, File(ends[1], "pipe"), [&] {
      std::signal(SIGCHLD, on_child);
      ::sigprocmask(SIG_SETMASK, &before, nullptr);
      for (const auto& [name, value] : variables) ::setenv(name.c_str(), value.c_str(), 1);
      if (output_to_errors) ::dup2(STDERR_FILENO, STDOUT_FILENO);
      if (output != nullptr) ::dup2(output->descriptor(), STDOUT_FILENO);
      ::execvp(command.front().c_str(), pointers_to(command).data());
    });
  }
  ::close(ends[1]);
  const File from_keeper(ends[0], "pipe");
  while (::waitpid(id, nullptr, WNOHANG) == 0) {
    const Int64 pause_ms = side_work ? side_work().count() : 60'000;
    const timespec pause{pause_ms / 1000, pause_ms % 1000 * 1'000'000};
    siginfo_t sent{};
    // What a terminal sends has reached the child too.
    if (const int signal = ::sigtimedwait(&watched, &sent, &pause);
        signal > 0 && signal != SIGCHLD && sent.si_code != SI_KERNEL)
      ::kill(id, signal);
  }
  // One that reached us together with the child must not end us now.
  for (const timespec at_once{}; ::sigtimedwait(&watched, nullptr, &at_once) > 0;) {
  }
  ::sigprocmask(SIG_SETMASK, &before, nullptr);
  KeepersReport report;
  // A keeper that was killed has taken the command with it.
  if (::read(from_keeper.descriptor(), &report, sizeof report) <= 0) return {128 + SIGKILL, SIGKILL};
  const int status = report.wait_status;
  if (const int error = report.start_error; error != 0)
    refuse("cannot start {}: {}{}", command.front(), std::generic_category().message(error),
           error == ENOENT ? advice_for_missing(command.front()) : "");
  return WIFSIGNALED(status) ? Ending{128 + WTERMSIG(status), WTERMSIG(status)} : Ending{WEXITSTATUS(status)};
}

std::string describe_signal(int signal) { return fmt::format("signal {} ({})", signal, ::strsignal(signal)); }

std::string ChildProcess::end() {
  if (id_ == 0) return {};
  ::kill(id_, SIGKILL);
  const int status = wait_for(std::exchange(id_, 0));
  if (WIFSIGNALED(status)) return describe_signal(WTERMSIG(status));
  return fmt::format("exit status {}", WEXITSTATUS(status));
}

SharedLibrary::SharedLibrary(const std::string& name) : library_(::dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (library_ == nullptr) throw DeviceError(::dlerror());
}

Path SharedLibrary::path() const {
  link_map* map = nullptr;
  ::dlinfo(library_, RTLD_DI_LINKMAP, &map);
  return map->l_name;
}

void* SharedLibrary::address_of(const char* name) const {
  void* address = ::dlsym(library_, name);
  if (address == nullptr) throw DeviceError(fmt::format("the library is too old: it lacks {}", name));
  return address;
}

}  // namespace bufscope
