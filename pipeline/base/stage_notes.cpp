#include "pipeline/base/stage_notes.h"

#include <sys/resource.h>

#include <nlohmann/json.hpp>

namespace resurface {

void StageNotes::complete() {
  if (!late.valid()) return;
  const std::shared_ptr<const StageNotes> more = std::exchange(late, {}).get();
  std::ranges::copy(more->perPhoto, std::back_inserter(perPhoto));
  std::ranges::copy(more->warnings, std::back_inserter(warnings));
  std::ranges::copy(more->doubts, std::back_inserter(doubts));
  if (!more->details.empty()) addDetails(more->details);
}

void StageNotes::addDetails(std::string_view object) {
  auto all = nlohmann::ordered_json::parse(details.empty() ? "{}" : details);
  all.update(nlohmann::ordered_json::parse(object));
  details = all.dump();
}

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
