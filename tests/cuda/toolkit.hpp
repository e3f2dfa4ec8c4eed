#pragma once

#include <gtest/gtest.h>

#include "core/support/process.hpp"

namespace bufscope::test {

/// Where the build found the CUDA Toolkit's programs; empty without it.
inline const Path toolkit_programs = BUFSCOPE_CUDA_BIN;
/// The stand-in driver library, which needs the Toolkit's cuda.h to build.
inline const Path stand_in_driver = BUFSCOPE_STAND_IN;

/// Its tests skip without the CUDA Toolkit, unless BUFSCOPE_REQUIRE_CUDA is set: then they fail.
class NeedsToolkit : public testing::Test {
 protected:
  void SetUp() override {
    if (!toolkit_programs.empty()) return;
    ASSERT_EQ(environment("BUFSCOPE_REQUIRE_CUDA"), "") << "the build found no CUDA Toolkit";
    GTEST_SKIP() << "the build found no CUDA Toolkit";
  }
};

}  // namespace bufscope::test
