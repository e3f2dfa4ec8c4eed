#include "core/device/opencl/opencl.hpp"

#include <array>

#include "core/device/opencl/cl_calls.hpp"
#include "core/device/opencl/cl_signature.hpp"
#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

using Queue = Handle<cl_command_queue>;
using Sizes = std::array<std::size_t, 3>;

constexpr std::size_t size_of(Int64 count) { return static_cast<std::size_t>(count); }

cl_mem sub_buffer(cl_mem parent, Int64 origin, Int64 size_bytes) {
  const cl_buffer_region region{size_of(origin), size_of(size_bytes)};
  return create_cl("clCreateSubBuffer", clCreateSubBuffer, parent, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION,
                   &region);
}

/// Waits for the command.
double milliseconds_of(const Handle<cl_event>& event) {
  cl_event raw = event.get();
  try {
    check_cl(clWaitForEvents(1, &raw), "clWaitForEvents");
  } catch (const DeviceError& error) {
    throw KernelFault(error.what());
  }
  const auto time_of = [&](cl_profiling_info moment) {
    cl_ulong time = 0;
    check_cl(clGetEventProfilingInfo(raw, moment, sizeof time, &time, nullptr), "clGetEventProfilingInfo");
    return time;
  };
  return static_cast<double>(time_of(CL_PROFILING_COMMAND_END) - time_of(CL_PROFILING_COMMAND_START)) / 1e6;
}

/// Kernels get a sub-buffer of a hidden parent that also holds the guards. Copies go through the parent.
class ClMemory : public Memory {
 public:
  ClMemory(Queue queue, Handle<cl_mem> parent, Handle<cl_mem> buffer, const Footprint& footprint)
      : queue_(std::move(queue)), parent_(std::move(parent)), buffer_(std::move(buffer)), footprint_(footprint) {}

  /// Sub-buffers do not nest, so one that starts further in is a sibling.
  [[nodiscard]] Handle<cl_mem> buffer_from(Int64 offset) const {
    if (offset == 0) return Handle<cl_mem>::retain(buffer_.get());
    return Handle<cl_mem>::adopt(
        sub_buffer(parent_.get(), footprint_.front_bytes + offset, footprint_.size_bytes - offset));
  }

  [[nodiscard]] std::unique_ptr<Memory> share(std::string holder) const override {
    return std::make_unique<ClMemory>(queue_, parent_, buffer_.share(std::move(holder)), footprint_);
  }

  void write(Int64 offset, ByteView from) const override {
    check_cl(clEnqueueWriteBuffer(queue_.get(), parent_.get(), CL_TRUE, footprint_.front_bytes + offset, from.size(),
                                  from.data(), 0, nullptr, nullptr),
             "clEnqueueWriteBuffer");
    check_cl(clFinish(queue_.get()), "clFinish");
  }

  void read(Int64 offset, ByteSpan into) const override {
    check_cl(clEnqueueReadBuffer(queue_.get(), parent_.get(), CL_TRUE, footprint_.front_bytes + offset, into.size(),
                                 into.data(), 0, nullptr, nullptr),
             "clEnqueueReadBuffer");
  }

  void write_rows(const PitchedRows& rows, const std::byte* from) const override {
    copy_rows("clEnqueueWriteBufferRect", clEnqueueWriteBufferRect, rows, from);
  }

  void read_rows(const PitchedRows& rows, std::byte* into) const override {
    copy_rows("clEnqueueReadBufferRect", clEnqueueReadBufferRect, rows, into);
  }

  [[nodiscard]] double copy_to(const Memory& other, Int64 size_bytes) const override {
    cl_event raw = nullptr;
    check_cl(clEnqueueCopyBuffer(queue_.get(), buffer_.get(), dynamic_cast<const ClMemory&>(other).buffer_.get(), 0, 0,
                                 size_bytes, 0, nullptr, &raw),
             "clEnqueueCopyBuffer");
    return milliseconds_of(Handle<cl_event>::adopt(raw));
  }

