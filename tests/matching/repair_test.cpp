#include "matching/sfm/repair.h"

#include "geometry/camera/rotation.h"
#include "geometry/model/pair_agreement.h"
#include "tests/support.h"

namespace resurface {
namespace {

// Cameras on a ring that look outwards at a round wall, and the exact matches of each with the next two.
struct RingWalk {
  static constexpr uint32_t kPhotos = 40;
  static constexpr uint32_t kPoints = 3000;
  std::vector<Camera> cameras;
  SparseModel tagged{{{Intrinsics::centred(640, 480, 500), Lens::Source::Given}}, std::vector<Shot>(kPhotos), {}};
  ViewGraph graph{std::vector<std::vector<Observation>>(kPhotos), {}};

  RingWalk() {
    std::vector<std::vector<int>> features(kPhotos, std::vector(kPoints, -1));
    for (uint32_t photo = 0; photo < kPhotos; ++photo) {
      const Vec3d outwards = fromRotationVector({0, 0, 2 * kPi * photo / kPhotos}).x;
      cameras.push_back(
          {tagged.lenses[0].intrinsics, {frameAlong(outwards, cross(outwards, Vec3d{0, 0, 1})), outwards * 5}});
      for (uint32_t point = 0; point < kPoints; ++point) {
        Random random(1, point);
        const Vec3d around = fromRotationVector({0, 0, random.uniform(-kPi, kPi)}).x * random.uniform(8, 11);
        const std::optional<Vec2d> pixel = cameras[photo].project(around + Vec3d{0, 0, random.uniform(-1.5, 1.5)});
        if (!pixel || magnitude(pixel->x - 320) > 319 || magnitude(pixel->y - 240) > 239) continue;
        features[photo][point] = static_cast<int>(graph.features[photo].size());
        graph.features[photo].push_back({photo, pixel->as<float>(), 2, 0.5F});
      }
    }
    for (uint32_t first = 0; first < kPhotos; ++first) {
      for (uint32_t second = first + 1; second < kPhotos; ++second) {
        if (lesser(second - first, first + kPhotos - second) > 2) continue;
        ViewPair& pair = graph.pairs.emplace_back(ViewPair{first, second, {}, {}, {}});
        for (uint32_t point = 0; point < kPoints; ++point) {
          if (lesser(features[first][point], features[second][point]) < 0) continue;
          pair.matches.push_back(
              {static_cast<uint32_t>(features[first][point]), static_cast<uint32_t>(features[second][point])});
        }
      }
    }
  }

  [[nodiscard]] SparseModel posed() const {
    SparseModel model = tagged;
    for (uint32_t photo = 0; photo < kPhotos; ++photo) model.shots[photo].pose = cameras[photo].pose;
    return model;
  }
};

TEST(Repair, ClosesALoopThatHasDrifted) {
  const RingWalk walk;
  SparseModel drifted = walk.posed();
  for (uint32_t photo = 0; photo < RingWalk::kPhotos; ++photo) drifted.shots[photo].pose->centre.z += 0.01 * photo;
  const TrackSample sample(walk.tagged, walk.graph, false);
  GrowingModel model(drifted, sample);
  ASSERT_FALSE(openLoopsIn(agreementOf(model.cameras(), walk.graph)).empty());
  closeLoops(model, walk.graph);
  EXPECT_TRUE(openLoopsIn(agreementOf(model.cameras(), walk.graph)).empty());
  EXPECT_LT(worstCentreError(model.cameras(), walk.cameras), 0.002);
}

TEST(Repair, PlacesAMisfitAnew) {
  const RingWalk walk;
  SparseModel spoilt = walk.posed();
  spoilt.shots[7].pose->rotation = fromRotationVector({0.2, 0, 0}) * spoilt.shots[7].pose->rotation;
  spoilt.shots[7].pose->centre.z += 1;
  const TrackSample sample(walk.tagged, walk.graph, false);
  Growth growth(GrowingModel(spoilt, sample), walk.tagged, walk.graph, std::vector<PhotoEntry>(RingWalk::kPhotos));
  replaceMisfits(growth, walk.tagged, walk.graph);
  EXPECT_EQ(growth.model.cameras().registeredPhotos().size(), RingWalk::kPhotos);
  EXPECT_LT(worstCentreError(growth.model.cameras(), walk.cameras), 0.002);
}

}  // namespace
}  // namespace resurface
