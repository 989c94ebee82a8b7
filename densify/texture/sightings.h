// Visibility for texturing: which photos see each face and how well, by a z-buffer per photo; and the gain compensation
// that evens out their exposures.
#pragma once

#include "densify/texture/raster.h"
#include "features/photos/photos.h"
#include "geometry/camera/photo_warp.h"

namespace resurface {

struct TextureView {
  Camera camera;
  std::function<HeldPhoto()> photo;
  Vec3f gain{1, 1, 1};  // brings its exposure to that of the others
  PhotoWarp warp{};

  // Projects a point, which must lie in front of the camera, into the photo.
  [[nodiscard]] Vec2f pixelOf(const Vec3f& point) const {
    return WarpView{warp.shifts.data(), camera.intrinsics.width, camera.intrinsics.height}.moved(
        camera.project(point.as<double>()).value_or(Vec2d{}).as<float>());
  }
  [[nodiscard]] Vec3f levelled(const Vec3f& colour) const {
    return {colour.x * gain.x, colour.y * gain.y, colour.z * gain.z};
  }
};

struct PointInView {
  uint32_t view;
  Vec3f point;
};

// Returns each point's colour in its view, times the view's gain. Each photo is read once.
std::vector<Vec3f> coloursOf(std::span<const PointInView> points, std::span<const TextureView> views);

// One observation of a face in one view.
struct FaceObservation {
  uint32_t view;
  float area;    // in the photo's pixels
  float doubt;   // of occlusion: from 0 for a clear view to 1 for one that is much hidden
  Vec3f colour;  // the mean, without the gain
};

// Each face's best few observations, with the largest and clearest first.
using FaceObservations = std::vector<std::vector<FaceObservation>>;

FaceObservations findFaceObservations(const HostMesh& mesh, std::span<const TextureView> views);

// Gain compensation: sets the views' gains so that they agree on the colours of the faces that they share.
void compensateGains(const FaceObservations& observations, std::span<TextureView> views);

}  // namespace resurface
