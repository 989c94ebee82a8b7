// Between a model's frame and a map's. Within one site a map projection is a quadratic polynomial, which is far quicker
// to evaluate: the rest is of the order of size^3 / (the Earth's radius)^2, or 0.03 mm at 1 km.
#pragma once

#include <array>
#include <functional>
#include <span>

#include "geometry/model/box.h"

namespace resurface {

class QuadraticMap {
 public:
  // The least-squares fit.
  QuadraticMap(std::span<const Vec3d> from, std::span<const Vec3d> to);

  Vec3d operator()(const Vec3d& point) const {
    const Terms terms = termsOf(point);
    Vec3d sum{};
    for (size_t i = 0; i < terms.size(); ++i) sum += coefficients_[i] * terms[i];
    return sum + toCentre_;
  }

 private:
  using Terms = std::array<double, 10>;

  [[nodiscard]] Terms termsOf(const Vec3d& point) const {
    const auto [x, y, z] = (point - fromCentre_) * perReach_;
    return {1, x, y, z, x * x, y * y, z * z, x * y, x * z, y * z};
  }

  Vec3d fromCentre_;
  Vec3d toCentre_;
  double perReach_;
  std::array<Vec3d, 10> coefficients_{};
};

struct MapFrame {
  QuadraticMap toMap;
  QuadraticMap toModel;
  double worstError;  // of toMap, at the points that it was fitted to

  // `project` moves points of the model to the map. It is asked only within `site`, slightly widened.
  static MapFrame fitted(const Box& site, const std::function<void(std::span<Vec3d>)>& project);
};

}  // namespace resurface
