// Sets of pixels on the host: their connected regions, and their surroundings.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace resurface {

struct PixelSet {
  int width = 0;
  int height = 0;
  std::vector<uint8_t> members = std::vector<uint8_t>(static_cast<size_t>(width) * height);  // 1 or 0, row by row

  // A list of pixels for each region, whose pixels join by their sides.
  [[nodiscard]] std::vector<std::vector<int>> regions() const;
  [[nodiscard]] bool touchesBorder(const std::vector<int>& region) const;
  // By a square that reaches so far from its middle.
  [[nodiscard]] PixelSet dilated(int reach) const;
  [[nodiscard]] PixelSet inverted() const;

  void add(const std::vector<int>& region);
};

// The mean of the square around each pixel, which counts as 0 beyond the border.
std::vector<float> boxMeans(std::vector<float> values, int width, int reach);

}  // namespace resurface
