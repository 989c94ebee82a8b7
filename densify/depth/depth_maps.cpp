#include "densify/depth/depth_maps.h"

#include <algorithm>

#include "densify/depth/edge_fattening.h"
#include "densify/depth/resample.h"
#include "densify/fusion/agreement.h"

namespace resurface {
namespace {

constexpr size_t kSeedNeighbours = 4;  // views that may confirm a corner seed; each adds a patch per candidate
// The coarsest pass searches the whole depth range, so a larger side is slow. At a smaller one, small objects vanish.
constexpr int kCoarsestSide = 256;
constexpr int kMinSide = 8;  // pixels; a smaller level would hardly hold a patch
// The repair pass skips depths that agree within this many pixels. It is stricter than fusion's default, so that
// marginal depths are searched again.
constexpr double kSettledDisparity = 0.4;
// A match this good, that a sweep has hardly bettered, gains nothing from another.
constexpr float kSettledCost = 0.3F;
constexpr float kSettledGain = 0.05F;
// At full size the patches of neighbouring pixels mostly overlap, so matching each would add little. Coarser scales
// find the thin parts, and lose some if they skip pixels. With one pixel in four, flat walls get rougher.
constexpr int kFullSizeSparsity = 2;
constexpr size_t kCheckingNeighbours = 8;       // that say which depths are settled; fusion asks all
constexpr double kMaxAgreedUncertainty = 0.01;  // depths too loose for a point still bear a plane
constexpr size_t kPixelsPerThread = 50000;      // with fewer, a thread costs more than it saves

int levelCount(std::span<const ViewPlan> plans) {
  int longest = 0;
  int shortest = std::numeric_limits<int>::max();
  for (const ViewPlan& plan : plans) {
    longest = std::max(longest, plan.camera.intrinsics.longerSide());
    shortest = std::min({shortest, plan.camera.intrinsics.width, plan.camera.intrinsics.height});
  }
  int levels = 1;
  while (levels <= maxHalvings(longest) && shortest >> levels >= kMinSide) ++levels;
  return levels;
}

}  // namespace

int maxHalvings(int longerSide) {
  int halvings = 0;
  while (longerSide >> halvings > kCoarsestSide) ++halvings;
  return halvings;
}

// Each of nine views has a grey image, an earlier map and an atlas entry. The reference adds its planes, its new map
// and its agreed depths.
size_t depthBytesFor(size_t pixels, int sources) {
  return ((sources + 1) * (2 + sizeof(DepthPixel) + 8) + 40) * pixels;
}

Box DepthOptions::regionAbout(const Vec3d& origin) const {
  if (region.empty()) return {};
  Box box = Box::empty();
  for (size_t i = 0; i < 6; i += 3) box.include((Vec3d{region[i], region[i + 1], region[i + 2]} - origin).as<float>());
  return box;
}

// The first search uses photo-consistency alone. Later searches add geometric consistency with the other views' depths.
DepthJob::DepthJob(Device device, Held<std::vector<ViewPlan>> plans, Photos photos, DepthOptions options,
                   const Box& region)
    : device_(device),
      plans_(std::move(plans)),
      photos_(std::move(photos)),
      options_(std::move(options)),
      region_(region),
      levels_(levelCount(*plans_)),
      order_(orderByTarget(*plans_)),
      colours_("colour", device, order_.size(), [this](size_t i) { return colourOf(i); }),
      pyramids_("pyramid", device, order_.size(), [this](size_t i) { return greyPyramid(*colours_[i], levels_); }),
      corners_("corners", Device::Cpu, order_.size(),
               [this](size_t i) { return findSeedPoints(cameraAt(i, levels_ - 1), *greys_.back()[i]); }),
      cells_("cells", Device::Cpu, order_.size(),
             [this](size_t i) { return coarseViewOf(*colours_[i], *agreed_.back()[i], *maps_[maps_.size() - 2][i]); }) {
  using Effort = PatchMatchPass::Effort;
  std::vector<const AnyItemCache*> greys;
  greys.reserve(levels_);
  for (int level = 0; level < levels_; ++level) {
    greys.push_back(&greys_.emplace_back("grey" + std::to_string(level), device, order_.size(),
                                         [this, level](size_t i) { return (*pyramids_[i])[level].copyTo(device_); }));
  }
  steps_.emplace_back(stepFor("photos", greys, 100)).spends = {&pyramids_};
  const int spacing = options_.smallPatches ? 1 : 2;
  // The first pass gets twice the sweeps of the others, since most of its planes start at random.
  addPass("start", {levels_ - 1, {Effort::Search, 4, 2, 0, options_.noise}});
  steps_.back().spends.push_back(&corners_);
  for (int level = levels_ - 1; level > 0; --level) {
    addPass("search" + std::to_string(level),
            {level, {Effort::Search, 2, level > 2 ? 2 : spacing, options_.consistency, options_.noise}});
    steps_.back().spends.push_back(&greys_[level]);
  }
  // This pass has no geometric consistency term, because maps of half the size would hold it to their own blur.
  // Only here do settled pixels skip sweeps: in a search, that loses thin parts in soft photos.
  addPass("refine", {0,
                     {Effort::Refine, options_.sweeps, spacing, 0, options_.noise, 0, kSettledCost, kSettledGain,
                      kFullSizeSparsity}});
  if (options_.repair) {
    const ItemCache<SightMap>& settled = addAgreement("settled", kSettledDisparity);
    addPass("repair", {0,
                       {Effort::Search, 1, spacing, options_.consistency, options_.noise, 0, 0, 0, kFullSizeSparsity},
                       nullptr,
                       &settled});
    steps_.back().spends.push_back(&settled);
  }
  steps_.back().spends.push_back(&greys_.front());
  if (options_.planes) addPlanes();
}

Step DepthJob::stepFor(const std::string& name, std::vector<const AnyItemCache*> makes, size_t work) const {
  return {name, std::move(makes), {}, 40 * maxPixelsOf(*plans_), device_, 1, order_, work};
}

void DepthJob::addPass(const std::string& name, Pass pass) {
  pass.earlier = maps_.empty() ? nullptr : &maps_.back();
  pass.number = maps_.size();
  const bool isLast = !options_.planes && name == (options_.repair ? "repair" : "refine");
  maps_.emplace_back(isLast ? "map" : name, device_, order_.size(), [this, pass, isLast](size_t i) {
    return isLast ? roundedForStorage(match(i, pass)) : match(i, pass);
  });
  const bool searchesAll = pass.search.effort == PatchMatchPass::Effort::Search && pass.agreed == nullptr;
  Step& step = steps_.emplace_back(
      stepFor(name, {&maps_.back()},
              (size_t{4096} >> (2 * pass.level)) * pass.search.sweeps * (searchesAll ? 2 : 1) / pass.search.sparsity));
  const size_t pixels = maxPixelsOf(*plans_) >> (2 * pass.level);
  step.bytesEach = depthBytesFor(pixels, options_.sources);
  // The GPU overlaps views on streams. The CPU shares out one view's rows, which keeps few atlases in memory.
  if (device_ == Device::Cpu) step.threadsEach = static_cast<int>(std::min<size_t>(pixels / kPixelsPerThread + 1, 4));
  if (pass.earlier != nullptr) step.spends = {pass.earlier};
}

const ItemCache<SightMap>& DepthJob::addAgreement(const std::string& name, double maxDisparity) {
  agreed_.emplace_back(name, device_, order_.size(), [this, maxDisparity, maps = maps_.back().source()](size_t i) {
    return agreeOnDepths(*plans_, i, maps, {.maxDisparity = maxDisparity, .maxUncertainty = kMaxAgreedUncertainty},
                         kCheckingNeighbours)
        .sight;
  });
  steps_.push_back(agreementStep(name, {&agreed_.back()}, *plans_, order_));
  return agreed_.back();
}

void DepthJob::addPlanes() {
  const ItemCache<Image<DepthPixel>>& matched = maps_.back();
  const ItemCache<SightMap>& agreed = addAgreement("agreed", FuseOptions().maxDisparity);
  steps_.push_back(stepFor("cells", {&cells_}, 20));
  maps_.emplace_back("map", device_, order_.size(), [this, &matched, &agreed](size_t i) {
    std::vector<Held<CoarseView>> neighbours;
    for (const uint32_t other : (*plans_)[i].neighbours) neighbours.push_back(cells_[other]);
    Image<DepthPixel> map = matched[i]->copyTo(device_);
    fillWeakTexture(*cells_[i], neighbours, *colours_[i], *agreed[i], map);
    return roundedForStorage(std::move(map));
  });
  steps_.emplace_back(stepFor("planes", {&maps_.back()}, 200)).spends = {&matched, &agreed, &cells_};
}

Camera DepthJob::cameraAt(size_t view, int level) const {
  const Camera& full = (*plans_)[view].camera;
  return {atPyramidLevel(full.intrinsics, level), full.pose};
}

Image<Rgba> DepthJob::colourOf(size_t view) const {
  const ViewPlan& plan = (*plans_)[view];
  const auto [pixels, mask] = photos_[plan.photo];
  const PinholeView target{plan.camera.intrinsics, plan.turn};
  Image<Rgba> colour = device_ == Device::Cpu ? resampleToView(*pixels, plan.lens, target, *mask, plan.warp)
                                              : resampleToView(pixels->copyTo(device_), plan.lens, target,
                                                               mask->copyTo(device_), plan.warp);
  if (region_.isBounded()) leaveOutRaysPast(region_, plan.camera, colour);
  return colour;
}

Image<DepthPixel> DepthJob::seedMapOf(size_t view) const {
  const ViewPlan& plan = (*plans_)[view];
  std::vector<Vec3d> seeds;
  if (options_.cornerSeeds) {
    std::vector<Held<SeedView>> held;
    std::vector<const SeedView*> others;
    for (size_t k = 0; k < std::min(plan.neighbours.size(), kSeedNeighbours); ++k)
      others.push_back(held.emplace_back(corners_[plan.neighbours[k]]).get());
    seeds = matchSeedPoints(*corners_[view], others);
  }
  seeds.insert(seeds.end(), plan.seeds.begin(), plan.seeds.end());  // last, so they win a shared pixel
  const Camera camera = cameraAt(view, levels_ - 1);
  const Intrinsics& lens = camera.intrinsics;
  Image<DepthPixel> map(lens.width, lens.height,
                        Buffer<DepthPixel>::zeros(Device::Cpu, 1UL * lens.width * lens.height));
  for (const Vec3d& seed : seeds) {
    if (!camera.sees(seed)) continue;
    const Vec2f pixel = camera.project(seed)->as<float>();
    map.view()(roundToInt(pixel.x), roundToInt(pixel.y)) = {static_cast<float>(camera.pose.toCamera(seed).z),
                                                            packNormalAndCost<gpu::OneLane>({0, 0, -1}, 0)};
  }
  return map.copyTo(device_);
}

Image<DepthPixel> DepthJob::match(size_t view, const Pass& pass) const {
  const ViewPlan& plan = (*plans_)[view];
  std::vector<Held<void>> held;
  const auto hold = [&](const auto& value) {
    held.push_back(value);
    return value.get();
  };
  const auto stereoView = [&](size_t i) {
    return StereoView{cameraAt(i, pass.level), hold(greys_[pass.level][i]),
                      pass.earlier == nullptr ? nullptr : hold((*pass.earlier)[i])};
  };
  StereoView reference = stereoView(view);
  if (pass.earlier == nullptr) reference.earlier = hold(std::make_shared<Image<DepthPixel>>(seedMapOf(view)));
  if (pass.agreed != nullptr) reference.agreed = hold((*pass.agreed)[view])->depth.view();
  std::vector<StereoView> sources;
  for (const uint32_t neighbour : plan.neighbours) {
    if (std::ssize(sources) < options_.sources) sources.push_back(stereoView(neighbour));
  }
  PatchMatchPass search = pass.search;
  search.seed = Random(pass.number, plan.photo).bits();
  Image<DepthPixel> map = runPatchMatch(reference, sources, plan.nearest, plan.farthest, search);
  const bool isLastPass = search.effort == PatchMatchPass::Effort::Refine ? !options_.repair : pass.agreed != nullptr;
  if (isLastPass) rejectEdgeFattening(*reference.grey, map);
  return map;
}

std::vector<DepthView> estimateDepth(Device device, const SparseModel& model, const Photos& photos,
                                     const DepthOptions& options, const Box& region, const PairTest& mayPair,
                                     const Progress& progress) {
  const std::vector<ViewPlan> plans = planViews(model, options.maxSize, mayPair);
  const DepthJob job(device, borrowed(plans), photos, options, region);
  runSteps(job.steps(), progress);
  std::vector<DepthView> views;
  for (size_t i = 0; i < plans.size(); ++i) {
    views.push_back({plans[i].photo, plans[i].camera, plans[i].neighbours, job.colours()[i]->copyTo(device),
                     job.maps()[i]->copyTo(device)});
  }
  return views;
}

}  // namespace resurface
