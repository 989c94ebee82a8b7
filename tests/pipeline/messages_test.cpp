// A failure names its true cause, and a message that cannot be shown does no harm.
#include <fmt/core.h>

#include "datasets/cameras/colmap_writer.h"
#include "datasets/photos/picture_file.h"
#include "geometry/bundle/bundle_adjustment.h"
#include "gpu/launch/launch.h"
#include "pipeline/base/failure.h"
#include "tests/pipeline/run_fixture.h"

namespace resurface {
namespace {

class Messages : public Run {
 protected:
  std::string failure() {
    return errorOf(Error::Kind::NoReconstruction, [&] { go(); });
  }

  std::string failureWithPoses(const std::function<Pose(const Pose&)>& changed) {
    SparseModel model{{{cameras_[0].intrinsics}}, {}, {}};
    std::vector<std::string> names;
    for (const Camera& camera : cameras_) {
      model.shots.push_back({0, changed(camera.pose)});
      names.push_back(fmt::format("visualize/{:08}.jpg", names.size()));
    }
    writeColmapModel(request_.data.input = scratch_ / "in/model", model, names);
    return failure();
  }

  // In the script, "$@" is a run as far as the cameras.
  CommandResult inShell(const std::string& script) {
    fs::remove_all(request_.data.output);
    return runCommand({"bash", "-c", script, "_", programPath(), "run", request_.data.input, "-o", request_.data.output,
                       "--until", "sparse", "--set", "features.max_size=600"});
  }
};

TEST_F(Messages, GivenCamerasInAnotherConventionAreNamed) {
  EXPECT_THAT(failureWithPoses([](const Pose& pose) {
                return Pose{{pose.rotation.x, -pose.rotation.y, -pose.rotation.z}, pose.centre};
              }),
              AllOf(HasSubstr("face away"), HasSubstr("OpenGL")));
  EXPECT_THAT(failureWithPoses([](const Pose& pose) {
                return Pose{pose.rotation, -pose.centre};
              }),
              HasSubstr("left-handed"));
  EXPECT_THAT(failureWithPoses([](const Pose& pose) {
                return Pose{pose.rotation.transposed(), pose.translation()};
              }),
              HasSubstr("from the camera to the world. Invert them"));
  Random random(1);
  EXPECT_THAT(failureWithPoses([&](const Pose& pose) {
                return Pose{randomRotation(random), pose.centre};
              }),
              testing::Not(testing::ContainsRegex("face away|Invert")));
}

TEST_F(Messages, MasksThatLeaveNothingAreNamed) {
  Image<uint8_t> black(Device::Cpu, 300, 225);
  black.pixels.fillBytes(0);
  for (int i = 0; i < 5; ++i) writePicture(scratch_ / fmt::format("in/masks/{:08}.png", i), black);
  EXPECT_THAT(failure(), HasSubstr("the masks leave nothing"));
  request_.config.features.masks = false;
  EXPECT_THAT(failure(), HasSubstr("the masks leave nothing"));
}

TEST_F(Messages, AnOptionThatRemovedEverythingIsNamed) {
  const Config usual = request_.config;
  for (const char* option : {"match.min_matches=10000", "fuse.max_cost=0"}) {
    request_.config = usual;
    request_.config.set(option);
    EXPECT_THAT(failure(), HasSubstr(std::string("try without ") + option));
  }
}

TEST_F(Messages, ARunGoesOnWhenNoOneListens) {
  for (const char* script :
       {R"("$@" 2>&-)", R"("$@" <&- >&- 2>&-)", R"("$@" 2>/dev/full)", R"(set -o pipefail; "$@" 2>&1 | true)",
        R"("$@" & until [[ -e $5/stages/lock ]]; do sleep 0.001; done; kill -HUP $!; wait $!)"}) {
    EXPECT_EQ(inShell(script).status, 0) << script;
    EXPECT_EQ(report()["photos"]["registered"], 5) << script;
    EXPECT_EQ(readFile(request_.data.output / "stages/lock"), "") << script;
  }
}

TEST_F(Messages, ThreadsThatCannotStartAreNamed) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer cannot start under a limit on address space";
#endif
  const CommandResult result = inShell(R"(ulimit -s 1000000 -v 30000000; "$@" --device cpu --threads 64)");
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.output, HasSubstr("no more threads start. Lower --threads"));
}

TEST(Failure, OnlyALackOfMemoryIsCalledOne) {
  EXPECT_EQ(asError(std::bad_alloc()).kind(), Error::Kind::OutOfResource);
  const Error error = asError(std::out_of_range("index 7"));
  EXPECT_EQ(error.kind(), Error::Kind::Internal);
  EXPECT_THAT(error.what(), HasSubstr("internal error: index 7"));
}

TEST(Failure, AnExceptionInAParallelLoopReachesTheCaller) {
  const auto work = [](size_t begin, size_t /*end*/) {
    if (begin % 2 == 1) throw std::bad_alloc();
  };
  EXPECT_THROW(gpu::detail::forEachRange(100, 1, work), std::bad_alloc);
}

TEST(Failure, AnAdjustmentThatCannotStartDoesNotPassAsDone) {
  for (const BundleSolver solver : {BundleSolver::DenseSchur, BundleSolver::IterativeSchur}) {
    SparseModel model = modelOfScene(scene::orbit(4, 300), 20);
    model.shots[1].pose->centre.x = NAN;
    EXPECT_THAT(errorOf(Error::Kind::NoReconstruction, [&] { bundleAdjust(model, {.solver = {solver}}); }),
                HasSubstr("bundle adjustment failed"));
  }
}

}  // namespace
}  // namespace resurface
