#include "pipeline/input/bands.h"

#include <algorithm>

#include "features/photos/same_view.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

// A thermal image has few edges in common with its photo, but a drone tags both with one time and place.
bool isSameExposure(const Exif& first, const Exif& second) {
  constexpr double kMaxSeconds = 1;
  constexpr double kMaxMetres = 1;
  return first.captureTime && second.captureTime && first.position && second.position &&
         magnitude(*first.captureTime - *second.captureTime) <= kMaxSeconds &&
         norm(toLocal(*first.position, *second.position)) <= kMaxMetres;
}

std::vector<double> correlationsOf(const DecodedPhotos& decoded, std::vector<size_t> bands,
                                   const std::vector<size_t>& inColour) {
  const size_t bandCount = bands.size();
  std::vector<size_t> all = std::move(bands);
  all.insert(all.end(), inColour.begin(), inColour.end());
  std::vector<Image<uint8_t>> thumbnails(all.size());
  gpu::forEachTask(all.size(), [&](size_t i) { thumbnails[i] = viewThumbnailOf(decoded.cache()[all[i]]->pixels); });
  return viewCorrelations(std::span(thumbnails).first(bandCount), std::span(thumbnails).subspan(bandCount));
}

}  // namespace

void markRepeatedBands(const DecodedPhotos& decoded, std::span<LoadedPhoto> photos) {
  std::vector<size_t> bands;
  std::vector<size_t> inColour;
  for (size_t i = 0; i < photos.size(); ++i) {
    if (!photos[i].problem.empty()) continue;
    const DatasetPhoto& entry = decoded.dataset().photos[i];
    const bool isMeasurement = photos[i].sampleBits > 8 || lowerCaseSuffix(entry.path).starts_with(".tif");
    if (photos[i].isOneChannel && isMeasurement && !entry.pose) bands.push_back(i);
    if (!photos[i].isOneChannel) inColour.push_back(i);
  }

  const auto leaveOut = [&](size_t band) {
    photos[band] = {{}, {}, "it is a single band of a colour photo's view; --set ingest.skip_bands=false uses it"};
  };
  std::vector<size_t> untagged;
  for (const size_t band : bands) {
    const auto isPartner = [&](size_t photo) { return isSameExposure(photos[band].exif, photos[photo].exif); };
    // Tags that several photos share were copied, or come from a stale fix.
    if (std::ranges::count_if(inColour, isPartner) == 1) {
      leaveOut(band);
    } else {
      untagged.push_back(band);
    }
  }
  if (untagged.empty() || inColour.empty()) return;
  const std::vector<double> correlations = correlationsOf(decoded, untagged, inColour);
  for (size_t i = 0; i < untagged.size(); ++i) {
    if (correlations[i] > kCorrelationOfSameView) leaveOut(untagged[i]);
  }
}

}  // namespace resurface
