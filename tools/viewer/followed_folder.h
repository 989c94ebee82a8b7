// The folder that the viewer shows, whose run may be replaced by another at any time.
#pragma once

#include "tools/viewer/shown_shapes.h"

namespace resurface {

// One run, as its report describes it. A request keeps the one that it began with.
struct ShownRun {
  explicit ShownRun(const Path& report);

  [[nodiscard]] const RunFolder& folder() const { return inspection.run(); }

  // Empty if the report does not say where it is.
  [[nodiscard]] const Path& input() const { return folder().report().inputPath; }

  std::string reportJson;
  std::string id;    // differs from run to run
  Path optionsFile;  // empty if it is gone
  Config config;
  Inspection inspection;
  ShownShapes shapes{inspection, config};
};

// Any thread may call.
class FollowedFolder {
 public:
  explicit FollowedFolder(Path path) : path_(std::move(path)) {}

  [[nodiscard]] const Path& path() const { return path_; }

  // The latest run that ended, even if it failed; null before the first. Throws if its report is damaged.
  std::shared_ptr<ShownRun> latest();

 private:
  Path path_;
  std::mutex mutex_;
  std::pair<Path, std::filesystem::file_time_type> loaded_;
  std::shared_ptr<ShownRun> run_;
};

}  // namespace resurface
