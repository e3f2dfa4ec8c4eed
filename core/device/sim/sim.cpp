#include "core/device/sim/sim.hpp"

#include <sys/mman.h>

#include <bufscope/handle.hpp>
#include <thread>

#include "core/compilers/clang.hpp"
#include "core/compilers/cuda_file.hpp"
#include "core/simulator/ptx/files.hpp"
#include "core/simulator/runtime/loaded_module.hpp"
#include "core/simulator/runtime/simulation.hpp"
#include "core/support/process.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

constexpr cuda::Target ptx_target{80, cuda::Code::ptx};
constexpr Int64 max_grid_rows = 65535;
/// More than this must be dynamic, on every GPU.
constexpr Int64 max_static_shared_bytes = Int64{48} << 10;

bool has_nvrtc() {
  try {
    return !cuda::Nvrtc::find().version().empty();
  } catch (const DeviceError&) {
    return false;
  }
}

DeviceInfo describe_device() {
  const Int64 memory = host_memory_bytes() / 2;
  return {.id = "sim",
          .backend = "sim",
          .name = "Simulator",
          .driver = fmt::format("PTX for sm_{}, run on the CPU", ptx_target.capability),
          .kind = "other",
          .compute_units = std::thread::hardware_concurrency(),
          .memory_bytes = memory,
          .max_allocation_bytes = std::min(memory, max_allocation_bytes),
          .base_alignment_bytes = 256,
          .pitch_alignment_bytes = 512,
          .max_pitch_bytes = max_side,
          .warp_size = warp_lanes,
          .cache_line_bytes = cache_line_bytes,
          .local_memory_bytes = sim::max_shared_bytes,
          .max_block_threads = sim::max_threads,
          .max_block = {sim::max_threads, sim::max_threads, 64},
          .max_grid = {max_side, max_grid_rows, max_grid_rows},
          .has_f64 = true};
}

/// nvcc reaches its headers by other paths than NVRTC is given, such as bin/../targets/x86_64-linux/include.
bool is_library_header(const Path& path, const Path& library_headers) {
  std::error_code absent;
  return lies_within(std::filesystem::weakly_canonical(path, absent),
                     std::filesystem::weakly_canonical(library_headers, absent));
}

/// The simulator counts no references, so we do.
struct CountedAllocation : HostCounted {
  explicit CountedAllocation(std::shared_ptr<sim::Allocation> held) : allocation(std::move(held)) {
    // The lab fills all of it next, so another core has the system clear its pages meanwhile.
    constexpr std::size_t large_bytes = std::size_t{8} << 20;
    if (const ByteSpan bytes = allocation->bytes(); bytes.size() >= large_bytes && allocation->variable.empty())
      clearing = std::jthread([bytes] { ::madvise(bytes.data(), bytes.size(), MADV_POPULATE_WRITE); });
  }
  std::shared_ptr<sim::Allocation> allocation;
  std::jthread clearing;
};

class SimMemory : public DeviceMemory {
 public:
  explicit SimMemory(Handle<CountedAllocation*> allocation) : allocation_(std::move(allocation)) {}
  SimMemory(std::shared_ptr<sim::Allocation> allocation, std::string holder, HandleObserver* observer)
      : SimMemory(Handle<CountedAllocation*>::adopt(new CountedAllocation(std::move(allocation)), std::move(holder),
                                                    observer)) {}

  [[nodiscard]] std::unique_ptr<DeviceMemory> share(std::string holder) const override {
    return std::make_unique<SimMemory>(allocation_.share(std::move(holder)));
  }
  void write(Int64 offset, ByteView from) const override { std::copy_n(from.data(), from.size(), at(offset)); }
  void read(Int64 offset, ByteSpan into) const override { std::copy_n(at(offset), into.size(), into.data()); }
  void write_rows(const PitchedRows& rows, const std::byte* from) const override {
    for (Int64 y = 0; y < rows.rows; ++y)
      std::copy_n(from + y * rows.row_bytes, rows.row_bytes, at(rows.offset_bytes + y * rows.pitch_bytes));
  }
  void read_rows(const PitchedRows& rows, std::byte* into) const override {
    for (Int64 y = 0; y < rows.rows; ++y)
      std::copy_n(at(rows.offset_bytes + y * rows.pitch_bytes), rows.row_bytes, into + y * rows.row_bytes);
  }
  [[nodiscard]] double copy_to(const DeviceMemory& other, Int64 size_bytes) const override {
    other.write(0, ByteView(at(0), size_bytes));
    return 0;
  }
  [[nodiscard]] std::optional<std::uint64_t> address() const override { return simulated()->address; }
  [[nodiscard]] sim::Allocation* simulated() const override { return allocation_.get()->allocation.get(); }

