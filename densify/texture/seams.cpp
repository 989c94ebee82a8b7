#include "densify/texture/seams.h"

#include <map>

#include "gpu/tasks.h"

namespace resurface {
namespace {

constexpr float kSeamWeight = 2;    // an edge within a patch has 1
constexpr float kDamping = 0.003F;  // lets a correction fade over some 30 edges
constexpr int kIterations = 35;

// Asks that x[first] - x[second] = difference.
struct Spring {
  uint32_t first, second;
  float weight;
  Vec3f difference;
};

// Least squares, by conjugate gradients.
std::vector<float> relax(const std::vector<Spring>& springs, size_t count, int channel) {
  std::vector<float> solution(count);
  std::vector<float> residual(count);
  for (const Spring& spring : springs) {
    residual[spring.first] += spring.weight * spring.difference[channel];
    residual[spring.second] -= spring.weight * spring.difference[channel];
  }
  const auto product = [](const std::vector<float>& a, const std::vector<float>& b) {
    double sum = 0;
    for (size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
    return sum;
  };
  std::vector<float> direction = residual;
  std::vector<float> force(count);
  double squares = product(residual, residual);
  for (int iteration = 0; iteration < kIterations && squares > 1e-6; ++iteration) {
    for (size_t i = 0; i < count; ++i) force[i] = kDamping * direction[i];
    for (const Spring& spring : springs) {
      const float pull = spring.weight * (direction[spring.first] - direction[spring.second]);
      force[spring.first] += pull;
      force[spring.second] -= pull;
    }
    const auto step = static_cast<float>(squares / product(direction, force));
    for (size_t i = 0; i < count; ++i) {
      solution[i] += step * direction[i];
      residual[i] -= step * force[i];
    }
    const double before = std::exchange(squares, product(residual, residual));
    const auto keep = static_cast<float>(squares / before);
    for (size_t i = 0; i < count; ++i) direction[i] = residual[i] + keep * direction[i];
  }
  return solution;
}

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

Vec3f differenceAlong(const Vec3f& from, const Vec3f& to, const TextureView& first, const TextureView& second) {
  constexpr int kSamples = 6;
  Vec3f sum{};
  for (int i = 0; i < kSamples; ++i) {
    const Vec3f point = from + (to - from) * ((static_cast<float>(i) + 0.5F) / kSamples);
    sum += second.colourOf(point) - first.colourOf(point);
  }
  return sum / kSamples;
}

// Ring by ring from the seen faces. A piece that no photo sees keeps its vertex colours.
void spreadToUnseen(const HostMesh& mesh, const std::vector<uint32_t>& chosen, std::span<const TextureView> views,
                    CornerColours& corners) {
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
    if (chosen[face] != kNone && isNeeded[vertex])
      colours[vertex] = views[chosen[face]].colourOf(mesh.centreOf(face)) + corners[face][corner % 3];
  }
  for (std::vector<uint32_t> open = unseen; !open.empty();) {
    std::map<uint32_t, std::pair<Vec3f, float>> sums;
    for (const uint32_t face : open) {
      for (int k = 0; k < 9; ++k) {
        const std::optional<Vec3f>& known = colours[mesh.faces[face][k / 3]];
        if (!known || colours[mesh.faces[face][k % 3]]) continue;
        auto& [sum, count] = sums[mesh.faces[face][k % 3]];
        sum += *known;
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
                         std::span<const TextureView> views) {
  const SeamUnknowns unknowns(mesh, chosen);
  const std::vector<Spring> springs =
      gpu::collect<Spring>(mesh.faces.size(), [&](size_t face, std::vector<Spring>& found) {
        for (int k = 0; k < 3 && chosen[face] != kNone; ++k) {
          const uint32_t other = neighbours[face][k];
          const uint32_t otherView = other == kNone ? kNone : chosen[other];
          const std::array ends{unknowns.ofFaces[face][k], unknowns.ofFaces[face][(k + 1) % 3]};
          if (otherView != chosen[face] || face < other) found.push_back({ends[0], ends[1], 1, {}});
          if (otherView == kNone || otherView <= chosen[face]) continue;
          const std::array<Vec3f, 3> corners = mesh.cornersOf(face);
          const Vec3f difference =
              differenceAlong(corners[k], corners[(k + 1) % 3], views[chosen[face]], views[otherView]);
          // A large difference is not one of lighting, and would stain its surroundings.
          const float weight = kSeamWeight / (1 + dot(difference, difference) / square(40.0F));
          const auto back = std::ranges::find(neighbours[other], face) - neighbours[other].begin();
          found.push_back({ends[0], unknowns.ofFaces[other][(back + 1) % 3], weight, difference});
          found.push_back({ends[1], unknowns.ofFaces[other][back], weight, difference});
        }
      });
  std::array<std::vector<float>, 3> offsets;
  gpu::forEachTask(
      3, [&](size_t channel) { offsets.at(channel) = relax(springs, unknowns.count, static_cast<int>(channel)); });
  CornerColours corners(mesh.faces.size());
  for (size_t corner = 0; corner < 3 * corners.size(); ++corner) {
    const uint32_t unknown = unknowns.ofFaces[corner / 3][corner % 3];
    corners[corner / 3][corner % 3] = {offsets[0][unknown], offsets[1][unknown], offsets[2][unknown]};
  }
  spreadToUnseen(mesh, chosen, views, corners);
  return corners;
}

}  // namespace resurface
