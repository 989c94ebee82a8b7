#include "matching/patch_alignment.h"

#include <algorithm>
#include <array>
#include <map>

#include "geometry/solvers/linear_solvers.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

// A larger patch averages out more noise, but an affine warp fits it less well on a curved surface.
constexpr int kRadius = 7;
constexpr int kSide = 2 * kRadius + 1;
constexpr int kSamples = kSide * kSide;
constexpr int kParameters = 8;  // translation (0, 1), the affine warp's linear part (2 to 5), bias (6), gain (7)
// A patch that has not converged by then is dropped.
constexpr int kMostIterations = 12;
// The weighted NCC between the aligned patch and its fit. Lower keeps occluded patches; higher drops noisy ones.
constexpr double kLeastNcc = 0.85;
// In pixels. Without this floor, a patch that fits by luck would outweigh all others in bundle adjustment.
constexpr double kLeastUncertainty = 0.1;
// The update is divided by the gain, so a patch with little or inverted contrast would jump.
constexpr double kLeastGain = 0.2;
// In samples. A finer translation would be lost below kLeastUncertainty.
constexpr double kConvergedStep = 0.02;
// In the keypoint's uncertainties. A patch that moved further has probably locked onto other texture.
constexpr float kMostShift = 4;

using Samples = std::array<float, kSamples>;

// Sample (i, j) of a patch lies at centre + i right + j down.
struct Warp {
  Vec2d centre, right, down;

  [[nodiscard]] Vec2d offset(double i, double j) const { return right * i + down * j; }
};

Vec2f offsetOfSample(int sample) { return Vec2<int>{sample % kSide - kRadius, sample / kSide - kRadius}.as<float>(); }

// Samples bilinearly. Returns false if the patch leaves the photo.
bool samplePatch(const Image<uint8_t>& photo, const Warp& warp, Samples& samples) {
  const Vec2d halfExtent =
      Vec2d{magnitude(warp.right.x) + magnitude(warp.down.x), magnitude(warp.right.y) + magnitude(warp.down.y)} *
      kRadius;
  const Vec2d low = warp.centre - halfExtent;
  const Vec2d high = warp.centre + halfExtent;
  if (!(low.x >= 0.5 && low.y >= 0.5 && high.x < photo.width - 1.5 && high.y < photo.height - 1.5)) return false;
  const Vec2f right = warp.right.as<float>();
  for (int row = 0; row < kSide; ++row) {
    const Vec2f start = (warp.centre + warp.offset(-kRadius, row - kRadius)).as<float>();
    for (int column = 0; column < kSide; ++column) {
      const Vec2f at = start + right * static_cast<float>(column);
      const Vec2<int> corner = at.as<int>();
      const Vec2f fraction = at - corner.as<float>();
      const auto interpolateRow = [&](const uint8_t* left) {
        return static_cast<float>(left[0]) + fraction.x * static_cast<float>(left[1] - left[0]);
      };
      const uint8_t* topLeft = &photo.view()(corner.x, corner.y);
      const float top = interpolateRow(topLeft);
      samples[row * kSide + column] = top + fraction.y * (interpolateRow(topLeft + photo.width) - top);
    }
  }
  return true;
}

// A Gaussian window, since the affine model is least true at the patch's rim.
const Samples& sampleWeights() {
  static const Samples kWeights = [] {
    Samples weights{};
    for (int k = 0; k < kSamples; ++k)
      weights[k] = decay(dot(offsetOfSample(k), offsetOfSample(k)) / (kRadius * kRadius));
    return weights;
  }();
  return kWeights;
}

// The Lucas-Kanade template. Another patch is modelled as a small affine warp of it, times a gain, plus a bias. In the
// inverse compositional form, the Jacobian and the Gauss-Newton Hessian depend on the template alone.
class Template {
 public:
  static std::optional<Template> extract(const Image<uint8_t>& photo, const Warp& warp) {
    std::array<Samples, 5> shifted{};
    const std::array<Vec2d, 5> shifts{{{0, 0}, {0.5, 0}, {-0.5, 0}, {0, 0.5}, {0, -0.5}}};
    for (size_t i = 0; i < shifts.size(); ++i) {
      const Warp moved{warp.centre + warp.offset(shifts[i].x, shifts[i].y), warp.right, warp.down};
      if (!samplePatch(photo, moved, shifted[i])) return std::nullopt;
    }
    Template patch;
    std::array<double, static_cast<size_t>(kParameters) * kParameters> hessian{};
    for (int k = 0; k < kSamples; ++k) {
      const float dx = shifted[1][k] - shifted[2][k];
      const float dy = shifted[3][k] - shifted[4][k];
      const auto [x, y] = offsetOfSample(k);
      const Row jacobian{dx, dy, dx * x, dy * x, dx * y, dy * y, 1, shifted[0][k] - shifted[0][kSamples / 2]};
      for (int i = 0; i < kParameters; ++i) {
        patch.weightedJacobian_[k][i] = jacobian[i] * sampleWeights()[k];
        for (int j = 0; j < kParameters; ++j)
          hessian[i * kParameters + j] += 1.0 * patch.weightedJacobian_[k][i] * jacobian[j];
      }
    }
    for (int i = 0; i < kParameters; ++i) patch.inverseHessian_[i * kParameters + i] = 1;
    patch.totalWeight_ = hessian[6 * kParameters + 6];
    if (!solveInPlace(kParameters, hessian, patch.inverseHessian_)) return std::nullopt;
    return patch;
  }

