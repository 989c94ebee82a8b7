#include "tools/cli/runtime_defaults.h"

#include <unistd.h>

#include <cmath>
#include <cstdlib>

#include "gpu/launch/device.h"
#include "pipeline/base/control_groups.h"

namespace resurface {

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread runs yet
void restartWithRuntimeDefaults(char** argv) {
  const auto setUnlessGiven = [](const char* name, const std::string& value) {
    return std::getenv(name) == nullptr && setenv(name, value.c_str(), 0) == 0;
  };
  // libgomp's own 300,000 spins take milliseconds, from the very threads that they wait for if the cores are shared.
  bool hasChanged = std::getenv("OMP_WAIT_POLICY") == nullptr && setUnlessGiven("GOMP_SPINCOUNT", "1000");
  if (const double cores = std::ceil(cpuQuotaInCores()); cores < gpu::threadCount())
    hasChanged |= setUnlessGiven("OMP_NUM_THREADS", std::to_string(static_cast<int>(cores)));
  // Heaps that grow in large steps, on huge pages, spare the threads most of their waits for the kernel. The two
  // thresholds are those that glibc reaches by itself, which it no longer does once the step is set.
  hasChanged |= setUnlessGiven("GLIBC_TUNABLES",
                               "glibc.malloc.top_pad=16777216:glibc.malloc.hugetlb=1:"
                               "glibc.malloc.mmap_threshold=33554432:glibc.malloc.trim_threshold=67108864");
  std::error_code ignored;
  if (hasChanged) execv(std::filesystem::read_symlink("/proc/self/exe", ignored).c_str(), argv);
}
// NOLINTEND(concurrency-mt-unsafe)

}  // namespace resurface
