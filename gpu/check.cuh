#pragma once

#include <cuda_runtime.h>

#include "gpu/error.h"

namespace resurface::gpu::cuda {

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  const std::string remedy = status == cudaErrorMemoryAllocation ? "Free GPU memory, lower --quality" : "Try again";
  throw Error(Error::Kind::OutOfResource,
              std::string("the GPU failed: ") + cudaGetErrorString(status) + ". " + remedy + ", or use --device cpu.");
}

}  // namespace resurface::gpu::cuda
