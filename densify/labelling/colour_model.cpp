#include "densify/labelling/colour_model.h"

#include <algorithm>

#include "geometry/solvers/linear_solvers.h"

namespace resurface {
namespace {

struct Cluster {
  double count = 0;
  Vec3d sum{};
  Mat3d products{};

  void add(Rgb sample) {
    const Vec3d colour = vectorOf(sample).as<double>();
    ++count;
    sum += colour;
    products = products + outer(colour, colour);
  }
  [[nodiscard]] Vec3d mean() const { return sum / count; }
  [[nodiscard]] Mat3d scatter() const { return products - outer(sum, mean()); }
};

using Clusters = std::array<Cluster, ColourModel::kComponents>;

Clusters splitSamples(std::span<const Rgb> samples) {
  Clusters clusters;
  std::vector<uint8_t> owners(samples.size());
  for (const Rgb sample : samples) clusters[0].add(sample);
  for (int fresh = 1; fresh < ColourModel::kComponents; ++fresh) {
    const auto widest = std::ranges::max_element(
        clusters, {}, [](const Cluster& cluster) { return cluster.count > 0 ? cluster.scatter().trace() : -1; });
    const Vec3d axis = decompose(widest->scatter()).v.transposed().x;
    const double middle = dot(axis, widest->mean());
    *widest = {};
    for (size_t i = 0; i < samples.size(); ++i) {
      if (owners[i] != widest - clusters.begin()) continue;
      if (dot(axis, vectorOf(samples[i])) > middle) owners[i] = fresh;
      clusters.at(owners[i]).add(samples[i]);
    }
  }
  return clusters;
}

ColourModel modelOf(const Clusters& clusters, size_t total) {
  constexpr double kNoiseVariance = 4;  // keeps a flat colour's Gaussian from becoming a spike
  ColourModel model;
  for (const Cluster& cluster : clusters) {
    if (cluster.count == 0) continue;
    const Mat3d covariance = cluster.scatter() * (1 / cluster.count) + Mat3d::identity() * kNoiseVariance;
    const double baseCost =
        0.5 * logarithm(covariance.determinant()) - logarithm(cluster.count / static_cast<double>(total));
    model.components.at(model.count++) = {cluster.mean().as<float>(), (covariance.inverse() * 0.5).as<float>(),
                                          static_cast<float>(baseCost)};
  }
  return model;
}

}  // namespace

ColourModel fitColourModel(std::span<const Rgb> samples) {
  if (samples.empty()) return {};
  ColourModel model = modelOf(splitSamples(samples), samples.size());
  for (int round = 0; round < 2; ++round) {
    Clusters clusters;
    for (const Rgb sample : samples) {
      int likeliest = 0;
      float minimum = INFINITY;
      for (int k = 0; k < model.count; ++k) {
        const float cost = model.components[k].costOf(vectorOf(sample));
        likeliest = cost < minimum ? k : likeliest;
        minimum = lesser(cost, minimum);
      }
      clusters[likeliest].add(sample);
    }
    model = modelOf(clusters, samples.size());
  }
  return model;
}

}  // namespace resurface
