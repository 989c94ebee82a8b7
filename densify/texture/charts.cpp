#include "densify/texture/charts.h"

#include <bit>

#include "densify/texture/normals.h"
#include "geometry/disjoint_sets.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

constexpr int kPageSide = 4096;  // some GPUs take no larger texture
constexpr int kPageStep = 64;
constexpr int kLargestChart = 1024;  // larger ones pack poorly

double texelsIn(const Chart& chart) { return 1.0 * chart.size().x * chart.size().y; }

Chart bounded(Chart chart, const AtlasLayout& layout) {
  chart.low = chart.high = layout.pixels[chart.faces[0]][0];
  for (const uint32_t face : chart.faces) {
    for (const Vec2f& at : layout.pixels[face]) {
      chart.low = {lesser(chart.low.x, std::floor(at.x)), lesser(chart.low.y, std::floor(at.y))};
      chart.high = {greater(chart.high.x, at.x), greater(chart.high.y, at.y)};
    }
  }
  return chart;
}

// Halves a chart while it is large, or while the halves take much less room. Each split adds padding and doubles the
// vertices on its border, so small charts and small savings are left alone.
void addTightCharts(Chart chart, const AtlasLayout& layout, std::vector<Chart>& charts) {
  const Vec2<int> size = chart.size();
  const int longer = greater(size.x, size.y);
  if (chart.faces.size() > 1 && longer > 48) {
    const float Vec2f::*axis = size.x > size.y ? &Vec2f::x : &Vec2f::y;
    std::array halves{Chart{chart.view, {}, {}, {}, chart.scale}, Chart{chart.view, {}, {}, {}, chart.scale}};
    for (const uint32_t face : chart.faces) {
      const Vec2f centre = blend(layout.pixels[face], Vec3f{1, 1, 1} / 3);
      halves.at(2 * (centre.*axis) < chart.low.*axis + chart.high.*axis ? 0 : 1).faces.push_back(face);
    }
    if (!halves[0].faces.empty() && !halves[1].faces.empty()) {
      for (Chart& half : halves) half = bounded(std::move(half), layout);
      double covered = 0;
      for (const uint32_t face : chart.faces) covered += magnitude(ProjectedFace{layout.pixels[face], {}}.area());
      const bool isMostlyEmpty = longer > 256 && covered * square(chart.scale) < 0.7 * texelsIn(chart);
      if (longer > kLargestChart || isMostlyEmpty ||
          texelsIn(halves[0]) + texelsIn(halves[1]) < 0.85 * texelsIn(chart)) {
        for (Chart& half : halves) addTightCharts(std::move(half), layout, charts);
        return;
      }
    }
  }
  if (longer > kPageSide) chart.scale *= 0.99F * kPageSide / static_cast<float>(longer);
  charts.push_back(std::move(chart));
}

// The axis that a face's normal is nearest to, plus 3 if it points against it.
int sideOfCubeFor(const HostMesh& mesh, uint32_t face) {
  const Vec3f normal = areaNormalOf(mesh.cornersOf(face));
  const int axis = std::ranges::max(std::array{0, 1, 2}, {}, [&](int k) { return magnitude(normal[k]); });
  return normal[axis] < 0 ? axis + 3 : axis;
}

// Faces that no photo sees have only their corners' colours, so a few texels each will do.
void projectOntoCube(const HostMesh& mesh, const Chart& patch, AtlasLayout& layout) {
  constexpr float kTexelsPerEdge = 3;
  float perimeters = 0;
  for (const uint32_t face : patch.faces) {
    const auto [a, b, c] = mesh.cornersOf(face);
    perimeters += norm(b - a) + norm(c - b) + norm(a - c);
  }
  const float scale = 3 * kTexelsPerEdge * static_cast<float>(patch.faces.size()) / greater(perimeters, 1e-20F);
  const int side = sideOfCubeFor(mesh, patch.faces[0]);
  const Vec3f origin = mesh.cornersOf(patch.faces[0])[0];
  for (const uint32_t face : patch.faces) {
    std::ranges::transform(mesh.cornersOf(face), layout.pixels[face].begin(), [&](const Vec3f& corner) {
      const Vec3f offset = (corner - origin) * scale;
      return Vec2f{offset[(side + 1) % 3], offset[(side + 2) % 3]};
    });
  }
}

