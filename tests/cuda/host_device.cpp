// A device that builds the CUDA kernels' source with the host's compiler, so that the device suite checks their
// logic without a GPU or the Toolkit. A misaligned access traps, as it does on a GPU.
#include <regex>

#include "core/experiment/plan.hpp"
#include "core/kernels/catalogue.hpp"
#include "core/support/process.hpp"
#include "core/support/stopwatch.hpp"
#include "tests/device/on_each_device.hpp"
#include "tests/support/command.hpp"

namespace bufscope::test {
namespace {

struct Block : HostCounted {
  Bytes bytes;
};

class HostMemory : public Memory {
 public:
  HostMemory(Handle<Block*> block, Int64 front_bytes) : block_(std::move(block)), front_bytes_(front_bytes) {}

  [[nodiscard]] std::byte* at(Int64 offset) const { return &block_.get()->bytes.at(front_bytes_ + offset); }
  [[nodiscard]] std::unique_ptr<Memory> share(std::string holder) const override {
    return std::make_unique<HostMemory>(block_.share(std::move(holder)), front_bytes_);
  }
  void write(Int64 offset, ByteView from) const override { std::ranges::copy(from, at(offset)); }
  void read(Int64 offset, ByteSpan into) const override { std::copy_n(at(offset), into.size(), into.begin()); }
  void write_rows(const PitchedRows& rows, const std::byte* from) const override {
    for (Int64 y = 0; y < rows.rows; ++y)
      write(rows.offset_bytes + y * rows.pitch_bytes, ByteView(from + y * rows.row_bytes, rows.row_bytes));
  }
  void read_rows(const PitchedRows& rows, std::byte* into) const override {
    for (Int64 y = 0; y < rows.rows; ++y)
      read(rows.offset_bytes + y * rows.pitch_bytes, ByteSpan(into + y * rows.row_bytes, rows.row_bytes));
  }

 private:
  Handle<Block*> block_;
  Int64 front_bytes_;
};

class HostKernel : public Kernel {
 public:
  HostKernel(const SharedLibrary& library, const std::string& name) {
    library.find(entry_, ("launch_" + name).c_str());
    for (const Builtin& builtin : builtins()) {
      for (const Variant& variant : builtin.variants) barriers_ = barriers_ || (variant.entry == name && variant.tiled);
    }
  }

  [[nodiscard]] Int64 max_block_threads() const override { return 1024; }

  double launch(const LaunchShape& shape, const std::vector<KernelArgument>& arguments) override {
    std::vector<Bytes> values(arguments.size());
    std::vector<void*> pointers(arguments.size());
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const auto* pointer = std::get_if<Pointer>(&arguments[i]);
      values[i] = pointer == nullptr
                      ? std::get<Bytes>(arguments[i])
                      : bytes_of(pointer->memory == nullptr ? nullptr
                                                            : dynamic_cast<const HostMemory&>(*pointer->memory).at(0));
      pointers[i] = values[i].data();
    }
    const auto narrow = [](const Dim3& sizes) { return std::vector<unsigned>(sizes.begin(), sizes.end()); };
    const Stopwatch watch;
    entry_(narrow(shape.grid).data(), narrow(shape.block).data(), pointers.data(), barriers_);
    return watch.elapsed_ms();
  }

 private:
  void (*entry_)(const unsigned*, const unsigned*, void**, bool) = nullptr;
  bool barriers_ = false;
};

class HostProgram : public Program {
 public:
  explicit HostProgram(const ProgramSource& source) : library_({build(source)}) {}

  [[nodiscard]] std::unique_ptr<Kernel> kernel(const std::string& name, std::string /*holder*/,
                                               HandleObserver* /*observer*/) const override {
    return std::make_unique<HostKernel>(library_, name);
  }

 private:
  std::string build(const ProgramSource& source) {
    for (const SourceFile& header : source.headers) folder_.write(header.name, header.text);
    std::string text = contents_of(Path(BUFSCOPE_SOURCE_DIR) / "tests/cuda/cuda_on_host.h") + source.main.text;
    const std::regex kernel(R"(__global__ void (\w+))");
    for (std::sregex_iterator at(source.main.text.begin(), source.main.text.end(), kernel), end; at != end; ++at) {
      text += fmt::format(
          "extern \"C\" void launch_{0}(const unsigned* g, const unsigned* b, void** a, bool s) {{ "
          "on_host::launch<{0}>(g, b, a, s); }}\n",
          at->str(1));
    }
    const Finished compiler =
        run_command({BUFSCOPE_CXX, "-std=c++20", "-w", "-shared", "-fPIC", "-fno-gnu-unique", "-fsanitize=alignment",
                     "-fsanitize-undefined-trap-on-error", "-I", folder_.path(), folder_.write("kernels.cpp", text),
                     "-o", folder_ / "kernels.so"});
    if (compiler.status != 0) refuse("{}", compiler.err);
    return folder_ / "kernels.so";
  }

  Scratch folder_;
  SharedLibrary library_;
};

class HostDevice : public Device {
 public:
  HostDevice() { info_.max_grid = {max_side, 65535, 65535}; }

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  [[nodiscard]] BackendTraits traits() const override {
    return {Language::cuda, "host memory", "host function", false};
  }
  [[nodiscard]] Int64 native_pitch(Int64 row_bytes, Int64 /*rows*/) override { return round_up(row_bytes, 512); }
  [[nodiscard]] std::unique_ptr<Memory> allocate(const Footprint& footprint, std::string holder,
                                                 HandleObserver* observer) override {
    auto block = Handle<Block*>::adopt(new Block, std::move(holder), observer);
    block.get()->bytes.resize(footprint.total_bytes());
    return std::make_unique<HostMemory>(std::move(block), footprint.front_bytes);
  }
  [[nodiscard]] std::unique_ptr<Program> compile(const ProgramSource& source) override {
    return std::make_unique<HostProgram>(source);
  }

  [[nodiscard]] OwnProgram compile_own(const OwnSource& /*source*/) override {
    throw DeviceError("it runs only the built-in kernels");
  }

 private:
  DeviceInfo info_ = any_device();
};

}  // namespace

std::vector<TestDevice> test_devices() {
  return {{"cuda_source_on_host", [] { return std::make_unique<HostDevice>(); }}};
}

}  // namespace bufscope::test
