#include "densify/texture/pull_push.h"

#include "densify/texture/raster.h"

namespace resurface {
namespace {

Image<Rgba> halvedOverPainted(const ImageView<const Rgba>& image) {
  Image<Rgba> half(Device::Cpu, (image.width + 1) / 2, (image.height + 1) / 2);
  for (int y = 0; y < half.height; ++y) {
    for (int x = 0; x < half.width; ++x) {
      Vec3f sum{};
      float count = 0;
      for (int k = 0; k < 4; ++k) {
        const Rgba pixel = image.clamped(2 * x + k % 2, 2 * y + k / 2);
        if (pixel.a == 0) continue;
        sum += toVector(pixel);
        ++count;
      }
      const auto [r, g, b] = toColour(sum / greater(count, 1.0F));
      half.view()(x, y) = {r, g, b, static_cast<uint8_t>(count)};
    }
  }
  return half;
}

}  // namespace

Image<Rgb> withGapsFilled(const Image<Rgba>& image) {
  const bool isTop = image.pixels.size() <= 1;
  const Image<Rgb> coarse = isTop ? Image<Rgb>() : withGapsFilled(halvedOverPainted(image.view()));
  Image<Rgb> filled(Device::Cpu, image.width, image.height);
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      const auto [r, g, b, alpha] = image.view()(x, y);
      const Vec2f inCoarse = Vec2<int>{2 * x - 1, 2 * y - 1}.as<float>() * 0.25F;
      filled.view()(x, y) = alpha != 0 || isTop ? Rgb{r, g, b} : toColour(sampleColour(coarse.view(), inCoarse));
    }
  }
  return filled;
}

}  // namespace resurface
