#include "pipeline/base/host_memory.h"

#include <sys/resource.h>

#include <algorithm>
#include <cmath>

#include "pipeline/base/control_groups.h"

namespace resurface {

double availableHostBytes(const Path& root) {
  const auto kibibytes = [&](const char* file, const char* word, double otherwise) {
    return 1024 * numberIn(root / file, word).value_or(otherwise);
  };
  const double held = kibibytes("proc/self/status", "RssAnon:", 0);
  const double system =
      kibibytes("proc/meminfo", "MemAvailable:", INFINITY) + kibibytes("proc/meminfo", "SwapFree:", 0) + held;
  rlimit addresses{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &addresses);
  const double addressable =
      static_cast<double>(addresses.rlim_cur) - kibibytes("proc/self/status", "VmSize:", 0) + held + kProgramBytes;
  return std::min({system, addressable, memoryLimitInBytes(root)});
}

}  // namespace resurface
