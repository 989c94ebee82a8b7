// resurface_quality WORK SET...: the figures for points and meshes in docs/results.md.
#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "tools/bench/quality/holdout.h"
#include "tools/bench/quality/truth.h"

namespace resurface::bench {
namespace {

void printAgainstTruth(const std::string& label, const Path& result, const Path& truth) {
  const TruthScore score = scoreAgainstTruth(readMesh(result), truth);
  for (const ScoreAtTolerance& at : score.tolerances) {
    fmt::print("{}, {} mm: precision {:.1f}, recall {:.1f}, F {:.1f}", label, at.millimetres, at.precision, at.recall,
               at.f());
    for (const auto& [part, recall] : at.recallOfParts) fmt::print(", {} {:.1f}", part, recall);
    fmt::print("\n");
  }
  if (score.normalError) fmt::print("{}: normals off by {:.1f} degrees\n", label, *score.normalError);
}

// `other` is a mesh to score in place of ours, or empty.
void measure(const Path& set, const Path& work, const Config& config, const Path& other) {
  const std::string name = std::filesystem::canonical(set).filename();
  const RunRequest request{{set, work / name}, config, {}, "mesh", ""};
  Console silent(nullptr);
  if (std::filesystem::exists(set / "truth/surface.ply")) {
    if (other.empty()) {
      run(request, silent);
      printAgainstTruth(name + ", points", work / name / "points.ply", set / "truth");
    }
    printAgainstTruth(name + ", mesh", other.empty() ? work / name / "mesh.ply" : other, set / "truth");
    return;
  }
  const HostMesh mesh = readMesh(other.empty() ? meshWithoutSomePhotos(request, silent) : other);
  const HoldoutScore score = scoreOnPhotosLeftOut(mesh, work / name);
  fmt::print("{}: explained {:.1f}, covered {:.1f}, rough {:.1f}, {} faces\n", name, score.explained, score.covered,
             score.rough, mesh.faces.size());
}

}  // namespace
}  // namespace resurface::bench

int main(int argc, char** argv) try {
  CLI::App app("Scores each set's mesh against its truth/surface.ply, or else on photos that are left out.");
  resurface::Path work;
  resurface::Path other;
  std::vector<resurface::Path> sets;
  std::vector<std::string> assignments;
  app.add_option("WORK", work, "the runs go here, and are reused")->required();
  app.add_option("SET", sets, "folders of photos")->required()->check(CLI::ExistingDirectory);
  app.add_option("--set", assignments, "STAGE.OPTION=VALUE, as for resurface run")->allow_extra_args(false);
  app.add_option("--mesh", other, "score this PLY instead, made from the set or from WORK/SET/kept");
  CLI11_PARSE(app, argc, argv);
  resurface::Config config;
  for (const std::string& assignment : assignments) config.set(assignment);
  for (const resurface::Path& set : sets) resurface::bench::measure(set, work, config, other);
  return 0;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 1;
}
