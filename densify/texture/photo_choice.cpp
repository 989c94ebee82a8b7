#include "densify/texture/photo_choice.h"

#include <numeric>
#include <set>

#include "densify/graphcut/moves.h"
#include "densify/texture/blocks.h"
#include "densify/texture/highlights.h"
#include "gpu/launch/launch.h"

namespace resurface {
namespace {

constexpr size_t kFacesPerCut = 6000;   // larger blocks have more labels, and keep fewer threads busy
constexpr uint16_t kUnseenCost = 5000;  // above any view's data cost plus three seams

struct CandidateView {
  uint32_t view;
  uint16_t cost;
  uint16_t cell;  // in the view's map of highlights
};

// Writes a face's data costs. A view far from the median colour shows something that is not in the mesh, such as a
// passer-by or a glint. It takes three views to tell which is the odd one, and 30 levels are left to lighting.
// Occlusion and a wrong colour can each outweigh any loss of resolution.
void writeCosts(std::span<const FaceObservation> observations, std::span<const TextureView> views, const Vec3f& centre,
                HighlightMaps& highlights, std::vector<float>& values, CandidateView* candidates) {
  std::array<float, 3> medianColour{};
  values.resize(observations.size());
  for (int channel = 0; channel < 3; ++channel) {
    std::ranges::transform(observations, values.begin(), [&](const FaceObservation& observation) {
      return views[observation.view].levelled(observation.colour)[channel];
    });
    // Counting takes no branches, and the values are few.
    for (const float value : values) {
      const size_t below = std::ranges::count_if(values, [value](float other) { return other < value; });
      medianColour[channel] = greater(2 * below < values.size() ? value : 0, medianColour[channel]);
    }
  }
  const float largest = std::ranges::max(observations, {}, &FaceObservation::area).area + 1e-6F;
  for (const FaceObservation& observation : observations) {
    const Vec3f difference = views[observation.view].levelled(observation.colour) - bitCast<Vec3f>(medianColour);
    const float inconsistency = observations.size() < 3 ? 0 : clampTo(4 * (norm(difference) - 30), 0.0F, 300.0F);
    const float excess = observations.size() < 3 ? 0 : (difference.x + difference.y + difference.z) / 3;
    *candidates++ = {
        observation.view,
        static_cast<uint16_t>(100 * (1 - observation.area / largest) + 400 * observation.doubt + inconsistency),
        highlights.add(observation.view, centre, excess)};
  }
}

// A few levels are left to lighting. Beyond those, a highlight soon outweighs a loss of resolution, but never
// occlusion.
int highlightCost(int strength) { return clampTo(8 * (strength - 5), 0, 150); }

struct ChoiceProblem {
  const FaceNeighbours& neighbours;
  const FaceObservations& observations;
  Buffer<CandidateView> candidates;  // per observation
  int seamCost;

  [[nodiscard]] std::span<const CandidateView> candidatesOf(uint32_t face) const {
    return {candidates.data() + observations.firstOf(face), observations[face].size()};
  }

