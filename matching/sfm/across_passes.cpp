#include "matching/sfm/across_passes.h"

#include "features/keypoints/subset.h"

namespace resurface {

bool MaskedPasses::mayMatch(const Observation& first, const Observation& second) const {
  return passOfPhoto[first.photo] == passOfPhoto[second.photo] ||
         (masks[first.photo].keeps(first.pixel) && masks[second.photo].keeps(second.pixel));
}

std::vector<ViewPair> matchAcrossPasses(Device device, const SparseModel& lenses, const MatchedPhotos& input,
                                        const MaskedPasses& passes) {
  const std::vector<int>& passOf = passes.passOfPhoto;
  std::vector<std::vector<uint32_t>> kept(input.features.size());
  std::vector<Features> onObject(kept.size());
  gpu::forEachTask(kept.size(), [&](size_t photo) {
    kept[photo] = keypointsClearOfBoundary(input.features[photo], passes.masks[photo].decoded());
    onObject[photo] = subsetOf(input.features[photo], kept[photo]);
  });
  // An object has a fraction of a photo's features, so twice the photos are still quick to match exhaustively.
  const std::vector<std::optional<Vec3d>> noPositions(kept.size());
  std::vector<PhotoPair> across = choosePairs(device, onObject, noPositions, 2 * input.matchOptions.exhaustiveUpTo);
  std::erase_if(across, [&](const PhotoPair& pair) {
    return passOf[pair.first] == passOf[pair.second] || lesser(passOf[pair.first], passOf[pair.second]) < 0;
  });
  std::vector<ViewPair> pairs = matchPairsWithLenses(device, onObject, across, lenses, input.matchOptions);
  for (ViewPair& pair : pairs) {
    for (const auto kind : {&ViewPair::matches, &ViewPair::bandMatches}) {
      for (Match& match : pair.*kind) match = {kept[pair.first][match.first], kept[pair.second][match.second]};
    }
  }
  std::ranges::copy_if(input.pairs, std::back_inserter(pairs), [&](const ViewPair& pair) {
    return passOf[pair.first] == passOf[pair.second] && passOf[pair.first] >= 0;
  });
  std::ranges::sort(pairs, {}, photosOf);
  return pairs;
}

}  // namespace resurface
