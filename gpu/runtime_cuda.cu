#include <atomic>
#include <limits>

#include "gpu/check.cuh"
#include "gpu/runtime.h"

namespace resurface::gpu::cuda {
namespace {

std::atomic<bool> started{false};

// Fails on a GPU that this build has no code for.
__global__ void probe() {}

}  // namespace

std::optional<std::string> start() {
  cudaMemPool_t pool = nullptr;
  cudaError_t status = cudaDeviceGetDefaultMemPool(&pool, 0);
  if (status == cudaSuccess) {
    probe<<<1, 1>>>();
    status = cudaGetLastError();
  }
  if (status == cudaErrorInsufficientDriver) return "the NVIDIA driver is missing, or older than this build's CUDA";
  if (status != cudaSuccess) return cudaGetErrorString(status);
  // Freed memory stays in the pool, so later allocations do not go to the driver.
  uint64_t keepAll = std::numeric_limits<uint64_t>::max();
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keepAll));
  started = true;
  return std::nullopt;
}

std::string deviceName() {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, 0));
  return properties.name;
}

void synchronizeIfStarted() {
  if (started) check(cudaStreamSynchronize(cudaStreamPerThread));
}

void checkLaunch() { check(cudaGetLastError()); }

void* allocate(size_t bytes) {
  void* memory = nullptr;
  check(cudaMallocAsync(&memory, bytes, cudaStreamPerThread));
  return memory;
}

void release(void* memory) noexcept { cudaFreeAsync(memory, cudaStreamPerThread); }

void fill(void* memory, int byte, size_t bytes) { check(cudaMemsetAsync(memory, byte, bytes, cudaStreamPerThread)); }

void copy(void* to, const void* from, size_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cudaStreamPerThread));
  check(cudaStreamSynchronize(cudaStreamPerThread));
}

}  // namespace resurface::gpu::cuda
