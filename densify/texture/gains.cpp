#include "densify/texture/gains.h"

#include <algorithm>
#include <map>

#include "geometry/statistics.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

// Occluded or clipped colours say nothing about the gain.
bool isReliable(const FaceObservation& observation) {
  return observation.doubt == 0 && std::max({observation.colour.x, observation.colour.y, observation.colour.z}) < 250;
}

// The sum of the colours that a view gives its faces should equal that of their means over all views, which is linear
// in the gains.
struct GainEquation {
  Vec3d given{};
  std::vector<std::pair<uint32_t, Vec3d>> wantedPerGain;
};

std::vector<GainEquation> gainEquations(const FaceObservations& observations, size_t viewCount) {
  const size_t stride = observations.size() / (1000 * viewCount) + 1;
  std::vector<std::vector<uint32_t>> facesOfViews(viewCount);
  for (size_t face = 0; face < observations.size(); face += stride) {
    for (const FaceObservation& observation : observations[face]) {
      if (isReliable(observation)) facesOfViews[observation.view].push_back(face);
    }
  }
  std::vector<GainEquation> equations(viewCount);
  gpu::forEachTask(viewCount, [&](size_t view) {
    std::map<uint32_t, Vec3d> sums;
    for (const uint32_t face : facesOfViews[view]) {
      const auto count = static_cast<double>(std::ranges::count_if(observations[face], isReliable));
      if (count < 2) continue;
      for (const FaceObservation& observation : observations[face]) {
        if (!isReliable(observation)) continue;
        sums[observation.view] += observation.colour.as<double>() * (1 / count);
        if (observation.view == view) equations[view].given += observation.colour.as<double>();
      }
    }
    equations[view].wantedPerGain.assign(sums.begin(), sums.end());
  });
  return equations;
}

}  // namespace

void compensateGains(const FaceObservations& observations, std::span<TextureView> views) {
  // Jacobi iterations. Each carries an exposure one view farther.
  constexpr int kRounds = 40;
  // A prior worth a few faces of mid-grey keeps the gain near 1 for a view that shares little.
  constexpr Vec3d kPrior{500, 500, 500};
  const auto ratio = [](const Vec3d& a, const Vec3d& b) { return Vec3d{a.x / b.x, a.y / b.y, a.z / b.z}; };
  const std::vector<GainEquation> equations = gainEquations(observations, views.size());
  std::vector<Vec3d> gains(views.size());
  for (int round = 0; round < kRounds; ++round) {
    for (size_t i = 0; i < views.size(); ++i) {
      Vec3d wanted = kPrior;
      for (const auto& [other, sum] : equations[i].wantedPerGain)
        wanted += views[other].levelled(sum.as<float>()).as<double>();
      gains[i] = ratio(wanted, equations[i].given + kPrior);
    }
    // The median photo keeps its exposure. The mean gain would follow the darkest of a set of brackets.
    const auto medianOf = [&](int channel) {
      std::vector<double> values(gains.size());
      std::ranges::transform(gains, values.begin(), [&](const Vec3d& gain) { return gain[channel]; });
      return median(values);
    };
    const Vec3d usual{medianOf(0), medianOf(1), medianOf(2)};
    for (size_t i = 0; i < views.size(); ++i) views[i].gain = ratio(gains[i], usual).as<float>();
  }
}

}  // namespace resurface
