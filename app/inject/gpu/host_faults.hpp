// Catches the host's code when it touches device memory, or memory that a stream is still working on.
#pragma once

namespace bufscope::gpu {

/// Any other fault goes to the handler that was there before.
void watch_host_faults();

}  // namespace bufscope::gpu
