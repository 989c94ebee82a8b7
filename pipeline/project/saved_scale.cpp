#include "pipeline/project/saved_scale.h"

#include <fmt/core.h>

#include "datasets/io/json.h"
#include "datasets/io/limits.h"
#include "gpu/base/error.h"
#include "pipeline/base/frame_json.h"

namespace resurface {
namespace {

constexpr int kScaleFormat = 1;

}  // namespace

Path scaleFileOf(const Path& folder) { return folder / "scale.json"; }

std::optional<SavedScale> readSavedScale(const Path& folder) {
  const Path file = scaleFileOf(folder);
  if (!std::filesystem::exists(file)) return std::nullopt;
  const std::string text = readFile(file, limits::kListBytes);
  try {
    const nlohmann::json json = parseJson(text);
    SavedScale scale{json.at("factor"), json.at("cameras"),
                     posesFromJson(json.value("poses", nlohmann::json::object())),
                     evidenceNamed(json.value("corrects", "convention"))};
    if (json.at("format") == kScaleFormat && scale.factor > 0) return scale;
  } catch (const std::exception&) {
    // Named below.
  }
  throw Error(Error::Kind::BadInput,
              fmt::format("{} is damaged or of a newer format. Remove it, and set the scale again.", file.string()));
}

void writeSavedScale(const Path& folder, const SavedScale& scale) {
  const nlohmann::json json{{"format", kScaleFormat},
                            {"factor", scale.factor},
                            {"cameras", scale.cameras},
                            {"corrects", nameOf(scale.corrects)},
                            {"poses", posesToJson(scale.poses)}};
  writeFile(scaleFileOf(folder), json.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
}

}  // namespace resurface
