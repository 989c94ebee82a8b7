#include "datasets/photos/mask_file.h"

#include <fmt/core.h>

#include <map>
#include <opencv2/imgproc.hpp>
#include <set>

#include "datasets/io/limits.h"
#include "datasets/photos/codecs.h"
#include "datasets/photos/opencv_view.h"
#include "datasets/photos/photo_file.h"
#include "gpu/base/error.h"

namespace resurface {
namespace {

namespace fs = std::filesystem;

std::string withoutSuffix(const Path& name) { return Path(name).replace_extension().generic_string(); }

// The images below a folder, by their path there without its suffix.
std::map<std::string, Path> listMasks(const Path& folder) {
  std::map<std::string, Path> masks;
  if (!fs::is_directory(folder)) return masks;
  const std::set<Path> files{fs::recursive_directory_iterator(folder), fs::recursive_directory_iterator()};
  for (const Path& file : files) {
    if (looksLikePhoto(file) || lowerCaseSuffix(file) == ".pbm")
      masks.emplace(withoutSuffix(file.lexically_relative(folder)), file);
  }
  return masks;
}

// Tries the names that COLMAP, Metashape, OpenMVS and PMVS give a photo's mask.
Path maskNamedFor(const DatasetPhoto& photo, const std::map<std::string, Path>& masks) {
  const std::string stem = withoutSuffix(photo.name);
  for (const std::string& name : {photo.name, photo.name + ".mask", stem + "_mask", stem + ".mask", stem}) {
    const auto found = masks.find(name);
    std::error_code absent;
    if (found != masks.end() && !fs::equivalent(found->second, photo.path, absent)) return found->second;
  }
  return {};
}

// Finds the masks that lie beside their photos, which only "mask" in the name reveals, and removes them from the
// photos.
std::map<std::string, Path> takeMasksBesidePhotos(Dataset& dataset) {
  std::map<std::string, Path> masks;
  std::set<std::string> taken;
  for (const DatasetPhoto& photo : dataset.photos) {
    // The disk is searched, because a dataset with given cameras lists no file that lacks one.
    for (const std::string& start : {photo.name, withoutSuffix(photo.name)}) {
      for (const char* ending : {".mask.png", "_mask.png", ".mask.jpg", "_mask.jpg", ".mask.tif", "_mask.tif"}) {
        const Path file = photo.path.parent_path() / Path(start + ending).filename();
        if (std::error_code tooLong; !fs::is_regular_file(file, tooLong)) continue;
        masks.emplace(photo.name, file);
        taken.insert(start + ending);
      }
    }
  }
  std::erase_if(dataset.photos, [&](const DatasetPhoto& photo) { return taken.contains(photo.name); });
  std::erase_if(dataset.skipped, [&](const SkippedFile& skipped) { return taken.contains(skipped.file); });
  return masks;
}

}  // namespace

Path savedMaskPath(const Path& output, const std::string& photoName) {
  // Normalising below "/" keeps a name with ".." in it from leaving the folder.
  return output / "masks" / ("/" / Path(photoName + ".png")).lexically_normal().relative_path();
}

void findMasks(const DatasetRequest& request, Dataset& dataset) {
  const Path folder = request.masks.empty() ? request.input / "masks" : request.masks;
  const std::map<std::string, Path> masks = listMasks(folder);
  const std::map<std::string, Path> beside = takeMasksBesidePhotos(dataset);
  std::vector<std::string> unmasked;
  std::set<Path> used;
  for (DatasetPhoto& photo : dataset.photos) {
    // A camera file may have named it.
    if (photo.mask.empty() || !request.masks.empty()) photo.mask = maskNamedFor(photo, masks);
    if (photo.mask.empty() && beside.contains(photo.name)) photo.mask = beside.at(photo.name);
    if (photo.mask.empty()) unmasked.push_back(photo.name);
    used.insert(photo.mask);
    if (const Path saved = savedMaskPath(request.output, photo.name); fs::exists(saved)) photo.mask = saved;
  }
  // The masks may lie among the photos.
  std::erase_if(dataset.photos, [&](const DatasetPhoto& photo) {
    const bool isMask =
        !masks.empty() && used.contains(folder / photo.name) && fs::equivalent(folder / photo.name, photo.path);
    if (isMask) std::erase(unmasked, photo.name);
    return isMask;
  });
  if (unmasked.empty() || (masks.empty() && request.masks.empty())) return;
  const std::string remedy = fmt::format("Name a mask like its photo, as in {}.png.", withoutSuffix(unmasked[0]));
  if (unmasked.size() == dataset.photos.size() && !request.masks.empty()) {
    throw Error(Error::Kind::BadInput,
                fmt::format("--masks {} {}. {}", folder.string(),
                            fs::is_directory(folder) ? "holds no mask for any photo" : "is not a folder", remedy));
  }
  dataset.warnings.push_back(fmt::format("{} has no mask for {} of the photos, which are used whole. {}",
                                         folder.string(), unmasked.size(), remedy));
}

Image<uint8_t> readMask(const Path& path, int width, int height, const Vec2d& up) {
  cv::Mat decoded = decodeImage(readFile(path, limits::kImageBytes), cv::IMREAD_UNCHANGED);
  if (decoded.empty()) {
    throw Error(Error::Kind::BadInput,
                fmt::format("the mask {} is empty, damaged or not an image. Save it again as a PNG.", path.string()));
  }
  if (up.x != 0 && (decoded.cols > decoded.rows) != (width > height))
    cv::rotate(decoded.clone(), decoded, up.x < 0 ? cv::ROTATE_90_COUNTERCLOCKWISE : cv::ROTATE_90_CLOCKWISE);
  // The aspect ratios may differ by the rounding of a resized mask: 1.5 pixels of the coarser image.
  if (magnitude(1.0 * decoded.rows * width / decoded.cols - height) > 1.5 * greater(1.0 * width / decoded.cols, 1.0)) {
    throw Error(Error::Kind::BadInput,
                fmt::format("the mask {} has {}x{} pixels, but its photo {}x{}. Give it the photo's shape.",
                            path.string(), decoded.cols, decoded.rows, width, height));
  }
  // A cut-out holds its mask in the alpha channel, and a label map holds it as 0 and 1.
  std::vector<cv::Mat> channels;
  cv::split(decoded, channels);
  double minimum = 0;
  double maximum = 0;
  cv::minMaxLoc(channels.back(), &minimum, &maximum);
  cv::Mat values = channels.back();
  if (channels.size() == 3 || (channels.size() == 4 && minimum == maximum))
    values = cv::max(channels[0], cv::max(channels[1], channels[2]));
  cv::minMaxLoc(values, &minimum, &maximum);
  Image<uint8_t> mask(Device::Cpu, width, height);
  const cv::Mat kept = values > (maximum <= 1 ? 0.5 : (maximum <= 255 ? 127 : 32767));
  cv::resize(kept, asMat(mask, CV_8U), {width, height}, 0, 0, cv::INTER_NEAREST_EXACT);
  return mask;
}

}  // namespace resurface
