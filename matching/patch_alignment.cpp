#include "matching/patch_alignment.h"

#include <algorithm>
#include <array>
#include <map>

#include "geometry/solvers/linear_solvers.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

constexpr int kRadius = 7;
constexpr int kSide = 2 * kRadius + 1;
constexpr int kSamples = kSide * kSide;
constexpr int kUnknowns = 8;  // shift, the linear part, bias and gain
constexpr int kMostSteps = 12;
constexpr double kLeastCorrelation = 0.85;
constexpr double kLeastUncertainty = 0.1;

using Samples = std::array<float, kSamples>;

// Sample (i, j) of a patch lies at centre + i right + j down.
struct Warp {
  Vec2d centre, right, down;

  [[nodiscard]] Vec2d offset(double i, double j) const { return right * i + down * j; }
};

Vec2f placeOf(int sample) { return Vec2<int>{sample % kSide - kRadius, sample / kSide - kRadius}.as<float>(); }

bool samplePatch(const Image<uint8_t>& photo, const Warp& warp, Samples& samples) {
  const Vec2d reach =
      Vec2d{magnitude(warp.right.x) + magnitude(warp.down.x), magnitude(warp.right.y) + magnitude(warp.down.y)} *
      kRadius;
  const Vec2d low = warp.centre - reach;
  const Vec2d high = warp.centre + reach;
  if (!(low.x >= 0.5 && low.y >= 0.5 && high.x < photo.width - 1.5 && high.y < photo.height - 1.5)) return false;
  const Vec2f right = warp.right.as<float>();
  for (int row = 0; row < kSide; ++row) {
    const Vec2f start = (warp.centre + warp.offset(-kRadius, row - kRadius)).as<float>();
    for (int column = 0; column < kSide; ++column) {
      const Vec2f at = start + right * static_cast<float>(column);
      const Vec2<int> corner = at.as<int>();
      const Vec2f part = at - corner.as<float>();
      const auto along = [&](const uint8_t* left) {
        return static_cast<float>(left[0]) + part.x * static_cast<float>(left[1] - left[0]);
      };
      const uint8_t* topLeft = &photo.view()(corner.x, corner.y);
      const float top = along(topLeft);
      samples[row * kSide + column] = top + part.y * (along(topLeft + photo.width) - top);
    }
  }
  return true;
}

const Samples& sampleWeights() {
  static const Samples kWeights = [] {
    Samples weights{};
    for (int k = 0; k < kSamples; ++k) weights[k] = decay(dot(placeOf(k), placeOf(k)) / (kRadius * kRadius));
    return weights;
  }();
  return kWeights;
}

// Explains another patch as a small warp of this one, times a gain, plus a bias.
class Template {
 public:
  static std::optional<Template> cut(const Image<uint8_t>& photo, const Warp& warp) {
    std::array<Samples, 5> shifted{};
    const std::array<Vec2d, 5> shifts{{{0, 0}, {0.5, 0}, {-0.5, 0}, {0, 0.5}, {0, -0.5}}};
    for (size_t i = 0; i < shifts.size(); ++i) {
      const Warp moved{warp.centre + warp.offset(shifts[i].x, shifts[i].y), warp.right, warp.down};
      if (!samplePatch(photo, moved, shifted[i])) return std::nullopt;
    }
    Template patch;
    std::array<double, static_cast<size_t>(kUnknowns) * kUnknowns> moments{};
    for (int k = 0; k < kSamples; ++k) {
      const float dx = shifted[1][k] - shifted[2][k];
      const float dy = shifted[3][k] - shifted[4][k];
      const auto [x, y] = placeOf(k);
      const Row row{dx, dy, dx * x, dy * x, dx * y, dy * y, 1, shifted[0][k] - shifted[0][kSamples / 2]};
      for (int i = 0; i < kUnknowns; ++i) {
        patch.weightedRows_[k][i] = row[i] * sampleWeights()[k];
        for (int j = 0; j < kUnknowns; ++j) moments[i * kUnknowns + j] += 1.0 * patch.weightedRows_[k][i] * row[j];
      }
    }
    for (int i = 0; i < kUnknowns; ++i) patch.inverse_[i * kUnknowns + i] = 1;
    patch.totalWeight_ = moments[6 * kUnknowns + 6];
    if (!solveInPlace(kUnknowns, moments, patch.inverse_)) return std::nullopt;
    return patch;
  }

