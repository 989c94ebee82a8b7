#include "pipeline/base/host_memory.h"

#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <optional>

#include "gpu/base/linear.h"

namespace resurface {
namespace {

// The number after a word of a file, or its first word.
std::optional<double> numberIn(const Path& path, const std::string& after = "") {
  std::ifstream file(path);
  for (std::string word; word != after && file >> word;) continue;
  double value = 0;
  return file >> value ? std::optional(value) : std::nullopt;
}

// A group's limit binds all below it. Within a container, its own group is the root.
double controlGroupLimit(const Path& root) {
  double limit = INFINITY;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool isUnified = line.starts_with("0::");
    if (!isUnified && line.find(":memory:") == std::string::npos) continue;
    for (Path group = line.substr(line.find('/'));; group = group.parent_path()) {
      const Path folder = root / (isUnified ? "sys/fs/cgroup" : "sys/fs/cgroup/memory") / group.relative_path();
      limit = lesser(numberIn(folder / (isUnified ? "memory.max" : "memory.limit_in_bytes")).value_or(INFINITY), limit);
      if (!group.has_relative_path()) break;
    }
  }
  return limit;
}

}  // namespace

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
  return std::min({system, addressable, controlGroupLimit(root)});
}

}  // namespace resurface
