#include "core/device/cuda/cuda.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <list>

#include "core/compilers/cuda_file.hpp"
#include "core/device/cuda/bound_texture.hpp"
#include "core/device/cuda/driver.hpp"
#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

using cuda::Attribute;
using cuda::driver;

/// A context, module or event, with the call that gives it back.
using Owned = std::shared_ptr<void>;

int attribute(int device, Attribute which) {
  int value = 0;
  driver().device_attribute(&value, which, device);
  return value;
}

int capability(int device) {
  return 10 * attribute(device, Attribute::capability_major) + attribute(device, Attribute::capability_minor);
}

int device_at(int index) {
  int device = 0;
  driver().device(&device, index);
  return device;
}

int driver_version() {
  int version = 0;
  driver().version(&version);
  return version;
}

/// A driver runs code from any toolkit of its own major version, or of an earlier one.
const cuda::Nvrtc& nvrtc_for_driver() { return cuda::Nvrtc::find(driver_version() / 1000); }

DeviceInfo describe_device(int index) {
  const int device = device_at(index);
  const auto figure = [&](Attribute which) { return Int64{attribute(device, which)}; };
  std::array<char, 256> name{};
  driver().device_name(name.data(), static_cast<int>(name.size()) - 1, device);
  std::size_t memory = 0;
  driver().device_memory(&memory, device);
  const int version = driver_version();
  return {
      .id = fmt::format("cuda:{}", index),
      .backend = "cuda",
      .name = name.data(),
      .driver = fmt::format("CUDA {}.{}, NVRTC {}, sm_{}", version / 1000, version % 1000 / 10,
                            nvrtc_for_driver().version(), capability(device)),
      .kind = "gpu",
      .compute_units = figure(Attribute::multiprocessor_count),
      .memory_bytes = static_cast<Int64>(memory),
      .max_allocation_bytes = static_cast<Int64>(memory),
      .base_alignment_bytes = 256,  // Documented for every allocation; there is no attribute for it.
      .pitch_alignment_bytes = figure(Attribute::texture_alignment),
      .max_pitch_bytes = figure(Attribute::max_pitch),
      .warp_size = figure(Attribute::warp_size),
      .cache_line_bytes = 128,  // Likewise documented only.
      .cache_bytes = figure(Attribute::l2_cache_size),
      .local_memory_bytes = figure(Attribute::max_shared_memory_per_block_optin),
      .max_block_threads = figure(Attribute::max_threads_per_block),
      .max_block = {figure(Attribute::max_block_x), figure(Attribute::max_block_y), figure(Attribute::max_block_z)},
      .max_grid = {figure(Attribute::max_grid_x), figure(Attribute::max_grid_y), figure(Attribute::max_grid_z)},
      .has_f64 = true,
  };
}

/// Times what `enqueue` puts on the default stream, and waits for it.
class Timer {
 public:
  template <class Enqueue>
  [[nodiscard]] double milliseconds_of(Enqueue enqueue) const {
    driver().record_event(start_.get(), nullptr);
    enqueue();
    driver().record_event(stop_.get(), nullptr);
    driver().wait_for_event(stop_.get());
    float milliseconds = 0;
    driver().elapsed_ms(&milliseconds, start_.get(), stop_.get());
    return milliseconds;
  }

 private:
  static Owned new_event() {
    cuda::Opaque event = nullptr;
    driver().create_event(&event, 0);
    return {event, driver().destroy_event.unchecked};
  }

  Owned start_ = new_event();
  Owned stop_ = new_event();
};

/// CUDA counts no references, so we do.
struct Allocation : HostCounted {
  explicit Allocation(Int64 size_bytes) { driver().allocate(&address, size_bytes); }
  /// A variable, which goes with its module.
  Allocation(cuda::Address start, Owned owner) : address(start), module(std::move(owner)) {}
  ~Allocation() override {
    if (!module) driver().free.unchecked(address);
  }
  cuda::Address address = 0;
  Owned module;
};

