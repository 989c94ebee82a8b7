// Photos of the built-in scene without their cameras, and all that a user can say about them.
#pragma once

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "datasets/photos/mask_file.h"
#include "datasets/photos/photo_file.h"
#include "datasets/render/scene.h"
#include "geometry/camera/rotation.h"
#include "pipeline/project/edits.h"
#include "pipeline/report/run_folder.h"
#include "resurface/run.h"
#include "tests/exif_writer.h"
#include "tests/support.h"

namespace resurface {

class ProjectFolder : public testing::Test {
 protected:
  static constexpr std::array<Vec3d, 3> kPlaces{{{-0.8, -0.6, 0}, {0.8, -0.6, 0}, {0, 0.8, 0}}};
  static constexpr double kTrueScale = 10;  // of GPS and of the control points, in metres to a unit of the scene

  ProjectFolder() {
    for (size_t photo = 0; photo < 5; ++photo) shoot(photo);
  }

  static std::string nameOf(size_t photo) { return fmt::format("{}.jpg", photo); }

  void shoot(size_t photo, bool hasGps = false, int quality = 95) const {
    const Vec3d at = cameras_[photo].pose.centre * kTrueScale;
    ExifWriter tags;
    tags.text(EXIF_IFD_EXIF, EXIF_TAG_DATE_TIME_ORIGINAL, fmt::format("2026:05:01 12:00:{:02}", photo));
    if (hasGps) tags.position(45 + at.y / 111132, 7 - at.x / 78847, 200 + at.z);
    writeFile(photos_ / nameOf(photo), tags.insertInto(encodeJpeg(scene::render(cameras_[photo]), quality)));
  }

  // Returns what it said.
  std::string runWith(std::vector<std::string> flags = {}, int status = 0) const {
    flags.insert(flags.begin(), {"run", photos_, "-o", out_, "--set", "features.count=500", "--set",
                                 "depth.max_size=80", "--set", "texture.max_size=80"});
    const CommandResult result = runProgram(flags);
    EXPECT_EQ(result.status, status) << result.output;
    return result.output;
  }

  [[nodiscard]] nlohmann::json report() const { return nlohmann::json::parse(readFile(out_ / "report.json")); }

  [[nodiscard]] bool wasReused(std::string_view stage) const {
    const nlohmann::json stages = report()["stages"];
    return std::ranges::any_of(stages,
                               [&](const nlohmann::json& each) { return each["name"] == stage && each["cached"]; });
  }

  // From the scene's own frame to the result's, times the scale of exports.
  [[nodiscard]] Similarity fromScene() const {
    const RunFolder run(out_);
    const NamedPoses poses = namedPosesOf(run.cameras(), run.photoNames());
    SparseModel truth;
    std::vector<std::string> names;
    for (size_t photo = 0; photo < cameras_.size(); ++photo) {
      truth.shots.push_back({0, cameras_[photo].pose});
      names.push_back(nameOf(photo));
    }
    truth.lenses.push_back({cameras_[0].intrinsics});
    return Similarity{run.scale().factor} * fitToNamedPoses(truth, names, poses).value();
  }

  void edit(const nlohmann::json& patch) const { patchEdits(out_, patch); }

  void markPlaces() const {
    for (size_t i = 0; i < kPlaces.size(); ++i) {
      for (const size_t photo : {0, 2, 3}) {
        const Vec2d pixel = cameras_[photo].project(kPlaces[i]).value();
        edit({{"marks", {{std::string(1, "ABC"[i]), {{nameOf(photo), {pixel.x, pixel.y}}}}}}});
      }
    }
  }

  void addBar(double scale) const {
    markPlaces();
    edit({{"bars", {{"first", {{"ends", {"A", "B"}}, {"metres", 1.6 * scale}}}}}});
  }

  // A table in a frame of its own, which is turned and far from the scene's.
  [[nodiscard]] Path controlFile() const {
    markPlaces();
    std::string text = "local\n";
    for (size_t i = 0; i < kPlaces.size(); ++i) {
      const Vec3d at = turnedBy(40) * kPlaces[i] * kTrueScale + Vec3d{300, 200, 50};
      text += fmt::format("{} {} {} {}\n", "ABC"[i], at.x, at.y, at.z);
    }
    writeFile(scratch_ / "points.txt", text);
    return scratch_ / "points.txt";
  }

  static Mat3d turnedBy(double degrees) {
    const auto [sine, cosine] = sineCosine(radians(degrees));
    return {{cosine, -sine, 0}, {sine, cosine, 0}, {0, 0, 1}};
  }

  // As the viewer saves it.
  void place(double degrees, std::optional<std::array<double, 6>> crop = std::nullopt) const {
    const RunFolder run(out_);
    const bool levels = run.worldFrame().coordinateSystem == WorldFrame::CoordinateSystem::Local;
    SparseModel model = run.cameras();
    transform(model, {1, turnedBy(levels ? degrees : 0)});
    nlohmann::json placement{{"poses", posesToJson(namedPosesOf(model, run.photoNames()))}, {"levels", levels}};
    if (crop) placement["crop"] = *crop;
    edit({{"placement", placement}});
  }

  void saveMask(size_t photo, int hiddenColumns) const {
    Image<uint8_t> mask(Device::Cpu, 200, 150);
    for (size_t i = 0; i < mask.pixels.size(); ++i)
      mask.pixels.data()[i] = std::cmp_less(i % 200, hiddenColumns) ? 0 : 255;
    writeFile(savedMaskPath(out_, nameOf(photo)), encodePng(mask));
  }

  [[nodiscard]] std::string exportSays() const {
    return runProgram({"export", out_, scratch_ / "cameras", "--format", "colmap"}).output;
  }

  Scratch scratch_;
  Path photos_ = scratch_ / "photos";
  Path out_ = scratch_ / "out";
  std::vector<Camera> cameras_ = scene::orbit(6, 200);
};

}  // namespace resurface
