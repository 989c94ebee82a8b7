// Cameras with their photos, and depth maps.
#include <fmt/core.h>

#include <numeric>
#include <set>

#include "datasets/camera_writers.h"
#include "datasets/colmap_reader.h"
#include "datasets/colmap_writer.h"
#include "datasets/companion_name.h"
#include "datasets/photo_file.h"
#include "datasets/picture_file.h"
#include "datasets/ply.h"
#include "datasets/pmvs_files.h"
#include "datasets/pmvs_set.h"
#include "densify/depth/resample.h"
#include "pipeline/export/job.h"
#include "pipeline/stored_types.h"

namespace resurface {
namespace {

using LensTest = bool (*)(const Intrinsics&);

// One word of ASCII, which every reader takes, and unlike those before.
std::string plainName(const std::string& name, std::string_view suffix, std::set<std::string>& taken) {
  std::string stem = Path(name).replace_extension().string();
  std::ranges::replace_if(
      stem, [](unsigned char byte) { return std::isalnum(byte) == 0 && byte != '-'; }, '_');
  std::string plain = stem + std::string(suffix);
  for (int copy = 2; !taken.insert(plain).second; ++copy) plain = fmt::format("{}_{}{}", stem, copy, suffix);
  return plain;
}

LoadedPhoto resampled(const LoadedPhoto& photo, const Intrinsics& lens, const Intrinsics& target) {
  LoadedPhoto result{withoutAlpha(undistort(photo.pixels, lens, target)), {}, {}};
  if (photo.mask.pixels.empty()) return result;
  const Image<Rgba> masked = undistort(photo.pixels, lens, target, photo.mask);
  result.mask = {Device::Cpu, target.width, target.height};
  for (size_t i = 0; i < masked.pixels.size(); ++i)
    result.mask.pixels.data()[i] = masked.pixels.data()[i].a == kMaskedOut ? 0 : 255;
  return result;
}

// The registered photos alone, numbered anew, with ideal lenses in place of those that a format cannot hold.
class CameraSet {
 public:
  CameraSet(const ExportJob& job, LensTest fits)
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

  void usePlainNames() {
    std::set<std::string> taken;
    for (std::string& name : names) name = plainName(name, ".jpg", taken);
  }

  // A JPEG whose lens stays is copied, unless its EXIF would make readers turn it. maskPath(name) says where its mask
  // goes.
  void writePhotos(const Path& folder, const std::function<Path(const std::string&)>& maskPath = {}) const {
    const auto write = [&](size_t i) {
      const Intrinsics& lens = original_.intrinsicsOf(photos_[i]);
      LoadedPhoto photo = job_.run.photo(photos_[i], lens);
      const bool isResampled = model.intrinsicsOf(i) != lens;
      if (isResampled) photo = resampled(photo, lens, model.intrinsicsOf(i));
      const std::string bytes = isResampled ? "" : readPhotoFile(job_.run.report().photos[photos_[i]]);
      const bool isCopied = bytes.starts_with("\xFF\xD8") && photo.exif.orientation == 1;
      writeFile(folder / names[i], isCopied ? bytes : encodeJpeg(photo.pixels, 95));
      if (maskPath && !photo.mask.pixels.empty()) writePicture(maskPath(names[i]), photo.mask);
    };
    gpu::forEachTask(photos_.size(), write, job_.console.progressOf("photos"));
  }

  SparseModel model;
  std::vector<std::string> names;

 private:
  void addObservation(Observation seen, Track& track) const {
    const Intrinsics& before = original_.intrinsicsOf(seen.photo);
    seen.photo = std::ranges::lower_bound(photos_, seen.photo) - photos_.begin();
    const Intrinsics& lens = model.intrinsicsOf(seen.photo);
    if (lens != before) seen.pixel = lens.toPixel(before.toPlane(seen.pixel.as<double>())).as<float>();
    const Vec2d at = seen.pixel.as<double>() + Vec2d{0.5, 0.5};
    if (at.x >= 0 && at.y >= 0 && at.x <= lens.width && at.y <= lens.height) track.push_back(seen);
  }

  const ExportJob& job_;
  SparseModel original_;
  std::vector<uint32_t> photos_;
};

void exportColmap(const ExportJob& job, CameraSet& set) {
  Path folder = job.output;
  if (job.request.undistort) {
    set.usePlainNames();
    set.writePhotos(folder / "images", [&](const std::string& name) { return folder / "masks" / (name + ".png"); });
    folder /= "sparse/0";
  }
  if (job.format == "colmap-binary") return writeBinaryColmapModel(folder, set.model, set.names);
  writeColmapModel(folder, set.model, set.names);
  if (std::ranges::any_of(set.names, [](const std::string& name) { return name.find(' ') != std::string::npos; }))
    job.console.line(
        "warning: COLMAP cuts the names in a text model at their first space. Use --format colmap-binary.");
}

// A file takes its companions along, named after it; a folder holds them under the usual names.
struct Companions {
  Path file;
  std::string prefix;

