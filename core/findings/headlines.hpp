// A finding in one sentence, and the source lines that it is about.
#pragma once

#include "core/recording/recording.hpp"

namespace bufscope {

/// "row padding", unless the buffer has padding between its slices.
[[nodiscard]] std::string_view padding_name(const std::optional<Layout>& layout);

/// "fill wrote 2576 B into the row padding of d_image, 50 times."
[[nodiscard]] std::string headline_of(const Recording& recording, const Finding& finding);

/// A few words for beside a source line: "wrote into the row padding of d_image".
[[nodiscard]] std::string remark_on(const Recording& recording, const Finding& finding);

struct CitedLine {
  SourceLine at;
  std::string role;  ///< Such as "launched here".
  std::optional<ThreadId> by;
};

/// The kernel's lines first, then the host's.
[[nodiscard]] std::vector<CitedLine> lines_of(const Recording& recording, const Finding& finding);

}  // namespace bufscope
