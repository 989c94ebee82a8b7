#include "geometry/voting/structure.h"

#include <numeric>

#include "geometry/statistics.h"
#include "geometry/voting/scale.h"
#include "geometry/voting/structure_math.h"

namespace resurface {
namespace {

// Statistics of the tensors come from a sample, so that few are fetched from the device.
constexpr size_t kSampleSize = 4096;

Tensors sampleOf(const Tensors& tensors) {
  return tensors.at(evenIndices(tensors.device(), tensors.size(), kSampleSize)).copyTo(Device::Cpu);
}

// The weighted median of values that are their own weights, so that any number of weak outliers leaves it alone.
float selfWeightedMedian(std::vector<float> values) {
  std::ranges::sort(values);
  double rest = std::accumulate(values.begin(), values.end(), 0.0) / 2;
  const auto middle = std::ranges::find_if(values, [&](float value) { return (rest -= value) <= 0; });
  return middle == values.end() ? 1 : std::max(*middle, 1e-20F);
}

template <class Measure>
float typicalInlierValue(const Tensors& tensors, const Measure& measure) {
  const Tensors sample = sampleOf(tensors);
  std::vector<float> values(sample.size());
  for (size_t i = 0; i < values.size(); ++i) values[i] = measure(sample[i]);
  // A few sites in a dense clump would outweigh all others, so the result is capped by a plain quantile. Where outliers
  // prevail, only a high quantile lies among the inliers.
  constexpr float kMaxAboveBulk = 4;
  const float bulk = values.empty() ? 0 : quantile(values, mostShowStructure(sample) ? 0.5 : 0.9);
  const float typical = selfWeightedMedian(std::move(values));
  return bulk > 0 ? std::min(typical, kMaxAboveBulk * bulk) : typical;
}

float largestEigenvalue(TensorView tensor) { return tensor.eigenvalue(0); }

void keepLikeliest(Tensors& tensors, int normals, float minSignificance) {
  gpu::forEach(tensors.device(), tensors.size(),
               kernels::KeepLikeliest{tensors.values.data(), tensors.dimensions, normals, minSignificance});
}

// Returns the inlier flags, and zeroes the outliers' tensors. It takes several rounds, because outliers widen the
// scatter that the test allows. Each round also gives the next the direction of the structure near each site, for the
// curvature correction; an outlier's own tensor would not show it.
Buffer<uint32_t> rejectOutliers(Voters& voters, int normals, float typicalWeight) {
  constexpr int kRejectionRounds = 3;
  // An inlier's least support: absolute, where one full voter close by gives 1, and as a share of the typical support.
  // Higher values drop sparse parts and boundaries; lower ones keep chance groups of outliers.
  constexpr float kMinWeight = 0.5F;
  constexpr float kMinShare = 0.02F;
  const Sites& sites = voters.ordered.sites;
  Buffer<uint32_t> inlierFlags(sites.device(), sites.size());
  Tensors receiverStructures;
  for (int round = 0; round < kRejectionRounds; ++round) {
    const PlaneFits pulls = collectPulls(voters.ordered, voters.tensors, sites, {voters.sigma}, receiverStructures);
    gpu::forEach(
        sites.device(), sites.size(),
        kernels::JudgeInliers{pulls.sums.data(), sites.dimensions, std::max(kMinWeight, kMinShare * typicalWeight),
                              inlierFlags.data(), voters.tensors.values.data()});
    receiverStructures = decompose(sites.dimensions, pulls.stiffnesses);
    keepLikeliest(receiverStructures, normals, 1e-20F);
  }

  return inlierFlags;
}

// The median share of a tensor that contradicts its dominant structure: the first tangent eigenvalue over the largest.
float medianMisfit(const Tensors& votes) {
  const Tensors onHost = votes.copyTo(Device::Cpu);
  std::vector<float> shares(onHost.size());
  for (size_t i = 0; i < shares.size(); ++i) {
    shares[i] = onHost[i].eigenvalue(onHost[i].likeliestNormals()) / (onHost[i].eigenvalue(0) + 1e-20F);
  }
  return median(shares);
}

// Rejecting outliers takes a wider sigma than a clean scan's directions need. So the inliers cast ball votes once more,
// at a sigma that follows their spacing. The finer directions are taken only if they lower the misfit at that scale,
// and if it was small already; on noisy data they would only fit the noise.
void refineDirections(const Voters& voters, const Buffer<uint32_t>& inlierFlags, Tensors& tensors) {
  // A spacing is the distance to the last of the 2 D nearest neighbours, so votes reach just beyond that ring of sites.
  constexpr float kSigmaInSpacings = 0.85F;
  constexpr float kMaxMisfit = 0.03F;  // about 10 degrees
  const Sites& sites = voters.ordered.sites;
  const Device device = sites.device();
  const int neighbours = 2 * sites.dimensions;
  const Buffer<uint32_t> inliers = gpu::indicesOf(inlierFlags.copyTo(device));
  if (std::ssize(inliers) <= neighbours) return;
  const OrderedSites ordered = sortInMortonOrder(sites.at(inliers));
  const Buffer<uint32_t> siteIndices = gpu::gather(inliers, ordered.origins);
  const auto fineVotes = [&](const Tensors& voterTensors, size_t maximum) {
    const Buffer<uint32_t> members = evenIndices(device, inliers.size(), maximum);
    const Nearest nearest = findNearest(ordered, neighbours, members);
    Buffer<float> spacings(device, members.size());
    gpu::forEach(device, spacings.size(),
                 kernels::TakeLastColumn{nearest.distances.data(), static_cast<size_t>(neighbours), spacings.data()});
    return collectVotes(ordered, voterTensors, ordered.sites.at(members), {kSigmaInSpacings, spacings.data()});
  };
  Tensors voterTensors = voters.tensors.at(siteIndices);
  const float coarseMisfit = medianMisfit(fineVotes(voterTensors, kSampleSize));
  if (coarseMisfit > kMaxMisfit) return;
  const Tensors finer = fineVotes(ballTensors(device, sites.dimensions, inliers.size()), inliers.size());
  const auto adoptFinerDirections = [&](Tensors& target, const uint32_t* rows) {
    gpu::forEach(device, inliers.size(),
                 kernels::TakeFinerDirections{finer.values.data(), rows, sites.dimensions, target.values.data()});
  };
  adoptFinerDirections(voterTensors, nullptr);
  if (medianMisfit(fineVotes(voterTensors, kSampleSize)) < coarseMisfit)
    adoptFinerDirections(tensors, siteIndices.data());
}

}  // namespace

Tensors likeliestStructures(Tensors votes, int normals) {
  const float typical = typicalInlierValue(votes, [&](TensorView tensor) {
    return square(kernels::significanceOf(tensor, normals > 0 ? normals : tensor.likeliestNormals()));
  });
  // Chance significance stays below 1, and a voter reaches full strength at twice the least. With many neighbours even
  // the edge of a cloud of outliers is significant, so the bound also rises with the inliers' significance.
  const float minimum = std::max(0.7F, 0.15F * std::sqrt(typical));
  keepLikeliest(votes, normals, minimum);

  return votes;
}

Structure inferStructure(const Sites& sites, const Tensors& start, const StructureOptions& options) {
  const Device device = sites.device();
  Voters voters{sortInMortonOrder(sites), {}, 0};
  voters.sigma = options.sigma ? *options.sigma : chooseSigma(voters.ordered);
  const auto vote = [&] { return collectVotes(voters.ordered, voters.tensors, voters.ordered.sites, {voters.sigma}); };
  const bool isUnoriented = start.size() == 0;
  voters.tensors =
      isUnoriented ? ballTensors(device, sites.dimensions, sites.size()) : start.at(voters.ordered.origins);
  voters.tensors = likeliestStructures(vote(), options.normals);
  Tensors tensors = vote();
  const float typical = typicalInlierValue(tensors, largestEigenvalue);

  voters.tensors = likeliestStructures(tensors.copyTo(device), options.normals);
  const Buffer<uint32_t> inlierFlags = rejectOutliers(voters, options.normals, typical);
  if (isUnoriented && !options.sigma) refineDirections(voters, inlierFlags, tensors);

  for (Tensors* scaled : {&tensors, &voters.tensors}) {
    gpu::forEach(device, sites.size(), kernels::ScaleSaliencies{scaled->values.data(), sites.dimensions, 1 / typical});
  }
  Buffer<uint32_t> sortedIndices(device, sites.size());
  gpu::forEach(device, sites.size(), kernels::InvertOrder{voters.ordered.origins.data(), sortedIndices.data()});
  return {tensors.at(sortedIndices), gpu::gather(inlierFlags, sortedIndices), std::move(voters)};
}

}  // namespace resurface
