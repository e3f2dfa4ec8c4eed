// Proposes an experiment for a kernel file.
#pragma once

#include "core/compilers/signature.hpp"
#include "core/lab/experiment/experiment.hpp"

namespace bufscope {

/// What every proposal has to say of itself.
inline constexpr std::string_view proposal_notice =
    "The types, sizes, pitches, arguments, block and grid are guesses from the kernel's parameters. Many faults are in "
    "the launch, so enter your program's real ones.";

/// Experiments for `launch`, which has its kernel, source and options, the likeliest first. In the first, buffers have
/// an awkward size, and padding if the kernel has a way to be told of it. Each step lists what was guessed.
/// `source` is the text of the file, where casts tell what a pointer to bytes really points at.
[[nodiscard]] std::vector<Experiment> propose_experiments(const LaunchStep& launch, const Signature& signature,
                                                          std::string_view source);

}  // namespace bufscope
