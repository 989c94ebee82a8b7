#include "densify/raster/section.h"

#include <algorithm>
#include <map>
#include <set>

namespace resurface {
namespace {

// A mesh edge that crosses the cut: its lower vertex, then its upper one.
using CutEdge = std::pair<uint32_t, uint32_t>;

double distanceToSegment(const Vec2d& point, const Vec2d& from, const Vec2d& to) {
  const Vec2d way = to - from;
  const double along = dot(way, way) > 0 ? clampTo(dot(point - from, way) / dot(way, way), 0.0, 1.0) : 0;
  return norm(point - from - way * along);
}

// Douglas and Peucker's algorithm.
Polyline simplifiedLine(const Polyline& line, double tolerance) {
  Polyline kept{line.front()};
  std::vector<size_t> ends{line.size() - 1};
  for (size_t from = 0; !ends.empty();) {
    const size_t to = ends.back();
    std::pair<double, size_t> farthest{tolerance, to};
    for (size_t i = from + 1; i < to; ++i)
      farthest = std::max(farthest, {distanceToSegment(line[i], line[from], line[to]), i});
    if (farthest.second != to) {
      ends.push_back(farthest.second);
      continue;
    }
    kept.push_back(line[from = to]);
    ends.pop_back();
  }
  return kept;
}

// For each face that is cut, the edges by which the line enters and leaves it. A vertex at the height counts as above.
std::multimap<CutEdge, CutEdge> stepsThroughFaces(std::span<const Vec3d> vertices, std::span<const Face> faces,
                                                  double height) {
  std::multimap<CutEdge, CutEdge> steps;
  for (const Face& face : faces) {
    std::optional<CutEdge> rising;
    std::optional<CutEdge> falling;
    for (size_t k = 0; k < 3; ++k) {
      const uint32_t from = face[k];
      const uint32_t to = face[(k + 1) % 3];
      if (vertices[from].z < height && vertices[to].z >= height) rising = {from, to};
      if (vertices[to].z < height && vertices[from].z >= height) falling = {to, from};
    }
    if (rising && falling) steps.emplace(*rising, *falling);
  }
  return steps;
}

}  // namespace

std::optional<double> floorHeightOf(std::span<const Vec3d> vertices, std::span<const Face> faces, double thickness) {
  constexpr double kMinCosine = 0.9;
  constexpr double kMinShare = 0.2;  // of the largest level surface, which may be a table or a bed
  struct Slab {
    double area = 0;
    double moment = 0;
  };
  std::map<double, Slab> slabs;  // overlapping, so that no surface is split between two
  for (const Face& face : faces) {
    const auto [a, b, c] = std::array{vertices[face[0]], vertices[face[1]], vertices[face[2]]};
    const Vec3d normal = cross(b - a, c - a);
    if (!(normal.z > kMinCosine * norm(normal))) continue;
    const double height = (a.z + b.z + c.z) / 3;
    for (const double offset : {0, 1, 2}) {
      Slab& slab = slabs[std::floor(3 * height / thickness) + offset];
      slab = {slab.area + normal.z, slab.moment + normal.z * height};
    }
  }
  double largest = 0;
  for (const auto& [index, slab] : slabs) largest = greater(largest, slab.area);
  for (const auto& [index, slab] : slabs) {
    const auto above = slabs.find(index + 1);
    if (slab.area >= kMinShare * largest && (above == slabs.end() || above->second.area <= slab.area))
      return slab.moment / slab.area;
  }
  return std::nullopt;
}

std::vector<Polyline> sectionOf(std::span<const Vec3d> vertices, std::span<const Face> faces, double height,
                                double tolerance) {
  std::multimap<CutEdge, CutEdge> steps = stepsThroughFaces(vertices, faces, height);
  const auto pointOn = [&](const CutEdge& edge) {
    const Vec3d& low = vertices[edge.first];
    const Vec3d way = vertices[edge.second] - low;
    const Vec3d point = low + way * ((height - low.z) / way.z);
    return Vec2d{point.x, point.y};
  };
  std::vector<Polyline> lines;
  const auto follow = [&](CutEdge edge) {
    Polyline line{pointOn(edge)};
    for (auto step = steps.find(edge); step != steps.end(); step = steps.find(edge)) {
      edge = step->second;
      steps.erase(step);
      line.push_back(pointOn(edge));
    }
    line = simplifiedLine(line, tolerance);
    if (line.size() > 2 || norm(line.back() - line.front()) > tolerance) lines.push_back(std::move(line));
  };
  // Open lines are followed from the mesh's boundary. What is then left is loops.
  std::set<CutEdge> starts;
  for (const auto& [from, to] : steps) starts.insert(from);
  for (const auto& [from, to] : steps) starts.erase(to);
  std::ranges::for_each(starts, follow);
  while (!steps.empty()) follow(steps.begin()->first);
  return lines;
}

}  // namespace resurface
