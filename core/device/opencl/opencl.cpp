#include "core/device/opencl/opencl.hpp"

#include <fmt/format.h>

#include <array>
#include <functional>
#include <map>

#include "core/device/opencl/cl_calls.hpp"
#include "core/device/opencl/cl_images.hpp"
#include "core/device/opencl/cl_signature.hpp"
#include "core/device/opencl/shifted_kernel.hpp"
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
class ClMemory : public DeviceMemory {
 public:
  ClMemory(Queue queue, Handle<cl_mem> parent, Handle<cl_mem> buffer, const Footprint& footprint)
      : queue_(std::move(queue)), parent_(std::move(parent)), buffer_(std::move(buffer)), footprint_(footprint) {}

  /// Sub-buffers do not nest, so a part is a sibling. Without an end it runs to the allocation's.
  [[nodiscard]] Handle<cl_mem> part(Int64 offset, std::optional<Int64> end = {}) const {
    if (offset == 0 && !end) return Handle<cl_mem>::retain(buffer_.get());
    return Handle<cl_mem>::adopt(
        sub_buffer(parent_.get(), footprint_.front_bytes + offset, end.value_or(footprint_.size_bytes) - offset));
  }

  /// Equal for all references to one allocation.
  [[nodiscard]] cl_mem allocation() const { return buffer_.get(); }

