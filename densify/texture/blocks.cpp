#include "densify/texture/blocks.h"

#include <algorithm>

#include "geometry/model/box.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

constexpr size_t kSamplesPerBlock = 128;  // with fewer, the blocks' sizes vary more

class SampleKdTree {
 public:
  SampleKdTree(std::span<Vec3f> sample, double share) : share_(share) { split(sample); }

  [[nodiscard]] size_t size() const { return nodes_.size(); }

  [[nodiscard]] uint32_t leafOf(const Vec3f& point) const {
    uint32_t at = 0;
    while (nodes_[at].upper != 0) at = point[nodes_[at].axis] < nodes_[at].value ? at + 1 : nodes_[at].upper;
    return at;
  }

 private:
  struct Node {
    int axis;
    float value;
    uint32_t upper;  // 0 in a leaf; the lower half is the next node
  };

  void split(std::span<Vec3f> sample) {
    const size_t own = nodes_.size();
    nodes_.push_back({});
    if (sample.size() <= kSamplesPerBlock) return;
    Box box = Box::empty();
    for (const Vec3f& point : sample) box.include(point);
    const Vec3f extent = box.high - box.low;
    const int axis = extent.x >= greater(extent.y, extent.z) ? 0 : (extent.y >= extent.z ? 1 : 2);
    const auto middle = static_cast<size_t>(share_ * static_cast<double>(sample.size()));
    std::ranges::stable_sort(sample, {}, [&](const Vec3f& point) { return point[axis]; });
    const float value = sample[middle][axis];
    split(sample.first(middle));
    nodes_[own] = {axis, value, static_cast<uint32_t>(nodes_.size())};
    split(sample.subspan(middle));
  }

  double share_;
  std::vector<Node> nodes_;
};

template <class PlaceOf>
std::vector<std::vector<uint32_t>> blocksOf(size_t count, const PlaceOf& placeOf, size_t size, double share) {
  std::vector<Vec3f> sample;
  for (size_t item = 0; item < count; item += size / kSamplesPerBlock + 1) sample.push_back(placeOf(item));
  const SampleKdTree tree(sample, share);
  std::vector<uint32_t> leaves(count);
  gpu::forEachTask(count / size + 1, [&](size_t run) {
    for (size_t item = run * size; item < lesser((run + 1) * size, count); ++item)
      leaves[item] = tree.leafOf(placeOf(item));
  });
  std::vector<std::vector<uint32_t>> blocks(tree.size());
  for (uint32_t item = 0; item < count; ++item) blocks[leaves[item]].push_back(item);
  std::erase_if(blocks, [](const std::vector<uint32_t>& block) { return block.empty(); });
  return blocks;
}

}  // namespace

std::vector<std::vector<uint32_t>> splitIntoBlocks(const HostMesh& mesh, size_t size, int round) {
  // Each round splits at another quantile, so that one round's borders lie inside the next one's blocks.
  constexpr std::array kShares{0.5, 0.37, 0.58, 0.44};
  const auto centreOf = [&](size_t face) { return mesh.centreOf(face); };
  return blocksOf(mesh.faces.size(), centreOf, size, kShares.at(round % kShares.size()));
}

std::vector<std::vector<uint32_t>> splitIntoBlocks(std::span<const Point> points, size_t size) {
  const auto positionOf = [&](size_t point) { return points[point].position; };
  return blocksOf(points.size(), positionOf, size, 0.5);
}

}  // namespace resurface
