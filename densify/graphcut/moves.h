// Minimises the energy of a pairwise MRF by graph cuts: alpha-expansion and alpha-beta swap (Boykov, Veksler and Zabih,
// "Fast Approximate Energy Minimization via Graph Cuts", 2001). Every cut is exact; the labelling that they reach is a
// local minimum.
#pragma once

#include "densify/graphcut/max_flow.h"
#include "gpu/launch/tasks.h"
#include "gpu/memory/image.h"

namespace resurface {

// The energy is the data term, dataWeight * data summed over nodes, plus the smoothness term, weight * pair cost summed
// over edges.
struct LabelCosts {
  int labelCount = 0;
  Buffer<uint16_t> data;      // per label, a value per node
  Buffer<int32_t> weights;    // per edge
  std::vector<int32_t> pair;  // per two labels: symmetric, not negative, and 0 between equals
  // For seams: per label, a colour per node. The pair cost then also has the differences between the two labels'
  // colours, summed over red, green and blue and both ends of the edge. May be empty.
  Buffer<Rgba> colours;
  int32_t dataWeight = 1;
};

// Returns the pair costs min(|a - b|^power, most), for a power of 1 or 2. With most = 1 that is the Potts model.
std::vector<int32_t> truncatedDistances(int labelCount, int power, int32_t maximum);

struct MoveOptions {
  // Expansion needs pair costs that obey the triangle inequality, so that each move is submodular. Where an edge's do
  // not, its term is truncated for that move (Rother et al., "Digital Tapestry", 2005): the move may miss a gain, but
  // never loses. Swaps need no metric, but take a cut for each two labels.
  bool swaps = false;
  bool incremental = true;  // expansions start from the flow of the label's last cut, or else of the label before
  int coarserLevels = 0;    // on a full grid: start from the labels of so many ever coarser ones
  int mostCycles = 20;
  double leastGain = 0.001;  // another cycle follows only if this share of the energy was gained
};

// The solver's result and state. If it is passed in again with the next frame's costs, both labels and flows are
// reused.
struct Labelling {
  Buffer<uint16_t> labels;  // per node; if it is empty, all start at 0
  int64_t energy = 0;
  int cycles = 0;
  std::vector<Flows> flows;
};

// Throws if the costs break their rules, or could overflow.
void minimiseEnergy(const Lattice& lattice, const LabelCosts& costs, const MoveOptions& options, Labelling& labelling,
                    const Progress& progress = {});
void minimiseEnergy(const Graph& graph, const LabelCosts& costs, const MoveOptions& options, Labelling& labelling,
                    const Progress& progress = {});

// The order in which a cycle takes the labels: spread over their range early, then ever finer.
std::vector<int> orderOfLabels(int labelCount);

}  // namespace resurface