  // Alpha-expansion among the views that the block and its boundary use. Faces beyond the block keep theirs.
  void improve(const std::vector<uint32_t>& block, const std::vector<uint32_t>& before,
               std::vector<uint32_t>& after) const {
    std::set<uint32_t> inUse;
    for (const uint32_t face : block) {
      inUse.insert(before[face]);
      for (const uint32_t other : neighbours[face]) inUse.insert(other == kNone ? kNone : before[other]);
    }
    inUse.erase(kNone);
    if (inUse.size() < 2) return;
    const std::vector<uint32_t> views(inUse.begin(), inUse.end());
    const auto labelOf = [&](uint32_t view) { return std::ranges::lower_bound(views, view) - views.begin(); };
    std::vector<uint16_t> data(views.size() * block.size(), kUnseenCost);
    std::vector<uint16_t> labels;
    std::vector<uint32_t> firstArcs{0};
    std::vector<uint32_t> heads;
    for (size_t node = 0; node < block.size(); ++node) {
      labels.push_back(labelOf(before[block[node]]));
      for (const CandidateView& candidate : candidatesOf(block[node])) {
        if (inUse.contains(candidate.view)) data[labelOf(candidate.view) * block.size() + node] = candidate.cost;
      }
      for (const uint32_t other : neighbours[block[node]]) {
        if (other == kNone || before[other] == kNone) continue;
        if (const auto at = std::ranges::lower_bound(block, other); at != block.end() && *at == other) {
          heads.push_back(at - block.begin());
          continue;
        }
        for (size_t label = 0; label < views.size(); ++label)
          data[label * block.size() + node] += views[label] == before[other] ? 0 : seamCost;
      }
      firstArcs.push_back(heads.size());
    }
    const auto count = static_cast<int>(views.size());
    Labelling labelling{upload(Device::Cpu, labels), 0, 0, {}};
    minimiseEnergy(Graph(upload(Device::Cpu, firstArcs), upload(Device::Cpu, heads)),
                   {count,
                    upload(Device::Cpu, data),
                    upload(Device::Cpu, std::vector(heads.size(), seamCost)),
                    truncatedDistances(count, 1, 1),
                    {}},
                   {.incremental = false, .mostCycles = 1}, labelling);
    for (size_t node = 0; node < block.size(); ++node) after[block[node]] = views[labelling.labels.data()[node]];
  }
};

std::vector<uint8_t> facesNearBorders(std::span<const std::vector<uint32_t>> blocks, const FaceNeighbours& neighbours) {
  constexpr int kRings = 5;
  constexpr uint32_t kNear = kNone;  // in place of a block's number, so that it spreads by one ring a round
  std::vector<uint32_t> blockOf(neighbours.size());
  for (uint32_t block = 0; block < blocks.size(); ++block) {
    for (const uint32_t face : blocks[block]) blockOf[face] = block;
  }
  for (int ring = 0; ring < kRings; ++ring) {
    const std::vector<uint32_t> before = blockOf;
    for (size_t face = 0; face < before.size(); ++face) {
      for (const uint32_t other : neighbours[face]) {
        if (other != kNone && before[other] != before[face]) blockOf[face] = kNear;
      }
    }
  }
  std::vector<uint8_t> isNear(blockOf.size());
  std::ranges::transform(blockOf, isNear.begin(), [](uint32_t block) { return block == kNear ? 1 : 0; });
  return isNear;
}

}  // namespace

FaceNeighbours neighboursOf(const HostMesh& mesh) {
  std::vector<uint32_t> firsts(mesh.vertices.size() + 1);
  for (const Face& face : mesh.faces) {
    for (const uint32_t vertex : face) ++firsts[vertex];
  }
  std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
  std::vector<uint32_t> corners(3 * mesh.faces.size());
  for (uint32_t corner = 0; corner < corners.size(); ++corner)
    corners[--firsts[mesh.faces[corner / 3][corner % 3]]] = corner;

  FaceNeighbours neighbours(mesh.faces.size(), {kNone, kNone, kNone});
  const auto endOf = [&](uint32_t corner) { return mesh.faces[corner / 3][(corner + 1) % 3]; };
  for (uint32_t corner = 0; corner < corners.size(); ++corner) {
    std::array<uint32_t, 3>& own = neighbours[corner / 3];
    for (uint32_t i = firsts[endOf(corner)]; i < firsts[endOf(corner) + 1] && own[corner % 3] == kNone; ++i) {
      const uint32_t other = corners[i];
      // Simplifying can leave three faces at an edge, or two that share two edges; only the first link counts.
      if (endOf(other) != mesh.faces[corner / 3][corner % 3] || other / 3 == corner / 3 ||
          neighbours[other / 3][other % 3] != kNone || std::ranges::count(own, other / 3) > 0)
        continue;
      own[corner % 3] = other / 3;
      neighbours[other / 3][other % 3] = corner / 3;
    }
  }
  return neighbours;
}

std::vector<uint32_t> choosePhotos(const HostMesh& mesh, const FaceNeighbours& neighbours,
                                   const FaceObservations& observations, std::span<const TextureView> views,
                                   int seamCost) {
  ChoiceProblem problem{neighbours, observations, {Device::Cpu, observations.firstOf(observations.size())}, seamCost};
  std::vector<uint32_t> chosen(observations.size(), kNone);
  HighlightMaps highlights(mesh, views);
  gpu::detail::forEachRange(chosen.size(), 4096, [&](size_t begin, size_t end) {
    std::vector<float> values;
    for (size_t face = begin; face < end; ++face) {
      if (observations[face].empty()) continue;
      writeCosts(observations[face], views, mesh.centreOf(face), highlights, values,
                 problem.candidates.data() + observations.firstOf(face));
    }
  });
  highlights.smooth();
  gpu::detail::forEachRange(chosen.size(), 4096, [&](size_t begin, size_t end) {
    for (size_t face = begin; face < end; ++face) {
      if (observations[face].empty()) continue;
      for (CandidateView& candidate :
           std::span(problem.candidates.data() + observations.firstOf(face), observations[face].size()))
        candidate.cost += highlightCost(highlights.strengthAt(candidate.view, candidate.cell));
      chosen[face] = std::ranges::min(problem.candidatesOf(face), {}, &CandidateView::cost).view;
    }
  });
  const auto improveAll = [&](std::vector<std::vector<uint32_t>> blocks, const std::vector<uint8_t>& isFree) {
    const std::vector<uint32_t> before = chosen;
    gpu::forEachTask(blocks.size(), [&](size_t i) {
      std::erase_if(blocks[i], [&](uint32_t face) { return before[face] == kNone || isFree[face] == 0; });
      problem.improve(blocks[i], before, chosen);
    });
  };
  // A second round, with other blocks, frees the faces that the first held at its borders.
  const std::vector<std::vector<uint32_t>> blocks = splitIntoBlocks(mesh, kFacesPerCut, 0);
  improveAll(blocks, std::vector<uint8_t>(chosen.size(), 1));
  improveAll(splitIntoBlocks(mesh, kFacesPerCut, 1), facesNearBorders(blocks, neighbours));
  return chosen;
}

}  // namespace resurface
