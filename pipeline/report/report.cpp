#include "pipeline/report/report.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include "datasets/io/json.h"
#include "datasets/io/limits.h"
#include "geometry/frame/gps_fit.h"
#include "gpu/base/error.h"
#include "gpu/memory/gpu_budget.h"
#include "pipeline/base/frame_json.h"
#include "pipeline/base/stage_names.h"

namespace resurface {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kReportFormat = 1;

Json numberOf(double value) { return value == std::floor(value) ? Json(static_cast<int64_t>(value)) : Json(value); }

double thousandths(double value) { return std::round(value * 1000) / 1000; }

Json photoRowsOf(const RunReport& report) {
  Json rows = Json::array();
  for (size_t i = 0; i < report.photos.size(); ++i) {
    Json row{{"file", report.photos[i].name}, {"url", urlOf(report.photos[i].path)}};
    if (report.photos[i].digest != 0) row["digest"] = fmt::format("{:016x}", report.photos[i].digest);
    if (!report.photos[i].mask.empty()) row["mask_url"] = urlOf(report.photos[i].mask);
    for (const StageReport& stage : report.stages) {
      for (const auto& [name, values] : stage.notes.perPhoto) {
        if (std::isfinite(values.at(i))) row[name] = numberOf(thousandths(values[i]));
      }
    }
    rows.push_back(row);
  }
  return rows;
}

StageReport stageFrom(const nlohmann::json& json) {
  StageReport stage;
  stage.name = json.at("name");
  stage.key = std::strtoull(json.value("key", "0").c_str(), nullptr, 16);
  for (const auto& item : json.items()) {
    if (item.value().is_number()) stage.notes.add(item.key(), item.value().get<double>());
  }
  return stage;
}

// Release fd99df0 kept the frame only in the sparse stage's figures.
WorldFrame frameFromFigures(const StageNotes& sparse, bool hasGivenCameras) {
  const auto required = [&](const std::string& name) {
    if (const std::optional<double> value = sparse.find(name)) return *value;
    throw Error(Error::Kind::BadInput,
                fmt::format("report.json is damaged: {} is missing. Run resurface again, which writes it anew.", name));
  };
  const auto vector = [&](const std::string& name) {
    return Vec3d{required(name + "_x"), required(name + "_y"), required(name + "_z")};
  };
  WorldFrame frame = hasGivenCameras ? WorldFrame::ofGivenCameras(vector("up")) : WorldFrame{};
  if (sparse.find("gps_error_metres") || sparse.find("origin_latitude")) {
    frame = WorldFrame::ofGps({required("origin_latitude"), required("origin_longitude"), required("origin_altitude")},
                              required("gps_error_metres"));
  }
  frame.localOrigin = vector("local_origin");
  return frame;
}

// Reports up to release 4b49000 name neither the control points' own system nor an accuracy.
void readGeoreference(const nlohmann::json& json, RunReport& report) {
  const std::optional<WorldFrame> frame = frameOf(report.stages);
  if (!frame || !frame->geodeticOrigin) return;
  double accuracy = greater(frame->gpsErrorMetres.value_or(0), kUnstatedGpsAccuracy);
  if (frame->originFrom == WorldFrame::Evidence::ControlPoints) {
    const nlohmann::json& control = json.at("control");
    report.controlCrs = control.value("crs", report.crs);
    accuracy = norm(bitCast<Vec3d>(control.at("control_rms_metres").get<std::array<double, 3>>()));
  }
  report.accuracyMetres = json.value("/survey/accuracy_metres"_json_pointer, accuracy);
}

}  // namespace

void StageNotes::add(const std::string& name, const Vec3d& vector) {
  for (int axis = 0; axis < 3; ++axis) add(name + '_' + "xyz"[axis], vector[axis]);
}

void StageNotes::setFrame(const WorldFrame& world) {
  frame = world;
  add("local_origin", world.localOrigin);
  add("up", world.up);
  if (world.gpsErrorMetres) add("gps_error_metres", *world.gpsErrorMetres);
  if (!world.geodeticOrigin) return;
  add("origin_latitude", world.geodeticOrigin->latitude);
  add("origin_longitude", world.geodeticOrigin->longitude);
  add("origin_altitude", world.geodeticOrigin->altitude);
}

std::optional<double> StageNotes::find(std::string_view name) const {
  for (const auto& [key, value] : figures) {
    if (key == name) return value;
  }
  return std::nullopt;
}

double StageNotes::figure(std::string_view name) const { return find(name).value_or(0); }

Vec3d StageNotes::vector(const std::string& name) const {
  return {figure(name + "_x"), figure(name + "_y"), figure(name + "_z")};
}

const StageReport* RunReport::stage(std::string_view name) const {
  const auto found = std::ranges::find(stages, name, &StageReport::name);
  return found == stages.end() || found->key == 0 ? nullptr : &*found;
}

std::vector<std::string> RunReport::advice() const {
  std::vector<std::string> all;
  for (const StageReport& each : stages) all.insert(all.end(), each.notes.advice.begin(), each.notes.advice.end());
  return all;
}

