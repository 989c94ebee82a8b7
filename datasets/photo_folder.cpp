#include "datasets/photo_folder.h"

#include <algorithm>

#include "datasets/photo_file.h"
#include "datasets/word_reader.h"

namespace resurface {
namespace {

namespace fs = std::filesystem;

Intrinsics readIntrinsicMatrix(const Path& path) {
  WordReader reader(path, "the 9 numbers of the matrix \"fx 0 cx / 0 fy cy / 0 0 1\", in pixels", ",;[]");
  const Mat3d k = reader.matrix();
  reader.expectEnd();
  if (k.y.x != 0 || k.z.x != 0 || k.z.y != 0 || k.z.z != 1)
    reader.fail("the entries below the diagonal must be 0, and the last 1");
  if (!(k.x.x > 0 && k.y.y > 0)) reader.fail("the focal lengths must be positive");
  return {0, 0, k.x.x, k.y.y, k.x.z, k.y.z};
}

}  // namespace

std::vector<DatasetPhoto> listPhotos(const Path& folder, const Path& output) {
  std::vector<DatasetPhoto> photos;
  for (auto entry = fs::recursive_directory_iterator(folder); entry != end(entry); ++entry) {
    const std::string name = entry->path().filename().string();
    std::error_code noOutputYet;
    if (name.starts_with('.') || name == "truth" || name == "masks" || fs::equivalent(*entry, output, noOutputYet)) {
      entry.disable_recursion_pending();
    } else if (looksLikePhoto(name) && !entry->is_directory()) {
      photos.push_back({entry->path(), entry->path().lexically_relative(folder).generic_string(), {}, {}});
    }
  }
  std::ranges::sort(photos, {}, &DatasetPhoto::name);
  return photos;
}

Dataset readPhotoFolder(const DatasetRequest& request) {
  const Path folder = fs::is_directory(request.input / "images") ? request.input / "images" : request.input;
  Dataset dataset{"photos", listPhotos(folder, request.output), {}, {}};
  const Path matrixFile = (fs::exists(folder / "K.txt") ? folder : request.input) / "K.txt";
  if (!request.ignoreCalibration && fs::exists(matrixFile)) {
    dataset.kind = "photos with K.txt";
    const Intrinsics intrinsics = readIntrinsicMatrix(matrixFile);
    for (DatasetPhoto& photo : dataset.photos) photo.intrinsics = intrinsics;
  }
  return dataset;
}

}  // namespace resurface
