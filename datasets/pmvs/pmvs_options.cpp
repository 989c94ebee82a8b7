#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>
#include <set>

#include "datasets/io/limits.h"
#include "datasets/io/word_reader.h"
#include "datasets/pmvs/pmvs_files.h"

namespace resurface {
namespace {

// Bounds what a damaged count can make us allocate.
constexpr int kMaxPhotos = 1000000;

int wholeWithin(WordReader& reader, std::string_view what, int minimum, int maximum) {
  const int64_t value = reader.whole();
  if (value < minimum || value > maximum) reader.fail(fmt::format("{} must be from {} to {}", what, minimum, maximum));
  return static_cast<int>(value);
}

std::vector<uint32_t> readNumbers(WordReader& reader, int count) {
  std::vector<uint32_t> photos;
  while (std::ssize(photos) < count) photos.push_back(wholeWithin(reader, "a photo's number", 0, 99999999));
  return photos;
}

int readCount(WordReader& reader) { return wholeWithin(reader, "a count", 0, kMaxPhotos); }

// After a count of -1 comes a range.
std::vector<uint32_t> readChoice(WordReader& reader, int count) {
  if (count != -1) return readNumbers(reader, count);
  const int first = wholeWithin(reader, "the first photo", 0, 99999999);
  std::vector<uint32_t> photos(wholeWithin(reader, "the end of the range", first, first + kMaxPhotos) - first);
  std::iota(photos.begin(), photos.end(), first);
  return photos;
}

// False for a key that PMVS does not have.
bool readOption(WordReader& reader, const std::string& key, PmvsOptions& options) {
  const auto whole = [&](int minimum, int maximum) { return wholeWithin(reader, key, minimum, maximum); };
  if (key == "level") {
    options.level = whole(0, 10);
  } else if (key == "csize") {
    options.csize = whole(1, 1000);
  } else if (key == "threshold") {
    options.threshold = reader.number();
  } else if (key == "minImageNum") {
    options.minImageNum = whole(2, 15);
  } else if (key == "CPU") {
    options.cpu = whole(-1, 100000);
  } else if (key == "useBound") {
    options.useBound = whole(0, 1) == 1;
  } else if (key == "useVisData") {
    options.useVisData = whole(0, 1) == 1;
  } else if (key == "sequence") {
    options.sequence = whole(-1, kMaxPhotos);
  } else if (key == "maxAngle") {
    options.maxAngle = reader.number();
  } else if (key == "timages") {
    options.photos.targets = readChoice(reader, whole(-1, kMaxPhotos));
  } else if (key == "oimages") {
    const int count = whole(-3, kMaxPhotos);
    options.othersFromVisData = count == -2;
    options.photos.others = readChoice(reader, count);
  } else if (key == "wsize" || key == "quad" || key == "setEdge") {
    reader.number();
    options.ignored.push_back(key);
  } else {
    return false;
  }
  return true;
}

std::string counted(const std::vector<uint32_t>& photos) {
  return fmt::format("{}{}{}", photos.size(), photos.empty() ? "" : " ", fmt::join(photos, " "));
}

}  // namespace

PmvsOptions readPmvsOptions(const Path& path) {
  WordReader reader(path, "PMVS options, such as \"level 1\", with timages among them", "", limits::kSmallFileBytes);
  PmvsOptions options;
  while (!reader.atEnd()) {
    const std::string key(reader.word());
    if (!readOption(reader, key, options))
      reader.fail(fmt::format("\"{}\" is no option", printable(key.substr(0, 40))));
  }
  if (options.photos.targets.empty()) reader.fail("timages names no photos");
  return options;
}

void writePmvsOptions(const Path& path, const PmvsOptions& options) {
  writeFile(path,
            fmt::format("# Written by resurface\nlevel {}\ncsize {}\nthreshold {}\nwsize {}\nminImageNum {}\nCPU {}\n"
                        "setEdge 0\nuseBound {:d}\nuseVisData {:d}\nsequence {}\nmaxAngle {}\nquad 2.0\n"
                        "timages {}\noimages {}\n",
                        options.level, options.csize, options.threshold, options.wsize, options.minImageNum,
                        options.cpu, options.useBound, options.useVisData, options.sequence, options.maxAngle,
                        counted(options.photos.targets), counted(options.photos.others)));
}

PhotoLists readVisData(const Path& path) {
  WordReader reader(path, "VISDATA, a count, and for each photo its number, a count and that many others");
  reader.word();
  PhotoLists neighbours;
  for (int count = readCount(reader); count > 0; --count) {
    reader.whole();
    neighbours.push_back(readNumbers(reader, readCount(reader)));
  }
  return neighbours;
}

void writeVisData(const Path& path, const PhotoLists& neighbours) {
  std::string text = fmt::format("VISDATA\n{}\n", neighbours.size());
  for (size_t photo = 0; photo < neighbours.size(); ++photo)
    text += fmt::format("{} {}\n", photo, counted(neighbours[photo]));
  writeFile(path, text);
}

Skeleton readSkeleton(const Path& path) {
  WordReader reader(path, "what cmvs writes: SKE, two counts, and each cluster's photos");
  reader.word();
  Skeleton skeleton{static_cast<size_t>(readCount(reader)), {}};
  for (int count = readCount(reader); count > 0; --count) {
    const std::array sizes{readCount(reader), readCount(reader)};
    skeleton.clusters.push_back({readNumbers(reader, sizes[0]), readNumbers(reader, sizes[1])});
  }
  return skeleton;
}

void writeSkeleton(const Path& path, const Skeleton& skeleton) {
  std::string text = fmt::format("SKE\n{} {}\n", skeleton.photoCount, skeleton.clusters.size());
  for (const auto& [targets, others] : skeleton.clusters)
    text +=
        fmt::format("{} {}\n{}\n{}\n", targets.size(), others.size(), fmt::join(targets, " "), fmt::join(others, " "));
  writeFile(path, text);
}

std::vector<uint32_t> readPhotoList(const Path& path) {
  WordReader reader(path, "a count, and that many photos' numbers");
  return readNumbers(reader, readCount(reader));
}

BundleTracks readBundleTracks(const Path& path) {
  WordReader reader(path, "Bundler v0.3: two counts, 15 numbers for each camera, then the points");
  const int cameraCount = readCount(reader);
  const int64_t pointCount = reader.whole();
  BundleTracks bundle;
  std::vector<std::optional<uint32_t>> numbers;
  while (std::ssize(numbers) < cameraCount) {
    const bool isRegistered = reader.vector().x != 0;
    const Mat3d rotation = reader.matrix();
    const Vec3d translation = reader.vector();
    numbers.push_back(isRegistered ? std::optional<uint32_t>(bundle.centres.size()) : std::nullopt);
    if (isRegistered) bundle.centres.push_back(-(rotation.transposed() * translation));
  }
  for (int64_t point = 0; point < pointCount; ++point) {
    reader.vector();
    reader.vector();
    std::set<uint32_t> track;
    for (int count = readCount(reader); count > 0; --count) {
      const int64_t camera = reader.whole();
      reader.vector();
      if (camera >= 0 && camera < cameraCount && numbers[camera]) track.insert(*numbers[camera]);
    }
    if (track.size() >= 2) bundle.tracks.emplace_back(track.begin(), track.end());
  }
  return bundle;
}

}  // namespace resurface
