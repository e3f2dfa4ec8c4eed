#include "app/inject/gpu/call.hpp"

#include <link.h>
#include <unistd.h>

#include <cstdio>

#include "app/inject/gpu/gpu.hpp"
#include "app/inject/gpu/host_faults.hpp"
#include "core/support/process.hpp"

namespace bufscope::gpu {
namespace {

constexpr int lacking_status = 3;

Gpu* start() {
  const std::string folder = environment(logged::check_variable);
  logged::Shared* shared = folder.empty() ? nullptr : layer::map_shared(folder);
  if (shared == nullptr) {
    std::fputs("This is bufscope's simulator. Run the program with: bufscope-cli check -- PROGRAM\n", stderr);
    end_program(lacking_status);
  }
  watch_host_faults();
  return new Gpu(folder, *shared);
}

}  // namespace

Gpu& Gpu::get() {
  static Gpu* const gpu = start();
  return *gpu;
}

void Gpu::reset() {
  hazards.wait_for_all(streams);
  hazards.forget_all();
  modules.unload_all();
  memories.release_all();
  sticky_error = CudaStatus::success;
}

void end_program(int status) {
  std::fflush(nullptr);
  ::_exit(status);
}

void lack(const std::string& what) {
  Gpu& gpu = Gpu::get();
  const std::scoped_lock lock(gpu.mutex);
  gpu.recorder.log.write(logged::Lacked{gpu.recorder.log.text(what)});
  end_program(lacking_status);
}

void lack_for_nvidias_code(const std::string& what) {
  const char* framework = nullptr;
  const auto look_at = [](dl_phdr_info* library, std::size_t /*size*/, void* result) {
    const std::string_view path = library->dlpi_name;
    if (path.find("/cupy_backends/") != std::string_view::npos) *static_cast<const char**>(result) = "CuPy";
    if (path.find("/libtorch_cuda") != std::string_view::npos) *static_cast<const char**>(result) = "PyTorch";
    return 0;
  };
  ::dl_iterate_phdr(look_at, &framework);
  if (framework == nullptr) lack(what);
  lack(
      fmt::format("{} carries NVIDIA's own runtime and machine code, which only NVIDIA's driver can run. Scripts on "
                  "Numba, cuda.core, "
                  "PyCUDA or PyOpenCL can be checked, and a kernel's .cu file runs by itself in the lab",
                  framework));
}

void lack_function(const char* name) {
  Call call(name);
  call.step();
  lack(fmt::format("the simulator does not have {}", name));
}

CudaStatus sticky_error(const Call& call) { return call.gpu.sticky_error; }

Call::Call(const char* function, Int32 stack)
    : gpu(Gpu::get()),
      script_(stack == 0 ? layer::script_frames() : std::vector<layer::ScriptFrame>()),
      lock_(gpu.mutex),
      function_(function),
      stack_(stack) {}

Call::~Call() { gpu.hazards.guard_host(gpu.streams); }

Int32 Call::stack() {
  if (stack_ == 0) stack_ = gpu.recorder.log.stack(gpu.recorder.stack_above(this), script_);
  return stack_;
}

Int32 Call::step(Action action, ObjectId object) {
  if (step_ == 0) step_ = gpu.recorder.log.call(action, function_, object, stack());
  return step_;
}

void Call::refuse_misuse(ObjectId object, CudaStatus status, Action action) {
  gpu.recorder.log.write(logged::Misused{step(action, object), object});
  throw Refusal{status};
}

void Call::run_unlocked(const std::function<void()>& callback) {
  lock_.unlock();
  callback();
  lock_.lock();
}

CudaStatus Call::fail() {
  layer::Log& log = gpu.recorder.log;
  try {
    throw;
  } catch (const Refusal& refusal) {
    log.write(logged::Failed{step(), cuda_statuses + static_cast<Int32>(refusal.status)});
    log.write(logged::Noted{step(), log.text(refusal.rule)});
    return refusal.status;
  } catch (const std::exception& error) {
    step();
    lack(error.what());
  }
}

}  // namespace bufscope::gpu
