// The exit statuses of both programs.
#pragma once
#include <cstdio>
#include <iostream>

namespace bufscope {

/// Scripts rely on these numbers.
enum ExitStatus : int { nothing_wrong = 0, found_errors = 1, bad_input = 2, device_failed = 3 };

/// For the end of a program: `status`, unless some of its standard output was lost.
[[nodiscard]] inline int status_after_output(const char* program, int status) {
  if (std::cout.flush() && std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
  std::cerr << program << ": cannot write to standard output. Its disk may be full\n";
  return status == nothing_wrong || status == found_errors ? bad_input : status;
}

}  // namespace bufscope
