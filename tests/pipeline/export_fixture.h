// A finished run of the built-in scene, and the programs that read its exports back.
#pragma once

#include <fmt/core.h>

#include <opencv2/imgcodecs.hpp>
#include <set>
#include <sstream>

#include "datasets/cameras/camera_lists.h"
#include "datasets/cameras/colmap_reader.h"
#include "datasets/cameras/colmap_writer.h"
#include "datasets/clouds/point_table.h"
#include "datasets/io/companion_name.h"
#include "datasets/photos/photo_file.h"
#include "datasets/photos/picture_file.h"
#include "datasets/pmvs/pmvs_set.h"
#include "densify/texture/raster.h"
#include "geometry/camera/rotation.h"
#include "geometry/statistics.h"
#include "pipeline/export/export.h"
#include "pipeline/report/run_folder.h"
#include "tests/exif_writer.h"
#include "tests/pipeline/run_fixture.h"

namespace resurface {

inline std::string outputOf(const std::vector<std::string>& command) {
  const CommandResult result = runCommand(command);
  EXPECT_EQ(result.status, 0) << result.output;
  return result.output;
}

inline Vec3d rowOf(const PointTable& table, size_t row, const std::array<const char*, 3>& names = {"x", "y", "z"}) {
  return {table.find(names[0])->values.at(row), table.find(names[1])->values.at(row),
          table.find(names[2])->values.at(row)};
}

class Export : public Run {
 protected:
  Path exported(const std::string& name, ExportRequest request = {}) {
    request.folder = request_.data.output;
    request.output = scratch_ / name;
    Console silent(nullptr);
    exportRun(request, silent);
    return request.output;
  }

  static ExportRequest as(std::string format, std::string what = "") {
    return {{}, {}, std::move(format), std::move(what)};
  }

  PointTable throughAssimp(const Path& file) {
    outputOf({"assimp", "export", file, scratch_ / "assimp.ply", "-fply", "-ptv"});
    return readPointTable(scratch_ / "assimp.ply");
  }

  static double shareOnScene(const PointTable& table,
                             const std::function<Vec3d(const Vec3d&)>& toScene = std::identity()) {
    double near = 0;
    for (size_t i = 0; i < table.rowCount(); ++i)
      near += magnitude(scene::distanceToSurface(toScene(rowOf(table, i)))) < 0.015 ? 1 : 0;
    return near / static_cast<double>(table.rowCount());
  }

  // A COLMAP model of distorted photos, with the principal point off centre.
  void giveDistortedCameras(const Distortion& distortion) {
    SparseModel model;
    std::vector<std::string> names;
    for (Camera& camera : cameras_) {
      camera.intrinsics = {300, 225, 330, 334, 155, 108, distortion};
      model.lenses = {{camera.intrinsics}};
      model.shots.push_back({0, camera.pose});
      writePhoto(scratch_ / "bent/images" / names.emplace_back(fmt::format("côté/{}.png", names.size())),
                 scene::render(camera));
    }
    writeColmapModel(scratch_ / "bent/sparse", model, names);
    request_.data.input = scratch_ / "bent";
    request_.until = "sparse";
    go();
  }

  // The scene, 20 times its size, at 45 degrees north and 9 west.
  void giveGps(double altitude) {
    request_.data.input = scratch_ / "gps";
    for (size_t i = 0; i < cameras_.size(); ++i) {
      const Vec3d place = cameras_[i].pose.centre * 20;
      writeFile(request_.data.input / fmt::format("{}.jpg", i),
                ExifWriter()
                    .position(45 + place.y / 111132, 9 - place.x / 78847, altitude + place.z)
                    .insertInto(encodeJpeg(scene::render(cameras_[i]), 95)));
    }
  }

  // The set's photos must be what its cameras would see of the scene.
  void expectPhotosFit(const Path& set) {
    const Dataset dataset = openDataset({set, {}});
    ASSERT_EQ(dataset.photos.size(), cameras_.size());
    const DecodedPhotos decoded(dataset);
    StageNotes notes;
    const SparseModel model = ingest(decoded, {}, notes, {}).start;
    EXPECT_LT(norm(model.camera(1).pose.centre - cameras_[1].pose.centre), 1e-9);
    EXPECT_LT(angleBetween(model.camera(1).pose.rotation, cameras_[1].pose.rotation), 1e-7);
    const auto differenceIfMoved = [&](const Vec2d& shift) {
      Camera camera = model.camera(1);
      camera.intrinsics.cx += shift.x;
      camera.intrinsics.cy += shift.y;
      const Image<Rgb> render = scene::render(camera);
      double sum = 0;
      for (size_t i = 0; i < render.pixels.size(); ++i)
        sum += norm(toVector(render.pixels.data()[i]) - toVector(decoded.cache()[1]->pixels.pixels.data()[i]));
      return sum / static_cast<double>(render.pixels.size());
    };
    const double difference = differenceIfMoved({0, 0});
    EXPECT_LT(difference, 10);
    for (const Vec2d& shift : {Vec2d{0.3, 0}, {-0.3, 0}, {0, 0.3}, {0, -0.3}})
      EXPECT_GT(differenceIfMoved(shift), difference);
  }
};

}  // namespace resurface
