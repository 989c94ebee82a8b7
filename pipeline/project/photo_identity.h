// Which of a folder's photos are those that its project knew. A name alone says nothing: cameras number their files
// alike.
#pragma once

#include <map>

#include "datasets/dataset.h"

namespace resurface {

struct KnownPhoto {
  std::string name;
  uint64_t digest = 0;  // 0 for a photo of release fd99df0 that has moved since, which only its name can identify
  std::optional<double> captureTime{};
  bool isPresent = true;  // in the latest run. One that is not keeps its mask and its marks, in case it returns

  bool operator==(const KnownPhoto&) const = default;
};

// By its earlier name: a photo's new name, or nothing if it is gone and another photo has taken its name.
using Renames = std::map<std::string, std::optional<std::string>>;

struct PhotoIdentities {
  std::vector<KnownPhoto> photos;  // all that the project now knows
  Renames renames;
  size_t inCommon = 0;
  bool areOthers = false;  // whether any was added or removed
};

// The present photos that can be read, with their digests noted. Only new ones are read again, for their times.
std::vector<KnownPhoto> describePhotos(const Dataset& dataset, std::span<const KnownPhoto> known);

// A photo is the one that had its content, or else its time of capture.
PhotoIdentities identifyPhotos(std::span<const KnownPhoto> known, std::vector<KnownPhoto> present);

// What a name has become.
inline std::optional<std::string> renamed(const std::string& name, const Renames& renames) {
  return renames.contains(name) ? renames.at(name) : name;
}

// A photo that gets a name takes it from whatever was stored under it.
template <class Value, class... Rest>
std::map<std::string, Value, Rest...> renamed(const std::map<std::string, Value, Rest...>& byName,
                                              const Renames& renames) {
  std::map<std::string, Value, Rest...> result;
  for (const auto& [name, value] : byName) {
    if (!renames.contains(name)) {
      result.emplace(name, value);
    } else if (const std::optional<std::string>& now = renames.at(name)) {
      result.insert_or_assign(*now, value);
    }
  }
  return result;
}

}  // namespace resurface
