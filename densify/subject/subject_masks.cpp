#include "densify/subject/subject_masks.h"

#include "densify/depth/depth_maps.h"
#include "densify/fusion/fusion.h"
#include "densify/subject/close_ups.h"
#include "densify/subject/object_points.h"
#include "densify/subject/silhouette.h"
#include "densify/subject/visual_hull.h"
#include "geometry/frame/world_frame.h"
#include "geometry/model/model_parts.h"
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

// A flat side of the object can pass for its support, but a pass's photos are not taken from beneath a true one.
std::optional<SupportPlane> ifSeenFromAbove(const std::optional<SupportPlane>& support, const SparseModel& part) {
  if (!support) return std::nullopt;
  const std::vector<uint32_t> photos = part.registeredPhotos();
  const auto isBelow = [&](uint32_t photo) { return support->heightOf(part.camera(photo).pose.centre) < 0; };
  return 5 * std::ranges::count_if(photos, isBelow) > std::ssize(photos) ? std::nullopt : support;
}

constexpr size_t kMinObjectPoints = 200;

// A filled-in plane would join the object to whatever is plain around it.
std::vector<DepthView> coarseDepthOf(Device device, const SparseModel& model, const Photos& photos) {
  return estimateDepth(device, model, photos,
                       {.maxSize = 400, .sources = 5, .sweeps = 1, .planes = false, .repair = false});
}

Fusion coarseFusionOf(Device device, std::span<const DepthView> views) {
  return fuse(device, views, {.maxUncertainty = 0.01});
}

std::vector<Point> pointsSeenIn(uint32_t photo, std::span<const DepthView> views, const Fusion& fusion) {
  std::vector<Point> points;
  for (size_t view = 0; view < views.size(); ++view) {
    if (views[view].photo == photo) std::ranges::copy(pointsIn(fusion.sights[view]), std::back_inserter(points));
  }
  return points;
}

// A true point lies before the object in every photo. Some photos may take a part of it for backdrop, but few.
std::vector<Point> withoutFattening(const std::vector<Point>& points, const SparseModel& model, const Photos& photos) {
  constexpr size_t kMaxPhotos = 60;
  const std::vector<uint32_t> asked = evenSample(model.registeredPhotos(), kMaxPhotos);
  std::vector<std::vector<uint32_t>> onBackdrop(asked.size());
  gpu::forEachTask(asked.size(), [&](size_t i) {
    onBackdrop[i] = pointsOnBackdrop(*photos[asked[i]].pixels, model.camera(asked[i]), points);
  });
  std::vector<size_t> votes(points.size());
  for (const uint32_t point : gpu::joined(onBackdrop)) ++votes[point];
  std::vector<Point> kept;
  for (size_t i = 0; i < points.size(); ++i) {
    if (votes[i] <= greater<size_t>(asked.size() / 10, 1)) kept.push_back(points[i]);
  }
  return kept;
}

RunLengthMask silhouetteOf(const Image<Rgb>& photo, const Camera& camera, std::span<const Point> object,
                           std::span<const Point> surroundings) {
  RunLengthMask mask = RunLengthMask::of(cutSilhouette(photo, camera, object, surroundings));
  mask.width = photo.width;
  mask.height = photo.height;
  return mask;
}

// Of the registered photos.
void cutSilhouettes(const SparseModel& model, const Photos& photos, std::span<const DepthView> views,
                    const Fusion& fusion, const ObjectPoints& object, std::vector<RunLengthMask>& masks) {
  const std::vector<uint32_t> registered = model.registeredPhotos();
  const std::vector<Point> points = withoutFattening(object.points(), model, photos);
  gpu::forEachTask(registered.size(), [&](size_t i) {
    const uint32_t photo = registered[i];
    std::vector<Point> surroundings = pointsSeenIn(photo, views, fusion);
    std::erase_if(surroundings, [&](const Point& point) { return !object.isSurrounding(point.position.as<double>()); });
    masks[photo] = silhouetteOf(*photos[photo].pixels, model.camera(photo), points, surroundings);
  });
}

