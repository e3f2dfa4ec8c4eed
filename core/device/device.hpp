// What the runner needs of a back end. Failures throw DeviceError, naming the driver's call and its error.
#pragma once

#include <bufscope/handle.hpp>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "core/compilers/signature.hpp"
#include "core/compilers/source.hpp"
#include "core/geometry/layout.hpp"
#include "core/geometry/texture.hpp"
#include "core/recording/device_info.hpp"
#include "core/simulator/counts.hpp"
#include "core/support/file.hpp"

namespace bufscope {

/// Rows in device memory, for a 2D copy. On the host the same rows lie back to back.
struct PitchedRows {
  Int64 offset_bytes = 0;
  Int64 pitch_bytes = 0;
  Int64 row_bytes = 0;
  Int64 rows = 0;
};

namespace sim {
class Allocation;
struct Outcome;
struct Job;
struct Settings;
struct NestedWork;
}  // namespace sim

/// One reference to a guarded allocation. Offsets count from the allocation's start, and may reach into the guards.
/// Copies are done when they return.
class DeviceMemory {
 public:
  virtual ~DeviceMemory() = default;

  /// Another reference, reported to the same observer.
  [[nodiscard]] virtual std::unique_ptr<DeviceMemory> share(std::string holder) const = 0;

  virtual void write(Int64 offset, ByteView from) const = 0;
  virtual void read(Int64 offset, ByteSpan into) const = 0;
  virtual void write_rows(const PitchedRows& rows, const std::byte* from) const = 0;
  virtual void read_rows(const PitchedRows& rows, std::byte* into) const = 0;
  /// Copies the first bytes to another allocation with the driver's plain copy. Returns its time as a launch does.
  [[nodiscard]] virtual double copy_to(const DeviceMemory& other, Int64 size_bytes) const = 0;
  /// The address that kernels have for its start. OpenCL does not tell it.
  [[nodiscard]] virtual std::optional<std::uint64_t> address() const { return std::nullopt; }
  /// Null on a real device.
  [[nodiscard]] virtual sim::Allocation* simulated() const { return nullptr; }
};

/// An address in an allocation, or null. OpenCL needs an offset on the base alignment.
struct Pointer {
  const DeviceMemory* memory = nullptr;
  Int64 offset_bytes = 0;

  Int64 end_bytes = 0;  ///< One past the last byte that the kernel is meant to reach through it, if that is known.
};

/// OpenCL only.
struct LocalMemory {
  Int64 size_bytes = 0;
};

/// A texture, a surface or an image. Its address counts from the allocation's start. Where a driver keeps texels in
/// memory of its own, they are copied there before the launch, and back if it may write them.
struct TextureArgument {
  const DeviceMemory* memory = nullptr;
  Texture texture;

  /// Back to back.
  [[nodiscard]] Bytes read_texels() const;
  void write_texels(ByteView texels) const;
};

/// A Sampling is for OpenCL's samplers.
using KernelArgument = std::variant<Pointer, Bytes, LocalMemory, TextureArgument, Sampling>;

/// What the simulator can do beyond a plain launch.
class SimulatedKernel {
 public:
  virtual ~SimulatedKernel() = default;
  [[nodiscard]] virtual sim::Job job_for(const LaunchShape& shape,
                                         const std::vector<KernelArgument>& arguments) const = 0;
  [[nodiscard]] virtual sim::Outcome run(const sim::Job& job, const sim::Settings& settings) const = 0;
  /// For a launch that one of its threads has asked for. Throws InputError if that names no kernel.
  [[nodiscard]] virtual sim::Job child_job(const sim::Job& parent, const sim::NestedWork& work) const = 0;
  /// Of its module's variables, by symbol.
  [[nodiscard]] virtual std::map<std::string, std::uint64_t> variable_addresses() const = 0;
};

class Kernel {
 public:
  virtual ~Kernel() = default;

  /// The most threads in a block of this kernel, which may be fewer than the device allows.
  [[nodiscard]] virtual Int64 max_block_threads() const = 0;

  /// Runs it to its end and returns its time in milliseconds by the device's events. Throws KernelFault when the
  /// device cannot be used afterwards. On a CPU device a bad kernel ends the process instead.
  virtual double launch(const LaunchShape& shape, const std::vector<KernelArgument>& arguments) = 0;
  /// Null on a real device.
  [[nodiscard]] virtual const SimulatedKernel* simulated() const { return nullptr; }
};

class Program {
 public:
  virtual ~Program() = default;
  /// The kernel keeps the program's code alive.
  [[nodiscard]] virtual std::unique_ptr<Kernel> kernel(const std::string& name, std::string holder,
                                                       HandleObserver* observer) const = 0;
  /// The same code with variables of its own, which start as the source says. Null for code that can have none.
  [[nodiscard]] virtual std::unique_ptr<Program> load_again() const { return nullptr; }
  /// It has no guards, and keeps the program alive. Null if the code has no such variable.
  [[nodiscard]] virtual std::unique_ptr<DeviceMemory> variable(const std::string& /*symbol*/,
                                                               const std::string& /*holder*/,
                                                               HandleObserver* /*observer*/) const {
    return nullptr;
  }
};

struct OwnProgram : CompiledKernel {
  std::unique_ptr<Program> program;
};

enum class Language { opencl_c, cuda };

struct BackendTraits {
  Language language;
  const char* memory_type;  ///< The driver's name for an allocation.
  const char* kernel_type;
  bool driver_counts;  ///< Whether the counts that observers get are the driver's own.
};

/// It must outlive whatever it made.
class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual const DeviceInfo& info() const = 0;
  [[nodiscard]] virtual BackendTraits traits() const = 0;

  /// The pitch that the device would choose.
  [[nodiscard]] virtual Int64 native_pitch(Int64 row_bytes, Int64 rows) = 0;
  /// The contents are undefined. The front guard is a multiple of info().base_alignment_bytes.
  [[nodiscard]] virtual std::unique_ptr<DeviceMemory> allocate(const Footprint& footprint, std::string holder,
                                                               HandleObserver* observer) = 0;
  /// Throws InputError with the compiler's log when the source does not compile.
  [[nodiscard]] virtual std::unique_ptr<Program> compile(const ProgramSource& source) = 0;
  /// Throws InputError also when the file has no such kernel.
  [[nodiscard]] virtual OwnProgram compile_own(const OwnSource& source) = 0;
};

}  // namespace bufscope
