#include <bufscope/cl_handle.hpp>

#include "core/device/opencl/cl_calls.hpp"
#include "tests/support/expect.hpp"

namespace bufscope {
namespace {

static_assert(Counted<cl_mem> && Counted<cl_program> && Counted<cl_kernel> && Counted<cl_command_queue> &&
              Counted<cl_context> && Counted<cl_event>);
static_assert(!Counted<cl_sampler> && !Counted<int*> && !Counted<int>);
static_assert(std::is_nothrow_move_constructible_v<Handle<cl_mem>> && std::is_nothrow_destructible_v<Handle<cl_mem>>);

struct Thing : HostCounted {
  explicit Thing(bool& flag) : destroyed(flag) {}
  ~Thing() override { destroyed = true; }
  bool& destroyed;
};

struct Log : HandleObserver {
  void changed(const HandleChange& change) noexcept override {
    lines.push_back(fmt::format("{} {} {}", "=+-"[static_cast<int>(change.kind)], change.holder, change.count));
  }
  std::vector<std::string> lines;
};

TEST(Handle, ReportsEachChangeWithItsHolder) {
  bool destroyed = false;
  Log log;
  {
    auto first = Handle<Thing*>::adopt(new Thing(destroyed), "a", &log);
    const auto second = first.share("b");
    const auto moved = std::move(first);
    EXPECT_FALSE(destroyed);
  }
  EXPECT_TRUE(destroyed);
  EXPECT_THAT(log.lines, testing::ElementsAre("= a 1", "+ b 2", "- a 1", "- b 0"));
}

TEST(Handle, SurvivesSelfAssignmentAndEmptiness) {
  bool destroyed = false;
  auto handle = Handle<Thing*>::adopt(new Thing(destroyed));
  Handle<Thing*>& same = handle;
  handle = same;
  handle = std::move(same);
  EXPECT_EQ(handle.count(), 1U);
  const Handle<Thing*> empty;
  EXPECT_FALSE(empty.share("nobody"));
  handle = empty;
  EXPECT_TRUE(destroyed);
  EXPECT_EQ(handle.count(), 0U);
}

TEST(Handle, CountsWithTheOpenClDriver) {
  cl_device_id device = all_cl_devices().front();
  const auto context =
      Handle<cl_context>::adopt(create_cl("context", clCreateContext, nullptr, 1U, &device, nullptr, nullptr));
  auto memory =
      Handle<cl_mem>::adopt(create_cl("buffer", clCreateBuffer, context.get(), CL_MEM_READ_WRITE, 64U, nullptr));
  EXPECT_EQ(memory.count(), 1U);
  const auto retained = Handle<cl_mem>::retain(memory.get());
  EXPECT_EQ(retained, memory);
  EXPECT_EQ(Handle<cl_mem>(retained).count(), 3U);
  memory.reset();
  EXPECT_EQ(retained.count(), 1U);
}

}  // namespace
}  // namespace bufscope
