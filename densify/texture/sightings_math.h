// The kernels that find which photos see each face.
#pragma once

#include "densify/texture/sightings.h"
#include "gpu/base/atomic.h"

namespace resurface::kernels {

inline constexpr uint32_t kMaxObservations = 10;  // per face; enough for a median colour, and bounds the memory

struct ProjectVertices {
  const Vertex* vertices;
  Pinhole camera;
  Vec3f* projected;

  RS_SHARED void operator()(uint32_t i) const { projected[i] = projectVertex(camera, vertices[i].position); }
};

// The z-buffer holds inverse depths, which order as their bits do.
struct DrawFaces {
  const Face* faces;
  const Vec3f* projected;
  ImageView<int32_t> zBuffer;

  template <class Raise>
  RS_SHARED void draw(uint32_t i, const Raise& raise) const {
    const ProjectedFace face = ProjectedFace::of(projected, faces[i]);
    if (face.isCulled(zBuffer.width, zBuffer.height)) return;
    forEachPixelIn(face.pixels, zBuffer.width, zBuffer.height, [&](int x, int y, const Vec3f& weights) {
      raise(&zBuffer(x, y), bitCast<int32_t>(dot(weights, face.inverseDepths)));
    });
  }

  RS_SHARED void operator()(uint32_t i) const {
    draw(i, [](int32_t* nearest, int32_t value) { gpu::raiseTo(nearest, value); });
  }
};

// Writes the view kNone for a face that this one does not see.
struct ObserveFaces {
  static constexpr float kMaxOccluded = 0.3F;  // of a face's samples; more would paint the occluder onto the face

  const Vertex* vertices;
  const Face* faces;
  const Vec3f* projected;
  ImageView<const int32_t> zBuffer;
  float focal;  // of the z-buffer
  PaintingView view;
  uint32_t index;
  FaceObservation* observations;

  RS_SHARED void operator()(uint32_t i) const {
    observations[i].view = kNone;
    const ProjectedFace face = ProjectedFace::of(projected, faces[i]);
    if (face.isCulled(zBuffer.width, zBuffer.height) || !(face.area() > 0) || !isInFrame(face.pixels[0]) ||
        !isInFrame(face.pixels[1]) || !isInFrame(face.pixels[2]))
      return;
    const float occluded = occludedShare(face);
    if (occluded > kMaxOccluded) return;
    std::array<Vec2f, 3> inPhoto{};
    RS_UNROLL
    for (int k = 0; k < 3; ++k) {
      const Vec2f at = inPhoto[k] = view.pixelOf(vertices[faces[i][k]].position);
      if (!(at.x >= 0 && at.y >= 0 && at.x <= static_cast<float>(view.photo.width - 1) &&
            at.y <= static_cast<float>(view.photo.height - 1) && isWellWithinMask(at)))
        return;
    }
    // The colour is sampled near each corner, and at the centre.
    Vec3f colour{};
    for (int k = 0; k < 4; ++k) {
      const auto weightAt = [k](int corner) { return k == 3 ? 1.0F / 3 : (k == corner ? 0.8F : 0.1F); };
      const Vec2f at = blend(inPhoto, {weightAt(0), weightAt(1), weightAt(2)});
      if (!isKept(view.mask, at.x, at.y)) return;
      colour += sampleColour(view.photo, at) * 0.25F;
    }
    const float doubt = occluded > 0 ? 0.5F + occluded / (2 * kMaxOccluded) : (isBesideOutline(face) ? 0.25F : 0);
    observations[i] = {index, magnitude(ProjectedFace{inPhoto, {}}.area()), doubt, colour};
  }

  // Blur mixes the background into the pixels along a mask's edge, and the edge itself is a little off.
  [[nodiscard]] RS_SHARED bool isWellWithinMask(const Vec2f& at) const {
    if (view.mask.width == 0) return true;
    const float margin = 1 + static_cast<float>(greater(view.mask.width, view.mask.height)) / 1000;
    for (int k = 0; k < 9; ++k) {
      const Vec2f beside = at + Vec2<int>{k % 3 - 1, k / 3 - 1}.as<float>() * margin;
      if (!isKept(view.mask, beside.x, beside.y)) return false;
    }
    return true;
  }

  [[nodiscard]] RS_SHARED bool isInFrame(const Vec2f& at) const {
    return at.x > -0.5F && at.y > -0.5F && at.x < static_cast<float>(zBuffer.width) &&
           at.y < static_cast<float>(zBuffer.height);
  }

  // Returns whether something lies nearer by more than so many footprints. This depth bias keeps a face from occluding
  // itself.
  [[nodiscard]] RS_SHARED bool isOccluded(int x, int y, float inverseDepth, float footprints) const {
    return bitCast<float>(zBuffer.clamped(x, y)) > inverseDepth * (1 + footprints / focal);
  }

  [[nodiscard]] RS_SHARED float occludedShare(const ProjectedFace& face) const {
    float samples = 0;
    float occluded = 0;
    forEachPixelIn(face.pixels, zBuffer.width, zBuffer.height, [&](int x, int y, const Vec3f& weights) {
      ++samples;
      occluded += isOccluded(x, y, dot(weights, face.inverseDepths), 3) ? 1 : 0;
    });
    if (samples > 0) return occluded / samples;
    const Vec3f thirds{1.0F / 3, 1.0F / 3, 1.0F / 3};
    const Vec2f centre = blend(face.pixels, thirds);
    return isOccluded(roundToInt(centre.x), roundToInt(centre.y), dot(thirds, face.inverseDepths), 6) ? 1 : 0;
  }

  // The mesh's outlines are a pixel or two off, so beside one the photo may show what stands in front.
  [[nodiscard]] RS_SHARED bool isBesideOutline(const ProjectedFace& face) const {
    constexpr int kReach = 3;
    RS_UNROLL
    for (int k = 0; k < 12; ++k) {
      const Vec2f& corner = face.pixels[k / 4];
      if (isOccluded(roundToInt(corner.x) + (k % 2 * 2 - 1) * kReach,
                     roundToInt(corner.y) + (k / 2 % 2 * 2 - 1) * kReach, face.inverseDepths[k / 4], 6 * kReach))
        return true;
    }
    return false;
  }
};

// Inserts one view's observations into the faces' sorted lists. The order is total, so views may come in any.
struct KeepBestObservations {
  const FaceObservation* found;
  FaceObservation* best;
  uint32_t* counts;

  static RS_SHARED bool isBetter(const FaceObservation& a, const FaceObservation& b) {
    const float first = a.area * (1.1F - a.doubt);
    const float second = b.area * (1.1F - b.doubt);
    return first > second || (first == second && a.view < b.view);
  }

  RS_SHARED void operator()(uint32_t face) const {
    if (found[face].view == kNone) return;
    FaceObservation* list = best + size_t{face} * kMaxObservations;
    uint32_t at = counts[face];
    counts[face] = lesser(at + 1, kMaxObservations);
    for (; at > 0 && isBetter(found[face], list[at - 1]); --at) {
      if (at < kMaxObservations) list[at] = list[at - 1];
    }
    if (at < kMaxObservations) list[at] = found[face];
  }
};

struct PackObservations {
  const FaceObservation* best;
  const uint32_t* firsts;
  FaceObservation* packed;

  RS_SHARED void operator()(uint32_t face) const {
    for (uint32_t i = firsts[face]; i < firsts[face + 1]; ++i)
      packed[i] = best[size_t{face} * kMaxObservations + (i - firsts[face])];
  }
};

}  // namespace resurface::kernels
