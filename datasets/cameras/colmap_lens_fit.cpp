#include "datasets/cameras/colmap_lens_fit.h"

#include <array>

#include "datasets/cameras/colmap_cameras.h"
#include "geometry/solvers/linear_solvers.h"

namespace resurface {
namespace {

using Extras = FittedColmapModel::Extras;

double oddPolynomial(double angle, std::span<const double> coefficients) {
  double sum = 0;
  for (size_t i = coefficients.size(); i-- > 0;) sum = (sum + coefficients[i]) * square(angle);
  return angle * (1 + sum);
}

// Devernay and Faugeras 2001
double fieldOfViewRadius(double angle, Extras omega) {
  const SineCosine ray = sineCosine(angle);
  const SineCosine half = sineCosine(omega[0] / 2);
  return omega[0] == 0 ? ray.sine / ray.cosine : angleOf(2 * ray.sine * half.sine, ray.cosine * half.cosine) / omega[0];
}

// Fitzgibbon 2001
double divisionRadius(double angle, Extras k) {
  const auto [sine, cosine] = sineCosine(angle);
  return 2 * sine / (cosine + std::sqrt(square(cosine) - 4 * k[0] * square(sine)));
}

// Khomutenko, Garcia and Martinet 2016: alpha, beta
double unifiedRadius(double angle, Extras e) {
  const auto [sine, cosine] = sineCosine(angle);
  return sine / (e[0] * std::sqrt(e[1] * square(sine) + square(cosine)) + (1 - e[0]) * cosine);
}

double noAsymmetry(double /*radius*/, Extras /*extras*/) { return 0; }

constexpr std::array<FittedColmapModel, 6> kFittedModels{{
    {7, "FOV", false, 1, fieldOfViewRadius, noAsymmetry},
    // k1, k2, p1, p2, k3, k4, sx1, sy1
    {10, "THIN_PRISM_FISHEYE", false, 8,
     [](double angle, Extras e) {
       return oddPolynomial(angle, std::array{e[0], e[1], e[4], e[5]});
     },
     [](double radius, Extras e) {
       return square(radius) * (3 * norm(Vec2d{e[2], e[3]}) + norm(Vec2d{e[6], e[7]}));
     }},
    // k0 to k5, p0, p1, s0 to s3
    {11, "RAD_TAN_THIN_PRISM_FISHEYE", false, 12,
     [](double angle, Extras e) { return oddPolynomial(angle, e.first(6)); },
     [](double radius, Extras e) {
       return square(radius) *
              (3 * norm(Vec2d{e[6], e[7]}) + norm(Vec2d{e[8], e[10]}) + square(radius) * norm(Vec2d{e[9], e[11]}));
     }},
    {12, "SIMPLE_DIVISION", true, 1, divisionRadius, noAsymmetry},
    {13, "DIVISION", false, 1, divisionRadius, noAsymmetry},
    {16, "EUCM", false, 2, unifiedRadius, noAsymmetry},
}};

}  // namespace

FittedColmapModel::Fit FittedColmapModel::fit(int width, int height, std::span<const double> parameters) const {
  Intrinsics lens = ColmapCameraModel{id, name, oneFocalLength, 0, true}.intrinsicsOf(width, height, parameters);
  const Extras extras = parameters.last(extraCount);
  const double corner =
      norm(Vec2d{greater(lens.cx, width - lens.cx) / lens.fx, greater(lens.cy, height - lens.cy) / lens.fy});
  std::vector<double> angles;
  NormalEquations<5> equations;
  for (int step = 1; step < 340 && (step < 10 || radiusAt(angles.back(), extras) < corner); ++step) {
    const double angle = angles.emplace_back(radians(0.25 * step));
    const double a2 = square(angle);
    equations.add({angle, angle * a2, angle * a2 * a2, angle * a2 * a2 * a2, angle * square(a2 * a2)},
                  radiusAt(angle, extras));
  }
  const auto [zoom, k1, k2, k3, k4] = equations.solve();
  const std::array bend{k1 / zoom, k2 / zoom, k3 / zoom, k4 / zoom};
  double worst = 0;
  for (const double angle : angles) {
    const double radius = radiusAt(angle, extras);
    const double miss = magnitude(zoom * oddPolynomial(angle, bend) - radius) + asymmetryAt(radius, extras);
    worst = std::isnan(miss) ? INFINITY : greater(worst, miss * greater(lens.fx, lens.fy));
  }
  lens.fx *= zoom;
  lens.fy *= zoom;
  lens.distortion = {.k1 = bend[0], .k2 = bend[1], .k3 = bend[2], .k4 = bend[3], .fisheye = true};
  return {lens, worst};
}

std::span<const FittedColmapModel> fittedColmapModels() { return kFittedModels; }

}  // namespace resurface
