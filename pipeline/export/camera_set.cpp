#include "pipeline/export/camera_set.h"

#include <fmt/core.h>

#include <algorithm>

#include "datasets/photos/picture_file.h"
#include "densify/depth/depth_map.h"
#include "densify/depth/resample.h"
#include "geometry/frame/world_frame.h"

namespace resurface {
namespace {

LoadedPhoto resampled(const LoadedPhoto& photo, const Intrinsics& lens, const Intrinsics& target) {
  LoadedPhoto result{withoutAlpha(undistort(photo.pixels, lens, target)), {}, {}};
  if (photo.mask.pixels.empty()) return result;
  const Image<Rgba> masked = undistort(photo.pixels, lens, target, photo.mask);
  result.mask = {Device::Cpu, target.width, target.height};
  for (size_t i = 0; i < masked.pixels.size(); ++i)
    result.mask.pixels.data()[i] = masked.pixels.data()[i].a == kMaskedOut ? 0 : 255;
  return result;
}

}  // namespace

std::string plainName(const std::string& name, std::string_view suffix, std::set<std::string>& taken) {
  std::string stem = Path(name).replace_extension().string();
  std::ranges::replace_if(
      stem, [](unsigned char byte) { return std::isalnum(byte) == 0 && byte != '-'; }, '_');
  std::string plain = stem + std::string(suffix);
  for (int copy = 2; !taken.insert(plain).second; ++copy) plain = fmt::format("{}_{}{}", stem, copy, suffix);
  return plain;
}

CameraSet::CameraSet(const ExportJob& job, LensTest fits)
    : job_(job), original_(camerasOf(job.run)), photos_(original_.registeredPhotos()) {
  transform(original_, {job.scale, Mat3d::identity(), -job.origin});
  model.lenses = original_.lenses;
  for (Lens& lens : model.lenses) {
    if (job.request.undistort || !fits(lens.intrinsics)) lens.intrinsics = idealIntrinsics(lens.intrinsics);
  }
  for (const uint32_t photo : photos_) {
    model.shots.push_back(original_.shots[photo]);
    names.push_back(job.run.report().photos[photo].name);
  }
  for (SparsePoint point : original_.points) {
    for (const Observation& seen : std::exchange(point.track, {})) addObservation(seen, point.track);
    if (point.track.size() >= 2) model.points.push_back(std::move(point));
  }
}

void CameraSet::usePlainNames() {
  std::set<std::string> taken;
  for (std::string& name : names) name = plainName(name, ".jpg", taken);
}

// A JPEG whose lens stays is copied, unless its EXIF would make readers turn it.
bool CameraSet::writePhotos(const Path& folder, const MaskPaths& maskPaths) const {
  std::vector<uint8_t> hasMask(photos_.size());
  const auto writeMask = [&](size_t i, const PhotoMask& mask) {
    for (const Path& path : maskPaths(names[i])) writePicture(path, mask);
  };
  const auto write = [&](size_t i) {
    const Intrinsics& lens = original_.intrinsicsOf(photos_[i]);
    LoadedPhoto photo = job_.run.photo(photos_[i], lens);
    const bool isResampled = model.intrinsicsOf(i) != lens;
    if (isResampled) photo = resampled(photo, lens, model.intrinsicsOf(i));
    const std::string bytes = isResampled ? "" : readPhotoFile(job_.run.report().photos[photos_[i]]);
    const bool isCopied = bytes.starts_with("\xFF\xD8") && photo.exif.orientation == 1;
    writeFile(folder / names[i], isCopied ? bytes : encodeJpeg(photo.pixels, 95));
    hasMask[i] = maskPaths && !photo.mask.pixels.empty() ? 1 : 0;
    if (hasMask[i] != 0) writeMask(i, photo.mask);
  };
  gpu::forEachTask(photos_.size(), write, job_.console.progressOf("photos"));
  if (std::ranges::count(hasMask, 1) == 0) return false;
  gpu::forEachTask(photos_.size(), [&](size_t i) {
    if (hasMask[i] != 0) return;
    PhotoMask whole(Device::Cpu, model.intrinsicsOf(i).width, model.intrinsicsOf(i).height);
    whole.pixels.fillBytes(255);
    writeMask(i, whole);
  });
  return true;
}

void CameraSet::addObservation(Observation seen, Track& track) const {
  const Intrinsics& before = original_.intrinsicsOf(seen.photo);
  seen.photo = std::ranges::lower_bound(photos_, seen.photo) - photos_.begin();
  const Intrinsics& lens = model.intrinsicsOf(seen.photo);
  if (lens != before) seen.pixel = lens.toPixel(before.toPlane(seen.pixel.as<double>())).as<float>();
  const Vec2d at = seen.pixel.as<double>() + Vec2d{0.5, 0.5};
  if (at.x >= 0 && at.y >= 0 && at.x <= lens.width && at.y <= lens.height) track.push_back(seen);
}

}  // namespace resurface
