#include "densify/atlas/flatten.h"

#include <Eigen/SparseCholesky>
#include <algorithm>
#include <complex>

#include "densify/texture/normals.h"
#include "geometry/disjoint_sets.h"
#include "geometry/model/box.h"

namespace resurface {
namespace {

using Complex = std::complex<double>;
using ChartEdge = std::pair<uint32_t, uint32_t>;

// A face's stretch is the larger of the factors by which it is lengthened and shortened.
constexpr double kMaxMeanStretch = 1.15;
constexpr double kLargeStretch = 1.8;
constexpr double kMaxShareOfLargeStretch = 0.01;
constexpr int kRigidRounds = 6;

// std::abs calls libm, whose last bit varies.
double lengthOf(const Complex& z) { return std::sqrt(z.real() * z.real() + z.imag() * z.imag()); }

double signedAreaOf(const Complex& a, const Complex& b, const Complex& c) {
  return (std::conj(b - a) * (c - a)).imag() / 2;
}

// Sets the chart's vertices and corners, and returns its boundary.
std::vector<ChartEdge> numberVertices(const HostMesh& mesh, const FaceNeighbours& neighbours, UvChart& chart) {
  const std::vector<uint32_t>& faces = chart.faces;
  DisjointSets wedges(3 * faces.size());
  std::vector<uint32_t> open;
  for (uint32_t corner = 0; corner < 3 * faces.size(); ++corner) {
    const uint32_t face = faces[corner / 3];
    const auto across = std::ranges::lower_bound(faces, neighbours[face][corner % 3]);
    if (across == faces.end() || *across != neighbours[face][corner % 3]) {
      open.push_back(corner);
      continue;
    }
    const Face& other = mesh.faces[*across];
    wedges.join(corner, 3 * (across - faces.begin()) +
                            (std::ranges::find(other, mesh.faces[face][corner % 3]) - other.begin()));
  }
  std::vector<uint32_t> numbers(3 * faces.size(), kNone);
  chart.corners.resize(faces.size());
  for (uint32_t corner = 0; corner < numbers.size(); ++corner) {
    uint32_t& number = numbers[wedges.rootOf(corner)];
    if (number == kNone) {
      number = chart.vertices.size();
      chart.vertices.push_back(mesh.faces[faces[corner / 3]][corner % 3]);
    }
    chart.corners[corner / 3][corner % 3] = number;
  }
  std::vector<ChartEdge> boundary(open.size());
  std::ranges::transform(open, boundary.begin(), [&](uint32_t corner) {
    return ChartEdge{chart.corners[corner / 3][corner % 3], chart.corners[corner / 3][(corner + 1) % 3]};
  });
  return boundary;
}

// A face as it would lie by itself. A map of it is a z + b conj(z), where a sums `weights` times the corners' places,
// and b does so with their conjugates. So a is its turn and scale, and b its shear.
struct RestFace {
  std::array<Complex, 3> weights{};
  double area = 0;

  explicit RestFace(const std::array<double, 3>& lengths) {
    const double x = (square(lengths[0]) + square(lengths[2]) - square(lengths[1])) / (2 * lengths[0]);
    const std::array<Complex, 3> z{Complex{}, lengths[0], {x, std::sqrt(square(lengths[2]) - square(x))}};
    area = signedAreaOf(z[0], z[1], z[2]);
    for (int k = 0; k < 3; ++k) weights[k] = std::conj(z[(k + 2) % 3] - z[(k + 1) % 3]) * Complex{0, -0.25 / area};
  }
};

class Flattener {
 public:
  // Every edge is lengthened a little, which keeps slivers from folding (Sharp and Crane 2020).
  Flattener(const HostMesh& mesh, const UvChart& chart) : corners_(chart.corners) {
    std::vector<std::array<double, 3>> lengths(chart.faces.size());
    double sum = 0;
    for (size_t i = 0; i < lengths.size(); ++i) {
      const std::array<Vec3f, 3> at = mesh.cornersOf(chart.faces[i]);
      for (int k = 0; k < 3; ++k) sum += lengths[i][k] = norm(at[(k + 1) % 3].as<double>() - at[k].as<double>());
    }
    const double mean = sum / static_cast<double>(3 * lengths.size());
    rest_.reserve(lengths.size());
    for (std::array<double, 3>& own : lengths) {
      for (double& length : own) length = (mean > 0 ? length / mean : 1) + 0.02;
      area_ += rest_.emplace_back(own).area;
    }
    places_.resize(static_cast<Eigen::Index>(chart.vertices.size()));
  }

