#include <algorithm>
#include <atomic>
#include <cstring>
#include <limits>

#include "gpu/launch/check.cuh"
#include "gpu/launch/runtime.h"
#include "gpu/launch/thread_lease.h"
#include "gpu/memory/gpu_budget.h"

namespace resurface::gpu::cuda {
namespace {

std::atomic<bool> started{false};

// The driver stages copies of pageable memory under one lock, so each thread stages its own through pinned memory.
constexpr size_t kStagingBytes = size_t{1} << 20;

// Null if no more memory can be pinned.
void* createStaging() {
  void* memory = nullptr;
  if (cudaMallocHost(&memory, kStagingBytes) != cudaSuccess) cudaGetLastError();
  return memory;
}

bool isOnHost(const void* memory) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, memory));
  return attributes.type == cudaMemoryTypeUnregistered;
}

// Fails on a GPU that this build has no code for.
__global__ void probe() {}

// A failure is reported by the next check of a launch.
cudaStream_t createStream() {
  cudaStream_t created = nullptr;
  cudaStreamCreate(&created);
  return created;
}

}  // namespace

// Not the per-thread default stream, which the driver destroys as its thread ends. That is the likely cause of a rare
// deadlock in the driver, between threads that end and threads that copy or free.
cudaStream_t stream() { return ThreadLease<cudaStream_t, createStream>::get(); }

std::optional<std::string> start() {
  cudaMemPool_t pool = nullptr;
  cudaError_t status = cudaDeviceGetDefaultMemPool(&pool, 0);
  if (status == cudaSuccess) {
    probe<<<1, 1, 0, stream()>>>();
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

size_t freeBytes() {
  size_t free = 0;
  size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return free;
}

size_t deviceCount() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

void synchronizeIfStarted() {
  if (started) check(cudaStreamSynchronize(stream()));
}

void checkLaunch() { check(cudaGetLastError()); }

void* allocate(size_t bytes) {
  void* memory = nullptr;
  check(cudaMallocAsync(&memory, bytes, stream()));
  return memory;
}

void release(void* memory) noexcept { cudaFreeAsync(memory, stream()); }

void fill(void* memory, int byte, size_t bytes) { check(cudaMemsetAsync(memory, byte, bytes, stream())); }

void copy(void* to, const void* from, size_t bytes) {
  const auto copyNow = [](void* target, const void* source, size_t count) {
    check(cudaMemcpyAsync(target, source, count, cudaMemcpyDefault, stream()));
    check(cudaStreamSynchronize(stream()));
  };
  const bool isDownload = isOnHost(to);
  void* staging = isDownload != isOnHost(from) ? ThreadLease<void*, createStaging>::get() : nullptr;
  if (staging == nullptr) return copyNow(to, from, bytes);
  for (size_t done = 0; done < bytes; done += kStagingBytes) {
    const size_t count = std::min(kStagingBytes, bytes - done);
    void* target = static_cast<char*>(to) + done;
    const void* source = static_cast<const char*>(from) + done;
    if (isDownload) {
      copyNow(staging, source, count);
      std::memcpy(target, staging, count);
    } else {
      copyNow(target, std::memcpy(staging, source, count), count);
    }
  }
}

}  // namespace resurface::gpu::cuda