class CudaMemory : public DeviceMemory {
 public:
  CudaMemory(Handle<Allocation*> allocation, Int64 front_bytes)
      : allocation_(std::move(allocation)), front_bytes_(front_bytes) {}

  [[nodiscard]] std::optional<std::uint64_t> address() const override { return address(0); }
  [[nodiscard]] cuda::Address address(Int64 offset) const {
    return allocation_.get()->address + (front_bytes_ + offset);
  }

  [[nodiscard]] std::unique_ptr<DeviceMemory> share(std::string holder) const override {
    return std::make_unique<CudaMemory>(allocation_.share(std::move(holder)), front_bytes_);
  }

  // A copy from pageable memory may return before it has reached the device.
  void write(Int64 offset, ByteView from) const override {
    driver().copy_to_device(address(offset), from.data(), from.size());
    driver().synchronize();
  }

  void read(Int64 offset, ByteSpan into) const override {
    driver().copy_to_host(into.data(), address(offset), into.size());
  }

  void write_rows(const PitchedRows& rows, const std::byte* from) const override {
    const cuda::Copy2D copy = upload_of(rows, from);
    driver().copy_2d(&copy);
    driver().synchronize();
  }

  void read_rows(const PitchedRows& rows, std::byte* into) const override {
    cuda::Copy2D copy = upload_of(rows, into);
    std::swap(copy.from, copy.to);
    driver().copy_2d(&copy);
  }

  [[nodiscard]] double copy_to(const DeviceMemory& other, Int64 size_bytes) const override {
    return Timer().milliseconds_of([&] {
      driver().copy_on_device(dynamic_cast<const CudaMemory&>(other).address(0), address(0), size_bytes, nullptr);
    });
  }

 private:
  [[nodiscard]] cuda::Copy2D upload_of(const PitchedRows& rows, const std::byte* host) const {
    using Place = cuda::CopySide::Place;
    const auto row_bytes = static_cast<std::size_t>(rows.row_bytes);
    return {{.place = Place::host, .host = host, .pitch_bytes = row_bytes},
            {.place = Place::device,
             .device = address(rows.offset_bytes),
             .pitch_bytes = static_cast<std::size_t>(rows.pitch_bytes)},
            row_bytes,
            static_cast<std::size_t>(rows.rows)};
  }

  Handle<Allocation*> allocation_;
  Int64 front_bytes_;
};

struct Function : HostCounted {
  Function(Owned code, const std::string& name) : module(std::move(code)) {
    driver().function(&entry, module.get(), name.c_str());
  }
  Owned module;
  cuda::Opaque entry = nullptr;
};

class CudaKernel : public Kernel {
 public:
  CudaKernel(Handle<Function*> function, Int64 max_shared_bytes)
      : function_(std::move(function)), max_shared_bytes_(max_shared_bytes) {}

  [[nodiscard]] Int64 max_block_threads() const override {
    return figure(cuda::FunctionAttribute::max_threads_per_block);
  }

