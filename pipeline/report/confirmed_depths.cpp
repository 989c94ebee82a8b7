#include "pipeline/report/confirmed_depths.h"

#include <algorithm>

#include "pipeline/store/stored_types.h"

namespace resurface {
namespace {

// Draws one view's depths into another's, where the nearest hides the rest.
void reproject(const SightMap& source, const Pinhole& to, Image<float>& depths) {
  const Pinhole& from = source.camera;
  // Nearer than this, the other camera may see much that is hidden from the first.
  const float minDepth = 5 * norm(from.centre - to.centre);
  for (int y = 0; y < source.depth.height; ++y) {
    for (int x = 0; x < source.depth.width; ++x) {
      const float depth = source.depth.view()(x, y);
      if (!(depth > minDepth)) continue;
      const Vec3f ray = from.rotation.transposed() * from.localRay(static_cast<float>(x), static_cast<float>(y));
      const Vec3f local = to.toCamera(from.centre + ray * depth);
      const auto seen = to.nearestPixel<gpu::OneLane>(local);
      float& kept = depths.pixels.data()[seen.index];
      if (seen.inside && (kept == 0 || local.z < kept)) kept = local.z;
    }
  }
}

}  // namespace

ConfirmedDepths::ConfirmedDepths(const RunFolder& run)
    : views_(run.depthViews()), ownCount_(views_.size()), sights_(run.parts<SightMap>(stage::kFuse, "sight")) {
  const StageReport* depth = run.report().stage(stage::kDepth);
  if (depth != nullptr && depth->notes.figure("repeated_views") > 0)
    addRepeats(run.stored<Cameras>(stage::kSparse).localCameras());
}

Image<float> ConfirmedDepths::of(size_t view) const {
  if (view < ownCount_) {
    Image<float> depths = sights_(view)->depth.copyTo(Device::Cpu);
    // Negative values mark what is masked out, and the background.
    for (float& depth : std::span(depths.pixels.data(), depths.pixels.size())) depth = greater(depth, 0.0F);
    return depths;
  }
  const Pinhole camera = Pinhole::of(views_.at(view).camera);
  Image<float> depths(Device::Cpu, camera.width, camera.height);
  depths.pixels.fillBytes(0);
  for (const uint32_t source : views_[view].neighbours) reproject(*sights_(source), camera, depths);
  return depths;
}

// A repeat takes the frames and sizes of the photo that has the nearest map.
void ConfirmedDepths::addRepeats(const SparseModel& cameras) {
  const std::vector<ViewPlan> own = views_;
  for (const uint32_t photo : cameras.registeredPhotos()) {
    if (std::ranges::binary_search(own, photo, {}, &ViewPlan::photo)) continue;
    const Pose pose = cameras.camera(photo).pose;
    const std::vector<uint32_t> nearest = nearestOwnViews(pose);
    if (nearest.empty()) continue;
    for (const ViewPlan& twin : own) {
      if (twin.photo != own[nearest[0]].photo) continue;
      const Pose turned{twin.turn * pose.rotation, pose.centre};
      views_.push_back({.photo = photo,
                        .camera = {twin.camera.intrinsics, turned},
                        .neighbours = nearestOwnViews(turned),
                        .turn = twin.turn});
    }
  }
}

// Among those that look about the same way. Several fill one another's gaps and margins.
std::vector<uint32_t> ConfirmedDepths::nearestOwnViews(const Pose& pose) const {
  constexpr size_t kSources = 3;
  constexpr double kMinCosine = 0.95;  // 18 degrees
  std::vector<uint32_t> nearest;
  for (uint32_t view = 0; view < ownCount_; ++view) {
    if (dot(views_[view].camera.pose.rotation.z, pose.rotation.z) > kMinCosine) nearest.push_back(view);
  }
  std::ranges::stable_sort(nearest, {},
                           [&](uint32_t view) { return norm(views_[view].camera.pose.centre - pose.centre); });
  nearest.resize(lesser(nearest.size(), kSources));
  return nearest;
}

}  // namespace resurface
