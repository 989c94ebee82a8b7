#include "pipeline/base/control_groups.h"

#include <algorithm>
#include <cmath>
#include <fstream>

namespace resurface {
namespace {

// A group's limit binds all below it. Within a container, its own group is the root. Version 1 has a tree for each
// controller, and version 2 one for all.
template <class Read>
double leastLimit(const Path& root, const std::string& controller, const Read& limitIn) {
  double limit = INFINITY;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool isUnified = line.starts_with("0::");
    std::string controllers = line.substr(0, line.find('/'));
    std::ranges::replace(controllers, ',', ':');
    if (!isUnified && controllers.find(":" + controller + ":") == std::string::npos) continue;
    for (Path group = line.substr(controllers.size());; group = group.parent_path()) {
      limit = std::min(
          limit, limitIn(root / "sys/fs/cgroup" / (isUnified ? "" : controller) / group.relative_path(), isUnified));
      if (!group.has_relative_path()) break;
    }
  }
  return limit;
}

}  // namespace

std::optional<double> numberIn(const Path& path, const std::string& after) {
  std::ifstream file(path);
  for (std::string word; word != after && file >> word;) continue;
  double value = 0;
  return file >> value ? std::optional(value) : std::nullopt;
}

double memoryLimitInBytes(const Path& root) {
  return leastLimit(root, "memory", [](const Path& folder, bool isUnified) {
    return numberIn(folder / (isUnified ? "memory.max" : "memory.limit_in_bytes")).value_or(INFINITY);
  });
}

double cpuQuotaInCores(const Path& root) {
  return leastLimit(root, "cpu", [](const Path& folder, bool isUnified) -> double {
    double quota = 0;  // "max" and -1 mean none
    double period = 0;
    if (isUnified) {
      std::ifstream(folder / "cpu.max") >> quota >> period;
    } else {
      std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
      std::ifstream(folder / "cpu.cfs_period_us") >> period;
    }
    return quota > 0 && period > 0 ? quota / period : INFINITY;
  });
}

}  // namespace resurface
