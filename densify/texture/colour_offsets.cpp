#include "densify/texture/colour_offsets.h"

#include <numeric>

#include "gpu/launch/host_loop.h"
#include "gpu/memory/buffer.h"

namespace resurface {
namespace {

constexpr float kDamping = 0.003F;  // Tikhonov regularisation; lets a correction fade over some 30 edges
constexpr int kIterations = 35;     // each carries a correction one edge farther, so more would add little

// The three channels are three problems, side by side in one vector.
using Channels = float __attribute__((vector_size(16)));

// The sum of term(i), in an order that no thread count changes.
template <class Term>
Channels sumOver(size_t count, const Term& term) {
  constexpr size_t kTermsPerRange = 4096;
  std::vector<Channels> sums((count + kTermsPerRange - 1) / kTermsPerRange);
  gpu::forEachOnHost(sums.size(), 1, [&](size_t range) {
    Channels sum{};
    for (size_t i = range * kTermsPerRange; i < lesser((range + 1) * kTermsPerRange, count); ++i) sum += term(i);
    sums[range] = sum;
  });
  return std::accumulate(sums.begin(), sums.end(), Channels{});
}

// 0 for a channel that has converged.
Channels ratioOf(Channels above, Channels below) { return below > 1e-9F ? above / below : Channels{}; }

}  // namespace

std::vector<Vec3f> solveOffsets(std::span<const OffsetConstraint> constraints, size_t count) {
  struct Edge {
    uint32_t other;
    float weight;
  };
  std::vector<uint32_t> firsts(count + 1);
  for (const OffsetConstraint& constraint : constraints) {
    ++firsts[constraint.first];
    ++firsts[constraint.second];
  }
  std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
  Buffer<Edge> edges(Device::Cpu, firsts.back());
  std::vector<Channels> residual(count);
  for (const auto& [first, second, weight, difference] : constraints) {
    edges.data()[--firsts[first]] = {second, weight};
    edges.data()[--firsts[second]] = {first, weight};
    const Channels pull = Channels{difference.x, difference.y, difference.z, 0} * weight;
    residual[first] += pull;
    residual[second] -= pull;
  }
  std::vector<Vec3f> solution(count);
  std::vector<Channels> direction(count);
  std::vector<Channels> product(count);
  Channels squaredResidual = sumOver(count, [&](size_t i) { return residual[i] * residual[i]; });
  Channels beta{};
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    gpu::forEachOnHost(count, 8192, [&](size_t i) { direction[i] = residual[i] + beta * direction[i]; });
    const Channels curvature = sumOver(count, [&](size_t i) {
      Channels sum = kDamping * direction[i];
      for (const auto& [other, weight] : std::span(edges.data() + firsts[i], edges.data() + firsts[i + 1]))
        sum += weight * (direction[i] - direction[other]);
      product[i] = sum;
      return direction[i] * sum;
    });
    const Channels alpha = ratioOf(squaredResidual, curvature);
    const Channels before = squaredResidual;
    squaredResidual = sumOver(count, [&](size_t i) {
      const Channels step = alpha * direction[i];
      solution[i] += {step[0], step[1], step[2]};
      residual[i] -= alpha * product[i];
      return residual[i] * residual[i];
    });
    beta = ratioOf(squaredResidual, before);
  }
  return solution;
}

}  // namespace resurface
