// Finds highlights: the parts of a photo that are brighter than most other photos show the same faces.
#pragma once

#include "densify/texture/texture_view.h"

namespace resurface {

// A coarse grid over the mesh's image in each view. One face is too noisy to show a highlight's faint rim, which seam
// levelling would spread back over all of it.
class HighlightMaps {
 public:
  HighlightMaps(const HostMesh& mesh, std::span<const TextureView> views);

  // Notes by how many levels a view shows a point brighter than the median view does, and returns the point's cell.
  // Threads may call it at once.
  uint16_t add(uint32_t view, const Vec3f& point, float excess);

  // After the last add().
  void smooth();

  // After smooth(): the most levels that a highlight adds in or beside the cell.
  [[nodiscard]] int strengthAt(uint32_t view, uint16_t cell) const { return maps_[view].strengths[cell]; }

 private:
  struct Map {
    Pinhole camera;  // whose pixels are the cells
    std::vector<uint64_t> totals;
    std::vector<uint8_t> strengths;
  };

  std::vector<Map> maps_;
};

}  // namespace resurface