  // Moves `warp` onto the matching patch of `photo`, and returns the standard error of its centre, in samples.
  [[nodiscard]] std::optional<double> align(const Image<uint8_t>& photo, Warp& warp) const {
    Samples samples{};
    for (int iteration = 0; iteration < kMostIterations; ++iteration) {
      if (!samplePatch(photo, warp, samples)) return std::nullopt;
      const Fit fit = fitTo(samples);
      const double gain = fit.parameters[7];
      if (!(gain > kLeastGain)) return std::nullopt;
      const auto updateAt = [&](int first) {
        return warp.offset(fit.parameters[first], fit.parameters[first + 1]) * (1 / gain);
      };
      warp = {warp.centre - updateAt(0), warp.right - updateAt(2), warp.down - updateAt(4)};
      if (square(fit.parameters[0]) + square(fit.parameters[1]) > square(kConvergedStep * gain)) continue;
      if (fit.residualVariance > (1 - square(kLeastNcc)) * fit.variance) return std::nullopt;
      return std::sqrt(fit.residualVariance * (inverseHessian_[0] + inverseHessian_[kParameters + 1])) / gain;
    }
    return std::nullopt;
  }

 private:
  using Row = std::array<float, kParameters>;
  struct Fit {
    std::array<double, kParameters> parameters;
    double variance;
    double residualVariance;
  };

  // Solves the normal equations. Samples are taken relative to the central one, which keeps the float sums accurate.
  [[nodiscard]] Fit fitTo(const Samples& samples) const {
    const Samples& weights = sampleWeights();
    Row gradient{};
    float sumOfSquares = 0;
    for (int k = 0; k < kSamples; ++k) {
      const float value = samples[k] - samples[kSamples / 2];
      for (int i = 0; i < kParameters; ++i) gradient[i] += weightedJacobian_[k][i] * value;
      sumOfSquares += weights[k] * value * value;
    }
    Fit fit{{}, sumOfSquares / totalWeight_ - square(gradient[6] / totalWeight_), sumOfSquares};
    for (int i = 0; i < kParameters; ++i) {
      for (int j = 0; j < kParameters; ++j) fit.parameters[i] += inverseHessian_[i * kParameters + j] * gradient[j];
      fit.residualVariance -= fit.parameters[i] * gradient[i];
    }
    fit.residualVariance = greater(fit.residualVariance / totalWeight_, 0.0);
    return fit;
  }

  std::array<Row, kSamples> weightedJacobian_{};
  std::array<double, static_cast<size_t>(kParameters) * kParameters> inverseHessian_{};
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

// The first guess of the warp: the reference patch as the other camera sees it, if the surface faces both equally.
std::optional<Warp> predictWarp(const Camera& reference, const Warp& patch, const Camera& other,
                                const Vec3d& position) {
  const Vec3d normal = normalized(reference.pose.centre - position) + normalized(other.pose.centre - position);
  const auto transfer = [&](const Vec2d& pixel) {
    const Vec3d ray = reference.unproject(pixel);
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
  std::optional<Template> patchTemplate;
  Track aligned{};

  void add(const SparseModel& model, const Observation& seen, const Image<uint8_t>& photo) {
    std::optional<Warp> warp =
        predictWarp(model.camera(reference->photo), patch, model.camera(seen.photo), point->position);
    if (!warp) return;
    const std::optional<double> standardError = patchTemplate->align(photo, *warp);
    if (!standardError || norm(warp->centre - seen.pixel.as<double>()) > kMostShift * seen.uncertainty) return;
    aligned.push_back({seen.photo, warp->centre.as<float>(), seen.scale,
                       static_cast<float>(kLeastUncertainty + *standardError * patch.right.x)});
  }

  Track finish() {
    if (aligned.empty()) return {};
    // The reference defines the track's point, so it is at least as certain as the best observation aligned to it.
    const float least = std::ranges::min(aligned, {}, &Observation::uncertainty).uncertainty;
    aligned.push_back({reference->photo, reference->pixel, reference->scale, std::min(reference->uncertainty, least)});
    std::ranges::sort(aligned, {}, &Observation::photo);
    return std::move(aligned);
  }
};

// Aligns a batch of points that share their reference photo. Only one photo is held at a time.
void alignBatch(const SparseModel& model, const ItemSource<Image<uint8_t>>& photos, std::span<const uint32_t> batch,
                std::span<const Observation* const> references, std::vector<Track>& tracks) {
  std::vector<TrackAlignment> alignments;
  alignments.reserve(batch.size());
  std::map<uint32_t, std::vector<std::pair<TrackAlignment*, const Observation*>>> observationsByPhoto;
  Held<Image<uint8_t>> photo = photos(references[batch[0]]->photo);
  for (const uint32_t i : batch) {
    // A large blob has its texture at a coarser scale. Samples are not low-pass filtered, so wider spacing would alias.
    const double spacing = clampTo(references[i]->scale / 3.0, 1.0, 2.0);
    const Warp patch{references[i]->pixel.as<double>(), {spacing, 0}, {0, spacing}};
    alignments.push_back({&model.points[i], references[i], patch, Template::extract(*photo, patch)});
    for (const Observation& seen : model.points[i].track) {
      if (alignments.back().patchTemplate && &seen != references[i])
        observationsByPhoto[seen.photo].emplace_back(&alignments.back(), &seen);
    }
  }
  for (const auto& [index, observations] : observationsByPhoto) {
    photo = photos(index);
    for (const auto& [alignment, seen] : observations) alignment->add(model, *seen, *photo);
  }
  for (size_t k = 0; k < batch.size(); ++k) tracks[batch[k]] = alignments[k].finish();
}

}  // namespace

std::vector<Track> alignTracks(const SparseModel& model, const ItemSource<Image<uint8_t>>& photos) {
  // A batch holds a template per point, and fetches each photo once. Smaller batches fetch the photos more often.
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
