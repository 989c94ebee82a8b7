#include "features/keypoints/subset.h"

namespace resurface {

std::vector<uint32_t> keypointsClearOfBoundary(const Features& features, const PhotoMask& mask) {
  std::vector<uint32_t> indices;
  for (uint32_t i = 0; i < features.keypoints.size(); ++i) {
    const Keypoint& keypoint = features.keypoints[i];
    bool isClear = true;
    for (int k = 0; k < 9; ++k) {
      const Vec2f at = keypoint.position + Vec2<int>{k % 3 - 1, k / 3 - 1}.as<float>() * (2 * keypoint.scale);
      isClear &= isKept(mask.view(), at.x, at.y);
    }
    if (isClear) indices.push_back(i);
  }
  return indices;
}

Features subsetOf(const Features& features, std::span<const uint32_t> indices) {
  Features kept{{}, 0, features.dimensions, {}, features.pixelSize};
  for (const size_t i : indices) {
    kept.keypoints.push_back(features.keypoints[i]);
    kept.darkCount += i < features.darkCount ? 1 : 0;
    const int8_t* descriptor = &features.descriptors[i * features.dimensions];
    kept.descriptors.insert(kept.descriptors.end(), descriptor, descriptor + features.dimensions);
  }
  return kept;
}

}  // namespace resurface
