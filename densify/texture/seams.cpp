#include "densify/texture/seams.h"

#include <map>

#include "densify/texture/colour_offsets.h"
#include "geometry/model/box.h"
#include "geometry/statistics.h"
#include "gpu/launch/host_loop.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

constexpr float kSeamWeight = 2;  // an edge within a patch has 1; less leaves seams visible

// One unknown for each view that a vertex's faces use.
struct SeamUnknowns {
  std::vector<Face> ofFaces;
  size_t count;

  SeamUnknowns(const HostMesh& mesh, const std::vector<uint32_t>& chosen)
      : ofFaces(mesh.faces), count(mesh.vertices.size()) {
    std::vector<uint32_t> views(count, kNone);
    std::vector<uint32_t> nextAtVertex(count, kNone);
    for (size_t face = 0; face < ofFaces.size(); ++face) {
      if (chosen[face] == kNone) continue;
      for (uint32_t& unknown : ofFaces[face]) {
        while (views[unknown] != chosen[face] && nextAtVertex[unknown] != kNone) unknown = nextAtVertex[unknown];
        if (views[unknown] != chosen[face] && views[unknown] != kNone) {
          unknown = nextAtVertex[unknown] = count++;
          views.push_back(kNone);
          nextAtVertex.push_back(kNone);
        }
        views[unknown] = chosen[face];
      }
    }
  }
};

// What the photos show on each side of the seams, and in the faces beside unseen ones. Samples are asked for first
// and taken together, so that each photo is read once.
class BoundaryColours {
 public:
  BoundaryColours(const HostMesh& mesh, const FaceNeighbours& neighbours, const std::vector<uint32_t>& chosen,
                  std::span<const TextureView> views)
      : firstOfEdge_(3 * chosen.size(), kNone), ofFace_(chosen.size(), kNone) {
    std::vector<bool> touchesUnseen(mesh.vertices.size());
    for (size_t corner = 0; corner < 3 * chosen.size(); ++corner) {
      if (chosen[corner / 3] == kNone) touchesUnseen[mesh.faces[corner / 3][corner % 3]] = true;
    }
    std::vector<PointInView> points;
    for (size_t face = 0; face < chosen.size(); ++face) {
      if (chosen[face] == kNone) continue;
      if (std::ranges::any_of(mesh.faces[face], [&](uint32_t vertex) { return touchesUnseen[vertex]; })) {
        ofFace_[face] = points.size();
        points.push_back({chosen[face], mesh.centreOf(face)});
      }
      for (int k = 0; k < 3; ++k) {
        const uint32_t other = neighbours[face][k];
        if (other == kNone || chosen[other] == kNone || chosen[other] <= chosen[face]) continue;
        firstOfEdge_[3 * face + k] = points.size();
        const std::array<Vec3f, 3> corners = mesh.cornersOf(face);
        for (int i = 0; i < kSamples; ++i) {
          const Vec3f point =
              corners[k] + (corners[(k + 1) % 3] - corners[k]) * ((static_cast<float>(i) + 0.5F) / kSamples);
          points.insert(points.end(), {{chosen[face], point}, {chosen[other], point}});
        }
      }
    }
    colours_ = coloursOf(points, views);
  }

  // Returns the colour across a seam minus the face's own. Only the face with the lower view index has a result.
  [[nodiscard]] std::optional<Vec3f> differenceAcross(size_t face, int edge) const {
    const uint32_t first = firstOfEdge_[3 * face + edge];
    if (first == kNone) return std::nullopt;
    Vec3f sum{};
    for (uint32_t i = first; i < first + 2 * kSamples; i += 2) sum += colours_[i + 1] - colours_[i];
    return sum / kSamples;
  }

  [[nodiscard]] std::optional<Vec3f> besideUnseen(size_t face) const {
    return ofFace_[face] == kNone ? std::nullopt : std::optional(colours_[ofFace_[face]]);
  }

 private:
  static constexpr int kSamples = 6;  // along an edge; fewer would take texture for a difference of exposure

  std::vector<uint32_t> firstOfEdge_;
  std::vector<uint32_t> ofFace_;
  std::vector<Vec3f> colours_;
};

// The last seen face is seen at a grazing angle, and often lit by what the object stands on. So beyond it, the mean
// colour of a wider neighbourhood is the better guess.
class ColourFade {
 public:
  ColourFade(const HostMesh& mesh, const std::vector<uint32_t>& chosen, std::span<const TextureView> views, float share)
      : mesh_(mesh) {
    constexpr size_t kMaxSamples = 1000;
    if (share == 0) return;
    std::vector<PointInView> samples;
    std::vector<uint8_t> isNeeded(mesh.vertices.size());
    Box bounds = Box::empty();
    for (size_t face = 0; face < chosen.size(); ++face) {
      bounds.include(mesh.centreOf(face));
      if (chosen[face] != kNone) samples.push_back({chosen[face], mesh.centreOf(face)});
      for (const uint32_t vertex : mesh.faces[face]) isNeeded[vertex] |= chosen[face] == kNone ? 1U : 0U;
    }
    length_ = share * norm(bounds.high - bounds.low);
    if (samples.empty() || !(length_ > 0)) return;
    samples = evenSample(samples, kMaxSamples);
    const std::vector<Vec3f> colours = coloursOf(samples, views);
    means_.resize(mesh.vertices.size());
    gpu::forEachOnHost(means_.size(), 256, [&](size_t vertex) {
      if (isNeeded[vertex] != 0) means_[vertex] = meanAround(mesh.vertices[vertex].position, samples, colours);
    });
  }

