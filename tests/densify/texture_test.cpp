#include "densify/texture/texture.h"

#include "densify/texture/raster.h"
#include "densify/texture/simplify.h"
#include "geometry/camera/rotation.h"
#include "tests/support.h"

namespace resurface {
namespace {

Vec3f patternAt(const Vec3d& at) {
  return Vec3d{128 + 60 * std::sin(9 * at.x), 128 + 60 * std::sin(7 * at.y + at.x), 100 + 30 * at.z}.as<float>();
}

// A square of cells across z, which faces -z.
void addSheet(HostMesh& mesh, int cells, float half, const std::function<float(float, float)>& zAt) {
  const auto first = static_cast<uint32_t>(mesh.vertices.size());
  for (int i = 0; i < square(cells + 1); ++i) {
    const Vec2f at = Vec2<int>{2 * (i % (cells + 1)) - cells, 2 * (i / (cells + 1)) - cells}.as<float>() *
                     (half / static_cast<float>(cells));
    mesh.vertices.push_back({{at.x, at.y, zAt(at.x, at.y)}, {255, 0, 255, 255}});
    const uint32_t own = first + i;
    const uint32_t below = own + cells + 1;
    if (i % (cells + 1) < cells && i / (cells + 1) < cells)
      mesh.faces.insert(mesh.faces.end(), {{own, below, own + 1}, {own + 1, below, below + 1}});
  }
}

// A wall at z = 0 with a board in front of it, and distorted photos of them that are traced by formula.
class Texture : public testing::Test {
 protected:
  Texture() {
    addSheet(mesh_, 60, 1, [](float, float) { return 0; });
    addSheet(mesh_, 10, kBoard, [](float, float) { return -1; });
    for (const double x : {-1.2, -0.6, 0.0, 0.6, 1.2}) {
      Intrinsics lens = Intrinsics::centred(400, 400, 380);
      lens.distortion.k1 = -0.1;
      model_.shots.push_back({0, Pose{frameAlong({-x / 2, 0, 3}, {1, 0, 0}), {x, 0, -3}}});
      model_.lenses = {{lens}};
    }
    for (size_t i = 0; i < 5; ++i) photos_.push_back(photograph(model_.camera(i)));
  }

  static std::optional<Vec3d> hit(const Camera& camera, int x, int y) {
    const Vec3d ray = camera.ray({1.0 * x, 1.0 * y});
    for (const auto& [z, half] : {std::pair{-1.0, 1.0 * kBoard}, {0.0, 1.0}}) {
      const Vec3d at = camera.pose.centre + ray * ((z - camera.pose.centre.z) / ray.z);
      if (magnitude(at.x) < half && magnitude(at.y) < half) return at;
    }
    return std::nullopt;
  }

  static Image<Rgb> photograph(const Camera& camera) {
    Image<Rgb> photo(Device::Cpu, 400, 400);
    for (int i = 0; i < 400 * 400; ++i)
      photo.pixels.data()[i] = toColour(patternAt(hit(camera, i % 400, i / 400).value_or(Vec3d{})));
    return photo;
  }

  // Of a render from a new place: the share of its pixels that are off by more than `limit`.
  double shareWrong(const TextureOptions& options, float limit, std::span<const PhotoMask> masks = {}) {
    const Camera camera{Intrinsics::centred(300, 300, 400), {Mat3d::identity(), {0.3, 0.02, -3}}};
    const Image<Rgba> render =
        renderMesh(textureMesh(mesh_, model_, {photos_, masks}, options).parts, Pinhole::of(camera));
    double wrong = 0;
    double count = 0;
    for (int i = 0; i < 300 * 300; ++i) {
      const std::optional<Vec3d> at = hit(camera, i % 300, i / 300);
      count += at ? 1 : 0;
      wrong += at && norm(toVector(render.pixels.data()[i]) - patternAt(*at)) > limit ? 1 : 0;
    }
    return wrong / count;
  }

  void paintPasserBy(size_t photo) {
    for (int i = 0; i < 60 * 60; ++i) photos_[photo].view()(260 + i % 60, 110 + i / 60) = {255, 255, 255};
  }

