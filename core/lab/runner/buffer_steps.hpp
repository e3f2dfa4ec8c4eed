// The steps that work on buffers without a kernel.
#pragma once

#include "core/lab/runner/ledger.hpp"

namespace bufscope {

/// Records the rectangles. A copy that breaks a rule is left out; any other is checked as a launch is.
void run_copy(const CopyStep& step, const PlannedCopy& planned, Ledger& ledger, CopyStore& store, Journal& journal);

void run_comparison(const CompareStep& step, const Inputs& inputs, Ledger& ledger, const CopyStore& store,
                    Journal& journal);

}  // namespace bufscope
