// Aligns one image patch with another: affine, inverse compositional Lucas-Kanade (Baker and Matthews 2004).
#pragma once

#include <array>
#include <optional>

#include "gpu/base/linear.h"
#include "gpu/memory/image.h"

namespace resurface {

// Sample (i, j) of a patch lies at centre + i right + j down.
struct PatchWarp {
  Vec2d centre, right, down;

  [[nodiscard]] Vec2d offset(double i, double j) const { return right * i + down * j; }
};

// Another patch is modelled as a small affine warp of this one, times a gain, plus a bias. In the inverse compositional
// form, the Jacobian and the Gauss-Newton Hessian depend on the template alone. Photos are on the host.
class PatchTemplate {
 public:
  // A larger patch averages out more noise, but an affine warp fits it less well on a curved surface.
  static constexpr int kRadius = 7;
  static constexpr int kSide = 2 * kRadius + 1;
  static constexpr int kStride = 16;  // a row fills whole vectors; its last sample has no weight
  static constexpr int kParameters =
      8;  // translation (0, 1), the affine warp's linear part (2 to 5), bias (6), gain (7)
  using Samples = std::array<float, size_t{kSide} * kStride>;

  // Nothing if the patch leaves the photo or is blank.
  static std::optional<PatchTemplate> extract(const Image<uint8_t>& photo, const PatchWarp& warp);

  // Moves `warp` onto the matching patch of `photo`, and returns the standard error of its centre, in samples.
  [[nodiscard]] std::optional<double> align(const Image<uint8_t>& photo, PatchWarp& warp) const;

 private:
  struct Fit {
    std::array<double, kParameters> parameters;
    double variance;
    double residualVariance;
  };

  bool fill(const Image<uint8_t>& photo, const PatchWarp& warp);
  [[nodiscard]] Fit fitTo(const Samples& samples) const;
  [[nodiscard]] std::optional<double> iterate(const Image<uint8_t>& photo, PatchWarp& warp) const;

  std::array<Samples, kParameters> weightedJacobian_{};
  std::array<double, size_t{kParameters} * kParameters> inverseHessian_{};
  double totalWeight_ = 0;
};

}  // namespace resurface
