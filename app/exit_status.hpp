#pragma once

namespace bufscope {

/// Scripts rely on these numbers.
enum ExitStatus : int { nothing_wrong = 0, found_errors = 1, bad_input = 2, device_failed = 3 };

}  // namespace bufscope
