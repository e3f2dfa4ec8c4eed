// The collectives that move and multiply fragments. Op::extra is their MatrixOperation.
#pragma once

#include "core/simulator/executable.hpp"

namespace bufscope::sim {

/// Which of fixed::fragment's sets holds what.
enum FragmentSet { first_operand, second_operand, third_operand, matrix_result };

/// From the order of memory, in which the lanes have loaded it, to a fragment.
void run_unpack(const Op& op, Warp& warp, Lanes lanes);
/// The reverse, for the lanes to store.
void run_pack(const Op& op, Warp& warp, Lanes lanes);
void run_multiply(const Op& op, Warp& warp, Lanes lanes);

}  // namespace bufscope::sim
