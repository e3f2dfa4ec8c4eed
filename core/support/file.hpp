// Files and file mappings. With process.hpp, this is where the core calls the operating system.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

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

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] Int64 size() const;
  [[nodiscard]] bool starts_with(std::string_view magic) const;
  void read_at(Int64 offset, ByteSpan into) const;
  void write_at(Int64 offset, ByteView from) const;
  /// Gives a range's disk space back. Its contents are then unspecified.
  void discard(Int64 offset, Int64 size) const;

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

/// Zeros that take memory only where they are touched.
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

/// A new folder in the temporary folder, which goes with this object.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const std::string& stem = "bufscope-");
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const Path& path() const { return path_; }
  /// A new link in it, under a name that has no character which a shell or a compiler's options would read.
  [[nodiscard]] Path link_to(const Path& folder) const;

 private:
  Path path_;
};

/// Refuses a file of more than `limit_bytes` without reading it.
[[nodiscard]] std::string read_text(const Path& path, Int64 limit_bytes);

/// Throws unless save_atomically could be expected to write `path`, so that long work need not be done in vain.
void check_writable(const Path& path);

/// Has `write` fill a temporary file beside `path`, then puts that in its place. On failure `path` is as it was.
void save_atomically(const Path& path, const std::function<void(const Path& temporary)>& write);
void save_text(const Path& path, std::string_view text);

}  // namespace bufscope
