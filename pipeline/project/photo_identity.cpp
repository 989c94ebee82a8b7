#include "pipeline/project/photo_identity.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "datasets/photos/photo_file.h"
#include "gpu/base/error.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

// Pairs known photos with present ones, by one trait after another.
class PhotoPairing {
 public:
  PhotoPairing(std::span<const KnownPhoto> known, std::span<const KnownPhoto> present)
      : known_(known), present_(present), partners_(known.size()), isTaken_(present.size()) {}

  // `traitOf` gives an empty text for a photo that lacks the trait. Photos that share one are paired in their order if
  // they are interchangeable, and otherwise not at all.
  void pairBy(const std::function<std::string(const KnownPhoto&, bool isKnown)>& traitOf, bool areInterchangeable) {
    std::map<std::string, std::array<std::vector<size_t>, 2>> alike;
    for (size_t i = 0; i < known_.size(); ++i) {
      if (!partners_[i]) alike[traitOf(known_[i], true)][0].push_back(i);
    }
    for (size_t i = 0; i < present_.size(); ++i) {
      if (!isTaken_[i]) alike[traitOf(present_[i], false)][1].push_back(i);
    }
    alike.erase("");
    for (const auto& [trait, sides] : alike) {
      if (!areInterchangeable && (sides[0].size() > 1 || sides[1].size() > 1)) continue;
      for (size_t k = 0; k < std::min(sides[0].size(), sides[1].size()); ++k) {
        partners_[sides[0][k]] = sides[1][k];
        isTaken_[sides[1][k]] = true;
      }
    }
  }

  [[nodiscard]] std::optional<size_t> partnerOf(size_t known) const { return partners_[known]; }

 private:
  std::span<const KnownPhoto> known_, present_;
  std::vector<std::optional<size_t>> partners_;
  std::vector<bool> isTaken_;
};

// A camera without a clock writes one time into all its photos.
bool hasRunningClock(std::span<const KnownPhoto> photos) {
  return std::ranges::any_of(photos,
                             [&](const KnownPhoto& photo) { return photo.captureTime != photos[0].captureTime; });
}

PhotoPairing pairingOf(std::span<const KnownPhoto> known, std::span<const KnownPhoto> present) {
  PhotoPairing pairing(known, present);
  const auto timeOf = [hasClock = hasRunningClock(known)](const KnownPhoto& photo, bool /*isKnown*/) {
    return hasClock && photo.captureTime ? fmt::format("{}", *photo.captureTime) : "";
  };
  pairing.pairBy([](const KnownPhoto& photo, bool) { return fmt::format("{} {}", photo.digest, photo.name); }, true);
  pairing.pairBy([](const KnownPhoto& photo, bool) { return fmt::format("{}", photo.digest); }, true);
  // Photos of one second are told apart by their names, which retouching may give another suffix.
  pairing.pairBy(
      [&](const KnownPhoto& photo, bool isKnown) {
        const std::string time = timeOf(photo, isKnown);
        return time.empty() ? time : time + ' ' + Path(photo.name).replace_extension().string();
      },
      false);
  pairing.pairBy(timeOf, false);
  pairing.pairBy([](const KnownPhoto& photo, bool isKnown) { return isKnown && photo.digest != 0 ? "" : photo.name; },
                 false);
  return pairing;
}

}  // namespace

std::vector<KnownPhoto> describePhotos(const Dataset& dataset, std::span<const KnownPhoto> known) {
  std::map<uint64_t, std::optional<double>> times;
  for (const KnownPhoto& photo : known) times[photo.digest] = photo.captureTime;
  std::vector<KnownPhoto> photos(dataset.photos.size());
  gpu::forEachTask(photos.size(), [&](size_t i) {
    const DatasetPhoto& photo = dataset.photos[i];
    photos[i] = {photo.name, photo.digest};
    if (photo.digest != 0)
      photos[i].captureTime =
          times.contains(photo.digest) ? times.at(photo.digest) : exifOfFile(photo.path).captureTime;
  });
  std::erase_if(photos, [](const KnownPhoto& photo) { return photo.digest == 0; });
  return photos;
}

PhotoIdentities identifyPhotos(std::span<const KnownPhoto> known, std::vector<KnownPhoto> present) {
  const PhotoPairing pairing = pairingOf(known, present);
  std::set<std::string> names;
  for (const KnownPhoto& photo : present) names.insert(photo.name);
  PhotoIdentities found{present, {}};
  for (size_t i = 0; i < known.size(); ++i) {
    const std::optional<size_t> partner = pairing.partnerOf(i);
    found.inCommon += partner ? 1 : 0;
    found.areOthers |= known[i].isPresent != partner.has_value();
    if (partner) {
      if (present[*partner].name != known[i].name) found.renames[known[i].name] = present[*partner].name;
    } else if (names.contains(known[i].name)) {
      found.renames[known[i].name] = std::nullopt;
    } else {
      found.photos.emplace_back(known[i]).isPresent = false;
    }
  }
  found.areOthers |= found.inCommon < present.size();
  return found;
}

}  // namespace resurface
