// Maximum likelihood with Student's t distribution, by IRLS from a start by LMedS. Position and height have separate
// errors, which are estimated with the fit.
#include "geometry/frame/gps_fit.h"

#include <numeric>

#include "geometry/camera/rotation.h"
#include "geometry/solvers/linear_solvers.h"
#include "geometry/statistics.h"

namespace resurface {
namespace {

// In metres. GPS drifts smoothly, so a small error in the fit does not show that it is better than this.
constexpr double kMinGpsError = 1;
constexpr double kUnstatedError = 0.1;   // added to the scatter, so that a chance fit does not make the priors rigid
constexpr double kSmallestOutlier = 5;   // nearer fixes are ordinary noise, however well the others fit
constexpr double kOutlierSigmas = 5;     // about four times the median distance
constexpr double kSmallestStep = 3;      // a phone's altitude jumps by less all the time
constexpr size_t kMinPerFlight = 3;      // fewer are outliers
constexpr double kMinGainOfStep = 6;     // in log likelihood; more than a wrong guess of the vertical costs
constexpr double kDegreesOfFreedom = 4;  // the usual choice for a robust t distribution

double weightOf(double error, double sigma) {
  return (kDegreesOfFreedom + 1) / (kDegreesOfFreedom * square(sigma) + square(error));
}

double costOf(double error, double sigma) {
  return logarithm(sigma) + (kDegreesOfFreedom + 1) / 2 * logarithm(1 + square(error / sigma) / kDegreesOfFreedom);
}

double sideways(const Vec3d& vector) { return norm(Vec2d{vector.x, vector.y}); }

struct Fix {
  uint32_t photo;
  Vec3d centre, position;
  SensorTags tags;
  size_t flight = 0;
};

class Alignment {
 public:
  Alignment(std::vector<Fix> fixes, const Similarity& start, double uprightError)
      : fixes_(std::move(fixes)), similarity_(start), uprightError_(uprightError) {
    refine();
  }

  // The negative log likelihood.
  [[nodiscard]] double cost() const {
    double cost = costOf(angleBetween(similarity_.rotation.z, Vec3d{0, 0, 1}), uprightError_);
    for (const Fix& fix : fixes_) {
      for (int axis = 0; axis < (fix.tags.hasAltitude() ? 3 : 2); ++axis)
        cost += costOf(errorOf(fix)[axis], sigmaOf(fix)[axis]);
    }
    return similarity_.scale > 0 && std::isfinite(cost) ? cost : INFINITY;
  }

  // The best fit with one more flight, if the heights jump where it begins. A bent model makes them change smoothly.
  [[nodiscard]] std::optional<Alignment> withStep(std::span<const Similarity> starts) const {
    std::optional<Alignment> best;
    for (const Similarity& start : starts) {
      for (const size_t at : largestJumps(start)) {
        std::vector<Fix> split = fixes_;
        for (size_t i = at; i < split.size(); ++i) ++split[i].flight;
        Alignment trial(std::move(split), start, uprightError_);
        const double step = trial.stepBefore(trial.fixes_[at].flight);
        const double minimum = greater(kSmallestStep, kOutlierSigmas * trial.sigmaOf(trial.fixes_[at]).z);
        if (magnitude(step) > minimum && trial.jumpAt(at, trial.similarity_) / step > 0.5 &&
            trial.cost() < (best ? best->cost() : cost() - kMinGainOfStep)) {
          best = std::move(trial);
        }
      }
    }
    return best;
  }

  [[nodiscard]] std::optional<GpsFit> result() const {
    GpsFit fit{similarity_, 0, {}};
    std::vector<Vec3d> inliers;
    for (size_t i = 0; i < fixes_.size(); ++i) {
      const Fix& fix = fixes_[i];
      if (i > 0 && fix.flight != fixes_[i - 1].flight) fit.steps.push_back({fix.photo, stepBefore(fix.flight)});
      Vec3d error = errorOf(fix);
      Vec3d sigma = sigmaOf(fix);
      if (!(sideways(error) < greater(kSmallestOutlier, kOutlierSigmas * sigma.x))) {
        fit.outliers.emplace_back(fix.photo, sideways(error));
        continue;
      }
      const bool isHeightWrong = magnitude(error.z) > greater(kSmallestOutlier, kOutlierSigmas * sigma.z);
      if (isHeightWrong) fit.heightOutliers.emplace_back(fix.photo, magnitude(error.z));
      if (isHeightWrong || !fix.tags.hasAltitude()) {
        // Held loosely where it is, or else nothing would keep a model without altitudes from tilting.
        error.z = 0;
        sigma.z = greater(3 * sigma.x, kSmallestOutlier);
      }
      inliers.push_back(similarity_(fix.centre) + error);
      fit.priors.push_back({fix.photo, inliers.back(), sigma});
      fit.typicalError += dot(error, error);
    }
    const auto count = static_cast<double>(inliers.size());
    fit.typicalError = std::sqrt(fit.typicalError / count);
    const Vec3d middle = std::accumulate(inliers.begin(), inliers.end(), Vec3d{}) / count;
    double spread = 0;
    for (const Vec3d& position : inliers) spread += square(norm(position - middle)) / count;
    if (inliers.size() < 3 || !(std::sqrt(spread) > 3 * greater(fit.typicalError, kMinGpsError))) return std::nullopt;
    return fit;
  }