  static constexpr float kBoard = 0.2F;
  HostMesh mesh_;
  SparseModel model_;
  std::vector<Image<Rgb>> photos_;
};

TEST_F(Texture, ShowsThePatternAndNoGhostOfTheBoard) { EXPECT_LT(shareWrong({}, 6), 0.01); }

TEST_F(Texture, KeepsItsPerspectiveOnFewLargeFaces) {
  EXPECT_LT(shareWrong({.faces = 1500, .maxSize = 200}, 12), 0.03);
}

TEST_F(Texture, LevelsExposuresToTheMedianPhotos) {
  for (size_t i = 0; i < 5; ++i) {
    for (Rgb& pixel : std::span(photos_[i].pixels.data(), photos_[i].pixels.size()))
      pixel = toColour(toVector(pixel) * std::array{1.2F, 0.53F, 1.15F, 0.6F, 1.0F}.at(i));
  }
  EXPECT_GT(shareWrong({.level = false}, 10), 0.1);
  EXPECT_LT(shareWrong({}, 10), 0.01);
}

TEST_F(Texture, LeavesOutAPasserByAndWhatIsMasked) {
  paintPasserBy(3);
  EXPECT_LT(shareWrong({}, 25), 0.01);
  // Two photos cannot outvote one another.
  for (const size_t photo : {0, 1, 4}) model_.shots[photo].pose.reset();
  std::vector<PhotoMask> masks(5);
  for (const size_t photo : {2, 3}) {
    paintPasserBy(photo);
    masks[photo] = {400, 400, upload(Device::Cpu, std::vector<uint8_t>(400 * 400, 255))};
    for (int i = 0; i < 64 * 64; ++i) masks[photo].view()(258 + i % 64, 108 + i / 64) = 0;
  }
  EXPECT_GT(shareWrong({}, 100), 0.015);
  EXPECT_LT(shareWrong({}, 100, masks), 0.005);
}

TEST_F(Texture, LeavesOutHighlightsAndTheirFaintRims) {
  for (size_t photo = 0; photo < 5; ++photo) {
    const Camera camera = model_.camera(photo);
    const Vec3d mirrorPoint{camera.pose.centre.x / 2, 0.6, 0};
    for (int i = 0; i < 400 * 400; ++i) {
      const double distance = norm(hit(camera, i % 400, i / 400).value_or(Vec3d{}) - mirrorPoint);
      Rgb& pixel = photos_[photo].pixels.data()[i];
      pixel = toColour(toVector(pixel) + Vec3f{1, 1, 1} * static_cast<float>(70 * std::exp(-square(distance / 0.16))));
    }
  }
  EXPECT_LT(shareWrong({}, 12), 0.004);
}

TEST_F(Texture, TakesNoColourFromAlongAMasksEdge) {
  model_.shots = {model_.shots[0]};
  std::vector<PhotoMask> masks(1);
  masks[0] = {Device::Cpu, 400, 400};
  // The mask keeps one pixel of a blue backdrop.
  for (int i = 0; i < 400 * 400; ++i) {
    const int beyond = i / 400 - 230 - i % 400 / 7;
    if (beyond >= 0) photos_[0].pixels.data()[i] = {0, 0, 255};
    masks[0].pixels.data()[i] = beyond <= 0 ? 255 : 0;
  }
  const TexturedMesh parts = textureMesh(mesh_, model_, {photos_, masks}, {}).parts;
  // The pattern's blue is at most 100, and a blank texel's 128.
  EXPECT_LE(std::ranges::max(parts.at(0).atlas.pixels.download(), {}, &Rgb::b).b, 140);
}

TEST_F(Texture, UnseenFacesFadeFromAStainAtTheLastSeenOnes) {
  model_.shots = {model_.shots[0]};
  std::vector<PhotoMask> masks(1);
  masks[0] = {400, 400, upload(Device::Cpu, std::vector<uint8_t>(400 * 400, 255))};
  for (int i = 240 * 400; i < 400 * 400; ++i) {
    photos_[0].pixels.data()[i] = {255, 255, 255};
    masks[0].pixels.data()[i] = i < 250 * 400 ? 255 : 0;
  }
  EXPECT_GT(shareWrong({}, 180, masks), 0.25);
  EXPECT_LT(shareWrong({.fade = 0.02}, 180, masks), 0.1);
}

TEST_F(Texture, ShowsTheSamePatternWhenItIsUnwrapped) {
  EXPECT_LT(shareWrong({.maxSize = 200, .unwrap = true}, 12), 0.01);
  EXPECT_EQ(textureMesh(mesh_, model_, photos_, {.maxSize = 200, .unwrap = true}).charts, 2U)
      << "the wall and the board";
}

TEST_F(Texture, UnseenFacesTakeTheirNeighboursColour) {
  model_.shots = {model_.shots[0]};
  EXPECT_GT(textureMesh(mesh_, model_, photos_, {}).unseenFaces, 300U);
  EXPECT_GT(shareWrong({}, 6), 0.02);
  EXPECT_LT(shareWrong({}, 130), 0.005);  // the vertex colour is further off than that
}

TEST(Simplify, MeetsTheBudgetAndStaysOnTheSurface) {
  const auto zAt = [](float x, float y) { return 0.1F * std::sin(4 * x) * std::cos(3 * y); };
  HostMesh mesh;
  addSheet(mesh, 300, 1, zAt);
  for (const size_t budget : {20000, 3000}) {
    const HostMesh small = simplify(mesh, budget);
    EXPECT_LE(small.faces.size(), budget);
    EXPECT_GT(small.faces.size(), budget * 2 / 5);
    float area = 0;
    for (size_t face = 0; face < small.faces.size(); ++face) {
      const Vec3f centre = small.centreOf(face);
      const auto [a, b, c] = small.cornersOf(face);
      ASSERT_NEAR(centre.z, zAt(centre.x, centre.y), 0.006);
      area -= cross(b - a, c - a).z / 2;
    }
    EXPECT_NEAR(area, 4, 0.01);
  }
}

TEST(TextureBudgets, GrowWithTheMeshUnlessTheyAreGiven) {
  const auto budgetsFor = [](const TextureOptions& options, size_t faces) {
    return std::pair(options.grownFor(faces).faces, options.grownFor(faces).megapixels);
  };
  const TextureOptions growing{.faces = 0, .megapixels = 0};
  EXPECT_EQ(budgetsFor(growing, 1000), std::pair(300000, 64));
  EXPECT_EQ(budgetsFor(growing, 2400000), std::pair(900000, 192));
  EXPECT_EQ(budgetsFor(growing, size_t{1} << 32), std::pair(2000000, 256));
  EXPECT_EQ(budgetsFor({.faces = 500, .megapixels = 2}, 2400000), std::pair(500, 2));
}

}  // namespace
}  // namespace resurface