  double launch(const LaunchShape& shape, const std::vector<KernelArgument>& arguments) override {
    if (shape.shared_bytes > 0) allow_dynamic_shared(shape.shared_bytes);
    std::vector<Bytes> values(arguments.size());
    std::vector<void*> pointers(arguments.size() + 1);  // The list is never null, also for a kernel without parameters.
    std::list<cuda::BoundTexture> textures;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const auto* texture = std::get_if<TextureArgument>(&arguments[i]);
      values[i] = texture == nullptr ? value_of(arguments[i]) : bytes_of(textures.emplace_back(*texture).handle());
      pointers[i] = values[i].data();
    }
    const double milliseconds = timer_.milliseconds_of([&] { enqueue(shape, pointers.data()); });
    for (const cuda::BoundTexture& texture : textures) texture.copy_back();
    return milliseconds;
  }

 private:
  void enqueue(const LaunchShape& shape, void** arguments) const {
    const auto grid = [&](int axis) { return static_cast<unsigned>(shape.grid[axis]); };
    const auto block = [&](int axis) { return static_cast<unsigned>(shape.block[axis]); };
    const auto shared = static_cast<unsigned>(shape.shared_bytes);
    cuda::Opaque entry = function_.get()->entry;
    if (!shape.is_cooperative)
      return driver().launch(entry, grid(0), grid(1), grid(2), block(0), block(1), block(2), shared, nullptr, arguments,
                             nullptr);

    const auto& cooperating = cuda::driver_extras().launch_cooperating;
    const cuda::Result result = cooperating.unchecked(entry, grid(0), grid(1), grid(2), block(0), block(1), block(2),
                                                      shared, nullptr, arguments);
    if (result == cuda::too_many_cooperating)
      in_field("grid", [&] {
        refuse("this GPU cannot hold {} of these blocks at once, as a cooperative launch needs", volume(shape.grid));
      });
    cuda::check(result, cooperating.name);
  }

  [[nodiscard]] Int64 figure(cuda::FunctionAttribute which) const {
    int value = 0;
    driver().function_attribute(&value, which, function_.get()->entry);
    return value;
  }

  /// A block gets more than 48 KiB only if its kernel has asked for it.
  void allow_dynamic_shared(Int64 size_bytes) const {
    if (const Int64 own = figure(cuda::FunctionAttribute::static_shared_bytes); own + size_bytes > max_shared_bytes_)
      in_field("shared", [&] {
        refuse("{} B and the kernel's own {} B pass the limit of {} B", size_bytes, own, max_shared_bytes_);
      });
    driver().set_function_attribute(function_.get()->entry, cuda::FunctionAttribute::max_dynamic_shared_bytes,
                                    static_cast<int>(size_bytes));
  }

  static Bytes value_of(const KernelArgument& argument) {
    if (const auto* value = std::get_if<Bytes>(&argument)) return *value;
    const auto& pointer = std::get<Pointer>(argument);
    return bytes_of(pointer.memory == nullptr ? 0 : *pointer.memory->address() + pointer.offset_bytes);
  }

  Handle<Function*> function_;
  Int64 max_shared_bytes_;
  Timer timer_;
};

class CudaProgram : public Program {
 public:
  CudaProgram(const std::string& image, Int64 max_shared_bytes) : image_(image), max_shared_bytes_(max_shared_bytes) {
    std::array<char, 8192> log{};
    std::array options{cuda::JitOption::error_log, cuda::JitOption::error_log_bytes};
    // A number is passed in the place of a pointer.
    std::array<void*, 2> values{log.data(), std::bit_cast<void*>(log.size() - 1)};
    cuda::Opaque module = nullptr;
    try {
      driver().load_module(&module, image.c_str(), 2, options.data(), values.data());
    } catch (const DeviceError& error) {
      if (log.front() == '\0') throw;
      refuse("{}: {}", error.what(), trimmed(log.data()));
    }
    module_ = {module, driver().unload_module.unchecked};
  }

  [[nodiscard]] std::unique_ptr<Kernel> kernel(const std::string& name, std::string holder,
                                               HandleObserver* observer) const override {
    auto* function = new Function(module_, name);
    return std::make_unique<CudaKernel>(Handle<Function*>::adopt(function, std::move(holder), observer),
                                        max_shared_bytes_);
  }

  [[nodiscard]] std::unique_ptr<Program> load_again() const override {
    return std::make_unique<CudaProgram>(image_, max_shared_bytes_);
  }

  [[nodiscard]] std::unique_ptr<DeviceMemory> variable(const std::string& symbol, const std::string& holder,
                                                       HandleObserver* observer) const override {
    cuda::Address address = 0;
    const cuda::Result result = driver().variable.unchecked(&address, nullptr, module_.get(), symbol.c_str());
    // The assembler may drop a variable that is private to the file and that no kernel uses.
    if (result == cuda::not_found) return nullptr;
    cuda::check(result, driver().variable.name);
    return std::make_unique<CudaMemory>(Handle<Allocation*>::adopt(new Allocation(address, module_), holder, observer),
                                        0);
  }