  [[nodiscard]] const Similarity& similarity() const { return similarity_; }

 private:
  [[nodiscard]] double stepBefore(size_t flight) const { return offsets_[flight] - offsets_[flight - 1]; }

  [[nodiscard]] Vec3d errorOf(const Fix& fix) const {
    return fix.position - Vec3d{0, 0, offsets_[fix.flight]} - similarity_(fix.centre);
  }

  [[nodiscard]] Vec3d sigmaOf(const Fix& fix) const {
    const auto stated = [](double error) { return error > 0 ? error : kUnstatedError; };
    const double horizontal = scatter_.x + stated(fix.tags.horizontalError);
    return {horizontal, horizontal, scatter_.z + stated(fix.tags.heightError)};
  }

  // The change in the height's error from the few fixes before `at` to the few from there on; 0 unless they all have
  // altitudes, and count as one flight or as two that meet there.
  [[nodiscard]] double jumpAt(size_t at, const Similarity& similarity) const {
    if (at < kMinPerFlight || at + kMinPerFlight > fixes_.size()) return 0;
    std::array<std::vector<double>, 2> sides;
    for (size_t i = at - kMinPerFlight; i < at + kMinPerFlight; ++i) {
      const Fix& fix = fixes_[i];
      if (!fix.tags.hasAltitude() || fix.flight != fixes_[i < at ? at - 1 : at].flight) return 0;
      sides.at(i < at ? 0 : 1).push_back(fix.position.z - similarity(fix.centre).z);
    }
    // The lesser of two measures: medians ignore one wrong altitude, and the two neighbours say where the step is.
    const double ofMedians = median(sides[1]) - median(sides[0]);
    const double ofNeighbours = sides[1].front() - sides[0].back();
    return magnitude(ofMedians) < magnitude(ofNeighbours) ? ofMedians : ofNeighbours;
  }

  [[nodiscard]] std::vector<size_t> largestJumps(const Similarity& similarity) const {
    std::vector<size_t> places;
    const auto sizeAt = [&](size_t at) { return magnitude(jumpAt(at, similarity)); };
    for (size_t at = 1; at < fixes_.size(); ++at) {
      if (fixes_[at].flight == fixes_[at - 1].flight && sizeAt(at) > kSmallestStep / 2) places.push_back(at);
    }
    std::ranges::stable_sort(places, std::greater{}, sizeAt);
    places.resize(lesser<size_t>(places.size(), 3));
    return places;
  }

  // Sets the shift, the flights' offsets and the scatter by medians. The first flight's altitudes count as true.
  void centre() {
    const auto medianOf = [&](const auto& counts, const auto& valueOf) {
      std::vector<double> values;
      for (const Fix& fix : fixes_) {
        if (counts(fix)) values.push_back(valueOf(errorOf(fix)));
      }
      return values.empty() ? 0 : median(values);
    };
    const auto any = [](const Fix&) { return true; };
    const auto hasAltitude = [](const Fix& fix) { return fix.tags.hasAltitude(); };
    const bool hasAltitudes = std::ranges::any_of(fixes_, hasAltitude);
    offsets_.assign(fixes_.back().flight + 1, 0);
    similarity_.shift += {medianOf(any, [](const Vec3d& error) { return error.x; }),
                          medianOf(any, [](const Vec3d& error) { return error.y; }), 0};
    for (size_t flight = 0; flight < offsets_.size(); ++flight) {
      const auto counts = [&](const Fix& fix) { return fix.flight == flight && hasAltitude(fix) == hasAltitudes; };
      (flight == 0 ? similarity_.shift.z : offsets_[flight]) +=
          medianOf(counts, [](const Vec3d& error) { return error.z; });
    }
    // The medians of a Rayleigh and a half-normal distribution, in sigmas.
    scatter_ = {medianOf(any, sideways) / 1.177, 0,
                medianOf(hasAltitude, [](const Vec3d& error) { return magnitude(error.z); }) / 0.674};
  }

