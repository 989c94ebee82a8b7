// Runs the commands of each page in docs/guides/ on a small rendered set.
#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "datasets/crs/reprojection.h"
#include "datasets/photos/photo_file.h"
#include "datasets/render/scene.h"
#include "datasets/render/site.h"
#include "resurface/reconstruction.h"
#include "tests/exif_writer.h"
#include "tests/phone_room.h"
#include "tests/support.h"
#include "tests/turntable.h"

namespace resurface {
namespace {

class Manual : public testing::Test {
 protected:
  Manual() { std::filesystem::create_directory(scratch_ / "photos"); }

  CommandResult shell(const std::string& script) {
    return runCommand(
        {"bash", "-exc", "cd \"$0\"; PATH=$1:$PATH\n" + script, scratch_ / ".", programPath().parent_path()});
  }

  // Runs the page's `sh` blocks in order, as one script.
  void follow(const std::string& page) {
    std::istringstream text(readFile(Path(RESURFACE_SOURCE_DIR) / "docs/guides" / page));
    std::string script;
    bool isInBlock = false;
    for (std::string line; std::getline(text, line);) {
      if (line.starts_with("```")) {
        isInBlock = line == "```sh";
      } else if (isInBlock) {
        script += line + '\n';
      }
    }
    const CommandResult result = shell(script);
    ASSERT_EQ(result.status, 0) << result.output;
  }

  void expectGoodRun(size_t minCameras) {
    const Reconstruction run(scratch_ / "out");
    EXPECT_THAT(run.doubts(), testing::IsEmpty());
    EXPECT_GE(run.cameras().size(), minCameras);
  }

  void expectFiles(const std::vector<std::string>& names) {
    for (const std::string& name : names) EXPECT_GT(readFile(scratch_ / name).size(), 100U) << name;
  }

  Path photo(size_t number) { return scratch_ / fmt::format("photos/{:02}.jpg", number); }
  nlohmann::json report() { return nlohmann::json::parse(readFile(scratch_ / "out/report.json")); }

