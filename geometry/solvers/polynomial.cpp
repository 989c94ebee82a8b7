#include "geometry/solvers/polynomial.h"

#include <algorithm>
#include <cmath>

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

// Newton's method, with a bisection whenever a step leaves the bracket or gains too little.
double Polynomial::rootBetween(double low, double high, const Polynomial& firstDerivative) const {
  const bool rising = (*this)(low) < 0;
  double x = (low + high) / 2;
  double lastStep = high - low;
  for (int iteration = 0; iteration < 100; ++iteration) {
    const double value = (*this)(x);
    ((value < 0) == rising ? low : high) = x;
    double next = x - value / firstDerivative(x);
    if (!(next >= low && next <= high) || std::abs(next - x) > lastStep / 2) next = (low + high) / 2;
    lastStep = std::abs(next - x);
    x = next;
    if (lastStep <= 1e-13 * std::abs(x)) break;
  }
  return x;
}

// The derivative's roots bracket the roots, since a polynomial is monotonic between them.
std::vector<double> Polynomial::realRoots() const {
  if (degree_ == 0) return {};
  double bound = 0;
  for (int i = 0; i < degree_; ++i) bound = std::max(bound, std::abs(coefficients_[i] / coefficients_[degree_]));
  // Cauchy's bound on the roots, capped because it grows without limit as the leading coefficient vanishes.
  bound = std::min(bound + 1, 1e8);
  const Polynomial firstDerivative = derivative();
  std::vector<double> bracketEnds = firstDerivative.realRoots();
  bracketEnds.push_back(bound);
  std::vector<double> roots;
  double low = -bound;
  for (const double high : bracketEnds) {
    if (((*this)(low) < 0) != ((*this)(high) < 0)) roots.push_back(rootBetween(low, high, firstDerivative));
    low = high;
  }
  return roots;
}

}  // namespace resurface
