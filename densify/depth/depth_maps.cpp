#include "densify/depth/depth_maps.h"

#include <algorithm>

#include "densify/depth/resample.h"
#include "densify/depth/seeds.h"
#include "densify/depth/view_choice.h"
#include "densify/depth/weak_texture.h"
#include "densify/fusion.h"

namespace resurface {
namespace {

constexpr int kNeighbours = 14;  // fusion asks more views than matching does
constexpr size_t kSeedNeighbours = 4;
constexpr int kCoarsestSide = 256;
constexpr int kLeastSide = 8;
constexpr double kSettledDisparity = 0.4;

struct ScheduledPass {
  int level;
  PatchMatchPass pass;
  bool repairs = false;  // only where the views do not agree yet

  // Roughly proportional to its time.
  [[nodiscard]] size_t work() const {
    return (size_t{4096} >> (2 * level)) * pass.sweeps *
           (pass.effort == PatchMatchPass::Effort::Search && !repairs ? 2 : 1);
  }
};

int levelCount(std::span<const DepthView> views) {
  int longest = 0;
  int shortest = std::numeric_limits<int>::max();
  for (const DepthView& view : views) {
    longest = std::max(longest, view.camera.intrinsics.longerSide());
    shortest = std::min({shortest, view.camera.intrinsics.width, view.camera.intrinsics.height});
  }
  int levels = 1;
  while (longest >> (levels - 1) > kCoarsestSide && shortest >> levels >= kLeastSide) ++levels;
  return levels;
}

// The coarsest scale searches on the photos alone. Every later pass also weighs the other views' depths.
std::vector<ScheduledPass> schedule(int levels, const DepthOptions& options) {
  using Effort = PatchMatchPass::Effort;
  std::vector<ScheduledPass> passes{{levels - 1, {Effort::Search, 4, 2, 0, options.noise}}};
  const int spacing = options.smallPatches ? 1 : 2;
  for (int level = levels - 1; level > 0; --level)
    passes.push_back({level, {Effort::Search, 2, level > 2 ? 2 : spacing, options.consistency, options.noise}});
  passes.push_back({0, {Effort::Refine, options.sweeps, spacing, options.consistency, options.noise}});
  if (options.repair) passes.push_back({0, {Effort::Search, 1, spacing, options.consistency, options.noise}, true});
  return passes;
}

Image<DepthPixel> seedMap(Device device, const Camera& camera, std::span<const Vec3d> seeds) {
  const Intrinsics& lens = camera.intrinsics;
  Image<DepthPixel> map(lens.width, lens.height,
                        Buffer<DepthPixel>::zeros(Device::Cpu, 1UL * lens.width * lens.height));
  for (const Vec3d& seed : seeds) {
    if (!camera.sees(seed)) continue;
    const Vec2f pixel = camera.project(seed)->as<float>();
    map.view()(roundToInt(pixel.x), roundToInt(pixel.y)) = {static_cast<float>(camera.pose.toCamera(seed).z),
                                                            packNormalAndCost<gpu::OneLane>({0, 0, -1}, 0)};
  }
  return map.copyTo(device);
}

Camera cameraAt(const DepthView& view, int level) {
  return {atPyramidLevel(view.camera.intrinsics, level), view.camera.pose};
}

// The GPU overlaps views on streams. The CPU shares out one view's rows, which keeps one atlas in memory.
void forEachView(Device device, size_t count, const std::function<void(size_t)>& work, const Progress& progress) {
  if (device == Device::Cuda) return gpu::forEachTask(count, work, progress);
  for (size_t i = 0; i < count; ++i) {
    work(i);
    progress(i + 1, count);
  }
}

}  // namespace

Box DepthOptions::regionAbout(const Vec3d& origin) const {
  if (region.empty()) return {};
  Box box = Box::empty();
  for (size_t i = 0; i < 6; i += 3) box.include((Vec3d{region[i], region[i + 1], region[i + 2]} - origin).as<float>());
  return box;
}

std::vector<DepthView> estimateDepth(Device device, const SparseModel& model, std::span<const Image<Rgb>> photos,
                                     const DepthOptions& options, const DenseLimits& limits, const Progress& progress,
                                     const MapKeeper& keeper) {
  const std::vector<ViewPlan> plans = planViews(model, kNeighbours, limits.mayPair);
  std::vector<DepthView> views(plans.size());
  for (size_t i = 0; i < views.size(); ++i) {
    const auto [lens, pose] = model.camera(plans[i].photo);
    views[i] = {plans[i].photo, {denseIntrinsics(lens, options.maxSize), pose}, plans[i].neighbours, {}, {}};
  }
  const int levels = levelCount(views);
  std::vector<std::vector<Image<uint16_t>>> pyramids(views.size());
  std::vector<SeedView> seedViews(views.size());
  gpu::forEachTask(views.size(), [&](size_t i) {
    DepthView& view = views[i];
    view.colour = undistort(photos[view.photo].copyTo(device), model.intrinsicsOf(view.photo), view.camera.intrinsics,
                            maskOf(limits.masks, view.photo).copyTo(device));
    if (limits.region.isBounded()) leaveOutRaysPast(limits.region, view.camera, view.colour);
    pyramids[i] = greyPyramid(view.colour, levels);
    if (options.cornerSeeds) seedViews[i] = findSeedPoints(cameraAt(view, levels - 1), pyramids[i].back());
  });
  gpu::forEachTask(views.size(), [&](size_t i) {
    std::vector<const SeedView*> others;
    for (const uint32_t neighbour : views[i].neighbours) {
      if (others.size() < kSeedNeighbours) others.push_back(&seedViews[neighbour]);
    }
    std::vector<Vec3d> seeds = matchSeedPoints(seedViews[i], others);
    seeds.insert(seeds.end(), plans[i].seeds.begin(), plans[i].seeds.end());  // last, so they win a shared pixel
    views[i].depth = seedMap(device, cameraAt(views[i], levels - 1), seeds);
  });

  const std::vector<ScheduledPass> passes = schedule(levels, options);
  size_t totalWork = 0;
  for (const ScheduledPass& step : passes) totalWork += step.work() * views.size();
  size_t workDone = 0;
  for (uint32_t index = 0; index < passes.size(); ++index) {
    const ScheduledPass& step = passes[index];
    const std::vector<SightMap> agreed =
        step.repairs ? agreedDepths(device, views, {.maxDisparity = kSettledDisparity}) : std::vector<SightMap>();
    const auto stereoView = [&](size_t i) {
      return StereoView{cameraAt(views[i], step.level), &pyramids[i][step.level], &views[i].depth,
                        step.repairs ? agreed[i].depth.view() : ImageView<const float>()};
    };
    std::vector<Image<DepthPixel>> maps(views.size());
    const auto matchView = [&](size_t i) {
      std::vector<StereoView> sources;
      for (const uint32_t neighbour : views[i].neighbours) {
        if (std::ssize(sources) < options.sources) sources.push_back(stereoView(neighbour));
      }
      PatchMatchPass pass = step.pass;
      pass.seed = Random(index, views[i].photo).bits();
      const auto make = [&] {
        return runPatchMatch(stereoView(i), sources, plans[i].nearest, plans[i].farthest, pass);
      };
      maps[i] = keeper ? keeper(index, i, make) : make();
    };
    forEachView(device, views.size(), matchView, [&](size_t /*done*/, size_t /*total*/) {
      if (progress) progress(workDone += step.work(), totalWork);
    });
    for (size_t i = 0; i < views.size(); ++i) views[i].depth = std::move(maps[i]);
  }
  pyramids.clear();
  if (options.planes) fillWeakTexture(views, agreedDepths(device, views, {}));
  return views;
}

}  // namespace resurface
