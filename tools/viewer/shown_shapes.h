// A run's clouds and meshes in levels of detail. Each is made when first asked for, a part at a time.
#pragma once

#include <map>

#include "pipeline/inspect/detail_levels.h"
#include "pipeline/inspect/inspection.h"

namespace resurface {

// Any thread may call.
class ShownShapes {
 public:
  ShownShapes(Inspection& run, const Config& config) : run_(run), config_(config) {}

  // By a name of cloudKinds(); throws std::out_of_range for any other.
  const DetailLevels& cloud(const std::string& name);
  const DetailLevels& mesh(bool isBeforeCut);

 private:
  using Made = std::map<std::string, DetailLevels, std::less<>>;
  // Shapes that one computation gives.
  struct Group {
    std::mutex making;
    Made made;
  };

  // `make` adds all shapes of the group. If it throws, nothing is kept.
  const DetailLevels& shape(const std::string& group, const std::string& name, const std::function<void(Made&)>& make);
  [[nodiscard]] TiledCloud fused() const;
  [[nodiscard]] TiledCloud voted() const;
  void addVotes(Made& made) const;

  Inspection& run_;
  const Config& config_;
  std::mutex mutex_;
  std::map<std::string, Group> groups_;
};

}  // namespace resurface
