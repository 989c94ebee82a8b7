
#include "densify/raster/earthwork.h"
#include "densify/raster/facade.h"
#include "densify/raster/ground_filter.h"
#include "densify/raster/orthophoto.h"
#include "densify/raster/seamlines.h"
#include "tests/support.h"
#include "tests/village.h"

namespace resurface {
namespace {

using Relief = std::function<double(const Vec2d&)>;

// A vertex for each pixel of the grid, and no face where the relief is NaN.
HostMesh meshOfRelief(const RasterGrid& grid, const Relief& relief) {
  HostMesh mesh;
  const auto width = static_cast<uint32_t>(grid.width);
  for (int y = 0; y < grid.height; ++y) {
    for (int x = 0; x < grid.width; ++x) {
      const Vec2d at = grid.centreOf(x, y);
      const uint32_t own = mesh.vertices.size();
      mesh.vertices.push_back({Vec3d{at.x, at.y, relief(at)}.as<float>(), {}});
      if (x == 0 || y == 0) continue;
      mesh.faces.push_back({own, own - width, own - width - 1});
      mesh.faces.push_back({own, own - width - 1, own - 1});
    }
  }
  std::erase_if(mesh.faces, [&](const Face& face) {
    return std::ranges::any_of(face, [&](uint32_t corner) { return std::isnan(mesh.vertices[corner].position.z); });
  });
  return mesh;
}

MapFrame ownFrame() {
  return MapFrame::fitted({{-20, -20, -5}, {20, 20, 15}}, [](std::span<Vec3d> /*points*/) {});
}

TEST(MapFrame, FollowsTheEarthsCurveBothWays) {
  constexpr double kRadius = 6371000;
  const auto ontoSphere = [](const Vec3d& at) {
    const Vec3d radial = at + Vec3d{0, 0, kRadius};
    return Vec3d{5e5 + kRadius * std::atan2(at.x, radial.z), 5e6 + kRadius * std::asin(at.y / norm(radial)),
                 norm(radial) - kRadius};
  };
  const MapFrame frame = MapFrame::fitted({{-1000, -1000, 0}, {1000, 1000, 0}}, [&](std::span<Vec3d> points) {
    std::ranges::transform(points, points.begin(), ontoSphere);
  });
  const Vec3d corner{930, -870, 60};  // 13 cm above the tangent plane
  EXPECT_LT(norm(frame.toMap(corner) - ontoSphere(corner)), 1e-4);
  EXPECT_LT(norm(frame.toModel(ontoSphere(corner)) - corner), 1e-4);
}

TEST(SurfaceModel, TakesTheTopFaceAndClosesOnlyEnclosedHoles) {
  const auto plane = [](const Vec2d& at) { return 2 + 0.3 * at.x - 0.1 * at.y; };
  const Vec2d hole{3, 3};
  const Vec2d bay{10, 5};
  HostMesh mesh = meshOfRelief(RasterGrid::covering({{0, 0}, {10, 10}}, 0.1), [&](const Vec2d& at) {
    return norm(at - hole) < 1.5 || norm(at - bay) < 2 ? NAN : plane(at);
  });
  const uint32_t first = mesh.vertices.size();
  for (const Vec3f& corner : {Vec3f{1, 7, 9}, Vec3f{4, 7, 9}, Vec3f{1, 9, 9}}) mesh.vertices.push_back({corner, {}});
  mesh.faces.insert(mesh.faces.begin(), {first, first + 1, first + 2});
  const SurfaceModel surface(mesh, ownFrame(), 0.01);
  EXPECT_NEAR(surface.extent().area(), 100, 0.01);  // though the vertices in the holes are NaN
  const RasterGrid grid = RasterGrid::covering(surface.extent(), 0.03);
  const HeightGrid model{grid, surface.heights(grid)};
  EXPECT_NEAR(model.at({6.3, 1.7}), plane({6.3, 1.7}), 1e-4);
  EXPECT_NEAR(model.at({1.5, 7.5}), 9, 1e-4);
  for (const Vec2d& at : {hole, hole + Vec2d{1, 0.5}}) EXPECT_NEAR(model.at(at), plane(at), 0.005);
  EXPECT_TRUE(std::isnan(model.at({9, 5})));
  EXPECT_TRUE(std::isnan(SurfaceModel(mesh, ownFrame(), 0.01, 3).coarse().at({9, 5})));
  EXPECT_NEAR(SurfaceModel(mesh, ownFrame(), 0.01, 8).coarse().at({8.5, 5}), plane({8.5, 5}), 0.2);
}

TEST(Terrain, LosesBuildingsAndKeepsASteepHillAndAPitsSurroundings) {
  const auto ground = [](const Vec2d& at) { return 0.1 * at.x + 8 * std::exp(-square(norm(at - Vec2d{30, 70}) / 14)); };
  const auto isUnder = [](const Vec2d& at, const Vec2d& centre, double half) {
    return greater(magnitude(at.x - centre.x), magnitude(at.y - centre.y)) < half;
  };
  const Vec2d pit{20.25, 20.25};
  const RasterGrid grid = RasterGrid::covering({{0, 0}, {100, 100}}, 0.5);
  HeightGrid surface{grid, {Device::Cpu, grid.width, grid.height}};
  Random random(5);
  for (int y = 0; y < grid.height; ++y) {
    for (int x = 0; x < grid.width; ++x) {
      const Vec2d at = grid.centreOf(x, y);
      const double above = isUnder(at, {72, 30}, 15) ? 6 : (isUnder(at, {35, 25}, 1.2) ? 1.4 : 0);
      surface.heights.view()(x, y) = ground(at) + above - (isUnder(at, pit, 2) ? 9 : 0) + 0.03 * gaussian(random);
    }
  }
  const Terrain terrain(surface, {50, 0.2});
  terrain.strip(grid, surface.heights);
  double worst = 0;
  for (int y = 0; y < grid.height; ++y) {
    for (int x = 0; x < grid.width; ++x)
      worst = greater(worst, magnitude(surface.heights.view()(x, y) - ground(grid.centreOf(x, y))));
  }
  EXPECT_LT(worst, 0.3);
  EXPECT_TRUE(terrain.isGround({30, 70, ground({30, 70})}));
  EXPECT_FALSE(terrain.isGround({35, 25, ground({35, 25}) + 1.4}));
  EXPECT_TRUE(terrain.isFarBelow({60, 80, ground({60, 80}) - 3}));
  EXPECT_FALSE(terrain.isFarBelow({60, 80, ground({60, 80}) - 0.2}));
}

TEST(Terrain, LosesALowShrubOnlyIfAsked) {
  const RasterGrid grid = RasterGrid::covering({{-20, -20}, {20, 20}}, 0.25);
  HeightGrid surface{grid, {Device::Cpu, grid.width, grid.height}};
  for (int y = 0; y < grid.height; ++y) {
    for (int x = 0; x < grid.width; ++x)
      surface.heights.view()(x, y) = 0.3 * greater(1 - square(norm(grid.centreOf(x, y)) / 2.5), 0.0);
  }
  EXPECT_TRUE(Terrain(surface, {20, 0.1}).isGround({0, 0, 0.3}));
  EXPECT_FALSE(Terrain(surface, {.widestObject = 20, .tolerance = 0.1, .shrubWidth = 6}).isGround({0, 0, 0.3}));
}

TEST(Earthwork, OfConesOnASlopeIsTheirFormula) {
  const auto cone = [](const Vec2d& from) { return greater(3 - norm(from), 0.0); };
  const auto relief = [&](const Vec2d& at) { return 0.1 * at.x + cone(at - Vec2d{4, 0}) - cone(at + Vec2d{4, 0}) / 2; };
  const SurfaceModel surface(meshOfRelief(RasterGrid::covering({{-12, -12}, {12, 12}}, 0.1), relief), ownFrame(), 0.05,
                             0);
  const Rings diamond{{{-11, 0}, {0, -10}, {11, 0}, {0, 10}}};
  const Earthwork found = earthworkOf(surface, diamond, std::nullopt);
  EXPECT_NEAR(found.area, 220, 0.1);
  EXPECT_NEAR(found.cut, 9 * kPi, 0.2);
  EXPECT_NEAR(found.fill, 4.5 * kPi, 0.2);
  // A square with a hole, clear of the cones, whose mean height is 0.2.
  const Rings holed{{{0, 5}, {4, 5}, {4, 9}, {0, 9}}, {{1, 6}, {3, 6}, {3, 8}, {1, 8}}};
  EXPECT_NEAR(earthworkOf(surface, holed, -1).cut, 12 * 1.2, 0.02);
  EXPECT_NEAR(earthworkOf(surface, {{{10, 0}, {14, 0}, {14, 4}, {10, 4}}}, 0).uncovered, 0.5, 0.03);
}

TEST(Seamlines, GoRoundAThingThatOnlyOnePhotoShows) {
  // By cost alone the seam would run down x = 100. One thing lies on it, and another across a block's boundary too.
  const std::array things{Vec2d{101, 40}, Vec2d{99, 94}};
  OrthoLayers all{{{}, 1, 200, 130}, std::vector<OrthoLayer>(2)};
  for (int i = 0; i < 2; ++i) {
    all.layers[i].cells = filledImage(200, 130, LayerCell{{}, 1, 0});
    all.layers[i].forEachSeen([&](LayerCell& cell, Vec2<int> /*own*/, Vec2<int> at) {
      const float grey = norm(at.as<double>() - things.at(i)) < 6 ? 200 : 90;
      cell = {{grey, grey, grey}, 1, static_cast<uint16_t>(500 + (i == 0 ? at.x - 100 : 100 - at.x))};
    });
  }
  const Image<int32_t> chosen = chooseLayers(all);
  for (const Vec2d& thing : things) {
    const Vec2<int> at = thing.as<int>();
    EXPECT_EQ(chosen.view()(at.x - 5, at.y), chosen.view()(at.x + 5, at.y)) << thing.y;
  }
  EXPECT_EQ(chosen.view()(97, 10), 0);
  EXPECT_EQ(chosen.view()(103, 10), 1);
}

// On the true surface, with the true cameras.
class VillageOrthophoto : public testing::Test {
 protected:
  static constexpr double kPixel = 10 / (1.1 * 300);

