#include "core/trace/ptx_listing.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "core/support/file.hpp"
#include "core/support/text.hpp"

namespace bufscope {

std::string ptx_listing(std::string_view ptx, std::string_view entry) {
  const std::vector<std::string> lines = split(ptx, "\n");
  std::map<std::string, std::string> files;
  for (const std::string& line : lines) {
    const std::vector<std::string> parts = line.starts_with(".file") ? split(line, "\"") : std::vector<std::string>();
    if (parts.size() > 1)
      files[split(parts[0], " \t").back()] =
          Path(parts[parts.back().starts_with(',') ? parts.size() - 2 : parts.size() - 1]).filename();
  }
  std::string listing;
  std::string place;
  Int64 depth = 0;
  for (const std::string& line : lines) {
    if (listing.empty() && line.find(".entry") == std::string::npos) continue;
    const std::vector<std::string> words = split(line, " \t(,");
    if (words.empty() || (listing.empty() && std::ranges::count(words, entry) == 0)) continue;
    if (words[0] == ".loc" && words.size() > 2) {
      const std::string now = files[words[1]] + ":" + words[2];
      if (words[2] != "0" && std::exchange(place, now) != now) listing += "  // " + now + '\n';
    } else if (words[0] != ".reg" && !line.ends_with("inline asm") && !line.starts_with("$L__tmp") &&
               !line.starts_with("$L__func")) {
      const bool outer = listing.empty() || line.ends_with(':') || (line.size() == 1 && depth <= 1);
      listing += (outer ? "" : "  ") + join(split(line, " \t"), " ") + '\n';
    }
    depth += std::ranges::count(line, '{') - std::ranges::count(line, '}');
    if (depth == 0 && line.find('}') != std::string::npos) break;
  }
  return listing;
}

}  // namespace bufscope
