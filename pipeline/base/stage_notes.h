// What a stage tells the user. Nothing here steers a later stage.
#pragma once

#include <future>

#include "datasets/dataset.h"
#include "gpu/launch/device.h"

namespace resurface {

// Kept beside the stage's result, so that a run which reuses it reports the same.
struct StageNotes {
  std::string summary;  // a few words, for the terminal
  std::vector<std::pair<std::string, double>> figures;
  std::vector<std::pair<std::string, std::vector<double>>> perPhoto;  // a value for each usable photo, or NaN
  std::vector<std::string> warnings;
  std::vector<std::string> advice;  // how to take better photos
  std::vector<SkippedFile> skipped;
  std::vector<std::string> doubts{};  // why the result may be wrong
  std::string details{};              // a JSON object, whose members go to the top level of report.json

  // Further notes, which are worked out behind the next stages. They have no summary or figures.
  std::shared_future<std::shared_ptr<const StageNotes>> late{};

  // Waits for those, and takes them in.
  void complete();
  void addDetails(std::string_view object);
  void add(std::string name, double value) { figures.emplace_back(std::move(name), value); }
  void add(std::string name, size_t count) { add(std::move(name), static_cast<double>(count)); }
  void add(const std::string& name, const Vec3d& vector);
  void add(std::string name, std::vector<double> values) { perPhoto.emplace_back(std::move(name), std::move(values)); }

  [[nodiscard]] std::optional<double> find(std::string_view name) const;
  // For counts: 0 if absent.
  [[nodiscard]] double figure(std::string_view name) const { return find(name).value_or(0); }
};

struct StageReport {
  std::string name;
  double seconds = 0;
  bool cached = false;
  Device device = Device::Cpu;
  StageNotes notes;
  uint64_t key = 0;     // of its stored result; 0 if it failed
  int64_t peakMib = 0;  // of the run, by the stage's end
};

// The process's peak resident memory so far.
int64_t peakMemoryMib();

}  // namespace resurface