  // Adds one coordinate of a group of fixes. Subtracting the group's weighted mean eliminates its shift.
  void addCentred(NormalEquations<4>& equations, int axis, size_t flight) const {
    using Row = std::array<double, 5>;  // by the rotation vector, by the log of the scale, and the error
    std::vector<std::pair<Row, double>> rows;
    Row sum{};
    double total = 0;
    for (const Fix& fix : fixes_) {
      if (axis == 2 && (fix.flight != flight || !fix.tags.hasAltitude())) continue;
      const Vec3d arm = similarity_(fix.centre) - similarity_(fixes_[0].centre);
      const Vec3d byTurn = cross(arm, Vec3d{axis == 0 ? 1.0 : 0.0, axis == 1 ? 1.0 : 0.0, axis == 2 ? 1.0 : 0.0});
      const Vec3d error = errorOf(fix);
      const double weight = weightOf(axis == 2 ? error.z : sideways(error), sigmaOf(fix)[axis]);
      rows.push_back({{byTurn.x, byTurn.y, byTurn.z, arm[axis], error[axis]}, weight});
      for (size_t i = 0; i < sum.size(); ++i) sum[i] += weight * rows.back().first[i];
      total += weight;
    }
    for (auto& [row, weight] : rows) {
      for (size_t i = 0; i < sum.size(); ++i) row[i] -= sum[i] / total;
      equations.add({row[0], row[1], row[2], row[3]}, row[4], weight);
    }
  }

  void refine() {
    centre();
    for (int iteration = 0; iteration < 20; ++iteration) {
      NormalEquations<4> equations;
      addCentred(equations, 0, 0);
      addCentred(equations, 1, 0);
      for (size_t flight = 0; flight < offsets_.size(); ++flight) addCentred(equations, 2, flight);
      // The pull towards the model's own vertical settles the roll of fixes along a line.
      const Vec3d up = similarity_.rotation.transposed().z;
      const double weight = weightOf(angleBetween(up, Vec3d{0, 0, 1}), uprightError_);
      equations.add({1, 0, 0, 0}, up.y, weight);
      equations.add({0, 1, 0, 0}, -up.x, weight);
      const auto [x, y, z, logScale] = equations.solve();
      similarity_.rotation = fromRotationVector({x, y, z}) * similarity_.rotation;
      similarity_.scale *= exponential(clampTo(logScale, -1.0, 1.0));
      centre();
    }
  }

  std::vector<Fix> fixes_;
  Similarity similarity_;
  double uprightError_;
  std::vector<double> offsets_;  // of each flight's altitudes
  Vec3d scatter_{};
};

// LMedS over triples. An upright fit ignores heights, so wrong ones cannot spoil it; a free one ignores the model's z.
Similarity roughFit(const std::vector<Fix>& fixes, bool isUpright) {
  const auto used = [&](const Vec3d& point) { return isUpright ? Vec3d{point.x, point.y, 0} : point; };
  Similarity best;
  double minError = INFINITY;
  for (uint32_t trial = 0; trial < 200; ++trial) {
    Random random(trial);
    std::array<Vec3d, 3> centres{};
    std::array<Vec3d, 3> positions{};
    for (size_t i = 0; i < centres.size(); ++i) {
      const Fix& fix = fixes[random.below(fixes.size())];
      centres.at(i) = used(fix.centre);
      positions.at(i) = used(fix.position);
    }
    const Similarity fit = fitSimilarity(centres, positions, isUpright ? 1e5 : kMinGpsError);
    if (!(fit.scale > 0)) continue;
    std::vector<double> errors(fixes.size());
    std::ranges::transform(fixes, errors.begin(),
                           [&](const Fix& fix) { return norm(used(fit(fix.centre) - fix.position)); });
    if (const double error = quantile(errors, 0.6); error < minError) {
      minError = error;
      best = fit;
    }
  }
  return best;
}

}  // namespace

std::optional<GpsFit> fitToGps(const SparseModel& model, const GpsFixes& fixes) {
  std::vector<Fix> known;
  for (const uint32_t photo : model.registeredPhotos()) {
    if (!fixes.positions[photo]) continue;
    known.push_back({photo, model.camera(photo).pose.centre, *fixes.positions[photo],
                     fixes.tags.empty() ? SensorTags{} : fixes.tags[photo]});
  }
  if (known.size() < 3) return std::nullopt;
  const Similarity upright = roughFit(known, true);
  Alignment best(known, upright, fixes.uprightError);
  if (Alignment free(known, roughFit(known, false), fixes.uprightError); free.cost() < best.cost())
    best = std::move(free);
  if (!std::isfinite(best.cost())) return std::nullopt;
  while (std::optional<Alignment> stepped = best.withStep(std::array{upright, best.similarity()}))
    best = std::move(*stepped);
  return best.result();
}

}  // namespace resurface
