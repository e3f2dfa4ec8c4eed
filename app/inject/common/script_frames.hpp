// The Python frames of a thread in a user's program.
#pragma once

#include <string>
#include <vector>

#include "core/support/bytes.hpp"

namespace bufscope::layer {

/// Its texts last for good.
struct ScriptFrame {
  const std::string* file;
  const std::string* function;
  Int64 line;
};

/// Whether to wait for the interpreter's lock. Never do so while holding a lock that another call may want.
enum class Waiting { allowed, forbidden };

/// The innermost first; none in a process without Python. Once two of its threads have asked, only one that holds the
/// interpreter's lock gets any, since the other may hold that while it waits for a lock of the library that called us.
[[nodiscard]] std::vector<ScriptFrame> script_frames(Waiting waiting = Waiting::allowed);

}  // namespace bufscope::layer
