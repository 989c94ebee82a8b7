#include "densify/texture/blocks.h"

#include <algorithm>

#include "geometry/model/box.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

constexpr size_t kSamplesPerBlock = 128;  // with fewer, the blocks' sizes vary more

// A k-d tree over a sample of the faces.
class FaceKdTree {
 public:
  FaceKdTree(std::span<Vec3f> sample, double share) : share_(share) { split(sample); }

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

}  // namespace

std::vector<std::vector<uint32_t>> splitIntoBlocks(const HostMesh& mesh, size_t size, int round) {
  // Each round splits at another quantile, so that one round's borders lie inside the next one's blocks.
  constexpr std::array kShares{0.5, 0.37, 0.58, 0.44};
  std::vector<Vec3f> sample;
  for (size_t face = 0; face < mesh.faces.size(); face += size / kSamplesPerBlock + 1)
    sample.push_back(mesh.centreOf(face));
  const FaceKdTree tree(sample, kShares.at(round % kShares.size()));
  std::vector<uint32_t> leaves(mesh.faces.size());
  gpu::forEachTask(leaves.size() / size + 1, [&](size_t run) {
    for (size_t face = run * size; face < lesser((run + 1) * size, leaves.size()); ++face)
      leaves[face] = tree.leafOf(mesh.centreOf(face));
  });
  std::vector<std::vector<uint32_t>> blocks(tree.size());
  for (uint32_t face = 0; face < leaves.size(); ++face) blocks[leaves[face]].push_back(face);
  std::erase_if(blocks, [](const std::vector<uint32_t>& block) { return block.empty(); });
  return blocks;
}

}  // namespace resurface
