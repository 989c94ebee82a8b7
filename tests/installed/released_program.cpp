// released_program SET DIR: written against release fd99df0, with its include paths and names. It must build and pass
// with every later release, so never change it to suit one.
#include <iostream>

#include "datasets/scene.h"
#include "geometry/bundle_problem.h"
#include "geometry/relative_pose.h"
#include "geometry/resection.h"
#include "geometry/voting/neighbours.h"
#include "geometry/voting/place.h"
#include "pipeline/export/export.h"
#include "pipeline/image_tools.h"
#include "pipeline/inspect/inspection.h"
#include "pipeline/runner.h"

using namespace resurface;

namespace {

void require(bool holds, const char* what) {
  if (!holds) throw std::runtime_error(what);
}

SparseModel runAndInspect(const Path& set, const Path& folder) {
  Console console(nullptr);
  RunRequest request;
  request.data = {set, folder};
  request.config.depth.maxSize = 160;
  request.config.set("features.count=600");
  request.until = kStageNames[positionOf("mesh")];
  const RunReport report = run(request, console);
  require(report.stage("sparse")->notes.figure("registered") == 4, "four cameras");
  exportRun({folder, folder / "model.stl"}, console);

  const Dataset dataset = openPhotos(request.data);
  Runner runner(request, dataset, console);
  const std::array<uint64_t, kStageNames.size()> keys = runner.keys();
  require(runner.storedReport(positionOf("mesh"), keys[positionOf("mesh")]).has_value(), "a stored mesh");

  Inspection inspection(RunFolder(folder), request.config);
  const Frame frame = inspection.run().frame();
  require(frame.up.z == 1 && frame.up.z == report.stage("sparse")->notes.vector("up").z && !frame.place, "z up");
  const Source<SightMap> sights = inspection.run().parts<SightMap>("fuse", "sight");
  require(sights(0)->depth.width == 160, "a sight map");
  return inspection.model();
}

void solvePoses(const SparseModel& model) {
  std::vector<PointSighting> sightings;
  std::vector<Correspondence> pairs;
  for (const auto& [position, track, colour] : model.points) {
    const auto onPlaneOf = [&, at = position](size_t photo) {
      return model.intrinsicsOf(photo).toPlane(model.camera(photo).project(at).value());
    };
    sightings.push_back({position, onPlaneOf(1)});
    pairs.push_back({onPlaneOf(0), onPlaneOf(1)});
  }
  const Pose truth = model.camera(1).pose;
  const Consensus<Pose> absolute = estimatePose(sightings, {1e-3}).value();
  require(norm(absolute.model.centre - truth.centre) < 1e-6, "a resected pose");
  const RelativePose relative = estimateRelativePose(pairs, {1e-3}).value().model;
  require(norm(relative.translation - normalized(truth.toCamera(model.camera(0).pose.centre))) < 1e-6,
          "a relative pose");
  require(depthsOf(relative, pairs[0]).first > 0, "a point in front");
}

void adjust(SparseModel model) {
  std::vector<std::optional<Vec3d>> places;
  for (const Shot& shot : model.shots) places.emplace_back(shot.pose->centre * 100);
  const PlaceFit fit = fitToPlaces(model, places).value();
  require(magnitude(fit.similarity.scale - 100) < 1e-3, "a scale");

  const Intrinsics lens = model.lenses[0].intrinsics;
  model.shots[2].pose->centre.x += 0.02;
  const double before = model.meanReprojectionError();
  adjustBundle(model, {.observationsPerPhoto = 10000, .lossScale = 4, .turnError = 0.01, .shiftError = 0.1});
  require(model.meanReprojectionError() < before / 2 && model.lenses[0].intrinsics == lens, "an adjustment");

  for (const auto solve : {solveWithCeres, solveIteratively}) {
    BundleProblem problem{{{{}}, {{1, 0, 0, 0, 0}}, {{0.1, 0, 1}}},
                          {Mat3d::identity()},
                          {{100, 100}},
                          {{}},
                          {{0, 0, {0, 0}, 1}},
                          {0, 1},
                          {},
                          {}};
    problem.posePriors.push_back({0, {}, {1e4, 1e4, 1e4, 1e4, 1e4, 1e4}});
    solve(problem, {.lossScale = 100});
    require(magnitude(problem.unknowns.points[0][0]) < 1e-3, "a point on its ray");
  }
}

}  // namespace

int main(int argc, char** argv) try {
  require(argc == 3, "a set and a folder");
  const SparseModel model = runAndInspect(argv[1], argv[2]);
  solvePoses(model);
  adjust(model);
  const std::vector<float> coordinates{0, 0, 3, 4};
  const OrderedSites sites =
      orderByPlace(sitesAt(Device::Cpu, 2, {Place::at(&coordinates[0], 2), Place::at(&coordinates[2], 2)}));
  require(sites.sites.size() == 2, "two sites");
  std::cout << "as released\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << "expected " << error.what() << '\n';
  return 1;
}
