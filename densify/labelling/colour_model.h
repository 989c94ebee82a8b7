// Mixtures of Gaussians in RGB.
#pragma once

#include <array>
#include <span>

#include "gpu/base/linear.h"
#include "gpu/memory/image.h"

namespace resurface {

struct ColourModel {
  static constexpr int kComponents = 5;

  struct Component {
    Vec3f mean;
    Mat3f halfPrecision;
    float baseCost;

    [[nodiscard]] RS_SHARED float costOf(const Vec3f& colour) const {
      return baseCost + dot(colour - mean, halfPrecision * (colour - mean));
    }
  };

  std::array<Component, kComponents> components{};
  int count = 0;

  // Minus the logarithm of the likeliest component's density, less a constant.
  [[nodiscard]] RS_SHARED float costOf(const Vec3f& colour) const {
    float least = 1e4F;
    for (int k = 0; k < count; ++k) least = lesser(least, components[k].costOf(colour));
    return least;
  }
};

RS_SHARED Vec3f vectorOf(Rgb colour) { return Vec3i{colour.r, colour.g, colour.b}.as<float>(); }

// Splits the samples along their widest spread (Orchard and Bouman, "Color Quantization of Images", 1991), then
// lets each choose its component. Without samples the model has none.
ColourModel fitColourModel(std::span<const Rgb> samples);

}  // namespace resurface
