#include "densify/raster/levelling.h"

namespace resurface {
namespace {

struct WeightedColour {
  Vec3f sum{};
  float weight = 0;

  void add(const WeightedColour& other, float times) {
    sum += other.sum * times;
    weight += other.weight * times;
  }
};

// Sums along the rows, and returns the result transposed.
Image<WeightedColour> boxSummed(const Image<WeightedColour>& image, int radius) {
  Image<WeightedColour> sums(Device::Cpu, image.height, image.width);
  for (int y = 0; y < image.height; ++y) {
    WeightedColour running;
    for (int x = -radius; x < image.width; ++x) {
      if (x + radius < image.width) running.add(image.view()(x + radius, y), 1);
      if (x > radius) running.add(image.view()(x - radius - 1, y), -1);
      if (x >= 0) sums.view()(y, x) = running;
    }
  }
  return sums;
}

// Two box filters make a tent. Whole weights stay whole, so they are exactly 0 beyond its reach.
Image<WeightedColour> tentSummed(Image<WeightedColour> image, int radius) {
  for (int pass = 0; pass < 4; ++pass) image = boxSummed(image, radius);
  return image;
}

// Offsets each layer by its difference from the weighted mean of all, low-pass filtered.
void drawToBlend(OrthoLayers& all, int radius) {
  constexpr float kLargestStep = 40;  // more is a thing that moved, or a glint
  Image<WeightedColour> blend = filledImage(all.grid.width, all.grid.height, WeightedColour{});
  for (OrthoLayer& layer : all.layers) {
    layer.forEachSeen([&](const LayerCell& cell, Vec2<int> /*own*/, Vec2<int> at) {
      blend.view()(at.x, at.y).add({cell.colour, 1}, cell.weight);
    });
  }
  gpu::forEachTask(all.layers.size(), [&](size_t i) {
    OrthoLayer& layer = all.layers[i];
    Image<WeightedColour> steps = filledImage(layer.cells.width, layer.cells.height, WeightedColour{});
    layer.forEachSeen([&](const LayerCell& cell, Vec2<int> own, Vec2<int> at) {
      const WeightedColour& mean = blend.view()(at.x, at.y);
      if (!(mean.weight > 0)) return;
      const Vec3f step = mean.sum / mean.weight - cell.colour;
      steps.view()(own.x, own.y) = {step * (kLargestStep / greater(norm(step) / 2, kLargestStep)), 1};
    });
    steps = tentSummed(std::move(steps), radius);
    for (size_t k = 0; k < steps.pixels.size(); ++k) {
      const auto& [sum, weight] = steps.pixels.data()[k];
      if (weight == 0) continue;
      layer.offsets.pixels.data()[k] += sum / weight;
      layer.cells.pixels.data()[k].colour += sum / weight;
    }
  });
}

void compensateExposures(OrthoLayers& all) {
  constexpr double kSamplesPerLayer = 300;
  const double cells = 1.0 * all.grid.width * all.grid.height;
  const int stride =
      1 + static_cast<int>(std::sqrt(cells / (kSamplesPerLayer * static_cast<double>(all.layers.size()))));
  const int columns = all.grid.width / stride + 1;
  FaceObservations observations(static_cast<size_t>(columns) * (all.grid.height / stride + 1));
  for (uint32_t i = 0; i < all.layers.size(); ++i) {
    all.layers[i].forEachSeen([&](const LayerCell& cell, Vec2<int> /*own*/, Vec2<int> at) {
      if (at.x % stride == 0 && at.y % stride == 0)
        observations[at.y / stride * columns + at.x / stride].push_back({i, 1, 0, cell.colour});
    });
  }
  std::vector<TextureView> gains(all.layers.size());
  compensateGains(observations, gains);
  gpu::forEachTask(all.layers.size(), [&](size_t i) {
    all.layers[i].gain = gains[i].gain;
    all.layers[i].forEachSeen(
        [&](LayerCell& cell, Vec2<int> /*own*/, Vec2<int> /*at*/) { cell.colour = gains[i].levelled(cell.colour); });
  });
}

}  // namespace

void levelLayers(OrthoLayers& all) {
  constexpr int kWideRadius = 8;
  compensateExposures(all);
  drawToBlend(all, kWideRadius);
}

void levelSeamlines(OrthoLayers& all, const Image<int32_t>& chosen) {
  constexpr int kBlendRadius = 4;
  gpu::forEachTask(all.layers.size(), [&](size_t i) {
    OrthoLayer& layer = all.layers[i];
    Image<WeightedColour> share = filledImage(layer.cells.width, layer.cells.height, WeightedColour{});
    layer.forEachSeen([&](const LayerCell& /*cell*/, Vec2<int> own, Vec2<int> at) {
      share.view()(own.x, own.y).weight = chosen.view()(at.x, at.y) == static_cast<int32_t>(i) ? 1 : 0;
    });
    share = tentSummed(std::move(share), kBlendRadius);
    layer.forEachSeen(
        [&](LayerCell& cell, Vec2<int> own, Vec2<int> /*at*/) { cell.weight = share.view()(own.x, own.y).weight; });
  });
  drawToBlend(all, 1);
}

}  // namespace resurface
