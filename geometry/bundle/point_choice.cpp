#include "geometry/bundle/point_choice.h"

#include <algorithm>

#include "gpu/launch/host_loop.h"
#include "gpu/primitives/primitives.h"

namespace resurface {
namespace {

constexpr size_t kLongestTrack = 12;
constexpr size_t kTracksPerRange = 1024;

size_t lengthUsed(const SparsePoint& point, const std::set<uint32_t>& required) {
  return required.contains(point.id) ? point.track.size() : std::min(point.track.size(), kLongestTrack);
}

// One observation from each of `length` stretches of the track.
template <class Visit>
void forEachUsed(const Track& track, uint32_t index, size_t length, const Visit& visit) {
  Random random(index);
  for (size_t i = 0; i < length; ++i) {
    const size_t begin = length == track.size() ? i : i * track.size() / length;
    visit(i, track[length == track.size() ? i : begin + random.below((i + 1) * track.size() / length - begin)]);
  }
}

// Random among tracks of one length.
Buffer<uint32_t> longTracksFirst(size_t count, const std::function<const Track&(size_t)>& trackOf) {
  constexpr size_t kLongEnough = 6;  // preferring still longer tracks would crowd the points where most photos overlap
  Buffer<uint64_t> keys(Device::Cpu, count);
  gpu::forEachOnHost(keys.size(), 8 * kTracksPerRange, [&](size_t i) {
    // 22 bits are two passes of the radix sort.
    keys.data()[i] =
        (kLongEnough - std::min(trackOf(i).size(), kLongEnough)) << 19U | ~mixBits(static_cast<uint32_t>(i)) >> 13U;
  });
  return gpu::sortWithOrder(keys);
}

}  // namespace

std::vector<uint32_t> chooseTracks(const SparseModel& model, size_t count,
                                   const std::function<const Track&(size_t)>& trackOf, int observationsPerPhoto,
                                   const std::vector<bool>& held) {
  constexpr int kSide = 4;  // parts along a photo's side, which spread the points out to its corners
  const Buffer<uint32_t> order = longTracksFirst(count, trackOf);
  // The choice is sequential, so all threads first lay out what it reads.
  struct Candidate {
    std::array<uint32_t, kLongestTrack> parts;
    uint32_t length;
  };
  Buffer<Candidate> candidates(Device::Cpu, order.size());
  gpu::forEachOnHost(order.size(), kTracksPerRange, [&](size_t rank) {
    const uint32_t index = order.data()[rank];
    Candidate& candidate = candidates.data()[rank];
    const Track& track = trackOf(index);
    candidate.length = std::min(track.size(), kLongestTrack);
    forEachUsed(track, index, candidate.length, [&](size_t i, const Observation& seen) {
      const Intrinsics& lens = model.intrinsicsOf(seen.photo);
      const int column = clampTo(static_cast<int>(seen.pixel.x) * kSide / lens.width, 0, kSide - 1);
      const int row = clampTo(static_cast<int>(seen.pixel.y) * kSide / lens.height, 0, kSide - 1);
      candidate.parts[i] = (seen.photo * kSide + row) * kSide + column;
    });
  });
  std::vector<int> wanted(model.shots.size() * kSide * kSide, observationsPerPhoto / (kSide * kSide) + 1);
  for (size_t part = 0; part < held.size() * kSide * kSide; ++part) wanted[part] *= held[part / kSide / kSide] ? 0 : 1;
  std::vector<uint32_t> chosen;
  for (size_t rank = 0; rank < order.size(); ++rank) {
    const Candidate& candidate = candidates.data()[rank];
    const auto parts = std::span(candidate.parts).first(candidate.length);
    if (std::ranges::none_of(parts, [&](uint32_t part) { return wanted[part] > 0; })) continue;
    for (const uint32_t part : parts) --wanted[part];
    chosen.push_back(order.data()[rank]);
  }
  // Points with near indices share photos, so the solver then finds their rows in its cache.
  std::ranges::sort(chosen);
  return chosen;
}

std::vector<uint32_t> choosePoints(const SparseModel& model, int observationsPerPhoto,
                                   const std::set<uint32_t>& required, const std::vector<bool>& held) {
  const auto trackOf = [&](size_t i) -> const Track& { return model.points[i].track; };
  std::vector<uint32_t> chosen = chooseTracks(model, model.points.size(), trackOf, observationsPerPhoto, held);
  const auto sampled = std::ssize(chosen);
  for (uint32_t i = 0; !required.empty() && i < model.points.size(); ++i) {
    if (required.contains(model.points[i].id) && !std::binary_search(chosen.begin(), chosen.begin() + sampled, i))
      chosen.push_back(i);
  }
  return chosen;
}

void addChosenPoints(const SparseModel& model, std::span<const uint32_t> chosen, const std::set<uint32_t>& required,
                     BundleAdjustmentProblem& problem) {
  for (const uint32_t index : chosen) {
    problem.parameters.points.push_back(bitCast<PointBlock>(model.points[index].position));
    problem.firstObservations.push_back(problem.firstObservations.back() + lengthUsed(model.points[index], required));
  }
  problem.observations.resize(problem.firstObservations.back());
  gpu::forEachOnHost(chosen.size(), kTracksPerRange / 4, [&](size_t point) {
    forEachUsed(model.points[chosen[point]].track, chosen[point], problem.observationsOf(point).size(),
                [&](size_t i, const Observation& seen) {
                  problem.observations[problem.firstObservations[point] + i] = {
                      seen.photo, model.shots[seen.photo].lens, seen.pixel, seen.uncertainty};
                });
  });
}

}  // namespace resurface
