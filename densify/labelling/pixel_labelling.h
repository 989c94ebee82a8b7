// Two-view stereo and denoising as MRFs: a label per pixel, on a grid with 4 neighbours. Images are on the grid's
// device.
#pragma once

#include "densify/graphcut/moves.h"

namespace resurface {

template <class T>
Lattice gridFor(const Image<T>& image) {
  return Lattice::grid(image.device(), 4, {image.width, image.height, 1});
}

// Returns the costs for a rectified pair of one size. Label d is a disparity: it pairs the left pixel x with the right
// pixel x - d.
LabelCosts stereoCosts(const Lattice& grid, const Image<Rgb>& left, const Image<Rgb>& right, int disparities);

// Returns the disparity map with its occlusions filled. Of left pixels that claim the same right one, the best match
// keeps it; the others are occluded, and take the smaller of the disparities to either side.
Image<uint16_t> disparitiesOf(const Lattice& grid, const LabelCosts& costs, const Buffer<uint16_t>& labels);

// A step of s grey levels between neighbours costs smoothness * min(s^power, truncation).
struct DenoiseOptions {
  int smoothness = 25;
  int power = 1;
  int truncation = 255 * 255;
};

// Labels are grey levels, and cost their squared difference from the pixel's. Where `known` is 0 they cost nothing;
// it may be empty.
LabelCosts denoisingCosts(const Lattice& grid, const Image<uint8_t>& noisy, const Image<uint8_t>& known,
                          const DenoiseOptions& options);

Image<uint16_t> labelsAsImage(const Lattice& grid, const Buffer<uint16_t>& labels);

}  // namespace resurface
