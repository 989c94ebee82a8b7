// The kernel that paints the atlases, a chart to a team.
#pragma once

#include "densify/texture/charts.h"
#include "gpu/base/atomic.h"

namespace resurface::kernels {

struct ChartToPaint {
  Rgb* corner;  // in its page
  int stride;
  Vec2<int> size;
  Vec2f low;
  float scale;
  uint32_t firstFace, faceCount;  // in `faceLists`
  uint32_t firstTexel;            // in `owners` and `rings`
};

struct PaintCharts {
  // A texel's owner is a face of its chart that covers it, or failing that, one with a corner there: a sliver may hold
  // no texel's centre. Among several, the last wins.
  static constexpr int32_t kCovered = 1 << 30;
  static constexpr uint8_t kUnpainted = 255;

  struct Scratch {
    std::array<uint32_t, 4> boundarySums;  // red, green, blue, and their count
  };

  const ChartToPaint* charts;
  const uint32_t* faceLists;
  const Vertex* vertices;
  const Face* faces;
  const std::array<Vec2f, 3>* pixels;
  const std::array<Vec3f, 3>* offsets;
  PaintingView view;  // without a photo for the faces that none sees
  int32_t* owners;
  uint8_t* rings;  // a texel's distance from the nearest face, in steps

  template <class Team>
  RS_SHARED void operator()(const Team& team, uint32_t item, Scratch& scratch) const {
    const ChartToPaint chart = charts[item];
    const int texels = chart.size.x * chart.size.y;
    int32_t* owner = owners + chart.firstTexel;
    uint8_t* ring = rings + chart.firstTexel;
    const auto texelAt = [&](int i) -> Rgb& {
      return chart.corner[i / chart.size.x * chart.stride + i % chart.size.x];
    };
    team.share(texels, [&](int i) {
      owner[i] = -1;
      if (i < 4) scratch.boundarySums[i] = 0;
    });
    team.share(static_cast<int>(chart.faceCount), [&](int face) {
      const std::array<Vec2f, 3> corners = cornersIn(chart, faceLists[chart.firstFace + face]);
      forEachPixelIn(corners, chart.size.x, chart.size.y, [&](int x, int y, const Vec3f& /*weights*/) {
        team.raiseTo(&owner[y * chart.size.x + x], kCovered | face);
      });
      RS_UNROLL
      for (int k = 0; k < 3; ++k) {
        const Vec2<int> at = (corners[k] + Vec2f{0.5F, 0.5F}).as<int>();
        team.raiseTo(&owner[at.y * chart.size.x + at.x], 3 * face + k);
      }
    });
    team.share(texels, [&](int i) {
      ring[i] = owner[i] < 0 ? kUnpainted : 0;
      if (owner[i] >= 0) texelAt(i) = colourOf(chart, owner[i], i % chart.size.x, i / chart.size.x);
    });
    // Filters and mipmaps reach beyond the faces: the nearest colours fill the padding, and the boundary's mean the
    // rest.
    for (int step = 0; step < 2 * kChartPadding; ++step) {
      team.share(texels, [&](int i) {
        if (gpu::loadShared(&ring[i]) != kUnpainted) return;
        const int from = neighbourInRing(chart, ring, i, step);
        if (from < 0) return;
        const Rgb colour = texelAt(i) = texelAt(from);
        gpu::storeShared(&ring[i], static_cast<uint8_t>(step + 1));
        if (step > 0) return;
        const std::array<uint32_t, 4> terms{colour.r, colour.g, colour.b, 1};
        RS_UNROLL
        for (int k = 0; k < 4; ++k) gpu::fetchAdd(&scratch.boundarySums[k], terms[k]);
      });
    }
    const std::array<uint32_t, 4>& sums = scratch.boundarySums;
    const Rgb mean = toColour(Vec3<uint32_t>{sums[0], sums[1], sums[2]}.as<float>() / static_cast<float>(sums[3]));
    team.share(texels, [&](int i) {
      if (ring[i] == kUnpainted) texelAt(i) = mean;
    });
  }

  // -1 if there is none.
  static RS_SHARED int neighbourInRing(const ChartToPaint& chart, const uint8_t* ring, int i, int step) {
    const int width = chart.size.x;
    const auto isIn = [&](int at) { return gpu::loadShared(&ring[at]) == step; };
    if (i >= width && isIn(i - width)) return i - width;
    if (i + width < width * chart.size.y && isIn(i + width)) return i + width;
    if (i > 0 && isIn(i - 1) && i % width > 0) return i - 1;
    return i + 1 < width * chart.size.y && isIn(i + 1) && (i + 1) % width > 0 ? i + 1 : -1;
  }

  [[nodiscard]] RS_SHARED std::array<Vec2f, 3> cornersIn(const ChartToPaint& chart, uint32_t face) const {
    return texelsInChart(pixels[face], chart.low, chart.scale);
  }

  [[nodiscard]] RS_SHARED Rgb colourOf(const ChartToPaint& chart, int32_t owner, int x, int y) const {
    const bool isCovered = owner >= kCovered;
    const uint32_t face = faceLists[chart.firstFace + (isCovered ? owner - kCovered : owner / 3)];
    const Vec3f weights = isCovered ? Barycentric(cornersIn(chart, face)).at(x, y)
                                    : Vec3<bool>{owner % 3 == 0, owner % 3 == 1, owner % 3 == 2}.as<float>();
    const Vec3f offset = blend(offsets[face], weights);
    if (view.photo.width == 0) return toColour(offset);
    const Face& corners = faces[face];
    const auto point = blend<Vec3f>(
        {vertices[corners[0]].position, vertices[corners[1]].position, vertices[corners[2]].position}, weights);
    return toColour(offset + timesGain(sampleTexel(view.pixelOf(point), chart.scale), view.gain));
  }

  // Returns the mean over a texel, which may span several pixels. Samples lie at most 1.5 pixels apart, against
  // aliasing.
  [[nodiscard]] RS_SHARED Vec3f sampleTexel(const Vec2f& at, float scale) const {
    if (scale >= 0.67F) return sampleColour(view.photo, at);
    const int taps = static_cast<int>(ceilf(0.67F / scale));
    const float spacing = 0.5F / (scale * static_cast<float>(taps));
    Vec3f sum{};
    for (int y = 1 - taps; y < taps; y += 2) {
      for (int x = 1 - taps; x < taps; x += 2)
        sum += sampleColour(view.photo, at + Vec2<int>{x, y}.as<float>() * spacing);
    }
    return sum / static_cast<float>(taps * taps);
  }
};

}  // namespace resurface::kernels
