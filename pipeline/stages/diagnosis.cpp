#include "pipeline/stages/diagnosis.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "geometry/solvers/triangulation.h"
#include "geometry/statistics.h"

namespace resurface {
namespace {

constexpr size_t kPhotosSampled = 8;

struct MixUp {
  Pose (*corrected)(const Pose&);
  std::string_view message;
};

Pose withOpenGlAxesTurned(const Pose& pose) {
  return {{pose.rotation.x, -pose.rotation.y, -pose.rotation.z}, pose.centre};
}
Pose inverted(const Pose& pose) { return {pose.rotation.transposed(), pose.translation()}; }

constexpr std::array<MixUp, 5> kMixUps{{
    {[](const Pose& pose) { return pose; }, ""},
    {[](const Pose& pose) {
       return Pose{pose.rotation, -pose.centre};
     },
     "what the photos show lies behind their given cameras: these face away, or their world is left-handed. Negate "
     "one axis of the world"},
    {withOpenGlAxesTurned,
     "the given cameras face away from what the photos show: they look along -z with y up, as in OpenGL. Negate their "
     "y and z axes"},
    {inverted, "the given poses lead from the camera to the world. Invert them"},
    {[](const Pose& pose) { return withOpenGlAxesTurned(inverted(pose)); },
     "the given poses lead from the camera to the world, and face away along -z, as in OpenGL. Invert them, and negate "
     "their y and z axes"},
}};

// Tracks of two observations each, between photos that follow one another.
std::vector<Track> sampleTracks(std::span<const Features> features) {
  constexpr float kUncertainty = 4;  // pixels: given cameras may be rough
  std::vector<PhotoPair> neighbours;
  for (uint32_t photo = 1; photo < features.size(); ++photo) neighbours.emplace_back(photo - 1, photo);
  std::vector<Track> tracks;
  for (const ViewPair& pair : matchPairs(Device::Cpu, features, evenSample(neighbours, kPhotosSampled), {})) {
    const auto observation = [&](uint32_t photo, uint32_t feature) {
      return Observation{photo, features[photo].keypoints[feature].position, 1, kUncertainty};
    };
    for (const Match& match : evenSample(pair.matches, 100))
      tracks.push_back({observation(pair.first, match.first), observation(pair.second, match.second)});
  }
  return tracks;
}

}  // namespace

std::optional<std::string> diagnoseGivenCameras(const SparseModel& given, std::span<const Features> features) {
  const std::vector<Track> tracks = sampleTracks(features);
  std::array<size_t, kMixUps.size()> explained{};
  for (size_t i = 0; i < explained.size(); ++i) {
    SparseModel model{given.lenses, given.shots, {}};
    for (Shot& shot : model.shots) shot.pose = kMixUps.at(i).corrected(shot.pose.value());
    explained.at(i) = triangulate(model, tracks, 1).size();
  }
  const size_t best = std::ranges::max_element(explained) - explained.begin();
  if (2 * explained.at(best) <= tracks.size() || explained.at(best) <= 2 * explained[0]) return std::nullopt;
  return fmt::format("{}, or use --ignore-calibration.", kMixUps.at(best).message);
}

std::optional<std::string> diagnoseMasks(const Photos& photos) {
  constexpr double kMinKept = 0.01;
  size_t usable = 0;
  for (size_t i = 0; i < photos.size() && usable < 2; ++i) {
    const Held<PhotoMask> mask = photos[i].mask;
    const auto masked = std::ranges::count(std::span(mask->pixels.data(), mask->pixels.size()), 0);
    usable += static_cast<double>(masked) <= (1 - kMinKept) * static_cast<double>(mask->pixels.size()) ? 1 : 0;
  }
  if (usable >= 2) return std::nullopt;
  return fmt::format(
      "the masks leave nothing, or next to nothing, of {}. White keeps and black leaves out, and so does "
      "a photo's transparency. Invert or redraw them.",
      usable == 0 ? "any photo" : "all photos but one");
}

std::optional<std::string> diagnoseOptions(const Config& config, std::initializer_list<std::string_view> stages) {
  Config plain;
  plain.stages = config.stages;
  std::vector<std::string> changed;
  for (const std::string_view stage : stages) {
    const std::vector<OptionText> defaults = listOptions(plain, stage);
    const std::vector<OptionText> given = listOptions(config, stage);
    for (size_t i = 0; i < given.size(); ++i) {
      if (given[i].value != defaults[i].value)
        changed.push_back(fmt::format("{}={} (by default {})", given[i].name, given[i].value, defaults[i].value));
    }
  }
  if (changed.empty()) return std::nullopt;
  return fmt::format("An option may have removed everything: try without {}.", fmt::join(changed, ", "));
}

}  // namespace resurface
