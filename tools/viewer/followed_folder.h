// The folder that the viewer shows, whose run may be replaced by another at any time.
#pragma once

#include "tools/viewer/shown_shapes.h"

namespace resurface {

// One run, as its report describes it. A request keeps the one that it began with.
struct ShownRun {
  // Photos that are no longer where the run found them are sought in `givenInput`.
  ShownRun(const Path& report, const Path& givenInput);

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
  // `input` is empty unless the command line gives the photos.
  FollowedFolder(Path path, Path input) : path_(std::move(path)), input_(std::move(input)) {}

  [[nodiscard]] const Path& path() const { return path_; }

  // The latest run that ended, even if it failed; null before the first. Throws if its report is damaged.
  std::shared_ptr<ShownRun> latest();

 private:
  Path path_, input_;
  std::mutex mutex_;
  std::pair<Path, std::filesystem::file_time_type> loaded_;
  std::shared_ptr<ShownRun> run_;
};

}  // namespace resurface
