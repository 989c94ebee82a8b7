// Conversions to PCL's types. Link pcl_common to use them. PCL's coordinates are floats, so for a georeferenced result
// pass the frame's localOrigin, which is subtracted.
#pragma once

#include <pcl/PolygonMesh.h>
#include <pcl/conversions.h>
#include <pcl/point_cloud.h>
#include <pcl/point_types.h>

#include "resurface/reconstruction.h"

namespace resurface {

inline pcl::PointCloud<pcl::PointXYZRGBNormal> toPcl(const ColouredPoints& points, const Vec3d& origin = {}) {
  pcl::PointCloud<pcl::PointXYZRGBNormal> cloud;
  for (size_t i = 0; i < points.positions.size(); ++i) {
    const Vec3f at = (points.positions[i] - origin).as<float>();
    const Vec3f normal = points.normals.empty() ? Vec3f{} : points.normals[i];
    const Rgb colour = points.colours[i];
    cloud.emplace_back(at.x, at.y, at.z, colour.r, colour.g, colour.b, normal.x, normal.y, normal.z);
  }
  return cloud;
}

inline pcl::PolygonMesh toPcl(const TriangleMesh& mesh, const Vec3d& origin = {}) {
  pcl::PointCloud<pcl::PointXYZRGB> vertices;
  for (size_t i = 0; i < mesh.vertices.size(); ++i) {
    const Vec3f at = (mesh.vertices[i] - origin).as<float>();
    vertices.emplace_back(at.x, at.y, at.z, mesh.colours[i].r, mesh.colours[i].g, mesh.colours[i].b);
  }
  pcl::PolygonMesh polygons;
  pcl::toPCLPointCloud2(vertices, polygons.cloud);
  for (const Face& face : mesh.faces) polygons.polygons.emplace_back().vertices.assign(face.begin(), face.end());
  return polygons;
}

}  // namespace resurface
