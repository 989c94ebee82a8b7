// The kernel that tells gaps in the points from the space beyond their boundary.
#pragma once

#include "densify/surface/cell_votes_math.h"
#include "geometry/model/mesh.h"

namespace resurface::kernels {

// Beyond a boundary the tokens lie to one side, however far one looks. In a gap, at some scale, they lie all round.
struct JudgeGaps {
  static constexpr float kWidestFootprints = 128;  // of a narrow gap
  static constexpr float kFullCover = 0.15F;  // of a cell: a thin strip of points bounds a gap as well as a sheet does
  // The mean direction to the tokens is about 0.6 long on a straight boundary, and 0 in the middle of a gap.
  static constexpr float kMaxLopsided = 0.4F;
  // A wide gap may be open to one side, and span so many times the angle. It is more of a guess, so more photos must
  // face it, and next to none may contradict it.
  static constexpr float kMaxWideLopsided = 0.55F;
  static constexpr float kWideAngles = 4;
  static constexpr int kMinWideViews = 4;
  // A gap is flat if the tokens' mean normal is longer than this. Across a right angle it is 0.7 long.
  static constexpr float kMinFlatness = 0.85F;

  OctreeView tree;
  Tokens tokens;
  const CellVote* votes;
  const uint8_t* inside;
  const SightView* views;
  int viewCount;
  float widestAngle;  // in radians, of a flat gap; other gaps are guessed less well, and may have a third of it
  Vertex* vertices;
  uint8_t* supported;

  struct Surroundings {
    float lopsided;  // the length of the mean direction to the tokens
    Vec3f normal;    // short where the tokens disagree
    float footprint;
  };

  // Counts of views.
  struct Witnesses {
    int narrow = 0, wide = 0;  // that face the gap unoccluded, and see it as so small
    int through = 0;           // that show the background, or something far behind it
    int skyColoured = 0;
  };

  RS_SHARED void operator()(uint32_t vertex) const {
    const Vec3f position = vertices[vertex].position;
    const uint64_t key = tree.cube.finestKeyAt(position);
    std::array<int32_t, kFinestLevel + 1> cells;
    int level = 0;
    for (int32_t brick = 0; brick != kNoCell; brick = tree.children[cells[level]]) {
      ++level;
      cells[level] = brick * 8 + static_cast<int32_t>(ancestorAt(level, key) & 7U);
    }
    if (supported[vertex] != 0 && !isOverhang(position, cells[level])) return;
    supported[vertex] = 0;
    vertices[vertex].colour.a = 0;
    const float ownSize = tree.cube.cellSize(level);
    for (; level > 0; --level) {
      const float size = tree.cube.cellSize(level);
      const Surroundings found = surroundingsOf(position, cells[level], size);
      if (found.lopsided >= kMaxWideLopsided) continue;
      const bool isEnclosed = found.lopsided < kMaxLopsided;
      const Witnesses photos = witnessesOf(position, found.normal, size, ownSize);
      const bool isNarrowGap = isEnclosed && size <= kWidestFootprints * found.footprint && photos.narrow >= 2 &&
                               2 * photos.through <= photos.narrow;
      const bool isWideGap = photos.wide >= kMinWideViews && 5 * (photos.through + photos.skyColoured) <= photos.wide;
      supported[vertex] = isNarrowGap || isWideGap ? 1 : 0;
      if (isEnclosed || isWideGap) return;
    }
  }

  // A face is removed with any of its vertices, so a vertex counts as over the background only a little past the
  // outline.
  static RS_SHARED bool isWellInBackground(const SightView& view, const Vec2<int>& pixel) {
    constexpr int kMargin = 2;
    const ImageView<const float> depths{view.depths, view.camera.width, view.camera.height};
    for (int k = 0; k < 4; ++k) {
      const int step = k % 2 == 0 ? kMargin : -kMargin;
      if (depths.clamped(pixel.x + (k < 2 ? step : 0), pixel.y + (k < 2 ? 0 : step)) != kBackgroundSight) return false;
    }
    return true;
  }

