#include "core/compilers/clang.hpp"
#include "core/support/process.hpp"
#include "tests/simulator/harness.hpp"

namespace bufscope::test {
namespace {

class CompilerCache : public testing::Test {
 protected:
  CompilerCache() { ::setenv("XDG_CACHE_HOME", scratch.path().c_str(), 1); }
  ~CompilerCache() override { ::setenv("XDG_CACHE_HOME", before_.c_str(), 1); }

  [[nodiscard]] std::vector<Path> files() const {
    std::error_code absent;
    return {std::filesystem::directory_iterator(scratch / "bufscope/compiled", absent), {}};
  }

  Scratch scratch;

 private:
  std::string before_ = environment("XDG_CACHE_HOME");
};

TEST_F(CompilerCache, ServesTheSameSourceAndSurvivesDamage) {
  const std::string source = "kernel void k(global int* a) { *a = 12345; }";
  const std::string first = sim::opencl_to_ptx(source);
  ASSERT_EQ(files().size(), 1U);
  const auto written = last_write_time(files().front());
  EXPECT_EQ(sim::opencl_to_ptx(source), first);
  EXPECT_EQ(last_write_time(files().front()), written);
  save_text(files().front(), "damaged");
  EXPECT_THAT(sim::opencl_to_ptx(source), says("12345"));
  EXPECT_THAT(sim::opencl_to_ptx("kernel void k(global int* a) { *a = 54321; }"), says("54321"));
}

TEST_F(CompilerCache, KeepsNothingThatDependsOnAHeader) {
  for (const char* value : {"12345", "54321"}) {
    const Path header = scratch.write("h.h", value);
    EXPECT_THAT(sim::opencl_to_ptx(
                    fmt::format("kernel void k(global int* a) {{ *a =\n#inc\\\nlude \"{}\"\n; }}", header.string())),
                says(value));
  }
  EXPECT_TRUE(files().empty());
}

}  // namespace
}  // namespace bufscope::test
