// The built-in scene: balls and blocks of mottled stone on a slab, in metres with z up. It is ray traced,
// so its cameras and its surface are known exactly.
#pragma once

#include "datasets/io/files.h"
#include "geometry/camera/camera.h"
#include "gpu/launch/tasks.h"
#include "gpu/memory/image.h"

namespace resurface::scene {

// Cameras 12 degrees apart on an arc round the scene, or evenly round a circle if that is closer.
// The photos are 4:3, and the focal length is 1.1 widths.
std::vector<Camera> orbit(int views, int width);

// Any camera will do, distorted ones too. Another `pattern` gives other stone.
Image<Rgb> render(const Camera& camera, uint32_t pattern = 0);

// The depth of the surface at a pixel; nothing for the sky.
std::optional<double> depthAt(const Camera& camera, const Vec2d& pixel);

// The signed distance, which is negative inside a solid.
double distanceToSurface(const Vec3d& point);

// Writes the photos and cameras as a CMVS/PMVS set. `photograph` may give another scene.
void writeSet(const Path& folder, std::span<const Camera> cameras, const Progress& progress = {},
              const std::function<Image<Rgb>(const Camera&)>& photograph = {});

}  // namespace resurface::scene
