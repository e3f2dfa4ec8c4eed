#pragma once

#include <cstdlib>
#include <string>

#include "core/support/file.hpp"

namespace bufscope::test {

/// A folder that goes with this object. Its name has a space and an accent, as people's folders do.
class Scratch {
 public:
  Scratch() {
    std::string name = std::filesystem::temp_directory_path() / "bufscope tést XXXXXX";
    path_ = ::mkdtemp(name.data());
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const Path& path() const { return path_; }
  Path operator/(const std::string& name) const { return path_ / name; }

  Path write(const std::string& name, std::string_view text) const {  // NOLINT(modernize-use-nodiscard)
    std::filesystem::create_directories((path_ / name).parent_path());
    save_text(path_ / name, text);
    return path_ / name;
  }

 private:
  Path path_;
};

inline std::string contents_of(const Path& path) { return read_text(path, Int64{1} << 30); }

}  // namespace bufscope::test