  // Moves `warp` onto the patch, and returns the uncertainty of its centre in samples.
  [[nodiscard]] std::optional<double> align(const Image<uint8_t>& photo, Warp& warp) const {
    Samples samples{};
    for (int step = 0; step < kMostSteps; ++step) {
      if (!samplePatch(photo, warp, samples)) return std::nullopt;
      const Fit fit = explain(samples);
      const double gain = fit.unknowns[7];
      if (!(gain > 0.2)) return std::nullopt;
      const auto undo = [&](int first) {
        return warp.offset(fit.unknowns[first], fit.unknowns[first + 1]) * (1 / gain);
      };
      warp = {warp.centre - undo(0), warp.right - undo(2), warp.down - undo(4)};
      if (square(fit.unknowns[0]) + square(fit.unknowns[1]) > square(0.02 * gain)) continue;
      if (fit.unexplained > (1 - square(kLeastCorrelation)) * fit.variance) return std::nullopt;
      return std::sqrt(fit.unexplained * (inverse_[0] + inverse_[kUnknowns + 1])) / gain;
    }
    return std::nullopt;
  }

 private:
  using Row = std::array<float, kUnknowns>;
  struct Fit {
    std::array<double, kUnknowns> unknowns;
    double variance;
    double unexplained;
  };

  [[nodiscard]] Fit explain(const Samples& samples) const {
    const Samples& weights = sampleWeights();
    Row products{};
    float squares = 0;
    for (int k = 0; k < kSamples; ++k) {
      const float value = samples[k] - samples[kSamples / 2];
      for (int i = 0; i < kUnknowns; ++i) products[i] += weightedRows_[k][i] * value;
      squares += weights[k] * value * value;
    }
    Fit fit{{}, squares / totalWeight_ - square(products[6] / totalWeight_), squares};
    for (int i = 0; i < kUnknowns; ++i) {
      for (int j = 0; j < kUnknowns; ++j) fit.unknowns[i] += inverse_[i * kUnknowns + j] * products[j];
      fit.unexplained -= fit.unknowns[i] * products[i];
    }
    fit.unexplained = greater(fit.unexplained / totalWeight_, 0.0);
    return fit;
  }

  std::array<Row, kSamples> weightedRows_{};
  std::array<double, static_cast<size_t>(kUnknowns) * kUnknowns> inverse_{};
  double totalWeight_ = 0;
};

// The view nearest to the mean direction differs least from the others.
const Observation& mostCentralView(const SparseModel& model, const SparsePoint& point) {
  const auto towards = [&](const Observation& seen) {
    return normalized(model.camera(seen.photo).pose.centre - point.position);
  };
  Vec3d mean{};
  for (const Observation& seen : point.track) mean += towards(seen);
  return *std::ranges::max_element(point.track, {}, [&](const Observation& seen) { return dot(towards(seen), mean); });
}

// How the reference patch would look in another photo if the surface faced both cameras equally.
std::optional<Warp> predictWarp(const Camera& reference, const Warp& patch, const Camera& other,
                                const Vec3d& position) {
  const Vec3d normal = normalized(reference.pose.centre - position) + normalized(other.pose.centre - position);
  const auto transfer = [&](const Vec2d& pixel) {
    const Vec3d ray = reference.ray(pixel);
    return other.project(reference.pose.centre +
                         ray * (dot(position - reference.pose.centre, normal) / dot(ray, normal)));
  };
  const auto centre = transfer(patch.centre);
  const auto right = transfer(patch.centre + patch.right);
  const auto down = transfer(patch.centre + patch.down);
  if (!centre || !right || !down) return std::nullopt;
  return Warp{*centre, *right - *centre, *down - *centre};
}

