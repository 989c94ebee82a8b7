#include "matching/tracks/lucas_kanade.h"

#include "geometry/solvers/linear_solvers.h"
#include "gpu/launch/launch.h"

namespace resurface {
namespace {

using Samples = PatchTemplate::Samples;
constexpr int kRadius = PatchTemplate::kRadius;
constexpr int kSide = PatchTemplate::kSide;
constexpr int kStride = PatchTemplate::kStride;
constexpr int kSamples = kSide * kStride;
constexpr int kCentralSample = kRadius * kStride + kRadius;
// A patch that has not converged by then is dropped.
constexpr int kMaxIterations = 12;
// The weighted NCC between the aligned patch and its fit. Lower keeps occluded patches; higher drops noisy ones.
constexpr double kMinNcc = 0.85;
// The update is divided by the gain, so a patch with little or inverted contrast would jump.
constexpr double kMinGain = 0.2;
// In samples. A finer translation would be lost in the noise.
constexpr double kConvergedStep = 0.02;

// Samples bilinearly, on a grid about the warp's centre. Returns false if the grid leaves the photo.
template <int Columns, int Rows>
bool samplePatch(const Image<uint8_t>& photo, const PatchWarp& warp, float* __restrict samples) {
  constexpr double kAcross = (Columns - 1) / 2.0;
  constexpr double kDown = (Rows - 1) / 2.0;
  const Vec2d halfExtent{magnitude(warp.right.x) * kAcross + magnitude(warp.down.x) * kDown,
                         magnitude(warp.right.y) * kAcross + magnitude(warp.down.y) * kDown};
  const Vec2d low = warp.centre - halfExtent;
  const Vec2d high = warp.centre + halfExtent;
  if (!(low.x >= 0.5 && low.y >= 0.5 && high.x < photo.width - 1.5 && high.y < photo.height - 1.5)) return false;
  // Positions count from a near pixel, where floats are finest. The three loops are apart so that two vectorise.
  const Vec2<int> origin = (low - Vec2d{0.25, 0.25}).as<int>();
  const Vec2f first = (warp.centre + warp.offset(-kAcross, -kDown) - origin.as<double>()).as<float>();
  const Vec2f right = warp.right.as<float>();
  const Vec2f down = warp.down.as<float>();
  const int width = photo.width;
  std::array<int32_t, size_t{Rows} * kStride> offsets;
  std::array<float, size_t{Rows} * kStride> across, along;
  for (int k = 0; k < Rows * kStride; ++k) {
    const Vec2f step = Vec2<int>{lesser(k & (kStride - 1), Columns - 1), k / kStride}.as<float>();
    const Vec2f at = first + down * step.y + right * step.x;
    const Vec2<int> corner = at.as<int>();
    offsets[k] = corner.y * width + corner.x;
    across[k] = at.x - static_cast<float>(corner.x);
    along[k] = at.y - static_cast<float>(corner.y);
  }
  const uint8_t* pixels = &photo.view()(origin.x, origin.y);
  std::array<uint16_t, size_t{Rows} * kStride> upper, lower;
  for (int k = 0; k < Rows * kStride; ++k) {
    memcpy(&upper[k], pixels + offsets[k], 2);
    memcpy(&lower[k], pixels + offsets[k] + width, 2);
  }
  for (int k = 0; k < Rows * kStride; ++k) {
    const auto between = [&](int pair) {
      return static_cast<float>(pair & 255) + across[k] * static_cast<float>((pair >> 8) - (pair & 255));
    };
    const float top = between(upper[k]);
    samples[k] = top + along[k] * (between(lower[k]) - top);
  }
  return true;
}

// A sum for each column, so that any width of vectors adds in the same order.
double dotOf(const Samples& a, const Samples& b) {
  using Eight = float __attribute__((vector_size(32), aligned(4), may_alias));
  const auto* first = reinterpret_cast<const Eight*>(a.data());
  const auto* second = reinterpret_cast<const Eight*>(b.data());
  Eight left{};
  Eight right{};
  for (int row = 0; row < kSide; ++row) {
    left += first[2 * row] * second[2 * row];
    right += first[2 * row + 1] * second[2 * row + 1];
  }
  const Eight sums = left + right;
  return 1.0 * ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
}

Vec2f offsetOfSample(int sample) {
  return Vec2<int>{(sample & (kStride - 1)) - kRadius, sample / kStride - kRadius}.as<float>();
}

// A Gaussian window, since the affine model is least true at the patch's boundary.
const Samples& sampleWeights() {
  static const Samples kWeights = [] {
    Samples weights{};
    for (int k = 0; k < kSamples; ++k) {
      if (k % kStride < kSide) weights[k] = decay(dot(offsetOfSample(k), offsetOfSample(k)) / (kRadius * kRadius));
    }
    return weights;
  }();
  return kWeights;
}

}  // namespace

std::optional<PatchTemplate> PatchTemplate::extract(const Image<uint8_t>& photo, const PatchWarp& warp) {
  std::optional<PatchTemplate> patch(std::in_place);
  gpu::detail::runLoop([&] {
    if (!patch->fill(photo, warp)) patch.reset();
  });
  return patch;
}

std::optional<double> PatchTemplate::align(const Image<uint8_t>& photo, PatchWarp& warp) const {
  std::optional<double> standardError;
  gpu::detail::runLoop([&] { standardError = iterate(photo, warp); });
  return standardError;
}

bool PatchTemplate::fill(const Image<uint8_t>& photo, const PatchWarp& warp) {
  // Grids with one more column or row lie half a sample off, so their differences are the gradient.
  Samples values;
  std::array<float, kSamples + kStride> wider{}, taller;
  if (!samplePatch<kSide + 1, kSide>(photo, warp, wider.data()) ||
      !samplePatch<kSide, kSide + 1>(photo, warp, taller.data()) ||
      !samplePatch<kSide, kSide>(photo, warp, values.data()))
    return false;
  std::array<Samples, kParameters> jacobian;
  for (int k = 0; k < kSamples; ++k) {
    const float dx = wider[k + 1] - wider[k];
    const float dy = taller[k + kStride] - taller[k];
    const auto [x, y] = offsetOfSample(k);
    const std::array row{dx, dy, dx * x, dy * x, dx * y, dy * y, 1.0F, values[k] - values[kCentralSample]};
    RS_UNROLL
    for (int i = 0; i < kParameters; ++i) jacobian[i][k] = row[i];
  }
  const Samples weights = sampleWeights();
  std::array<double, size_t{kParameters} * kParameters> hessian{};
  for (int i = 0; i < kParameters; ++i) {
    for (int k = 0; k < kSamples; ++k) weightedJacobian_[i][k] = jacobian[i][k] * weights[k];
    for (int j = 0; j <= i; ++j)
      hessian[i * kParameters + j] = hessian[j * kParameters + i] = dotOf(weightedJacobian_[i], jacobian[j]);
    inverseHessian_[i * kParameters + i] = 1;
  }
  totalWeight_ = hessian[6 * kParameters + 6];
  return solveInPlace(kParameters, hessian, inverseHessian_);
}

// Solves the normal equations. Samples are taken relative to the central one, which keeps the float sums accurate.
PatchTemplate::Fit PatchTemplate::fitTo(const Samples& samples) const {
  Samples values, weighted;
  for (int k = 0; k < kSamples; ++k) {
    values[k] = samples[k] - samples[kCentralSample];
    weighted[k] = weightedJacobian_[6][k] * values[k];
  }
  std::array<double, kParameters> gradient{};
  for (int i = 0; i < kParameters; ++i) gradient[i] = dotOf(weightedJacobian_[i], values);
  const double sumOfSquares = dotOf(weighted, values);
  Fit fit{{}, sumOfSquares / totalWeight_ - square(gradient[6] / totalWeight_), sumOfSquares};
  for (int i = 0; i < kParameters; ++i) {
    for (int j = 0; j < kParameters; ++j) fit.parameters[j] += inverseHessian_[i * kParameters + j] * gradient[i];
  }
  for (int i = 0; i < kParameters; ++i) fit.residualVariance -= fit.parameters[i] * gradient[i];
  fit.residualVariance = greater(fit.residualVariance / totalWeight_, 0.0);
  return fit;
}

std::optional<double> PatchTemplate::iterate(const Image<uint8_t>& photo, PatchWarp& warp) const {
  Samples samples;
  for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
    if (!samplePatch<kSide, kSide>(photo, warp, samples.data())) return std::nullopt;
    const Fit fit = fitTo(samples);
    const double gain = fit.parameters[7];
    if (!(gain > kMinGain)) return std::nullopt;
    const auto updateAt = [&](int first) {
      return warp.offset(fit.parameters[first], fit.parameters[first + 1]) * (1 / gain);
    };
    warp = {warp.centre - updateAt(0), warp.right - updateAt(2), warp.down - updateAt(4)};
    if (square(fit.parameters[0]) + square(fit.parameters[1]) > square(kConvergedStep * gain)) continue;
    if (fit.residualVariance > (1 - square(kMinNcc)) * fit.variance) return std::nullopt;
    return std::sqrt(fit.residualVariance * (inverseHessian_[0] + inverseHessian_[kParameters + 1])) / gain;
  }
  return std::nullopt;
}

}  // namespace resurface
