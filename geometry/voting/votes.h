// Tensor voting in 2 to 8 dimensions, in vote-collection mode (Min and Medioni, "Tensor Voting Accelerated by
// Graphics Processing Units", 2006): every receiver sums the votes of the tensors around it.
#pragma once

#include "geometry/voting/neighbours.h"

namespace resurface {

// Eigendecomposition. `matrices` holds the lower triangle of a positive semi-definite matrix per tensor.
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

// A vote gives a structure's direction, but not its position. For that, each voter T at an offset v adds the squared
// distance v'T v from its plane or line to a weighted least-squares problem, whose normal equations these are. The
// weight w = exp(-|v|^2 - 2 v'T v / |T|) discounts a second sheet close by. Lengths are in sigmas.
struct PlaneFits {
  Buffer<float> stiffnesses;  // per receiver: the Hessian, sum w T, as a lower triangle
  Buffer<float> sums;         // per receiver: the sums of w |T|, of w v'T v and of -w T v; see kernels::PullView
};

// If the receivers' `own` structures P are given, with saliency 1, v becomes (v + P v) / 2. A receiver and a voter on
// one circle then have no residual, so curvature is not mistaken for distance.
PlaneFits collectPulls(const OrderedSites& voters, const Tensors& tensors, const Sites& receivers, VotingScale scale,
                       const Tensors& own = {});

}  // namespace resurface
