// The one file that is compiled for each major version of CUDA.
#include "app/inject/cuda/runtime_api/runtime.hpp"

const int bufscope::gpu::cuda_major = BUFSCOPE_CUDA_MAJOR;
