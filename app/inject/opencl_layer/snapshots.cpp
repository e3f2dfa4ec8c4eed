#include "app/inject/opencl_layer/snapshots.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <thread>

namespace bufscope::layer {

namespace {

using namespace std::chrono_literals;
using HostBytes = std::unique_ptr<std::byte, decltype([](std::byte* bytes) { std::free(bytes); })>;

/// The command may be behind something that waits for the very thread that we hold up.
constexpr auto patience = 10s;

const char* danger() {
  const Locked state;
  if (callback_depth > 0) return "the launch was made in a callback, where waiting could deadlock";
  if (state->awaited_user_events > 0) return "a command waits for a user event, so waiting could deadlock";
  return state->stuck_snapshots > 0 ? "an earlier snapshot is still waiting for the device" : nullptr;
}

/// Null if the driver refuses.
cl_event enqueue_read(cl_command_queue queue, const Tracked& object, std::byte* into,
                      std::span<const cl_event> awaited) {
  auto* memory = static_cast<cl_mem>(object.handle);
  const auto size = static_cast<std::size_t>(object.size_bytes);
  const auto count = static_cast<cl_uint>(awaited.size());
  const std::array<std::size_t, 3> origin{};
  const std::array<std::size_t, 3> region = object.details ? object.details->image_region : origin;
  cl_event done = nullptr;
  if (object.host_may_read) {
    if (object.kind == ObjectKind::image) {
      driver.clEnqueueReadImage(queue, memory, CL_FALSE, origin.data(), region.data(), 0, 0, into, count,
                                awaited.data(), &done);
    } else {
      driver.clEnqueueReadBuffer(queue, memory, CL_FALSE, 0, size, into, count, awaited.data(), &done);
    }
    return done;
  }
  cl_mem readable = driver.clCreateBuffer(figure_of<cl_context>(driver.clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT),
                                          CL_MEM_READ_WRITE, size, nullptr, nullptr);
  if (readable == nullptr) return nullptr;
  cl_event copied = nullptr;
  if (object.kind == ObjectKind::image) {
    driver.clEnqueueCopyImageToBuffer(queue, memory, readable, origin.data(), region.data(), 0, count, awaited.data(),
                                      &copied);
  } else {
    driver.clEnqueueCopyBuffer(queue, memory, readable, 0, 0, size, count, awaited.data(), &copied);
  }
  if (copied != nullptr) {
    driver.clEnqueueReadBuffer(queue, readable, CL_FALSE, 0, size, into, 1, &copied, &done);
    driver.clReleaseEvent(copied);
  }
  driver.clReleaseMemObject(readable);
  return done;
}

/// Its status when it has ended, or when our patience has.
cl_int await(cl_event event) {
  const auto start = std::chrono::steady_clock::now();
  while (true) {
    const auto status = figure_of<cl_int>(driver.clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
    const auto waited = std::chrono::steady_clock::now() - start;
    if (status <= CL_COMPLETE || waited > patience) return status;
    std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 8, 5ms));
  }
}

/// The driver may yet write to the memory, so that goes when the event ends.
void abandon(cl_event event, HostBytes memory) {
  ++Locked()->stuck_snapshots;
  driver.clSetEventCallback(
      event, CL_COMPLETE,
      [](cl_event, cl_int, void* bytes) {
        std::free(bytes);
        --Locked()->stuck_snapshots;
      },
      memory.release());
}

/// Why it was not taken, or null.
const char* take_one(const logged::SnapshotTaken& taken, cl_command_queue queue, const Tracked& object,
                     std::span<const cl_event> awaited) {
  const Int64 size = object.size_bytes;
  if (size > Locked()->budget_bytes) return logged::over_budget;
  HostBytes memory(static_cast<std::byte*>(std::malloc(size)));
  if (!memory) return "the host has no memory for it";
  cl_event read = enqueue_read(queue, object, memory.get(), awaited);
  if (read == nullptr) return "the driver refused to read it";
  driver.clFlush(queue);
  const cl_int status = await(read);
  if (status > CL_COMPLETE) abandon(read, std::move(memory));
  driver.clReleaseEvent(read);
  if (status != CL_COMPLETE)
    return status > CL_COMPLETE ? "the device did not get to it within 10 s, which could be a deadlock"
                                : "a command before it failed";

  std::vector<Int32> chunks;
  for (Int64 at = 0; at < size; at += chunk_bytes) {
    const std::span chunk(memory.get() + at, std::min(chunk_bytes, size - at));  // NOLINT(bugprone-use-after-move)
    const Digest digest = digest_of(chunk);
    chunks.push_back(Locked()->log.chunk(chunk, digest));
    if (chunks.back() == 0) return logged::over_budget;
  }
  Locked()->log.write(taken, std::as_bytes(std::span(chunks)));
  return nullptr;
}

}  // namespace

bool wants_snapshots(const std::string& kernel) {
  static const auto* const wanted = [] {
    const char* list = std::getenv(logged::snapshots_variable);
    return new std::string(list == nullptr ? "" : std::string(",") + list + ",");
  }();
  return !wanted->empty() && (*wanted == ",all," || wanted->find("," + kernel + ",") != std::string::npos);
}

bool take_snapshots(Int32 call, bool after, cl_command_queue queue, const std::vector<const Tracked*>& objects,
                    std::span<const cl_event> awaited) {
  for (const Tracked* object : objects) {
    const char* reason = danger();
    if (reason == nullptr) reason = take_one({object->id, call, after ? 1 : 0}, queue, *object, awaited);
    if (reason == nullptr) continue;
    const Locked state;
    state->log.write(logged::Noted{call, state->log.text(reason)});
    return false;
  }
  return true;
}

}  // namespace bufscope::layer
