// Binary images on the host: connected components, dilation, and a box filter.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace resurface {

struct PixelSet {
  int width = 0;
  int height = 0;
  std::vector<uint8_t> members = std::vector<uint8_t>(static_cast<size_t>(width) * height);  // 1 or 0, row by row

  // Returns the pixels of each 4-connected component.
  [[nodiscard]] std::vector<std::vector<int>> regions() const;
  [[nodiscard]] bool touchesBorder(const std::vector<int>& region) const;
  // Dilates by a square of side 2 radius + 1.
  [[nodiscard]] PixelSet dilated(int radius) const;
  [[nodiscard]] PixelSet eroded(int radius) const { return inverted().dilated(radius).inverted(); }
  [[nodiscard]] PixelSet closed(int radius) const { return dilated(radius).eroded(radius); }
  [[nodiscard]] PixelSet inverted() const;

  void add(const std::vector<int>& region);
};

// Returns the mean of the square of side 2 radius + 1 around each pixel. Pixels beyond the border count as 0.
std::vector<float> boxMeans(std::vector<float> values, int width, int radius);

}  // namespace resurface
