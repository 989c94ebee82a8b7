#include "densify/atlas/unwrap.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <queue>
#include <set>

#include "densify/texture/normals.h"
#include "geometry/disjoint_sets.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

using Patch = std::vector<uint32_t>;  // faces, ascending

constexpr size_t kMaxChartFaces = 8000;  // bounds the time of one solve

class Unwrapper {
 public:
  Unwrapper(const HostMesh& mesh, std::span<const float> densities)
      : mesh_(mesh), densities_(densities), neighbours_(neighboursOf(mesh)) {}

  [[nodiscard]] std::vector<UvChart> splitUntilFlat() const {
    Patch all(mesh_.faces.size());
    std::iota(all.begin(), all.end(), 0);
    std::vector<UvChart> charts;
    for (std::vector<Patch> patches = componentsOf(all, std::vector<uint8_t>(all.size())); !patches.empty();) {
      std::vector<std::optional<UvChart>> flat(patches.size());
      std::vector<std::vector<Patch>> halves(patches.size());
      gpu::forEachTask(patches.size(), [&](size_t i) {
        flat[i] = chartOf(patches[i]);
        if (!flat[i]) halves[i] = halved(patches[i]);
      });
      patches.clear();
      for (std::optional<UvChart>& chart : flat) {
        if (chart) charts.push_back(std::move(*chart));
      }
      for (std::vector<Patch>& parts : halves) std::ranges::move(parts, std::back_inserter(patches));
    }
    return charts;
  }

  // Each round tries disjoint pairs, first those whose seam is the largest part of one's boundary.
  void merge(std::vector<UvChart>& charts) const {
    constexpr int kMaxRounds = 24;
    std::set<std::pair<uint32_t, uint32_t>> tried;
    for (int round = 0; round < kMaxRounds; ++round) {
      std::vector<std::pair<uint32_t, uint32_t>> pairs;
      std::vector<bool> isPaired(charts.size());
      for (const auto& [share, pair] : seamsBetween(charts)) {
        if (isPaired[pair.first] || isPaired[pair.second] || !tried.insert(pair).second) continue;
        isPaired[pair.first] = isPaired[pair.second] = true;
        pairs.push_back(pair);
      }
      if (pairs.empty()) break;
      std::vector<std::optional<UvChart>> joined(pairs.size());
      gpu::forEachTask(pairs.size(), [&](size_t i) {
        Patch both;
        std::ranges::merge(charts[pairs[i].first].faces, charts[pairs[i].second].faces, std::back_inserter(both));
        joined[i] = chartOf(both);
      });
      for (size_t i = 0; i < pairs.size(); ++i) {
        std::optional<UvChart>& chart = joined[i];
        if (!chart) continue;
        charts[pairs[i].first] = charts[pairs[i].second] = {};
        charts.push_back(std::move(*chart));
      }
    }
    std::erase_if(charts, [](const UvChart& chart) { return chart.faces.empty(); });
  }

 private:
  [[nodiscard]] std::optional<UvChart> chartOf(const Patch& patch) const {
    if (patch.size() > kMaxChartFaces || !hasOneDensity(patch)) return std::nullopt;
    return flatten(mesh_, neighbours_, patch);
  }

  [[nodiscard]] bool hasOneDensity(const Patch& patch) const {
    if (densities_.empty()) return true;
    const auto areaOf = [&](uint32_t face) { return norm(areaNormalOf(mesh_.cornersOf(face)).as<double>()); };
    double area = 0;
    double texels = 0;
    for (const uint32_t face : patch) {
      area += areaOf(face);
      texels += areaOf(face) * square(densities_[face]);
    }
    double blurred = 0;
    for (const uint32_t face : patch)
      blurred += square(densities_[face]) * area > 4 * texels ? areaOf(face) * square(densities_[face]) : 0;
    return blurred <= 0.2 * texels;
  }

  // Per face of the patch and edge, the neighbour's place in the patch, or kNone.
  [[nodiscard]] FaceNeighbours linksWithin(const Patch& patch) const {
    FaceNeighbours links(patch.size());
    for (size_t i = 0; i < patch.size(); ++i) {
      std::ranges::transform(neighbours_[patch[i]], links[i].begin(), [&](uint32_t face) {
        const auto at = std::ranges::lower_bound(patch, face);
        return at != patch.end() && *at == face ? static_cast<uint32_t>(at - patch.begin()) : kNone;
      });
    }
    return links;
  }

