#include "geometry/model/view_clusters.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

#include "gpu/base/arithmetic.h"

namespace resurface {
namespace {

// The covisibility graph among some photos, which must be ascending. A node is an index into that list.
class Subgraph {
 public:
  Subgraph(const Overlaps& overlaps, const std::vector<uint32_t>& photos)
      : edges_(photos.size()), degrees_(photos.size(), 1) {
    for (size_t i = 0; i < photos.size(); ++i) {
      for (const auto& [other, weight] : overlaps[photos[i]]) {
        const auto at = std::ranges::lower_bound(photos, other);
        if (at == photos.end() || *at != other) continue;
        edges_[i].emplace_back(at - photos.begin(), weight);
        degrees_[i] += weight;
      }
    }
  }

  // The nodes sorted by the Fiedler vector, which runs from one end of the graph to the other (Shi and Malik 2000). It
  // is found by power iteration on a lazy random walk, with the constant eigenvector projected out.
  [[nodiscard]] std::vector<uint32_t> spectralOrder() const {
    std::vector<double> eigenvector(edges_.size());
    for (size_t i = 0; i < eigenvector.size(); ++i) eigenvector[i] = Random(1, i).uniform();
    // A larger graph converges more slowly. The cap bounds the time; a rough vector only gives a worse cut.
    for (size_t step = 0; step < std::min<size_t>(100 + 10 * eigenvector.size(), 3000); ++step) {
      const double mean = std::inner_product(eigenvector.begin(), eigenvector.end(), degrees_.begin(), 0.0) / volume();
      const double range = std::ranges::max(eigenvector) - std::ranges::min(eigenvector) + 1e-30;
      const std::vector<double> before = eigenvector;
      for (size_t i = 0; i < eigenvector.size(); ++i) {
        for (const auto& [other, weight] : edges_[i])
          eigenvector[i] += (before[other] - before[i]) * weight / (2 * degrees_[i]);
        eigenvector[i] = (eigenvector[i] - mean) / range;
      }
    }
    std::vector<uint32_t> order(eigenvector.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](uint32_t i) { return eigenvector[i]; });
    return order;
  }

  // How many nodes of `order` go to the first side of the minimum normalised cut. Each side gets a quarter or more,
  // which keeps the recursion shallow.
  [[nodiscard]] size_t bestCut(const std::vector<uint32_t>& order) const {
    std::vector<bool> isFirst(order.size());
    const double totalVolume = volume();
    double cut = 0;
    double firstVolume = 0;
    std::pair<double, size_t> best{INFINITY, 1};
    for (size_t count = 1; count < order.size(); ++count) {
      const uint32_t moved = order[count - 1];
      isFirst[moved] = true;
      firstVolume += degrees_[moved];
      for (const auto& [other, weight] : edges_[moved]) cut += isFirst[other] ? -weight : weight;
      if (4 * std::min(count, order.size() - count) >= order.size())
        best = std::min(best, {cut / firstVolume + cut / (totalVolume - firstVolume), count});
    }
    return best.second;
  }

 private:
  [[nodiscard]] double volume() const { return std::accumulate(degrees_.begin(), degrees_.end(), 0.0); }

  std::vector<std::vector<std::pair<uint32_t, double>>> edges_;
  std::vector<double> degrees_;
};

void splitTargets(const Overlaps& overlaps, const std::vector<uint32_t>& photos, size_t maximum,
                  std::vector<ViewCluster>& clusters) {
  if (photos.size() <= maximum) return clusters.push_back({photos, {}});
  const Subgraph graph(overlaps, photos);
  const std::vector<uint32_t> order = graph.spectralOrder();
  const size_t firstCount = graph.bestCut(order);
  std::array<std::vector<uint32_t>, 2> sides;
  for (size_t i = 0; i < order.size(); ++i) sides.at(i < firstCount ? 0 : 1).push_back(photos[order[i]]);
  for (std::vector<uint32_t>& side : sides) {
    std::ranges::sort(side);
    splitTargets(overlaps, side, maximum, clusters);
  }
}

std::vector<uint32_t> strongest(const std::map<uint32_t, double>& weights, size_t maximum) {
  std::vector<uint32_t> photos;
  photos.reserve(weights.size());
  for (const auto& [photo, weight] : weights) photos.push_back(photo);
  std::ranges::stable_sort(photos, std::greater{}, [&](uint32_t photo) { return weights.at(photo); });
  photos.resize(std::min(photos.size(), maximum));
  std::ranges::sort(photos);
  return photos;
}

}  // namespace

Overlaps overlapsOf(const PhotoLists& tracks, size_t photoCount) {
  Overlaps overlaps(photoCount);
  for (const std::vector<uint32_t>& track : tracks) {
    for (const uint32_t a : track) {
      for (const uint32_t b : track) {
        if (a != b) ++overlaps[a][b];
      }
    }
  }
  return overlaps;
}

PhotoLists bestNeighbours(const Overlaps& overlaps) {
  std::vector<std::set<uint32_t>> both(overlaps.size());
  for (uint32_t photo = 0; photo < overlaps.size(); ++photo) {
    for (const uint32_t other : strongest(overlaps[photo], 30)) {
      both[photo].insert(other);
      both[other].insert(photo);
    }
  }
  PhotoLists lists;
  for (const std::set<uint32_t>& photos : both) lists.emplace_back(photos.begin(), photos.end());
  return lists;
}

std::vector<ViewCluster> clusterViews(const Overlaps& overlaps, size_t maxPhotos) {
  std::vector<uint32_t> photos;
  for (uint32_t photo = 0; photo < overlaps.size(); ++photo) {
    if (!overlaps[photo].empty()) photos.push_back(photo);
  }
  if (photos.size() <= maxPhotos) return {{photos, {}}};
  std::vector<ViewCluster> clusters;
  // A quarter of each cluster is kept free for the neighbours that its outermost targets need for stereo.
  splitTargets(overlaps, photos, std::max<size_t>(maxPhotos * 3 / 4, 1), clusters);
  for (auto& [targets, others] : clusters) {
    std::map<uint32_t, double> outside;
    for (const uint32_t photo : targets) {
      for (const auto& [other, weight] : overlaps[photo]) {
        if (!std::ranges::binary_search(targets, other)) outside[other] += weight;
      }
    }
    others = strongest(outside, std::min(maxPhotos - targets.size(), std::max<size_t>(targets.size() / 2, 4)));
  }
  return clusters;
}

}  // namespace resurface
