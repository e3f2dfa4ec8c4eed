#include "core/compilers/diagnostics.hpp"

#include <algorithm>
#include <regex>

#include "core/support/text.hpp"

namespace bufscope {

std::vector<Diagnostic> diagnostics_in(std::string_view log, const std::vector<std::string>& files) {
  static const std::regex place(
      R"(^(?::(\d{1,9})(?::\d+)?|\((\d{1,9})\)): *(?:(?:fatal|catastrophic) )?(?:error[^:]*: *)?)");
  std::vector<Diagnostic> found;
  for (const std::string& line : split(log, "\n")) {
    for (const std::string& file : files) {
      for (auto at = line.find(file); at != std::string::npos; at = line.find(file, at + 1)) {
        if (at > 0 && line[at - 1] != ' ' && line[at - 1] != '/') continue;
        const std::string rest = line.substr(at + file.size(), 500);
        std::smatch match;
        if (!std::regex_search(rest, match, place)) continue;
        const std::string message = match.suffix();
        const Diagnostic diagnostic{file, std::stoi(match[1].matched ? match[1] : match[2]), message};
        if (std::ranges::count(found, diagnostic) == 0 && !message.empty() && !message.starts_with("note:") &&
            !message.starts_with("warning"))
          found.push_back(diagnostic);
      }
    }
  }
  return found;
}

}  // namespace bufscope
