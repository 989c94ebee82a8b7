#include "features/filters/canny.h"

#include "features/filters/blur.h"
#include "features/filters/canny_math.h"
#include "features/filters/grey.h"
#include "gpu/base/atomic.h"
#include "gpu/base/error.h"
#include "gpu/base/linear.h"
#include "gpu/launch/launch.h"

namespace resurface {
namespace {

using kernels::kEdge;
using kernels::kWeakEdge;

// Hysteresis: promotes the weak pixels that touch a strong one in these rows, and all that those lead to, in any row.
// Threads may meet on one edge; they only ever write the same value.
void followEdges(const ImageView<uint8_t>& edges, int firstRow, int endRow) {
  const auto forEachAround = [&](Vec2<int> pixel, const auto& visit) {
    for (int y = greater(pixel.y - 1, 0); y <= lesser(pixel.y + 1, edges.height - 1); ++y) {
      for (int x = greater(pixel.x - 1, 0); x <= lesser(pixel.x + 1, edges.width - 1); ++x)
        visit(x, y, gpu::loadShared(&edges(x, y)));
    }
  };
  std::vector<Vec2<int>> pending;
  const auto promote = [&](int x, int y, uint8_t kind) {
    if (kind != kWeakEdge) return;
    gpu::storeShared(&edges(x, y), kEdge);
    pending.push_back({x, y});
  };
  for (int y = firstRow; y < endRow; ++y) {
    const uint8_t* row = &edges(0, y);
    for (int x = 0; const void* weak = memchr(row + x, kWeakEdge, edges.width - x); ++x) {
      x = static_cast<int>(static_cast<const uint8_t*>(weak) - row);
      bool touchesEdge = false;
      forEachAround({x, y}, [&](int /*x*/, int /*y*/, uint8_t kind) { touchesEdge |= kind == kEdge; });
      if (touchesEdge) promote(x, y, kWeakEdge);
      while (!pending.empty()) {
        const Vec2<int> pixel = pending.back();
        pending.pop_back();
        forEachAround(pixel, promote);
      }
    }
  }
}

void dropWeakEdges(const ImageView<uint8_t>& edges, int firstRow, int endRow) {
  for (uint8_t& kind : std::span(&edges(0, firstRow), &edges(0, endRow))) kind = kind == kEdge ? kEdge : 0;
}

}  // namespace

Image<uint8_t> cannyEdges(const Image<uint8_t>& grey, const CannyOptions& options) {
  if (!(options.low >= 0 && options.low <= options.high)) {
    throw Error(Error::Kind::BadInput, "the low threshold must lie between 0 and the high one.");
  }
  const bool blurs = options.sigma.value_or(0) != 0;
  const Image<uint8_t> blurred = blurs ? toBytes(blur(toFloats(grey), *options.sigma)) : Image<uint8_t>();
  Image<uint8_t> edges(grey.device(), grey.width, grey.height);
  if (edges.pixels.empty()) return edges;
  // No gradient of bytes reaches 2000, so the cap only keeps the square from overflowing.
  const auto squared = [](double threshold) { return static_cast<int32_t>(square(lesser(threshold, 2000.0))); };
  const kernels::CannyJob job{(blurs ? blurred : grey).view(), !options.sigma, squared(options.low),
                              squared(options.high), edges.view()};
  if constexpr (kHasCuda) {
    if (grey.device() == Device::Cuda) {
      kernels::cannyOnCuda(job);
      return edges;
    }
  }
  gpu::forEachBand(grey.height, RS_FOR_THIS_PROCESSOR(kernels::classifyEdgeRows), job);
  gpu::forEachBand(grey.height, followEdges, job.edges);
  gpu::forEachBand(grey.height, dropWeakEdges, job.edges);
  return edges;
}

}  // namespace resurface