 private:
  template <class Function, class Pointer>
  void copy_rows(std::string_view call, Function function, const PitchedRows& rows, Pointer host) const {
    const Sizes origin{size_of(footprint_.front_bytes + rows.offset_bytes), 0, 0};
    const Sizes host_origin{};
    const Sizes region{size_of(rows.row_bytes), size_of(rows.rows), 1};
    check_cl(function(queue_.get(), parent_.get(), CL_TRUE, origin.data(), host_origin.data(), region.data(),
                      rows.pitch_bytes, 0, rows.row_bytes, 0, host, 0, nullptr, nullptr),
             call);
    check_cl(clFinish(queue_.get()), "clFinish");
  }

  Queue queue_;
  Handle<cl_mem> parent_;
  Handle<cl_mem> buffer_;
  Footprint footprint_;
};

class ClKernel : public Kernel {
 public:
  ClKernel(Queue queue, Handle<cl_kernel> kernel) : queue_(std::move(queue)), kernel_(std::move(kernel)) {}

  [[nodiscard]] Int64 max_block_threads() const override {
    std::size_t threads = 0;
    check_cl(
        clGetKernelWorkGroupInfo(kernel_.get(), nullptr, CL_KERNEL_WORK_GROUP_SIZE, sizeof threads, &threads, nullptr),
        "clGetKernelWorkGroupInfo");
    return static_cast<Int64>(threads);
  }

  double launch(const LaunchShape& shape, const std::vector<KernelArgument>& arguments) override {
    std::vector<Handle<cl_mem>> buffers(arguments.size());
    for (cl_uint i = 0; i < arguments.size(); ++i)
      check_cl(set_argument(i, arguments[i], buffers[i]), "clSetKernelArg");
    Sizes offset{};
    Sizes global{};
    Sizes local{};
    for (int axis = 0; axis < 3; ++axis) {
      offset[axis] = shape.offset[axis];
      local[axis] = shape.block[axis];
      global[axis] = shape.grid[axis] * shape.block[axis];
    }
    cl_event raw = nullptr;
    const cl_int status =
        clEnqueueNDRangeKernel(queue_.get(), kernel_.get(), shape.dimensions, offset.data(), global.data(),
                               shape.driver_chooses_block ? nullptr : local.data(), 0, nullptr, &raw);
    if (status == CL_INVALID_WORK_GROUP_SIZE) in_field("block", [&] { refuse_block(shape.block); });
    check_cl(status, "clEnqueueNDRangeKernel");
    return milliseconds_of(Handle<cl_event>::adopt(raw));
  }

 private:
  /// `held` keeps a pointer's buffer until the launch is done.
  [[nodiscard]] cl_int set_argument(cl_uint index, const KernelArgument& argument, Handle<cl_mem>& held) const {
    if (const auto* value = std::get_if<Bytes>(&argument))
      return clSetKernelArg(kernel_.get(), index, value->size(), value->data());
    if (const auto* local = std::get_if<LocalMemory>(&argument))
      return clSetKernelArg(kernel_.get(), index, local->size_bytes, nullptr);
    const auto& pointer = std::get<Pointer>(argument);
    if (pointer.memory != nullptr)
      held = dynamic_cast<const ClMemory&>(*pointer.memory).buffer_from(pointer.offset_bytes);
    cl_mem buffer = held.get();
    return clSetKernelArg(kernel_.get(), index, sizeof(cl_mem), &buffer);
  }

  [[noreturn]] void refuse_block(const Dim3& block) const {
    Sizes required{};
    clGetKernelWorkGroupInfo(kernel_.get(), nullptr, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required,
                             required.data(), nullptr);
    if (required[0] == 0) refuse("the driver refuses {} × {} × {} for this kernel", block[0], block[1], block[2]);
    refuse("the kernel's reqd_work_group_size is {} × {} × {}, not {} × {} × {}", required[0], required[1], required[2],
           block[0], block[1], block[2]);
  }

  Queue queue_;
  Handle<cl_kernel> kernel_;
};

class ClProgram : public Program {
 public:
  ClProgram(Queue queue, Handle<cl_program> program) : queue_(std::move(queue)), program_(std::move(program)) {}

  [[nodiscard]] std::unique_ptr<Kernel> kernel(const std::string& name, std::string holder,
                                               HandleObserver* observer) const override {
    cl_kernel raw = create_cl("clCreateKernel", clCreateKernel, program_.get(), name.c_str());
    return std::make_unique<ClKernel>(queue_, Handle<cl_kernel>::adopt(raw, std::move(holder), observer));
  }

 private:
  Queue queue_;
  Handle<cl_program> program_;
};

