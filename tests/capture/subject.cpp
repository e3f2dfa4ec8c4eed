// subject MODE [NUMBER]: an OpenCL program to capture. Each mode has one planted fault, or one hazard for the layer.
// Tests find lines by the comments that end in an exclamation mark.
#include <CL/cl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <map>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr int width = 100;
constexpr int height = 60;
constexpr int pitch = 512;
constexpr size_t picture_bytes = size_t{pitch} * height;
using Three = std::array<size_t, 3>;

const char* source = R"(
kernel void scale(global const uchar* src, int src_step, global uchar* dst, int dst_step, int rows, int cols, float by) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < cols && y < rows) ((global T*)(dst + y * dst_step))[x] = by * ((global const T*)(src + y * src_step))[x];
}
kernel void bump(global float* data, local float* room, float2 pair) { data[get_global_id(0)] += pair.y; }
kernel void wild(global float* data, ulong far) { data[far] = 1; }
kernel void resample(read_only image3d_t volume, sampler_t sampler, global int* out) {
  out[get_global_id(0)] = read_imagef(volume, sampler, (float4)(get_global_id(0) / 4.0f - 0.6f, 0.5f, 0.7f, 0)).x * 255 + 0.5f;
}
kernel void paint(write_only image2d_t image) {
  write_imageui(image, (int2)(get_global_id(0), get_global_id(1)), (uint4)(get_global_id(0), get_global_id(1), 7, 9));
})";

cl_device_id device;
cl_context context;
cl_command_queue queue;
cl_program program;
int number = 0;

void must(cl_int status) {
  if (status == CL_SUCCESS) return;
  std::printf("unexpected status %d\n", status);
  std::exit(99);
}

template <class... Values>
cl_kernel kernel_with(const char* name, Values... values) {
  cl_kernel kernel = clCreateKernel(program, name, nullptr);
  cl_uint index = 0;
  [[maybe_unused]] const auto set = [&]<class Value>(const Value& value) {
    const size_t size = sizeof(Value);  // NOLINT(bugprone-sizeof-expression)
    must(std::is_null_pointer_v<Value> ? clSetKernelArg(kernel, index++, 64, nullptr)
                                       : clSetKernelArg(kernel, index++, size, &value));
  };
  (set(values), ...);
  return kernel;
}

cl_mem picture(cl_mem_flags flags = 0) {
  std::vector<float> values(picture_bytes / sizeof(float));
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x)
      values[y * pitch / 4 + x] = static_cast<float>(50 + 40 * std::sin(x / 9.0 + y / 23.0) + x / 4.0);
  }
  return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR | flags, picture_bytes, values.data(), nullptr);  // picture!
}

cl_kernel bump_kernel(cl_mem data) { return kernel_with("bump", data, nullptr, cl_float2{{0, 1}}); }

cl_int launch(cl_command_queue on, cl_kernel kernel, cl_event after = nullptr, cl_event* done = nullptr) {
  const size_t size = 64;
  const cl_uint waits = after != nullptr ? 1 : 0;
  const cl_event* list = after != nullptr ? &after : nullptr;
  return clEnqueueNDRangeKernel(on, kernel, 1, nullptr, &size, nullptr, waits, list, done);  // launch!
}

void print_sum(cl_mem buffer) {
  std::vector<float> values(picture_bytes / sizeof(float));
  must(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, picture_bytes, values.data(), 0, nullptr, nullptr));
  std::printf("sum %.3f\n", std::accumulate(values.begin(), values.end(), 0.0));
}

/// Gives `work` a kernel on a picture, and prints what became of that.
template <class Work>
void on_a_picture(Work work, cl_mem_flags flags = 0) {
  cl_mem data = picture(flags);
  cl_kernel kernel = bump_kernel(data);
  work(kernel);
  must(clFinish(queue));
  if (flags == 0) print_sum(data);
  clReleaseKernel(kernel);
  clReleaseMemObject(data);
}

