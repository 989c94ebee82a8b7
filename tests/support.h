#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "datasets/io/files.h"
#include "geometry/model/sparse_model.h"
#include "gpu/base/error.h"

namespace resurface {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

// Runs each test on the CPU and, where there is one, on the GPU.
class OnEachDevice : public testing::TestWithParam<Device> {
 protected:
  void SetUp() override;
  static Device device() { return GetParam(); }
};

// NOLINTBEGIN(bugprone-macro-parentheses): a type name cannot be in parentheses
#define DEVICE_SUITE(Name)                                                       \
  using Name = OnEachDevice;                                                     \
  INSTANTIATE_TEST_SUITE_P(On, Name, testing::Values(Device::Cpu, Device::Cuda), \
                           [](const auto& test) { return gpu::nameOf(test.param); })

// NOLINTEND(bugprone-macro-parentheses)

// A folder that is removed with the object.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  Path operator/(const Path& name) const { return path_ / name; }

 private:
  Path path_;
};

// The message of the Error that `action` must throw.
std::string errorOf(Error::Kind kind, const std::function<void()>& action);

struct CommandResult {
  int status;
  std::string output;  // both streams
};
CommandResult runCommand(const std::vector<std::string>& words);
// The program that was built with the tests.
CommandResult runProgram(std::vector<std::string> arguments);
Path programPath();

// A set of ../shared/data; empty if it is absent.
Path sharedData(const std::string& name);

Vec3d randomVector(Random& random, double reach = 1);
Mat3d randomRotation(Random& random, double maxRadians = kPi);
double gaussian(Random& random);
Image<uint8_t> noiseImage(int width, int height, uint32_t seed);

std::vector<Image<Rgb>> renderAll(std::span<const Camera> cameras);

// The cameras, each with its own given lens, and `pointsPerPhoto` exact points on the built-in scene.
SparseModel modelOfScene(std::span<const Camera> cameras, int pointsPerPhoto);

// The largest distance between the model's camera centres and the true ones, after the best similarity.
double worstCentreError(const SparseModel& model, std::span<const Camera> truth);

}  // namespace resurface