class ClDevice : public Device {
 public:
  ClDevice(cl_device_id device, int index)
      : device_(device),
        info_(describe_cl_device(device, index)),
        context_(Handle<cl_context>::adopt(
            create_cl("clCreateContext", clCreateContext, nullptr, 1U, &device, nullptr, nullptr))),
        queue_(Queue::adopt(create_cl("clCreateCommandQueue", clCreateCommandQueue, context_.get(), device,
                                      CL_QUEUE_PROFILING_ENABLE))) {}

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  [[nodiscard]] BackendTraits traits() const override { return {Language::opencl_c, "cl_mem", "cl_kernel", true}; }

  [[nodiscard]] Int64 native_pitch(Int64 row_bytes, Int64 /*rows*/) override {
    return round_up(row_bytes, info_.pitch_alignment_bytes);
  }

  [[nodiscard]] std::unique_ptr<Memory> allocate(const Footprint& footprint, std::string holder,
                                                 HandleObserver* observer) override {
    auto parent = Handle<cl_mem>::adopt(create_cl("clCreateBuffer", clCreateBuffer, context_.get(), CL_MEM_READ_WRITE,
                                                  footprint.total_bytes(), nullptr));
    auto buffer = Handle<cl_mem>::adopt(sub_buffer(parent.get(), footprint.front_bytes, footprint.size_bytes),
                                        std::move(holder), observer);
    return std::make_unique<ClMemory>(queue_, std::move(parent), std::move(buffer), footprint);
  }

  [[nodiscard]] std::unique_ptr<Program> compile(const ProgramSource& source) override {
    return std::make_unique<ClProgram>(queue_, build(source.main.text, ""));
  }

  [[nodiscard]] OwnProgram compile_own(const OwnSource& source) override {
    // The options are one text, and drivers differ in how they read quotes. So they get nothing with a space in it.
    const TemporaryFolder links;
    std::string options = "-cl-kernel-arg-info";
    std::string definitions;
    for (const std::string& option : source.options) {
      if (option.starts_with("-D")) {
        definitions += as_definition(option);
      } else {
        options += " " + (option.starts_with("-I") ? "-I" + links.link_to(option.substr(2)).string() : option);
      }
    }
    const std::string text = definitions + source.numbered_text() + "\n";
    const Handle<cl_program> program = build(text, options);
    const auto run_probe = [&](const std::string& probe, std::size_t count) {
      std::vector<Int64> answers(count);
      const ByteSpan bytes = std::as_writable_bytes(std::span(answers));
      const std::unique_ptr<Memory> out = allocate({0, std::ssize(bytes), 0}, {}, nullptr);
      ClProgram(queue_, build(text + probe, options))
          .kernel("bufscope_probe", {}, nullptr)
          ->launch({}, {Pointer{out.get()}});
      out->read(0, bytes);
      return answers;
    };
    Signature signature = read_cl_signature(program.get(), source.kernel, run_probe);
    return {std::make_unique<ClProgram>(queue_, program), source.kernel, std::move(signature)};
  }

 private:
  [[nodiscard]] Handle<cl_program> build(const std::string& source, const std::string& options) const {
    const char* text = source.c_str();
    auto program = Handle<cl_program>::adopt(
        create_cl("clCreateProgramWithSource", clCreateProgramWithSource, context_.get(), 1U, &text, nullptr));
    const cl_int status = clBuildProgram(program.get(), 1, &device_, ("-w " + options).c_str(), nullptr, nullptr);
    if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BUILD_OPTIONS) {
      refuse("{}", trimmed(cl_text(clGetProgramBuildInfo, program.get(), device_, CL_PROGRAM_BUILD_LOG)));
    }
    check_cl(status, "clBuildProgram");
    return program;
  }

  cl_device_id device_;
  DeviceInfo info_;
  Handle<cl_context> context_;
  Queue queue_;
};

}  // namespace

std::vector<DeviceInfo> list_opencl_devices() {
  std::vector<DeviceInfo> devices;
  for (cl_device_id device : all_cl_devices()) {
    devices.push_back(describe_cl_device(device, static_cast<int>(devices.size())));
  }
  return devices;
}

std::unique_ptr<Device> open_opencl_device(int index) {
  return std::make_unique<ClDevice>(all_cl_devices().at(index), index);
}

}  // namespace bufscope
