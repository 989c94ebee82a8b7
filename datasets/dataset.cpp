#include "datasets/dataset.h"

#include <fmt/core.h>

#include <algorithm>

#include "datasets/camera_lists.h"
#include "datasets/colmap_reader.h"
#include "datasets/mask_file.h"
#include "datasets/photo_folder.h"
#include "datasets/pmvs_set.h"
#include "gpu/error.h"

namespace resurface {
namespace {

namespace fs = std::filesystem;

bool isBundlerFile(const Path& path) {
  return fs::is_regular_file(path) && path.extension() == ".out" &&
         (path.filename().string().starts_with("bundle") || readFile(path).find("Bundle file") < 16);
}

bool isMiddleburyFile(const Path& path) {
  return fs::is_regular_file(path) && path.string().ends_with("_par.txt") && !path.filename().string().starts_with('.');
}

// The input itself, or the first file in it by name.
std::optional<Path> findFile(const Path& input, bool (*isWanted)(const Path&)) {
  if (!fs::is_directory(input)) return isWanted(input) ? std::optional(input) : std::nullopt;
  std::optional<Path> first;
  for (const Path& path : fs::directory_iterator(input)) {
    if ((!first || path < *first) && isWanted(path)) first = path;
  }
  return first;
}

// Camera files name photos relative to a folder that they do not record.
Path findPhotoFolder(const Path& cameraFolder, const std::vector<DatasetPhoto>& photos) {
  Path folder = fs::absolute(cameraFolder / "").lexically_normal().parent_path();
  for (int up = 0; up < 3; ++up, folder = folder.parent_path()) {
    for (const Path& candidate : {folder / "images", folder}) {
      if (std::ranges::any_of(photos, [&](const DatasetPhoto& photo) { return fs::exists(candidate / photo.name); }))
        return candidate;
    }
  }
  throw Error(Error::Kind::BadInput,
              fmt::format("the cameras in {} name {}. Put the photos in a folder \"images\" there, or beside it.",
                          cameraFolder.string(),
                          photos.empty() ? "no photos" : "photos that are not found, such as " + photos[0].name));
}

Dataset withListedCameras(std::string kind, const Path& cameraFolder, std::vector<DatasetPhoto> photos,
                          const DatasetRequest& request) {
  for (DatasetPhoto& photo : photos) {
    std::ranges::replace(photo.name, '\\', '/');
    photo.name = Path(photo.name).lexically_normal().string();
  }
  const Path folder = findPhotoFolder(cameraFolder, photos);
  Dataset dataset{std::move(kind), listPhotos(folder, request), {}, {}};
  if (request.ignoreCalibration) return dataset;
  std::ranges::stable_sort(photos, {}, &DatasetPhoto::name);
  for (DatasetPhoto& photo : photos) photo.path = folder / photo.name;
  for (const DatasetPhoto& present : dataset.photos) {
    if (std::ranges::binary_search(photos, present.name, {}, &DatasetPhoto::name)) continue;
    dataset.skipped.push_back({present.name, present.problem.empty()
                                                 ? "it has no given camera; --ignore-calibration estimates them all"
                                                 : present.problem});
  }
  dataset.photos = std::move(photos);
  return dataset;
}

Dataset recognise(const DatasetRequest& request) {
  const Path& input = request.input;
  const auto folderOf = [](const Path& file) { return fs::absolute(file).parent_path(); };
  if (isPmvsSet(input)) return readPmvsSet(request);
  if (const auto model = findColmapModel(request))
    return withListedCameras("COLMAP model", *model, readColmapModel(*model), request);
  if (const auto file = findFile(input, isMiddleburyFile)) {
    return withListedCameras("Middlebury set", folderOf(*file), readMiddleburyFile(*file), request);
  }
  for (const Path& place : {input, input / "bundle"}) {
    if (const auto file = findFile(place, isBundlerFile)) {
      return withListedCameras("Bundler file", folderOf(*file), readBundlerFile(*file), request);
    }
  }
  if (fs::is_directory(input)) return readPhotoFolder(request);
  throw Error(Error::Kind::BadInput,
              fmt::format("{} {}. Give the folder that holds the photos.", input.string(),
                          fs::exists(input) ? "is no folder, video, or Bundler or Middlebury file" : "does not exist"));
}

}  // namespace

void noteProblemOf(DatasetPhoto& photo, const std::function<void()>& readCamera) {
  try {
    readCamera();
  } catch (const Error& error) {
    photo = {photo.path, photo.name, {}, {}, false, {}, error.what()};
  }
}

bool isCameraFile(const Path& path) {
  const Path folder = fs::absolute(path).parent_path();
  const std::string name = path.filename();
  if (name == "list.txt") return findFile(folder, isBundlerFile) || findFile(folder / "bundle", isBundlerFile);
  if (path.stem() == "cameras" || path.stem() == "images" || path.stem() == "points3D")
    return (path.extension() == ".txt" || path.extension() == ".bin") && findColmapModel({folder, {}}) == folder;
  return name == "K.txt" || isBundlerFile(path) || isMiddleburyFile(path) ||
         (folder.filename() == "txt" && isPmvsSet(folder.parent_path()));
}

Dataset openDataset(const DatasetRequest& request) {
  try {
    Dataset dataset = recognise(request);
    findMasks(request, dataset);
    return dataset;
  } catch (const fs::filesystem_error& problem) {
    throw Error(
        Error::Kind::BadInput,
        fmt::format("cannot read {}: {}. {}.", (problem.path1().empty() ? request.input : problem.path1()).string(),
                    problem.code().message(),
                    problem.code() == std::errc::filename_too_long ? "Give a shorter name" : "Check its permissions"));
  }
}

}  // namespace resurface