 private:
  [[nodiscard]] std::byte* at(Int64 offset) const { return simulated()->at(offset); }

  Handle<CountedAllocation*> allocation_;
};

struct Function : HostCounted {
  Function(std::shared_ptr<sim::LoadedModule> owner, const std::string& entry)
      : module(std::move(owner)), code(module->kernel(entry)) {}
  std::shared_ptr<sim::LoadedModule> module;
  std::shared_ptr<const sim::Executable> code;
};

class SimKernel : public Kernel, public SimulatedKernel {
 public:
  SimKernel(Handle<Function*> function, const sim::AddressSpace& memory)
      : function_(std::move(function)), memory_(memory) {}

  [[nodiscard]] Int64 max_block_threads() const override { return function_.get()->code->max_block_threads; }
  [[nodiscard]] const SimulatedKernel* simulated() const override { return this; }

  /// Unchecked, and of no time.
  double launch(const LaunchShape& shape, const std::vector<KernelArgument>& arguments) override {
    const sim::Outcome outcome = run(job_for(shape, arguments), {.checked = false});
    if (const sim::Fault* crash = outcome.crash()) throw KernelFault(crash->text);
    return 0;
  }

  [[nodiscard]] sim::Outcome run(const sim::Job& job, const sim::Settings& settings) const override {
    return sim::simulate(job, memory_, settings);
  }

  [[nodiscard]] sim::VariableAddresses variable_addresses() const override {
    return function_.get()->module->variable_addresses();
  }

  [[nodiscard]] sim::Job job_for(const LaunchShape& shape,
                                 const std::vector<KernelArgument>& arguments) const override {
    sim::Job job{function_.get()->code, shape, Bytes(function_.get()->code->parameter_bytes)};
    const std::vector<sim::FramePart>& parameters = job.kernel->routines[0].parameters;
    const auto textures = std::make_shared<sim::Textures>();
    job.textures = textures;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      const std::optional<std::uint64_t> handle = handle_of(arguments.at(i), *textures);
      Bytes value = handle ? bytes_of(*handle) : value_of(arguments[i], job);
      if (handle) value.resize(parameters[i].size);
      if (std::ssize(value) != parameters[i].size)
        refuse("parameter {} has {} B in the PTX, not {} B", i + 1, parameters[i].size, value.size());
      std::ranges::copy(value, job.parameters.begin() + parameters[i].offset);
    }
    return job;
  }

  [[nodiscard]] sim::Job child_job(const sim::Job& parent, const sim::NestedWork& work) const override {
    sim::LoadedModule& module = *function_.get()->module;
    sim::Job job{module.kernel(module.entry_at(work.target)), work.shape, work.parameters, {}, parent.textures};
    job.parameters.resize(job.kernel->parameter_bytes);
    return job;
  }

 private:
  /// For a texture, which is added to `textures`, or a sampler.
  static std::optional<std::uint64_t> handle_of(const KernelArgument& argument, sim::Textures& textures) {
    if (const auto* sampling = std::get_if<Sampling>(&argument)) return sampler_bits(*sampling);
    const auto* given = std::get_if<TextureArgument>(&argument);
    if (given == nullptr) return std::nullopt;
    Texture texture = given->texture;
    texture.handle = static_cast<std::uint32_t>(textures.size()) + 1;
    texture.address += *given->memory->address();
    textures[texture.handle] = texture;
    return texture.handle;
  }

  static Bytes value_of(const KernelArgument& argument, sim::Job& job) {
    if (const auto* value = std::get_if<Bytes>(&argument)) return *value;
    if (const auto* local = std::get_if<LocalMemory>(&argument)) return bytes_of(job.add_local(local->size_bytes));
    const auto& pointer = std::get<Pointer>(argument);
    return bytes_of(pointer.memory == nullptr ? 0 : *pointer.memory->address() + pointer.offset_bytes);
  }

  Handle<Function*> function_;
  const sim::AddressSpace& memory_;
};

class SimProgram : public Program {
 public:
  SimProgram(sim::AddressSpace& memory, sim::Ptx source)
      : memory_(memory), module_(std::make_shared<sim::LoadedModule>(memory, std::move(source))) {}

