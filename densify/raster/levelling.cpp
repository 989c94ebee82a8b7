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

Image<WeightedColour> blendOf(OrthoLayers& all) {
  constexpr int kBandRows = 32;
  Image<WeightedColour> blend = filledImage(all.grid.width, all.grid.height, WeightedColour{});
  gpu::forEachTask(all.grid.height / kBandRows + 1, [&](size_t band) {
    const int firstRow = static_cast<int>(band) * kBandRows;
    for (OrthoLayer& layer : all.layers) {
      layer.forEachSeen(
          [&](const LayerCell& cell, Vec2<int> /*own*/, Vec2<int> at) {
            blend.view()(at.x, at.y).add({cell.colour, 1}, cell.weight);
          },
          firstRow, firstRow + kBandRows);
    }
  });
  return blend;
}

// Offsets each layer by its difference from the weighted mean of all, low-pass filtered. Differences beyond
// `largestStep` fade out: they show a thing that moved or leans, and would leave its ghost.
void drawToBlend(OrthoLayers& all, int radius, float largestStep) {
  const Image<WeightedColour> blend = blendOf(all);
  gpu::forEachTask(all.layers.size(), [&](size_t i) {
    OrthoLayer& layer = all.layers[i];
    Image<WeightedColour> steps = filledImage(layer.cells.width, layer.cells.height, WeightedColour{});
    layer.forEachSeen([&](const LayerCell& cell, Vec2<int> own, Vec2<int> at) {
      const WeightedColour& mean = blend.view()(at.x, at.y);
      if (!(mean.weight > 0)) return;
      const Vec3f step = mean.sum / mean.weight - cell.colour;
      steps.view()(own.x, own.y) = {step / (1 + square(square(norm(step) / largestStep))), 1};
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

// Draws each layer's gain to the blend of its neighbours. Solving for all gains at once would be worse: the sun lights
// the same side of every photo, and that would add up to a gradient across the site.
void drawGainsToBlend(OrthoLayers& all) {
  const Image<WeightedColour> blend = blendOf(all);
  gpu::forEachTask(all.layers.size(), [&](size_t i) {
    OrthoLayer& layer = all.layers[i];
    Vec3d wanted{1e-3, 1e-3, 1e-3};
    Vec3d given = wanted;
    layer.forEachSeen([&](const LayerCell& cell, Vec2<int> /*own*/, Vec2<int> at) {
      const auto& [sum, weight] = blend.view()(at.x, at.y);
      // Cells that the photo has to itself say nothing.
      const float worth = cell.weight * (1 - cell.weight / weight);
      wanted += (sum * (worth / weight)).as<double>();
      given += (cell.colour * worth).as<double>();
    });
    const Vec3f gain = Vec3d{wanted.x / given.x, wanted.y / given.y, wanted.z / given.z}.as<float>();
    layer.gain = timesEach(layer.gain, gain);
    layer.forEachSeen(
        [&](LayerCell& cell, Vec2<int> /*own*/, Vec2<int> /*at*/) { cell.colour = timesEach(cell.colour, gain); });
  });
}

}  // namespace

void levelLayers(OrthoLayers& all) {
  constexpr int kWideRadius = 8;
  constexpr int kGainRounds = 3;
  for (int round = 0; round < kGainRounds; ++round) drawGainsToBlend(all);
  drawToBlend(all, kWideRadius, 40);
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
  drawToBlend(all, 1, 60);
}

}  // namespace resurface
