#include "densify/fusion/patches.h"

#include <unordered_set>

#include "densify/texture/raster.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

constexpr float kSameDepth = 0.01F;  // of the depth; a view whose own depth is farther off does not confirm a point

struct PatchInCell {
  Patch patch;
  uint64_t cell;
};

bool spansAngle(const std::vector<Vec3f>& rays, float maxCosine) {
  return std::ranges::any_of(rays, [&](const Vec3f& a) {
    return std::ranges::any_of(rays, [&](const Vec3f& b) { return dot(a, b) <= maxCosine; });
  });
}

std::optional<PatchInCell> describe(const Point& point, std::span<const DepthView> views,
                                    std::span<const SightMap> sights, const PatchRules& rules, float maxCosine) {
  PatchInCell found{{point, 0, {}, {}}, 0};
  Patch& patch = found.patch;
  std::vector<Vec3f> rays;
  Vec3f colour{};
  float bestFacing = 0;
  for (size_t i = 0; i < views.size(); ++i) {
    const Pinhole& camera = sights[i].camera;
    const uint32_t photo = views[i].photo;
    const Vec3f local = camera.toCamera(point.position);
    const auto seen = camera.nearestPixel<gpu::OneLane>(local);
    if (!seen.inside && std::ranges::count(rules.bounding, photo) > 0) return std::nullopt;
    const Vec3f ray = normalized(camera.centre - point.position);
    if (!seen.inside || dot(ray, point.normal) <= 0) continue;
    const DepthPixel estimate = views[i].depth.pixels.data()[seen.index];
    if (magnitude(estimate.depth - local.z) > kSameDepth * local.z) {
      const float agreed = sights[i].depth.pixels.data()[seen.index];
      if (rules.isTarget[photo] && (agreed == 0 || agreed > local.z)) patch.others.push_back(photo);
      continue;
    }
    patch.agreeing.push_back(photo);
    rays.push_back(ray);
    colour += toVector(views[i].colour.pixels.data()[seen.index]);
    patch.quality = greater(patch.quality, 1 - unpackCost<gpu::OneLane>(estimate.normalAndCost));
    if (const float facing = dot(ray, point.normal) / square(local.z); rules.isTarget[photo] && facing > bestFacing) {
      bestFacing = facing;
      std::swap(patch.agreeing.front(), patch.agreeing.back());
      found.cell =
          i << 40U | static_cast<uint64_t>(seen.y) / rules.cell << 20U | static_cast<uint64_t>(seen.x) / rules.cell;
    }
  }
  if (bestFacing == 0 || patch.agreeing.size() < rules.minPhotos || !spansAngle(rays, maxCosine)) return std::nullopt;
  const auto [r, g, b] = toColour(colour / static_cast<float>(rays.size()));
  patch.point.colour = {r, g, b, 255};
  return found;
}

}  // namespace

std::vector<Patch> patchesOf(std::span<const Point> points, std::span<const DepthView> views,
                             std::span<const SightMap> sights, const PatchRules& rules) {
  const auto maxCosine = static_cast<float>(sineCosine(rules.minAngle).cosine);
  std::vector<PatchInCell> all =
      gpu::collect<PatchInCell>(points.size(), [&](size_t i, std::vector<PatchInCell>& found) {
        if (auto patch = describe(points[i], views, sights, rules, maxCosine)) found.push_back(std::move(*patch));
      });
  std::vector<Patch> patches;
  std::unordered_set<uint64_t> taken;
  for (PatchInCell& found : all) {
    if (taken.insert(found.cell).second) patches.push_back(std::move(found.patch));
  }
  return patches;
}

}  // namespace resurface
