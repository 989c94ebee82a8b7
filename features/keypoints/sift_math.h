// The kernels of SIFT (Lowe 2004): differences of Gaussians, orientation assignment, and the descriptor.
#pragma once

#include "features/keypoints/extrema_math.h"

namespace resurface::kernels {

inline constexpr float kSiftBaseSigma = 1.6F;          // as in the paper
inline constexpr float kSiftSigmaRatio = 1.25992105F;  // three layers double it

struct TakeEverySecond {
  ImageView<float> large;
  ImageView<float> small;

  RS_SHARED void operator()(int x, int y) const { small(x, y) = large(2 * x, 2 * y); }
};

struct Subtract {
  ImageView<float> from;
  ImageView<float> amount;
  ImageView<float> difference;

  RS_SHARED void operator()(int x, int y) const { difference(x, y) = from(x, y) - amount(x, y); }
};

// Calls visit(offset from `centre`, gradient) for the pixels of a square.
template <class Visit>
RS_SHARED void forEachGradient(const ImageView<const float>& image, Vec2f centre, int radius, const Visit& visit) {
  const Vec2<int> middle{roundToInt(centre.x), roundToInt(centre.y)};
  for (int y = greater(middle.y - radius, 1); y <= lesser(middle.y + radius, image.height - 2); ++y) {
    for (int x = greater(middle.x - radius, 1); x <= lesser(middle.x + radius, image.width - 2); ++x) {
      visit(Vec2<int>{x, y}.as<float>() - centre,
            Vec2f{image(x + 1, y) - image(x - 1, y), image(x, y + 1) - image(x, y - 1)});
    }
  }
}

// Returns the peak of a smoothed orientation histogram, refined to the mean gradient of the bins round it.
RS_SHARED Vec2f siftOrientation(const ImageView<const float>& image, Vec2f centre, float sigma) {
  constexpr int kBins = 36;
  std::array<Vec2f, kBins> bins{};
  const float falloff = 0.5F / square(1.5F * sigma);
  forEachGradient(image, centre, roundToInt(4 * sigma), [&](Vec2f offset, Vec2f gradient) {
    Vec2f& bin = bins[directionBin(gradient, kBins)];
    bin = bin + gradient * decay(dot(offset, offset) * falloff);
  });
  return dominantOrientation(bins, std::array<float, 5>{1, 3, 4, 3, 1});
}

// Histograms of eight orientations in 4x4 cells of 3 sigma. Each gradient is shared among them trilinearly.
RS_SHARED std::array<float, 128> siftDescriptor(const ImageView<const float>& image, Vec2f centre, float sigma,
                                                Vec2f along) {
  std::array<float, 128> values{};
  const Vec2f across{-along.y, along.x};
  const float perCell = 1 / (3 * sigma);
  const float radius = 2.5F * (magnitude(along.x) + magnitude(along.y)) / perCell;
  forEachGradient(image, centre, static_cast<int>(radius) + 1, [&](Vec2f offset, Vec2f gradient) {
    const Vec2f position = Vec2f{dot(offset, along), dot(offset, across)} * perCell;
    if (!(magnitude(position.x) < 2.5F && magnitude(position.y) < 2.5F)) return;
    const float eighths = angleOf(dot(gradient, across), dot(gradient, along)) * static_cast<float>(4 / kPi);
    const Vec3f at{position.x + 2.5F, position.y + 2.5F, eighths + 8};
    const Vec3i low = at.as<int>();
    const Vec3f fraction = at - low.as<float>();
    const float weight = norm(gradient) * decay(dot(position, position) * 0.125F);
    RS_UNROLL
    for (int corner = 0; corner < 4; ++corner) {
      const int column = low.x - 1 + corner % 2;
      const int row = low.y - 1 + corner / 2;
      if (column < 0 || column > 3 || row < 0 || row > 3) continue;
      const float share =
          weight * (corner % 2 == 0 ? 1 - fraction.x : fraction.x) * (corner / 2 == 0 ? 1 - fraction.y : fraction.y);
      values[(row * 4 + column) * 8 + low.z % 8] += share * (1 - fraction.z);
      values[(row * 4 + column) * 8 + (low.z + 1) % 8] += share * fraction.z;
    }
  });
  return values;
}

struct DescribeSift {
  static constexpr uint32_t kDimensions = 128;

  const float* gaussians;  // laid out as the responses are
  FeatureSlots slots;

  RS_SHARED void operator()(uint32_t i) const {
    if (i >= slots.counts->all) return;
    const ResponsePyramid& pyramid = slots.pyramid;
    const auto index = static_cast<uint32_t>(slots.keys[i]);

    const ScaleSample sample = pyramid.sampleAt(index);
    const Octave& octave = pyramid.octaves[sample.octave];
    const Vec3f peak = pyramid.peakAt(index);
    const Vec2f centre{peak.x, peak.y};
    const float sigma = kSiftBaseSigma / decay(peak.z * 0.23104906F);  // log 2 / 3
    const ImageView<const float> image{gaussians + octave.first + sample.layer * octave.layerSize(), octave.width,
                                       octave.height};
    const Vec2f direction = siftOrientation(image, centre, sigma);
    const auto step = static_cast<float>(1 << sample.octave);
    slots.keypoints[i] = {centre * step, direction, sigma * step, magnitude(pyramid.responses[index])};
    const std::array<float, kDimensions> values = siftDescriptor(image, centre, sigma, direction);
    const float total = sumOfMagnitudes(values);
    for (size_t k = 0; k < kDimensions; ++k)
      slots.descriptors[size_t{i} * kDimensions + k] = descriptorByte(values[k], total);
  }
};

}  // namespace resurface::kernels
