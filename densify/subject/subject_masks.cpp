#include "densify/subject/subject_masks.h"

#include "densify/depth/depth_maps.h"
#include "densify/fusion/fusion.h"
#include "densify/subject/object_points.h"
#include "densify/subject/silhouette.h"
#include "geometry/frame/world_frame.h"
#include "geometry/statistics.h"

namespace resurface {
namespace {

std::vector<Point> pointsIn(const SightMap& sight) {
  const Pinhole& camera = sight.camera;
  const std::vector<float> depths = sight.depth.pixels.download();
  std::vector<Point> points;
  for (int i = 0; i < std::ssize(depths); ++i) {
    const Vec2f at = Vec2<int>{i % camera.width, i / camera.width}.as<float>();
    const Vec3f position = camera.centre + camera.rotation.transposed() * camera.localRay(at.x, at.y) * depths[i];
    if (depths[i] > 0) points.push_back({position, {}, depths[i] / camera.fx, 0, {}});
  }
  return points;
}

// A dark cloth has too little texture for features, but enough for stereo.
std::optional<SupportPlane> supportInDepths(const Stand& stand, const SparseModel& part,
                                            std::span<const DepthView> views, std::span<const SightMap> sights) {
  SparseModel dense{part.lenses, part.shots, {}};
  for (size_t view = 0; view < views.size(); ++view) {
    for (const Point& point : evenSample(pointsIn(sights[view]), 499))
      dense.points.push_back({point.position.as<double>(), {{views[view].photo, {}, 0, 0}}});
  }
  return findSupport(stand, dense);
}

}  // namespace

bool maskObject(Device device, const SparseModel& model, const Pass& pass, const Photos& photos,
                std::vector<RunLengthMask>& masks) {
  constexpr size_t kMinPoints = 200;
  // About the object, so that floats resolve it.
  SparseModel part = partOf(model, pass.photos);
  transform(part, {1, Mat3d::identity(), -pass.stand.centre});
  Stand stand{{}, pass.stand.radius, pass.stand.support};
  if (stand.support) stand.support->offset = -stand.support->heightOf(pass.stand.centre);

  // A filled-in plane would join the object to whatever is plain around it.
  const std::vector<DepthView> views = estimateDepth(
      device, part, photos, {.maxSize = 400, .sources = 5, .sweeps = 1, .planes = false, .repair = false});
  if (views.empty()) return false;
  const Fusion fusion = fuse(device, views, {.maxUncertainty = 0.01});
  if (!stand.support) stand.support = supportInDepths(stand, part, views, fusion.sights);
  const ObjectPoints object(fusion.points.download(), stand);
  if (object.points().size() < kMinPoints) return false;

  gpu::forEachTask(pass.photos.size(), [&](size_t i) {
    const uint32_t photo = pass.photos[i];
    std::vector<Point> surroundings;
    for (size_t view = 0; view < views.size(); ++view) {
      if (views[view].photo != photo) continue;
      std::ranges::copy_if(pointsIn(fusion.sights[view]), std::back_inserter(surroundings),
                           [&](const Point& point) { return object.isSurrounding(point.position.as<double>()); });
    }
    const Held<Image<Rgb>> pixels = photos[photo].pixels;
    masks[photo] = RunLengthMask::of(cutSilhouette(*pixels, part.camera(photo), object.points(), surroundings));
    masks[photo].width = pixels->width;
    masks[photo].height = pixels->height;
  });
  return true;
}

}  // namespace resurface
