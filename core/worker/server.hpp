#pragma once

namespace bufscope {

/// The whole life of a worker process: answers its parent's requests, and ends the process when the parent is gone.
[[noreturn]] void serve_parent();

}  // namespace bufscope
