// Wraps the calls that make OpenCL objects.
#pragma once

#include "app/inject/opencl_layer/state.hpp"

namespace bufscope::layer {

// Each asks the driver what a new object is, whichever function made it. `object` is not shared yet.

void examine(cl_context context, NewObject& object);
void examine(cl_command_queue queue, NewObject& object);
void examine(cl_mem memory, NewObject& object);
void examine(cl_sampler sampler, NewObject& object);
void examine(cl_program program, NewObject& object);
void examine(cl_kernel kernel, NewObject& object);
inline void examine(cl_event /*event*/, NewObject& object) { object.kind = ObjectKind::event; }

}  // namespace bufscope::layer
