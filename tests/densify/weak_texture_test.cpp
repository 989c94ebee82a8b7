#include "densify/depth/weak_texture.h"

#include "tests/support.h"

namespace resurface {
namespace {

constexpr int kWidth = 320;
constexpr int kHeight = 240;
constexpr float kUnmatched = 50;

enum class Part { Sky, Wall, Post };

// A slanted, plain wall under a plain sky, with a post before it.
Part partAt(int x, int y) { return x >= 200 && x < 206 ? Part::Post : (y < 61 ? Part::Sky : Part::Wall); }

float trueDepthAt(const Pinhole& camera, int x, int y) {
  const Vec3f ray = camera.localRay(static_cast<float>(x), static_cast<float>(y));
  return partAt(x, y) == Part::Post ? 2 : (5 + 0.4F * camera.centre.x) / (1 - 0.4F * ray.x);
}

DEVICE_SUITE(WeakTexture);

TEST_P(WeakTexture, AWallIsFilledFromItsMatchedSpotsAndTheSkyIsCleared) {
  std::vector<DepthView> views;
  std::vector<SightMap> agreed;
  Random random(1);
  for (uint32_t i = 0; i < 2; ++i) {
    const Camera camera{Intrinsics::centred(kWidth, kHeight, 300), {Mat3d::identity(), {0.5 * i, 0, 0}}};
    std::vector<Rgba> colours;
    std::vector<DepthPixel> estimates;
    std::vector<float> depths;
    for (int pixel = 0; pixel < kWidth * kHeight; ++pixel) {
      const int x = pixel % kWidth;
      const int y = pixel / kWidth;
      const auto grey =
          static_cast<uint8_t>(std::array{200, 120, 40}.at(static_cast<size_t>(partAt(x, y))) + random.below(3));
      // The wall's boundary matches too, and spills two pixels into the sky.
      const bool isMatched = partAt(x, y) == Part::Post || (y >= 59 && y < 63) || (y > 80 && x % 40 < 8 && y % 40 < 8);
      colours.push_back({grey, grey, grey, 255});
      depths.push_back(
          isMatched ? trueDepthAt(Pinhole::of(camera), x, y) + 0.002F * static_cast<float>(gaussian(random)) : 0);
      estimates.push_back(
          {isMatched ? depths.back() : kUnmatched, packNormalAndCost<gpu::OneLane>({0, 0, -1}, isMatched ? 0.1F : 1)});
    }
    views.push_back({i,
                     camera,
                     {1 - i},
                     {kWidth, kHeight, upload(device(), colours)},
                     {kWidth, kHeight, upload(device(), estimates)}});
    agreed.push_back({Pinhole::of(camera), {kWidth, kHeight, upload(device(), depths)}});
  }
  const CoarseView other = coarseViewOf(views[1].colour, agreed[1]);
  fillWeakTexture(coarseViewOf(views[0].colour, agreed[0]), std::array{borrowed(other)}, views[0].colour, agreed[0],
                  views[0].depth);
  const Image<DepthPixel> map = views[0].depth.copyTo(Device::Cpu);
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      ASSERT_EQ(map.view()(x, y).state == DepthState::Background, partAt(x, y) == Part::Sky) << x << " " << y;
      const float expected = partAt(x, y) == Part::Sky ? 0 : trueDepthAt(agreed[0].camera, x, y);
      ASSERT_NEAR(map.view()(x, y).depth, expected, 0.012) << x << " " << y;
    }
  }
}

}  // namespace
}  // namespace resurface
