#include "datasets/photo_folder.h"

#include <algorithm>

#include "datasets/camera_lists.h"
#include "datasets/photo_file.h"

namespace resurface {
namespace {

namespace fs = std::filesystem;

Intrinsics readMatrixFile(const Path& path) {
  WordReader reader(path, "the 9 numbers of the matrix \"fx 0 cx / 0 fy cy / 0 0 1\", in pixels", ",;[]");
  const Intrinsics intrinsics = readIntrinsicMatrix(reader);
  reader.expectEnd();
  return intrinsics;
}

}  // namespace

std::vector<DatasetPhoto> listPhotos(const Path& folder, const DatasetRequest& request) {
  std::vector<DatasetPhoto> photos;
  for (auto entry = fs::recursive_directory_iterator(folder); entry != end(entry); ++entry) {
    const std::string name = entry->path().filename().string();
    std::error_code absent;
    if (name.starts_with('.') || name == "truth" || name == "masks" || fs::equivalent(*entry, request.output, absent) ||
        fs::equivalent(*entry, request.masks, absent)) {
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
  Dataset dataset{"photos", listPhotos(folder, request), {}, {}};
  const Path matrixFile = (fs::exists(folder / "K.txt") ? folder : request.input) / "K.txt";
  if (!request.ignoreCalibration && fs::exists(matrixFile)) {
    dataset.kind = "photos with K.txt";
    const Intrinsics intrinsics = readMatrixFile(matrixFile);
    for (DatasetPhoto& photo : dataset.photos) photo.intrinsics = intrinsics;
  }
  return dataset;
}

}  // namespace resurface
