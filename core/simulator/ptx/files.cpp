#include "core/simulator/ptx/files.hpp"

#include <sstream>

#include "core/simulator/executable.hpp"
#include "core/simulator/ptx/tokens.hpp"
#include "core/support/text.hpp"

namespace bufscope::sim {
namespace {

/// Puts `added` after each `word`.
void insert_after_each(std::string& text, std::string_view word, const std::string& added) {
  std::string changed;
  std::size_t done = 0;
  for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, done)) {
    changed.append(text, done, at + word.size() - done).append(added);
    done = at + word.size();
  }
  text = changed.append(text, done);
}

}  // namespace

bool is_library_file(std::string_view path) {
  const auto has = [&](std::string_view part) { return path.find(part) != std::string_view::npos; };
  return path.starts_with("/usr/include/") || path.starts_with("/usr/lib/") || has("-linux/include/") ||
         has("/nvidia/cu") || has("/cuda/include/") || has("/include/cccl/") || has("/include/crt/") ||
         has("/include/c++/") || has("tmpxft_") || has("/site-packages/") || has("/dist-packages/") ||
         has("/lib/python") || path.ends_with("sim_prelude.h") || has("/lib/bufscope/") ||
         (path.starts_with('<') && path != "<stdin>");
}

std::string with_plain_file_names(const std::string& ptx, const std::function<bool(const Path&)>& is_library) {
  std::istringstream lines(ptx);
  std::string text;
  for (std::string line; std::getline(lines, line); text += line + '\n') {
    if (!trimmed(line).starts_with(".file")) continue;
    Tokens tokens(line, "the PTX");
    tokens.take();
    const std::string_view number = tokens.take().text;
    Path path = tokens.string();
    if (tokens.at(Token::Kind::string)) path /= tokens.string();
    std::string name = path.filename();
    const bool is_marked = name.starts_with("__nv") || is_library(path);
    std::erase_if(name, [](char c) { return c == '"' || c == '\\'; });
    line = fmt::format(".file {} \"{}{}\"", number, is_marked ? fmt::format("{}library>/", library_mark) : "", name);
  }
  return text;
}

// nvcc makes the names of static functions and variables unique. Its own strings and file numbers are not, so each
// module's get digits of their own in front.
std::string joined(const std::vector<std::string>& modules) {
  std::string all;
  int number = 1000;
  for (std::string text : modules) {
    const std::string digits = std::to_string(++number);
    for (const char* word : {"$str", "__unnamed_", "__const_$", ".file\t", ".loc\t", " inlined_at "})
      insert_after_each(text, word, digits);
    all += text + '\n';
  }
  return all;
}

}  // namespace bufscope::sim
