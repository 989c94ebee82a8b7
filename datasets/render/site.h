// The built-in site: mottled hills without end, in metres with z up, photographed from above in strips. More photos
// cover more ground, so it shows how time and memory grow.
#pragma once

#include "geometry/camera/camera.h"
#include "gpu/memory/image.h"

namespace resurface::site {

// About nine of them see each place. The photos are 4:3, the focal length is 1.1 widths, and the ground is 10 away.
std::vector<Camera> flight(int views, int width);

// For a camera without distortion that looks down.
Image<Rgb> render(const Camera& camera);

double heightAt(const Vec2d& place);

}  // namespace resurface::site