  void paint(int views, const std::function<Image<Rgb>(const Camera&)>& photograph, double pixel = kPixel) {
    SparseModel model;
    std::vector<Image<Rgb>> images;
    for (Camera camera : site::flight(views, 300)) {
      camera.intrinsics.distortion = lens_;
      model.lenses = {{camera.intrinsics}};
      model.shots.push_back({0, camera.pose});
      images.push_back(photograph(camera));
    }
    const Photos photos(images);
    const SurfaceModel surface(meshOfRelief(RasterGrid::covering({{-1, -1}, {7, 5.5}}, kPixel), village::surfaceAt),
                               ownFrame(), kPixel);
    grid_ = RasterGrid::covering(surface.extent(), pixel);
    painted_ = Orthophoto(surface, orthoViewsOf(model, photos, {}), pixel).paint(grid_);
  }

  [[nodiscard]] Rgba colourAt(const Vec2d& place) const {
    const Vec2f at = grid_.pixelAt(place);
    return painted_.view().clamped(roundToInt(at.x), roundToInt(at.y));
  }

  // A grey world, under the exposures and vignetting of a bad camera.
  static Image<Rgb> unevenGrey(const Camera& camera) {
    const double exposure = 110 + 50 * std::sin(7 * camera.pose.centre.x + 3 * camera.pose.centre.y);
    Image<Rgb> photo(Device::Cpu, 300, 225);
    for (int i = 0; i < 300 * 225; ++i) {
      const Vec2d offAxis = camera.intrinsics.normalise(Vec2<int>{i % 300, i / 300}.as<double>());
      photo.pixels.data()[i] =
          toColour(Vec3f{1, 1, 1} * static_cast<float>(exposure * (1.2 - 1.5 * dot(offAxis, offAxis))));
    }
    return photo;
  }

