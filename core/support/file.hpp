// Files and file mappings. With process.hpp, this is where the core calls the operating system.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/support/bytes.hpp"

namespace bufscope {

using Path = std::filesystem::path;

/// An open file descriptor. Failures throw InputError with the file's name and the system's reason.
class File {
 public:
  File() = default;
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  File(File&& other) noexcept { *this = std::move(other); }
  File& operator=(File&& other) noexcept;
  ~File();

  /// A regular file, for reading.
  [[nodiscard]] static File open(const Path& path);
  /// An empty file, for writing.
  [[nodiscard]] static File create(const Path& path);
  /// A file without a name in the temporary folder. It goes with its last descriptor, however the process ends.
  [[nodiscard]] static File scratch();

  /// The same in the folder that `path` would be saved in, for save_as(). Not every file system has these.
  [[nodiscard]] static File draft_of(const Path& path);

  /// A folder, to be named by alias() or returned to.
  [[nodiscard]] static File folder(const Path& path);

  [[nodiscard]] int descriptor() const { return descriptor_; }
  /// A path to it while it is open, which child processes can use too. It has no character that a shell or a
  /// compiler's options would read.
  [[nodiscard]] Path alias() const;
  [[nodiscard]] Int64 size() const;
  [[nodiscard]] bool starts_with(std::string_view magic) const;
  void read_at(Int64 offset, ByteSpan into) const;
  void write_at(Int64 offset, ByteView from) const;
  /// Gives a range's disk space back. Its contents are then unspecified.
  void discard(Int64 offset, Int64 size) const;
  /// Does not wait for the disk, and leaves less for saving to wait for.
  void start_writing_back() const;
  /// Gives a draft its name, as save_atomically would.
  void save_as(const Path& path) const;

 private:
  int descriptor_ = -1;
  std::string name_;
};

/// A whole file, mapped read-only.
class MappedFile {
 public:
  explicit MappedFile(const Path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  [[nodiscard]] ByteView bytes() const { return bytes_; }

 private:
  ByteSpan bytes_;
};

/// Zeros that take memory only where they are touched. Running past their last page is a fault.
class ZeroPages {
 public:
  /// Throws DeviceError when the system has no room for them.
  explicit ZeroPages(Int64 size_bytes);
  ZeroPages(const ZeroPages&) = delete;
  ZeroPages& operator=(const ZeroPages&) = delete;
  ~ZeroPages();

  [[nodiscard]] ByteSpan bytes() const { return bytes_; }

 private:
  ByteSpan bytes_;
};

/// Makes `folder` the working folder of the whole process for as long as it lives.
class WorkingFolder {
 public:
  explicit WorkingFolder(const Path& folder);
  WorkingFolder(const WorkingFolder&) = delete;
  WorkingFolder& operator=(const WorkingFolder&) = delete;
  ~WorkingFolder();

 private:
  File before_;
};

/// Throws InputError, as in "cannot read a.npy: Permission denied".
[[noreturn]] void refuse_with_errno(std::string_view action, std::string_view name);

/// The folder that TMPDIR names.
[[nodiscard]] Path temporary_root();

/// Refuses a file of more than `limit_bytes` without reading it.
[[nodiscard]] std::string read_text(const Path& path, Int64 limit_bytes);

/// Throws unless save_atomically could be expected to write `path`, so that long work need not be done in vain.
void check_writable(const Path& path);

/// The same, and throws if `output` is one of `inputs` under any name. `option` is for the message.
void check_output(const Path& output, const std::vector<Path>& inputs, std::string_view option = "-o");

/// Whether two paths name one file, whether or not it exists yet.
[[nodiscard]] bool same_file(const Path& a, const Path& b);

/// Whether `path` is `folder` or lies below it, by their spelling alone.
[[nodiscard]] bool lies_within(const Path& path, const Path& folder);

/// Has `write` fill a temporary file beside `path`, then puts that in its place. On failure `path` is as it was.
void save_atomically(const Path& path, const std::function<void(const Path& temporary)>& write);
void save_text(const Path& path, std::string_view text);

}  // namespace bufscope
