#include "pipeline/report/run_folder.h"

#include <fmt/core.h>

#include "datasets/io/json.h"
#include "datasets/io/limits.h"
#include "datasets/photos/mask_file.h"
#include "gpu/base/digest.h"
#include "gpu/base/error.h"
#include "pipeline/store/stored_types.h"

namespace resurface {
namespace {

constexpr int kScaleFormat = 1;

RunReport reportIn(const Path& folder) {
  if (std::filesystem::exists(folder / "report.json")) return readReport(folder / "report.json");
  throw Error(
      Error::Kind::BadInput,
      fmt::format(
          "{} holds no finished run: report.json is missing. Give the folder that `resurface run` wrote with -o.",
          folder.string()));
}

bool isRemovedSavedMask(const DatasetPhoto& photo, const Path& folder) {
  const auto resolved = [](const Path& path) { return std::filesystem::weakly_canonical(absolute(path)); };
  return !photo.mask.empty() && !std::filesystem::exists(photo.mask) &&
         resolved(photo.mask) == resolved(savedMaskPath(folder, photo.name));
}

}  // namespace

RunFolder::RunFolder(const Path& folder) : RunFolder(folder, reportIn(folder)) {}

bool RunFolder::has(std::string_view product) const {
  return std::ranges::find(report_.outputs, product) != report_.outputs.end();
}

Path RunFolder::product(std::string_view name) const {
  if (has(name) && std::filesystem::exists(folder_ / name)) return folder_ / name;
  const std::string cause = has(name)               ? "it was removed. Run resurface again"
                            : report_.error.empty() ? "the run stopped before it. Run again without --until"
                                                    : "the run failed before it. See report.html";
  throw Error(Error::Kind::BadInput, fmt::format("{} has no current {}: {}.", folder_.string(), name, cause));
}

// A run removes report.json before it replaces any result, and writes it after the last.
void RunFolder::readConsistently(const std::function<void()>& read) const {
  const auto reportDigest = [&]() -> uint64_t {
    return digestOf(readFileStart(folder_ / "report.json", 4096));  // it starts with the run's times
  };
  const auto require = [&](bool isSameResult) {
    if (isSameResult) return;
    throw Error(
        Error::Kind::BadInput,
        fmt::format("a new run has replaced the result in {} while it was being read. Try again.", folder_.string()));
  };
  const uint64_t before = reportDigest();
  require(std::filesystem::exists(folder_ / "report.json"));
  const RunReport present = reportIn(folder_);
  require(present.crs == report_.crs && std::ranges::all_of(report_.stages, [&](const StageReport& own) {
            const StageReport* now = present.stage(own.name);
            return own.key == 0 || (now != nullptr && now->key == own.key);
          }));
  try {
    read();
  } catch (const std::exception&) {
    require(reportDigest() == before);
    throw;
  }
  require(reportDigest() == before);
}

LoadedPhoto RunFolder::photo(size_t index, const Intrinsics& lens) const {
  DatasetPhoto entry = report_.photos.at(index);
  if (report_.stages.at(0).notes.figure("cameras_given") != 0) entry.pose = Pose{};
  if (isRemovedSavedMask(entry, folder_)) entry.mask.clear();
  LoadedPhoto photo = loadPhoto(entry);
  if (photo.pixels.width != lens.width || photo.pixels.height != lens.height) failAsChanged(entry.path);
  if (report_.stages[0].notes.figure("photos_corrected") > 0)
    applyCorrection(stored<PhotoSet>(stage::kIngest), index, photo);
  return photo;
}

void RunFolder::read(std::string_view stage, const std::string& part, const Transfer& reader) const {
  const StageReport* listed = report_.stage(stage);
  const Path folder = folder_ / "stages" / stage;
  if (listed != nullptr && readKeyed(part.empty() ? folder / "result" : partsFolder(folder, listed->key) / part,
                                     listed->key, Device::Cpu, reader))
    return;
  const auto hasKey = [&](std::optional<uint64_t> key) {
    return readKeyed(folder / "result", key, Device::Cpu, [](Archive& /*unread*/) {});
  };
  if (listed != nullptr && hasKey(std::nullopt) && !hasKey(listed->key)) {
    throw Error(Error::Kind::BadInput,
                fmt::format("{} is from another run, which has not ended. Wait for it, or if it was stopped, run "
                            "resurface again, to its end.",
                            folder.string()));
  }
  throw Error(Error::Kind::BadInput,
              fmt::format("{} {}. Run resurface again, to its end.", folder.string(),
                          listed == nullptr ? "was not reached by the run" : "is gone, damaged or from another run"));
}

std::string RunFolder::cameraDigest() const {
  return fmt::format("{:016x}", digestOf(readFile(product("sparse/images.txt"))));
}

std::optional<double> RunFolder::savedScale() const {
  const Path path = folder_ / "scale.json";
  if (!std::filesystem::exists(path) || !has("sparse/images.txt")) return 1;
  try {
    const nlohmann::json json = parseJson(readFile(path, limits::kSmallFileBytes));
    const double factor = json.at("factor");
    if (json.at("format") == kScaleFormat && factor > 0)
      return json.at("cameras") == cameraDigest() ? std::optional(factor) : std::nullopt;
  } catch (const nlohmann::json::exception&) {
    // Named below.
  }
  throw Error(Error::Kind::BadInput,
              fmt::format("{} is damaged or of a newer format. Remove it, and set the scale again.", path.string()));
}

double RunFolder::scale() const { return savedScale().value_or(1); }

bool RunFolder::hasOutdatedScale() const { return !savedScale(); }

void RunFolder::clearScale() const { std::filesystem::remove(folder_ / "scale.json"); }

void RunFolder::saveScale(double factor) const {
  writeFile(folder_ / "scale.json",
            nlohmann::json{{"format", kScaleFormat}, {"factor", factor}, {"cameras", cameraDigest()}}.dump(2) + '\n');
}

}  // namespace resurface
