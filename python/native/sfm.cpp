#include "python/native/cameras.h"

namespace resurface::python {
namespace {

py::object relativePoseOf(const Job& job, const CameraFields& firstFields, const CameraFields& secondFields,
                          const Array<double>& pairs, double maxError) {
  const Camera first = cameraOf(firstFields);
  const Intrinsics lens = cameraOf(secondFields).intrinsics;
  auto found = job.onHost([&] {
    std::vector<BearingPair> bearings;
    for (const Correspondence& pair : itemsOf<Correspondence>(pairs))
      bearings.push_back({first.intrinsics.bearing(pair.first), lens.bearing(pair.second)});
    return estimateTwoViewPose(bearings, {maxError / lesser(first.intrinsics.focal(), lens.focal())});
  });
  if (!found) return py::none();
  const auto& [rotation, translation] = found->model;
  const Pose pose =
      Pose::fromTranslation(rotation * first.pose.rotation, rotation * first.pose.translation() + translation);
  return py::make_tuple(fieldsOf({lens, pose}), adopt<uint32_t>(std::move(found->inliers)));
}

py::object absolutePoseOf(const Job& job, const CameraFields& fields, const Array<double>& points,
                          const Array<double>& pixels, double maxError) {
  const Intrinsics lens = cameraOf(fields).intrinsics;
  auto found = job.onHost([&] {
    std::vector<PointBearing> seen;
    for (const Vec2d& pixel : itemsOf<Vec2d>(pixels))
      seen.push_back({itemsOf<Vec3d>(points)[seen.size()], lens.bearing(pixel)});
    return estimateAbsolutePose(seen, {maxError / lens.focal()});
  });
  if (!found) return py::none();
  return py::make_tuple(fieldsOf({lens, found->model}), adopt<uint32_t>(std::move(found->inliers)));
}

// `pairs` holds a camera and a point for each pixel, by ascending camera. Equal lenses become one.
SparseModel modelOf(const std::vector<CameraFields>& cameras, size_t pointCount, const Array<uint32_t>& pairs,
                    const Array<float>& pixels) {
  SparseModel model{.lenses = {}, .shots = {}, .points = std::vector<SparsePoint>(pointCount)};
  for (const CameraFields& fields : cameras) {
    const auto [intrinsics, pose] = cameraOf(fields);
    const size_t lens = std::ranges::find(model.lenses, intrinsics, &Lens::intrinsics) - model.lenses.begin();
    if (lens == model.lenses.size()) model.lenses.push_back({intrinsics});
    model.shots.push_back({static_cast<uint32_t>(lens), pose});
  }
  const Vec2f* pixel = itemsOf<Vec2f>(pixels).data();
  for (const auto [camera, point] : itemsOf<Vec2<uint32_t>>(pairs))
    model.points[point].track.push_back({camera, *pixel++, 1, 1});
  return model;
}

// The positions, and the pairs that agree with them.
py::tuple triangulated(const Job& job, const std::vector<CameraFields>& cameras, size_t pointCount,
                       const Array<uint32_t>& pairs, const Array<float>& pixels, double maxError) {
  SparseModel model = modelOf(cameras, pointCount, pairs, pixels);
  std::vector<Vec3d> positions(pointCount, {NAN, NAN, NAN});
  std::vector<Vec2<uint32_t>> agreeing;
  job.onHost([&] {
    std::vector<Track> tracks(pointCount);
    for (size_t i = 0; i < pointCount; ++i) tracks[i] = std::move(model.points[i].track);
    for (const SparsePoint& point : triangulate(model, tracks, maxError)) {
      if (point.id >= pointCount) continue;  // a second point, from a track's outliers
      positions[point.id] = point.position;
      for (const Observation& seen : point.track) agreeing.push_back({seen.photo, point.id});
    }
  });
  return py::make_tuple(adopt<double>(std::move(positions)), adopt<uint32_t>(std::move(agreeing)));
}

// The members of each kind of prior, in the order of BundleAdjustmentOptions. A motion is a rotation and a centre.
using Triple = std::array<double, 3>;
using PositionRows = std::vector<std::tuple<uint32_t, Triple, Triple>>;
using PriorFields =
    std::tuple<PositionRows, std::optional<std::pair<double, double>>,
               std::vector<std::tuple<uint32_t, uint32_t, std::array<Triple, 3>, Triple, double, double>>, PositionRows,
               std::vector<std::tuple<uint32_t, uint32_t, double, double>>>;

void addPriors(const PriorFields& priors, BundleAdjustmentOptions& options) {
  const auto& [centres, startPoses, motions, points, distances] = priors;
  for (const auto& [camera, centre, sigma] : centres)
    options.centrePriors.push_back({camera, bitCast<Vec3d>(centre), bitCast<Vec3d>(sigma)});
  if (startPoses) options.startPosePrior = StartPosePrior{startPoses->first, startPoses->second};
  for (const auto& [first, second, rotation, centre, rotationSigma, centreSigma] : motions)
    options.motionPriors.push_back(
        {first, second, {bitCast<Mat3d>(rotation), bitCast<Vec3d>(centre)}, rotationSigma, centreSigma});
  for (const auto& [point, position, sigma] : points)
    options.pointPriors.push_back({point, bitCast<Vec3d>(position), bitCast<Vec3d>(sigma)});
  for (const auto& [first, second, distance, sigma] : distances)
    options.distancePriors.push_back({first, second, distance, sigma});
}

py::tuple adjusted(const Job& job, const std::vector<CameraFields>& cameras, const Array<double>& points,
                   const Array<uint32_t>& pairs, const Array<float>& pixels, bool focalLength, bool principalPoint,
                   bool distortion, double lossScale, int maxIterations, const PriorFields& priors) {
  const std::span start = itemsOf<Vec3d>(points);
  SparseModel model = modelOf(cameras, start.size(), pairs, pixels);
  for (uint32_t i = 0; i < start.size(); ++i) {
    model.points[i].position = start[i];
    model.points[i].id = i;
  }
  BundleAdjustmentOptions options{
      .observationsPerPhoto = INT32_MAX,
      .refineFocalLength = focalLength,
      .refinePrincipalPoint = principalPoint,
      .refineDistortion = distortion,
      .solver = {.maxIterations = maxIterations, .lossScale = lossScale, .functionTolerance = 1e-6}};  // Ceres' default
  addPriors(priors, options);
  const BundleSummary summary = job.onHost([&] { return bundleAdjust(model, options); });
  py::list moved;
  for (size_t i = 0; i < cameras.size(); ++i) moved.append(fieldsOf(model.camera(i)));
  std::vector<Vec3d> positions(start.size());
  std::ranges::transform(model.points, positions.begin(), &SparsePoint::position);
  return py::make_tuple(moved, adopt<double>(std::move(positions)), summary.converged);
}

}  // namespace

void bindSfm(py::module_& module) {
  module.def("relative_pose", relativePoseOf, "job"_a, "first"_a, "second"_a, "pairs"_a, "max_error"_a);
  module.def("absolute_pose", absolutePoseOf, "job"_a, "camera"_a, "points"_a, "pixels"_a, "max_error"_a);
  module.def("triangulate", triangulated, "job"_a, "cameras"_a, "point_count"_a, "pairs"_a, "pixels"_a, "max_error"_a);
  module.def("bundle_adjust", adjusted, "job"_a, "cameras"_a, "points"_a, "pairs"_a, "pixels"_a, "focal_length"_a,
             "principal_point"_a, "distortion"_a, "loss_scale"_a, "max_iterations"_a, "priors"_a);
}

}  // namespace resurface::python
