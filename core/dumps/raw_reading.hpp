#pragma once

#include "core/dumps/dump.hpp"

namespace bufscope {

/// How the files of <bufscope/dump.hpp> start.
inline constexpr std::string_view dump_mark = "BUFSCOPE-DUMP ";

/// Sets the dump's request, geometry, guesses and basis for a raw file. Throws InputError.
void work_out_geometry(Dump& dump, const DumpRequest& asked);

}  // namespace bufscope
