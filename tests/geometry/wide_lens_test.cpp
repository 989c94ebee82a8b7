#include "geometry/camera/pinhole_views.h"
#include "tests/support.h"

namespace resurface {
namespace {

TEST(SphericalLens, MapsLongitudeAndLatitudeToColumnsAndRows) {
  const Intrinsics lens = Intrinsics::equirectangular(720, 360);
  Random random(3);
  for (int i = 0; i < 200; ++i) {
    const double longitude = random.uniform(-179, 179);
    const double latitude = random.uniform(-89, 89);  // downwards
    const Vec3d direction{std::cos(radians(latitude)) * std::sin(radians(longitude)), std::sin(radians(latitude)),
                          std::cos(radians(latitude)) * std::cos(radians(longitude))};
    const Vec2d pixel{2 * (longitude + 180) - 0.5, 2 * (latitude + 90) - 0.5};
    EXPECT_LT(norm(lens.project(direction * 3).value() - pixel), 1e-6);
    EXPECT_LT(angleBetween(lens.unproject(pixel), direction), 1e-7);
  }
}

TEST(PinholeViews, CoverAllOfAWideLensButTheTipsOfItsCorners) {
  Intrinsics fisheye = Intrinsics::centred(800, 600, 400 / radians(80));
  fisheye.distortion.fisheye = true;
  for (const auto& [lens, count] : {std::pair(Intrinsics::equirectangular(720, 360), 6U), std::pair(fisheye, 5U)}) {
    const std::vector<PinholeView> views = pinholeViewsOf(lens);
    EXPECT_EQ(views.size(), count);
    Random random(4);
    for (int i = 0; i < 2000; ++i) {
      const Vec3d direction = lens.unproject({random.uniform(0, lens.width - 1), random.uniform(0, lens.height - 1)});
      if (lens.distortion.fisheye && angleBetween(direction, Vec3d{0, 0, 1}) > radians(96)) continue;
      const auto holds = [&](const PinholeView& view) { return Camera{view.intrinsics, {view.turn}}.sees(direction); };
      ASSERT_TRUE(std::ranges::any_of(views, holds)) << direction.x << ' ' << direction.y << ' ' << direction.z;
    }
  }
}

}  // namespace
}  // namespace resurface
