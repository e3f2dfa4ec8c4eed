#include "core/support/temporary.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <random>

#include "core/support/error.hpp"

namespace bufscope {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view folder_prefix = "bufscope-temporary-";
constexpr std::string_view partial_prefix = ".bufscope-partial-";

/// The save that began last, for the signal handler.
std::atomic<const char*> partial_path = nullptr;

std::string random_letters() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

File open_to_lock(const Path& path) {
  return {::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK), path.string()};
}

/// False if another process took the new file for abandoned before it was locked.
bool claim(const File& file) {
  ::flock(file.descriptor(), LOCK_EX);
  struct stat status {};
  return ::fstat(file.descriptor(), &status) == 0 && status.st_nlink > 0;
}

void remove_abandoned(const Path& folder, std::string_view prefix) {
  std::error_code failed;
  for (fs::directory_iterator entry(folder, failed), end; entry != end; entry.increment(failed)) {
    if (!entry->path().filename().string().starts_with(prefix)) continue;
    const File file = open_to_lock(entry->path());
    struct stat status {};
    const bool is_ours = ::fstat(file.descriptor(), &status) == 0 && status.st_uid == ::geteuid();
    if (is_ours && ::flock(file.descriptor(), LOCK_SH | LOCK_NB) == 0) fs::remove_all(entry->path(), failed);
  }
}

void remove_partial_and_end(int signal) {
  if (const char* path = partial_path) ::unlink(path);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

TemporaryFolder::TemporaryFolder(const std::string& remark) {
  do {
    path_ = fs::absolute(temporary_root() / fmt::format("{}{}{}", folder_prefix, remark, random_letters()));
    if (::mkdir(path_.c_str(), 0700) != 0) refuse_with_errno("make the folder", path_.string());
    lock_ = open_to_lock(path_);
    if (lock_.descriptor() < 0 && errno != ENOENT) refuse_with_errno("open the folder", path_.string());
  } while (!claim(lock_));
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

Path TemporaryFolder::keep_as(const std::string& stem) {
  Path kept = path_.parent_path() / (stem + random_letters());
  fs::rename(path_, kept);
  return kept;
}

PartialFile::PartialFile(const Path& folder) {
  remove_abandoned(folder, partial_prefix);
  do {
    path_ = folder / (std::string(partial_prefix) + random_letters());
    file_ = File(::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), path_.string());
    if (file_.descriptor() < 0) refuse_with_errno("make a file in", folder.string());
  } while (!claim(file_));
  partial_path = path_.c_str();
}

PartialFile::~PartialFile() {
  ::unlink(path_.c_str());
  const char* own = path_.c_str();
  partial_path.compare_exchange_strong(own, nullptr);
}

void clean_up_temporary_files() {
  std::error_code unusable;
  remove_abandoned(fs::temp_directory_path(unusable), folder_prefix);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // A signal that is ignored, as under nohup, stays so.
    if (std::signal(signal, remove_partial_and_end) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

}  // namespace bufscope
