#pragma once

#include <sys/wait.h>

#include <vector>

#include "tests/support/scratch.hpp"

namespace bufscope::test {

struct Finished {
  int status = 0;
  std::string out;
  std::string err;
};

/// Runs a program to its end. Words of the form NAME=VALUE before it set its environment.
inline Finished run_command(const std::vector<std::string>& words) {
  const auto quoted = [](const std::string& word) {
    std::string text = "'";
    for (const char c : word) text += c == '\'' ? std::string("'\\''") : std::string(1, c);
    return text + "'";
  };
  const Scratch scratch;
  std::string line = "env";
  for (const std::string& word : words) line += " " + quoted(word);
  const int status = std::system((line + " >" + quoted(scratch / "out") + " 2>" + quoted(scratch / "err")).c_str());
  return {WEXITSTATUS(status), contents_of(scratch / "out"), contents_of(scratch / "err")};
}

}  // namespace bufscope::test
