// PCL's libraries hold its search and its descriptors ready made for these point types, which keeps this quick to
// build.
#include "datasets/modules/pcl.h"

#include <pcl/features/fpfh.h>
#include <pcl/features/normal_3d.h>
#include <pcl/point_types.h>
#include <pcl/registration/icp.h>
#include <pcl/search/kdtree.h>

namespace resurface {
namespace {

using OrientedCloud = pcl::PointCloud<pcl::PointNormal>;

template <class Point, class Values, class Convert>
std::shared_ptr<pcl::PointCloud<Point>> cloudOf(const Values& values, const Convert& convert) {
  auto cloud = std::make_shared<pcl::PointCloud<Point>>();
  cloud->reserve(values.size());
  for (const auto& value : values) cloud->push_back(convert(value));
  return cloud;
}

pcl::PointXYZ xyzOf(const Vec3f& point) { return {point.x, point.y, point.z}; }

OrientedCloud::Ptr orientedCloudOf(std::span<const OrientedPoint> points) {
  return cloudOf<pcl::PointNormal>(points, [](const OrientedPoint& point) {
    const auto& [at, normal] = point;
    return pcl::PointNormal(at.x, at.y, at.z, normal.x, normal.y, normal.z);
  });
}

OrientedPoint orientedPointOf(const pcl::PointNormal& point) {
  return {{point.x, point.y, point.z}, {point.normal_x, point.normal_y, point.normal_z}};
}

Eigen::Matrix4f matrixOf(const Similarity& similarity) {
  Eigen::Matrix4f matrix = Eigen::Matrix4f::Identity();
  const std::array rows{similarity.rotation.x, similarity.rotation.y, similarity.rotation.z};
  for (int row = 0; row < 3; ++row) {
    for (int k = 0; k < 3; ++k) matrix(row, k) = static_cast<float>(similarity.scale * rows.at(row)[k]);
    matrix(row, 3) = static_cast<float>(similarity.shift[row]);
  }
  return matrix;
}

Similarity similarityOf(const Eigen::Matrix4f& matrix) {
  const auto rowOf = [&](int row) { return Vec3d{matrix(row, 0), matrix(row, 1), matrix(row, 2)}; };
  const double scale = norm(rowOf(0));
  return {scale, Mat3d{rowOf(0), rowOf(1), rowOf(2)} * (1 / scale), {matrix(0, 3), matrix(1, 3), matrix(2, 3)}};
}

class KdTreeSearch : public PointSearch {
 public:
  explicit KdTreeSearch(std::span<const Vec3f> points) { tree_.setInputCloud(cloudOf<pcl::PointXYZ>(points, xyzOf)); }

  [[nodiscard]] size_t nearest(const Vec3f& point) const override { return neighboursOf(point, 1).at(0); }

  [[nodiscard]] Vec3f normalAt(const Vec3f& point) const override {
    constexpr int kNeighbours = 12;
    Eigen::Vector4f plane;
    float curvature = 0;
    if (!pcl::computePointNormal(*tree_.getInputCloud(), neighboursOf(point, kNeighbours), plane, curvature) ||
        !plane.allFinite())
      return {};
    return {plane[0], plane[1], plane[2]};
  }

 private:
  [[nodiscard]] pcl::Indices neighboursOf(const Vec3f& point, int count) const {
    pcl::Indices indices;
    std::vector<float> distances;
    tree_.nearestKSearch(xyzOf(point), count, indices, distances);
    return indices;
  }

  pcl::search::KdTree<pcl::PointXYZ> tree_;
};

std::unique_ptr<PointSearch> searchAmong(std::span<const Vec3f> points) {
  return std::make_unique<KdTreeSearch>(points);
}

std::vector<ShapeDescriptor> describe(std::span<const OrientedPoint> points, double radius) {
  const OrientedCloud::Ptr cloud = orientedCloudOf(points);
  pcl::FPFHEstimation<pcl::PointNormal, pcl::PointNormal, pcl::FPFHSignature33> estimation;
  estimation.setInputCloud(cloud);
  estimation.setInputNormals(cloud);
  estimation.setRadiusSearch(radius);
  pcl::PointCloud<pcl::FPFHSignature33> histograms;
  estimation.compute(histograms);
  std::vector<ShapeDescriptor> descriptors(histograms.size());
  for (size_t i = 0; i < descriptors.size(); ++i) {
    std::ranges::transform(histograms[i].histogram, descriptors[i].begin(),
                           [](float value) { return std::isfinite(value) ? value : 0; });
  }
  return descriptors;
}

std::vector<size_t> match(std::span<const ShapeDescriptor> sources, std::span<const ShapeDescriptor> targets) {
  const auto signatureOf = [](const ShapeDescriptor& descriptor) {
    pcl::FPFHSignature33 signature;
    std::ranges::copy(descriptor, signature.histogram);
    return signature;
  };
  pcl::search::KdTree<pcl::FPFHSignature33> tree;
  tree.setInputCloud(cloudOf<pcl::FPFHSignature33>(targets, signatureOf));
  std::vector<size_t> nearest;
  pcl::Indices indices;
  std::vector<float> distances;
  for (const ShapeDescriptor& source : sources) {
    tree.nearestKSearch(signatureOf(source), 1, indices, distances);
    nearest.push_back(indices.at(0));
  }
  return nearest;
}

// PCL's own point-to-plane estimator knows neither a scale nor a robust loss.
class GivenStep
    : public pcl::registration::TransformationEstimationPointToPlaneLLS<pcl::PointNormal, pcl::PointNormal> {
 public:
  explicit GivenStep(PclFunctions::IcpStep step) : step_(std::move(step)) {}

  using TransformationEstimationPointToPlaneLLS::estimateRigidTransformation;
  void estimateRigidTransformation(const OrientedCloud& source, const OrientedCloud& target,
                                   const pcl::Correspondences& correspondences, Matrix4& matrix) const override {
    std::vector<PointMatch> pairs;
    for (const pcl::Correspondence& pair : correspondences)
      pairs.push_back({orientedPointOf(source[pair.index_query]), orientedPointOf(target[pair.index_match])});
    matrix = matrixOf(step_(pairs));
  }

 private:
  PclFunctions::IcpStep step_;
};

std::vector<Similarity> icp(std::span<const OrientedPoint> source, std::span<const OrientedPoint> target,
                            std::span<const Similarity> starts, int iterations, const PclFunctions::IcpStep& step) {
  pcl::IterativeClosestPoint<pcl::PointNormal, pcl::PointNormal> registration;
  registration.setInputSource(orientedCloudOf(source));
  registration.setInputTarget(orientedCloudOf(target));
  registration.setTransformationEstimation(std::make_shared<GivenStep>(step));
  registration.setMaximumIterations(iterations);
  registration.getConvergeCriteria()->setAbsoluteMSE(0);  // the unit may be any
  std::vector<Similarity> refined;
  for (const Similarity& start : starts) {
    OrientedCloud moved;
    registration.align(moved, matrixOf(start));
    refined.push_back(similarityOf(registration.getFinalTransformation()));
  }
  return refined;
}

}  // namespace
}  // namespace resurface

extern "C" const resurface::PclFunctions kResurfaceModule{resurface::searchAmong, resurface::describe, resurface::match,
                                                          resurface::icp};
