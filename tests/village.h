// The built-in site with houses and painted targets on it. Roofs are red, walls blue, and targets magenta.
#pragma once

#include "datasets/render/site.h"
#include "densify/texture/raster.h"
#include "gpu/launch/tasks.h"

namespace resurface::village {

struct House {
  Vec2d centre;
  Vec2d half;
  double eaves;  // above the ground at the centre
  double pitch;  // of the roof, whose ridge runs along x

  [[nodiscard]] double roofAt(const Vec2d& at) const {
    return site::heightAt(centre) + eaves + pitch * (half.y - magnitude(at.y - centre.y));
  }
  // From the walls, in plan; negative inside.
  [[nodiscard]] double distanceTo(const Vec2d& at) const {
    return greater(magnitude(at.x - centre.x) - half.x, magnitude(at.y - centre.y) - half.y);
  }

  // The distance along the ray, and whether it meets the roof. A house is the intersection of six half-spaces.
  [[nodiscard]] std::optional<std::pair<double, bool>> hit(const Vec3d& origin, const Vec3d& ray) const {
    const Vec3d from = origin - Vec3d{centre.x, centre.y, roofAt(centre)};
    const std::array<std::pair<Vec3d, double>, 6> sides{{{{1, 0, 0}, half.x},
                                                         {{-1, 0, 0}, half.x},
                                                         {{0, 1, 0}, half.y},
                                                         {{0, -1, 0}, half.y},
                                                         {{0, pitch, 1}, 0},
                                                         {{0, -pitch, 1}, 0}}};
    std::pair enter{0.0, false};
    double leave = INFINITY;
    for (const auto& [normal, offset] : sides) {
      const double along = (offset - dot(normal, from)) / dot(normal, ray);
      if (dot(normal, ray) < 0) enter = std::max(enter, {along, normal.z > 0});
      if (dot(normal, ray) > 0) leave = lesser(leave, along);
    }
    return enter.first < leave ? std::optional(enter) : std::nullopt;
  }
};

// All lie within the flight of nine photos, which is from (0, 0) to (6, 4.5).
inline constexpr std::array kHouses{House{{1.6, 1.1}, {0.8, 0.6}, 1.4, 0}, House{{4.4, 3.3}, {0.9, 0.7}, 1.1, 0.5}};
inline constexpr std::array kTargets{Vec2d{0.3, 3.9}, Vec2d{5.6, 0.5}, Vec2d{2.75, 1.2}, Vec2d{2.6, 3.6}};
inline constexpr double kTargetRadius = 0.15;

inline double distanceToHouses(const Vec2d& at) { return lesser(kHouses[0].distanceTo(at), kHouses[1].distanceTo(at)); }

inline double surfaceAt(const Vec2d& at) {
  for (const House& house : kHouses) {
    if (house.distanceTo(at) <= 0) return house.roofAt(at);
  }
  return site::heightAt(at);
}

// The ground is green or yellow, so all three stand out at any brightness.
inline bool isRoof(const Rgba& colour) { return colour.r > 1.6 * colour.g && colour.r > 1.6 * colour.b; }
inline bool isWall(const Rgba& colour) { return colour.b > 1.3 * colour.g && colour.b > 1.6 * colour.r; }
inline bool isTarget(const Rgba& colour) { return colour.b > 1.4 * colour.g && colour.r > 1.4 * colour.g; }

// Returns the colour along a ray, given that of the bare site. `mottle` gives the houses something to match.
inline Vec3f colourAlong(const Vec3d& origin, const Vec3d& ray, const Vec3f& ground, const Image<Rgb>& mottle) {
  for (const House& house : kHouses) {
    const auto hit = house.hit(origin, ray);
    if (!hit) continue;
    const Vec3d point = origin + ray * hit->first;
    if (point.z < site::heightAt({point.x, point.y})) continue;
    const Vec2d own = Vec2d{point.x, point.y} - house.centre;
    const Vec2d onMottle = (hit->second ? own : Vec2d{own.x + own.y, point.z - 1}) * 36 + Vec2d{200, 150};
    return (hit->second ? Vec3f{1.3F, 0.5F, 0.4F} : Vec3f{0.4F, 0.6F, 1.3F}) *
           sampleColour(mottle.view(), onMottle.as<float>()).y;
  }
  for (const Vec2d& target : kTargets) {
    Vec2d at = target;
    for (int i = 0; i < 6 && norm(at - target) < 4 * kTargetRadius; ++i)
      at = Vec2d{origin.x, origin.y} + Vec2d{ray.x, ray.y} * ((site::heightAt(at) - origin.z) / ray.z);
    if (norm(at - target) < kTargetRadius) return {190, 40, 190};
  }
  return ground;
}

// With vignetting, and an exposure that depends on where the camera is.
inline Image<Rgb> render(const Camera& camera) {
  static const Image<Rgb> kMottle = site::render(site::flight(1, 400)[0]);
  Image<Rgb> photo = site::render(camera);
  const double exposure = Random(static_cast<uint32_t>(1000 * norm(camera.pose.centre))).uniform(0.8, 1.1);
  for (int y = 0; y < photo.height; ++y) {
    for (int x = 0; x < photo.width; ++x) {
      Vec3f sum{};
      for (const Vec2d& within : {Vec2d{-0.25, -0.25}, Vec2d{0.25, 0.25}})
        sum += colourAlong(camera.pose.centre, camera.ray(Vec2d{1.0 * x, 1.0 * y} + within),
                           toVector(photo.view()(x, y)), kMottle);
      const double falloff = 1 - 0.6 * square(norm(camera.intrinsics.normalise({1.0 * x, 1.0 * y})));
      photo.view()(x, y) = toColour(sum * static_cast<float>(exposure * falloff / 2));
    }
  }
  return photo;
}

// Calls visit(place) on a lattice over the middle of the flight.
template <class Visit>
void forEachPlace(double step, const Visit& visit) {
  for (int y = 0; y * step < 4.5; ++y) {
    for (int x = 0; x * step < 6; ++x) visit(Vec2d{x + 0.5, y + 0.5} * step);
  }
}

// The centroid of the target's pixels near a place; colourAt(place) reads an orthophoto.
template <class ColourAt>
Vec2d targetNear(const Vec2d& place, double pixel, const ColourAt& colourAt) {
  Vec3d sum{};
  const int reach = static_cast<int>(1.6 * kTargetRadius / (pixel / 3));
  for (int y = -reach; y <= reach; ++y) {
    for (int x = -reach; x <= reach; ++x) {
      const Vec2d at = place + Vec2d{1.0 * x, 1.0 * y} * (pixel / 3);
      if (isTarget(colourAt(at))) sum += homogeneous(at);
    }
  }
  return Vec2d{sum.x, sum.y} * (1 / sum.z);
}

}  // namespace resurface::village
