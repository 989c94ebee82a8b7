#include "densify/subject/object_points.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace resurface {
namespace {

constexpr float kPotRadius = 0.2F;

// An open cylinder on the plane z = 0. Its floor was seen from three times as far as the rest.
std::vector<Point> potOnTable(float floorHeight) {
  constexpr float kStep = 0.005F;
  std::vector<Point> points;
  for (int i = 0; i < 250 * 80; ++i) {
    const Vec2f at = Vec2<int>{i % 250, i / 250}.as<float>() * kStep;
    const float angle = at.x / kPotRadius;
    points.push_back({{kPotRadius * std::cos(angle), kPotRadius * std::sin(angle), at.y}, {}, kStep, 1, {}});
  }
  for (int i = 0; i < 100 * 100; ++i) {
    const Vec2f at = Vec2<int>{i % 100 - 50, i / 100 - 50}.as<float>() * (2 * kStep);
    const bool isInPot = norm(at) < kPotRadius;
    points.push_back({{at.x, at.y, isInPot ? floorHeight : 0}, {}, isInPot ? 3 * kStep : kStep, 1, {}});
  }
  return points;
}

TEST(ObjectPoints, APotKeepsItsFloorAndARingLeavesTheTableWithinIt) {
  const Stand stand{{0, 0, 0.2}, 1, SupportPlane{{0, 0, 1}, 0}};
  const auto isInner = [](const Point& point) { return std::hypot(point.position.x, point.position.y) < 0.15F; };
  const auto isOuter = [](const Point& point) { return std::hypot(point.position.x, point.position.y) > 0.21F; };
  for (const float floorHeight : {0.0F, 0.005F, 0.05F, 0.15F}) {
    const std::vector<Point> all = potOnTable(floorHeight);
    const ObjectPoints object(all, stand);
    EXPECT_EQ(std::ranges::count_if(object.points(), isInner),
              floorHeight > 0 ? std::ranges::count_if(all, isInner) : 0)
        << floorHeight;
    EXPECT_EQ(std::ranges::count_if(object.points(), isOuter), 0) << floorHeight;
  }
}

}  // namespace
}  // namespace resurface
