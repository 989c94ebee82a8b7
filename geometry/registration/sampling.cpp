#include "geometry/registration/sampling.h"

#include <algorithm>

#include "geometry/model/box.h"

namespace resurface {
namespace {

// Calls visit(members) for each cell that has points. A cell is known by a hash, which also shuffles the cells.
template <class Visit>
void forEachFilledCell(std::span<const Vec3f> points, double cell, const Visit& visit) {
  std::vector<std::pair<uint64_t, uint32_t>> keyed(points.size());
  for (uint32_t i = 0; i < points.size(); ++i) {
    uint64_t key = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const auto index = static_cast<int64_t>(clampTo(std::floor(points[i][axis] / cell), -1e18, 1e18));
      key = (key ^ key >> 29U ^ static_cast<uint64_t>(index)) * 0x9E3779B97F4A7C15ULL + 1;
    }
    keyed[i] = {key, i};
  }
  std::ranges::sort(keyed);
  std::vector<Vec3f> members;
  for (size_t i = 0; i < keyed.size(); ++i) {
    members.push_back(points[keyed[i].second]);
    if (i + 1 < keyed.size() && keyed[i + 1].first == keyed[i].first) continue;
    visit(members);
    members.clear();
  }
}

}  // namespace

std::vector<Vec3f> sampleByArea(const HostMesh& mesh, size_t count) {
  std::vector<double> areaUpTo;
  double area = 0;
  for (size_t face = 0; face < mesh.faces.size(); ++face) {
    const auto [a, b, c] = mesh.cornersOf(face);
    areaUpTo.push_back(area += norm(cross((b - a).as<double>(), (c - a).as<double>())));
  }
  std::vector<Vec3f> points;
  points.reserve(count);
  Random random(1);
  for (size_t i = 0; i < count; ++i) {
    const double share = (static_cast<double>(i) + random.uniform()) / static_cast<double>(count);
    const auto [a, b, c] = mesh.cornersOf(std::ranges::lower_bound(areaUpTo, share * area) - areaUpTo.begin());
    const auto across = static_cast<float>(random.uniform());
    points.push_back(a + (b - a + (c - b) * across) * static_cast<float>(std::sqrt(random.uniform())));
  }
  return points;
}

std::vector<Vec3f> oneInEachCell(std::span<const Vec3f> points, double cell) {
  std::vector<Vec3f> chosen;
  Random random(1);
  forEachFilledCell(points, cell, [&](const std::vector<Vec3f>& members) {
    chosen.push_back(members[random.below(members.size())]);
  });
  return chosen;
}

std::vector<Vec3f> meansOfCells(std::span<const Vec3f> points, double cell) {
  std::vector<Vec3f> means;
  forEachFilledCell(points, cell, [&](const std::vector<Vec3f>& members) {
    Vec3d sum{};
    for (const Vec3f& member : members) sum += member.as<double>();
    means.push_back((sum / static_cast<double>(members.size())).as<float>());
  });
  return means;
}

double cellSideFor(std::span<const Vec3f> points, size_t count) {
  const auto wanted = static_cast<double>(clampTo(points.size() / 4, size_t{1}, count));
  Box box = Box::empty();
  for (const Vec3f& point : points) box.include(point);
  double cell = greater<double>(norm((box.high - box.low).as<double>()), 1e-30) / std::sqrt(wanted);
  // On a surface, the count goes with the inverse square of the side.
  for (int round = 0; round < 20; ++round) {
    const double ratio = static_cast<double>(meansOfCells(points, cell).size()) / wanted;
    cell *= std::sqrt(ratio);
    if (magnitude(ratio - 1) < 0.05) break;
  }
  return cell;
}

}  // namespace resurface
