#include "geometry/voting/scale.h"

#include "geometry/statistics.h"
#include "geometry/voting/votes.h"

namespace resurface {
namespace {

// Only quantiles are taken from the sample, so a larger one would mostly cost time.
constexpr size_t kSitesSampled = 2048;
// Sigma grows by these steps to about five times its start. Coarser steps would overshoot, and smooth detail away.
constexpr int kMaxGrowths = 5;
constexpr float kGrowth = 1.4F;
// Sites whose neighbours are this many times nearer than the median form a clump.
constexpr float kClumpRatio = 2;
// Sigma grows only if clarity rises by this factor, since clean but uneven samples gain a little at any sigma.
constexpr float kMinGain = 1.08F;

// Clarity is the median, after ball voting, of the dominant structure's saliency over the largest eigenvalue.
float clarityAt(const OrderedSites& ordered, const Tensors& balls, const Sites& sample, float sigma) {
  const Tensors votes = collectVotes(ordered, balls, sample, {sigma}).copyTo(Device::Cpu);
  std::vector<float> shares;
  for (size_t i = 0; i < votes.size(); ++i) {
    shares.push_back(votes[i].saliency(votes[i].likeliestNormals()) / (votes[i].eigenvalue(0) + 1e-6F));
  }
  return median(shares);
}

}  // namespace

bool mostShowStructure(const Tensors& votes) {
  // Of the largest eigenvalue. A lower share would count the chance saliencies of outliers as structure.
  constexpr float kMinShare = 0.3F;
  size_t clear = 0;
  for (size_t i = 0; i < votes.size(); ++i)
    clear += votes[i].saliency(votes[i].likeliestNormals()) > kMinShare * votes[i].eigenvalue(0) ? 1 : 0;
  return 2 * clear > votes.size();
}

float chooseSigma(const OrderedSites& ordered) {
  const Sites& sites = ordered.sites;
  if (sites.size() < 2) return 1;
  // A tensor in more dimensions needs more votes. A small set gives a third of its sites, so that sigma stays local.
  const auto neighbours =
      static_cast<int>(std::min<uint32_t>(clampTo(10 * sites.dimensions, 30, 64), (sites.size() + 1) / 3));
  const Buffer<uint32_t> sample = evenIndices(sites.device(), sites.size(), kSitesSampled);
  const std::vector<float> distances = findNearest(ordered, neighbours, sample).distances.download();
  std::vector<float> radii;
  for (size_t i = neighbours - 1; i < distances.size(); i += neighbours) radii.push_back(distances[i]);

  // Outliers are spread thinly, so the densest tenth is structure even if most sites are not. But where most sites
  // show structure, a far denser clump must not set a scale at which they have no neighbours.
  const Tensors balls = ballTensors(sites.device(), sites.dimensions, sites.size());
  const float medianRadius = median(radii);
  const bool hasClump =
      quantile(radii, 0.1) < medianRadius / kClumpRatio &&
      mostShowStructure(collectVotes(ordered, balls, sites.at(sample), {medianRadius}).copyTo(Device::Cpu));
  const float minimum = hasClump ? medianRadius / kClumpRatio : 0;
  std::vector<float> outsideClumps;
  std::ranges::copy_if(radii, std::back_inserter(outsideClumps), [&](float radius) { return radius >= minimum; });
  float sigma = std::max(quantile(outsideClumps, 0.1), 1e-15F);
  std::vector<uint32_t> dense = sample.download();
  std::erase_if(dense, [&, i = 0](uint32_t) mutable {
    const float radius = radii[i++];
    return radius > sigma || radius < minimum;
  });
  const Sites denseSites = sites.at(upload(sites.device(), dense));
  float clarity = clarityAt(ordered, balls, denseSites, sigma);
  for (int growth = 0; growth < kMaxGrowths; ++growth) {
    const float wider = clarityAt(ordered, balls, denseSites, kGrowth * sigma);
    if (wider < kMinGain * clarity) break;
    sigma *= kGrowth;
    clarity = wider;
  }
  return sigma;
}

}  // namespace resurface
