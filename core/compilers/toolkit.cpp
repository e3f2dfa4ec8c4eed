#include "core/compilers/toolkit.hpp"

#include <algorithm>

#include "core/compilers/setup.hpp"
#include "core/support/error.hpp"
#include "core/support/process.hpp"
#include "core/support/text.hpp"

namespace bufscope::cuda {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view nvrtc_stem = "libnvrtc.so.";

/// The highest version comes first.
std::vector<Path> entries_starting(const Path& folder, std::string_view start) {
  std::vector<Path> found;
  std::error_code unreadable;
  for (fs::directory_iterator entry(folder, unreadable), end; entry != end; entry.increment(unreadable)) {
    if (entry->path().filename().string().starts_with(start)) found.push_back(entry->path());
  }
  std::ranges::sort(found, [](const Path& a, const Path& b) { return ::strverscmp(a.c_str(), b.c_str()) > 0; });
  return found;
}

Path if_there(const Path& path) {
  std::error_code absent;
  return fs::exists(path, absent) ? path : Path();
}

Toolkit around_nvrtc(const Path& library) {
  std::error_code absent;
  const Path real = fs::weakly_canonical(library, absent);
  const std::vector<std::string> parts = split(real.filename().string(), ".");
  Toolkit toolkit{static_cast<int>(parts.size() > 2 ? parse_number(parts[2]).value_or(0) : 0), library};
  const std::vector<Path> builtins =
      entries_starting(real.parent_path(), fmt::format("libnvrtc-builtins.so.{}.", toolkit.major));
  if (!builtins.empty()) toolkit.nvrtc_builtins = builtins.front();
  return toolkit;
}

/// One for each NVRTC in the folder, or one without any.
std::vector<Toolkit> toolkits_in(const Path& folder) {
  std::vector<Toolkit> found;
  for (const char* libraries : {".", "lib64", "lib", "targets/x86_64-linux/lib", "lib/x86_64-linux-gnu"}) {
    for (const Path& library : entries_starting(folder / libraries, nvrtc_stem))
      found.push_back(around_nvrtc(library.lexically_normal()));
  }
  if (found.empty()) found.emplace_back();
  for (Toolkit& toolkit : found) {
    toolkit.nvcc = if_there(folder / "bin/nvcc");
    for (const char* headers : {"targets/x86_64-linux/include", "include"}) {
      if (!if_there(folder / headers / "cuda_fp16.h").empty()) toolkit.headers = folder / headers;
    }
  }
  return found;
}

/// The system's loader knows of further folders, from its own configuration.
void add_loaders_folders(std::vector<Path>& folders) {
  for (const char* major : {"13", "12"}) {
    try {
      const Path folder = SharedLibrary(std::string(nvrtc_stem) + major).path().parent_path();
      folders.insert(folders.end(), {folder.parent_path(), folder});
    } catch (const DeviceError&) {
      continue;  // It knows none of this version.
    }
  }
}

}  // namespace

std::vector<Path> toolkit_folders() {
  if (const std::string only = environment("BUFSCOPE_TOOLKIT"); !only.empty()) return {only, own_toolkit_folder()};
  std::vector<Path> folders{environment("CUDA_HOME"), environment("CUDA_PATH")};
  for (const std::string& libraries : split(environment("LD_LIBRARY_PATH"), ":"))
    folders.insert(folders.end(), {Path(libraries).parent_path(), libraries});
  std::error_code absent;
  folders.push_back(fs::canonical(find_program("nvcc"), absent).parent_path().parent_path());
  folders.insert(folders.end(), {environment("CONDA_PREFIX"), "/usr/local/cuda", "/opt/cuda"});
  std::ranges::copy(entries_starting("/usr/local", "cuda-"), std::back_inserter(folders));
  folders.push_back(own_toolkit_folder());
  std::erase(folders, Path());
  return folders;
}

Toolkit find_toolkit(const std::vector<Path>& folders, int newest_major, const Path& chosen_nvrtc) {
  std::vector<Toolkit> all;
  if (!chosen_nvrtc.empty()) all.push_back(around_nvrtc(chosen_nvrtc));
  const auto search = [&](const std::vector<Path>& places) {
    for (const Path& folder : places) std::ranges::copy(toolkits_in(fs::absolute(folder)), std::back_inserter(all));
    return std::ranges::find_if(all, [&](const Toolkit& one) {
      return !one.nvrtc.empty() && (one.major <= newest_major || !chosen_nvrtc.empty());
    });
  };
  auto best = search(folders);
  if (best == all.end()) {
    std::vector<Path> more;
    add_loaders_folders(more);
    best = search(more);
  }
  if (best == all.end()) {
    const auto too_new = std::ranges::find_if(all, [](const Toolkit& one) { return !one.nvrtc.empty(); });
    if (too_new == all.end())
      throw DeviceError(
          "NVRTC was not found. Run `bufscope-cli setup`, install the CUDA Toolkit, or set BUFSCOPE_NVRTC to the path "
          "of libnvrtc.so");
    throw DeviceError(fmt::format(
        "the driver runs code from CUDA {0} or older, and {1} is of CUDA {2}. Update the driver, or install "
        "CUDA {0} and name its folder in CUDA_HOME",
        newest_major, too_new->nvrtc.string(), too_new->major));
  }
  Toolkit toolkit = *best;
  for (const Toolkit& other : all) {
    if (toolkit.nvcc.empty() && other.major <= newest_major) toolkit.nvcc = other.nvcc;
    if (toolkit.headers.empty() && other.major <= toolkit.major) toolkit.headers = other.headers;
  }
  return toolkit;
}

Toolkit find_nvcc() {
  for (const Path& folder : toolkit_folders()) {
    Toolkit toolkit = toolkits_in(fs::absolute(folder)).front();
    if (toolkit.nvcc.empty()) continue;
    const std::string version = run_program(toolkit.nvcc, {"--version"}, "/").output;
    const std::string_view word = "release ";
    const std::size_t at = version.find(word);
    toolkit.major =
        at == std::string::npos ? 0 : static_cast<int>(parse_number(version.substr(at + word.size(), 2)).value_or(0));
    if (toolkit.major == 12 || toolkit.major == 13) return toolkit;
  }
  throw DeviceError("there is no nvcc of CUDA 12 or 13. `bufscope-cli setup` fetches one, and needs no root");
}

}  // namespace bufscope::cuda
