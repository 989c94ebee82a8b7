#include "geometry/voting/orientation.h"

#include "geometry/voting/neighbours.h"

namespace resurface {
namespace {

// With fewer neighbours an unevenly sampled surface falls into components; more would reach across to nearby sheets.
constexpr int kNeighbours = 12;

// How well two normals agree, from -1 to 1. It is the mean of two cosines: between the normals, and between one normal
// and the other's stick vote. Noise across the surface fools the vote, and a nearby sheet or a sharp crease fools the
// normals, so only pairs on which both agree score highly.
float agreementOf(const Point& a, const Point& b) {
  const Vec3f along = normalized(b.position - a.position);
  const float parallel = dot(a.normal, b.normal);
  const float voted = parallel - 2 * dot(a.normal, along) * dot(b.normal, along);
  return (parallel + voted) / 2;
}

class Orienter {
 public:
  Orienter(std::span<Point> points, std::vector<uint32_t> neighbours)
      : points_(points), neighbours_(std::move(neighbours)), reached_(points.size()) {}

  // The points that one propagation reached, all oriented like its seed.
  struct Component {
    std::vector<uint32_t> members;
    float earlierAgreement = 0;  // summed over the edges to earlier components
  };

  [[nodiscard]] bool isReached(uint32_t i) const { return reached_[i] != 0; }

  Component propagateFrom(uint32_t seed) {
    Component component;
    ++componentCount_;
    // Prim's algorithm, with a bucket queue in place of a heap. The first bucket holds the surest edges.
    std::array<std::vector<std::pair<uint32_t, bool>>, kBuckets> queues{{{{seed, false}}}};
    for (size_t lowest = 0; lowest < kBuckets;) {
      if (queues.at(lowest).empty()) {
        ++lowest;
        continue;
      }
      const auto [i, flip] = queues.at(lowest).back();
      queues.at(lowest).pop_back();
      if (isReached(i)) continue;
      reached_[i] = componentCount_;
      component.members.push_back(i);
      if (flip) points_[i].normal = -points_[i].normal;
      for (const uint32_t other : std::span(neighbours_).subspan(size_t{i} * kNeighbours, kNeighbours)) {
        if (reached_[other] == componentCount_) continue;
        const float agreement = agreementOf(points_[i], points_[other]);
        if (isReached(other)) {
          component.earlierAgreement += agreement;
          continue;
        }
        const auto bucket = static_cast<size_t>(clampTo((1 - magnitude(agreement)) * kBuckets, 0.0F, kBuckets - 1.0F));
        queues.at(bucket).emplace_back(other, agreement < 0);
        lowest = std::min(lowest, bucket);
      }
    }
    return component;
  }

 private:
  static constexpr size_t kBuckets = 32;

  std::span<Point> points_;
  std::vector<uint32_t> neighbours_;
  std::vector<uint32_t> reached_;  // by which component, counted from 1
  uint32_t componentCount_ = 0;
};

// Negative if the component should be flipped. Earlier components that it touches decide first, then the hints, then
// the sign of the volume that it encloses.
double orientationScore(const Orienter::Component& component, std::span<const Point> points,
                        std::span<const Vec3f> hints) {
  // The k-nearest-neighbour graph is directed, so no edge leads to a few stragglers. They follow their own neighbours.
  if (magnitude(component.earlierAgreement) > 0.5F * static_cast<float>(component.members.size()))
    return component.earlierAgreement;
  double hinted = 0;
  Vec3d centroid{};
  for (const uint32_t i : component.members) {
    if (!hints.empty()) hinted += dot(points[i].normal, hints[i]);
    centroid += points[i].position.as<double>() / static_cast<double>(component.members.size());
  }
  if (hinted != 0) return hinted;
  double signedVolume = 0;
  for (const uint32_t i : component.members) {
    signedVolume += points[i].area * dot(points[i].normal, points[i].position.as<double>() - centroid);
  }
  return signedVolume;
}

}  // namespace

void orientSurface(Device device, std::span<Point> points, std::span<const Vec3f> hints) {
  if (points.empty()) return;
  std::vector<float> coordinates;
  for (const Point& point : points)
    coordinates.insert(coordinates.end(), {point.position.x, point.position.y, point.position.z});
  const OrderedSites ordered = sortInMortonOrder({3, upload(device, coordinates)});
  const Nearest nearest = findNearest(ordered, kNeighbours);
  const std::vector<uint32_t> origins = ordered.origins.download();
  const std::vector<uint32_t> found = gpu::gather(ordered.origins, nearest.neighbours).download();
  const std::vector<float> distances = nearest.distances.download();
  std::vector<uint32_t> neighbours(found.size());
  for (size_t i = 0; i < points.size(); ++i) {
    std::copy_n(&found[i * kNeighbours], kNeighbours, &neighbours[size_t{origins[i]} * kNeighbours]);
    const float radius = distances[(i + 1) * kNeighbours - 1];
    points[origins[i]].area = std::isfinite(radius) ? static_cast<float>(kPi) * square(radius) / kNeighbours : 0;
  }
  Orienter orienter(points, std::move(neighbours));
  for (const uint32_t seed : origins) {
    if (orienter.isReached(seed)) continue;
    const Orienter::Component component = orienter.propagateFrom(seed);
    if (orientationScore(component, points, hints) >= 0) continue;
    for (const uint32_t i : component.members) points[i].normal = -points[i].normal;
  }
}

}  // namespace resurface