 private:
  std::string image_;
  Owned module_;
  Int64 max_shared_bytes_;
};

class CudaDevice : public Device {
 public:
  explicit CudaDevice(int index) : info_(describe_device(index)), device_(device_at(index)) {
    cuda::Opaque context = nullptr;
    driver().retain_context(&context, device_);
    context_ = {context, [device = device_](cuda::Opaque) { driver().release_context.unchecked(device); }};
    driver().set_context(context);
  }

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  [[nodiscard]] BackendTraits traits() const override { return {Language::cuda, "CUdeviceptr", "CUfunction", false}; }

  /// The guards' size depends on the pitch, so the driver's allocation serves only to learn it.
  [[nodiscard]] Int64 native_pitch(Int64 row_bytes, Int64 rows) override {
    constexpr unsigned widest_access_bytes = 16;
    cuda::Address address = 0;
    std::size_t pitch = 0;
    driver().allocate_pitched(&address, &pitch, row_bytes, rows, widest_access_bytes);
    driver().free(address);
    return static_cast<Int64>(pitch);
  }

  [[nodiscard]] std::unique_ptr<DeviceMemory> allocate(const Footprint& footprint, std::string holder,
                                                       HandleObserver* observer) override {
    // A texture over the buffer needs more than the alignment of an allocation.
    auto* allocation = new Allocation(footprint.total_bytes() + texture_alignment_bytes);
    const auto start = static_cast<Int64>(allocation->address);
    return std::make_unique<CudaMemory>(Handle<Allocation*>::adopt(allocation, std::move(holder), observer),
                                        round_up(start + footprint.front_bytes, texture_alignment_bytes) - start);
  }

  [[nodiscard]] std::unique_ptr<Program> compile(const ProgramSource& source) override {
    return std::make_unique<CudaProgram>(nvrtc_for_driver().compile(source, best_target()).image,
                                         info_.local_memory_bytes);
  }

  [[nodiscard]] OwnProgram compile_own(const OwnSource& source) override {
    const cuda::OwnImage built = cuda::is_ptx_file(source.path)
                                     ? cuda::read_ptx_file(source)
                                     : cuda::build_cuda_file(source, best_target(), nvrtc_for_driver());
    return {built, std::make_unique<CudaProgram>(built.image, info_.local_memory_bytes)};
  }

 private:
  /// A CUBIN loads even when the driver is older than NVRTC. PTX is for a GPU that is newer than NVRTC.
  [[nodiscard]] cuda::Target best_target() const {
    const int own = capability(device_);
    const std::vector<int> targets = nvrtc_for_driver().capabilities();
    const auto newer = std::ranges::upper_bound(targets, own);
    if (newer == targets.begin()) {
      throw DeviceError(
          fmt::format("NVRTC {} cannot compile for {} (sm_{}). Set BUFSCOPE_NVRTC to an older libnvrtc.so",
                      nvrtc_for_driver().version(), info_.name, own));
    }
    const int target = *(newer - 1);
    return {target, target == own ? cuda::Code::cubin : cuda::Code::ptx};
  }

  DeviceInfo info_;
  int device_;
  Owned context_;
};

}  // namespace

std::vector<DeviceInfo> list_cuda_devices() {
  cuda::initialise();
  int count = 0;
  driver().device_count(&count);
  if (count == 0) throw DeviceError("the NVIDIA driver finds no GPU");
  std::vector<DeviceInfo> devices(count);
  for (int index = 0; index < count; ++index) devices[index] = describe_device(index);
  return devices;
}

std::unique_ptr<Device> open_cuda_device(int index) {
  cuda::initialise();
  return std::make_unique<CudaDevice>(index);
}

}  // namespace bufscope
