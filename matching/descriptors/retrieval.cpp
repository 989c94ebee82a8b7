#include "matching/descriptors/retrieval.h"

#include <numeric>

#include "geometry/statistics.h"
#include "gpu/launch/tasks.h"
#include "matching/descriptors/descriptor_matching.h"

namespace resurface {
namespace {

// Each feature is compared with each word, so time grows with the product of these two. With fewer words, unrelated
// photos share more of them; with fewer features, overlapping photos share fewer.
constexpr size_t kVocabularySize = 16384;
constexpr size_t kFeaturesPerPhoto = 2000;

// Appends the features of one sign of the Laplacian. `Features` needs all the dark ones first.
void append(Features& to, const Features& from, std::span<const uint32_t> indices, bool dark) {
  to.dimensions = from.dimensions;
  for (const uint32_t i : indices) {
    if ((i < from.darkCount) != dark) continue;
    const auto descriptor = std::span(from.descriptors).subspan(size_t{i} * from.dimensions, from.dimensions);
    to.descriptors.insert(to.descriptors.end(), descriptor.begin(), descriptor.end());
    to.keypoints.push_back(from.keypoints[i]);
    to.darkCount += dark ? 1 : 0;
  }
}

// Large, strong blobs survive a change of view best.
std::vector<uint32_t> mostRepeatable(const Features& features) {
  std::vector<uint32_t> indices(features.keypoints.size());
  std::iota(indices.begin(), indices.end(), 0);
  std::ranges::stable_sort(indices, std::greater{},
                           [&](uint32_t i) { return features.keypoints[i].response * features.keypoints[i].scale; });
  indices.resize(std::min(indices.size(), kFeaturesPerPhoto));
  return indices;
}

// The distinct words of each photo.
std::vector<std::vector<uint32_t>> wordsOfPhotos(Device device, std::span<const Features> features) {
  std::vector<std::vector<uint32_t>> repeatable(features.size());
  gpu::forEachTask(features.size(), [&](size_t i) { repeatable[i] = mostRepeatable(features[i]); });
  // With few photos, most features would be words themselves, which nothing else maps to.
  const size_t wordsPerPhoto = std::min(kVocabularySize / features.size() + 1, kFeaturesPerPhoto / 10);
  Features drawn;
  for (const bool dark : {true, false}) {
    for (size_t i = 0; i < features.size(); ++i)
      append(drawn, features[i], evenSample(repeatable[i], wordsPerPhoto), dark);
  }
  const MatchableFeatures vocabulary(device, drawn);

  std::vector<std::vector<uint32_t>> words(features.size());
  gpu::forEachTask(features.size(), [&](size_t i) {
    words[i] = nearestDescriptors({device, mostRepeatableOf(features[i])}, vocabulary);
    std::ranges::sort(words[i]);
    words[i].erase(std::unique(words[i].begin(), words[i].end()), words[i].end());
  });
  return words;
}

}  // namespace

Features mostRepeatableOf(const Features& features) {
  Features chosen;
  chosen.pixelSize = features.pixelSize;
  const std::vector<uint32_t> indices = mostRepeatable(features);
  for (const bool dark : {true, false}) append(chosen, features, indices, dark);
  return chosen;
}

std::vector<std::vector<uint32_t>> findSimilarPhotos(Device device, std::span<const Features> features, size_t count) {
  const std::vector<std::vector<uint32_t>> words = wordsOfPhotos(device, features);
  std::vector<std::vector<uint32_t>> invertedIndex(kVocabularySize + features.size());
  for (uint32_t photo = 0; photo < words.size(); ++photo) {
    for (const uint32_t word : words[photo]) invertedIndex[word].push_back(photo);
  }
  // The term frequency is 0 or 1, so a word that two photos share adds its squared IDF to their dot product.
  const auto idfSquared = [&](uint32_t word) {
    return square(logarithm(static_cast<double>(words.size()) / static_cast<double>(invertedIndex[word].size())));
  };
  std::vector<double> squaredNorms(words.size(), 1e-9);
  for (size_t photo = 0; photo < words.size(); ++photo) {
    for (const uint32_t word : words[photo]) squaredNorms[photo] += idfSquared(word);
  }

  std::vector<std::vector<uint32_t>> similar(words.size());
  gpu::forEachTask(words.size(), [&](size_t photo) {
    std::vector<double> dotProducts(words.size());
    for (const uint32_t word : words[photo]) {
      const double weight = idfSquared(word);
      for (const uint32_t other : invertedIndex[word]) dotProducts[other] += weight;
    }
    for (uint32_t other = 0; other < words.size(); ++other) {
      if (other != photo && dotProducts[other] > 0) similar[photo].push_back(other);
    }
    // This orders by cosine similarity, since the query's own norm is the same for all.
    std::ranges::stable_sort(similar[photo], std::greater{},
                             [&](uint32_t other) { return square(dotProducts[other]) / squaredNorms[other]; });
    similar[photo].resize(std::min(similar[photo].size(), count));
    similar[photo].shrink_to_fit();
  });
  return similar;
}

}  // namespace resurface
