#include "densify/fusion/agreement.h"

#include "densify/fusion/fusion_math.h"
#include "gpu/launch/launch.h"

namespace resurface {

Agreement agreeOnDepths(std::span<const ViewPlan> plans, size_t view, const ItemSource<Image<DepthPixel>>& maps,
                        const FuseOptions& options, size_t maxNeighbours) {
  const Held<Image<DepthPixel>> map = maps(view);
  const Device device = map->device();
  std::vector<Held<Image<DepthPixel>>> held;
  std::vector<kernels::FusionView> neighbours;
  for (const uint32_t other : plans[view].neighbours) {
    if (neighbours.size() == maxNeighbours) break;
    neighbours.push_back(
        {Pinhole::of(plans[other].camera), held.emplace_back(maps(other))->pixels.data(), nullptr, other < view});
  }
  const Buffer<kernels::FusionView> table = upload(device, neighbours);
  const auto count = static_cast<int>(neighbours.size());
  Agreement agreement{{Pinhole::of(plans[view].camera), {device, map->width, map->height}},
                      {device, map->pixels.size()},
                      {device, map->pixels.size()}};
  gpu::forEachLane(device, map->width, map->height,
                   kernels::AgreeOnDepths{{agreement.sight.camera, agreement.sight.depth.pixels.data(),
                                           agreement.normals.data(), agreement.agreeing.data()},
                                          map->pixels.data(),
                                          table.data(),
                                          count,
                                          std::min(options.minViews, count + 1),
                                          static_cast<float>(options.maxCost),
                                          static_cast<float>(options.maxDisparity),
                                          static_cast<float>(sineCosine(radians(options.maxAngle)).cosine),
                                          static_cast<float>(options.maxUncertainty),
                                          static_cast<float>(std::sqrt(plans[view].nearest * plans[view].farthest))},
                   gpu::kByBlocks);
  return agreement;
}

Step agreementStep(const std::string& name, std::vector<const AnyItemCache*> makes, std::span<const ViewPlan> plans,
                   std::span<const uint32_t> order) {
  constexpr size_t kBytesPerPixel = 15 * sizeof(DepthPixel) + 32;  // the neighbours' maps, and what is made
  const Device device = makes[0]->device();
  return {name, std::move(makes), {}, kBytesPerPixel * maxPixelsOf(plans), device, device == Device::Cpu ? 4 : 1, order,
          400};
}

}  // namespace resurface
