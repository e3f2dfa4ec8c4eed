#include "core/compilers/source.hpp"

#include <regex>

#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace bufscope {

std::string OwnSource::prepared_text() const {
  std::string lines;
  for (const std::string& option : options) {
    const auto equals = std::min(option.find('='), option.size());
    if (option.starts_with("-U")) lines += fmt::format("#undef {}\n", option.substr(2));
    if (option.starts_with("-D"))
      lines += fmt::format("#define {} {}\n", option.substr(2, equals - 2),
                           equals < option.size() ? option.substr(equals + 1) : "1");
  }
  std::string name = path.filename();
  std::erase_if(name, [](char c) { return c == '"' || c == '\\' || c == '\n'; });
  return fmt::format("{}#line 1 \"{}\"\n{}\n", lines, name, text);
}

PlainOptions::PlainOptions(const OwnSource& source) {
  std::error_code absent;
  for (const std::string& option : source.options) {
    if (option.starts_with("-D") || option.starts_with("-U")) continue;
    if (!option.starts_with("-I")) {
      words_.push_back(option);
    } else if (std::filesystem::is_directory(option.substr(2), absent)) {
      words_.push_back("-I" + folders_.emplace_back(File::folder(option.substr(2))).alias().string());
    }
  }
}

std::string PlainOptions::readable(const std::string& log) {
  // PoCL puts the place in its own copy of the source before the place in the user's file.
  static const std::regex own_names(R"(/[^:\n]*tempfile[^\s]* <Spelling=([^>]*)>|/proc/\d+/fd/\d+/)");
  constexpr std::size_t max_log_bytes = 4000;
  return std::string(trimmed(std::regex_replace(log.substr(0, max_log_bytes), own_names, "$1")));
}

File nameless_source(std::string_view text) {
  File file = File::scratch();
  file.write_at(0, std::as_bytes(std::span(text)));
  return file;
}

}  // namespace bufscope
