// Seeded random graphs of every kind.
#pragma once

#include <set>

#include "tests/support.h"
#include "tools/bench/peer_cuts.h"

namespace resurface {

inline Graph randomGraph(Device device, uint32_t seed, uint32_t nodeCount) {
  Random random(seed);
  std::vector<std::set<uint32_t>> neighbours(nodeCount);
  for (uint32_t edge = 0; edge < nodeCount * (1 + seed % 4); ++edge) {
    const uint32_t first = random.below(nodeCount);
    // Near neighbours make long paths, far ones tangles.
    const uint32_t second = seed % 2 == 0 ? (first + 1 + random.below(4)) % nodeCount : random.below(nodeCount);
    if (first == second) continue;
    neighbours[first].insert(second);
    neighbours[second].insert(first);
  }
  std::vector<uint32_t> firstArcs{0};
  std::vector<uint32_t> heads;
  for (const std::set<uint32_t>& others : neighbours) {
    heads.insert(heads.end(), others.begin(), others.end());
    firstArcs.push_back(heads.size());
  }
  return {upload(device, firstArcs), upload(device, heads)};
}

// A grid or bricks, `reach` tiles across at most.
inline Lattice randomLattice(Device device, uint32_t seed, int neighbours, bool bricks, int reach) {
  Random random(seed);
  const bool isFlat = neighbours == 4 || neighbours == 8;
  const auto length = [&] { return 1 + random.below(static_cast<size_t>(reach) * (isFlat ? 32 : 8)); };
  if (!bricks) return Lattice::grid(device, neighbours, {length(), length(), isFlat ? 1 : length()});
  std::vector<Vec3i> places;
  for (int i = 0; i < reach * reach * (isFlat ? 1 : reach); ++i) {
    if (i == 0 || random.below(2) == 0) places.push_back({i / reach % reach - 1, i % reach - 1, i / reach / reach});
  }
  return Lattice::bricks(device, neighbours, places);
}

// From few terminals among strong arcs to many among weak ones; every seventh at the limits of the range.
template <class Topology>
Capacities randomCapacities(const Topology& topology, uint32_t seed) {
  Random random(seed, 1);
  const bool isHuge = seed % 7 == 0;
  const int maxArc = isHuge ? kMostCapacity : 1 + random.below(60);
  const int maxTerminal = isHuge ? kMostTerminal / 2 : 1 + random.below(300);
  const double terminalShare = square(random.uniform(0.05, 1));
  const double arcShare = random.uniform(0.5, 1.3);
  std::vector<int32_t> arcs(topology.arcCount());
  for (int32_t& arc : arcs)
    arc = random.uniform() < arcShare ? std::min(random.below(maxArc * 3UL / 2 + 1), maxArc) : 0;
  std::vector<int32_t> terminals(topology.nodeCount());
  for (int32_t& terminal : terminals) {
    const int size = isHuge && random.below(4) == 0 ? kMostTerminal : random.below(maxTerminal + 1);
    if (random.uniform() < terminalShare) terminal = random.below(2) == 0 ? size : -size;
  }
  // Long runs of one sign, as whole tiles have in real graphs.
  for (size_t node = 0; seed % 3 == 0 && !isHuge && node < terminals.size(); ++node) {
    const uint32_t lean = mixBits(seed + static_cast<uint32_t>(node / 2048)) % 16;
    if (lean < 14) terminals[node] = lean < 11 ? -1 - magnitude(terminals[node]) / 50 : 1 + magnitude(terminals[node]);
  }
  return {upload(Device::Cpu, arcs), upload(Device::Cpu, terminals)};
}

}  // namespace resurface