  Distortion lens_;
  RasterGrid grid_;
  Image<Rgba> painted_;
};

TEST_F(VillageOrthophoto, GroundThatTheOnlyPhotoMissesIsTransparent) {
  paint(1, village::render);
  // The camera stands over (0, 0), so the first house hides 40 cm of ground behind it.
  EXPECT_EQ(colourAt({2.62, 1.4}).a, 0);
  EXPECT_TRUE(village::isRoof(colourAt({2.3, 1.4})));
  EXPECT_EQ(colourAt({0.5, 1.4}).a, 255);
  EXPECT_EQ(colourAt({6.9, 1.4}).a, 0);
}

TEST_F(VillageOrthophoto, HiddenGroundComesFromAnotherPhoto) {
  paint(9, village::render);
  int wrong = 0;
  village::forEachPlace(kPixel, [&](const Vec2d& at) {
    const Rgba colour = colourAt(at);
    const double distance = village::distanceToHouses(at);
    if (magnitude(distance) > 2 * kPixel)
      wrong += colour.a == 0 || village::isWall(colour) || village::isRoof(colour) != (distance < 0) ? 1 : 0;
  });
  EXPECT_EQ(wrong, 0);
}

TEST_F(VillageOrthophoto, AFisheyePutsTargetsInTheirPlaces) {
  lens_ = {.k1 = -0.1, .fisheye = true};
  paint(4, village::render);
  for (const Vec2d& target : village::kTargets)
    EXPECT_LT(norm(village::targetNear(target, kPixel, [&](const Vec2d& at) { return colourAt(at); }) - target),
              kPixel);
}

TEST_F(VillageOrthophoto, ExposureAndVignettingLeaveNoStep) {
  paint(9, unevenGrey);
  int largest = 0;
  village::forEachPlace(kPixel, [&](const Vec2d& at) {
    if (village::distanceToHouses(at) < 0.6) return;
    for (const Vec2d& step : {Vec2d{4 * kPixel, 0}, Vec2d{0, 4 * kPixel}})
      largest = greater(largest, magnitude(colourAt(at).g - colourAt(at + step).g));
  });
  // The photos differ by up to 100 grey levels.
  EXPECT_LE(largest, 3);
  EXPECT_GT(colourAt({3, 2.2}).g, 90);
}

TEST_F(VillageOrthophoto, CoarsePixelsAverageFineDetail) {
  const auto stripes = [](const Camera& /*camera*/) {
    Image<Rgb> photo = filledImage(300, 225, Rgb{});
    for (int i = 0; i < 300 * 225; i += 2) photo.pixels.data()[i] = {200, 200, 200};
    return photo;
  };
  paint(4, stripes, 4 * kPixel);
  for (const Vec2d& target : village::kTargets) EXPECT_NEAR(colourAt(target).g, 100, 3);
}

TEST(Facade, IsTheLargestWallWhateverStandsBesideIt) {
  // A cliff of 8 m faces +x, one of 2.5 m faces +y, and the ground slopes.
  const HostMesh mesh = meshOfRelief(RasterGrid::covering({{0, 0}, {8, 12}}, 0.1),
                                     [](const Vec2d& at) { return 0.2 * at.y + (at.x < 2.5 && at.y < 8 ? 5 : 0); });
  EXPECT_LT(angleBetween(mainWallNormal(mesh, {0, 0, 1}).value(), {1, 0, 0}), radians(0.5));
  EXPECT_FALSE(mainWallNormal(meshOfRelief({{}, 1, 4, 4}, site::heightAt), {0, 0, 1}));
}

}  // namespace
}  // namespace resurface