std::vector<Chart> patchesOf(const HostMesh& mesh, const FaceNeighbours& neighbours,
                             const std::vector<uint32_t>& chosen) {
  DisjointSets sets(chosen.size());
  for (uint32_t face = 0; face < chosen.size(); ++face) {
    for (const uint32_t other : neighbours[face]) {
      if (other < face && chosen[other] == chosen[face] &&
          (chosen[face] != kNone || sideOfCubeFor(mesh, other) == sideOfCubeFor(mesh, face)))
        sets.join(face, other);
    }
  }
  std::vector<Chart> patches;
  std::vector<uint32_t> patchOfRoot(chosen.size(), kNone);
  for (uint32_t face = 0; face < chosen.size(); ++face) {
    uint32_t& patch = patchOfRoot[sets.rootOf(face)];
    if (patch == kNone) {
      patch = patches.size();
      patches.emplace_back().view = chosen[face];
    }
    patches[patch].faces.push_back(face);
  }
  return patches;
}

// Shelf packing, with the tallest charts first. A page ends soon after its last shelf, at a height that halves evenly
// for the first mipmaps.
void pack(AtlasLayout& layout, double texels) {
  std::ranges::stable_sort(layout.charts, std::greater{}, [](const Chart& chart) { return chart.size().y; });
  auto widest = static_cast<unsigned>(lesser(std::sqrt(texels), 1.0 * kPageSide));
  for (const Chart& chart : layout.charts) widest = greater<unsigned>(widest, chart.size().x);
  const auto width = static_cast<int>(std::bit_ceil(widest));
  Vec2<int> next{width, 0};
  int shelfEnd = kPageSide;
  for (Chart& chart : layout.charts) {
    if (next.x + chart.size().x > width) {
      if (shelfEnd + chart.size().y > kPageSide) {
        layout.pageSizes.emplace_back();
        shelfEnd = 0;
      }
      next = {0, shelfEnd};
      shelfEnd += chart.size().y;
      layout.pageSizes.back() = {width, (shelfEnd + kPageStep - 1) / kPageStep * kPageStep};
    }
    chart.page = layout.pageSizes.size() - 1;
    chart.corner = next;
    next.x += chart.size().x;
  }
}

}  // namespace

std::array<Vec2f, 3> AtlasLayout::texelsOf(const Chart& chart, uint32_t face) const {
  return texelsInChart(pixels[face], chart.low, chart.scale);
}

AtlasLayout layOutAtlas(const HostMesh& mesh, const FaceNeighbours& neighbours, const std::vector<uint32_t>& chosen,
                        std::span<const TextureView> views, int photoSide, double maxTexels) {
  AtlasLayout layout;
  layout.pixels = gpu::collect<std::array<Vec2f, 3>>(mesh.faces.size(), [&](size_t face, auto& all) {
    std::array<Vec2f, 3>& pixels = all.emplace_back();
    for (int k = 0; k < 3 && chosen[face] != kNone; ++k)
      pixels.at(k) = views[chosen[face]].pixelOf(mesh.cornersOf(face).at(k));
  });
  std::vector<Chart> patches = patchesOf(mesh, neighbours, chosen);
  layout.charts = gpu::collect<Chart>(patches.size(), [&](size_t i, std::vector<Chart>& charts) {
    if (patches[i].view == kNone) {
      projectOntoCube(mesh, patches[i], layout);
    } else {
      const auto side = static_cast<float>(views[patches[i].view].camera.intrinsics.longerSide());
      patches[i].scale = lesser(static_cast<float>(photoSide) / side, 1.0F);
    }
    addTightCharts(bounded(std::move(patches[i]), layout), layout, charts);
  });
  const auto total = [&] {
    double sum = 0;
    for (const Chart& chart : layout.charts) sum += texelsIn(chart);
    return sum;
  };
  // The padding does not shrink, so one step is not quite enough.
  for (int step = 0; step < 3 && total() > maxTexels; ++step) {
    const auto shrink = static_cast<float>(greater(0.97 * std::sqrt(maxTexels / total()), 0.1));
    for (Chart& chart : layout.charts) chart.scale *= chart.view == kNone ? 1 : shrink;
  }
  pack(layout, total());
  return layout;
}

}  // namespace resurface