  [[nodiscard]] bool has_variables() const { return !module_->variables().empty(); }

  void check_static_shared(const std::string& entry) const {
    if (const Int64 size = module_->kernel(entry)->shared_bytes; size > max_static_shared_bytes)
      refuse(
          "its shared variables take {} B; the limit is {} B. More must be dynamic: extern __shared__, with the "
          "launch's key shared",
          size, max_static_shared_bytes);
  }

  [[nodiscard]] std::unique_ptr<Kernel> kernel(const std::string& name, std::string holder,
                                               HandleObserver* observer) const override {
    auto* function = new Function(module_, name);
    return std::make_unique<SimKernel>(Handle<Function*>::adopt(function, std::move(holder), observer), memory_);
  }

  [[nodiscard]] std::unique_ptr<Program> load_again() const override {
    return std::make_unique<SimProgram>(memory_, module_->source());
  }

  [[nodiscard]] std::unique_ptr<DeviceMemory> variable(const std::string& symbol, const std::string& holder,
                                                       HandleObserver* observer) const override {
    if (symbol == sim::heap_symbol) module_->heap();
    if (!module_->variables().contains(symbol)) return nullptr;
    return std::make_unique<SimMemory>(module_->variables().at(symbol), holder, observer);
  }

 private:
  sim::AddressSpace& memory_;
  std::shared_ptr<sim::LoadedModule> module_;
};

class SimDevice : public Device {
 public:
  explicit SimDevice(Language builtins) : builtins_(builtins) {}

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  [[nodiscard]] BackendTraits traits() const override { return {builtins_, "sim_buffer", "sim_kernel", false}; }
  [[nodiscard]] Int64 native_pitch(Int64 row_bytes, Int64 /*rows*/) override {
    return round_up(row_bytes, info_.pitch_alignment_bytes);
  }

  [[nodiscard]] std::unique_ptr<DeviceMemory> allocate(const Footprint& footprint, std::string holder,
                                                       HandleObserver* observer) override {
    return std::make_unique<SimMemory>(memory_.allocate(footprint), std::move(holder), observer);
  }

  [[nodiscard]] std::unique_ptr<Program> compile(const ProgramSource& source) override {
    if (builtins_ == Language::opencl_c) return load(source.main.name, sim::opencl_to_ptx(source.main.text));
    const cuda::Nvrtc& nvrtc = cuda::Nvrtc::find();
    return load(source.main.name, nvrtc.compile(source, ptx_target).image, nvrtc.toolkit().headers);
  }

  [[nodiscard]] OwnProgram compile_own(const OwnSource& source) override {
    const std::string name = source.path.filename();
    if (lower_case(name).ends_with(".cl")) {
      sim::OwnPtx built = sim::build_opencl_file(source);
      std::unique_ptr<SimProgram> program = load(name, built.ptx);
      built.has_variables = program->has_variables();
      return {built, std::move(program)};
    }
    const cuda::Nvrtc* nvrtc = cuda::is_ptx_file(name) ? nullptr : &cuda::Nvrtc::find();
    const cuda::OwnImage built =
        nvrtc == nullptr ? cuda::read_ptx_file(source) : cuda::build_cuda_file(source, ptx_target, *nvrtc);
    auto program = load(name, built.image, nvrtc == nullptr ? Path() : nvrtc->toolkit().headers);
    program->check_static_shared(built.entry);
    return {built, std::move(program)};
  }

 private:
  std::unique_ptr<SimProgram> load(const std::string& name, const std::string& ptx, const Path& library_headers = {}) {
    const auto is_library = [&](const Path& path) {
      return sim::is_library_file(path.string()) ||
             (!library_headers.empty() && is_library_header(path, library_headers));
    };
    return std::make_unique<SimProgram>(memory_, sim::Ptx{name, sim::with_plain_file_names(ptx, is_library)});
  }

  DeviceInfo info_ = describe_device();
  Language builtins_;
  sim::AddressSpace memory_;
};

}  // namespace

std::vector<DeviceInfo> list_sim_devices() { return {describe_device()}; }

std::unique_ptr<Device> open_sim_device(std::optional<Language> builtins) {
  return std::make_unique<SimDevice>(builtins                           ? *builtins
                                     : !sim::has_clang() && has_nvrtc() ? Language::cuda
                                                                        : Language::opencl_c);
}

}  // namespace bufscope
