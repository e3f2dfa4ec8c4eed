#include "core/selftest/selftest.hpp"

#include <algorithm>

#include "core/arrays/export.hpp"
#include "core/compilers/clang.hpp"
#include "core/lab/experiment/experiment_file.hpp"
#include "core/recording/recorded_elements.hpp"
#include "core/selftest/kernel_case.hpp"
#include "core/support/embedded.hpp"
#include "core/support/stopwatch.hpp"
#include "core/support/temporary.hpp"
#include "core/sweep/same_outputs.hpp"

namespace bufscope {
namespace {

/// No check starts after this, which leaves the last one time to end within five minutes.
constexpr double selftest_budget_s = 240;
constexpr double kernel_timeout_s = 20;

/// Each type compiles on its own, so there are few, and each has another awkwardness.
std::vector<KernelSetting> settings_for(const DeviceInfo& device) {
  std::vector<KernelSetting> settings{{.type = {Scalar::f32}, .extent = Extent<2>(70, 650), .pitch = "pad:8"},
                                      {.type = {Scalar::u8, 3}, .extent = Extent<2>(33, 67), .in_views = true},
                                      {.type = {Scalar::i32}, .pitch = "pad:1", .in_views = true},
                                      {.type = {Scalar::f16}, .pitch = "tight", .predicated = false}};
  if (device.has_f64) settings.push_back({.type = {Scalar::f64, 2}});
  return settings;
}

/// It has what the built-in kernels lack: a user's file, a reduction behind barriers, and atomics.
std::string own_kernel_experiment(const std::string& file) {
  return fmt::format(R"({{"format": 1, "steps": [
  {{"allocate": "src", "width": 1000, "height": 37, "type": "u8", "pitch": "align:512", "fill": "random"}},
  {{"allocate": "dst", "width": 256, "height": 1, "type": "u32", "pitch": "tight", "fill": 0}},
  {{"launch": "histogram", "source": "{}", "args": ["src", "src.pitch", "src.width", "dst"], "block": [64], "grid": [37]}}]}})",
                     file);
}

constexpr std::string_view counted_experiment = R"({"format": 1, "steps": [
  {"allocate": "src", "width": 512, "height": 256, "type": "f32", "pitch": 2560, "fill": "ramp"},
  {"allocate": "dst", "width": 256, "height": 512, "type": "f32", "pitch": 1536, "fill": 0},
  {"launch": "transpose", "variant": "simple", "args": ["src", "dst"]},
  {"launch": "transpose", "variant": "tiled", "args": ["src", "dst"]},
  {"launch": "transpose", "variant": "padded", "args": ["src", "dst"]}]})";

class DeviceChecker {
 public:
  DeviceChecker(const Path& program, Selftest& result)
      : program_(program), result_(result), on_device_(program), on_simulator_(program) {}

  void run(const std::string& id, const std::function<void(const std::string&)>& listener) {
    try {
      result_.devices = on_device_.list_devices();
      device_ = on_device_.run({.device = id})->device;
    } catch (const DeviceError& error) {
      result_.device = id;
      result_.device_error = error.what();
      return;
    }
    result_.device = device_.id;
    listener(fmt::format("Checking {} ({})", device_.id, device_.name));
    check_own_kernel();
    check_counts();
    for (const KernelSetting& setting : settings_for(device_)) {
      listener("The built-in kernels on " + name_of(setting.type));
      for (const Builtin& builtin : builtins()) {
        for (const Variant& variant : builtin.variants) check_builtin({builtin, variant, setting});
      }
    }
    result_.seconds = watch_.elapsed_ms() / 1000;
  }

 private:
  /// `fault` returns what is wrong, or nothing.
  void check(SelfCheck entry, const std::function<std::string()>& fault) {
    if (watch_.elapsed_ms() > 1000 * selftest_budget_s) return skip(std::move(entry), "there was no time left");
    try {
      entry.detail = fault();
    } catch (const std::runtime_error& error) {
      entry.detail = error.what();
    }
    entry.result = entry.detail.empty() ? SelfCheck::Result::passed : SelfCheck::Result::failed;
    if (entry.detail.empty()) entry.experiment.clear();
    result_.checks.push_back(std::move(entry));
  }

  void skip(SelfCheck entry, const std::string& why) {
    result_.checks.push_back({std::move(entry.group), std::move(entry.name), SelfCheck::Result::not_run, why});
  }

