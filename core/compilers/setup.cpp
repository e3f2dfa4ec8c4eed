#include "core/compilers/setup.hpp"

#include "core/support/error.hpp"
#include "core/support/process.hpp"
#include "core/support/text.hpp"

namespace bufscope::cuda {
namespace {

/// For x86-64.
constexpr std::string_view requirements =
    "nvidia-cuda-cccl==13.0.85 --hash=sha256:e0da7ad981f3a8aff08241b5bfc1af868742a63e2762f53a5171c492ef242649\n"
    "nvidia-cuda-crt==13.0.88 --hash=sha256:2c8043c7c9e02492716426e9919fc78d2c5b3b2a7a768a88e952676b08aa55a4\n"
    "nvidia-cuda-nvcc==13.0.88 --hash=sha256:56fe502eb77625a12f25172caa3cdddb4e4c8ba2c8c17dba44b164761b380f03\n"
    "nvidia-cuda-nvrtc==13.0.88 --hash=sha256:ad9b6d2ead2435f11cbb6868809d2adeeee302e9bb94bcf0539c7a40d80e8575\n"
    "nvidia-cuda-runtime==13.0.96 --hash=sha256:7f82250d7782aa23b6cfe765ecc7db554bd3c2870c43f3d1821f1d18aebf0548\n"
    "nvidia-nvvm==13.0.88 --hash=sha256:c5f41ffeb6466944a026dfa5317d7d85355c119bbec279205d22f1869d1054e0\n";

constexpr std::string_view toolkit_in_wheels = "nvidia/cu13";

Path wheels_folder() {
  const std::string chosen = environment("XDG_DATA_HOME");
  return (chosen.empty() ? Path(environment("HOME")) / ".local/share" : Path(chosen)) / "bufscope/cuda-13.0";
}

}  // namespace

Path own_toolkit_folder() { return wheels_folder() / toolkit_in_wheels; }

std::string describe_setup() {
  return fmt::format(
      "This fetches NVIDIA's own CUDA 13.0 compiler, NVRTC and headers with pip: 195 MB to download, and 489 MB in {}. "
      "They are under NVIDIA's licence, not ours: https://docs.nvidia.com/cuda/eula/",
      wheels_folder().string());
}

void fetch_toolkit() {
  namespace fs = std::filesystem;
  const Path python = find_program("python3");
  if (python.empty() || !run_program(python, {"-m", "pip", "--version"}, "/").succeeded)
    throw DeviceError("fetching the compiler needs python3 with pip. On Debian, install python3-pip");
  if (find_program("g++").empty()) throw DeviceError("NVIDIA's compiler needs g++ beside it. On Debian, install g++");

  const Path partial = wheels_folder().concat(".partial");
  fs::remove_all(partial);
  fs::create_directories(partial);
  save_text(partial / "requirements.txt", std::string(requirements));
  const ProgramResult pip =
      run_program(python,
                  split("-m pip install --quiet --disable-pip-version-check --no-deps --no-compile --only-binary :all: "
                        "--require-hashes --retries 1 --target wheels -r requirements.txt",
                        " "),
                  partial);
  if (pip.succeeded) {
    // The wheels lack two names that their own nvcc links with.
    const Path toolkit = partial / "wheels" / toolkit_in_wheels;
    fs::create_directory_symlink("lib", toolkit / "lib64");
    fs::create_symlink("libcudart.so.13", toolkit / "lib/libcudart.so");
    fs::remove_all(wheels_folder());
    fs::rename(partial / "wheels", wheels_folder());
  }
  fs::remove_all(partial);
  if (pip.succeeded) return;
  const std::vector<std::string> lines = split(pip.output, "\n");
  throw DeviceError(
      fmt::format("pip could not fetch the compiler ({}). Without a network, run `bufscope-cli setup` on another "
                  "x86-64 machine and copy {} from there, or "
                  "install the CUDA Toolkit",
                  lines.empty() ? "it said nothing" : lines.back(), wheels_folder().string()));
}

}  // namespace bufscope::cuda
