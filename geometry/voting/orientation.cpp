#include "geometry/voting/orientation.h"

#include "geometry/voting/neighbours.h"

namespace resurface {
namespace {

constexpr int kNeighbours = 12;

// From -1 to 1. Two things must say the same: the normals themselves, and one's stick vote at the other. Noise across
// the surface fools the vote, and a second sheet close by or a sharp crease fools the normals.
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

  // The points newly reached from `seed`, which now agree with it, or with an earlier piece that they touch.
  struct Piece {
    std::vector<uint32_t> members;
    float earlierAgreement = 0;
  };

  [[nodiscard]] bool isReached(uint32_t i) const { return reached_[i] != 0; }

  Piece spreadFrom(uint32_t seed) {
    Piece piece;
    ++pieceCount_;
    // A queue per level of doubt stands in for a heap.
    std::array<std::vector<std::pair<uint32_t, bool>>, kLevels> queues{{{{seed, false}}}};
    for (size_t level = 0; level < kLevels;) {
      if (queues.at(level).empty()) {
        ++level;
        continue;
      }
      const auto [i, flip] = queues.at(level).back();
      queues.at(level).pop_back();
      if (isReached(i)) continue;
      reached_[i] = pieceCount_;
      piece.members.push_back(i);
      if (flip) points_[i].normal = -points_[i].normal;
      for (const uint32_t other : std::span(neighbours_).subspan(size_t{i} * kNeighbours, kNeighbours)) {
        if (reached_[other] == pieceCount_) continue;
        const float agreement = agreementOf(points_[i], points_[other]);
        if (isReached(other)) {
          piece.earlierAgreement += agreement;
          continue;
        }
        const auto doubt = static_cast<size_t>(clampTo((1 - magnitude(agreement)) * kLevels, 0.0F, kLevels - 1.0F));
        queues.at(doubt).emplace_back(other, agreement < 0);
        level = std::min(level, doubt);
      }
    }
    return piece;
  }

 private:
  static constexpr size_t kLevels = 32;

  std::span<Point> points_;
  std::vector<uint32_t> neighbours_;
  std::vector<uint32_t> reached_;  // by which piece, counted from 1
  uint32_t pieceCount_ = 0;
};

// Positive if the piece faces the right way.
double rightnessOf(const Orienter::Piece& piece, std::span<const Point> points, std::span<const Vec3f> hints) {
  // Nearness is not mutual, so a few stragglers are reached only from themselves.
  if (magnitude(piece.earlierAgreement) > 0.5F * static_cast<float>(piece.members.size()))
    return piece.earlierAgreement;
  double hinted = 0;
  Vec3d centre{};
  for (const uint32_t i : piece.members) {
    if (!hints.empty()) hinted += dot(points[i].normal, hints[i]);
    centre += points[i].position.as<double>() / static_cast<double>(piece.members.size());
  }
  if (hinted != 0) return hinted;
  double volume = 0;
  for (const uint32_t i : piece.members) {
    volume += points[i].area * dot(points[i].normal, points[i].position.as<double>() - centre);
  }
  return volume;
}

}  // namespace

void orientSurface(Device device, std::span<Point> points, std::span<const Vec3f> hints) {
  if (points.empty()) return;
  std::vector<float> coordinates;
  for (const Point& point : points)
    coordinates.insert(coordinates.end(), {point.position.x, point.position.y, point.position.z});
  const OrderedSites ordered = orderByPlace({3, upload(device, coordinates)});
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
    const Orienter::Piece piece = orienter.spreadFrom(seed);
    if (rightnessOf(piece, points, hints) >= 0) continue;
    for (const uint32_t i : piece.members) points[i].normal = -points[i].normal;
  }
}

}  // namespace resurface
