#include "datasets/cameras/colmap_writer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iterator>
#include <set>

#include "datasets/cameras/colmap_cameras.h"
#include "geometry/camera/rotation.h"

namespace resurface {
namespace {

std::string cameraLine(uint32_t id, const Intrinsics& lens) {
  const ColmapCameraModel& model = colmapModelFor(lens);
  return fmt::format("{} {} {} {} {}\n", id, model.name, lens.width, lens.height,
                     fmt::join(model.parametersOf(lens), " "));
}

}  // namespace

void writeColmapModel(const Path& folder, const SparseModel& model, std::span<const std::string> names) {
  std::string points = "# POINT3D_ID X Y Z R G B ERROR, then IMAGE_ID POINT2D_IDX for each observation\n";
  std::vector<std::string> observations(model.shots.size());
  std::vector<int> observationCounts(model.shots.size());
  for (size_t i = 0; i < model.points.size(); ++i) {
    const auto& [position, track, colour, id] = model.points[i];
    fmt::format_to(std::back_inserter(points), "{} {} {} {} {} {} {} {:.4f}", i + 1, position.x, position.y, position.z,
                   colour.r, colour.g, colour.b, model.meanReprojectionError(model.points[i]));
    for (const Observation& seen : track) {
      fmt::format_to(std::back_inserter(points), " {} {}", seen.photo + 1, observationCounts[seen.photo]++);
      std::string& line = observations[seen.photo];
      fmt::format_to(std::back_inserter(line), "{}{} {} {}", line.empty() ? "" : " ", seen.pixel.x + 0.5F,
                     seen.pixel.y + 0.5F, i + 1);
    }
    points += '\n';
  }

  std::string images = "# IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME, then a line of X Y POINT3D_ID\n";
  std::set<uint32_t> lensesInUse;
  for (const uint32_t photo : model.registeredPhotos()) {
    const Pose pose = model.camera(photo).pose;
    const auto [w, v] = toQuaternion(pose.rotation);
    const Vec3d t = pose.translation();
    images += fmt::format("{} {} {} {} {} {} {} {} {} {}\n{}\n", photo + 1, w, v.x, v.y, v.z, t.x, t.y, t.z,
                          model.shots[photo].lens + 1, printable(names[photo]), observations[photo]);
    lensesInUse.insert(model.shots[photo].lens);
  }

  std::string cameras = "# CAMERA_ID MODEL WIDTH HEIGHT PARAMS\n";
  for (const uint32_t lens : lensesInUse) cameras += cameraLine(lens + 1, model.lenses[lens].intrinsics);
  writeFile(folder / "cameras.txt", cameras);
  writeFile(folder / "images.txt", images);
  writeFile(folder / "points3D.txt", points);
}

void writeBinaryColmapModel(const Path& folder, const SparseModel& model, std::span<const std::string> names) {
  std::string points;
  appendPacked(points, uint64_t{model.points.size()});
  std::vector<std::string> observations(model.shots.size());
  std::vector<uint32_t> observationCounts(model.shots.size());
  for (uint64_t id = 1; id <= model.points.size(); ++id) {
    const SparsePoint& point = model.points[id - 1];
    appendPacked(points, id, point.position, point.colour, model.meanReprojectionError(point),
                 uint64_t{point.track.size()});
    for (const Observation& seen : point.track) {
      appendPacked(points, seen.photo + 1, observationCounts[seen.photo]++);
      appendPacked(observations[seen.photo], seen.pixel.as<double>() + Vec2d{0.5, 0.5}, id);
    }
  }

  std::string images;
  appendPacked(images, uint64_t{model.registeredPhotos().size()});
  std::set<uint32_t> lensesInUse;
  for (const uint32_t photo : model.registeredPhotos()) {
    const Pose pose = model.camera(photo).pose;
    appendPacked(images, photo + 1, toQuaternion(pose.rotation), pose.translation(), model.shots[photo].lens + 1);
    images += names[photo] + '\0';
    appendPacked(images, uint64_t{observationCounts[photo]});
    images += observations[photo];
    lensesInUse.insert(model.shots[photo].lens);
  }

  std::string cameras;
  appendPacked(cameras, uint64_t{lensesInUse.size()});
  for (const uint32_t index : lensesInUse) {
    const Intrinsics& lens = model.lenses[index].intrinsics;
    appendPacked(cameras, index + 1, colmapModelFor(lens).id, int64_t{lens.width}, int64_t{lens.height});
    for (const double parameter : colmapModelFor(lens).parametersOf(lens)) appendPacked(cameras, parameter);
  }
  writeFile(folder / "cameras.bin", cameras);
  writeFile(folder / "images.bin", images);
  writeFile(folder / "points3D.bin", points);
}

}  // namespace resurface
