#include "core/lab/experiment/kernel_file.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "core/compilers/kernel_names.hpp"
#include "core/compilers/options.hpp"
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

bool is_kernel_file(const Path& path) {
  const std::string ending = lower_case(path.extension().string());
  return ending == ".cl" || ending == ".cu" || ending == ".ptx";
}

std::vector<std::string> kernels_in_file(const LaunchStep& step, const Inputs& inputs) {
  const OwnSource source = read_source(step, inputs);
  std::vector<std::string> names = kernel_names_in(source.text + '\n' + source.included_text);
  if (names.empty()) refuse("no kernel was found in {} or in its headers", step.source);
  return names;
}

std::string backend_for(const std::string& source) {
  if (!is_kernel_file(source)) refuse("{} must end in .cl, .cu or .ptx", source);
  return lower_case(source).ends_with(".cl") ? "opencl" : "cuda";
}

std::vector<std::string> joined_options(const LaunchStep& step) {
  return in_field("options", [&] { return usable_options(step.options); });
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
                   .kernel = step.kernel,
                   .argument_count = step.args.size()};
  source.text = without_byte_order_mark(in_field("source", [&] { return read_text(source.path, max_source_bytes); }));
  const std::vector<Path> files = source_files(step, inputs);
  for (const Path& header : std::span(files).subspan(1))
    source.included_text += read_text(header, max_source_bytes) + '\n';
  return source;
}

std::vector<Path> headers_named_in(const std::string& text, const std::vector<Path>& folders, const Path& limit) {
  std::vector<Path> headers;
  std::error_code unreadable;
  const auto follow = [&](const std::string& includer, const std::vector<Path>& places) {
    for (const std::string& name : included_names(includer)) {
      if (Path(name).is_absolute()) continue;
      const auto holder = std::ranges::find_if(places, [&](const Path& folder) {
        return (limit.empty() || lies_within(folder / name, limit)) && fs::is_regular_file(folder / name, unreadable);
      });
      if (holder == places.end()) continue;
      const Path header = (*holder / name).lexically_normal();
      if (std::ranges::count(headers, header) == 0) headers.push_back(header);
    }
  };
  follow(text, folders);
  for (std::size_t i = 0; i < headers.size() && headers.size() < max_followed_files; ++i) {
    std::vector<Path> places = folders;
    places.insert(places.begin(), headers[i].parent_path());
    follow(read_text(headers[i], max_source_bytes), places);
  }
  return headers;
}

std::vector<Path> source_files(const LaunchStep& step, const Inputs& inputs) {
  std::vector<Path> folders;
  for (const std::string& option : compiler_options(step, inputs)) {
    if (option.starts_with("-I")) folders.emplace_back(option.substr(2));
  }
  const Path file = fs::absolute(inputs.resolve(step.source)).lexically_normal();
  const bool is_received = !inputs.tree.empty() && inputs.unpacked.contains(step.source);
  std::vector<Path> files =
      headers_named_in(read_text(file, max_source_bytes), folders, is_received ? inputs.tree : Path());
  std::erase(files, file);
  files.insert(files.begin(), file);
  return files;
}

std::string only_source_of(const Experiment& experiment) {
  std::set<std::string> sources;
  for (const Step& step : experiment.steps) {
    if (const auto* launch = std::get_if<LaunchStep>(&step); launch != nullptr && !launch->source.empty())
      sources.insert(launch->source);
  }
  if (sources.empty()) refuse("the experiment has no kernel file to replace");
  if (sources.size() > 1)
    refuse("the experiment has the kernel files {}. Say which one to replace", join({sources.begin(), sources.end()}));
  return *sources.begin();
}

std::vector<StepNumber> replace_source(Experiment& experiment, const Inputs& inputs, const std::string& source,
                                       const Path& other) {
  std::vector<StepNumber> changed;
  for (StepNumber step = 1; step <= std::ssize(experiment.steps); ++step) {
    auto* launch = std::get_if<LaunchStep>(&experiment.steps[step - 1]);
    if (launch == nullptr || launch->source != source) continue;
    changed.push_back(step);
    launch->source = std::filesystem::absolute(other);
    launch->options.push_back("-I" + std::filesystem::absolute(inputs.resolve(source)).parent_path().string());
  }
  if (changed.empty()) refuse("the experiment launches no kernel from {}", source);
  return changed;
}

std::vector<Path> files_read_by(const Experiment& experiment, const Inputs& inputs) {
  std::vector<Path> files;
  for (const Step& step : experiment.steps) {
    for (const std::string* name : files_named_by(step)) files.push_back(inputs.resolve(*name));
    const auto* launch = std::get_if<LaunchStep>(&step);
    if (launch == nullptr || launch->source.empty()) continue;
    try {
      std::ranges::copy(source_files(*launch, inputs), std::back_inserter(files));
    } catch (const InputError&) {
      continue;  // The plan says what is wrong with it.
    }
  }
  return files;
}

}  // namespace bufscope
