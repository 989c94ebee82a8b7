// The layout of the atlases. A chart is a rectangle that holds some faces of one photo, as they lie in that photo.
#pragma once

#include "densify/texture/photo_choice.h"

namespace resurface {

inline constexpr int kChartPadding = 3;  // texels; with fewer, filtering bleeds between charts; more waste the atlas

// From a face's corners in its photo to those within its chart, whose top-left texel is (0, 0).
RS_SHARED std::array<Vec2f, 3> texelsInChart(std::array<Vec2f, 3> pixels, const Vec2f& low, float scale) {
  RS_UNROLL
  for (int k = 0; k < 3; ++k) pixels[k] = (pixels[k] - low) * scale + Vec2f{kChartPadding, kChartPadding};
  return pixels;
}

struct Chart {
  uint32_t view = kNone;  // kNone: faces that no photo sees, as they lie on a side of a cube
  std::vector<uint32_t> faces;
  Vec2f low{}, high{};  // in the photo's pixels
  float scale = 1;      // texels to a pixel
  size_t page = 0;
  Vec2<int> corner{};  // in the page

  [[nodiscard]] Vec2<int> size() const {
    return ((high - low) * scale).as<int>() + Vec2<int>{1, 1} * (2 * kChartPadding + 2);
  }
};

struct AtlasLayout {
  std::vector<Chart> charts;
  std::vector<std::array<Vec2f, 3>> pixels;  // per face: its corners in its photo, or on that side
  std::vector<Vec2<int>> pageSizes;

  [[nodiscard]] std::array<Vec2f, 3> texelsOf(const Chart& chart, uint32_t face) const;
};

// Photos count as at most `photoSide` pixels long, and less if the charts would exceed `maxTexels` in all.
AtlasLayout layOutAtlas(const HostMesh& mesh, const FaceNeighbours& neighbours, const std::vector<uint32_t>& chosen,
                        std::span<const TextureView> views, int photoSide, double maxTexels);

}  // namespace resurface
