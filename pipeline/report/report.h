// What a run says about itself: report.json.
#pragma once

#include "datasets/dataset.h"
#include "geometry/frame/world_frame.h"

namespace resurface {

// What a stage found, kept beside its result so that a run which reuses it reports the same.
struct StageNotes {
  std::string summary;  // a few words, for the terminal
  std::vector<std::pair<std::string, double>> figures;
  std::vector<std::pair<std::string, std::vector<double>>> perPhoto;  // a value for each usable photo, or NaN
  std::vector<std::string> warnings;
  std::vector<std::string> advice;  // how to take better photos
  std::vector<SkippedFile> skipped;
  std::optional<WorldFrame> frame{};  // from the stage that sets it
  std::vector<std::string> doubts{};  // why the result may be wrong
  std::string details{};              // a JSON object, whose members go to the top level of report.json

  void add(std::string name, double value) { figures.emplace_back(std::move(name), value); }
  void add(std::string name, size_t count) { add(std::move(name), static_cast<double>(count)); }
  void add(const std::string& name, const Vec3d& vector);
  void add(std::string name, std::vector<double> values) { perPhoto.emplace_back(std::move(name), std::move(values)); }
  // Also adds the figures under which report.json has always held the frame.
  void setFrame(const WorldFrame& world);

  [[nodiscard]] std::optional<double> find(std::string_view name) const;
  // For counts: 0 if absent.
  [[nodiscard]] double figure(std::string_view name) const;
  [[nodiscard]] Vec3d vector(const std::string& name) const;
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

struct RunReport {
  std::string input;
  Device device = Device::Cpu;
  std::string hardware;
  double seconds = 0;
  size_t photosFound = 0;
  std::vector<DatasetPhoto> photos;   // the usable ones: their names, paths and masks
  std::vector<std::string> warnings;  // besides the stages' own
  std::vector<StageReport> stages;
  std::vector<std::string> outputs;  // below the output folder
  std::string error;                 // empty unless the run failed
  std::string crs{};  // the default coordinate system of exports, as the user or the control points name it

  Path inputPath{};  // absolute; empty if a stored report does not say

  // These two are set by readReport() alone.
  std::string controlCrs{};                // of the control points, if they place the model on the Earth
  std::optional<double> accuracyMetres{};  // of its position there, if that is known

  // Null unless it was finished.
  [[nodiscard]] const StageReport* stage(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> advice() const;
  [[nodiscard]] std::vector<std::string> doubts() const;
  // False if the run failed, or stopped before there were cameras to check.
  [[nodiscard]] bool hasVerdict() const;
};

// The last that these stages set; nothing if none did. Throws if a stored report has lost part of it.
std::optional<WorldFrame> frameOf(std::span<const StageReport> stages);

// The process's peak resident memory so far.
int64_t peakMemoryMib();

std::string toJson(const RunReport& report);

// What later commands need of it: the photos, the stages' keys and figures, all warnings and doubts, and the outputs.
RunReport readReport(const Path& path);

}  // namespace resurface
