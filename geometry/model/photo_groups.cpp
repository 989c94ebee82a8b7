#include "geometry/model/photo_groups.h"

#include <algorithm>

#include "geometry/disjoint_sets.h"

namespace resurface {

std::vector<std::vector<uint32_t>> groupsOutside(const SparseModel& model, std::span<const ViewPair> pairs) {
  constexpr size_t kMinPhotos = 3;  // two may match by chance
  DisjointSets sets(model.shots.size());
  for (const ViewPair& pair : pairs) {
    if (!model.isRegistered(pair.first) && !model.isRegistered(pair.second)) sets.join(pair.first, pair.second);
  }
  std::vector<std::vector<uint32_t>> groups(model.shots.size());
  for (uint32_t photo = 0; photo < groups.size(); ++photo) groups[sets.rootOf(photo)].push_back(photo);
  std::erase_if(groups, [](const std::vector<uint32_t>& group) { return group.size() < kMinPhotos; });
  std::ranges::sort(groups, {},
                    [](const std::vector<uint32_t>& group) { return std::pair(-std::ssize(group), group[0]); });
  return groups;
}

}  // namespace resurface