// In maps of the whole photos, a small object's gaps are narrower than a patch. Returns whether it has set the masks.
bool maskInCloseUps(Device device, const SparseModel& model, const Photos& photos, const Stand& stand,
                    const ObjectPoints& rough, std::vector<RunLengthMask>& masks) {
  const std::optional<CloseUps> close = closeUpsOf(rough.points(), model, photos);
  if (!close) return false;
  const std::vector<DepthView> views = coarseDepthOf(device, close->model, close->photos);
  if (views.empty()) return false;
  const Fusion fusion = coarseFusionOf(device, views);
  const ObjectPoints object(fusion.points.download(), stand);
  if (object.points().size() < rough.points().size()) return false;
  cutSilhouettes(close->model, close->photos, views, fusion, object, masks);
  for (const uint32_t photo : model.registeredPhotos())
    masks[photo] = close->inWholePhoto(masks[photo], photo, model.intrinsicsOf(photo));
  return true;
}

// The points show only the subject's near sides, so the ball is generous.
Stand standRound(std::span<const Vec3d> points) {
  const auto quantileOf = [&](const auto& measure, double fraction) {
    std::vector<double> values(points.size());
    std::ranges::transform(points, values.begin(), measure);
    return quantile(values, fraction);
  };
  const Vec3d centre{quantileOf(&Vec3d::x, 0.5), quantileOf(&Vec3d::y, 0.5), quantileOf(&Vec3d::z, 0.5)};
  return {centre, 2 * quantileOf([&](const Vec3d& point) { return norm(point - centre); }, 0.95), {}};
}

}  // namespace

bool maskObject(Device device, const SparseModel& model, const Pass& pass, const Photos& photos,
                std::vector<RunLengthMask>& masks) {
  // About the object, so that floats resolve it.
  SparseModel part = partOf(model, pass.photos);
  transform(part, {1, Mat3d::identity(), -pass.stand.centre});
  Stand stand{{}, pass.stand.radius, pass.stand.support};
  if (stand.support) stand.support->offset = -stand.support->heightOf(pass.stand.centre);

  const std::vector<DepthView> views = coarseDepthOf(device, part, photos);
  if (views.empty()) return false;
  const Fusion fusion = coarseFusionOf(device, views);
  stand.support = ifSeenFromAbove(stand.support, part);
  if (!stand.support) stand.support = ifSeenFromAbove(supportInDepths(stand, part, views, fusion.sights), part);
  const ObjectPoints object(fusion.points.download(), stand);
  if (object.points().size() < kMinObjectPoints) return false;

  if (!maskInCloseUps(device, part, photos, stand, object, masks))
    cutSilhouettes(part, photos, views, fusion, object, masks);
  return true;
}

bool propagateMasks(Device device, const SparseModel& model, const Photos& photos, std::vector<RunLengthMask>& masks) {
  SparseModel local = model;
  transform(local, {1, Mat3d::identity(), -localOriginOf(model)});
  const VisualHull hull(local, masks);
  if (hull.photos().empty()) return false;
  const std::vector<DepthView> views = coarseDepthOf(device, local, photos);
  if (views.empty()) return false;
  const Fusion fusion = coarseFusionOf(device, views);

  // The hull of a few outlines also holds what the subject hides in all of them. Only what they show is surely its own.
  std::vector<Vec3d> shown;
  for (const uint32_t photo : hull.photos()) {
    for (const Point& point : evenSample(pointsSeenIn(photo, views, fusion), 20011)) {
      if (hull.holds(point.position.as<double>())) shown.push_back(point.position.as<double>());
    }
  }
  if (shown.size() < kMinObjectPoints / 4) return false;
  Stand stand = standRound(shown);
  stand.support = findSupport(stand, local);
  if (!stand.support) stand.support = supportInDepths(stand, local, views, fusion.sights);
  // The user may mean the plane too, as with a relief.
  const auto held = std::ranges::count_if(shown, [&](const Vec3d& point) { return stand.holds(point); });
  if (10 * held < 7 * std::ssize(shown)) stand.support.reset();

  std::vector<Point> inside = fusion.points.download();
  std::erase_if(inside, [&](const Point& point) { return !hull.holds(point.position.as<double>()); });
  const ObjectPoints object(inside, stand);
  if (object.points().size() < kMinObjectPoints) return false;

  const std::vector<Point> points = withoutFattening(object.points(), local, photos);
  gpu::forEachTask(masks.size(), [&](size_t i) {
    const auto photo = static_cast<uint32_t>(i);
    if (masks[photo].width > 0 || !local.isRegistered(photo)) return;
    std::vector<Point> surroundings = pointsSeenIn(photo, views, fusion);
    std::erase_if(surroundings, [&](const Point& point) {
      return !object.isSurrounding(point.position.as<double>()) && hull.isNear(point.position.as<double>());
    });
    masks[photo] = silhouetteOf(*photos[photo].pixels, local.camera(photo), points, surroundings);
  });
  return true;
}

}  // namespace resurface
