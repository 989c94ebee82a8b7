// What a run says about itself: report.json.
#pragma once

#include <map>

#include "geometry/frame/world_frame.h"
#include "pipeline/base/stage_notes.h"
#include "pipeline/report/folder_move.h"

namespace resurface {

inline constexpr int kReportFormat = 1;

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
  bool hasGivenCameras = false;
  bool hasCorrections = false;        // whether the stages saw any photo otherwise than its file has it
  std::optional<WorldFrame> frame{};  // once there are cameras
  // Releases up to 4b49000 recorded neither of these, nor the digests of masks.
  FrameEvidence evidence{};
  std::map<std::string, uint64_t> editsDigests{};
  Path output{};  // the folder, where the run wrote it

  // The rest is set by readReport() alone.
  FolderMove move{};                       // since the run; the paths of its input and its photos follow it
  Path inputPath{};                        // absolute; empty if the report does not say
  std::string controlCrs{};                // of the control points, if they place the model on the Earth
  double controlHeightUnit = 0;            // in metres, if it is not known from that
  std::optional<double> accuracyMetres{};  // of its position there, if that is known
  bool hasCarriedScale = false;            // release 4b49000 copied a saved scale over from an earlier model

  // Null unless it was finished.
  [[nodiscard]] const StageReport* stage(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> advice() const;
  [[nodiscard]] std::vector<std::string> doubts() const;
  // False if the run failed, or stopped before there were cameras to check.
  [[nodiscard]] bool hasVerdict() const { return error.empty() && frame; }
};

std::string toJson(const RunReport& report);

// What later commands need of it, from any release: the photos, the stages' keys and figures, the frame, all warnings
// and doubts, and the outputs.
RunReport readReport(const Path& path);

}  // namespace resurface
