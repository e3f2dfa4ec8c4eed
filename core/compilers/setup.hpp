// Fetching NVIDIA's compiler for a user who has none.
#pragma once

#include "core/support/file.hpp"

namespace bufscope::cuda {

/// Where the fetched toolkit lies, or would.
[[nodiscard]] Path own_toolkit_folder();

/// What would be fetched, its size and its licence, for the user to agree to.
[[nodiscard]] std::string describe_setup();

/// Has pip fetch NVIDIA's wheels, at pinned versions and hashes. The folder appears whole or not at all.
/// Throws DeviceError that says what to do.
void fetch_toolkit();

}  // namespace bufscope::cuda
