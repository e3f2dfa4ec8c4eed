// Wraps the calls that make OpenCL objects.
#pragma once

#include "app/inject/opencl_layer/state.hpp"

namespace bufscope::layer {

// Each asks the driver what a new object is, whichever function made it. `object` is not shared yet.

void examine(cl_context context, Tracked& object);
void examine(cl_mem memory, Tracked& object);
void examine(cl_kernel kernel, Tracked& object);
inline void examine(cl_command_queue /*queue*/, Tracked& object) { object.row.kind = ObjectKind::queue; }
void examine(cl_sampler sampler, Tracked& object);
inline void examine(cl_program /*program*/, Tracked& object) { object.row.kind = ObjectKind::program; }
inline void examine(cl_event /*event*/, Tracked& object) { object.row.kind = ObjectKind::event; }

}  // namespace bufscope::layer