  // The two vertices, which should lie far apart, fix the map's place, turn and scale.
  bool solve(uint32_t first, uint32_t second) {
    constexpr double kPin = 1e4;
    Eigen::SimplicialLDLT<Matrix> solver(matrixOf(0, {first, second}, kPin));
    Eigen::VectorXcd right = Eigen::VectorXcd::Zero(places_.size());
    right[second] = kPin;
    if (solver.info() != Eigen::Success) return false;
    places_ = solver.solve(right);
    solver.factorize(matrixOf(1, {first}, 1));
    for (int round = 0; round < kRigidRounds && solver.info() == Eigen::Success; ++round) {
      right.setZero();
      for (size_t face = 0; face < rest_.size(); ++face) {
        const Complex turn = mapOf(face).first;
        const Complex pull = turn * (rest_[face].area / greater(lengthOf(turn), 1e-100));
        for (int k = 0; k < 3; ++k) right[corners_[face][k]] += std::conj(rest_[face].weights[k]) * pull;
      }
      places_ = solver.solve(right);
    }
    return solver.info() == Eigen::Success;
  }

  [[nodiscard]] bool isStretched() const {
    double sum = 0;
    double large = 0;
    for (size_t face = 0; face < rest_.size(); ++face) {
      const auto [a, b] = mapOf(face);
      const double stretch = greater(lengthOf(a) + lengthOf(b), 1 / greater(lengthOf(a) - lengthOf(b), 0.2));
      sum += stretch * rest_[face].area;
      large += stretch > kLargeStretch ? rest_[face].area : 0;
    }
    return !(sum <= kMaxMeanStretch * area_) || large > kMaxShareOfLargeStretch * area_;
  }

  // Pushes the corners of each face that is folded, or nearly so, apart. Returns whether none is left.
  bool unfold() {
    constexpr int kMaxSweeps = 40;
    for (int sweep = 0; sweep < kMaxSweeps; ++sweep) {
      bool isDone = true;
      for (size_t face = 0; face < rest_.size(); ++face) {
        const Face& at = corners_[face];
        const double area = signedAreaOf(places_[at[0]], places_[at[1]], places_[at[2]]);
        if (area > 0.05 * rest_[face].area) continue;
        isDone = false;
        std::array<Complex, 3> slopes{};
        double steepness = 1e-12;
        for (int k = 0; k < 3; ++k) {
          slopes[k] = (places_[at[(k + 2) % 3]] - places_[at[(k + 1) % 3]]) * Complex{0, 0.5};
          steepness += square(lengthOf(slopes[k]));
        }
        for (int k = 0; k < 3; ++k) places_[at[k]] += slopes[k] * ((0.25 * rest_[face].area - area) / steepness);
      }
      if (isDone) return true;
    }
    return false;
  }

  // Without folds, faces overlap only if the boundary crosses itself.
  [[nodiscard]] bool crossesItself(std::vector<ChartEdge> boundary) const {
    const auto x = [&](uint32_t vertex) { return places_[vertex].real(); };
    for (auto& [from, to] : boundary) {
      if (x(from) > x(to)) std::swap(from, to);
    }
    std::ranges::sort(boundary, {}, [&](const ChartEdge& edge) { return x(edge.first); });
    const auto straddles = [&](const ChartEdge& line, const ChartEdge& edge) {
      const auto side = [&](uint32_t vertex) {
        return signedAreaOf(places_[line.first], places_[line.second], places_[vertex]);
      };
      return side(edge.first) * side(edge.second) < 0;
    };
    for (size_t i = 0; i < boundary.size(); ++i) {
      for (size_t j = i + 1; j < boundary.size() && x(boundary[j].first) <= x(boundary[i].second); ++j) {
        if (straddles(boundary[i], boundary[j]) && straddles(boundary[j], boundary[i])) return true;
      }
    }
    return false;
  }

  // With y down, and scaled to this area.
  [[nodiscard]] std::vector<Vec2f> placesOver(double area) const {
    double own = 0;
    for (const Face& at : corners_) own += signedAreaOf(places_[at[0]], places_[at[1]], places_[at[2]]);
    const double scale = std::sqrt(area / own);
    std::vector<Vec2f> places(places_.size());
    std::ranges::transform(std::span(places_.data(), places.size()), places.begin(), [&](const Complex& z) {
      return (Vec2d{z.real(), -z.imag()} * scale).as<float>();
    });
    return places;
  }

