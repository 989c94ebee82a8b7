#include "datasets/photo_folder.h"

#include <algorithm>

#include "datasets/camera_lists.h"
#include "datasets/photo_file.h"

namespace resurface {
namespace {

namespace fs = std::filesystem;

Intrinsics readMatrixFile(const Path& path) {
  const auto readerWith = [&](std::string_view separators) {
    return WordReader(path, "the 9 numbers of the matrix \"fx 0 cx / 0 fy cy / 0 0 1\", in pixels", separators);
  };
  // If there are nine words without parting them at commas, those within words are decimal ones.
  int words = 0;
  bool hasTrailingComma = false;
  for (WordReader counter = readerWith(";[]"); !counter.atEnd(); ++words)
    hasTrailingComma |= counter.word().ends_with(',');
  WordReader reader = readerWith(words == 9 && !hasTrailingComma ? ";[]" : ",;[]");
  const Intrinsics intrinsics = readIntrinsicMatrix(reader);
  reader.expectEnd();
  return intrinsics;
}

// Thumbnails of a file server, and what we wrote ourselves.
bool holdsNoPhotos(const fs::directory_entry& entry, const DatasetRequest& request) {
  const std::string name = entry.path().filename().string();
  std::error_code absent;
  return name.starts_with('.') || name == "truth" || name == "masks" || name == "@eaDir" ||
         (entry.is_directory() &&
          (fs::equivalent(entry, request.output, absent) || fs::equivalent(entry, request.masks, absent) ||
           fs::exists(entry.path() / "stages/lock", absent)));
}

}  // namespace

std::vector<DatasetPhoto> listPhotos(const Path& folder, const DatasetRequest& request) {
  std::vector<DatasetPhoto> photos;
  for (auto entry = fs::recursive_directory_iterator(folder); entry != end(entry); ++entry) {
    if (holdsNoPhotos(*entry, request)) {
      entry.disable_recursion_pending();
    } else if ((looksLikePhoto(*entry) || looksLikeRawPhoto(*entry)) && !entry->is_directory()) {
      photos.push_back({entry->path(), entry->path().lexically_relative(folder).generic_string(), {}, {}});
      if (looksLikeRawPhoto(*entry))
        photos.back().problem =
            "it is a RAW file; unless a JPEG of it is there too, convert it, as with `darktable-cli FILE FILE.jpg`";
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
