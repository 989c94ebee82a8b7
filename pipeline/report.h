// What a run says about itself: report.json.
#pragma once

#include "datasets/dataset.h"

namespace resurface {

// What a stage found, kept beside its result so that a run which reuses it reports the same.
struct StageNotes {
  std::string summary;  // a few words, for the terminal
  std::vector<std::pair<std::string, double>> figures;
  std::vector<std::string> warnings;
  std::vector<SkippedFile> skipped;

  void add(std::string name, double value) { figures.emplace_back(std::move(name), value); }
  void add(std::string name, size_t count) { add(std::move(name), static_cast<double>(count)); }
  // 0 if absent.
  [[nodiscard]] double figure(std::string_view name) const;
};

struct StageReport {
  std::string name;
  double seconds = 0;
  bool cached = false;
  Device device = Device::Cpu;
  StageNotes notes;
};

struct RunReport {
  Device device = Device::Cpu;
  std::string hardware;
  double seconds = 0;
  size_t photosFound = 0;
  std::vector<std::string> warnings;  // besides the stages' own
  std::vector<StageReport> stages;
  std::vector<std::string> outputs;  // below the output folder
  std::string error;                 // empty unless the run failed
};

void writeReport(const Path& path, const RunReport& report);

}  // namespace resurface