 private:
  using Matrix = Eigen::SparseMatrix<Complex>;

  [[nodiscard]] std::pair<Complex, Complex> mapOf(size_t face) const {
    std::pair<Complex, Complex> map;
    for (int k = 0; k < 3; ++k) {
      map.first += rest_[face].weights[k] * places_[corners_[face][k]];
      map.second += std::conj(rest_[face].weights[k]) * places_[corners_[face][k]];
    }
    return map;
  }

  // The lower half of the normal equations for the shear, and with `rigidity` for the turn and scale too.
  [[nodiscard]] Matrix matrixOf(double rigidity, std::initializer_list<uint32_t> pinned, double pin) const {
    std::vector<Eigen::Triplet<Complex>> terms;
    terms.reserve(6 * rest_.size() + pinned.size());
    for (const uint32_t vertex : pinned) terms.emplace_back(vertex, vertex, pin);
    for (size_t face = 0; face < rest_.size(); ++face) {
      for (int i = 0; i < 9; ++i) {
        const Complex shear = rest_[face].weights[i / 3] * std::conj(rest_[face].weights[i % 3]) * rest_[face].area;
        const uint32_t row = corners_[face][i / 3];
        const uint32_t column = corners_[face][i % 3];
        if (row >= column) terms.emplace_back(row, column, shear + rigidity * std::conj(shear));
      }
    }
    Matrix matrix(places_.size(), places_.size());
    matrix.setFromTriplets(terms.begin(), terms.end());
    return matrix;
  }

  const std::vector<Face>& corners_;
  std::vector<RestFace> rest_;
  double area_ = 0;
  Eigen::VectorXcd places_;
};

void turnToTightestBounds(UvChart& chart, std::span<const ChartEdge> boundary) {
  constexpr int kTurns = 32;  // in a quarter circle
  const auto turned = [](const Vec2f& place, int turn) {
    const auto [sine, cosine] = sineCosine(kPi / 2 * turn / kTurns);
    return Vec2d{cosine * place.x - sine * place.y, sine * place.x + cosine * place.y}.as<float>();
  };
  std::pair best{0, Box::empty()};
  const auto areaOf = [](const Box& box) { return (box.high.x - box.low.x) * (box.high.y - box.low.y); };
  for (int turn = 0; turn < kTurns; ++turn) {
    const Vec2f axis = turned({1, 0}, -turn);
    Box box = Box::empty();
    for (const auto& [from, to] : boundary)
      box.include({dot(chart.places[from], axis), dot(chart.places[from], Vec2f{-axis.y, axis.x}), 0});
    if (turn == 0 || areaOf(box) < areaOf(best.second)) best = {turn, box};
  }
  const Vec2f axis = turned({1, 0}, -best.first);
  const Box& box = best.second;
  for (Vec2f& place : chart.places)
    place = {dot(place, axis) - box.low.x, dot(place, Vec2f{-axis.y, axis.x}) - box.low.y};
  chart.size = {box.high.x - box.low.x, box.high.y - box.low.y};
}

}  // namespace

std::optional<UvChart> flatten(const HostMesh& mesh, const FaceNeighbours& neighbours, std::vector<uint32_t> faces) {
  UvChart chart{std::move(faces), {}, {}, {}};
  const std::vector<ChartEdge> boundary = numberVertices(mesh, neighbours, chart);
  if (boundary.size() < 3) return std::nullopt;
  const auto farthestFrom = [&](uint32_t vertex) {
    const auto apart = [&](const ChartEdge& edge) {
      const auto positionOf = [&](uint32_t own) { return mesh.vertices[chart.vertices[own]].position; };
      return edge.first == vertex ? -1 : norm(positionOf(edge.first) - positionOf(vertex));
    };
    return std::ranges::max_element(boundary, {}, apart)->first;
  };
  const uint32_t end = farthestFrom(boundary[0].first);
  Flattener flattener(mesh, chart);
  const bool isGood = flattener.solve(end, farthestFrom(end)) && !flattener.isStretched() && flattener.unfold() &&
                      !flattener.crossesItself(boundary);
  if (!isGood && chart.faces.size() > 1) return std::nullopt;
  double area = 0;
  for (const uint32_t face : chart.faces) area += norm(areaNormalOf(mesh.cornersOf(face)).as<double>()) / 2;
  chart.area = static_cast<float>(area);
  chart.places = flattener.placesOver(area);
  turnToTightestBounds(chart, boundary);
  return chart;
}

}  // namespace resurface