  [[nodiscard]] std::unique_ptr<DeviceMemory> share(std::string holder) const override {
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

  [[nodiscard]] double copy_to(const DeviceMemory& other, Int64 size_bytes) const override {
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

/// The buffers that stand for a launch's pointers. No two of them overlap.
struct BoundPointers {
  std::vector<Handle<cl_mem>> buffers;  ///< For each argument.
  std::vector<std::size_t> shifted;     ///< The arguments that got their allocation, and still need their offset.
};

BoundPointers bind_pointers(const std::vector<KernelArgument>& arguments) {
  const auto pointer = [&](std::size_t place) -> const Pointer& { return std::get<Pointer>(arguments[place]); };
  const auto memory = [&](std::size_t place) -> const ClMemory& {
    return dynamic_cast<const ClMemory&>(*pointer(place).memory);
  };
  // The arguments' places, by allocation and offset.
  std::map<cl_mem, std::map<Int64, std::vector<std::size_t>>> places;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (std::holds_alternative<Pointer>(arguments[i]) && pointer(i).memory != nullptr)
      places[memory(i).allocation()][pointer(i).offset_bytes].push_back(i);
  }

  BoundPointers bound{std::vector<Handle<cl_mem>>(arguments.size())};
  for (const auto& [allocation, by_offset] : places) {
    bool interleave = false;
    Int64 reached = 0;
    for (const auto& [offset, sharing] : by_offset) {
      interleave = interleave || offset < reached;
      for (const std::size_t place : sharing) reached = std::max(reached, pointer(place).end_bytes);
    }
    for (auto start = by_offset.begin(); start != by_offset.end(); ++start) {
      const auto next = std::next(start);
      const ClMemory& whole = memory(start->second.front());
      const Handle<cl_mem> buffer =
          interleave ? whole.part(0)
                     : whole.part(start->first, next == by_offset.end() ? std::nullopt : std::optional(next->first));
      for (const std::size_t place : start->second) {
        bound.buffers[place] = buffer;
        if (interleave && start->first > 0) bound.shifted.push_back(place);
      }
    }
  }
  std::ranges::sort(bound.shifted);
  return bound;
}

/// Gives the kernel that with_shifted_pointers() describes. Only users' kernels have one.
using ShiftedKernels = std::function<Handle<cl_kernel>(const std::vector<std::size_t>& places)>;

class ClKernel : public Kernel {
 public:
  ClKernel(Queue queue, Handle<cl_kernel> kernel, ShiftedKernels shifted)
      : queue_(std::move(queue)), kernel_(std::move(kernel)), shifted_(std::move(shifted)) {}

  [[nodiscard]] Int64 max_block_threads() const override {
    std::size_t threads = 0;
    check_cl(
        clGetKernelWorkGroupInfo(kernel_.get(), nullptr, CL_KERNEL_WORK_GROUP_SIZE, sizeof threads, &threads, nullptr),
        "clGetKernelWorkGroupInfo");
    return static_cast<Int64>(threads);
  }

  double launch(const LaunchShape& shape, const std::vector<KernelArgument>& arguments) override {
    const BoundPointers bound = bind_pointers(arguments);
    const Handle<cl_kernel> shifted = bound.shifted.empty() ? Handle<cl_kernel>() : shifted_(bound.shifted);
    cl_kernel kernel = shifted ? shifted.get() : kernel_.get();
    const LaunchImages images(queue_.get(), arguments);
    cl_uint index = 0;
    for (; index < arguments.size(); ++index)
      set_argument(kernel, index, arguments[index],
                   bound.buffers[index] ? bound.buffers[index].get() : images.handle_at(index));
    for (const std::size_t place : bound.shifted)
      set_argument(kernel, index++, bytes_of(std::get<Pointer>(arguments[place]).offset_bytes), nullptr);
    Sizes offset{};
    Sizes global{};
    Sizes local{};
    for (int axis = 0; axis < 3; ++axis) {
      offset[axis] = shape.offset[axis];
      local[axis] = shape.block[axis];
      global[axis] = shape.grid[axis] * shape.block[axis];
    }
    cl_event raw = nullptr;
    const cl_int status = clEnqueueNDRangeKernel(queue_.get(), kernel, shape.dimensions, offset.data(), global.data(),
                                                 shape.driver_chooses_block ? nullptr : local.data(), 0, nullptr, &raw);
    if (status == CL_INVALID_WORK_GROUP_SIZE)
      in_field("block", [&] { refuse("the driver refuses {} for this kernel", fmt::join(shape.block, " × ")); });
    check_cl(status, "clEnqueueNDRangeKernel");
    const double milliseconds = milliseconds_of(Handle<cl_event>::adopt(raw));
    images.copy_back();
    return milliseconds;
  }

 private:
  static void set_argument(cl_kernel kernel, cl_uint index, const KernelArgument& argument, void* object) {
    cl_int status = CL_SUCCESS;
    if (const auto* value = std::get_if<Bytes>(&argument)) {
      status = clSetKernelArg(kernel, index, value->size(), value->data());
    } else if (const auto* local = std::get_if<LocalMemory>(&argument)) {
      status = clSetKernelArg(kernel, index, local->size_bytes, nullptr);
    } else {
      status = clSetKernelArg(kernel, index, sizeof(cl_mem), &object);
    }
    check_cl(status, "clSetKernelArg");
  }

  Queue queue_;
  Handle<cl_kernel> kernel_;
  ShiftedKernels shifted_;
};

class ClProgram : public Program {
 public:
  ClProgram(Queue queue, Handle<cl_program> program, ShiftedKernels shifted = {})
      : queue_(std::move(queue)), program_(std::move(program)), shifted_(std::move(shifted)) {}

  [[nodiscard]] std::unique_ptr<Kernel> kernel(const std::string& name, std::string holder,
                                               HandleObserver* observer) const override {
    cl_kernel raw = create_cl("clCreateKernel", clCreateKernel, program_.get(), name.c_str());
    return std::make_unique<ClKernel>(queue_, Handle<cl_kernel>::adopt(raw, std::move(holder), observer), shifted_);
  }

 private:
  Queue queue_;
  Handle<cl_program> program_;
  ShiftedKernels shifted_;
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

  [[nodiscard]] std::unique_ptr<DeviceMemory> allocate(const Footprint& footprint, std::string holder,
                                                       HandleObserver* observer) override {
    auto parent = Handle<cl_mem>::adopt(create_cl("clCreateBuffer", clCreateBuffer, context_.get(), CL_MEM_READ_WRITE,
                                                  footprint.total_bytes(), nullptr));
    auto buffer = Handle<cl_mem>::adopt(sub_buffer(parent.get(), footprint.front_bytes, footprint.size_bytes),
                                        std::move(holder), observer);
    return std::make_unique<ClMemory>(queue_, std::move(parent), std::move(buffer), footprint);
  }

  [[nodiscard]] std::unique_ptr<Program> compile(const ProgramSource& source) override {
    return std::make_unique<ClProgram>(queue_, build(source.main.text, "-w"));
  }

  [[nodiscard]] OwnProgram compile_own(const OwnSource& source) override {
    const Handle<cl_program> program = build_file(source);
    const auto run_probe = [&](const std::string& probe, std::size_t count) {
      std::vector<Int64> answers(count);
      const ByteSpan bytes = std::as_writable_bytes(std::span(answers));
      const std::unique_ptr<DeviceMemory> out = allocate({0, std::ssize(bytes), 0}, {}, nullptr);
      ClProgram(queue_, build_file(source, probe))
          .kernel("bufscope_probe", {}, nullptr)
          ->launch({}, {Pointer{out.get()}});
      out->read(0, bytes);
      return answers;
    };
    const std::string entry = entry_in(program.get(), source.kernel);
    const CompiledKernel compiled{entry, read_cl_signature(program.get(), entry, run_probe), "the OpenCL driver",
                                  log_of(program)};
    return {compiled, std::make_unique<ClProgram>(queue_, program, shifted_kernels(source, compiled))};
  }

 private:
  [[nodiscard]] ShiftedKernels shifted_kernels(const OwnSource& source, const CompiledKernel& compiled) const {
    const auto built = std::make_shared<std::map<std::vector<std::size_t>, Handle<cl_kernel>>>();
    return [=, this](const std::vector<std::size_t>& places) {
      Handle<cl_kernel>& kernel = (*built)[places];
      if (kernel) return kernel;
      try {
        const Handle<cl_program> program = build_file(with_shifted_pointers(source, compiled.signature, places));
        kernel = Handle<cl_kernel>::adopt(
            create_cl("clCreateKernel", clCreateKernel, program.get(), compiled.entry.c_str()));
      } catch (const InputError& error) {
        refuse(
            "the rows of two of its buffers interleave, so OpenCL cannot pass them as sub-buffers, and their offsets "
            "could not be "
            "added in the kernel: {}. Pass NAME.base and NAME.offset, and add them yourself",
            error.what());
      }
      return kernel;
    };
  }

  [[nodiscard]] Handle<cl_program> build_file(const OwnSource& source, const std::string& more_text = {}) const {
    // Drivers look for headers in the working folder before any -I folder.
    const WorkingFolder beside_the_file(source.path.parent_path());
    const PlainOptions options(source);
    return build(source.prepared_text() + more_text, "-cl-kernel-arg-info " + join(options.words(), " "));
  }

  [[nodiscard]] std::string log_of(const Handle<cl_program>& program) const {
    return PlainOptions::readable(cl_text(clGetProgramBuildInfo, program.get(), device_, CL_PROGRAM_BUILD_LOG));
  }

  [[nodiscard]] Handle<cl_program> build(const std::string& source, const std::string& options) const {
    const char* text = source.c_str();
    auto program = Handle<cl_program>::adopt(
        create_cl("clCreateProgramWithSource", clCreateProgramWithSource, context_.get(), 1U, &text, nullptr));
    const cl_int status = clBuildProgram(program.get(), 1, &device_, options.c_str(), nullptr, nullptr);
    if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BUILD_OPTIONS) {
      refuse("{}", log_of(program));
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
