#include "pipeline/compare/compared_surface.h"

#include <fmt/core.h>

#include "datasets/clouds/las.h"
#include "datasets/clouds/point_table.h"
#include "geometry/registration/sampling.h"
#include "geometry/statistics.h"

namespace resurface {
namespace {

constexpr size_t kSurfaceSamples = 200000;

std::pair<std::vector<Vec3d>, std::vector<Face>> readSurfaceFile(const Path& path) {
  const std::string start = readFileStart(path, 4);
  if (start == "LASF") return {readLasPositions(path), {}};
  auto [table, faces] =
      start.starts_with("ply") ? readPlyMesh(path) : std::pair(readPointTable(path), std::vector<Face>());
  std::array axes{table.find("x"), table.find("y"), table.find("z")};
  for (size_t axis = 0; axis < 3; ++axis) {
    if (table.columns.size() >= 3 && table.columns[axis].name.empty()) axes.at(axis) = &table.columns[axis];
    if (axes.at(axis) == nullptr) {
      throw Error(Error::Kind::BadInput,
                  fmt::format("{} has no x, y and z. Give a cloud or a mesh as PLY, PCD or LAS.", path.string()));
    }
  }
  std::vector<Vec3d> positions(table.rowCount());
  for (size_t row = 0; row < positions.size(); ++row)
    positions[row] = {axes[0]->values[row], axes[1]->values[row], axes[2]->values[row]};
  return {std::move(positions), std::move(faces)};
}

Vec3d medianPositionOf(const std::vector<Vec3d>& positions) {
  std::array<std::vector<double>, 3> axes;
  for (const Vec3d& position : evenSample(positions, 10000)) {
    for (int axis = 0; axis < 3 && std::isfinite(norm(position)); ++axis) axes.at(axis).push_back(position[axis]);
  }
  return axes[0].empty() ? Vec3d{} : Vec3d{median(axes[0]), median(axes[1]), median(axes[2])};
}

}  // namespace

ComparedSurface::ComparedSurface(const Path& path) {
  constexpr size_t kMinPoints = 100;
  const auto [positions, faces] = readSurfaceFile(path);
  origin_ = medianPositionOf(positions);
  for (const Vec3d& position : positions) {
    const Vec3f local = (position - origin_).as<float>();
    if (std::isfinite(norm(local))) points_.push_back(local);
    if (!faces.empty()) mesh_.vertices.push_back({local, {}});
  }
  std::ranges::copy_if(faces, std::back_inserter(mesh_.faces), [&](const Face& face) {
    const Vec3f& first = mesh_.vertices[face[0]].position;
    return std::isnormal(
        norm(cross(mesh_.vertices[face[1]].position - first, mesh_.vertices[face[2]].position - first)));
  });
  if (!mesh_.faces.empty()) {
    faces_.emplace(mesh_);
  } else if (points_.size() >= kMinPoints) {
    search_ = libPcl().searchAmong(points_);
  } else {
    throw Error(Error::Kind::BadInput,
                fmt::format("{} has no faces and only {} points. Give a mesh, or a denser cloud.", path.string(),
                            points_.size()));
  }
}

std::vector<Vec3f> ComparedSurface::sample(double cell) const {
  return faces_ ? sampleByArea(mesh_, kSurfaceSamples) : evenSample(oneInEachCell(points_, cell), kSurfaceSamples);
}

std::vector<Vec3f> ComparedSurface::sample() const {
  constexpr size_t kCells = 20000;
  return sample(faces_ ? 0 : cellSideFor(evenSample(points_, kSurfaceSamples), kCells) / 3);
}

OrientedPoint ComparedSurface::nearestTo(const Vec3f& point) const {
  if (search_) {
    const Vec3f& nearest = points_[search_->nearest(point)];
    return {nearest, search_->normalAt(nearest)};
  }
  const auto [face, weights] = faces_->nearest({point});
  const auto [a, b, c] = mesh_.cornersOf(face);
  return {a + (b - a) * weights.y + (c - a) * weights.z, normalized(cross(b - a, c - a))};
}

double ComparedSurface::distanceTo(const Vec3f& point) const {
  return norm((search_ ? points_[search_->nearest(point)] : nearestTo(point).position) - point);
}

}  // namespace resurface
