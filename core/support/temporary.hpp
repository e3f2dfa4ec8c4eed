// Temporary folders and half-written files. Each is locked while its process lives, so that a later process can tell
// those that a killed one left behind, and remove them.
#pragma once

#include "core/support/file.hpp"

namespace bufscope {

/// A new folder in the temporary folder, which goes with this object.
class TemporaryFolder {
 public:
  /// `remark` becomes a part of its name.
  explicit TemporaryFolder(const std::string& remark = "");
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const Path& path() const { return path_; }
  /// Gives it a lasting name that starts with `stem`, so that nothing removes it, and returns that name.
  [[nodiscard]] Path keep_as(const std::string& stem);

 private:
  Path path_;
  File lock_;
};

/// A new hidden file in `folder`, which goes with this object unless it has been renamed.
class PartialFile {
 public:
  explicit PartialFile(const Path& folder);
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;
  ~PartialFile();

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] const File& file() const { return file_; }

 private:
  Path path_;
  File file_;
};

/// For the start of a program. Removes the folders that killed processes left, and makes an interrupt, a hang-up or
/// a request to terminate remove the file that is being saved.
void clean_up_temporary_files();

}  // namespace bufscope
