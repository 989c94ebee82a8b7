#include "geometry/solvers/five_point.h"

#include "geometry/solvers/linear_solvers.h"
#include "geometry/solvers/polynomial.h"

namespace resurface {
namespace {

// Polynomials in x, y and z. The powers a, b, c of a term index it as 16a + 4b + c, so indices add under products.
struct Trivariate {
  std::array<double, 64> terms{};

  // this += factor * polynomial * linear, for a `polynomial` of degree 2 at most.
  void addProduct(double factor, const Trivariate& polynomial, const Trivariate& linear) {
    for (const int i : {0, 1, 2, 4, 5, 8, 16, 17, 20, 32}) {
      for (const int j : {0, 1, 4, 16}) terms[i + j] += factor * polynomial.terms[i] * linear.terms[j];
    }
  }
};

using TrivariateMatrix = std::array<std::array<Trivariate, 3>, 3>;

// The monomials that Gauss-Jordan elimination removes: x^3, y^3, x^2 y, x y^2, x^2 z, x^2, y^2 z, y^2, x y z, x y.
constexpr std::array kEliminatedTerms{48, 12, 36, 24, 33, 32, 9, 8, 21, 20};
// The monomials that remain: x, y and 1, each times rising powers of z.
constexpr std::array kKeptTerms{16, 17, 18, 4, 5, 6, 0, 1, 2, 3};

// The nine entries of the trace constraint, then the determinant.
std::array<Trivariate, 10> constraintsOn(const TrivariateMatrix& e) {
  TrivariateMatrix gram{};  // E E^T - tr(E E^T) / 2
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      for (int k = 0; k < 3; ++k) {
        gram[i][j].addProduct(1, e[i][k], e[j][k]);
        gram[i][i].addProduct(-0.5, e[j][k], e[j][k]);
      }
    }
  }
  std::array<Trivariate, 10> constraints{};
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      for (int k = 0; k < 3; ++k) constraints[3 * i + j].addProduct(1, gram[i][k], e[k][j]);
    }
    Trivariate minor;
    minor.addProduct(1, e[1][(i + 1) % 3], e[2][(i + 2) % 3]);
    minor.addProduct(-1, e[1][(i + 2) % 3], e[2][(i + 1) % 3]);
    constraints[9].addProduct(1, minor, e[0][i]);
  }
  return constraints;
}

// E = x A + y B + z C + D.
TrivariateMatrix combinationOf(const std::vector<Mat3d>& basis) {
  TrivariateMatrix e{};
  constexpr std::array kUnknowns{16, 4, 1, 0};
  for (int k = 0; k < 4; ++k) {
    const auto entries = bitCast<std::array<double, 9>>(basis[k]);
    for (int i = 0; i < 9; ++i) e[i / 3][i % 3].terms[kUnknowns[k]] = entries[i];
  }
  return e;
}

}  // namespace

std::vector<Mat3d> essentialsFrom(const std::array<Mat3d, 5>& equations) {
  const std::vector<Mat3d> basis = nullSpace(equations, 4);
  const std::array<Trivariate, 10> constraints = constraintsOn(combinationOf(basis));

  std::array<double, 100> eliminated{};
  std::array<double, 100> kept{};
  for (int i = 0; i < 100; ++i) {
    eliminated[i] = constraints[i / 10].terms[kEliminatedTerms[i % 10]];
    kept[i] = constraints[i / 10].terms[kKeptTerms[i % 10]];
  }
  if (!solveInPlace(10, eliminated, kept)) return {};

  // Rows 4, 6 and 8 lead with z times the next row's leading term, so each difference is linear in x and y.
  std::array<std::array<Polynomial, 3>, 3> b;
  for (size_t row = 0; row < 3; ++row) {
    const double* p = &kept[10 * (4 + 2 * row)];
    const double* q = p + 10;
    b[row] = {Polynomial{p[0], p[1] - q[0], p[2] - q[1], -q[2]}, Polynomial{p[3], p[4] - q[3], p[5] - q[4], -q[5]},
              Polynomial{p[6], p[7] - q[6], p[8] - q[7], p[9] - q[8], -q[9]}};
  }
  // B(z) (x, y, 1)^T = 0, so (x, y, w) is the cross product of two rows, and z is a root of det B, of degree 10.
  const Polynomial x = b[0][1] * b[1][2] - b[0][2] * b[1][1];
  const Polynomial y = b[0][2] * b[1][0] - b[0][0] * b[1][2];
  const Polynomial w = b[0][0] * b[1][1] - b[0][1] * b[1][0];
  std::vector<Mat3d> essentials;
  for (const double z : (x * b[2][0] + y * b[2][1] + w * b[2][2]).realRoots()) {
    essentials.push_back(basis[0] * (x(z) / w(z)) + basis[1] * (y(z) / w(z)) + basis[2] * z + basis[3]);
  }
  return essentials;
}

}  // namespace resurface
