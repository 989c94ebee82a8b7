// The parts of tensor voting, in every number of dimensions, against plain double-precision answers.
#include "geometry/voting/votes.h"

#include <opencv2/core.hpp>

#include "tests/support.h"

namespace resurface {
namespace {

cv::Mat1d gaussians(Random& random, int rows, int columns) {
  cv::Mat1d values(rows, columns);
  for (double& value : values) value = gaussian(random);
  return values;
}

std::vector<float> floatsOf(const cv::Mat1d& values) { return {values.begin(), values.end()}; }

Tensors tensorsOf(Device device, const std::vector<cv::Mat1d>& matrices) {
  std::vector<float> triangles;
  for (const cv::Mat1d& matrix : matrices) {
    for (int row = 0; row < matrix.rows; ++row) triangles.insert(triangles.end(), matrix[row], matrix[row] + row + 1);
  }
  return decompose(matrices[0].rows, upload(device, triangles));
}

cv::Mat1d matrixOf(TensorView tensor) {
  cv::Mat1d matrix(tensor.dimensions, tensor.dimensions, 0.0);
  for (int k = 0; k < tensor.dimensions; ++k) {
    const cv::Mat1d direction(std::vector<double>(tensor.direction(k), tensor.direction(k) + tensor.dimensions), true);
    matrix += tensor.eigenvalue(k) * direction * direction.t();
  }
  return matrix;
}

// The paper's stick field at sigma 1, from the circle's own arc and curvature.
cv::Mat1d stickField(const cv::Mat1d& normal, const cv::Mat1d& offset) {
  const double length = cv::norm(offset);
  const double sine = normal.dot(offset) / length;
  const double angle = std::asin(std::min(std::abs(sine), 1.0));
  const double arc = angle < 1e-9 ? length : length * angle / std::sin(angle);
  const cv::Mat1d turned = normal - 2 * sine / length * offset;
  return (angle < kPi / 4 ? std::exp(-(arc * arc + 0.1 * square(2 * sine / length))) : 0) * turned * turned.t();
}

// The closed form by its definition: per component, a stick for the normal that leans most, the others unturned.
cv::Mat1d plainVote(const cv::Mat1d& tensor, const cv::Mat1d& offset) {
  cv::Mat1d values;
  cv::Mat1d directions;
  cv::eigen(tensor, values, directions);
  cv::Mat1d vote(tensor.size(), 0.0);
  for (int normals = 1; normals <= tensor.rows; ++normals) {
    const cv::Mat1d projector = directions.rowRange(0, normals).t() * directions.rowRange(0, normals);
    cv::Mat1d leaning;
    cv::normalize(projector * offset, leaning);
    const double saliency = values(normals - 1) - (normals < tensor.rows ? values(normals) : 0);
    vote +=
        saliency * (stickField(leaning, offset) + std::exp(-offset.dot(offset)) * (projector - leaning * leaning.t()));
  }
  return vote;
}

DEVICE_SUITE(Votes);

TEST_P(Votes, DecompositionAgreesWithOpenCv) {
  Random random(1);
  for (int dimensions = kLeastDimensions; dimensions <= kMostDimensions; ++dimensions) {
    std::vector<cv::Mat1d> matrices{cv::Mat1d::eye(dimensions, dimensions), cv::Mat1d::zeros(dimensions, dimensions)};
    for (int i = 0; i < 200; ++i) {
      const cv::Mat1d root = gaussians(random, dimensions, 1 + i % dimensions) * std::pow(10, i % 13 - 6);
      matrices.emplace_back(root * root.t());
    }
    const Tensors tensors = tensorsOf(device(), matrices).copyTo(Device::Cpu);
    for (size_t i = 0; i < matrices.size(); ++i) {
      cv::Mat1d values;
      cv::eigen(matrices[i], values);
      for (int k = 0; k < dimensions; ++k) ASSERT_NEAR(tensors[i].eigenvalue(k), values(k), 2e-5 * values(0));
      ASSERT_LE(cv::norm(matrixOf(tensors[i]), matrices[i]), 2e-5 * values(0)) << dimensions << " " << i;
    }
  }
}

TEST_P(Votes, SumsOfArbitraryTensorsEqualASumOverAllPairs) {
  constexpr int kCount = 150;
  constexpr float kSigma = 1.3F;
  Random random(2);
  for (int dimensions = kLeastDimensions; dimensions <= kMostDimensions; ++dimensions) {
    const cv::Mat1d places = gaussians(random, kCount, dimensions) * 2.5 / dimensions;
    std::vector<cv::Mat1d> matrices;
    for (int i = 0; i < kCount; ++i) {
      const cv::Mat1d root = gaussians(random, dimensions, 1 + i % dimensions);
      matrices.emplace_back(root * root.t());
    }
    const Sites sites{dimensions, upload(device(), floatsOf(places))};
    const OrderedSites ordered = sortInMortonOrder(sites);
    const Tensors votes =
        collectVotes(ordered, tensorsOf(device(), matrices).at(ordered.origins), sites, {kSigma}).copyTo(Device::Cpu);
    for (int i = 0; i < kCount; i += 7) {
      cv::Mat1d expected(dimensions, dimensions, 0.0);
      for (int voter = 0; voter < kCount; ++voter) {
        const cv::Mat1d offset = (places.row(i) - places.row(voter)).t() / kSigma;
        if (voter != i && cv::norm(offset) < 1.5) expected += plainVote(matrices[voter], offset);
      }
      ASSERT_LE(cv::norm(matrixOf(votes[i]), expected), 3e-3 * cv::norm(expected)) << dimensions << " " << i;
    }
  }
}

// Ball and plate fields are defined as a stick turned through all their normals. The closed form is not that
// integral: docs/methods.md quotes these differences, in the norm of the whole field after the best scaling.
TEST(ClosedFormVotes, StayNearTheIntegratedStickField) {
  struct Case {
    int dimensions, normals;
    double difference;
  };
  for (const auto [dimensions, normals, difference] :
       {Case{2, 1, 0.001}, {2, 2, 0.205}, {3, 2, 0.24}, {3, 3, 0.24}, {5, 2, 0.25}, {5, 5, 0.275}}) {
    Random random(3);
    cv::Mat1d tensor(dimensions, dimensions, 0.0);
    for (int k = 0; k < normals; ++k) tensor(k, k) = 1;
    cv::Mat1d offsets = gaussians(random, 60, dimensions);
    for (int i = 0; i < offsets.rows; ++i) cv::normalize(offsets.row(i), offsets.row(i), random.uniform(0.3, 1.45));
    const Tensors votes =
        collectVotes(sortInMortonOrder({dimensions, Buffer<float>::zeros(Device::Cpu, dimensions)}),
                     tensorsOf(Device::Cpu, {tensor}), {dimensions, upload(Device::Cpu, floatsOf(offsets))}, {1});
    cv::Mat1d closed;
    cv::Mat1d integrated;
    for (int i = 0; i < offsets.rows; ++i) {
      cv::Mat1d sum(dimensions, dimensions, 0.0);
      for (int turn = 0; turn < 2000; ++turn) {
        cv::Mat1d normal;
        cv::normalize(tensor * gaussians(random, dimensions, 1), normal);
        sum += stickField(normal, offsets.row(i).t());
      }
      integrated.push_back(sum);
      closed.push_back(matrixOf(votes[i]));
    }
    const double scale = closed.dot(integrated) / closed.dot(closed);
    EXPECT_NEAR(cv::norm(closed * scale, integrated) / cv::norm(integrated), difference, 0.006)
        << dimensions << " " << normals;
  }
}

TEST_P(Votes, NearestNeighboursEqualASearchOfAll) {
  Random random(4);
  for (const int count : {1, 2, 8, 9, 64, 65, 513, 700}) {
    const int dimensions = kLeastDimensions + count % 7;
    cv::Mat1d places = gaussians(random, count, dimensions);
    places(0, 0) = 1e12;
    const OrderedSites ordered = sortInMortonOrder({dimensions, upload(device(), floatsOf(places))});
    const std::vector<uint32_t> origins = ordered.origins.download();
    const std::vector<float> found = findNearest(ordered, 5).distances.download();
    for (int i = 0; i < count; ++i) {
      std::vector<double> expected(5, INFINITY);
      for (int other = 0; other < count; ++other) {
        expected.push_back(cv::norm(places.row(static_cast<int>(origins[i])), places.row(other)));
      }
      std::ranges::sort(expected);
      for (int k = 0; k < 5; ++k)
        ASSERT_NEAR(1 / found[5 * i + k], 1 / expected[k + 1], 1e-4 / expected[k + 1]) << count;
    }
  }
}

}  // namespace
}  // namespace resurface
