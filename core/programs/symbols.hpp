// Turns return addresses into functions, files and lines.
#pragma once

#include <bufscope/portable.hpp>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace bufscope {

struct Symbol {
  std::string function;
  std::string file;
  int line = 0;
};

/// Names the places in programs and libraries, from their symbols and debug information.
class Symbols {
 public:
  /// What a return address belongs to: the innermost inlined function first, and at least one entry, which may be
  /// empty.
  [[nodiscard]] std::vector<Symbol> at(const std::string& module, Int64 offset);

 private:
  class Module;
  /// With the time of the file. A script that is still running may overwrite one that is mapped here.
  std::map<std::string, std::pair<std::filesystem::file_time_type, std::shared_ptr<Module>>> modules_;
};

}  // namespace bufscope
