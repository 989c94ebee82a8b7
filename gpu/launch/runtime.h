// The CUDA runtime, as the rest of gpu/ uses it. Defined only when kHasCuda.
// Every host thread has its own stream, and all calls here go to it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

struct CUstream_st;

namespace resurface::gpu::cuda {

// The calling thread's stream. Every launch must name it.
CUstream_st* stream();

std::optional<std::string> start();
std::string deviceName();
void synchronizeIfStarted();
void checkLaunch();

void* allocate(size_t bytes);
void release(void* memory) noexcept;
void fill(void* memory, int byte, size_t bytes);
void copy(void* to, const void* from, size_t bytes);

void sort(uint64_t* keys, uint32_t* values, size_t count);
void exclusiveSum(uint32_t* values, size_t count);

}  // namespace resurface::gpu::cuda