// One track while its observations are aligned, photo by photo.
struct TrackAlignment {
  const SparsePoint* point;
  const Observation* reference;
  Warp patch;
  std::optional<Template> pattern;
  Track aligned{};

  void add(const SparseModel& model, const Observation& seen, const Image<uint8_t>& photo) {
    std::optional<Warp> warp =
        predictWarp(model.camera(reference->photo), patch, model.camera(seen.photo), point->position);
    if (!warp) return;
    const std::optional<double> spread = pattern->align(photo, *warp);
    if (!spread || norm(warp->centre - seen.pixel.as<double>()) > 4 * seen.uncertainty) return;
    aligned.push_back({seen.photo, warp->centre.as<float>(), seen.scale,
                       static_cast<float>(kLeastUncertainty + *spread * patch.right.x)});
  }

  Track finish() {
    if (aligned.empty()) return {};
    const float least = std::ranges::min(aligned, {}, &Observation::uncertainty).uncertainty;
    aligned.push_back({reference->photo, reference->pixel, reference->scale, std::min(reference->uncertainty, least)});
    std::ranges::sort(aligned, {}, &Observation::photo);
    return std::move(aligned);
  }
};

// Of points with the same reference photo. It holds one photo at a time.
void alignBatch(const SparseModel& model, const Source<Image<uint8_t>>& photos, std::span<const uint32_t> batch,
                std::span<const Observation* const> references, std::vector<Track>& tracks) {
  std::vector<TrackAlignment> alignments;
  alignments.reserve(batch.size());
  std::map<uint32_t, std::vector<std::pair<TrackAlignment*, const Observation*>>> inPhotos;
  Held<Image<uint8_t>> photo = photos(references[batch[0]]->photo);
  for (const uint32_t i : batch) {
    const double spacing = clampTo(references[i]->scale / 3.0, 1.0, 2.0);
    const Warp patch{references[i]->pixel.as<double>(), {spacing, 0}, {0, spacing}};
    alignments.push_back({&model.points[i], references[i], patch, Template::cut(*photo, patch)});
    for (const Observation& seen : model.points[i].track) {
      if (alignments.back().pattern && &seen != references[i])
        inPhotos[seen.photo].emplace_back(&alignments.back(), &seen);
    }
  }
  for (const auto& [index, observations] : inPhotos) {
    photo = photos(index);
    for (const auto& [alignment, seen] : observations) alignment->add(model, *seen, *photo);
  }
  for (size_t k = 0; k < batch.size(); ++k) tracks[batch[k]] = alignments[k].finish();
}

}  // namespace

std::vector<Track> alignTracks(const SparseModel& model, const Source<Image<uint8_t>>& photos) {
  constexpr size_t kBatch = 100;
  const std::vector<const Observation*> references = gpu::collect<const Observation*>(
      model.points.size(), [&](size_t i, auto& all) { all.push_back(&mostCentralView(model, model.points[i])); });
  std::vector<std::vector<uint32_t>> pointsOfPhotos(model.shots.size());
  for (uint32_t i = 0; i < references.size(); ++i) pointsOfPhotos[references[i]->photo].push_back(i);
  std::vector<std::span<const uint32_t>> batches;
  for (const std::vector<uint32_t>& points : pointsOfPhotos) {
    for (size_t first = 0; first < points.size(); first += kBatch)
      batches.push_back(std::span(points).subspan(first, std::min(kBatch, points.size() - first)));
  }
  std::vector<Track> tracks(model.points.size());
  gpu::forEachTask(batches.size(), [&](size_t i) { alignBatch(model, photos, batches[i], references, tracks); });
  std::erase_if(tracks, [](const Track& track) { return track.empty(); });
  return tracks;
}

}  // namespace resurface
