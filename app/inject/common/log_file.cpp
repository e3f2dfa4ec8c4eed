#include "app/inject/common/log_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

namespace bufscope::layer {

logged::Shared* map_shared(const std::string& folder) {
  const int descriptor = ::open((folder + "/" + logged::shared_file).c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return nullptr;
  void* mapped = ::mmap(nullptr, sizeof(logged::Shared), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  ::close(descriptor);
  return mapped == MAP_FAILED ? nullptr : static_cast<logged::Shared*>(mapped);
}

bool LogFile::make_room(Int64 size_bytes) {
  if (stopped_) return false;
  const Int64 page = ::sysconf(_SC_PAGESIZE);
  const Int64 written = window_offset_ + (next_ - window_);
  if (window_ != nullptr) ::munmap(window_, end_ - window_);
  window_offset_ = written / page * page;
  if (const int error = map_window(round_up(page + size_bytes + std::clamp<Int64>(written, 1 << 16, 1 << 19), page))) {
    std::atomic_ref(shared_.error) = error;
    stop();
    return false;
  }
  next_ = window_ + (written - window_offset_);
  return true;
}

// The space is reserved first, because a full disk would otherwise end the program with SIGBUS.
int LogFile::map_window(Int64 length) {
  // Passing the limit on a file's size would end it with SIGXFSZ.
  if (rlimit limit{};
      ::getrlimit(RLIMIT_FSIZE, &limit) == 0 && static_cast<rlim_t>(window_offset_ + length) > limit.rlim_cur)
    return EFBIG;
  const int descriptor = ::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (descriptor < 0) return errno;
  int error = ::posix_fallocate(descriptor, window_offset_, length);
  void* start = MAP_FAILED;
  if (error == 0) start = ::mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, window_offset_);
  if (error == 0 && start == MAP_FAILED) error = errno;
  ::close(descriptor);
  if (error != 0) return error;
  // That is quicker than a fault for each page.
  ::madvise(start, length, MADV_POPULATE_WRITE);
  window_ = static_cast<std::byte*>(start);
  end_ = window_ + length;
  return 0;
}

void LogFile::stop() {
  stopped_ = true;
  end_ = next_;
}

}  // namespace bufscope::layer
