// Packs charts into pages by their outlines, so that small ones fill the bays of large ones.
#pragma once

#include <span>

#include "densify/atlas/flatten.h"

namespace resurface {

inline constexpr int kLargestPage = 4096;  // some GPUs take no larger texture

struct PackedCharts {
  struct Place {
    size_t page = 0;
    Vec2f right{}, origin{};  // in texels: the chart's x axis, and its (0, 0) from the page's corner

    [[nodiscard]] Vec2f operator()(const Vec2f& place) const {
      return origin + right * place.x + Vec2f{-right.y, right.x} * place.y;
    }
  };
  std::vector<Place> places;
  std::vector<Vec2<int>> pageSizes;
};

// `scales` are each chart's texels along a unit of length; one that no page would hold is lowered. The pages are cut to
// what they hold, since even blank texels cost bytes in a JPEG.
PackedCharts packIntoPages(std::span<const UvChart> charts, std::span<const float> scales);

// Multiplies all scales by the most that one square page allows. Charts lie a 256th of its side apart, so they stay
// apart in its mipmaps down to that size. Gives nothing if the gaps alone would fill it.
std::optional<PackedCharts> packIntoSquare(std::span<const UvChart> charts, std::span<const float> scales, int side);

}  // namespace resurface
