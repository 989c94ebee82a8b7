#include "pipeline/input/split_frames.h"

#include <fmt/core.h>

#include <map>

#include "datasets/io/file_digest.h"
#include "datasets/io/limits.h"
#include "datasets/photos/jpeg_metadata.h"
#include "datasets/photos/mask_file.h"
#include "datasets/photos/photo_file.h"
#include "features/filters/grey.h"
#include "features/photos/crop.h"
#include "features/photos/frame_layout.h"
#include "geometry/statistics.h"
#include "gpu/base/error.h"
#include "gpu/launch/tasks.h"
#include "matching/sfm/lens_groups.h"

namespace resurface {
namespace {

// From the start of the file alone. 0 if that does not tell.
Vec2<int> quickSizeOf(const DatasetPhoto& photo) {
  constexpr size_t kHeaderBytes = size_t{1} << 19U;
  return looksLikePhoto(photo.path) ? photoSizeOf(readFileStart(photo.path, kHeaderBytes), photo.path) : Vec2<int>{};
}

// Ingest reports a file that cannot be read.
LoadedPhoto loadIfReadable(const DatasetPhoto& photo) try {
  return decodePhoto(readFile(photo.path, limits::kImageBytes), photo.path);
} catch (const Error& error) {
  if (error.kind() != Error::Kind::BadInput) throw;
  return {{}, {}, error.what()};
}

// That which a few of a folder's photos all have. Only frames at least twice as wide as high are decoded for it.
FrameLayout sharedLayoutOf(const std::vector<DatasetPhoto>& photos) {
  std::optional<FrameLayout> shared;
  for (const DatasetPhoto& photo : evenSample(photos, 3)) {
    const auto [width, height] = quickSizeOf(photo);
    if (width == 0 || width < 2 * height || photo.pose || photo.intrinsics || photo.lens) return {};
    const LoadedPhoto loaded = loadIfReadable(photo);
    if (!loaded.problem.empty()) continue;
    const FrameLayout own = layoutOf(toGrey(loaded.pixels));
    shared = {own.hasTwoCircles && shared.value_or(own).hasTwoCircles, own.isStereo && shared.value_or(own).isStereo};
    if (shared == FrameLayout{}) break;
  }
  return shared.value_or(FrameLayout{});
}

// Returns the photo itself if it is not as wide as the others, or cannot be read.
std::vector<DatasetPhoto> halvesOf(const DatasetPhoto& whole, const FrameLayout& layout, const Path& output) {
  constexpr int kQuality = 97;
  const auto [width, height] = quickSizeOf(whole);
  if (width == 0 || width < 2 * height) return {whole};
  const std::array sides = layout.isStereo ? std::array{"left", "right"} : std::array{"front", "back"};
  const Path folder = output / "frames" / fmt::format("{:016x}", digestOfFile(whole.path));
  const std::string maskTag = whole.mask.empty() ? "" : fmt::format("{:016x}", digestOfFile(whole.mask));
  std::optional<LoadedPhoto> loaded;
  std::vector<DatasetPhoto> halves(2, whole);
  for (int side = 0; side < 2; ++side) {
    DatasetPhoto& half = halves[side];
    const PixelBox box{{side * (width - width / 2), 0}, {width / 2, height}};
    half.name = Path(whole.name).parent_path() / sides.at(side) / Path(whole.name).filename().replace_extension(".jpg");
    half.path = folder / fmt::format("{}.jpg", side);
    if (!maskTag.empty()) half.mask = folder / fmt::format("{}-{}.png", side, maskTag);
    if (layout.hasTwoCircles) half.lens = guessedFisheye(box.size.x, box.size.y);
    if (!std::filesystem::exists(half.path) || (!maskTag.empty() && !std::filesystem::exists(half.mask))) {
      if (!loaded) loaded = loadIfReadable(whole);
      if (!loaded->problem.empty() || loaded->pixels.width != width || loaded->pixels.height != height) return {whole};
      const std::string jpeg = encodeJpeg(cropped(loaded->pixels, box), kQuality);
      // Copies of one frame share their files, so each writer has a tag of its own.
      const auto write = [tag = fmt::format("{:016x}", digestOfContents(whole.name))](const Path& path,
                                                                                      std::string_view bytes) {
        OutputFile file(path, tag);
        file.write(bytes);
        file.commit();
      };
      write(half.path, loaded->exif.position ? withGpsTags(jpeg, *loaded->exif.position) : jpeg);
      if (!maskTag.empty())
        write(half.mask, encodePng(cropped(readMask(whole.mask, width, height, loaded->exif.up), box)));
    }
    if (const Path saved = savedMaskPath(output, half.name); std::filesystem::exists(saved)) half.mask = saved;
  }
  return halves;
}

}  // namespace

void splitFrames(Dataset& dataset, const Path& output, const std::function<void()>& beforeWriting) {
  if (!dataset.capture.frames.empty()) return;
  std::map<Path, std::vector<DatasetPhoto>> folders;
  for (const DatasetPhoto& photo : dataset.photos) folders[Path(photo.name).parent_path()].push_back(photo);
  std::vector<DatasetPhoto> all;
  std::string found;
  for (const auto& [folder, photos] : folders) {
    const FrameLayout layout = sharedLayoutOf(photos);
    if (layout == FrameLayout{}) {
      all.insert(all.end(), photos.begin(), photos.end());
      continue;
    }
    beforeWriting();
    found = layout.isStereo ? "side-by-side stereo" : "dual fisheye";
    std::vector<std::vector<DatasetPhoto>> parts(photos.size());
    gpu::forEachTask(parts.size(), [&, &wholes = photos](size_t i) { parts[i] = halvesOf(wholes[i], layout, output); });
    for (const std::vector<DatasetPhoto>& halves : parts) all.insert(all.end(), halves.begin(), halves.end());
  }
  if (found.empty()) return;
  std::ranges::sort(all, isEarlierName, &DatasetPhoto::name);
  dataset.photos = std::move(all);
  dataset.kind += ", " + found;
}

}  // namespace resurface
