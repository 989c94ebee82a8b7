#include "geometry/model/view_clusters.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

#include "gpu/base/arithmetic.h"

namespace resurface {
namespace {

// The overlaps within some photos, by their places in the list.
class Subgraph {
 public:
  Subgraph(const Overlaps& overlaps, const std::vector<uint32_t>& photos)
      : links_(photos.size()), degrees_(photos.size(), 1) {
    for (size_t i = 0; i < photos.size(); ++i) {
      for (const auto& [other, weight] : overlaps[photos[i]]) {
        const auto at = std::ranges::lower_bound(photos, other);
        if (at == photos.end() || *at != other) continue;
        links_[i].emplace_back(at - photos.begin(), weight);
        degrees_[i] += weight;
      }
    }
  }

  // Along the slowest mode of a random walk, which runs from one end of the graph to the other (Shi and Malik 2000).
  [[nodiscard]] std::vector<uint32_t> order() const {
    std::vector<double> mode(links_.size());
    for (size_t i = 0; i < mode.size(); ++i) mode[i] = Random(1, i).uniform();
    for (size_t step = 0; step < std::min<size_t>(100 + 10 * mode.size(), 3000); ++step) {
      const double mean = std::inner_product(mode.begin(), mode.end(), degrees_.begin(), 0.0) / volume();
      const double spread = std::ranges::max(mode) - std::ranges::min(mode) + 1e-30;
      const std::vector<double> before = mode;
      for (size_t i = 0; i < mode.size(); ++i) {
        for (const auto& [other, weight] : links_[i])
          mode[i] += (before[other] - before[i]) * weight / (2 * degrees_[i]);
        mode[i] = (mode[i] - mean) / spread;
      }
    }
    std::vector<uint32_t> places(mode.size());
    std::iota(places.begin(), places.end(), 0);
    std::ranges::stable_sort(places, {}, [&](uint32_t i) { return mode[i]; });
    return places;
  }

  // How many of `places` go to the first side of the least normalised cut; each side gets a quarter or more.
  [[nodiscard]] size_t bestCut(const std::vector<uint32_t>& places) const {
    std::vector<bool> isFirst(places.size());
    const double whole = volume();
    double cut = 0;
    double firstVolume = 0;
    std::pair<double, size_t> best{INFINITY, 1};
    for (size_t count = 1; count < places.size(); ++count) {
      const uint32_t moved = places[count - 1];
      isFirst[moved] = true;
      firstVolume += degrees_[moved];
      for (const auto& [other, weight] : links_[moved]) cut += isFirst[other] ? -weight : weight;
      if (4 * std::min(count, places.size() - count) >= places.size())
        best = std::min(best, {cut / firstVolume + cut / (whole - firstVolume), count});
    }
    return best.second;
  }

 private:
  [[nodiscard]] double volume() const { return std::accumulate(degrees_.begin(), degrees_.end(), 0.0); }

  std::vector<std::vector<std::pair<uint32_t, double>>> links_;
  std::vector<double> degrees_;
};

void splitTargets(const Overlaps& overlaps, const std::vector<uint32_t>& photos, size_t most,
                  std::vector<ViewCluster>& clusters) {
  if (photos.size() <= most) return clusters.push_back({photos, {}});
  const Subgraph graph(overlaps, photos);
  const std::vector<uint32_t> places = graph.order();
  const size_t firstCount = graph.bestCut(places);
  std::array<std::vector<uint32_t>, 2> sides;
  for (size_t i = 0; i < places.size(); ++i) sides.at(i < firstCount ? 0 : 1).push_back(photos[places[i]]);
  for (std::vector<uint32_t>& side : sides) {
    std::ranges::sort(side);
    splitTargets(overlaps, side, most, clusters);
  }
}

std::vector<uint32_t> strongest(const std::map<uint32_t, double>& weights, size_t most) {
  std::vector<uint32_t> photos;
  photos.reserve(weights.size());
  for (const auto& [photo, weight] : weights) photos.push_back(photo);
  std::ranges::stable_sort(photos, std::greater{}, [&](uint32_t photo) { return weights.at(photo); });
  photos.resize(std::min(photos.size(), most));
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

std::vector<ViewCluster> clusterViews(const Overlaps& overlaps, size_t mostPhotos) {
  std::vector<uint32_t> photos;
  for (uint32_t photo = 0; photo < overlaps.size(); ++photo) {
    if (!overlaps[photo].empty()) photos.push_back(photo);
  }
  if (photos.size() <= mostPhotos) return {{photos, {}}};
  std::vector<ViewCluster> clusters;
  splitTargets(overlaps, photos, std::max<size_t>(mostPhotos * 3 / 4, 1), clusters);
  for (auto& [targets, others] : clusters) {
    std::map<uint32_t, double> outside;
    for (const uint32_t photo : targets) {
      for (const auto& [other, weight] : overlaps[photo]) {
        if (!std::ranges::binary_search(targets, other)) outside[other] += weight;
      }
    }
    others = strongest(outside, std::min(mostPhotos - targets.size(), std::max<size_t>(targets.size() / 2, 4)));
  }
  return clusters;
}

}  // namespace resurface
