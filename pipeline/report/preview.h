// Points and cameras in a form that a page can draw at once. pipeline/report/web/scene.js reads it.
#pragma once

#include <optional>
#include <string>

#include "datasets/clouds/ply.h"
#include "geometry/model/mesh.h"
#include "geometry/model/point_cloud.h"
#include "geometry/model/sparse_model.h"

namespace resurface {

// 16 bytes a point: x, y and z as floats; red, green and blue; and its width as the eighths of its logarithm, plus 128.
// `share` of the cloud's points are given, and grow to cover as much.
std::string packPoints(std::span<const Point> points, double share = 1);
std::string packSample(const PointCloud& points, size_t maximum);

// The count of vertices, the vertices as 16 bytes each, and the faces.
std::string packMesh(const HostMesh& mesh);

// Wide enough to be seen.
std::vector<Point> sparsePointsOf(const SparseModel& model);

// JSON: the up axis, the middle and the size of what is seen, and each camera's centre and the corners of its frame.
std::string layoutOf(const SparseModel& model, const Vec3d& up);

struct Preview {
  std::string layout = "null";
  std::string points;
};

// Without `dense`, it shows the sparse points.
Preview previewOf(const SparseModel& model, const Vec3d& up, const std::optional<CloudInParts>& dense);

}  // namespace resurface
