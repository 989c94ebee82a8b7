// Levels of detail for a cloud or a mesh of any size. It is kept in a temporary file as compact blocks, each at several
// densities, and a view gets each block as densely as it needs.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "geometry/model/box.h"
#include "geometry/model/mesh.h"
#include "geometry/model/point_cloud.h"

namespace resurface {

// The cone that an eye sees.
struct Viewpoint {
  Vec3f eye;
  Vec3f forward;    // of length 1
  float halfAngle;  // in radians
};

// Holds points or faces, but not both. Any thread may call.
class DetailLevels {
 public:
  struct Selection {
    std::string bytes;
    bool isWhole;  // so that no other view would get more
  };

  DetailLevels();
  DetailLevels(const DetailLevels&) = delete;
  DetailLevels& operator=(const DetailLevels&) = delete;
  ~DetailLevels();

  void add(std::span<const Point> points);
  void add(const HostMesh& mesh);

  // At most `budget` points as packPoints writes them, or faces as packMesh does, unless even the coarsest levels, with
  // about a thousandth of all, have more. Without a view, all parts are thinned alike.
  [[nodiscard]] Selection points(size_t budget, const std::optional<Viewpoint>& view) const;
  [[nodiscard]] Selection mesh(size_t budget, const std::optional<Viewpoint>& view) const;

 private:
  struct Level {
    size_t count, offset, size;
  };
  struct Block {
    Box bounds = Box::empty();
    float area = 0;
    std::vector<Level> levels;  // from fine to coarse
  };

  Level store(size_t count, std::string_view bytes);
  void keep(std::span<const Block> blocks);
  // Returns whether all are of the finest level.
  bool forEachChosen(size_t budget, const std::optional<Viewpoint>& view,
                     const std::function<void(const std::string&)>& use) const;

  int file_;
  std::atomic<size_t> fileSize_ = 0;
  mutable std::mutex mutex_;
  std::vector<Block> blocks_;
};

}  // namespace resurface
