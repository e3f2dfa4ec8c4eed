#pragma once

#include <algorithm>

#include "core/recording/recording.hpp"
#include "tests/support/command.hpp"

namespace bufscope::test {

/// Captures `program` into `output`. The words before it are options, or NAME=VALUE for the environment.
inline Finished capture_to(const Path& output, const std::vector<std::string>& program,
                           const std::vector<std::string>& options = {}) {
  std::vector<std::string> words{BUFSCOPE_CLI, "capture", "-o", output};
  for (const std::string& option : options) words.insert(option.starts_with("-") ? words.end() : words.begin(), option);
  words.emplace_back("--");
  words.insert(words.end(), program.begin(), program.end());
  return run_command(words);
}

/// "subject.cpp:12", for the line of the subject program that has this comment.
inline std::string subject_line(const std::string& comment) {
  const std::string text = contents_of(BUFSCOPE_SOURCE_DIR "/tests/capture/subject.cpp");
  const std::string_view before(text.data(), text.find("// " + comment + "!"));
  return "subject.cpp:" + std::to_string(std::ranges::count(before, '\n') + 1) + ")";
}

}  // namespace bufscope::test