void clean() {
  cl_mem src = picture();
  cl_mem dst = picture();
  cl_kernel kernel = kernel_with("scale", src, pitch, dst, pitch, height, width, 0.1F);
  const Three global{112, 64};
  const Three block{16, 8};
  for (int i = 0; i < 3; ++i)
    must(clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, global.data(), block.data(), 0, nullptr, nullptr));
  void* mapped = clEnqueueMapBuffer(queue, dst, CL_TRUE, CL_MAP_READ, 512, 1024, 0, nullptr, nullptr, nullptr);
  must(clEnqueueUnmapMemObject(queue, dst, mapped, 0, nullptr, nullptr));
  print_sum(dst);
  clReleaseSampler(clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, nullptr));
  clReleaseKernel(kernel);
  clReleaseMemObject(src);
  clReleaseMemObject(dst);
}

void leak_events() {
  on_a_picture([](cl_kernel kernel) {
    for (int i = 0; i < number; ++i) {
      cl_event done = nullptr;
      must(launch(queue, kernel, nullptr, &done));
    }
  });
}

void borrow(cl_mem buffer) {
  clRetainMemObject(buffer);
  clReleaseMemObject(buffer);
}

void keep(cl_mem buffer) {
  clRetainMemObject(buffer);  // unmatched!
}

void unmatched_retain() {
  cl_mem buffer = picture();
  for (int i = 0; i < number; ++i) {
    keep(buffer);
    borrow(buffer);
  }
  clReleaseMemObject(buffer);
}

void leak_sub_buffer() {
  cl_mem whole = picture();
  const cl_buffer_region region{1024, 2048};
  clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr);  // sub-buffer!
  clReleaseMemObject(whole);
}

/// Twenty buffers at any time, however long it runs.
void ring() {
  std::array<cl_mem, 20> buffers{};
  for (int i = 0; i < 200; ++i) {
    if (buffers[i % 20] != nullptr) clReleaseMemObject(buffers[i % 20]);
    buffers[i % 20] = picture();
  }
}

/// The driver gives the same handles again and again.
void churn() {
  for (int i = 0; i < number; ++i) {
    cl_event event = clCreateUserEvent(context, nullptr);
    clRetainEvent(event);
    clSetUserEventStatus(event, CL_COMPLETE);
    clReleaseEvent(event);
    clReleaseEvent(event);
  }
}

void launches() {
  on_a_picture([](cl_kernel kernel) {
    for (int i = 0; i < number; ++i) must(launch(queue, kernel));
  });
}

void double_release() {
  cl_mem buffer = picture();
  clReleaseMemObject(buffer);  // first release!
  clReleaseMemObject(buffer);  // second release!
  std::abort();
}

void stale_argument() {
  cl_mem buffer = picture();
  cl_kernel kernel = bump_kernel(buffer);
  clReleaseMemObject(buffer);  // early release!
  launch(queue, kernel);
  std::abort();
}

void stale_event() {
  cl_event event = clCreateUserEvent(context, nullptr);
  clSetUserEventStatus(event, CL_COMPLETE);
  clReleaseEvent(event);                                   // last release!
  clEnqueueMarkerWithWaitList(queue, 1, &event, nullptr);  // stale wait!
  std::abort();
}

void bad_calls() {
  cl_mem from = picture();
  cl_mem to = picture();
  const auto copy = [&](Three origin, Three region, size_t to_pitch) {
    std::printf("%d\n", clEnqueueCopyBufferRect(queue, from, to, Three{}.data(), origin.data(), region.data(), pitch, 0,
                                                to_pitch, 0, 0, nullptr, nullptr));
  };
  copy({}, {400, height, 1}, pitch);
  copy({}, {400, height, 1}, width);
  copy({64, 20, 0}, {400, 50, 1}, pitch);
  copy({}, {400, height, 0}, pitch);
  copy({static_cast<size_t>(-4), 0, 0}, {400, height, 1}, pitch);
  cl_int status = 0;
  const cl_buffer_region misaligned{100, 64};
  clCreateSubBuffer(from, 0, CL_BUFFER_CREATE_TYPE_REGION, &misaligned, &status);
  const cl_buffer_region too_long{1024, picture_bytes};
  clCreateSubBuffer(from, 0, CL_BUFFER_CREATE_TYPE_REGION, &too_long, nullptr);
  for (int i = 0; i < 3; ++i) clCreateKernel(program, "missing", nullptr);
  std::printf("%d\n", status);
  must(clFinish(queue));
  clReleaseMemObject(from);
  clReleaseMemObject(to);
}

