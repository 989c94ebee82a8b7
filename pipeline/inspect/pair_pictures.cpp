// A pair of photos side by side, with its matches and its epipolar lines.
#include "datasets/photos/picture_file.h"
#include "geometry/solvers/epipolar_points.h"
#include "geometry/solvers/triangulation.h"
#include "matching/pairs/pair_matching.h"
#include "matching/tracks/tracks.h"
#include "pipeline/inspect/pictures.h"
#include "pipeline/inspect/shown_photo.h"

namespace resurface {
namespace {

constexpr int kPairSide = 1100;

int turnsFor(Inspection& run, size_t photo, Facing facing) {
  return facing == Facing::Upright ? quarterTurnsOf(run, photo) : 0;
}

struct EpipolarGeometry {
  Intrinsics first, second;
  Mat3d matrix;
};

// A few matches leave their own fundamental matrix free far from them, so solved cameras come first.
EpipolarGeometry epipolarGeometryOf(Inspection& run, const ViewPair& pair) {
  const SparseModel& start = run.photoSet().start;
  if (!hasCameras(run, pair)) {
    const auto lensOf = [&](uint32_t photo) { return lensInMatching(start.lenses[start.shots[photo].lens]); };
    return {lensOf(pair.first), lensOf(pair.second), pair.fundamental};
  }
  const SparseModel& model = run.reached(stage::kSparse) ? run.model() : start;
  return {model.intrinsicsOf(pair.first), model.intrinsicsOf(pair.second),
          epipolarMatrixOf(model.camera(pair.first), model.camera(pair.second))};
}

}  // namespace

// A pair's own geometry also fits the matches of a repeated pattern, or of something that moved.
JudgedMatches judgeMatches(Inspection& run, const ViewPair& pair) {
  if (!hasCameras(run, pair)) return {pair.matches, pair.bandMatches, {}};
  const EpipolarGeometry geometry = epipolarGeometryOf(run, pair);
  const std::vector<Observation> first = observationsOf(std::span(run.features()).subspan(pair.first, 1)).front();
  const std::vector<Observation> second = observationsOf(std::span(run.features()).subspan(pair.second, 1)).front();
  const auto fits = [&](const Match& match) {
    const Observation& from = first[match.first];
    const Observation& to = second[match.second];
    return epipolarErrorSquared(geometry.first, geometry.second, geometry.matrix, from.pixel.as<double>(),
                                to.pixel.as<double>()) <
           square(kObservationTolerance * greater(from.uncertainty, to.uncertainty));
  };
  JudgedMatches judged;
  for (const Match& match : pair.matches) (fits(match) ? judged.verified : judged.rejected).push_back(match);
  for (const Match& match : pair.bandMatches) (fits(match) ? judged.inBand : judged.rejected).push_back(match);
  return judged;
}

Image<Rgb> drawMatches(Inspection& run, const ViewPair& pair, Facing facing) {
  const ShownPhoto first(run, pair.first, kPairSide, 0.8F, turnsFor(run, pair.first, facing));
  const ShownPhoto second(run, pair.second, kPairSide, 0.8F, turnsFor(run, pair.second, facing));
  Image<Rgb> picture = sideBySide(first.picture, second.picture);
  const JudgedMatches judged = judgeMatches(run, pair);
  const size_t count = pair.matches.size() + pair.bandMatches.size();
  for (const auto& [matches, colour] : {std::pair(&judged.inBand, Rgb{255, 200, 60}),
                                        {&judged.verified, Rgb{80, 200, 255}},
                                        {&judged.rejected, Rgb{255, 70, 70}}}) {
    for (size_t i = 0; i < matches->size(); ++i) {
      const Vec2f from = first.shown(run.features()[pair.first].keypoints[(*matches)[i].first].position);
      const Vec2f to = second.shown(run.features()[pair.second].keypoints[(*matches)[i].second].position) +
                       Vec2f{static_cast<float>(first.picture.width), 0};
      drawCircle(picture, from, 1.5F, colour);
      drawCircle(picture, to, 1.5F, colour);
      if (i % (count / 50 + 1) == 0) drawLine(picture, from, to, colour);
    }
  }
  return picture;
}

bool hasCameras(Inspection& run, const ViewPair& pair) {
  const SparseModel& model = run.reached(stage::kSparse) ? run.model() : run.photoSet().start;
  return model.isRegistered(pair.first) && model.isRegistered(pair.second);
}

std::vector<Vec2d> epipolarLineOf(Inspection& run, const ViewPair& pair, const Vec2d& point, Facing facing) {
  const auto [first, second, matrix] = epipolarGeometryOf(run, pair);
  const Placement left(first, kPairSide, turnsFor(run, pair.first, facing));
  const Placement right(second, kPairSide, turnsFor(run, pair.second, facing));
  const Vec2d split{left.size().x, 0};
  const bool isLeft = point.x < split.x;
  std::vector<Vec2d> points =
      isLeft ? epipolarCurve(second, matrix * epipolarPointOf(first, left.toPixel(point)))
             : epipolarCurve(first, matrix.transposed() * epipolarPointOf(second, right.toPixel(point - split)));
  for (Vec2d& at : points) at = isLeft ? right.toPicture(at) + split : left.toPicture(at);
  return points;
}

}  // namespace resurface
