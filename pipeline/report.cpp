#include "pipeline/report.h"

#include <sys/resource.h>

#include <nlohmann/json.hpp>

namespace resurface {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kReportFormat = 1;

Json numberOf(double value) { return value == std::floor(value) ? Json(static_cast<int64_t>(value)) : Json(value); }

double milliseconds(double seconds) { return std::round(seconds * 1000) / 1000; }

int64_t peakMemoryMib() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss / 1024;
}

}  // namespace

double StageNotes::figure(std::string_view name) const {
  for (const auto& [key, value] : figures) {
    if (key == name) return value;
  }
  return 0;
}

void writeReport(const Path& path, const RunReport& report) {
  Json warnings = report.warnings;
  Json skipped = Json::array();
  Json stages = Json::array();
  double registered = 0;
  for (const auto& [name, seconds, cached, device, notes] : report.stages) {
    Json stage{{"name", name}, {"seconds", milliseconds(seconds)}, {"cached", cached}, {"device", gpu::nameOf(device)}};
    for (const auto& [key, value] : notes.figures) stage[key] = numberOf(value);
    stages.push_back(stage);
    for (const std::string& warning : notes.warnings) warnings.push_back(warning);
    for (const SkippedFile& file : notes.skipped) skipped.push_back({{"file", file.file}, {"reason", file.reason}});
    registered += notes.figure("registered");
  }
  Json json{{"format", kReportFormat},
            {"device", gpu::nameOf(report.device)},
            {"hardware", report.hardware},
            {"seconds", milliseconds(report.seconds)},
            {"peak_memory_mib", peakMemoryMib()},
            {"warnings", warnings},
            {"photos", {{"found", report.photosFound}, {"registered", numberOf(registered)}, {"skipped", skipped}}},
            {"stages", stages},
            {"outputs", report.outputs}};
  if (!report.error.empty()) json["error"] = report.error;
  writeFile(path, json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

}  // namespace resurface
