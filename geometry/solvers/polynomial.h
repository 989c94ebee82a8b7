// Polynomial arithmetic and real roots, for the minimal solvers.
#pragma once

#include <array>
#include <initializer_list>
#include <vector>

namespace resurface {

// A polynomial in one unknown, of degree 10 at most.
class Polynomial {
 public:
  Polynomial() = default;
  // Coefficients from the constant upwards.
  Polynomial(std::initializer_list<double> coefficients);

  double operator()(double x) const;
  Polynomial operator+(const Polynomial& other) const;
  Polynomial operator-(const Polynomial& other) const { return *this + other * Polynomial{-1}; }
  Polynomial operator*(const Polynomial& other) const;

  // The real roots, ascending. Only sign changes are found, so a root of even multiplicity is missed.
  [[nodiscard]] std::vector<double> realRoots() const;

 private:
  [[nodiscard]] Polynomial derivative() const;
  [[nodiscard]] double boundOnRoots() const;
  [[nodiscard]] double rootBetween(double low, double high, bool isRising, double tolerance) const;
  // Returns their number.
  int findRoots(double tolerance, std::array<double, 11>& roots) const;

  std::array<double, 11> coefficients_{};
  int degree_ = 0;
};

}  // namespace resurface
