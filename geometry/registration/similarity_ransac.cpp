#include "geometry/registration/similarity_ransac.h"

#include <algorithm>

#include "geometry/camera/rotation.h"
#include "geometry/solvers/linear_solvers.h"

namespace resurface {
namespace {

std::optional<Similarity> similarityOfTwo(const PointMatch& a, const PointMatch& b, const SimilaritySearch& search) {
  constexpr double kMaxCosineError = 0.15;
  constexpr double kCoplanar = 0.2;
  const Vec3d from = (b.source.position - a.source.position).as<double>();
  const Vec3d to = (b.target.position - a.target.position).as<double>();
  const double scale =
      clampTo(norm(to) / norm(from), search.scale / search.scaleRange, search.scale * search.scaleRange);
  if (!(norm(to) > 2 * search.tolerance && magnitude(scale * norm(from) - norm(to)) < search.tolerance / 2))
    return std::nullopt;
  const Mat3d source{normalized(from), a.source.normal.as<double>(), b.source.normal.as<double>()};
  const Mat3d target{normalized(to), a.target.normal.as<double>(), b.target.normal.as<double>()};
  const auto cosinesOf = [](const Mat3d& rows) {
    return Vec3d{dot(rows.x, rows.y), dot(rows.x, rows.z), dot(rows.y, rows.z)};
  };
  // Any two points of one plane pass the test of the angles.
  if (norm(cosinesOf(source) - cosinesOf(target)) > 2 * kMaxCosineError ||
      magnitude(source.determinant() - target.determinant()) > kMaxCosineError ||
      norm(cosinesOf(source) - Vec3d{0, 0, 1}) < kCoplanar)
    return std::nullopt;
  const Mat3d rotation = nearestRotation(target.transposed() * source + outer(target.x, source.x) * 3);
  return Similarity{
      scale, rotation,
      a.target.position.as<double>() + to / 2 - rotation * (a.source.position.as<double>() + from / 2) * scale};
}

struct ScoredSimilarity {
  Similarity similarity;
  int64_t inliers;
};

}  // namespace

std::vector<Similarity> likelySimilarities(std::span<const PointMatch> matches, const SimilaritySearch& search) {
  constexpr int kSamples = 400000;
  constexpr size_t kMaxHypotheses = 8000;
  constexpr double kMinCosine = 0.8;
  std::vector<ScoredSimilarity> scored;
  Random random(1);
  for (int i = 0; i < kSamples && scored.size() < kMaxHypotheses && !matches.empty(); ++i) {
    const PointMatch& first = matches[random.below(matches.size())];
    const std::optional<Similarity> found = similarityOfTwo(first, matches[random.below(matches.size())], search);
    if (!found) continue;
    scored.push_back({*found, std::ranges::count_if(matches, [&](const PointMatch& match) {
                        const Vec3d error =
                            (*found)(match.source.position.as<double>()) - match.target.position.as<double>();
                        return dot(error, error) < square(search.tolerance) &&
                               dot(found->rotation * match.source.normal.as<double>(),
                                   match.target.normal.as<double>()) > kMinCosine;
                      })});
  }
  std::ranges::stable_sort(scored, std::greater{}, &ScoredSimilarity::inliers);
  std::vector<Similarity> distinct;
  for (const ScoredSimilarity& each : scored) {
    const auto isAlike = [&](const Similarity& other) {
      return angleBetween(other.rotation, each.similarity.rotation) < radians(15) &&
             norm(other.shift - each.similarity.shift) < 2 * search.tolerance;
    };
    if (std::ranges::none_of(distinct, isAlike)) distinct.push_back(each.similarity);
    if (distinct.size() == search.count) break;
  }
  return distinct;
}

}  // namespace resurface
