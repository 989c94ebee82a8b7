#include "datasets/cameras/camera_writers.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace resurface {
namespace {

// Bundler's and nerfstudio's cameras have y up, and look along -z.
Mat3d asOpenGl(const Mat3d& rotation) { return {rotation.x, -rotation.y, -rotation.z}; }

std::string lineOf(const Vec3d& v) { return fmt::format("{} {} {}\n", v.x, v.y, v.z); }

}  // namespace

bool fitsBundler(const Intrinsics& lens) {
  Intrinsics representable = Intrinsics::centred(lens.width, lens.height, lens.fx);
  representable.distortion = {lens.distortion.k1, lens.distortion.k2};
  return lens == representable;
}

void writeBundlerFile(const Path& path, const SparseModel& model) {
  std::string text = fmt::format("# Bundle file v0.3\n{} {}\n", model.shots.size(), model.points.size());
  for (size_t photo = 0; photo < model.shots.size(); ++photo) {
    const auto [lens, pose] = model.camera(photo);
    const Mat3d rotation = asOpenGl(pose.rotation);
    for (const Vec3d& row : {Vec3d{lens.fx, lens.distortion.k1, lens.distortion.k2}, rotation.x, rotation.y, rotation.z,
                             -(rotation * pose.centre)})
      text += lineOf(row);
  }
  std::vector<int> keys(model.shots.size());
  for (const auto& [position, track, colour, id] : model.points) {
    text += fmt::format("{}{} {} {}\n{}", lineOf(position), colour.r, colour.g, colour.b, track.size());
    for (const Observation& seen : track) {
      const Intrinsics& lens = model.intrinsicsOf(seen.photo);
      text += fmt::format(" {} {} {:.4f} {:.4f}", seen.photo, keys[seen.photo]++, seen.pixel.x - lens.cx,
                          lens.cy - seen.pixel.y);
    }
    text += '\n';
  }
  writeFile(path, text);
}

bool fitsNerfstudioPerspective(const Intrinsics& lens) {
  const Distortion& all = lens.distortion;
  return all == Distortion{all.k1, all.k2, all.p1, all.p2};
}

bool fitsNerfstudioFisheye(const Intrinsics& lens) { return lens.distortion.fisheye; }

void writeNerfstudioFile(const Path& path, const SparseModel& model, std::span<const std::string> photoFiles,
                         const std::string& pointsFile, std::span<const std::string> maskFiles,
                         std::span<const std::string> depthFiles) {
  using Json = nlohmann::ordered_json;
  const auto fieldsOf = [](const Intrinsics& lens) {
    const Distortion& distortion = lens.distortion;
    return Json{{"camera_model", distortion.fisheye ? "OPENCV_FISHEYE" : "OPENCV"},
                {"w", lens.width},
                {"h", lens.height},
                {"fl_x", lens.fx},
                {"fl_y", lens.fy},
                {"cx", lens.cx + 0.5},
                {"cy", lens.cy + 0.5},
                {"k1", distortion.k1},
                {"k2", distortion.k2},
                {distortion.fisheye ? "k3" : "p1", distortion.fisheye ? distortion.k3 : distortion.p1},
                {distortion.fisheye ? "k4" : "p2", distortion.fisheye ? distortion.k4 : distortion.p2}};
  };
  // nerfstudio lets values at the top override those of the frames.
  const bool isShared =
      std::ranges::all_of(model.shots, [&](const Shot& shot) { return shot.lens == model.shots[0].lens; });
  Json json = fieldsOf(model.intrinsicsOf(0));
  if (!isShared) json = Json{{"camera_model", json["camera_model"]}};
  json["ply_file_path"] = pointsFile;
  for (size_t photo = 0; photo < model.shots.size(); ++photo) {
    const auto [lens, pose] = model.camera(photo);
    const Mat3d toWorld = asOpenGl(pose.rotation).transposed();
    const auto row = [](const Vec3d& start, double end) { return Json::array({start.x, start.y, start.z, end}); };
    Json frame{
        {"file_path", photoFiles[photo]},
        {"transform_matrix",
         {row(toWorld.x, pose.centre.x), row(toWorld.y, pose.centre.y), row(toWorld.z, pose.centre.z), row({}, 1)}}};
    if (!maskFiles.empty()) frame["mask_path"] = maskFiles[photo];
    if (!depthFiles.empty()) frame["depth_file_path"] = depthFiles[photo];
    if (!isShared) frame.update(fieldsOf(lens));
    json["frames"].push_back(frame);
  }
  writeFile(path, json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

}  // namespace resurface
