#include "gpu/launch/device.h"

#include <omp.h>

#include <algorithm>
#include <array>

#include "gpu/base/portable.h"
#include "gpu/launch/runtime.h"

namespace resurface::gpu {
namespace {

#ifdef __aarch64__
constexpr std::array kSetNames{"NEON"};

InstructionSet widestSupported() { return InstructionSet::Baseline; }
#else
constexpr std::array kSetNames{"SSE2", "AVX2", "AVX-512"};

InstructionSet widestSupported() {
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return InstructionSet::Baseline;
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  return avx512 ? InstructionSet::Avx512 : InstructionSet::Avx2;
}
#endif

InstructionSet& activeSet() {
  static InstructionSet set = widestSupported();
  return set;
}

}  // namespace

std::string nameOf(Device device) { return device == Device::Cuda ? "cuda" : "cpu"; }

std::string describe(Device device) {
  if constexpr (kHasCuda) {
    if (device == Device::Cuda) return cuda::deviceName();
  }
  return std::to_string(threadCount()) + (threadCount() == 1 ? " thread, " : " threads, ") +
         kSetNames.at(static_cast<size_t>(instructionSet()));
}

std::optional<std::string> whyCudaIsUnavailable() {
  if constexpr (kHasCuda) {
    static const std::optional<std::string> kReason = cuda::start();
    return kReason;
  }
  return "this build was made without nvcc";
}

void synchronize() {
  if constexpr (kHasCuda) cuda::synchronizeIfStarted();
}

int threadCount() { return omp_get_max_threads(); }

void setThreadCount(int threads) { omp_set_num_threads(threads); }

InstructionSet instructionSet() { return activeSet(); }

void limitInstructionSet(InstructionSet widest) { activeSet() = std::min(widest, widestSupported()); }

}  // namespace resurface::gpu
