#include "matching/match_voting.h"

#include "geometry/statistics.h"
#include "geometry/voting/place.h"
#include "geometry/voting/structure.h"

namespace resurface {
namespace {

constexpr size_t kLeastPairs = 12;
constexpr int kRefinements = 12;

// The last coefficient is always 1.
Place coefficientsOf(const Correspondence& pair) {
  const Mat3f equation = epipolarEquation(pair).as<float>();
  return {
      {equation.x.x, equation.x.y, equation.x.z, equation.y.x, equation.y.y, equation.y.z, equation.z.x, equation.z.y}};
}

// The matches span only three dimensions of the hyperplane, so each has five normals. The one that all share is its.
Mat3d hyperplaneOf(const std::vector<Place>& places, const Tensors& tensors, const std::vector<uint32_t>& inliers) {
  std::vector<float> sum(triangleSize(kMostDimensions));
  for (const uint32_t i : inliers) {
    for (int k = 0; k < kMostDimensions; ++k) {
      const float* direction = tensors[i].direction(k);
      auto entry = sum.begin();
      for (int row = 0; row < kMostDimensions; ++row) {
        for (int column = 0; column <= row; ++column)
          *entry++ += tensors[i].eigenvalue(k) * direction[row] * direction[column];
      }
    }
  }
  const Place normal = Place::at(decompose(kMostDimensions, upload(Device::Cpu, sum))[0].direction(0), kMostDimensions);
  std::vector<float> heights;
  heights.reserve(inliers.size());
  for (const uint32_t i : inliers) heights.push_back(dot(normal, places[i]));
  const auto& f = normal.values;
  return {{f[0], f[1], f[2]}, {f[3], f[4], f[5]}, {f[6], f[7], -median(heights)}};
}

}  // namespace

std::vector<uint32_t> voteForSmoothMatches(Device device, std::span<const Correspondence> pairs) {
  if (pairs.size() < kLeastPairs) return {};
  std::vector<Place> places;
  for (const Correspondence& pair : pairs) {
    const Vec2f first = pair.first.as<float>();
    const Vec2f second = pair.second.as<float>();
    places.push_back({{first.x, first.y, second.x, second.y}});
  }
  return gpu::indicesOf(inferStructure(sitesAt(device, 4, places), {}, {{}, 2}).inlierFlags).download();
}

std::optional<Consensus<Mat3d>> voteForFundamental(Device device, std::span<const Correspondence> pairs,
                                                   double threshold) {
  if (pairs.size() < kLeastPairs) return std::nullopt;
  const ConditionedPairs conditioned(pairs);
  std::vector<Place> places(pairs.size());
  std::ranges::transform(conditioned.pairs, places.begin(), coefficientsOf);
  Structure structure = inferStructure(sitesAt(device, kMostDimensions, places));
  const std::vector<uint32_t> voted = gpu::indicesOf(std::move(structure.inlierFlags)).download();
  if (voted.size() < kLeastPairs) return std::nullopt;
  Mat3d model = hyperplaneOf(places, structure.tensors.copyTo(Device::Cpu), voted);

  // The hyperplane is rough. Each fit takes the matches that the last one suits about as well as most voted ones.
  const auto errorOf = [&](uint32_t i) { return epipolarResidual(model, conditioned.pairs[i]).sampsonSquared(); };
  const double finalLimit = square(threshold * conditioned.scale);
  for (int round = 0; round < kRefinements; ++round) {
    std::vector<double> errors(voted.size());
    std::ranges::transform(voted, errors.begin(), errorOf);
    const bool isLate = round >= kRefinements - 3;
    const double limit = isLate ? finalLimit : std::max(finalLimit, 4 * median(errors));
    std::vector<Correspondence> near;
    for (uint32_t i = 0; i < pairs.size(); ++i) {
      if (errorOf(i) < limit && (isLate || std::ranges::binary_search(voted, i))) near.push_back(conditioned.pairs[i]);
    }
    if (near.size() < kLeastPairs) return std::nullopt;
    model = refineFundamental(model, near);
  }
  Consensus<Mat3d> consensus{conditioned.forPixels(model), {}};
  for (uint32_t i = 0; i < pairs.size(); ++i) {
    if (errorOf(i) < finalLimit) consensus.inliers.push_back(i);
  }
  return consensus;
}

}  // namespace resurface
