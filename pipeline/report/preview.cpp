#include "pipeline/report/preview.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "datasets/io/files.h"
#include "geometry/camera/pinhole_views.h"
#include "geometry/statistics.h"
#include "gpu/launch/tasks.h"
#include "gpu/primitives/sample.h"

namespace resurface {
namespace {

constexpr size_t kPreviewPoints = 250000;

double distanceSeenFrom(const SparseModel& model, const SparsePoint& point) {
  return norm(point.position - model.camera(point.track[0].photo).pose.centre);
}

}  // namespace

std::string packPoints(std::span<const Point> points, double share) {
  std::string bytes;
  bytes.reserve(16 * points.size());
  for (const Point& point : points) {
    const float width = 128 + 4 * std::log2(point.area / static_cast<float>(share));
    appendPacked(
        bytes, point.position,
        Rgba{point.colour.r, point.colour.g, point.colour.b, static_cast<uint8_t>(clampTo(width, 0.0F, 255.0F))});
  }
  return bytes;
}

std::string packSample(const PointCloud& points, size_t maximum) {
  const std::vector<Point> sample = gpu::evenSample(points, maximum);
  return packPoints(sample, static_cast<double>(sample.size()) / static_cast<double>(points.size()));
}

std::string packMesh(const HostMesh& mesh) {
  std::string bytes;
  appendPacked(bytes, static_cast<uint32_t>(mesh.vertices.size()));
  return bytes.append(bytesOf(std::span(mesh.vertices))).append(bytesOf(std::span(mesh.faces)));
}

std::vector<Point> sparsePointsOf(const SparseModel& model) {
  std::vector<Point> points;
  for (const SparsePoint& point : model.points) {
    const auto width = static_cast<float>(0.003 * distanceSeenFrom(model, point));
    points.push_back(
        {point.position.as<float>(), {}, width, square(width), {point.colour.r, point.colour.g, point.colour.b, 255}});
  }
  return points;
}

std::string layoutOf(const SparseModel& model, const Vec3d& up) {
  const auto listed = [](const Vec3d& v) { return nlohmann::json::array({v.x, v.y, v.z}); };
  const auto medianOf = [&](const auto& valueOf, double fraction = 0.5) {
    std::vector<double> values(model.points.size());
    std::ranges::transform(model.points, values.begin(), valueOf);
    return quantile(values, fraction);
  };
  const auto along = [&](int axis) {
    return medianOf([axis](const SparsePoint& point) { return point.position[axis]; });
  };
  const Vec3d middle{along(0), along(1), along(2)};
  const double distance = medianOf([&](const SparsePoint& point) { return distanceSeenFrom(model, point); });
  nlohmann::json cameras = nlohmann::json::array();
  for (const uint32_t photo : model.registeredPhotos()) {
    Camera camera = model.camera(photo);
    if (camera.intrinsics.isWide()) camera.intrinsics = pinholeViewsOf(camera.intrinsics).front().intrinsics;
    nlohmann::json corners;
    for (const Vec2d& corner : {Vec2d{0, 0}, {1, 0}, {1, 1}, {0, 1}}) {
      const Vec3d ray = camera.ray({corner.x * camera.intrinsics.width, corner.y * camera.intrinsics.height});
      corners.push_back(listed(camera.pose.centre + normalized(ray) * (0.06 * distance)));
    }
    cameras.push_back({{"photo", photo}, {"centre", listed(camera.pose.centre)}, {"corners", corners}});
  }
  const double radius = medianOf([&](const SparsePoint& point) { return norm(point.position - middle); }, 0.9);
  return nlohmann::json{
      {"up", listed(up)}, {"middle", listed(middle)}, {"radius", radius}, {"distance", distance}, {"cameras", cameras}}
      .dump();
}

Preview previewOf(const SparseModel& model, const Vec3d& up, const std::optional<CloudInParts>& dense) {
  if (!dense) return {layoutOf(model, up), packPoints(evenSample(sparsePointsOf(model), kPreviewPoints))};
  std::vector<std::string> parts(dense->partCount);
  gpu::forEachTask(parts.size(), [&](size_t i) {
    const Held<PointCloud> part = dense->points(i);
    parts[i] = packSample(*part, kPreviewPoints * part->size() / dense->pointCount);
  });
  return {layoutOf(model, up), fmt::to_string(fmt::join(parts, ""))};
}

}  // namespace resurface
