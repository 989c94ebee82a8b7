// The arithmetic of the separable Gaussian blur, which the CPU's and the GPU's drivers share.
#pragma once

#include <span>

#include "gpu/launch/lanes.h"
#include "gpu/memory/image.h"

namespace resurface::kernels {

// The one order in which every driver sums a line. at(k) is the value k steps from the centre.
template <class L, class Weights, class At>
RS_SHARED typename L::Float convolveSymmetric(const Weights& weights, int radius, const At& at) {
  typename L::Float sum = at(0) * weights[0];
  RS_UNROLL
  for (int k = 1; k <= radius; ++k) sum = L::fma(at(-k) + at(k), L::all(weights[k]), sum);
  return sum;
}

struct BlurJob {
  ImageView<const float> input;
  ImageView<float> output;
  std::span<const float> weights;  // on the host
};

// Writes the rows [firstRow, endRow) of the output.
template <InstructionSet Set>
void blurRows(const BlurJob& job, int firstRow, int endRow);

void blurOnCuda(const BlurJob& job);

}  // namespace resurface::kernels
