#include "densify/fusion.h"

#include "densify/fusion_math.h"
#include "gpu/primitives.h"

namespace resurface {

Fusion fuse(Device device, std::span<const DepthView> views, const FuseOptions& options, const Progress& progress) {
  Fusion fusion;
  std::vector<Buffer<int32_t>> scratch;
  std::vector<Buffer<uint32_t>> neighbours;
  std::vector<kernels::FusionView> table;
  for (const DepthView& view : views) {
    const size_t pixels = view.depth.pixels.size();
    SightMap& sight = fusion.sights.emplace_back(
        SightMap{Pinhole::of(view.camera), Image<float>(device, view.depth.width, view.depth.height)});
    int32_t* words = scratch.emplace_back(device, 2 * pixels).data();
    neighbours.push_back(upload(device, view.neighbours));
    table.push_back({sight.camera, view.depth.pixels.data(), sight.depth.pixels.data(), words, words + pixels});
  }
  const Buffer<kernels::FusionView> tableOnDevice = upload(device, table);
  const auto groupOf = [&](uint32_t i) {
    return kernels::FusionNeighbours{tableOnDevice.data(), i, neighbours[i].data(),
                                     static_cast<int>(neighbours[i].size())};
  };

  for (uint32_t i = 0; i < views.size(); ++i) {
    gpu::forEachLane(
        device, views[i].depth.width, views[i].depth.height,
        kernels::AgreeOnDepths{groupOf(i), std::min(options.minViews, groupOf(i).count + 1),
                               static_cast<float>(options.maxCost), static_cast<float>(options.maxDisparity),
                               static_cast<float>(sineCosine(radians(options.maxAngle)).cosine)});
    if (progress) progress(i + 1, 2 * views.size());
  }
  std::vector<PointCloud> clouds;
  for (uint32_t i = 0; i < views.size(); ++i) {
    const Rgba* colours = views[i].colour.pixels.data();
    Buffer<uint32_t> flags(device, views[i].depth.pixels.size());
    gpu::forEach(device, flags.size(), kernels::FlagFinestPixels{groupOf(i), colours, flags.data()});
    const Buffer<uint32_t> pixels = gpu::indicesOf(std::move(flags));
    PointCloud& cloud = clouds.emplace_back(device, pixels.size());
    gpu::forEach(device, pixels.size(), kernels::EmitPoints{table[i], colours, pixels.data(), cloud.data()});
    if (progress) progress(views.size() + i + 1, 2 * views.size());
  }
  fusion.points = concatenate(device, std::move(clouds));
  return fusion;
}

}  // namespace resurface
