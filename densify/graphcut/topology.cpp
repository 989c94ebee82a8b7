#include "densify/graphcut/topology.h"

#include <map>

#include "gpu/base/error.h"
#include "gpu/launch/launch.h"

namespace resurface {
namespace {

constexpr size_t kMaxTiles = (size_t{1} << 21) - 1;  // so that nodes have 31 bits

void requireOfLattice(bool holds, const std::string& cause) {
  if (!holds) throw Error(Error::Kind::BadInput, "a lattice " + cause);
}

void checkNeighbours(int neighbours) {
  requireOfLattice(neighbours == 4 || neighbours == 8 || neighbours == 6 || neighbours == 26,
                   "has 4 or 8 neighbours, or as a volume 6 or 26.");
}

template <class TileAt>
std::vector<int32_t> tilesAround(const std::vector<Vec3i>& positions, const TileAt& tileAt) {
  std::vector<int32_t> around;
  around.reserve(27 * positions.size());
  for (const Vec3i& position : positions) {
    for (int slot = 0; slot < 27; ++slot) around.push_back(tileAt(position + kernels::neighbourOffset(slot)));
  }
  return around;
}

}  // namespace

Lattice Lattice::grid(Device device, int neighbours, Vec3i size) {
  checkNeighbours(neighbours);
  Lattice lattice;
  lattice.neighbours_ = neighbours;
  lattice.size_ = size;
  requireOfLattice(std::min({size.x, size.y, size.z}) > 0 && (size.z == 1 || !lattice.isFlat()),
                   "needs a size above 0, and with 4 or 8 neighbours a depth of 1.");
  const Vec3i tiles = (size - Vec3i{1, 1, 1}) / (lattice.isFlat() ? 32 : 8) + Vec3i{1, 1, 1};
  requireOfLattice(1.0 * tiles.x * tiles.y * tiles.z <= kMaxTiles, "of over a billion nodes is too large. Split it.");
  std::vector<Vec3i> positions(static_cast<size_t>(tiles.x) * tiles.y * tiles.z);
  for (int i = 0; i < std::ssize(positions); ++i)
    positions[i] = {i % tiles.x, i / tiles.x % tiles.y, i / tiles.x / tiles.y};
  lattice.around_ = upload(
      device, tilesAround(positions, [&](const Vec3i& at) {
        const bool inside = std::min({at.x, at.y, at.z}) >= 0 && at.x < tiles.x && at.y < tiles.y && at.z < tiles.z;
        return inside ? at.x + tiles.x * (at.y + tiles.y * at.z) : kernels::kNoTile;
      }));
  lattice.tilePositions_ = upload(device, positions);
  return lattice;
}

Lattice Lattice::bricks(Device device, int neighbours, const std::vector<Vec3i>& positions) {
  checkNeighbours(neighbours);
  requireOfLattice(positions.size() <= kMaxTiles, "of over a billion nodes is too large. Split it.");
  std::map<std::array<int, 3>, int32_t> tiles;
  for (const Vec3i& at : positions) {
    requireOfLattice(tiles.try_emplace({at.x, at.y, at.z}, tiles.size()).second, "has two bricks in one place.");
  }
  Lattice lattice;
  lattice.neighbours_ = neighbours;
  lattice.around_ = upload(device, tilesAround(positions, [&](const Vec3i& at) {
                             const auto found = tiles.find({at.x, at.y, at.z});
                             return found == tiles.end() ? kernels::kNoTile : found->second;
                           }));
  lattice.tilePositions_ = upload(device, positions);
  return lattice;
}

Graph::Graph(Buffer<uint32_t> firstArcs, Buffer<uint32_t> heads)
    : firstArcs_(std::move(firstArcs)), heads_(std::move(heads)), opposites_(device(), heads_.size()) {
  auto faults = Buffer<uint32_t>::zeros(device(), 1);
  const bool isWhole = !firstArcs_.empty() && firstArcs_.read(nodeCount()) == arcCount();
  if (isWhole) gpu::forEach(device(), nodeCount(), kernels::FindOpposites{view(), opposites_.data(), faults.data()});
  if (isWhole && faults.read(0) == 0) return;
  throw Error(Error::Kind::BadInput,
              "a graph needs one opposite for each arc, no loops, and an end to its last node's arcs.");
}

}  // namespace resurface
