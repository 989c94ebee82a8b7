// Runs a kernel, a struct of plain fields with a call operator, once per item on either device.
// Its CUDA driver is one RS_CUDA_* line in a .cu file (launch_cuda.cuh); a lane kernel also needs
// RS_SIMD_KERNEL in a file compiled per instruction set (launch_simd.h).
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>

#include "gpu/base/portable.h"
#include "gpu/launch/device.h"

// function<Set, ...> for the instruction set in use.
#ifdef __aarch64__
#define RS_FOR_THIS_PROCESSOR(function, ...) (&function<InstructionSet::Baseline __VA_OPT__(, ) __VA_ARGS__>)
#else
#define RS_FOR_THIS_PROCESSOR(function, ...)                                 \
  std::array{&function<InstructionSet::Baseline __VA_OPT__(, ) __VA_ARGS__>, \
             &function<InstructionSet::Avx2 __VA_OPT__(, ) __VA_ARGS__>,     \
             &function<InstructionSet::Avx512 __VA_OPT__(, ) __VA_ARGS__>}   \
      .at(static_cast<size_t>(gpu::instructionSet()))
#endif

namespace resurface::gpu {
namespace detail {

// 1 within a task.
int threadsAvailable();

// Shares [0, count) among the OpenMP threads, in ranges of `grain`.
void forEachRange(size_t count, size_t grain, const std::function<void(size_t, size_t)>& work);

template <class Kernel>
void launchItems(size_t count, const Kernel& kernel);
template <class Kernel>
void launchPixels(int width, int height, const Kernel& kernel);
template <class Kernel>
void launchLanes(int width, int height, const Kernel& kernel);
template <InstructionSet Set, class Kernel>
void runLanes(int firstX, int endX, int y, const Kernel& kernel);

#ifdef __aarch64__
template <class Loop>
void runLoop(const Loop& loop) {
  loop();
}
#else
// The loop is compiled a second time for AVX2, where rounding and bit counts are single instructions.
template <class Loop>
__attribute__((target("avx2,fma"), flatten)) void runWithAvx2(const Loop& loop) {
  const Loop local = loop;  // a copy cannot alias the kernel's stores
  local();
}

template <class Loop>
void runLoop(const Loop& loop) {
  if (instructionSet() == InstructionSet::Baseline) return loop();
  runWithAvx2(loop);
}
#endif

inline constexpr size_t kItemsPerRange = 1024;

}  // namespace detail

// kernel(i) for i in [0, count).
template <class Kernel>
void forEach(Device device, size_t count, const Kernel& kernel) {
  if constexpr (kHasCuda) {
    if (device == Device::Cuda) return detail::launchItems(count, kernel);
  }
  detail::forEachRange(count, detail::kItemsPerRange, [&](size_t begin, size_t end) {
    detail::runLoop([begin, end, kernel] {
      for (size_t i = begin; i < end; ++i) kernel(static_cast<uint32_t>(i));
    });
  });
}

// kernel(x, y) for every pixel.
template <class Kernel>
void forEachPixel(Device device, int width, int height, const Kernel& kernel) {
  if constexpr (kHasCuda) {
    if (device == Device::Cuda) return detail::launchPixels(width, height, kernel);
  }
  detail::forEachRange(height, 8, [&](size_t begin, size_t end) {
    detail::runLoop([begin, end, width, kernel] {
      for (size_t y = begin; y < end; ++y) {
        for (int x = 0; x < width; ++x) kernel(x, static_cast<int>(y));
      }
    });
  });
}

// How a CPU thread takes its pixels: `rows` at a time, in strips of `columns`, which is a multiple of any lane count.
struct Traversal {
  int columns;
  int rows;
};

inline constexpr Traversal kByRows{1 << 30, 4};
// For kernels that read other views, where a whole row would touch more memory pages than the CPU keeps track of.
inline constexpr Traversal kByBlocks{32, 16};

// kernel.run<L>(x, y) for every L::kCount-th x of every row. The last lanes of a row may lie past `width`.
template <class Kernel>
void forEachLane(Device device, int width, int height, const Kernel& kernel, Traversal traversal = kByRows) {
  if constexpr (kHasCuda) {
    if (device == Device::Cuda) return detail::launchLanes(width, height, kernel);
  }
  auto* run = RS_FOR_THIS_PROCESSOR(detail::runLanes, Kernel);

  if (height == 1) {
    return detail::forEachRange(
        width, 256, [&](size_t begin, size_t end) { run(static_cast<int>(begin), static_cast<int>(end), 0, kernel); });
  }
  detail::forEachRange(height, traversal.rows, [&](size_t begin, size_t end) {
    for (int x = 0; x < width; x += traversal.columns) {
      const int endX = std::min(x + traversal.columns, width);
      for (size_t y = begin; y < end; ++y) run(x, endX, static_cast<int>(y), kernel);
    }
  });
}

// For CPU drivers of their own that carry state down the rows: rows(job, first, end) on one band per thread.
template <class Job>
void forEachBand(int height, void (*rows)(const Job&, int, int), const Job& job) {
  detail::forEachRange(height, height / detail::threadsAvailable() + 1,
                       [&](size_t begin, size_t end) { rows(job, static_cast<int>(begin), static_cast<int>(end)); });
}

}  // namespace resurface::gpu
