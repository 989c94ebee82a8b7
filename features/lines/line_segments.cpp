#include "features/lines/line_segments.h"

#include <algorithm>
#include <optional>

#include "features/filters/blur.h"
#include "features/filters/grey.h"
#include "gpu/primitives/primitives.h"

namespace resurface {
namespace {

// In grey levels per pixel. It is 0 at the border, where it is weak, and once a region has taken the pixel.
std::vector<Vec2f> gradientsOf(const Image<uint8_t>& grey) {
  constexpr float kMinGradient = 2;
  const Image<float> smooth = blur(toFloats(grey), 1);
  const auto at = smooth.view();
  std::vector<Vec2f> gradients(static_cast<size_t>(grey.width) * grey.height);
  for (int y = 1; y + 1 < grey.height; ++y) {
    for (int x = 1; x + 1 < grey.width; ++x) {
      const Vec2f gradient = Vec2f{at(x + 1, y) - at(x - 1, y), at(x, y + 1) - at(x, y - 1)} * 0.5F;
      if (norm(gradient) >= kMinGradient) gradients[static_cast<size_t>(y) * grey.width + x] = gradient;
    }
  }
  return gradients;
}

struct EdgePixel {
  Vec2<int> at;
  Vec2f gradient;
};

void growRegion(Vec2<int> seed, int width, std::vector<Vec2f>& gradients, std::vector<EdgePixel>& region) {
  constexpr float kMinCosine = 0.94F;  // 20 degrees
  const auto gradientAt = [&](Vec2<int> at) -> Vec2f& { return gradients[static_cast<size_t>(at.y) * width + at.x]; };
  Vec2f sum = std::exchange(gradientAt(seed), {});
  region.assign(1, {seed, sum});
  for (size_t i = 0; i < region.size(); ++i) {
    for (int k = 0; k < 9; ++k) {
      const Vec2<int> next = region[i].at + Vec2<int>{k % 3 - 1, k / 3 - 1};
      Vec2f& gradient = gradientAt(next);
      const float along = dot(gradient, sum);
      if (along <= 0 || !(along > kMinCosine * norm(gradient) * norm(sum))) continue;
      sum = sum + gradient;
      region.push_back({next, std::exchange(gradient, {})});
    }
  }
}

// The region's principal axis, unless it is short, or too thick for its length to be straight.
std::optional<LineSegment> segmentThrough(const std::vector<EdgePixel>& region, double minLength) {
  constexpr double kMaxThickness = 0.08;  // the ratio of the standard deviations across and along
  double total = 0;
  Vec2d middle{};
  for (const auto& [at, gradient] : region) {
    total += dot(gradient, gradient);
    middle = middle + at.as<double>() * dot(gradient, gradient);
  }
  middle = middle * (1 / total);
  Vec3d moments{};  // xx, xy, yy
  for (const auto& [at, gradient] : region) {
    const Vec2d offset = at.as<double>() - middle;
    moments += Vec3d{offset.x * offset.x, offset.x * offset.y, offset.y * offset.y} * (dot(gradient, gradient) / total);
  }
  const Vec2d doubled{(moments.x - moments.z) / 2, moments.y};
  const double along = (moments.x + moments.z) / 2 + norm(doubled);
  const double across = along - 2 * norm(doubled);
  const double length = std::sqrt(12 * along);
  if (length < minLength || across > square(kMaxThickness) * along) return std::nullopt;
  const auto [sine, cosine] = sineCosine(angleOf(doubled.y, doubled.x) / 2);
  const Vec2d half = Vec2d{cosine, sine} * (length / 2);
  return LineSegment{middle - half, middle + half};
}

}  // namespace

std::vector<LineSegment> findLineSegments(const Image<uint8_t>& grey, double minLength) {
  std::vector<Vec2f> gradients = gradientsOf(grey);
  // The strongest first. A positive float sorts as its bits do.
  std::vector<int> seeds;
  std::vector<uint64_t> weaknesses;
  for (int i = 0; i < std::ssize(gradients); ++i) {
    const float strength = dot(gradients[i], gradients[i]);
    if (strength == 0) continue;
    seeds.push_back(i);
    weaknesses.push_back(~bitCast<uint32_t>(strength));
  }
  Buffer<uint64_t> keys = upload(Device::Cpu, weaknesses);
  std::vector<LineSegment> segments;
  std::vector<EdgePixel> region;
  for (const uint32_t rank : gpu::sortWithOrder(keys).download()) {
    const int i = seeds[rank];
    if (dot(gradients[i], gradients[i]) == 0) continue;
    growRegion({i % grey.width, i / grey.width}, grey.width, gradients, region);
    if (static_cast<double>(region.size()) < minLength) continue;
    if (const std::optional<LineSegment> segment = segmentThrough(region, minLength)) segments.push_back(*segment);
  }
  return segments;
}

}  // namespace resurface
