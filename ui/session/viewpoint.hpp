// The part of the selection that a document keeps while it is put aside.
#pragma once

#include <optional>
#include <string>

#include "core/geometry/layout.hpp"
#include "core/recording/trace.hpp"
#include "core/support/error.hpp"

namespace bufscope::ui {

/// Selection's functions of the same names say what the members mean.
struct Viewpoint {
  StepNumber step = 0;
  std::string buffer;
  std::uint64_t inner = 0;
  int finding = -1;
  std::optional<Index<2>> cell;
  std::optional<ThreadId> thread;
};

}  // namespace bufscope::ui
