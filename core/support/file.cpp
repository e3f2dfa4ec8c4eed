#include "core/support/file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "core/support/error.hpp"
#include "core/support/temporary.hpp"

namespace bufscope {
namespace {

namespace fs = std::filesystem;

/// Saving through a symbolic link replaces the file behind it, not the link.
Path save_target(const Path& path) {
  std::error_code failed;
  Path target = fs::weakly_canonical(fs::absolute(path, failed), failed);
  // That leaves a link to a file that is yet to be made. One in a loop of links has failed.
  if (std::error_code absent; !failed && fs::is_symlink(target, absent))
    return save_target(target.parent_path() / fs::read_symlink(target));
  if (failed) refuse("cannot write {}: {}", path.string(), failed.message());
  return target;
}

}  // namespace

void refuse_with_errno(std::string_view action, std::string_view name) {
  refuse("cannot {} {}: {}", action, name, std::generic_category().message(errno));
}

Path temporary_root() {
  std::error_code failed;
  Path folder = fs::temp_directory_path(failed);
  if (failed) refuse("cannot use the temporary folder ({}); set TMPDIR to a folder with free space", failed.message());
  return folder;
}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  name_.swap(other.name_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

File File::open(const Path& path) {
  // O_NONBLOCK keeps a named pipe from blocking the open; it has no effect on regular files.
  File file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK), path.string());
  struct stat status {};
  if (file.descriptor_ < 0 || ::fstat(file.descriptor_, &status) != 0) refuse_with_errno("read", file.name_);
  if (!S_ISREG(status.st_mode)) refuse("cannot read {}: it is not a regular file", file.name_);
  return file;
}

File File::create(const Path& path) {
  File file(::open(path.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), path.string());
  if (file.descriptor_ < 0) refuse_with_errno("write", file.name_);
  return file;
}

File File::draft_of(const Path& path) {
  File file(::open(save_target(path).parent_path().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666), path.string());
  if (file.descriptor_ < 0) refuse_with_errno("write", file.name_);
  return file;
}

File File::folder(const Path& path) {
  File file(::open((path / ".").c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC), path.string());
  if (file.descriptor_ < 0) refuse_with_errno("open the folder", file.name_);
  return file;
}

Path File::alias() const { return fs::canonical("/proc/self") / "fd" / std::to_string(descriptor_); }

File File::scratch() {
  const Path folder = temporary_root();
  std::string name = folder / "bufscope-XXXXXX";
  const int descriptor = ::mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) refuse_with_errno("make a scratch file in", folder.string());
  ::unlink(name.c_str());
  return {descriptor, fmt::format("a scratch file in {} (TMPDIR)", folder.string())};
}

Int64 File::size() const {
  struct stat status {};
  if (::fstat(descriptor_, &status) != 0) refuse_with_errno("read", name_);
  return status.st_size;
}

bool File::starts_with(std::string_view magic) const {
  std::string start(std::min(size(), std::ssize(magic)), '\0');
  read_at(0, std::as_writable_bytes(std::span(start)));
  return start == magic;
}

void File::read_at(Int64 offset, ByteSpan into) const {
  while (!into.empty()) {
    const ssize_t count = ::pread(descriptor_, into.data(), into.size(), offset);
    if (count < 0) refuse_with_errno("read", name_);
    if (count == 0) refuse("{} is truncated: it ends before byte {}", name_, offset + std::ssize(into));
    offset += count;
    into = into.subspan(count);
  }
}

void File::write_at(Int64 offset, ByteView from) const {
  while (!from.empty()) {
    const ssize_t count = ::pwrite(descriptor_, from.data(), from.size(), offset);
    if (count < 0) refuse_with_errno("write", name_);
    offset += count;
    from = from.subspan(count);
  }
}

void File::discard(Int64 offset, Int64 size) const {
  // A file system without holes only keeps the space until the file is closed.
  ::fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, size);
}

void File::start_writing_back() const { ::sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE); }

