#include "core/lab/worker/backends.hpp"

#include <algorithm>

#include "core/device/cuda/cuda.hpp"
#include "core/device/opencl/opencl.hpp"
#include "core/device/sim/sim.hpp"
#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

struct Backend {
  std::string_view name;
  std::vector<DeviceInfo> (*list)();
  std::unique_ptr<Device> (*open)(int index);
};

constexpr auto backends = std::to_array<Backend>({
    {"cuda", list_cuda_devices, open_cuda_device},
    {"opencl", list_opencl_devices, open_opencl_device},
    {"sim", list_sim_devices, [](int) { return open_sim_device(); }},
});

}  // namespace

DeviceList list_devices() {
  DeviceList list;
  for (const Backend& backend : backends) {
    try {
      for (DeviceInfo& device : backend.list()) list.devices.push_back(std::move(device));
    } catch (const DeviceError& error) {
      list.unavailable.push_back({std::string(backend.name), error.what()});
    }
  }
  return list;
}

std::string default_device(std::string_view for_backend) {
  for (const Backend& backend : backends) {
    try {
      if (for_backend.empty() || backend.name == for_backend) return backend.list().at(0).id;
    } catch (const DeviceError&) {
      continue;  // `devices` says why.
    }
  }
  return "sim";
}

std::unique_ptr<Device> open_device(const std::string& id) {
  std::vector<std::string> parts = split(lower_case(id.empty() ? default_device({}) : id), ":");
  if (parts == std::vector<std::string>{"sim", "cuda"}) return open_sim_device(Language::cuda);
  if (parts == std::vector<std::string>{"sim"}) parts.emplace_back("0");
  const auto* backend = parts.empty() ? backends.end() : std::ranges::find(backends, parts[0], &Backend::name);
  const auto number = parts.size() == 2 ? parse_number(parts[1]) : std::nullopt;
  if (backend == backends.end() || !number)
    refuse("\"{}\" is not a device id. Use opencl:N, cuda:N or sim; `bufscope-cli devices` lists them", id);
  const Int64 index = in_field("device", [&] { return whole_number(*number, 0, max_side); });
  try {
    const Int64 count = std::ssize(backend->list());
    if (index >= count)
      throw DeviceError(fmt::format("{} has {}, counted from 0", backend->name, counted(count, "device")));
    return backend->open(static_cast<int>(index));
  } catch (const DeviceError& error) {
    throw DeviceError(fmt::format("{}:{} is unavailable: {}", backend->name, index, error.what()));
  }
}

}  // namespace bufscope
