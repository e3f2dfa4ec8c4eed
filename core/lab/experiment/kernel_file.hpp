// A user's kernel file, with the options and headers that go with it.
#pragma once

#include "core/device/device.hpp"
#include "core/lab/experiment/experiment.hpp"

namespace bufscope {

inline constexpr Int64 max_source_bytes = Int64{16} << 20;

[[nodiscard]] bool is_kernel_file(const Path& path);
/// The kernels in the step's file and in its headers. Throws InputError if they seem to have none.
[[nodiscard]] std::vector<std::string> kernels_in_file(const LaunchStep& step, const Inputs& inputs);
/// The back end that a source file's name asks for: "opencl" or "cuda". Throws InputError for another ending.
[[nodiscard]] std::string backend_for(const std::string& source);

/// The step's options, as usable_options() gives them. Throws InputError for one that is not allowed.
[[nodiscard]] std::vector<std::string> joined_options(const LaunchStep& step);
/// The same with absolute -I folders, which start from the experiment's. The file's own folder comes first.
[[nodiscard]] std::vector<std::string> compiler_options(const LaunchStep& step, const Inputs& inputs);
[[nodiscard]] OwnSource read_source(const LaunchStep& step, const Inputs& inputs);
/// The step's file, then each header that it names, directly or not, in its folder or an -I folder. Conditions are
/// not evaluated, and names made by macros are not followed. A file that came out of a recording leads only to others
/// that did.
[[nodiscard]] std::vector<Path> source_files(const LaunchStep& step, const Inputs& inputs);

/// The headers that `text` names, directly or not. Each is looked for beside the header that names it, and then in
/// `folders`. Only those within `limit` count, unless that is empty.
[[nodiscard]] std::vector<Path> headers_named_in(const std::string& text, const std::vector<Path>& folders,
                                                 const Path& limit = {});

/// The experiment's one kernel file, as it writes it. Throws InputError if it has none or several.
[[nodiscard]] std::string only_source_of(const Experiment& experiment);
/// Makes the launches from `source` use `other`, which still finds the headers beside `source`. Throws InputError.
/// Returns the steps that changed.
std::vector<StepNumber> replace_source(Experiment& experiment, const Inputs& inputs, const std::string& source,
                                       const Path& other);

/// Every file that the experiment reads, as far as that can be told.
[[nodiscard]] std::vector<Path> files_read_by(const Experiment& experiment, const Inputs& inputs);

}  // namespace bufscope
