// Gaussian mixture models (GMMs) of colour in RGB, as GrabCut uses them (Rother, Kolmogorov and Blake 2004).
#pragma once

#include <array>
#include <span>

#include "gpu/base/linear.h"
#include "gpu/memory/image.h"

namespace resurface {

struct ColourModel {
  static constexpr int kComponents = 5;  // as in the paper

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

  // Returns the negative log-likelihood under the likeliest component, less a constant.
  [[nodiscard]] RS_SHARED float costOf(const Vec3f& colour) const {
    float minimum = 1e4F;
    for (int k = 0; k < count; ++k) minimum = lesser(minimum, components[k].costOf(colour));
    return minimum;
  }
};

RS_SHARED Vec3f vectorOf(Rgb colour) { return Vec3i{colour.r, colour.g, colour.b}.as<float>(); }

// Splits the samples along their principal axes (Orchard and Bouman, "Color Quantization of Images", 1991), then
// refines the components by hard-assignment EM. Without samples the model has no components.
ColourModel fitColourModel(std::span<const Rgb> samples);

}  // namespace resurface
