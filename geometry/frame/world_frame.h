// Photos fix a model only up to a similarity, its gauge. These choose one, and say how the result lies in the world.
#pragma once

#include <span>

#include "geometry/frame/geodesy.h"
#include "geometry/model/box.h"
#include "geometry/model/sparse_model.h"

namespace resurface {

struct WorldFrame {
  enum class Units { Arbitrary, Given, Metres };
  enum class CoordinateSystem { Local, Given, EastNorthUp };
  // How a part of the frame is known.
  enum class Evidence {
    Convention,
    LevelPhotos,
    GivenCameras,
    Gps,
    GimbalTags,
    RotationAxis,
    Ground,
    Support,
    Markers,
    ScaleBars,
    ControlPoints,
    ByHand,
    EarlierRun,
    SavedScale,
    DevicePoses,
    Walls,
    Baseline
  };

  CoordinateSystem coordinateSystem = CoordinateSystem::Local;
  Evidence originFrom = Evidence::Convention;
  Vec3d up{0, 0, 1};
  Evidence upFrom = Evidence::LevelPhotos;
  Units units = Units::Arbitrary;
  Evidence unitsFrom = Evidence::Convention;

  // Floats cannot hold coordinates such as UTM's, so model.glb and the dense stages are about this point.
  Vec3d localOrigin{};
  // For EastNorthUp: where its origin is, and how far the cameras typically lie from their fixes.
  std::optional<GeoPosition> geodeticOrigin{};
  std::optional<double> gpsErrorMetres{};

  static WorldFrame ofGivenCameras(const Vec3d& up) {
    return {CoordinateSystem::Given, Evidence::GivenCameras, up,
            Evidence::LevelPhotos,   Units::Given,           Evidence::GivenCameras};
  }

  static WorldFrame ofGps(const GeoPosition& origin, double errorMetres) {
    return {CoordinateSystem::EastNorthUp,
            Evidence::Gps,
            {0, 0, 1},
            Evidence::Gps,
            Units::Metres,
            Evidence::Gps,
            {},
            origin,
            errorMetres};
  }
};

// All that had a say in each part of a frame. The first decides, and overrules the others.
struct FrameEvidence {
  std::vector<WorldFrame::Evidence> scale, level, position;
};

struct Similarity {
  double scale = 1;
  Mat3d rotation = Mat3d::identity();
  Vec3d shift{0, 0, 0};

  Vec3d operator()(const Vec3d& point) const { return rotation * point * scale + shift; }
  Pose operator()(const Pose& pose) const { return {pose.rotation * rotation.transposed(), (*this)(pose.centre)}; }

  // First `other`, then this one.
  Similarity operator*(const Similarity& other) const {
    return {scale * other.scale, rotation * other.rotation, (*this)(other.shift)};
  }

  [[nodiscard]] Similarity inverse() const {
    return {1 / scale, rotation.transposed(), rotation.transposed() * shift * (-1 / scale)};
  }
};

// The smallest box along the axes that holds a bounded box once it is moved.
Box boundsOfMoved(const Box& box, const Similarity& similarity);

// The least-squares similarity that carries `from` onto `to` (Umeyama 1991). Tilting z counts as if it moved
// a point `uprightLever` above the others, in the units of `to`; that settles the roll of points along a line.
Similarity fitSimilarity(std::span<const Vec3d> from, std::span<const Vec3d> to, double uprightLever = 0);

void transform(SparseModel& model, const Similarity& similarity);

// Turns the model so that `up` becomes z; puts the origin amid its points; and scales it so that the median distance
// from a camera to what it sees is 10. `ups` holds the direction in each photo that is up when it is shown.
void standUpright(SparseModel& model, std::span<const Vec2d> ups, const Vec3d& up);
// With the up that findVertical gives.
void standUpright(SparseModel& model, std::span<const Vec2d> ups);

// The axis, or its opposite, that is most nearly up.
Vec3d upAxisOf(const SparseModel& model, std::span<const Vec2d> ups);

// A round-numbered position near the points, about which floats resolve them; 0 if that is near enough. It is for the
// model as `placement` moves it.
Vec3d localOriginOf(const SparseModel& model, const Similarity& placement = {});

}  // namespace resurface
