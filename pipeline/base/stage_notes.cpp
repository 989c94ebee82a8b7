#include "pipeline/base/stage_notes.h"

#include <sys/resource.h>

namespace resurface {

void StageNotes::add(const std::string& name, const Vec3d& vector) {
  for (int axis = 0; axis < 3; ++axis) add(name + '_' + "xyz"[axis], vector[axis]);
}

std::optional<double> StageNotes::find(std::string_view name) const {
  for (const auto& [key, value] : figures) {
    if (key == name) return value;
  }
  return std::nullopt;
}

int64_t peakMemoryMib() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss / 1024;
}

}  // namespace resurface