  Companions(const ExportJob& job, const char* usualName) : file(job.isFolder ? job.output / usualName : job.output) {
    if (!job.isFolder) prefix = companionStemOf(file) + '-';
  }

  // Returns their paths, relative to the file.
  [[nodiscard]] std::vector<std::string> writePhotos(CameraSet& set) const {
    set.usePlainNames();
    set.writePhotos(file.parent_path() / (prefix + "images"));
    std::vector<std::string> paths = set.names;
    for (std::string& path : paths) path.insert(0, prefix + "images/");
    return paths;
  }
};

void exportNerfstudio(const ExportJob& job, CameraSet& set) {
  const Companions place(job, "transforms.json");
  std::vector<Point> points;
  for (const auto& [position, track, colour] : set.model.points)
    points.push_back({position.as<float>(), {}, 0, 0, {colour.r, colour.g, colour.b, 255}});
  writePly(place.file.parent_path() / (place.prefix + "points.ply"), upload(Device::Cpu, points));
  writeNerfstudioFile(place.file, set.model, place.writePhotos(set), place.prefix + "points.ply");
}

void exportBundler(const ExportJob& job, CameraSet& set) {
  const Companions place(job, "bundle.out");
  std::string list;
  for (const std::string& path : place.writePhotos(set)) list += path + '\n';
  writeFile(job.isFolder ? job.output / "list.txt" : Path(job.output.string() + ".list.txt"), list);
  writeBundlerFile(place.file, set.model);
}

void exportPmvs(const ExportJob& job, CameraSet& set) {
  std::string list;
  for (size_t i = 0; i < set.names.size(); ++i) {
    list += fmt::format("{:08} {}\n", i, printable(std::exchange(set.names[i], fmt::format("{:08}.jpg", i))));
    writePmvsCamera(job.output / fmt::format("txt/{:08}.txt", i), set.model.camera(i));
  }
  writeFile(job.output / "names.txt", list);
  set.writePhotos(job.output / "visualize",
                  [&](const std::string& name) { return (job.output / "masks" / name).replace_extension(".pgm"); });
  writeBundlerFile(job.output / "bundle.rd.out", set.model);
  PhotoLists tracks;
  for (const SparsePoint& point : set.model.points) {
    tracks.emplace_back();
    for (const Observation& seen : point.track) tracks.back().push_back(seen.photo);
  }
  writeVisData(job.output / "vis.dat", bestNeighbours(overlapsOf(tracks, set.names.size())));
  PmvsOptions options{.useVisData = true};
  options.photos.targets.resize(set.names.size());
  std::iota(options.photos.targets.begin(), options.photos.targets.end(), 0);
  writePmvsOptions(job.output / "option-all", options);
  std::filesystem::create_directories(job.output / "models");
}

}  // namespace

SparseModel camerasOf(const RunFolder& run) {
  return readWholeColmapModel(run.product("sparse/images.txt").parent_path(), run.report().photos.size());
}

std::string exportCameras(ExportJob& job) {
  const bool isColmap = job.format.starts_with("colmap");
  if (!isColmap || job.request.undistort) job.useLocalOrigin();
  LensTest fits = [](const Intrinsics& lens) { return fitsBundler(lens) && !lens.isDistorted(); };
  if (isColmap) fits = [](const Intrinsics&) { return true; };
  if (job.format == "nerfstudio") fits = fitsNerfstudio;
  if (job.format == "bundler") fits = fitsBundler;
  CameraSet set(job, fits);
  (isColmap                     ? exportColmap
   : job.format == "nerfstudio" ? exportNerfstudio
   : job.format == "bundler"    ? exportBundler
                                : exportPmvs)(job, set);
  return fmt::format("{} cameras", set.names.size());
}

std::string exportDepth(ExportJob& job) {
  const auto views = job.run.stored<std::vector<ViewPlan>>("depth");
  const Source<SightMap> sights = job.run.parts<SightMap>("fuse", "sight");
  SparseModel model;
  std::vector<std::string> names;
  std::set<std::string> taken;
  for (size_t i = 0; i < views.size(); ++i) {
    model.shots.push_back({static_cast<uint32_t>(i), views[i].camera.pose});
    model.lenses.push_back({views[i].camera.intrinsics, Lens::Source::Given});
    names.push_back(plainName(job.run.report().photos.at(views[i].photo).name, ".pfm", taken));
    Picture picture{{}, Picture::Depth::Float};
    Buffer<float>& depths = picture.channels.emplace_back(sights(i)->depth.copyTo(Device::Cpu)).pixels;
    for (float& depth : std::span(depths.data(), depths.size()))
      depth = static_cast<float>(greater(depth, 0.0F) * job.scale);
    writePicture(job.output / names.back(), picture);
  }
  transform(model, {job.scale, Mat3d::identity(), job.run.frame().origin * job.scale});
  writeColmapModel(job.output / "sparse", model, names);
  return fmt::format("{} depth maps", views.size());
}

}  // namespace resurface
