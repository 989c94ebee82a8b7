// Which photos see each face, and how well.
#pragma once

#include "densify/texture/raster.h"
#include "features/photo_mask.h"

namespace resurface {

struct TextureView {
  Camera camera;
  ImageView<const Rgb> photo;       // on the host
  ImageView<const uint8_t> mask{};  // may be empty
  Vec3f gain{1, 1, 1};              // brings its exposure to that of the others

  // For a point in front of the camera.
  [[nodiscard]] Vec2f pixelOf(const Vec3f& point) const {
    return camera.project(point.as<double>()).value_or(Vec2d{}).as<float>();
  }
  [[nodiscard]] Vec3f levelled(const Vec3f& colour) const {
    return {colour.x * gain.x, colour.y * gain.y, colour.z * gain.z};
  }
  [[nodiscard]] Vec3f colourOf(const Vec3f& point) const { return levelled(sampleColour(photo, pixelOf(point))); }
};

struct Sighting {
  uint32_t view;
  float area;    // in the photo's pixels
  float doubt;   // from 0 for a clear view to 1 for one that is much hidden
  Vec3f colour;  // the mean, without the gain
};

// Per face, the best few, the largest first.
using Sightings = std::vector<std::vector<Sighting>>;

Sightings findSightings(const HostMesh& mesh, std::span<const TextureView> views);

// Sets the views' gains, so that they agree on the colours of faces that they share.
void levelExposures(const Sightings& sightings, std::span<TextureView> views);

}  // namespace resurface
