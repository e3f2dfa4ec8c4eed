#pragma once

#include <string>

#include "core/support/file.hpp"
#include "core/support/temporary.hpp"

namespace bufscope::test {

inline const Path source_folder = BUFSCOPE_SOURCE_DIR;

/// A folder that goes with this object. Its name has a space and an accent, as people's folders do.
class Scratch : public TemporaryFolder {
 public:
  Scratch() : TemporaryFolder("a tést ") {}

  Path operator/(const std::string& name) const { return path() / name; }

  Path write(const std::string& name, std::string_view text) const {  // NOLINT(modernize-use-nodiscard)
    std::filesystem::create_directories((path() / name).parent_path());
    save_text(path() / name, text);
    return path() / name;
  }
};

inline std::string contents_of(const Path& path) { return read_text(path, Int64{1} << 30); }

}  // namespace bufscope::test
