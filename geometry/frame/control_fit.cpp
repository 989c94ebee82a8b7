#include "geometry/frame/control_fit.h"

#include <functional>
#include <numeric>
#include <set>

#include "geometry/frame/marked_points.h"
#include "geometry/frame/mean_over.h"
#include "geometry/solvers/linear_solvers.h"
#include "geometry/solvers/triangulation.h"
#include "geometry/statistics.h"

namespace resurface {
namespace {

// In units of a mark's uncertainty. It is wide, since a wrong mark is on another target, not just beside its own.
constexpr double kMarkTolerance = 16;

// A control point where the model has it.
struct Tie {
  size_t index;
  SparsePoint point;
  Vec3d surveyed;

  [[nodiscard]] Vec3d errorUnder(const Similarity& similarity) const { return similarity(point.position) - surveyed; }
};

Similarity similarityOf(const std::vector<Tie>& ties) {
  std::vector<Vec3d> from;
  std::vector<Vec3d> to;
  for (const Tie& tie : ties) {
    from.push_back(tie.point.position);
    to.push_back(tie.surveyed);
  }
  return fitSimilarity(from, to);
}

// The standard deviations across and in height. A similarity has taken up two points' worth of the first, and three of
// the second.
Vec2d scatterOf(const std::vector<Tie>& ties, const Similarity& similarity = {}) {
  const auto count = static_cast<double>(ties.size());
  const Vec2d variance = meanOver(ties, [&](const Tie& tie) {
    const Vec3d error = tie.errorUnder(similarity);
    return Vec2d{(square(error.x) + square(error.y)) / 2, square(error.z)};
  });
  return {std::sqrt(variance.x * count / (count - 2)), std::sqrt(variance.y * count / greater(count - 3, 1.0))};
}

bool lieInALine(const std::vector<Tie>& ties) {
  const Vec3d mean = meanOver(ties, std::mem_fn(&Tie::surveyed));
  const Svd axes =
      decompose(meanOver(ties, [&](const Tie& tie) { return outer(tie.surveyed - mean, tie.surveyed - mean); }));
  return !(axes.values.y > square(0.03) * axes.values.x);
}

// A mistyped coordinate shows as a point that the others, fitted alone, put far from its place. Returns the worst such
// point, and among many ties every other that the same fit puts as far off, by their indices among all points.
std::set<size_t> blundersAmong(const std::vector<Tie>& ties, double pixel) {
  constexpr size_t kMinToTell = 5;
  constexpr size_t kSuspects = 32;  // among more, one tie barely moves the fit, so its residual gives it away
  constexpr double kDeviations = 12;
  constexpr double kMinPixels = 5;
  if (ties.size() < kMinToTell) return {};
  std::vector<size_t> suspects(ties.size());
  std::iota(suspects.begin(), suspects.end(), 0);
  if (ties.size() > kSuspects) {
    const Similarity ofAll = similarityOf(ties);
    std::ranges::stable_sort(suspects, std::greater(), [&](size_t i) { return norm(ties[i].errorUnder(ofAll)); });
    suspects.resize(kSuspects);
  }
  std::set<size_t> blunders;
  double worst = kDeviations;
  for (const size_t i : suspects) {
    std::vector<Tie> others = ties;
    others.erase(others.begin() + static_cast<int64_t>(i));
    if (lieInALine(others)) continue;
    const Similarity similarity = similarityOf(others);
    const double usual = greater(norm(scatterOf(others, similarity)), kMinPixels * pixel * similarity.scale);
    const auto deviationsOf = [&](const Tie& tie) { return norm(tie.errorUnder(similarity)) / usual; };
    if (deviationsOf(ties[i]) <= worst) continue;
    worst = deviationsOf(ties[i]);
    blunders = {ties[i].index};
    for (const Tie& other : others) {
      if (deviationsOf(other) > kDeviations) blunders.insert(other.index);
    }
  }
  return blunders;
}

std::vector<Tie> tiesOf(const SparseModel& model, std::span<const SurveyedPoint> points) {
  std::vector<Tie> ties;
  for (size_t i = 0; i < points.size(); ++i) {
    const std::optional<SparsePoint> found = triangulate(model, points[i].marks, kMarkTolerance);
    if (found && !points[i].isCheck && std::isfinite(points[i].position.z))
      ties.push_back({i, *found, points[i].position});
  }
  return ties;
}

void locateAgain(const SparseModel& model, std::vector<Tie>& ties) {
  for (Tie& tie : ties)
    tie.point.position = triangulate(model, tie.point.track, 4 * kMarkTolerance).value_or(tie.point).position;
}

void adjustTo(std::span<const SurveyedPoint> points, const Vec2d& accuracy, int observationsPerPhoto,
              SparseModel& model, std::vector<Tie>& ties) {
  // The first round starts many pixels from its priors, which a narrow loss would take for outliers.
  for (const double lossScale : {8, 1}) {
    BundleAdjustmentOptions options{.observationsPerPhoto = observationsPerPhoto,
                                    .refinePrincipalPoint = true,
                                    .solver = {.maxIterations = lossScale > 1 ? 20 : kIterationsToConverge,
                                               .lossScale = lossScale,
                                               .functionTolerance = 1e-4}};
    std::vector<SparsePoint> marked;
    const uint32_t firstId = firstFreeId(model);
    for (const Tie& tie : ties) {
      marked.push_back({tie.point.position, tie.point.track, {}, static_cast<uint32_t>(firstId + tie.index)});
      const Vec2d sigma = points[tie.index].accuracy.value_or(accuracy);
      options.pointPriors.push_back({marked.back().id, tie.surveyed, {sigma.x, sigma.x, sigma.y}});
    }
    adjustWithMarks(model, marked, options);
    locateAgain(model, ties);
  }
}

// Points that the model can meet within a few pixels are exact, and take out its bend. Others must not bend it.
Vec2d adjustToControl(std::span<const SurveyedPoint> points, int observationsPerPhoto, SparseModel& model,
                      std::vector<Tie> ties) {
  const double pixel = groundResolutionOf(model);
  const Vec2d exact{pixel / 4, pixel / 4};
  const Vec2d rigid = scatterOf(ties);
  SparseModel bent = model;
  std::vector<Tie> onBent = ties;
  // No lens bends a model by so much.
  const bool mayBeExact = norm(rigid) < 50 * pixel;
  if (mayBeExact) adjustTo(points, exact, observationsPerPhoto, bent, onBent);
  if (mayBeExact && norm(scatterOf(onBent)) < 2 * pixel &&
      bent.meanReprojectionError() < 1.1 * model.meanReprojectionError()) {
    model = std::move(bent);
    return exact;
  }
  const Vec2d accuracy{greater(rigid.x, pixel), greater(rigid.y, pixel)};
  const auto isStated = [&](const Tie& tie) { return points[tie.index].accuracy.has_value(); };
  adjustTo(points, accuracy, observationsPerPhoto, model, ties);
  // Such loose priors hold the gauge too weakly for the solver to settle it.
  if (std::ranges::none_of(ties, isStated)) transform(model, similarityOf(ties));
  return accuracy;
}

}  // namespace

double groundResolutionOf(const SparseModel& model) {
  std::vector<double> widths;
  for (size_t i = 0; i < model.points.size(); i += model.points.size() / 2000 + 1) {
    const Camera camera = model.camera(model.points[i].track[0].photo);
    widths.push_back(magnitude(camera.pose.toCamera(model.points[i].position).z) / camera.intrinsics.focal());
  }
  return median(widths);
}

std::vector<PointVerdict> checkAgainst(const SparseModel& model, std::span<const SurveyedPoint> points) {
  std::vector<PointVerdict> verdicts(points.size());
  for (size_t i = 0; i < points.size(); ++i) {
    Track marks = points[i].marks;
    std::erase_if(marks, [&](const Observation& mark) { return !model.isRegistered(mark.photo); });
    if (const std::optional<SparsePoint> found = triangulate(model, marks, kMarkTolerance)) {
      verdicts[i].error = found->position - points[i].position;
      for (const Observation& mark : marks) {
        if (std::ranges::count(found->track, mark.photo, &Observation::photo) == 0)
          verdicts[i].wrongMarks.push_back(mark.photo);
      }
    } else if (marks.size() == 2 && std::isfinite(points[i].position.z)) {
      // Of two marks that disagree, the surveyed place tells which is wrong.
      const auto missOf = [&](const Observation& mark) { return model.reprojectionError(points[i].position, mark); };
      std::ranges::sort(marks, {}, missOf);
      if (missOf(marks[1]) > 3 * missOf(marks[0]) + kMarkTolerance) verdicts[i].wrongMarks = {marks[1].photo};
    }
  }
  return verdicts;
}

std::optional<double> rigidMisfitOf(const SparseModel& model, std::span<const SurveyedPoint> points) {
  const std::vector<Tie> ties = tiesOf(model, points);
  if (ties.size() < 3) return std::nullopt;
  const Similarity similarity = similarityOf(ties);
  return std::sqrt(meanOver(ties, [&](const Tie& tie) { return square(norm(tie.errorUnder(similarity))); }));
}

double misfitOfMarks(const SparseModel& model, std::span<const SurveyedPoint> points, double factor) {
  constexpr double kCap = 20;
  constexpr size_t kMaxPoints = 200;
  std::vector<double> misses;
  for (const SurveyedPoint& point : points.first(lesser(points.size(), kMaxPoints))) {
    Track marks = point.marks;
    std::erase_if(marks, [&](const Observation& mark) { return !model.isRegistered(mark.photo); });
    for (Observation& mark : marks) mark.pixel = resizedPixel(mark.pixel, factor);
    if (marks.size() < 2) continue;
    const std::optional<SparsePoint> found = triangulate(model, marks, 2 * kCap * factor);
    for (const Observation& mark : marks) {
      const Intrinsics& lens = model.intrinsicsOf(mark.photo);
      const bool isInside =
          mark.pixel.x < static_cast<float>(lens.width) && mark.pixel.y < static_cast<float>(lens.height);
      misses.push_back(found && isInside ? lesser(model.reprojectionError(found->position, mark) / factor, kCap)
                                         : kCap);
    }
  }
  return misses.empty() ? 0 : meanOver(misses, std::identity{});
}

ControlFit fitToControl(SparseModel& model, std::span<const SurveyedPoint> points, int observationsPerPhoto) {
  std::vector<Tie> ties = tiesOf(model, points);
  if (ties.size() < 3) return {ControlFit::Fault::TooFew};
  if (lieInALine(ties)) return {ControlFit::Fault::InALine};
  std::set<size_t> blunders;
  const double pixel = groundResolutionOf(model);
  for (std::set<size_t> found; !(found = blundersAmong(ties, pixel)).empty(); blunders.merge(found))
    std::erase_if(ties, [&](const Tie& tie) { return found.contains(tie.index); });
  const Similarity similarity = similarityOf(ties);
  // Points on the ground fit their mirror image too, seen from below.
  if (similarity.rotation.z.z < -0.5) return {ControlFit::Fault::Mirrored};
  transform(model, similarity);
  for (Tie& tie : ties) tie.point.position = similarity(tie.point.position);

  ControlFit fit{.accuracy = adjustToControl(points, observationsPerPhoto, model, ties)};
  fit.points = checkAgainst(model, points);
  for (const size_t blunder : blunders) fit.points[blunder].isBlunder = true;
  return fit;
}

}  // namespace resurface
