// Tensor voting in 2 to 8 dimensions, in vote-collection mode (Min and Medioni, "Tensor Voting Accelerated by
// Graphics Processing Units", 2006): every receiver sums the votes of the tensors around it.
#pragma once

#include "geometry/voting/neighbours.h"

namespace resurface {

// `matrices` holds the lower triangle of a positive semi-definite matrix per tensor.
Tensors decompose(int dimensions, const Buffer<float>& matrices);

Tensors ballTensors(Device device, int dimensions, size_t count);

// A stick for each normal, else a plate for each tangent, else a ball. Directions may have any length, and are
// all zeros where they are unknown.
Tensors tensorsFromDirections(Device device, int dimensions, std::span<const float> normals,
                              std::span<const float> tangents);

struct VotingScale {
  float sigma;
  const float* factors = nullptr;  // if given, one per receiver, on its device: sigma is multiplied by it
};

// The votes of `tensors`, one per site of `voters`. For sparse voting the receivers are those same sites; for dense
// voting, a grid. It is quickest if receivers that follow one another lie close.
Tensors collectVotes(const OrderedSites& voters, const Tensors& tensors, const Sites& receivers, VotingScale scale);

// A vote tells the direction of a structure, but not where it runs. For that, each voter T at an offset v pulls
// the receiver towards its own plane or line, with the weight w = exp(-|v|^2 - 2 v'T v / |T|), which spares it a second
// sheet close by. Lengths are in sigmas.
struct Pulls {
  Buffer<float> stiffnesses;  // per receiver: the lower triangle of the sum of w T
  Buffer<float> sums;         // per receiver: the sums of w |T|, of w v'T v and of -w T v; see kernels::PullView
};

// Given the receivers' `own` structures P, of size 1, v becomes (v + P v) / 2. Then a receiver and a voter that lie on
// one circle do not pull at each other, so curvature is not mistaken for distance.
Pulls collectPulls(const OrderedSites& voters, const Tensors& tensors, const Sites& receivers, VotingScale scale,
                   const Tensors& own = {});

}  // namespace resurface
