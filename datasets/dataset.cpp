#include "datasets/dataset.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "datasets/cameras/camera_lists.h"
#include "datasets/cameras/colmap_reader.h"
#include "datasets/captures/capture_folder.h"
#include "datasets/control/video_positions.h"
#include "datasets/io/limits.h"
#include "datasets/io/manifest.h"
#include "datasets/photo_folder.h"
#include "datasets/photos/mask_file.h"
#include "datasets/photos/video.h"
#include "datasets/pmvs/pmvs_set.h"
#include "gpu/base/error.h"

namespace resurface {
namespace {

namespace fs = std::filesystem;

bool isBundlerFile(const Path& path) {
  return fs::is_regular_file(path) && path.extension() == ".out" &&
         (path.filename().string().starts_with("bundle") || readFileStart(path, 32).find("Bundle file") < 16);
}

bool isMiddleburyFile(const Path& path) {
  return fs::is_regular_file(path) && path.string().ends_with("_par.txt") && !path.filename().string().starts_with('.');
}

// The wanted files in the folder `input`, sorted by name; or `input` itself, if it is a wanted file.
std::vector<Path> findFiles(const Path& input, bool (*isWanted)(const Path&)) {
  std::vector<Path> files{input};
  if (fs::is_directory(input)) files.assign(fs::directory_iterator(input), {});
  std::erase_if(files, std::not_fn(isWanted));
  std::ranges::sort(files);
  return files;
}

// Bundler leaves bundle.init.out, and a bundle_N.out after each round, beside the finished bundle.out.
std::optional<Path> findBundlerFile(const Path& input) {
  std::vector<Path> files = findFiles(input, isBundlerFile);
  std::ranges::copy(findFiles(input / "bundle", isBundlerFile), std::back_inserter(files));
  const auto progressOf = [](const Path& file) -> int64_t {
    const std::string stem = file.stem();
    if (stem == "bundle") return INT64_MAX;
    if (stem.ends_with(".init")) return -1;
    const bool isRound = stem.starts_with("bundle_") && std::isdigit(static_cast<unsigned char>(stem[7])) != 0;
    return isRound ? std::strtoll(&stem[7], nullptr, 10) : INT64_MAX - 1;
  };
  return files.empty() ? std::nullopt : std::optional(*std::ranges::max_element(files, {}, progressOf));
}

// The folder itself and the two above it.
std::array<Path, 3> foldersUpFrom(const Path& cameraFolder) {
  const Path folder = fs::absolute(cameraFolder / "").lexically_normal().parent_path();
  return {folder, folder.parent_path(), folder.parent_path().parent_path()};
}

// Camera files name photos relative to a folder that they do not record.
Path findPhotoFolder(const Path& cameraFolder, const std::vector<DatasetPhoto>& photos) {
  for (const Path& folder : foldersUpFrom(cameraFolder)) {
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

// Names go into reports and exports, so absolute ones are cut down to what lies below the folder that they share, which
// is returned.
Path makeNamesRelative(std::vector<DatasetPhoto>& photos) {
  Path shared;
  const auto isAbsolute = [](const DatasetPhoto& photo) { return photo.name.starts_with('/'); };
  for (const DatasetPhoto& photo : photos) {
    if (!isAbsolute(photo)) continue;
    if (shared.empty()) shared = Path(photo.name).parent_path();
    while (*Path(photo.name).lexically_relative(shared).begin() == "..") shared = shared.parent_path();
  }
  for (DatasetPhoto& photo : photos) {
    if (isAbsolute(photo)) photo.name = Path(photo.name).lexically_relative(shared);
  }
  return shared;
}

Dataset withListedCameras(std::string kind, const Path& cameraFolder, std::vector<DatasetPhoto> photos,
                          const DatasetRequest& request) {
  for (DatasetPhoto& photo : photos) {
    std::ranges::replace(photo.name, '\\', '/');
    photo.name = Path(photo.name).lexically_normal().string();
  }
  const Path named = makeNamesRelative(photos);
  const Path folder = fs::is_directory(named) ? named : findPhotoFolder(cameraFolder, photos);
  Dataset dataset{std::move(kind), listPhotos(folder, request), {}, {}};
  std::ranges::stable_sort(photos, isEarlierName, &DatasetPhoto::name);
  if (request.ignoreCalibration) {
    for (DatasetPhoto& present : dataset.photos) {
      const auto listed = std::ranges::lower_bound(photos, present.name, isEarlierName, &DatasetPhoto::name);
      if (listed != photos.end() && listed->name == present.name) present.rigSlot = listed->rigSlot;
    }
    return dataset;
  }
  for (DatasetPhoto& photo : photos) photo.path = folder / photo.name;
  for (const DatasetPhoto& present : dataset.photos) {
    if (std::ranges::binary_search(photos, present.name, isEarlierName, &DatasetPhoto::name)) continue;
    dataset.skipped.push_back({present.name, present.problem.empty()
                                                 ? "it has no given camera; --ignore-calibration estimates them all"
                                                 : present.problem});
  }
  dataset.photos = std::move(photos);
  return dataset;
}

// Cameras that are to be ignored only say where the photos are, and need not be readable.
Dataset openListed(const char* kind, const Path& source, std::vector<DatasetPhoto> (*read)(const Path&),
                   const DatasetRequest& request) {
  const Path cameraFolder = fs::is_directory(source) ? source : fs::absolute(source).parent_path();
  try {
    return withListedCameras(kind, cameraFolder, read(source), request);
  } catch (const Error&) {
    if (!request.ignoreCalibration) throw;
  }
  for (const Path& folder : foldersUpFrom(cameraFolder)) {
    if (fs::is_directory(folder / "images")) return {kind, listPhotos(folder / "images", request), {}, {}};
  }
  return {kind, listPhotos(fs::is_directory(request.input) ? request.input : cameraFolder, request), {}, {}};
}

// A camera file that we exported among the user's photos is no part of the input, unless the user named it.
bool isExportAmongPhotos(const Path& file, const DatasetRequest& request) {
  return file != request.input && fs::exists(manifestPath(file.parent_path(), file.filename())) &&
         hasOwnPhotos(request.input, request);
}

Dataset recognise(const DatasetRequest& request, const FrameExtractor& framesOf) {
  const Path& input = request.input;
  if (framesOf && looksLikeVideo(input)) {
    Dataset video{"video", listPhotos(framesOf(input), request), {}, {}};
    addFlightLog(input, video.photos, video.warnings);
    return video;
  }
  if (isPmvsSet(input)) return readPmvsSet(request);
  if (const auto model = findColmapModel(request)) return openListed("COLMAP model", *model, readColmapModel, request);
  if (const std::vector<Path> files = findFiles(input, isMiddleburyFile); !files.empty())
    return openListed("Middlebury set", files[0], readMiddleburyFile, request);
  if (const auto file = findBundlerFile(input); file && !isExportAmongPhotos(*file, request))
    return openListed("Bundler file", *file, readBundlerFile, request);
  if (!isExportAmongPhotos(input / "transforms.json", request)) {
    if (std::optional<Dataset> capture = readCaptureFolder(request)) return std::move(*capture);
  }
  if (fs::is_directory(input)) return readPhotoFolder(request, framesOf);
  throw Error(Error::Kind::BadInput,
              fmt::format("{} {}. Give the folder that holds the photos.", input.string(),
                          fs::exists(input) ? "is no folder, video, or Bundler, Middlebury or nerfstudio file"
                                            : "does not exist"));
}

}  // namespace

bool isEarlierName(const std::string& name, const std::string& other) {
  return strverscmp(name.c_str(), other.c_str()) < 0;
}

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
  if (name == "list.txt") return findBundlerFile(folder).has_value();
  if (path.stem() == "cameras" || path.stem() == "images" || path.stem() == "points3D" || path.stem() == "rigs" ||
      path.stem() == "frames")
    return (path.extension() == ".txt" || path.extension() == ".bin") && findColmapModel({folder, {}}) == folder;
  return name == "K.txt" || name == "lens.txt" || isPoseFileOfCapture(path) || isBundlerFile(path) ||
         isMiddleburyFile(path) || (folder.filename() == "txt" && isPmvsSet(folder.parent_path()));
}

Dataset openDataset(const DatasetRequest& request, const FrameExtractor& framesOf) {
  try {
    Dataset dataset = recognise(request, framesOf);
    if (dataset.photos.size() > limits::kPhotos) {
      throw Error(Error::Kind::BadInput,
                  fmt::format("{} holds {} photos, and the limit is {}. Give the folder of one project.",
                              request.input.string(), dataset.photos.size(), limits::kPhotos));
    }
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
