#include "tools/viewer/followed_folder.h"

#include <fmt/core.h>

#include "datasets/io/file_digest.h"
#include "datasets/io/limits.h"

namespace resurface {
namespace {

constexpr const char* kFailedReport = "report-failed.json";

Path optionsFileBeside(const Path& report) {
  const Path file =
      report.parent_path() / (report.filename() == kFailedReport ? "options-failed.toml" : "options.toml");
  return std::filesystem::exists(file) ? file : Path();
}

Config configIn(const Path& file) {
  Config config;
  if (!file.empty()) config.load(file);
  return config;
}

RunReport withInput(RunReport report, const Path& input) {
  if (input.empty() || report.inputPath.empty()) return report;
  for (DatasetPhoto& photo : report.photos) {
    for (Path* file : {&photo.path, &photo.mask}) {
      if (file->empty() || std::filesystem::exists(*file)) continue;
      const Path moved = (absolute(input) / file->lexically_relative(report.inputPath)).lexically_normal();
      if (std::filesystem::exists(moved)) *file = moved;
    }
  }
  report.inputPath = absolute(input);
  return report;
}

}  // namespace

ShownRun::ShownRun(const Path& report, const Path& givenInput)
    : reportJson(readFile(report, limits::kReportBytes)),
      id(fmt::format("{:016x}", digestOfContents(reportJson))),
      optionsFile(optionsFileBeside(report)),
      config(configIn(optionsFile)),
      inspection({report.parent_path(), withInput(readReport(report), givenInput)}, config) {}

std::shared_ptr<ShownRun> FollowedFolder::latest() {
  const std::scoped_lock lock(mutex_);
  // After a failure, the stored stages are that run's.
  for (const Path& report : {path_ / kFailedReport, path_ / "report.json"}) {
    std::error_code absent;
    const std::pair found{report, std::filesystem::last_write_time(report, absent)};
    if (absent) continue;
    if (found != loaded_) run_ = std::make_shared<ShownRun>(report, input_);
    loaded_ = found;
    break;
  }
  return run_;  // an ending run leaves no report for a moment
}

}  // namespace resurface
