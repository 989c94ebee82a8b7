#include "densify/fusion/hull.h"

#include "densify/fusion/hull_math.h"
#include "gpu/primitives/primitives.h"

namespace resurface {

PointCloud pointsOnHull(const ViewPlan& plan, const SightMap& sight, const Image<Rgba>& colour, const HeldSights& all,
                        const Region& region) {
  const Device device = colour.device();
  Image<float> depths(device, (colour.width - 1) / kernels::kHullStride + 1,
                      (colour.height - 1) / kernels::kHullStride + 1);
  // The plan's range leaves a factor of two beyond the sparse points, which no part of an object needs.
  gpu::forEachPixel(device, depths.width, depths.height,
                    kernels::TraceHull{{sight.camera, sight.depth.pixels.data()},
                                       all.views(),
                                       all.count(),
                                       static_cast<float>(1.6 * plan.nearest),
                                       static_cast<float>(plan.farthest / 1.6),
                                       depths.view()});
  PointCloud points(device, depths.pixels.size());
  Buffer<uint32_t> flags(device, points.size());
  gpu::forEachPixel(device, depths.width, depths.height,
                    kernels::EmitHullPoints{sight.camera, depths.constView(), colour.pixels.data(), region,
                                            points.data(), flags.data()});
  return gpu::gather(points, gpu::indicesOf(std::move(flags)));
}

}  // namespace resurface