void File::save_as(const Path& path) const {
  // It takes the place of the partial file, with its lock and its permissions.
  ::flock(descriptor_, LOCK_EX);
  save_atomically(path, [&](const Path& partial) {
    ::fchmod(descriptor_, static_cast<mode_t>(fs::status(partial).permissions()));
    if (::fsync(descriptor_) != 0 || ::unlink(partial.c_str()) != 0 ||
        ::linkat(AT_FDCWD, alias().c_str(), AT_FDCWD, partial.c_str(), AT_SYMLINK_FOLLOW) != 0)
      refuse_with_errno("write", path.string());
  });
}

MappedFile::MappedFile(const Path& path) {
  const File file = File::open(path);
  const auto size = static_cast<std::size_t>(file.size());
  if (size == 0) return;
  void* address = ::mmap(nullptr, size, PROT_READ, MAP_SHARED, file.descriptor(), 0);
  if (address == MAP_FAILED) refuse_with_errno("map", path.string());
  bytes_ = {static_cast<std::byte*>(address), size};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) ::munmap(bytes_.data(), bytes_.size());
}

constexpr Int64 fence_bytes = 1 << 16;

ZeroPages::ZeroPages(Int64 size_bytes) {
  void* start =
      ::mmap(nullptr, size_bytes + fence_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED || ::mprotect(start, size_bytes, PROT_READ | PROT_WRITE) != 0)
    throw DeviceError(fmt::format("there is no memory for {} B", size_bytes));
  ::madvise(start, size_bytes, MADV_HUGEPAGE);
  bytes_ = {static_cast<std::byte*>(start), static_cast<std::size_t>(size_bytes)};
}

ZeroPages::~ZeroPages() { ::munmap(bytes_.data(), bytes_.size() + fence_bytes); }

WorkingFolder::WorkingFolder(const Path& folder) : before_(File::folder(".")) {
  if (::fchdir(File::folder(folder).descriptor()) != 0) refuse_with_errno("enter the folder", folder.string());
}

WorkingFolder::~WorkingFolder() {
  // It fails only if the folder has become unreadable, and then relative paths would fail there too.
  [[maybe_unused]] const int result = ::fchdir(before_.descriptor());
}

std::string read_text(const Path& path, Int64 limit_bytes) {
  const File file = File::open(path);
  const Int64 size = file.size();
  if (size > limit_bytes) refuse("{} has {} B; the limit is {} B", path.string(), size, limit_bytes);
  std::string text(size, '\0');
  file.read_at(0, std::as_writable_bytes(std::span(text)));
  return text;
}

void check_writable(const Path& path) {
  const Path target = save_target(path);
  if (::access(target.parent_path().c_str(), W_OK) != 0) refuse_with_errno("write", path.string());
  if (!fs::exists(target)) return;
  if (!fs::is_regular_file(target)) refuse("cannot write {}: it is not a regular file", path.string());
  if (::access(target.c_str(), W_OK) != 0) refuse_with_errno("write", path.string());
}

bool same_file(const Path& a, const Path& b) {
  std::error_code absent;
  return !a.empty() && !b.empty() &&
         (fs::equivalent(a, b, absent) ||
          fs::weakly_canonical(fs::absolute(a), absent) == fs::weakly_canonical(fs::absolute(b), absent));
}

bool lies_within(const Path& path, const Path& folder) {
  const Path relative = path.lexically_normal().lexically_relative(folder.lexically_normal());
  return !relative.empty() && *relative.begin() != "..";
}

void check_output(const Path& output, const std::vector<Path>& inputs, std::string_view option) {
  check_writable(output);
  std::error_code absent;
  for (const Path& input : inputs) {
    if (fs::equivalent(input, output, absent))
      refuse("{} would overwrite {}, which is an input", option, output.string());
  }
}

void save_atomically(const Path& path, const std::function<void(const Path&)>& write) {
  check_writable(path);
  const Path target = save_target(path);
  const PartialFile partial(target.parent_path());
  if (fs::exists(target)) fs::permissions(partial.path(), fs::status(target).permissions() | fs::perms::owner_write);
  write(partial.path());
  if (::fsync(partial.file().descriptor()) != 0 || ::rename(partial.path().c_str(), target.c_str()) != 0)
    refuse_with_errno("write", path.string());
}

void save_text(const Path& path, std::string_view text) {
  save_atomically(path,
                  [&](const Path& temporary) { File::create(temporary).write_at(0, std::as_bytes(std::span(text))); });
}

}  // namespace bufscope
