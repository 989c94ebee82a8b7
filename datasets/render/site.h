// The built-in site: mottled hills without end, in metres with z up, photographed from above in strips. More photos
// cover more ground, so it shows how time and memory grow.
#pragma once

#include "geometry/camera/camera.h"
#include "gpu/memory/image.h"

namespace resurface::site {

// About nine cameras see each point of the ground. The photos are 4:3, the focal length is 1.1 widths, and the flight
// is 10 metres high.
std::vector<Camera> flight(int views, int width);

// The camera must look down, and have no distortion.
Image<Rgb> render(const Camera& camera);

double heightAt(const Vec2d& position);

}  // namespace resurface::site