  Scratch scratch_;
};

TEST_F(Manual, AnObject) {
  for (int i = 0; i < 12; ++i) writePhoto(photo(i), turntable::render(turntable::cameraAt(24.0 * i, 320), 0));
  ASSERT_NO_FATAL_FAILURE(follow("object.md"));
  expectGoodRun(12);
  expectFiles({"sheet.pdf", "web.glb", "phone.usdz", "print.3mf", "final.glb"});
  EXPECT_THAT(readFile(scratch_ / "out/options.toml"), HasSubstr("cleaned.obj"));
  const double trueTop = turntable::kBalls[2].centre.z + turntable::kBalls[2].radius;
  const double top = std::ranges::max(Reconstruction(scratch_ / "out").mesh().vertices, {}, &Vec3d::z).z;
  EXPECT_NEAR(top, trueTop * 0.025 / turntable::kMarkerSide, 0.003);  // the page takes the markers to be the sheet's
}

TEST_F(Manual, ABuilding) {
  const std::vector<Image<Rgb>> photos = renderAll(scene::orbit(5, 240));
  for (size_t i = 0; i < photos.size(); ++i) writePhoto(photo(i), photos[i]);
  ASSERT_NO_FATAL_FAILURE(follow("building.md"));
  expectGoodRun(5);
  expectFiles({"house.obj", "house.las", "facade.tif"});
  const auto note = nlohmann::json::parse(readFile(scratch_ / "facade.tif.json"));
  EXPECT_NEAR(note["rotation"][1][2].get<double>(), 1, 0.01) << "up is at the top";
}

TEST_F(Manual, APhoneCapture) {
  phone_room::writeCapture(scratch_ / "scan", phone_room::walk(10, 5, 200));
  ASSERT_NO_FATAL_FAILURE(follow("phone.md"));
  expectGoodRun(5);
  expectFiles({"room.glb", "plan.dxf"});
  EXPECT_EQ(report()["frame"]["units_from"], "device_poses");
}

TEST_F(Manual, ARig) {
  std::vector<Camera> cameras = scene::orbit(5, 240);
  const double travelled = norm(cameras[4].pose.centre - cameras[0].pose.centre);
  for (size_t i = 0; i < cameras.size(); ++i) {
    writePhoto(scratch_ / fmt::format("photos/left/{}.png", i), scene::render(cameras[i]));
    cameras[i].pose.centre += cameras[i].pose.rotation.transposed() * Vec3d{0.18, -0.24, 0};
    writePhoto(scratch_ / fmt::format("photos/right/{}.png", i), scene::render(cameras[i]));
  }
  ASSERT_NO_FATAL_FAILURE(follow("rig.md"));
  expectGoodRun(10);
  EXPECT_EQ(report()["frame"]["units_from"], "baseline");
  const std::vector<PhotoCamera> found = Reconstruction(scratch_ / "out").cameras();
  const auto distance = [&](size_t a, size_t b) {
    return norm(found[a].camera.pose.centre - found[b].camera.pose.centre);
  };
  EXPECT_NEAR(distance(2, 7), 0.3, 1e-6);
  EXPECT_NEAR(distance(0, 4) / travelled, 1, 0.01);
  EXPECT_THAT(shell("resurface run photos -o out --until sparse").output, HasSubstr("Keeping --baseline 0.3"));
  EXPECT_THAT(shell("resurface run photos -o out --baseline left top 1m").output,
              HasSubstr("no photo lies in the folder \"top\""));
}

TEST_F(Manual, ADroneSurvey) {
  const auto inSystem = [](const Vec3d& place, const std::string& system) {
    std::array point{place * 10};
    Reprojection({45, -7, 200}, CoordinateSystem::named(system)).apply(point);
    return point[0];
  };
  const std::vector<Camera> cameras = site::flight(9, 240);
  std::string control = "EPSG:32629\n";
  std::string positions = "Photo,Latitude,Longitude,Height,Accuracy\n";
  for (size_t i = 0; i < cameras.size(); ++i) {
    const Vec3d fix = inSystem(cameras[i].pose.centre, "EPSG:4326");
    writeFile(photo(i), ExifWriter()
                            .position(fix.y, -fix.x, fix.z)
                            .whole(EXIF_IFD_EXIF, EXIF_TAG_FOCAL_LENGTH_IN_35MM_FILM, 38)
                            .insertInto(encodeJpeg(site::render(cameras[i]), 95)));
    positions += fmt::format("{:02}.jpg,{},{},{},0.05\n", i, fix.y, fix.x, fix.z);
    int number = 0;
    for (const Vec2d at : {Vec2d{0, 0}, {6, 0}, {3, 2}, {6, 4.5}, {0, 4.5}}) {
      const Vec3d place{at.x, at.y, site::heightAt(at)};
      ++number;
      if (!cameras[i].sees(place)) continue;
      const Vec3d stated = inSystem(place, "EPSG:32629");
      const Vec2d pixel = cameras[i].project(place).value();
      control +=
          fmt::format("{} {} {} {} {} {:02}.jpg gcp{:02}\n", stated.x, stated.y, stated.z, pixel.x, pixel.y, i, number);
    }
  }
  writeFile(scratch_ / "gcp_list.txt", control);
  writeFile(scratch_ / "ppk.csv", positions);
  nlohmann::json ring;
  for (const Vec3d corner : {Vec3d{2, 1, 0}, {4, 1, 0}, {4, 3, 0}, {2, 3, 0}, {2, 1, 0}})
    ring.push_back({inSystem(corner, "EPSG:4326").x, inSystem(corner, "EPSG:4326").y});
  writeFile(scratch_ / "heaps.geojson",
            nlohmann::json{{"type", "Polygon"}, {"coordinates", nlohmann::json::array({ring})}}.dump());
  ASSERT_NO_FATAL_FAILURE(follow("drone.md"));
  EXPECT_NEAR(nlohmann::json::parse(readFile(scratch_ / "volumes.json"))[0]["area"].get<double>(), 400, 1);
  expectGoodRun(9);
  expectFiles({"ortho.tif", "dsm.tif", "dtm.tif", "points.las", "contours.gpkg", "tiles/tileset.json"});
  EXPECT_THAT(shell("gdalinfo ortho.tif").output, HasSubstr("UTM zone 29N"));
  EXPECT_THAT(readFile(scratch_ / "out/options.toml"), AllOf(HasSubstr("gcp03"), HasSubstr("ppk.csv")));
  EXPECT_EQ(report()["frame"]["units_from"], "control_points");
}

TEST_F(Manual, AVideoForSplatting) {
  const std::vector<Image<Rgb>> frames = renderAll(scene::orbit(6, 240));
  for (size_t i = 0; i < frames.size(); ++i) writePhoto(photo(i), frames[i]);
  ASSERT_EQ(shell("ffmpeg -i photos/%02d.jpg -crf 10 -pix_fmt yuv420p clip.mp4").status, 0);
  ASSERT_NO_FATAL_FAILURE(follow("splatting.md"));
  expectGoodRun(5);
  expectFiles({"splat/sparse/0/images.bin", "splat/sparse/0/points3D.bin", "nerf/transforms.json",
               "splat-depth/sparse/0/depth_params.json"});
  EXPECT_THAT(shell("ls splat/images splat-depth/depths").output, AllOf(HasSubstr(".jpg"), HasSubstr(".png")));
}

TEST_F(Manual, ACmvsSet) {
  ASSERT_NO_FATAL_FAILURE(follow("cmvs.md"));
  expectGoodRun(6);
  expectFiles({"out/model.glb", "pmvs/models/option-0000.ply", "pmvs/models/option-0001.ply"});
}

}  // namespace
}  // namespace resurface