  // What is left of a vertex's colour at its neighbour.
  [[nodiscard]] Vec3f carried(const Vec3f& colour, uint32_t from, uint32_t to) const {
    if (means_.empty()) return colour;
    const float step = norm(mesh_.vertices[to].position - mesh_.vertices[from].position);
    return means_[to] + (colour - means_[to]) * decay(step / length_);
  }

 private:
  // By inverse distance weighting (Shepard 1968), which has an answer however far the samples are.
  [[nodiscard]] Vec3f meanAround(const Vec3f& place, std::span<const PointInView> samples,
                                 std::span<const Vec3f> colours) const {
    constexpr float kRadius = 3;  // in fade lengths
    Vec3d sum{};
    double weights = 0;
    for (size_t i = 0; i < samples.size(); ++i) {
      const Vec3d offset = ((samples[i].point - place) * (1 / (kRadius * length_))).as<double>();
      const double weight = 1 / square(1 + dot(offset, offset));
      sum += colours[i].as<double>() * weight;
      weights += weight;
    }
    return (sum / weights).as<float>();
  }

  const HostMesh& mesh_;
  float length_ = 0;
  std::vector<Vec3f> means_;  // per vertex; empty if nothing fades
};

// Spreads colour into the unseen faces, ring by ring from the seen ones. A piece that no photo sees keeps its vertex
// colours.
void spreadToUnseen(const HostMesh& mesh, const std::vector<uint32_t>& chosen, const BoundaryColours& boundaries,
                    const ColourFade& fade, CornerColours& corners) {
  std::vector<uint32_t> unseen;
  std::vector<std::optional<Vec3f>> colours(mesh.vertices.size());
  std::vector<bool> isNeeded(mesh.vertices.size());
  for (uint32_t face = 0; face < chosen.size(); ++face) {
    if (chosen[face] != kNone) continue;
    unseen.push_back(face);
    for (const uint32_t vertex : mesh.faces[face]) isNeeded[vertex] = true;
  }
  for (size_t corner = 0; corner < 3 * chosen.size(); ++corner) {
    const size_t face = corner / 3;
    const uint32_t vertex = mesh.faces[face][corner % 3];
    if (const std::optional<Vec3f> colour = boundaries.besideUnseen(face); colour && isNeeded[vertex])
      colours[vertex] = *colour + corners[face][corner % 3];
  }
  for (std::vector<uint32_t> open = unseen; !open.empty();) {
    std::map<uint32_t, std::pair<Vec3f, float>> sums;
    for (const uint32_t face : open) {
      for (int k = 0; k < 9; ++k) {
        const std::optional<Vec3f>& known = colours[mesh.faces[face][k / 3]];
        if (!known || colours[mesh.faces[face][k % 3]]) continue;
        auto& [sum, count] = sums[mesh.faces[face][k % 3]];
        sum += fade.carried(*known, mesh.faces[face][k / 3], mesh.faces[face][k % 3]);
        ++count;
      }
    }
    if (sums.empty()) break;
    for (const auto& [vertex, sum] : sums) colours[vertex] = sum.first / sum.second;
    std::erase_if(open, [&](uint32_t face) {
      return std::ranges::all_of(mesh.faces[face], [&](uint32_t vertex) { return colours[vertex].has_value(); });
    });
  }
  for (const uint32_t face : unseen) {
    for (int k = 0; k < 3; ++k)
      corners[face][k] = colours[mesh.faces[face][k]].value_or(toVector(mesh.vertices[mesh.faces[face][k]].colour));
  }
}

}  // namespace

CornerColours levelSeams(const HostMesh& mesh, const FaceNeighbours& neighbours, const std::vector<uint32_t>& chosen,
                         std::span<const TextureView> views, float fade) {
  const SeamUnknowns unknowns(mesh, chosen);
  const BoundaryColours boundaries(mesh, neighbours, chosen, views);
  const std::vector<OffsetConstraint> constraints =
      gpu::collect<OffsetConstraint>(mesh.faces.size(), [&](size_t face, std::vector<OffsetConstraint>& found) {
        for (int k = 0; k < 3 && chosen[face] != kNone; ++k) {
          const uint32_t other = neighbours[face][k];
          const uint32_t otherView = other == kNone ? kNone : chosen[other];
          const std::array ends{unknowns.ofFaces[face][k], unknowns.ofFaces[face][(k + 1) % 3]};
          if (otherView != chosen[face] || face < other) found.push_back({ends[0], ends[1], 1, {}});
          const std::optional<Vec3f> across = boundaries.differenceAcross(face, k);
          if (!across) continue;
          const Vec3f difference = *across;
          // This is a Cauchy weight. A difference well over 40 levels is not one of lighting, and would stain its
          // surroundings.
          const float weight = kSeamWeight / (1 + dot(difference, difference) / square(40.0F));
          const auto back = std::ranges::find(neighbours[other], face) - neighbours[other].begin();
          found.push_back({ends[0], unknowns.ofFaces[other][(back + 1) % 3], weight, difference});
          found.push_back({ends[1], unknowns.ofFaces[other][back], weight, difference});
        }
      });
  const std::vector<Vec3f> offsets = solveOffsets(constraints, unknowns.count);
  CornerColours corners(mesh.faces.size());
  gpu::forEachOnHost(corners.size(), 8192, [&](size_t face) {
    for (int k = 0; k < 3; ++k) corners[face][k] = offsets[unknowns.ofFaces[face][k]];
  });
  spreadToUnseen(mesh, chosen, boundaries, {mesh, chosen, views, fade}, corners);
  return corners;
}

}  // namespace resurface