void bad_kernels() {
  const char* typo = "kernel void k(global int* a) { a[0] = nope; }";
  cl_program broken = clCreateProgramWithSource(context, 1, &typo, nullptr, nullptr);
  clBuildProgram(broken, 0, nullptr, nullptr, nullptr, nullptr);
  clReleaseProgram(broken);
  cl_kernel kernel = kernel_with("wild");
  clSetKernelArg(kernel, 1, sizeof number, &number);
  launch(queue, kernel);
  clReleaseKernel(kernel);
}

void images() {
  const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 33, 20};
  cl_mem image = clCreateImage(context, 0, &format, &shape, nullptr, nullptr);
  cl_kernel kernel = kernel_with("paint", image);
  must(clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, Three{33, 20}.data(), nullptr, 0, nullptr, nullptr));
  must(clFinish(queue));
  clReleaseKernel(kernel);
  clReleaseMemObject(image);
}

void sampled() {
  std::array<unsigned char, 96> texels{};
  std::iota(texels.begin(), texels.end(), 0);
  const cl_image_format format{CL_BGRA, CL_UNORM_INT8};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE3D, 4, 3, 2};
  cl_mem image = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &shape, texels.data(), nullptr);
  cl_mem out = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 40, texels.data(), nullptr);
  cl_sampler sampler = clCreateSampler(context, CL_TRUE, CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_NEAREST, nullptr);
  cl_kernel kernel = kernel_with("resample", image, sampler, out);
  must(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, Three{10}.data(), nullptr, 0, nullptr, nullptr));
  must(clFinish(queue));
  clReleaseKernel(kernel);
  clReleaseSampler(sampler);
  clReleaseMemObject(out);
  clReleaseMemObject(image);
}

void threads() {
  std::vector<std::jthread> all(4);
  for (std::jthread& thread : all) {
    thread = std::jthread([] {
      cl_mem data = picture();
      cl_kernel kernel = bump_kernel(data);
      for (int i = 0; i < 50; ++i) {
        cl_event done = nullptr;
        must(launch(queue, kernel, nullptr, &done));
        must(clWaitForEvents(1, &done));
        clReleaseEvent(done);
      }
      print_sum(data);
      clReleaseKernel(kernel);
      clReleaseMemObject(data);
    });
  }
}

void out_of_order() {
  on_a_picture([](cl_kernel kernel) {
    const std::array<cl_queue_properties, 3> properties{CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE};
    cl_command_queue loose = clCreateCommandQueueWithProperties(context, device, properties.data(), nullptr);
    std::array<cl_event, 21> chain{};
    for (int i = 1; i < 21; ++i) must(launch(loose, kernel, chain[i - 1], &chain[i]));
    must(clFinish(loose));
    for (int i = 1; i < 21; ++i) clReleaseEvent(chain[i]);
    clReleaseCommandQueue(loose);
  });
}

void user_event() {
  on_a_picture([](cl_kernel kernel) {
    cl_event gate = clCreateUserEvent(context, nullptr);
    must(launch(queue, kernel, gate));
    must(launch(queue, kernel));
    must(clSetUserEventStatus(gate, CL_COMPLETE));
    must(launch(queue, kernel));
    clReleaseEvent(gate);
  });
}

/// The callback uses its event after the program's last release, which is legal, and launches a kernel.
void callback() {
  on_a_picture([](cl_kernel kernel) {
    static std::promise<void> called;
    cl_event gate = clCreateUserEvent(context, nullptr);
    cl_event done = nullptr;
    must(launch(queue, kernel, gate, &done));
    must(clSetEventCallback(
        done, CL_COMPLETE,
        [](cl_event event, cl_int, void* again) {
          cl_command_queue own = nullptr;
          must(clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(void*), &own, nullptr));
          must(launch(own, static_cast<cl_kernel>(again)));
          called.set_value();
        },
        kernel));
    clReleaseEvent(done);
    must(clSetUserEventStatus(gate, CL_COMPLETE));
    called.get_future().wait();
    clReleaseEvent(gate);
  });
}

