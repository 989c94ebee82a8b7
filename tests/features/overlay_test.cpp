#include "features/photos/overlay.h"

#include <fmt/core.h>

#include "datasets/photos/picture_file.h"
#include "datasets/render/scene.h"
#include "densify/texture/raster.h"
#include "features/photos/still_background.h"
#include "geometry/camera/rotation.h"
#include "tests/support.h"
#include "tests/turntable.h"

namespace resurface {
namespace {

PhotoMask maskOf(const std::vector<Image<Rgb>>& photos) {
  std::vector<Image<Rgb>> thumbnails(photos.size());
  std::ranges::transform(photos, thumbnails.begin(), overlayThumbnailOf);
  return findOverlay(thumbnails, photos[0].width, photos[0].height).mask();
}

double shareMasked(const PhotoMask& mask) {
  return static_cast<double>(std::ranges::count(mask.pixels.download(), 0)) / static_cast<double>(mask.pixels.size());
}

// Every pixel that `burn` changes much must be masked, and little else.
void expectMasked(const std::function<void(size_t, Image<Rgb>&)>& burn, double maxShare) {
  const std::vector<Image<Rgb>> clean = renderAll(scene::orbit(8, 480));
  std::vector<Image<Rgb>> burnt;
  for (size_t i = 0; i < clean.size(); ++i) burn(i, burnt.emplace_back(clean[i].copyTo(Device::Cpu)));
  const PhotoMask mask = maskOf(burnt);
  int changed = 0;
  int missed = 0;
  for (size_t photo = 0; photo < clean.size(); ++photo) {
    for (size_t i = 0; i < mask.pixels.size(); ++i) {
      if (norm(toVector(clean[photo].pixels.data()[i]) - toVector(burnt[photo].pixels.data()[i])) < 20) continue;
      ++changed;
      missed += mask.pixels.data()[i] != 0 ? 1 : 0;
    }
  }
  EXPECT_GT(changed, 1000);
  EXPECT_EQ(missed, 0);
  EXPECT_LT(shareMasked(mask), maxShare);
}

TEST(Overlay, AClockIsMaskedWithTheDigitsThatChange) {
  expectMasked(
      [](size_t i, Image<Rgb>& photo) {
        drawLabel(photo, {350, 330}, fmt::format("2026-03-04 12:41:{:02}", 7 * i), {255, 160, 0});
      },
      0.05);
}

TEST(Overlay, ATransparentWatermarkIsMasked) {
  expectMasked(
      [](size_t /*i*/, Image<Rgb>& photo) {
        Image<Rgb> marked = photo.copyTo(Device::Cpu);
        for (const float shift : {0.0F, 1.0F})
          drawLabel(marked, {240 + shift, 200 + shift}, "SAMPLE COPY", {255, 255, 255});
        for (size_t i = 0; i < photo.pixels.size(); ++i)
          photo.pixels.data()[i] =
              bitCast<Rgb>(((toVector(photo.pixels.data()[i]) + toVector(marked.pixels.data()[i])) / 2).as<uint8_t>());
      },
      0.04);
}

TEST(Overlay, CurvedMarginsAreMaskedWithWhatIsWrittenInThem) {
  expectMasked(
      [](size_t i, Image<Rgb>& photo) {
        for (int y = 0; y < photo.height; ++y) {
          for (int x = 0; x < photo.width; ++x) {
            if (y > 325 + square(x - 240) / 2500) photo.view()(x, y) = {};
          }
        }
        drawLabel(photo, {240, 347}, std::to_string(1237 * i), {255, 255, 255});
      },
      0.1);
}

TEST(Overlay, NothingIsFoundInPlainPhotosHoweverLittleTheCameraMoves) {
  const std::vector<Camera> wide = scene::orbit(6, 400);
  EXPECT_EQ(shareMasked(maskOf(renderAll(wide))), 0);
  for (const double step : {0.0, 0.2, 1.0, 3.0}) {
    std::vector<Camera> cameras;
    for (int i = 0; i < 6; ++i) {
      const Mat3d turn = fromRotationVector({0, 0, radians(step * i)});
      cameras.push_back({wide[0].intrinsics, {wide[0].pose.rotation * turn.transposed(), turn * wide[0].pose.centre}});
    }
    EXPECT_EQ(shareMasked(maskOf(renderAll(cameras))), 0) << step;
  }
}

TEST(StillBackground, HidesTheRoomBehindATurntableButNotTheObject) {
  std::vector<Image<Rgb>> photos(8);
  for (int i = 0; i < 8; ++i) photos[i] = turntable::render(turntable::cameraAt(45 * i, 400), 0);
  Overlay overlay = findMargins(photos, 400, 300);
  StillBackground::of(photos).value().addTo(overlay, photos[2]);
  const Camera camera = turntable::cameraAt(90, 400);
  std::array<double, 2> ofRoom{};  // kept and hidden
  for (int i = 0; i < 400 * 300; ++i) {
    const Vec2d pixel = Vec2<int>{i % 400, i / 400}.as<double>();
    const Vec3d ray = camera.unproject(pixel);
    if (turntable::hitOnObject(camera, 0, pixel + Vec2d{0, 2}) && turntable::hitOnObject(camera, 0, pixel)) {
      ASSERT_EQ(overlay.covered[i], 0) << pixel.x << ' ' << pixel.y;
    } else if (norm(camera.pose.centre - ray * (camera.pose.centre.z / ray.z)) > 0.19) {
      ++ofRoom.at(overlay.covered[i]);
    }
  }
  EXPECT_GT(ofRoom[1], 4 * ofRoom[0]);
  EXPECT_FALSE(StillBackground::of(renderAll(scene::orbit(8, 400))));
}

}  // namespace
}  // namespace resurface
