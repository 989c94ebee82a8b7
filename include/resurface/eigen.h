// Conversions to Eigen's types. Link Eigen3::Eigen to use them.
#pragma once

#include <Eigen/Geometry>
#include <vector>

#include "geometry/camera/camera.h"

namespace resurface {

template <class T>
Eigen::Matrix<T, 3, 1> toEigen(const Vec3<T>& vector) {
  return {vector.x, vector.y, vector.z};
}

template <class T>
Eigen::Matrix<T, 3, 3> toEigen(const Mat3<T>& matrix) {
  Eigen::Matrix<T, 3, 3> rows;
  rows << toEigen(matrix.x).transpose(), toEigen(matrix.y).transpose(), toEigen(matrix.z).transpose();
  return rows;
}

// A column for each vector.
template <class T>
Eigen::Matrix<T, 3, Eigen::Dynamic> toEigen(const std::vector<Vec3<T>>& vectors) {
  Eigen::Matrix<T, 3, Eigen::Dynamic> columns(3, vectors.size());
  for (Eigen::Index i = 0; i < columns.cols(); ++i) columns.col(i) = toEigen(vectors[i]);
  return columns;
}

// From the world to the camera.
inline Eigen::Isometry3d toEigen(const Pose& pose) {
  Eigen::Isometry3d isometry = Eigen::Isometry3d::Identity();
  isometry.linear() = toEigen(pose.rotation);
  isometry.translation() = toEigen(pose.translation());
  return isometry;
}

inline Vec3d fromEigen(const Eigen::Vector3d& vector) { return {vector.x(), vector.y(), vector.z()}; }

inline Pose fromEigen(const Eigen::Isometry3d& worldToCamera) {
  const auto row = [&](int i) { return fromEigen(Eigen::Vector3d(worldToCamera.linear().row(i))); };
  return Pose::fromTranslation({row(0), row(1), row(2)}, fromEigen(Eigen::Vector3d(worldToCamera.translation())));
}

}  // namespace resurface
