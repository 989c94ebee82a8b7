#include "geometry/voting/scale.h"

#include "geometry/statistics.h"
#include "geometry/voting/votes.h"

namespace resurface {
namespace {

constexpr size_t kSitesSampled = 2048;
constexpr int kMostGrowths = 5;
constexpr float kGrowth = 1.4F;
constexpr float kClumpRatio = 2;     // of the usual distance to the neighbours, to that in a clump
constexpr float kLeastGain = 1.08F;  // clean but uneven samples gain a little at any sigma

// The usual share of a tensor that its likeliest structure takes, after ball votes.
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
  constexpr float kLeastShare = 0.3F;
  size_t clear = 0;
  for (size_t i = 0; i < votes.size(); ++i)
    clear += votes[i].saliency(votes[i].likeliestNormals()) > kLeastShare * votes[i].eigenvalue(0) ? 1 : 0;
  return 2 * clear > votes.size();
}

float chooseSigma(const OrderedSites& ordered) {
  const Sites& sites = ordered.sites;
  if (sites.size() < 2) return 1;
  const auto neighbours =
      static_cast<int>(std::min<uint32_t>(clampTo(10 * sites.dimensions, 30, 64), (sites.size() + 1) / 3));
  const Buffer<uint32_t> sample = evenIndices(sites.device(), sites.size(), kSitesSampled);
  const std::vector<float> distances = findNearest(ordered, neighbours, sample).distances.download();
  std::vector<float> radii;
  for (size_t i = neighbours - 1; i < distances.size(); i += neighbours) radii.push_back(distances[i]);

  // Outliers are spread thinly, so the densest tenth is structure even if most sites are not. But where most sites
  // show structure, a far denser clump must not set a scale at which they have no neighbours.
  const Tensors balls = ballTensors(sites.device(), sites.dimensions, sites.size());
  const float usual = median(radii);
  const bool hasClump = quantile(radii, 0.1) < usual / kClumpRatio &&
                        mostShowStructure(collectVotes(ordered, balls, sites.at(sample), {usual}).copyTo(Device::Cpu));
  const float least = hasClump ? usual / kClumpRatio : 0;
  std::vector<float> outsideClumps;
  std::ranges::copy_if(radii, std::back_inserter(outsideClumps), [&](float radius) { return radius >= least; });
  float sigma = std::max(quantile(outsideClumps, 0.1), 1e-15F);
  std::vector<uint32_t> dense = sample.download();
  std::erase_if(dense, [&, i = 0](uint32_t) mutable {
    const float radius = radii[i++];
    return radius > sigma || radius < least;
  });
  const Sites denseSites = sites.at(upload(sites.device(), dense));
  float clarity = clarityAt(ordered, balls, denseSites, sigma);
  for (int growth = 0; growth < kMostGrowths; ++growth) {
    const float wider = clarityAt(ordered, balls, denseSites, kGrowth * sigma);
    if (wider < kLeastGain * clarity) break;
    sigma *= kGrowth;
    clarity = wider;
  }
  return sigma;
}

}  // namespace resurface
