#include "densify/sensor/sensor_views.h"

#include <algorithm>

#include "densify/depth/resample.h"
#include "densify/sensor/merge_depths.h"

namespace resurface {
namespace {

// Of a view without a photo, which is about a sensor's own size.
constexpr int kSensorViewSide = 256;
constexpr size_t kAddedNeighbours = 4;

// The first of a photo's views, or where it has none, that of the next photo or the last.
uint32_t viewNear(std::span<const ViewPlan> plans, uint32_t photo) {
  return lesser<size_t>(std::ranges::lower_bound(plans, photo, {}, &ViewPlan::photo) - plans.begin(), plans.size() - 1);
}

void addNeighbour(ViewPlan& plan, uint32_t view) {
  if (std::ranges::count(plan.neighbours, view) == 0) plan.neighbours.push_back(view);
}

// It is compared with the photos taken before and after it, and with their best sources. It is coarser than they are,
// so that they give the points wherever they can.
ViewPlan planOfFrame(std::span<const ViewPlan> stereo, const SensorFrame& frame) {
  const std::array beside{viewNear(stereo, frame.photos[0]), viewNear(stereo, frame.photos[1])};
  const ViewPlan& near = stereo[beside[0]];
  const int side = lesser(kSensorViewSide, near.camera.intrinsics.longerSide() / 2);
  ViewPlan plan{frame.photos[0],
                {denseIntrinsics(frame.camera.intrinsics, side), frame.camera.pose},
                {},
                frame.camera.intrinsics,
                {},
                near.nearest,
                near.farthest};
  for (const uint32_t view : beside) addNeighbour(plan, view);
  for (const uint32_t view : beside) {
    const std::span<const uint32_t> sources = stereo[view].neighbours;
    for (const uint32_t other : sources.first(lesser(sources.size(), kAddedNeighbours))) addNeighbour(plan, other);
  }
  return plan;
}

}  // namespace

SensorViews::SensorViews(Device device, StereoViews stereo, const SensorSet& sensor, const FuseOptions& options)
    : device_(device),
      stereo_(std::move(stereo)),
      sensor_(sensor),
      options_(options),
      layout_(layoutOf(stereo_.plans, sensor.frames())),
      order_(orderByTarget(layout_.plans)),
      maps_("merged", device, order_.size(), [this](size_t i) { return mapOf(i); }),
      thumbnails_("sensor-depth", Device::Cpu, order_.size(), [this](size_t i) { return thumbnailOf(i); }),
      borrowedColours_("borrowed-colour", device, order_.size(), [this](size_t i) { return borrowedColourOf(i); }) {}

SensorViews::Layout SensorViews::layoutOf(std::span<const ViewPlan> stereo, std::span<const SensorFrame> frames) {
  Layout layout;
  for (const ViewPlan& plan : stereo) {
    layout.plans.push_back(
        {plan.photo, plan.camera, plan.neighbours, plan.lens, {}, plan.nearest, plan.farthest, {}, plan.turn});
    layout.frames.emplace_back();
  }
  std::vector<uint32_t> recorded;  // a view of each frame
  for (size_t i = 0; i < frames.size() && !stereo.empty(); ++i) {
    const uint32_t photo = frames[i].photos[0];
    if (uint32_t view = viewNear(stereo, photo); frames[i].hasPhoto && stereo[view].photo == photo) {
      recorded.push_back(view);
      for (; view < stereo.size() && stereo[view].photo == photo; ++view) layout.frames[view] = i;
    } else {
      recorded.push_back(layout.plans.size());
      layout.plans.push_back(planOfFrame(stereo, frames[i]));
      layout.frames.emplace_back(i);
    }
  }
  // Stereo wants a baseline, but a sensor's depths are best confirmed by the frames just before and after.
  for (size_t i = 0; i < recorded.size(); ++i) {
    for (size_t k = i + 1; k <= i + kAddedNeighbours / 2 && k < recorded.size(); ++k) {
      addNeighbour(layout.plans[recorded[i]], recorded[k]);
      addNeighbour(layout.plans[recorded[k]], recorded[i]);
    }
  }
  return layout;
}

ItemSource<Image<Rgba>> SensorViews::colours() const {
  return [this](size_t view) { return view < stereo_.plans.size() ? stereo_.colours(view) : borrowedColours_[view]; };
}

Step SensorViews::step() const { return agreementStep("merged", {&maps_, &thumbnails_}, layout_.plans, order_); }

Image<DepthPixel> SensorViews::mapOf(size_t view) const {
  const ViewPlan& plan = layout_.plans[view];
  if (!layout_.frames[view]) return stereo_.maps(view)->copyTo(device_);
  const Held<SensorMap> measured = sensor_.maps()[*layout_.frames[view]];
  if (view >= stereo_.plans.size()) return movedTo(device_, depthsOfSensor(*measured, {plan.camera.intrinsics}));
  const Image<float> agreed =
      movedTo(Device::Cpu, agreeOnDepths(stereo_.plans, view, stereo_.maps, options_).sight.depth);
  Image<DepthPixel> map = stereo_.maps(view)->copyTo(Device::Cpu);
  mergeSensorDepths(*measured, {plan.camera.intrinsics, plan.turn}, stereo_.colours(view)->copyTo(Device::Cpu), agreed,
                    map);
  return movedTo(device_, std::move(map));
}

Image<float> SensorViews::thumbnailOf(size_t view) const {
  if (!layout_.frames[view] || view >= stereo_.plans.size()) return {};
  const ViewPlan& plan = layout_.plans[view];
  const Image<DepthPixel> map = depthsOfSensor(*sensor_.maps()[*layout_.frames[view]],
                                               {denseIntrinsics(plan.camera.intrinsics, kSensorViewSide), plan.turn});
  Image<float> depths(Device::Cpu, map.width, map.height);
  for (size_t i = 0; i < map.pixels.size(); ++i) depths.pixels.data()[i] = map.pixels.data()[i].depth;
  return depths;
}

// From the photos before and after, where they show the same surface. The rest is grey.
Image<Rgba> SensorViews::borrowedColourOf(size_t view) const {
  constexpr float kSameSurface = 0.05F;  // of the depth
  const ViewPlan& plan = layout_.plans[view];
  const Image<DepthPixel> map = maps_[view]->copyTo(Device::Cpu);
  Image<Rgba> colour(Device::Cpu, map.width, map.height);
  std::fill_n(colour.pixels.data(), colour.pixels.size(), Rgba{128, 128, 128, kUsable});
  for (const uint32_t photo : sensor_.frames()[layout_.frames[view].value()].photos) {
    const uint32_t other = viewNear(stereo_.plans, photo);
    const Pinhole camera = Pinhole::of(layout_.plans[other].camera);
    const Image<Rgba> colours = stereo_.colours(other)->copyTo(Device::Cpu);
    const Image<DepthPixel> depths = maps_[other]->copyTo(Device::Cpu);
    for (int y = 0; y < map.height; ++y) {
      for (int x = 0; x < map.width; ++x) {
        const Vec3d point = plan.camera.pose.centre + plan.camera.ray({1.0 * x, 1.0 * y}) * map.view()(x, y).depth;
        const Vec3f local = camera.toCamera(point.as<float>());
        const auto seen = camera.nearestPixel<gpu::OneLane>(local);
        const Rgba found = colours.pixels.data()[seen.index];
        if (seen.inside && found.a == kUsable &&
            magnitude(depths.pixels.data()[seen.index].depth - local.z) < kSameSurface * local.z)
          colour.view()(x, y) = found;
      }
    }
  }
  return movedTo(device_, std::move(colour));
}

}  // namespace resurface