std::vector<std::string> RunReport::doubts() const {
  std::vector<std::string> all;
  for (const StageReport& each : stages) all.insert(all.end(), each.notes.doubts.begin(), each.notes.doubts.end());
  return all;
}

bool RunReport::hasVerdict() const { return error.empty() && stage(stage::kSparse) != nullptr; }

std::optional<WorldFrame> frameOf(std::span<const StageReport> stages) {
  for (size_t i = stages.size(); i-- > 0;) {
    if (stages[i].notes.frame && stages[i].key != 0) return stages[i].notes.frame;
  }
  const auto sparse = std::ranges::find(stages, stage::kSparse, &StageReport::name);
  if (sparse == stages.end() || sparse->key == 0) return std::nullopt;
  return frameFromFigures(sparse->notes, stages[0].notes.figure("cameras_given") != 0);
}

int64_t peakMemoryMib() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss / 1024;
}

std::string toJson(const RunReport& report) {
  Json warnings = report.warnings;
  Json skipped = Json::array();
  Json stages = Json::array();
  double registered = 0;
  for (const StageReport& each : report.stages) {
    Json stage{{"name", each.name},
               {"seconds", thousandths(each.seconds)},
               {"cached", each.cached},
               {"device", gpu::nameOf(each.device)},
               {"peak_memory_mib", each.peakMib},
               {"summary", each.notes.summary}};
    if (each.key != 0) stage["key"] = fmt::format("{:016x}", each.key);
    for (const auto& [key, value] : each.notes.figures) stage[key] = numberOf(value);
    stages.push_back(stage);
    for (const std::string& warning : each.notes.warnings) warnings.push_back(warning);
    for (const SkippedFile& file : each.notes.skipped)
      skipped.push_back({{"file", file.file}, {"reason", file.reason}});
    registered += each.notes.figure("registered");
  }
  Json json{{"format", kReportFormat},
            {"input", report.input},
            {"device", gpu::nameOf(report.device)},
            {"hardware", report.hardware},
            {"seconds", thousandths(report.seconds)},
            {"peak_memory_mib", peakMemoryMib()},
            {"peak_gpu_memory_mib", gpu::peakGpuBytes() >> 20U},
            {"warnings", warnings},
            {"advice", report.advice()},
            {"photos",
             {{"found", report.photosFound},
              {"registered", numberOf(registered)},
              {"skipped", skipped},
              {"usable", photoRowsOf(report)}}},
            {"stages", stages},
            {"outputs", report.outputs}};
  if (!report.input.empty()) json["input_url"] = urlOf(report.input);
  if (const std::optional<WorldFrame> frame = frameOf(report.stages)) {
    json["frame"] = frameToJson(*frame);
    json["units"] = Json(json["frame"]["units"]);
  }
  for (const StageReport& each : report.stages) {
    if (!each.notes.details.empty()) json.update(Json::parse(each.notes.details));
  }
  if (!report.crs.empty()) json["crs"] = report.crs;
  if (report.hasVerdict()) {
    json["verdict"] = report.doubts().empty() ? "good" : "doubtful";
    json["doubts"] = report.doubts();
  }
  if (!report.error.empty()) json["error"] = report.error;
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

RunReport readReport(const Path& path) {
  try {
    const nlohmann::json json = parseJson(readFile(path, limits::kReportBytes));
    if (json.at("format") != kReportFormat) {
      throw Error(Error::Kind::BadInput, fmt::format("{} is from a newer resurface. Use that one.", path.string()));
    }
    RunReport report;
    // Release fd99df0 noted the input only as it was typed, which says nothing without the working folder.
    report.inputPath =
        json.contains("input_url") ? pathOfUrl(json.value("input_url", "")) : Path(json.value("input", ""));
    if (!report.inputPath.is_absolute()) report.inputPath.clear();
    report.photosFound = json.at("photos").value("found", size_t{0});
    for (const nlohmann::json& row : json.at("photos").at("usable")) {
      report.photos.push_back({pathOfUrl(row.at("url").get<std::string>()),
                               row.at("file"),
                               {},
                               {},
                               false,
                               pathOfUrl(row.value("mask_url", "")),
                               "",
                               std::strtoull(row.value("digest", "0").c_str(), nullptr, 16)});
    }
    for (const nlohmann::json& stage : json.at("stages")) report.stages.push_back(stageFrom(stage));
    for (StageReport& each : report.stages) {
      if (each.name != stage::kSparse) continue;
      if (json.contains("frame")) each.notes.frame = frameFromJson(json.at("frame"));
      each.notes.doubts = json.value("doubts", std::vector<std::string>{});
    }
    report.warnings = json.at("warnings");
    report.outputs = json.at("outputs");
    report.crs = json.value("crs", "");
    report.error = json.value("error", "");
    readGeoreference(json, report);
    return report;
  } catch (const Json::exception& problem) {
    throw Error(Error::Kind::BadInput, fmt::format("{} is damaged ({}). Run resurface again, which writes it anew.",
                                                   path.string(), problem.what()));
  }
}

}  // namespace resurface
