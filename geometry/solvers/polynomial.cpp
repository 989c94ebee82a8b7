#include "geometry/solvers/polynomial.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <tuple>

namespace resurface {

Polynomial::Polynomial(std::initializer_list<double> coefficients)
    : degree_(static_cast<int>(coefficients.size()) - 1) {
  std::ranges::copy(coefficients, coefficients_.begin());
}

double Polynomial::operator()(double x) const {
  double value = 0;
  for (int i = degree_; i >= 0; --i) value = value * x + coefficients_[i];
  return value;
}

Polynomial Polynomial::operator+(const Polynomial& other) const {
  Polynomial sum;
  sum.degree_ = std::max(degree_, other.degree_);
  for (int i = 0; i <= sum.degree_; ++i) sum.coefficients_[i] = coefficients_[i] + other.coefficients_[i];
  return sum;
}

Polynomial Polynomial::operator*(const Polynomial& other) const {
  Polynomial product;
  product.degree_ = degree_ + other.degree_;
  for (int i = 0; i <= degree_; ++i) {
    for (int j = 0; j <= other.degree_; ++j)
      product.coefficients_.at(i + j) += coefficients_[i] * other.coefficients_[j];
  }
  return product;
}

Polynomial Polynomial::derivative() const {
  Polynomial result;
  result.degree_ = std::max(degree_ - 1, 0);
  for (int i = 1; i <= degree_; ++i) result.coefficients_[i - 1] = i * coefficients_[i];
  return result;
}

// Fujiwara's bound, 2 max |a[i] / a[n]|^(1 / (n - i)), rounded up to a power of two. It is capped, because it grows
// without limit as the leading coefficient vanishes.
double Polynomial::boundOnRoots() const {
  const auto exponentOf = [](double value) {
    return static_cast<int>(std::bit_cast<uint64_t>(std::abs(value)) >> 52U);
  };
  int exponent = -30;
  for (int i = 0; i < degree_; ++i) {
    const int ratio = exponentOf(coefficients_[i]) - exponentOf(coefficients_[degree_]) + 1;
    exponent = std::max(exponent, ratio > 0 ? (ratio + degree_ - i - 1) / (degree_ - i) : ratio / (degree_ - i));
  }
  return 0x1p-29 * static_cast<double>(uint64_t{1} << (std::min(exponent, 26) + 30));
}

// Halley's method, with a bisection whenever a step leaves the bracket or gains too little.
double Polynomial::rootBetween(double low, double high, bool isRising, double tolerance) const {
  double x = (low + high) / 2;
  double lastStep = 2 * (high - low);
  for (int iteration = 0; iteration < 100; ++iteration) {
    double value = coefficients_[degree_];
    double slope = 0;
    double halfCurvature = 0;
    for (int i = degree_ - 1; i >= 0; --i) {
      halfCurvature = halfCurvature * x + slope;
      slope = slope * x + value;
      value = value * x + coefficients_[i];
    }
    ((value < 0) == isRising ? low : high) = x;
    double next = x - value * slope / (slope * slope - value * halfCurvature);
    // Halley's step also vanishes with the slope, where Newton's would be long.
    const bool isStalled = std::abs(value) > 16 * std::abs(slope * (next - x)) + tolerance * std::abs(slope * x);
    if (!(next >= low && next <= high) || isStalled || std::abs(next - x) > 0.75 * lastStep) next = (low + high) / 2;
    lastStep = std::abs(next - x);
    x = next;
    if (lastStep <= tolerance * std::abs(x)) break;
  }
  return x;
}

// The derivative's roots bracket the roots, since a polynomial is monotonic between them.
int Polynomial::findRoots(double tolerance, std::array<double, 11>& roots) const {
  // Of the last step, which leaves about its cube.
  constexpr double kBracketTolerance = 1e-4;
  if (degree_ == 0) return 0;
  if (degree_ == 1) {
    roots[0] = -coefficients_[0] / coefficients_[1];
    return std::isfinite(roots[0]) ? 1 : 0;
  }
  if (degree_ == 2 && coefficients_[2] != 0) {
    // The form that subtracts no near numbers.
    const double discriminant = coefficients_[1] * coefficients_[1] - 4 * coefficients_[2] * coefficients_[0];
    if (!(discriminant > 0)) return 0;
    const double q = -(coefficients_[1] + std::copysign(std::sqrt(discriminant), coefficients_[1])) / 2;
    std::tie(roots[0], roots[1]) = std::minmax({q / coefficients_[2], coefficients_[0] / q});
    return 2;
  }
  std::array<double, 11> ends;
  const int turns = derivative().findRoots(kBracketTolerance, ends);
  const double bound = boundOnRoots();
  ends[turns] = bound;
  int count = 0;
  double low = -bound;
  bool wasNegative = (*this)(low) < 0;
  for (int i = 0; i <= turns; ++i) {
    const double high = std::clamp(ends[i], low, bound);
    const bool isNegative = (*this)(high) < 0;
    if (isNegative != wasNegative) roots[count++] = rootBetween(low, high, wasNegative, tolerance);
    low = high;
    wasNegative = isNegative;
  }
  return count;
}

std::vector<double> Polynomial::realRoots() const {
  std::array<double, 11> roots;
  const int count = findRoots(1e-8, roots);
  return {roots.begin(), roots.begin() + count};
}

}  // namespace resurface
