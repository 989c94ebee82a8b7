#include "features/photos/pixel_regions.h"

#include <algorithm>

namespace resurface {

std::vector<std::vector<int>> PixelSet::regions() const {
  std::vector<std::vector<int>> all;
  std::vector<uint8_t> unvisited = members;
  for (int start = 0; start < std::ssize(unvisited); ++start) {
    if (unvisited[start] == 0) continue;
    std::vector<int>& region = all.emplace_back();
    const auto visit = [&](int pixel) {
      if (unvisited[pixel] != 0) region.push_back(pixel);
      unvisited[pixel] = 0;
    };
    visit(start);
    for (size_t next = 0; next < region.size();) {
      const int pixel = region[next++];
      if (pixel % width > 0) visit(pixel - 1);
      if (pixel % width < width - 1) visit(pixel + 1);
      if (pixel >= width) visit(pixel - width);
      if (pixel < width * (height - 1)) visit(pixel + width);
    }
  }
  return all;
}

bool PixelSet::touchesBorder(const std::vector<int>& region) const {
  return std::ranges::any_of(region, [&](int pixel) {
    return pixel < width || pixel >= width * (height - 1) || pixel % width == 0 || pixel % width == width - 1;
  });
}

PixelSet PixelSet::dilated(int radius) const {
  PixelSet wider{width, height};
  std::ranges::transform(boxMeans({members.begin(), members.end()}, width, radius), wider.members.begin(),
                         [](float mean) { return mean > 0; });
  return wider;
}

PixelSet PixelSet::inverted() const {
  PixelSet rest{width, height};
  std::ranges::transform(members, rest.members.begin(), [](uint8_t member) { return member == 0; });
  return rest;
}

void PixelSet::add(const std::vector<int>& region) {
  for (const int pixel : region) members[pixel] = 1;
}

std::vector<float> boxMeans(std::vector<float> values, int width, int radius) {
  const auto count = static_cast<int>(values.size());
  const float weight = 1 / static_cast<float>(2 * radius + 1);
  std::vector<float> columns(count);
  for (int shift = -radius * width; shift <= radius * width; shift += width) {
    for (int i = std::max(-shift, 0); i < std::min(count - shift, count); ++i) columns[i] += weight * values[i + shift];
  }
  std::ranges::fill(values, 0);
  for (int row = 0; row < count; row += width) {
    for (int shift = -radius; shift <= radius; ++shift) {
      for (int x = std::max(-shift, 0); x < std::min(width - shift, width); ++x)
        values[row + x] += weight * columns[row + x + shift];
    }
  }
  return values;
}

}  // namespace resurface
