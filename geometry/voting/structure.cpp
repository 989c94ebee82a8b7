#include "geometry/voting/structure.h"

#include <numeric>

#include "geometry/statistics.h"
#include "geometry/voting/scale.h"
#include "geometry/voting/structure_math.h"

namespace resurface {
namespace {

constexpr size_t kSampleSize = 4096;

Tensors sampleOf(const Tensors& tensors) {
  return tensors.at(evenIndices(tensors.device(), tensors.size(), kSampleSize)).copyTo(Device::Cpu);
}

// The median of values that are also their own weights, so that any number of weak outliers leaves it alone.
float usualOf(std::vector<float> values) {
  std::ranges::sort(values);
  double rest = std::accumulate(values.begin(), values.end(), 0.0) / 2;
  const auto middle = std::ranges::find_if(values, [&](float value) { return (rest -= value) <= 0; });
  return middle == values.end() ? 1 : std::max(*middle, 1e-20F);
}

template <class Measure>
float usualOf(const Tensors& tensors, const Measure& measure) {
  const Tensors sample = sampleOf(tensors);
  std::vector<float> values(sample.size());
  for (size_t i = 0; i < values.size(); ++i) values[i] = measure(sample[i]);
  // A few sites in a dense clump would outweigh all others.
  constexpr float kMostAboveBulk = 4;
  const float bulk = values.empty() ? 0 : quantile(values, mostShowStructure(sample) ? 0.5 : 0.9);
  const float usual = usualOf(std::move(values));
  return bulk > 0 ? std::min(usual, kMostAboveBulk * bulk) : usual;
}

float largestEigenvalue(TensorView tensor) { return tensor.eigenvalue(0); }

void keepLikeliest(Tensors& tensors, int normals, float leastSignificance) {
  gpu::forEach(tensors.device(), tensors.size(),
               kernels::KeepLikeliest{tensors.values.data(), tensors.dimensions, normals, leastSignificance});
}

// Each round silences outliers, which widened the spread that the round before allowed, and tells the next one how
// the structure runs at each site. An outlier's own votes could not.
Buffer<uint32_t> silenceOutliers(Voters& voters, int normals, float usualWeight) {
  constexpr int kJudgingRounds = 3;
  constexpr float kLeastWeight = 0.5F;  // a full voter close by gives 1
  constexpr float kLeastShare = 0.02F;
  const Sites& sites = voters.ordered.sites;
  Buffer<uint32_t> inlierFlags(sites.device(), sites.size());
  Tensors own;
  for (int round = 0; round < kJudgingRounds; ++round) {
    const Pulls pulls = collectPulls(voters.ordered, voters.tensors, sites, {voters.sigma}, own);
    gpu::forEach(
        sites.device(), sites.size(),
        kernels::JudgeInliers{pulls.sums.data(), sites.dimensions, std::max(kLeastWeight, kLeastShare * usualWeight),
                              inlierFlags.data(), voters.tensors.values.data()});
    own = decompose(sites.dimensions, pulls.stiffnesses);
    keepLikeliest(own, normals, 1e-20F);
  }

  return inlierFlags;
}

// The usual share of the votes that contradicts the likeliest structure.
float discordOf(const Tensors& votes) {
  const Tensors onHost = votes.copyTo(Device::Cpu);
  std::vector<float> shares(onHost.size());
  for (size_t i = 0; i < shares.size(); ++i) {
    shares[i] = onHost[i].eigenvalue(onHost[i].likeliestNormals()) / (onHost[i].eigenvalue(0) + 1e-20F);
  }
  return median(shares);
}

// Telling outliers apart takes a wider sigma than a clean scan's directions do. So the inliers cast ball votes once
// more, at a sigma that follows their spacing. The finer directions are taken if they vote more in accord at that
// scale than the coarse ones, and those show little noise there; with much noise they would only have fitted it.
void refineDirections(const Voters& voters, const Buffer<uint32_t>& inlierFlags, Tensors& tensors) {
  constexpr float kSigmaInSpacings = 0.85F;
  constexpr float kMostDiscord = 0.03F;  // about 10 degrees
  const Sites& sites = voters.ordered.sites;
  const Device device = sites.device();
  const int neighbours = 2 * sites.dimensions;
  const Buffer<uint32_t> inliers = gpu::indicesOf(inlierFlags.copyTo(device));
  if (std::ssize(inliers) <= neighbours) return;
  const OrderedSites ordered = orderByPlace(sites.at(inliers));
  const Buffer<uint32_t> places = gpu::gather(inliers, ordered.origins);
  const auto fineVotes = [&](const Tensors& cast, size_t most) {
    const Buffer<uint32_t> members = evenIndices(device, inliers.size(), most);
    const Nearest nearest = findNearest(ordered, neighbours, members);
    Buffer<float> spacings(device, members.size());
    gpu::forEach(device, spacings.size(),
                 kernels::TakeLastColumn{nearest.distances.data(), static_cast<size_t>(neighbours), spacings.data()});
    return collectVotes(ordered, cast, ordered.sites.at(members), {kSigmaInSpacings, spacings.data()});
  };
  Tensors cast = voters.tensors.at(places);
  const float coarseDiscord = discordOf(fineVotes(cast, kSampleSize));
  if (coarseDiscord > kMostDiscord) return;
  const Tensors finer = fineVotes(ballTensors(device, sites.dimensions, inliers.size()), inliers.size());
  const auto turn = [&](Tensors& turned, const uint32_t* rows) {
    gpu::forEach(device, inliers.size(),
                 kernels::TakeFinerDirections{finer.values.data(), rows, sites.dimensions, turned.values.data()});
  };
  turn(cast, nullptr);
  if (discordOf(fineVotes(cast, kSampleSize)) < coarseDiscord) turn(tensors, places.data());
}

}  // namespace

Tensors likeliestStructures(Tensors votes, int normals) {
  const float usual = usualOf(votes, [&](TensorView tensor) {
    return square(kernels::significanceOf(tensor, normals > 0 ? normals : tensor.likeliestNormals()));
  });
  // With many neighbours, even the edge of a cloud of outliers is significant; hence the second bound.
  const float least = std::max(0.7F, 0.15F * std::sqrt(usual));
  keepLikeliest(votes, normals, least);

  return votes;
}

Structure inferStructure(const Sites& sites, const Tensors& start, const StructureOptions& options) {
  const Device device = sites.device();
  Voters voters{orderByPlace(sites), {}, 0};
  voters.sigma = options.sigma ? *options.sigma : chooseSigma(voters.ordered);
  const auto vote = [&] { return collectVotes(voters.ordered, voters.tensors, voters.ordered.sites, {voters.sigma}); };
  const bool startsBare = start.size() == 0;
  voters.tensors = startsBare ? ballTensors(device, sites.dimensions, sites.size()) : start.at(voters.ordered.origins);
  voters.tensors = likeliestStructures(vote(), options.normals);
  Tensors tensors = vote();
  const float usual = usualOf(tensors, largestEigenvalue);

  voters.tensors = likeliestStructures(tensors.copyTo(device), options.normals);
  const Buffer<uint32_t> inlierFlags = silenceOutliers(voters, options.normals, usual);
  if (startsBare && !options.sigma) refineDirections(voters, inlierFlags, tensors);

  for (Tensors* scaled : {&tensors, &voters.tensors}) {
    gpu::forEach(device, sites.size(), kernels::ScaleSaliencies{scaled->values.data(), sites.dimensions, 1 / usual});
  }
  Buffer<uint32_t> places(device, sites.size());
  gpu::forEach(device, sites.size(), kernels::InvertOrder{voters.ordered.origins.data(), places.data()});
  return {tensors.at(places), gpu::gather(inlierFlags, places), std::move(voters)};
}

}  // namespace resurface
