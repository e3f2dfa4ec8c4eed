#pragma once

#include "core/device/program_cache.hpp"
#include "core/experiment/own_launch.hpp"
#include "core/runner/ledger.hpp"

namespace bufscope {

/// Reads and compiles the step's source. Errors name the file as the step does.
[[nodiscard]] const OwnProgram& compile_step(const LaunchStep& step, const Inputs& inputs, ProgramCache& programs);

/// The arguments as the kernel takes them. Throws InputError, with the signature, for a wrong count, kind or size.
/// `buffers` has each name that the arguments use.
[[nodiscard]] std::vector<KernelArgument> bind_arguments(const std::vector<OwnArgument>& arguments,
                                                         const Signature& signature,
                                                         const std::map<std::string, Usable>& buffers,
                                                         const Device& device);

/// Throws InputError if the kernel names another block, with reqd_work_group_size or .reqntid.
void check_required_block(const LaunchShape& shape, const Signature& signature);

}  // namespace bufscope
