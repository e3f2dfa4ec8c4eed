// Running experiments in the test's own process, and reading what they left.
#pragma once

#include "core/arrays/npy.hpp"
#include "core/device/program_cache.hpp"
#include "core/findings/judge.hpp"
#include "core/lab/experiment/experiment.hpp"
#include "core/lab/runner/journal.hpp"
#include "core/recording/recorded_elements.hpp"

namespace bufscope::test {

/// `steps` is what stands between the brackets of "steps".
[[nodiscard]] std::string experiment_with(std::string_view steps);
[[nodiscard]] SharedRecording run_steps(ProgramCache& programs, std::string_view steps, const Path& folder = {},
                                        const RunOptions& options = {});
[[nodiscard]] SharedRecording run_text(ProgramCache& programs, std::string_view experiment, const Path& folder = {},
                                       const RunOptions& options = {});

/// The first OpenCL device. `./dev test` installs PoCL, so there is one.
[[nodiscard]] ProgramCache& opencl();
[[nodiscard]] ProgramCache& simulator();

[[nodiscard]] Bytes elements_of(const Recording& recording, std::string_view name, StepNumber after = last_step);
/// Every channel of every element, row by row.
[[nodiscard]] std::vector<double> values_of(const Recording& recording, std::string_view name,
                                            StepNumber after = last_step);
[[nodiscard]] std::vector<Int64> counts_of(const Recording& recording, std::string_view name);
/// "leak dst", in order.
[[nodiscard]] std::vector<std::string> findings_of(const Recording& recording);
/// The same without warnings.
[[nodiscard]] std::vector<std::string> errors_of(const Recording& recording);

template <class T>
void write_npy(const Path& path, Extent<2> extent, ElementType type, const std::vector<T>& scalars) {
  save_npy(path, {extent, type},
           [&](Int64 first, ByteSpan into) { std::memcpy(into.data(), &scalars[first * type.channels], into.size()); });
}

}  // namespace bufscope::test