/// A program that the kernel keeps alive may be asked for, retained and released again.
void revive() {
  on_a_picture([](cl_kernel kernel) {
    clReleaseProgram(program);
    must(clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(void*), &program, nullptr));
    must(clRetainProgram(program));
  });
}

void from_binary() {
  size_t size = 0;
  must(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr));
  std::vector<unsigned char> binary(size);
  const unsigned char* start = binary.data();
  must(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start, &start, nullptr));
  clReleaseProgram(program);
  program = clCreateProgramWithBinary(context, 1, &device, &size, &start, nullptr, nullptr);
  must(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
  clean();
}

/// The same program object, built again for whole numbers.
void rebuilt() {
  clean();
  must(clBuildProgram(program, 0, nullptr, "-D T=int", nullptr, nullptr));
  clean();
}

/// Prints what the layer's additions could change.
void queries() {
  cl_command_queue bare = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
  for (cl_command_queue one : {queue, bare}) {
    cl_command_queue_properties flags = 99;
    size_t size = 99;
    must(clGetCommandQueueInfo(one, CL_QUEUE_PROPERTIES, sizeof flags, &flags, nullptr));
    must(clGetCommandQueueInfo(one, CL_QUEUE_PROPERTIES_ARRAY, 0, nullptr, &size));
    std::printf("flags %zu, list of %zu B\n", static_cast<size_t>(flags), size);
  }
  clReleaseCommandQueue(bare);
  std::array<char, 200> options{};
  must(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, options.size(), options.data(), nullptr));
  std::printf("options %s\n", options.data());
  on_a_picture([](cl_kernel kernel) {
    cl_event done = nullptr;
    must(launch(queue, kernel, nullptr, &done));
    must(clWaitForEvents(1, &done));
    cl_ulong time = 0;
    std::printf("profiling %d\n", clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr));
    clReleaseEvent(done);
  });
}

void wild_kernel() {
  must(launch(queue, kernel_with("wild", picture(), cl_ulong{1} << 44U)));
  clFinish(queue);
}

void fork_a_leaker() {
  clean();
  std::fflush(stdout);
  if (fork() == 0) {
    picture();
    _exit(0);
  }
  wait(nullptr);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> modes{
      {"clean", clean},
      {"leak-events", leak_events},
      {"unmatched-retain", unmatched_retain},
      {"leak-sub-buffer", leak_sub_buffer},
      {"ring", ring},
      {"churn", churn},
      {"launches", launches},
      {"double-release", double_release},
      {"stale-argument", stale_argument},
      {"stale-event", stale_event},
      {"bad-calls", bad_calls},
      {"bad-kernels", bad_kernels},
      {"early-leak",
       [] {
         leak_events();
         number = 2000;
         launches();
       }},
      {"images", images},
      {"sampled", sampled},
      {"threads", threads},
      {"out-of-order", out_of_order},
      {"user-event", user_event},
      {"callback", callback},
      {"revive", revive},
      {"from-binary", from_binary},
      {"rebuilt", rebuilt},
      {"queries", queries},
      {"wild-kernel", wild_kernel},
      {"fork", fork_a_leaker},
      {"pool",
       [] {
         for (int i = 0; i < 20; ++i) picture();
         number = 400;
         launches();
       }},
      {"no-access", [] { on_a_picture([](cl_kernel kernel) { must(launch(queue, kernel)); }, CL_MEM_HOST_NO_ACCESS); }},
      {"killed",
       [] {
         leak_events();
         std::raise(SIGKILL);
       }},
      {"stop-parent",
       [] {
         clean();
         kill(getppid(), SIGTERM);
         pause();
       }},
      {"exit", [] {
         clean();
         std::exit(number);
       }}};
  if (argc < 2 || !modes.contains(argv[1])) return 98;
  number = argc > 2 ? std::atoi(argv[2]) : 0;
  cl_platform_id platform = nullptr;
  must(clGetPlatformIDs(1, &platform, nullptr));
  must(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  queue = clCreateCommandQueue(context, device, 0, nullptr);
  program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  must(clBuildProgram(program, 0, nullptr, "-D T=float -cl-mad-enable -w", nullptr, nullptr));
  modes.at(argv[1])();
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}