  [[nodiscard]] std::vector<Patch> componentsOf(const Patch& patch, std::span<const uint8_t> sides) const {
    const FaceNeighbours links = linksWithin(patch);
    DisjointSets sets(patch.size());
    for (uint32_t i = 0; i < patch.size(); ++i) {
      for (const uint32_t other : links[i]) {
        if (other != kNone && sides[other] == sides[i]) sets.join(i, other);
      }
    }
    std::map<uint32_t, Patch> byRoot;
    for (uint32_t i = 0; i < patch.size(); ++i) byRoot[sets.rootOf(i)].push_back(patch[i]);
    std::vector<Patch> components;
    components.reserve(byRoot.size());
    for (auto& [root, faces] : byRoot) components.push_back(std::move(faces));
    return components;
  }

  // By Dijkstra's algorithm. A bend lengthens the way, so that two regions meet at a crease (Katz and Tal 2003).
  [[nodiscard]] std::vector<float> distancesFrom(uint32_t seed, const Patch& patch, const FaceNeighbours& links) const {
    std::vector<float> distances(patch.size(), INFINITY);
    std::priority_queue<std::pair<float, uint32_t>> queue;
    for (queue.emplace(distances[seed] = 0, seed); !queue.empty();) {
      const auto [negated, at] = queue.top();
      queue.pop();
      if (-negated > distances[at]) continue;
      const Vec3f normal = normalized(areaNormalOf(mesh_.cornersOf(patch[at])));
      for (const uint32_t other : links[at]) {
        if (other == kNone) continue;
        const float bend = 1 - dot(normal, normalized(areaNormalOf(mesh_.cornersOf(patch[other]))));
        const float distance =
            distances[at] + norm(mesh_.centreOf(patch[at]) - mesh_.centreOf(patch[other])) * (1 + 4 * bend);
        if (distance < distances[other]) queue.emplace(-(distances[other] = distance), other);
      }
    }
    return distances;
  }

  [[nodiscard]] std::vector<Patch> halved(const Patch& patch) const {
    const FaceNeighbours links = linksWithin(patch);
    const auto farthestIn = [](const std::vector<float>& distances) {
      return static_cast<uint32_t>(std::ranges::max_element(distances) - distances.begin());
    };
    const uint32_t seed = farthestIn(distancesFrom(0, patch, links));
    const std::vector<float> first = distancesFrom(seed, patch, links);
    const std::vector<float> second = distancesFrom(farthestIn(first), patch, links);
    std::vector<uint8_t> sides(patch.size());
    std::ranges::transform(first, second, sides.begin(), std::less{});
    // A face that juts into the other half goes over to it, which shortens the seam.
    for (size_t i = 0; i < 2 * patch.size(); ++i) {
      const size_t face = i % patch.size();
      const auto isAcross = [&](uint32_t other) { return other != kNone && sides[other] != sides[face]; };
      if (std::ranges::count_if(links[face], isAcross) >= 2) sides[face] ^= 1U;
    }
    if (std::ranges::count(sides, sides[0]) == std::ssize(sides)) sides[seed] ^= 1U;
    return componentsOf(patch, sides);
  }

  // Pairs of charts, by the negated share of the shorter boundary that lies between them. A short seam would join them
  // into a shape that packs badly.
  [[nodiscard]] std::set<std::pair<double, std::pair<uint32_t, uint32_t>>> seamsBetween(
      const std::vector<UvChart>& charts) const {
    constexpr double kMinShare = 0.15;
    std::vector<uint32_t> owners(mesh_.faces.size());
    for (uint32_t i = 0; i < charts.size(); ++i) {
      for (const uint32_t face : charts[i].faces) owners[face] = i;
    }
    std::map<std::pair<uint32_t, uint32_t>, double> seams;
    std::vector<double> boundaries(charts.size());
    for (uint32_t face = 0; face < owners.size(); ++face) {
      for (int k = 0; k < 3; ++k) {
        const uint32_t other = neighbours_[face][k] == kNone ? kNone : owners[neighbours_[face][k]];
        if (other == owners[face]) continue;
        const std::array<Vec3f, 3> corners = mesh_.cornersOf(face);
        const double length = norm(corners[(k + 1) % 3] - corners[k]);
        boundaries[owners[face]] += length;
        if (other < owners[face]) seams[{other, owners[face]}] += length;
      }
    }
    std::set<std::pair<double, std::pair<uint32_t, uint32_t>>> ranked;
    for (const auto& [pair, length] : seams) {
      const double share = length / lesser(boundaries[pair.first], boundaries[pair.second]);
      if (share >= kMinShare) ranked.emplace(-share, pair);
    }
    return ranked;
  }

  const HostMesh& mesh_;
  std::span<const float> densities_;
  FaceNeighbours neighbours_;
};

}  // namespace

std::vector<UvChart> unwrap(const HostMesh& mesh, std::span<const float> densities) {
  const Unwrapper unwrapper(mesh, densities);
  std::vector<UvChart> charts = unwrapper.splitUntilFlat();
  unwrapper.merge(charts);
  return charts;
}

}  // namespace resurface
