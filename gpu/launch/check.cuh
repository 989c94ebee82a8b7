#pragma once

#include <cuda_runtime.h>

#include "gpu/base/error.h"

namespace resurface::gpu::cuda {

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  const std::string cause = cudaGetErrorString(status);
  // These come from a kernel or its launch, and would come again.
  for (const cudaError_t ours : {cudaErrorIllegalAddress, cudaErrorMisalignedAddress, cudaErrorIllegalInstruction,
                                 cudaErrorInvalidConfiguration, cudaErrorInvalidValue, cudaErrorAssert}) {
    if (status != ours) continue;
    throw Error(Error::Kind::Internal,
                "internal error on the GPU: " + cause + ". Please report it; meanwhile, use --device cpu.");
  }
  const std::string remedy = status == cudaErrorMemoryAllocation ? "Free GPU memory, lower --quality" : "Try again";
  throw Error(Error::Kind::OutOfResource, "the GPU failed: " + cause + ". " + remedy + ", or use --device cpu.");
}

}  // namespace resurface::gpu::cuda