  // Votes carry a surface a cell or two past its points. Such an overhang shows where views see the background there.
  [[nodiscard]] RS_SHARED bool isOverhang(const Vec3f& position, int32_t cell) const {
    constexpr int kEnoughViews = 3;
    const float tolerance = 1.5F * tree.sizeOf(cell);
    const Vec3f normal = unpackNormal<gpu::OneLane>(votes[cell].normal);
    int confirming = 0;
    int background = 0;
    for (int i = 0; i < viewCount && confirming < kEnoughViews; ++i) {
      const Pinhole& camera = views[i].camera;
      const Vec3f local = camera.toCamera(position);
      const auto seen = camera.nearestPixel<gpu::OneLane>(local);
      if (!seen.inside) continue;
      const float depth = views[i].depths[seen.index];
      const float facing = greater(dot(normal, normalized(camera.centre - position)), 0.3F);
      confirming += depth > 0 && magnitude(depth - local.z) * facing < tolerance ? 1 : 0;
      background += depth == kBackgroundSight && isWellInBackground(views[i], Vec2f{seen.x, seen.y}.as<int>()) ? 1 : 0;
    }
    return confirming < kEnoughViews && background > confirming;
  }

  [[nodiscard]] RS_SHARED Surroundings surroundingsOf(const Vec3f& position, int32_t cell, float size) const {
    Vec3f directions{};
    PointSum sum(position);
    for (int n = 0; n < 27; ++n) {
      const Neighbour other = tree.neighbour(cell, neighbourOffset(n));
      const Point* token = other.cell == kNoCell ? nullptr : tokens.of(other.cell);
      if (token == nullptr) continue;
      const Vec3f offset = (token->position - position) / size;
      const float weight = lesser(token->area / square(size), kFullCover) * decay(dot(offset, offset) / square(1.5F));
      directions += normalized(offset) * weight;
      sum.add(*token, weight);
    }
    if (!(sum.weight() > kFullCover / 5)) return {1, {}, 0};
    const Point mean = sum.mean();
    return {norm(directions) / sum.weight(), mean.normal, mean.footprint};
  }

  [[nodiscard]] RS_SHARED bool isInside(const Vec3f& position) const {
    const uint64_t key = tree.cube.finestKeyAt(position);
    int32_t cell = 0;
    int level = 0;
    for (int32_t brick = 0; brick != kNoCell; brick = tree.children[cell])
      cell = brick * 8 + static_cast<int32_t>(ancestorAt(++level, key) & 7U);
    return inside[cell] != 0;
  }

  // A pixel without a depth does not say what hides the gap, but the cut does. The steps stay within a tile's margin.
  [[nodiscard]] RS_SHARED bool isHidden(const Vec3f& position, const Vec3f& eye, float cellSize) const {
    const Vec3f towards = normalized(eye - position);
    for (int cells = 2; cells <= 8; cells *= 2) {
      const float along = static_cast<float>(cells) * cellSize;
      if (along < norm(eye - position) && isInside(position + towards * along)) return true;
    }
    return false;
  }

  // `size` is the gap's, and `cellSize` that of the vertex's own cell.
  [[nodiscard]] RS_SHARED Witnesses witnessesOf(const Vec3f& position, const Vec3f& normal, float size,
                                                float cellSize) const {
    const float narrowAngle = norm(normal) > kMinFlatness ? widestAngle : widestAngle / 3;
    Witnesses count;
    for (int i = 0; i < viewCount; ++i) {
      const Pinhole& camera = views[i].camera;
      const Vec3f local = camera.toCamera(position);
      const auto seen = camera.nearestPixel<gpu::OneLane>(local);
      if (!seen.inside) continue;
      const float depth = views[i].depths[seen.index];
      if (depth > 0 && depth < local.z - size) continue;
      if (depth == kMaskedSight || depth == kBackgroundSight || depth > local.z + 2 * size) {
        ++count.through;
        continue;
      }
      count.skyColoured += depth == kSkyColouredSight ? 1 : 0;
      const float facing = dot(normal, normalized(camera.centre - position));
      if (facing <= 0.2F * norm(normal) || isHidden(position + normal * cellSize, camera.centre, cellSize)) continue;
      count.narrow += size < narrowAngle * local.z ? 1 : 0;
      count.wide += facing > 0.3F && size < kWideAngles * widestAngle * local.z ? 1 : 0;
    }
    return count;
  }
};

}  // namespace resurface::kernels
