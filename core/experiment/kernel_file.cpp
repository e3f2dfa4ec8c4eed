#include "core/experiment/kernel_file.hpp"

#include <algorithm>
#include <array>

#include "core/experiment/kernel_names.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_followed_files = 256;

std::vector<std::string> included_names(const std::string& text) {
  std::vector<std::string> names;
  for (const std::string& line : split(without_byte_order_mark(text), "\n")) {
    const std::string_view directive = trimmed(std::string_view(line).substr(1));
    if (!line.starts_with('#') || !directive.starts_with("include")) continue;
    const auto open = directive.find_first_of("\"<");
    const auto close = directive.find_first_of("\">", open + 1);
    if (open != std::string_view::npos && close != std::string_view::npos)
      names.emplace_back(directive.substr(open + 1, close - open - 1));
  }
  return names;
}

}  // namespace

bool is_harmless_option(const std::string& option) {
  const bool plain = option.find_first_not_of("abcdefghijklmnopqrstuvwxyzCL0123456789-_=+.") == std::string::npos;
  return plain && std::ranges::any_of(std::array{"-cl-", "-std=", "--use_fast_math", "--fmad=", "--ftz=", "--prec-"},
                                      [&](const char* start) { return option.starts_with(start); });
}

bool is_kernel_file(const Path& path) {
  const std::string ending = lower_case(path.extension().string());
  return ending == ".cl" || ending == ".cu" || ending == ".ptx";
}

std::vector<std::string> kernels_in_file(const Path& path) {
  std::vector<std::string> names = kernel_names_in(read_text(path, max_source_bytes));
  if (names.empty()) refuse("no kernel was found in {}", path.string());
  return names;
}

std::string backend_for(const std::string& source) {
  if (!is_kernel_file(source)) refuse("{} must end in .cl, .cu or .ptx", source);
  return lower_case(source).ends_with(".cl") ? "opencl" : "cuda";
}

std::vector<std::string> joined_options(const LaunchStep& step) {
  std::vector<std::string> options;
  in_field("options", [&] {
    for (auto option = step.options.begin(); option != step.options.end(); ++option) {
      const std::string flag = option->substr(0, 2);
      if (flag != "-D" && flag != "-I") {
        if (!is_harmless_option(*option))
          refuse("{} is not supported. Use -D, -I, -std=, OpenCL's -cl-… or CUDA's --use_fast_math", *option);
        options.push_back(*option);
        continue;
      }
      // Both "-DX" and the two items "-D", "X".
      if (*option == flag && ++option == step.options.end()) refuse("{} needs a value after it", flag);
      options.push_back(flag + std::string(trimmed(option->starts_with(flag) ? option->substr(2) : *option)));
    }
  });
  return options;
}

std::vector<std::string> compiler_options(const LaunchStep& step, const Inputs& inputs) {
  std::vector<std::string> options{"-I" + fs::absolute(inputs.resolve(step.source)).parent_path().string()};
  for (const std::string& option : joined_options(step))
    options.push_back(option.starts_with("-I") ? "-I" + fs::absolute(inputs.folder / option.substr(2)).string()
                                               : option);
  return options;
}

OwnSource read_source(const LaunchStep& step, const Inputs& inputs) {
  OwnSource source{.path = fs::absolute(inputs.resolve(step.source)),
                   .options = compiler_options(step, inputs),
                   .kernel = step.kernel};
  source.text = without_byte_order_mark(in_field("source", [&] { return read_text(source.path, max_source_bytes); }));
  return source;
}

std::vector<Path> source_files(const LaunchStep& step, const Inputs& inputs) {
  std::vector<Path> folders(1);
  for (const std::string& option : compiler_options(step, inputs)) {
    if (option.starts_with("-I")) folders.emplace_back(option.substr(2));
  }
  std::vector<Path> files{fs::absolute(inputs.resolve(step.source)).lexically_normal()};
  std::error_code unreadable;
  for (std::size_t i = 0; i < files.size() && files.size() < max_followed_files; ++i) {
    folders.front() = files[i].parent_path();
    for (const std::string& name : included_names(read_text(files[i], max_source_bytes))) {
      const auto holder = std::ranges::find_if(
          folders, [&](const Path& folder) { return fs::is_regular_file(folder / name, unreadable); });
      if (holder == folders.end() || Path(name).is_absolute()) continue;
      const Path header = (*holder / name).lexically_normal();
      if (std::ranges::find(files, header) == files.end()) files.push_back(header);
    }
  }
  return files;
}

}  // namespace bufscope
