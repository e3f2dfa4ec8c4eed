// Matches a step's arguments to a kernel's parameters.
#pragma once
#include "core/lab/runner/values.hpp"

namespace bufscope {

/// The arguments as the kernel takes them. Throws InputError, with the signature, for a wrong count, kind or size.
/// `buffers` has each name that the arguments use.
[[nodiscard]] std::vector<KernelArgument> bind_arguments(const std::vector<OwnArgument>& arguments,
                                                         const Signature& signature, const BuffersByName& buffers,
                                                         const Device& device);

/// Throws InputError if the kernel names another block, with reqd_work_group_size or .reqntid.
void check_required_block(const LaunchShape& shape, const Signature& signature);

}  // namespace bufscope
