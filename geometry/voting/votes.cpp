#include "geometry/voting/votes.h"

#include <numeric>

#include "geometry/voting/votes_math.h"

namespace resurface {
namespace {

Buffer<float> compose(const Tensors& tensors) {
  Buffer<float> matrices(tensors.device(), size_t{tensors.size()} * triangleSize(tensors.dimensions));
  gpu::forEach(tensors.device(), tensors.size(),
               kernels::Compose{tensors.values.data(), tensors.dimensions, matrices.data()});
  return matrices;
}

kernels::VotingPass passOf(const OrderedSites& voters, const Tensors& tensors, const Buffer<float>& matrices,
                           const Sites& receivers, VotingScale scale) {
  return {voters.tree.view(),
          tensors.values.data(),
          matrices.data(),
          receivers.coordinates.data(),
          static_cast<int>(receivers.size()),
          scale.sigma,
          scale.factors};
}

}  // namespace

Tensors decompose(int dimensions, const Buffer<float>& matrices) {
  const auto count = static_cast<int>(matrices.size() / triangleSize(dimensions));
  Tensors tensors{dimensions, {matrices.device(), static_cast<size_t>(count) * tensorSize(dimensions)}};
  withDimensions(dimensions, [&]<int D> {
    gpu::forEachLane(matrices.device(), count, 1, kernels::Decompose<D>{matrices.data(), count, tensors.values.data()});
  });
  return tensors;
}

Tensors ballTensors(Device device, int dimensions, size_t count) {
  const std::vector<float> unknown(dimensions);
  return tensorsFromDirections(device, dimensions, unknown, unknown).at(Buffer<uint32_t>::zeros(device, count));
}

Tensors tensorsFromDirections(Device device, int dimensions, std::span<const float> normals,
                              std::span<const float> tangents) {
  const auto lengthSquaredOf = [&](const float* direction) {
    return std::accumulate(direction, direction + dimensions, 0.0,
                           [](double sum, double value) { return sum + value * value; });
  };
  std::vector<float> matrices;
  for (size_t first = 0; first < normals.size(); first += dimensions) {
    const bool isStick = lengthSquaredOf(&normals[first]) > 0;
    const float* direction = isStick ? &normals[first] : &tangents[first];
    const double lengthSquared = std::max(lengthSquaredOf(direction), 1e-100);
    for (int row = 0; row < dimensions; ++row) {
      for (int column = 0; column <= row; ++column) {
        const double stick = static_cast<double>(direction[row]) * direction[column] / lengthSquared;
        matrices.push_back(isStick ? stick : (row == column ? 1 : 0) - stick);
      }
    }
  }
  return decompose(dimensions, upload(device, matrices));
}

Tensors collectVotes(const OrderedSites& voters, const Tensors& tensors, const Sites& receivers, VotingScale scale) {
  Buffer<float> sums(receivers.device(), size_t{receivers.size()} * triangleSize(receivers.dimensions));
  withDimensions(receivers.dimensions, [&]<int D> {
    const Buffer<float> matrices = compose(tensors);
    gpu::forEachLane(receivers.device(), static_cast<int>(receivers.size()), 1,
                     kernels::SumVotes<D>{passOf(voters, tensors, matrices, receivers, scale), sums.data()});
  });
  return decompose(receivers.dimensions, sums);
}

PlaneFits collectPulls(const OrderedSites& voters, const Tensors& tensors, const Sites& receivers, VotingScale scale,
                       const Tensors& own) {
  const Buffer<float> ownMatrices = compose(own);
  const size_t count = receivers.size();
  PlaneFits pulls{{receivers.device(), count * triangleSize(receivers.dimensions)},
                  {receivers.device(), count * kernels::PullView::size(receivers.dimensions)}};
  const Buffer<float> matrices = compose(tensors);
  withDimensions(receivers.dimensions, [&]<int D> {
    gpu::forEachLane(receivers.device(), static_cast<int>(count), 1,
                     kernels::SumPulls<D>{passOf(voters, tensors, matrices, receivers, scale), ownMatrices.data(),
                                          pulls.stiffnesses.data(), pulls.sums.data()});
  });
  return pulls;
}

}  // namespace resurface
