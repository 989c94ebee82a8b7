#include "datasets/camera_lists.h"

#include <fmt/core.h>

#include "datasets/photo_file.h"
#include "geometry/linear_solvers.h"
#include "gpu/error.h"

namespace resurface {
namespace {

// Files round their rotations; anything further off is a misreading.
Pose readPose(WordReader& reader, const Mat3d& axes) {
  const Mat3d stored = axes * reader.matrix();
  const Mat3d rotation = nearestRotation(stored);
  const Mat3d miss = stored - rotation;
  if (!((miss * miss.transposed()).trace() < 1e-3)) reader.fail("these nine numbers are no rotation");
  return Pose::fromTranslation(rotation, axes * reader.vector());
}

// A line is a name, which Bundler may follow with "0" and a focal length.
std::vector<std::string> readBundlerList(const Path& bundle) {
  const Path folder = bundle.parent_path();
  for (const Path& list : {Path(bundle.string() + ".list.txt"), folder / "list.txt", folder / ".." / "list.txt"}) {
    if (!std::filesystem::exists(list)) continue;
    std::vector<std::string> names;
    for (WordReader reader(list, "a photo's name on each line"); !reader.atEnd();) {
      const std::string_view line = reader.restOfLine();
      names.emplace_back(looksLikePhoto(line) ? line : line.substr(0, line.rfind(" 0 ")));
    }
    return names;
  }
  throw Error(Error::Kind::BadInput,
              fmt::format("{} names no photos. Put Bundler's list.txt, with a photo on each line, beside it.",
                          bundle.string()));
}

}  // namespace

std::vector<DatasetPhoto> readBundlerFile(const Path& path) {
  WordReader reader(path, "Bundler v0.3: two counts, then f k1 k2, R and t for each camera");
  const int64_t count = reader.whole();
  reader.whole();
  const std::vector<std::string> names = readBundlerList(path);
  if (count != std::ssize(names))
    reader.fail(fmt::format("it has {} cameras, but its list names {} photos", count, names.size()));
  constexpr Mat3d kFromYUpLookingDownZ{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}};
  std::vector<DatasetPhoto> photos;
  for (const std::string& name : names) {
    const auto [focal, k1, k2] = reader.vector();
    if (focal < 0) reader.fail("the focal length must not be negative");
    if (focal == 0) {  // Bundler did not place this photo
      for (int row = 0; row < 4; ++row) reader.vector();
      continue;
    }
    photos.push_back(
        {{}, name, Intrinsics{0, 0, focal, focal, 0, 0, {k1, k2}}, readPose(reader, kFromYUpLookingDownZ), true});
  }
  return photos;
}

std::vector<DatasetPhoto> readMiddleburyFile(const Path& path) {
  WordReader reader(path, "a count, then a line for each photo: its name and the 21 numbers of K, R and t");
  std::vector<DatasetPhoto> photos;
  while (!reader.atEnd()) {
    const std::string name(reader.word());
    // The count, or a heading in its place, says nothing that the lines do not.
    if (photos.empty() && !looksLikePhoto(name)) {
      reader.restOfLine();
      continue;
    }
    const Intrinsics intrinsics = readIntrinsicMatrix(reader);
    photos.push_back({{}, name, intrinsics, readPose(reader, Mat3d::identity())});
  }
  if (photos.empty()) reader.fail("no line starts with a photo's name");
  return photos;
}

Intrinsics readIntrinsicMatrix(WordReader& reader) {
  const Mat3d k = reader.matrix();
  if (k.y.x != 0 || k.z.x != 0 || k.z.y != 0 || k.z.z != 1)
    reader.fail("K's entries below the diagonal must be 0, and the last 1");
  if (!(k.x.x > 0 && k.y.y > 0)) reader.fail("the focal lengths must be positive");
  return {0, 0, k.x.x, k.y.y, k.x.z, k.y.z};
}

}  // namespace resurface
