#include "geometry/voting/curves.h"
#include "tests/shapes.h"
#include "tools/bench/bunny.h"

namespace resurface {
namespace {

Sites sitesOf(Device device, const std::vector<Vec3d>& points) {
  std::vector<VecN> places;
  for (const Vec3d& point : points) {
    const Vec3f single = point.as<float>();
    places.push_back(VecN::at(&single.x, 3));
  }
  return sitesAt(device, 3, places);
}

CurveNetwork curvesOf(const Structure& structure) {
  return extractCurves(structure.voters, voteOntoGrid(structure.voters));
}

DEVICE_SUITE(Structures);

TEST_P(Structures, ANoisyCubeHasTwelveCreasesAndEightJunctions) {
  for (const auto& [count, noise] : {std::pair{6000, 0.01}, {20000, 0.02}}) {
    Random random(count);
    const Mat3d turn = randomRotation(random);
    std::vector<Vec3d> points = cubePoints(random, count, noise);
    for (int i = 0; i < count / 2; ++i) points.push_back(randomVector(random, 1.3));
    for (Vec3d& point : points) point = turn * point;
    const CurveNetwork network = curvesOf(inferStructure(sitesOf(device(), points)));
    const auto unturned = [&](const VecN& place) {
      return turn.transposed() * vectorAt(place.values.data()).as<double>();
    };
    ASSERT_EQ(network.junctions.size(), 8U);
    for (const VecN& junction : network.junctions) EXPECT_NEAR(norm(unturned(junction)), std::sqrt(3), 0.1);
    ASSERT_EQ(network.curves.size(), 12U);
    for (const Polyline& curve : network.curves) {
      EXPECT_NEAR(norm(curve.back() - curve.front()), 2, 0.15);
      for (const VecN& vertex : curve) EXPECT_LT(distanceToCubeEdge(unturned(vertex)), 0.08);
    }
  }
}

// Two lines that cross, and a circle beside them.
TEST_P(Structures, CurvesMeetAndCloseInEveryNumberOfDimensions) {
  for (int dimensions = kLeastDimensions; dimensions <= kMostDimensions; ++dimensions) {
    Random random(dimensions);
    std::vector<VecN> places(2400);
    for (size_t i = 0; i < places.size(); ++i) {
      const auto along = static_cast<float>(random.uniform(-1, 1));
      std::array<float, kMostDimensions>& values = places[i].values;
      const bool isOutlier = i % 4 == 3;
      for (int k = 0; k < dimensions; ++k) values.at(k) = isOutlier ? random.uniform(-4, 4) : 0.004 * gaussian(random);
      if (i % 4 < 2) values.at(i % 4 == 0 ? 0 : dimensions - 1) += along;
      if (i % 4 == 2)
        places[i] = places[i] + VecN{{3 + 0.6F * std::cos(along * 3.1416F), 0.6F * std::sin(along * 3.1416F)}};
    }
    const CurveNetwork network = curvesOf(inferStructure(sitesAt(device(), dimensions, places)));
    ASSERT_EQ(network.junctions.size(), 1U) << dimensions;
    EXPECT_LT(norm(network.junctions[0]), 0.03);
    ASSERT_EQ(network.curves.size(), 5U) << dimensions;
    EXPECT_EQ(std::ranges::count_if(network.curves,
                                    [](const Polyline& curve) { return norm(curve.back() - curve.front()) == 0; }),
              1);
  }
}

TEST_P(Structures, TheLargestSaliencyTellsAManifoldsDimension) {
  for (int own = 1; own <= 4; ++own) {
    Random random(own);
    std::vector<VecN> places(3000);
    for (VecN& place : places) {
      for (int k = 0; k < own; ++k) place.values.at(2 * k) = place.values.at(2 * k + 1) = random.uniform();
      place.values[7] += 0.2F * square(place.values[0]);
    }
    const Tensors tensors = inferStructure(sitesAt(device(), 8, places)).tensors.copyTo(Device::Cpu);
    size_t right = 0;
    for (size_t i = 0; i < places.size(); ++i) right += tensors[i].likeliestNormals() == 8 - own ? 1 : 0;
    EXPECT_GT(right, 2900U) << own;
  }
}

// Points on one line lie on any plane through it; their normals say which.
TEST_P(Structures, GivenDirectionsStartAsSticksOrPlates) {
  std::vector<Vec3d> points;
  std::vector<float> up;
  std::vector<float> along;
  for (int i = 0; i < 50; ++i) {
    points.push_back({0.1 * i, 0, 0});
    up.insert(up.end(), {0, 0, 5});
    along.insert(along.end(), {-2, 0, 0});
  }
  const std::vector<float> unknown(up.size());
  const auto middleOf = [&](const std::vector<float>& normals, const std::vector<float>& tangents) {
    const Tensors start = tensorsFromDirections(device(), 3, normals, tangents);
    return inferStructure(sitesOf(device(), points), start)
        .tensors.values.download(25UL * tensorSize(3), tensorSize(3));
  };
  const std::vector<float> stick = middleOf(up, unknown);
  EXPECT_NEAR((TensorView{stick.data(), 3}).saliency(1), 1, 0.01);
  EXPECT_NEAR(magnitude((TensorView{stick.data(), 3}).direction(0)[2]), 1, 1e-5);
  const std::vector<float> plate = middleOf(unknown, along);
  EXPECT_NEAR((TensorView{plate.data(), 3}).saliency(2), 1, 0.01);
  EXPECT_NEAR(magnitude((TensorView{plate.data(), 3}).direction(2)[0]), 1, 1e-5);
}

// The limits are what PCL reaches at its best settings in the benchmark.
TEST_P(Structures, TheBunnyAmongOutliersComesOutBetterThanWithPcl) {
  const Path file = sharedData("scans/bun000.ply");
  if (file.empty()) GTEST_SKIP() << "../shared/data/scans is absent";
  const bench::Bunny bunny(file);
  Structure structure = inferStructure({3, upload(device(), bunny.coordinates())});
  const Tensors tensors = structure.tensors.copyTo(Device::Cpu);
  EXPECT_GT(bunny.fScore(gpu::indicesOf(std::move(structure.inlierFlags)).download()), 98.8);
  EXPECT_LT(bunny.normalError([&](size_t i) { return vectorAt(tensors[i].direction(0)); }), 3.5);
}

}  // namespace
}  // namespace resurface