  [[nodiscard]] RunRequest request_for(const std::string& experiment, const std::string& device) const {
    return {parse_experiment(experiment), {folder_.path()}, device, kernel_timeout_s, nullptr, {.samples = 1}};
  }

  /// The simulator runs the source that the device ran.
  void compare_with_simulator(const std::string& name, const std::string& experiment, const SharedRecording& real,
                              const std::string& output, Tolerance tolerance) {
    if (device_.is_simulator()) return;
    const SelfCheck entry{.group = "simulator", .name = name, .experiment = experiment};
    if (!real) return skip(entry, "it did not run on the device");
    if (device_.backend != "cuda" && !sim::has_clang())
      return skip(entry, "OpenCL C on the simulator needs clang-15 and libclc-15");
    check(entry, [&] {
      const SharedRecording simulated =
          on_simulator_.run(request_for(experiment, device_.backend == "cuda" ? "sim:cuda" : "sim"));
      const auto error = std::ranges::find_if(simulated->findings, &Finding::is_error);
      return error != simulated->findings.end() ? "on sim, " + error->message
                                                : output_difference(*simulated, *real, output, tolerance);
    });
  }

  void check_builtin(const KernelCase& one) {
    const std::string experiment = one.experiment();
    SharedRecording real;
    check({.group = "reference", .name = one.title(), .experiment = experiment}, [&] {
      real = on_device_.run(request_for(experiment, device_.id));
      return one.fault_in(*real);
    });
    const double division_error = one.setting.type.scalar_bytes() == 2 ? 2e-3 : 1e-6;
    compare_with_simulator(one.title(), experiment, real, "dst_all", {.relative = one.divides() ? division_error : 0});
  }

  void check_own_kernel() {
    const std::string file = device_.backend == "cuda" ? "selftest.cu" : "selftest.cl";
    save_text(folder_.path() / file, embedded_text(file));
    const std::string experiment = own_kernel_experiment(file);
    const std::string name = "a histogram from " + file;
    SharedRecording real;
    check({.group = "reference", .name = name, .experiment = experiment}, [&]() -> std::string {
      real = on_device_.run(request_for(experiment, device_.id));
      if (real->has_errors()) return std::ranges::find_if(real->findings, &Finding::is_error)->message;
      RecordedElements source(*real, "src");
      Bytes values(source.shape().extent.size());
      source.read(0, values);
      std::array<std::uint32_t, 256> expected{};
      for (const std::byte value : values) ++expected[static_cast<int>(value)];
      std::array<std::uint32_t, 256> got{};
      RecordedElements(*real, "dst").read(0, std::as_writable_bytes(std::span(got)));
      return got == expected ? "" : "its counts are not the host's";
    });
    compare_with_simulator(name, experiment, real, "dst", {});
  }

  void check_counts() {
    const SelfCheck entry{.group = "counts",
                          .name = "sim's requests, sectors and wavefronts against Nsight Compute's",
                          .experiment = std::string(counted_experiment)};
    if (device_.backend != "cuda") return skip(entry, "it needs a CUDA device");
    save_text(folder_.path() / "counted.json", counted_experiment);
    try {
      result_.counts =
          compare_with_nsight(program_, folder_.path() / "counted.json", request_for(entry.experiment, device_.id));
    } catch (const DeviceError& error) {
      // It is not installed, or this user may not read the counters.
      return skip(entry, error.what());
    }
    check(entry, [&] {
      std::vector<std::string> differing;
      for (const ComparedCount& count : result_.counts) {
        // Only the rules for sectors are documented exactly.
        const Int64 slack = count.name.ends_with("wavefronts") ? count.simulated / 10 : 0;
        if (std::abs(count.measured - count.simulated) > slack)
          differing.push_back(fmt::format("step {}, {}: {} on sim and {} measured", count.step, count.name,
                                          count.simulated, count.measured));
      }
      return join(differing, "; ");
    });
  }

  const Path& program_;
  Selftest& result_;
  Stopwatch watch_;
  TemporaryFolder folder_;
  WorkerClient on_device_;
  WorkerClient on_simulator_;
  DeviceInfo device_;
};

}  // namespace

Int64 Selftest::count(SelfCheck::Result result) const { return std::ranges::count(checks, result, &SelfCheck::result); }

Selftest run_selftest(const Path& program, const std::string& device,
                      const std::function<void(const std::string&)>& listener) {
  Selftest result;
  DeviceChecker(program, result).run(device, listener);
  return result;
}

}  // namespace bufscope
