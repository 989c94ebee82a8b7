// The kernel that rejects depths caused by foreground fattening.
#pragma once

#include "densify/depth/patch_cost_math.h"

namespace resurface::kernels {

// Takes the moments of the gradient's energy over the patch. The pixel lies outside its texture if the centroid is
// several standard deviations away, measured along the line to it.
struct RejectEdgeFattening {
  static constexpr int kSide = 6;         // gradients along each side of a patch
  static constexpr float kMinPixels = 3;  // any nearer, blur alone may have brought the texture
  // A patch with one evenly textured half gives about 1.8, and its pixel touches that texture, so it must pass.
  static constexpr float kMinDeviations = 2.5F;
  static constexpr float kNoiseShare = 0.05F;  // of the strongest gradient's energy; anything weaker is ignored

  ImageView<const uint16_t> grey;
  ImageView<DepthPixel> map;

  RS_SHARED void operator()(int x, int y) const {
    DepthPixel& pixel = map(x, y);
    if (pixel.reach <= kMinPixels) return;
    const int step = (2 * pixel.reach + kSide - 1) / kSide;
    std::array<float, (kSide + 1) * (kSide + 1)> greys;
    RS_UNROLL
    for (int n = 0; n < square(kSide + 1); ++n)
      greys[n] = grey.clamped(x + (n % (kSide + 1) - kSide / 2) * step, y + (n / (kSide + 1) - kSide / 2) * step);
    std::array<float, kSide * kSide> energies;
    float maximum = 0;
    RS_UNROLL
    for (int n = 0; n < square(kSide); ++n) {
      const int corner = n + n / kSide;
      energies[n] =
          square(greys[corner] - greys[corner + kSide + 2]) + square(greys[corner + 1] - greys[corner + kSide + 1]);
      maximum = greater(maximum, energies[n]);
    }
    float total = 1;
    Vec2f firstMoment{};
    Vec3f secondMoments{};  // xx, xy, yy
    RS_UNROLL
    for (int n = 0; n < square(kSide); ++n) {
      const Vec2f at = Vec2<int>{2 * (n % kSide) + 1 - kSide, 2 * (n / kSide) + 1 - kSide}.as<float>() * 0.5F;
      const float energy = greater(energies[n] - kNoiseShare * maximum, 0.0F);
      total += energy;
      firstMoment = firstMoment + at * energy;
      secondMoments += Vec3f{at.x * at.x, 2 * at.x * at.y, at.y * at.y} * energy;
    }
    const Vec2f centroid = firstMoment * (1 / total);
    const float squaredDistance = dot(centroid, centroid);
    if (squaredDistance * static_cast<float>(square(step)) < square(kMinPixels)) return;
    const float momentAlong =
        dot(secondMoments, Vec3f{square(centroid.x), centroid.x * centroid.y, square(centroid.y)}) /
        (total * squaredDistance);
    if (squaredDistance > square(kMinDeviations) * (momentAlong - squaredDistance)) pixel.state = DepthState::Fattened;
  }
};

}  // namespace resurface::kernels
