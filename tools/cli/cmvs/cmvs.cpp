#include <fmt/core.h>

#include <algorithm>

#include "gpu/base/error.h"
#include "pipeline/base/shell.h"
#include "tools/cli/cmvs/pmvs_commands.h"

namespace resurface {
namespace {

std::string optionFileName(size_t cluster) { return fmt::format("option-{:04}", cluster); }

}  // namespace

void runCmvs(const Path& prefix, size_t maxPhotos, Console& console) {
  const BundleTracks bundle = readBundleTracks(prefix / "bundle.rd.out");
  if (bundle.tracks.empty()) {
    throw Error(Error::Kind::NoReconstruction,
                fmt::format("{} has no point that two cameras see. Export the model with its points.",
                            (prefix / "bundle.rd.out").string()));
  }
  const Overlaps overlaps = overlapsOf(bundle.tracks, bundle.centres.size());
  const Skeleton skeleton{overlaps.size(), clusterViews(overlaps, maxPhotos)};
  std::vector<bool> isKept(overlaps.size());
  for (size_t i = 0; i < skeleton.clusters.size(); ++i) {
    std::vector<Vec3d> centres;
    for (const uint32_t photo : skeleton.clusters[i].targets) {
      centres.push_back(bundle.centres[photo]);
      isKept[photo] = true;
    }
    writeCentres(prefix / fmt::format("centers-{:04}.ply", i), centres);
  }
  writeCentres(prefix / "centers-all.ply", bundle.centres, isKept);
  writeVisData(prefix / "vis.dat", bestNeighbours(overlaps));
  writeSkeleton(prefix / "ske.dat", skeleton);
  console.line(fmt::format("{} of {} photos in {} clusters, written to {}", std::ranges::count(isKept, true),
                           isKept.size(), skeleton.clusters.size(), (prefix / "ske.dat").string()));
}

void runGenOption(const Path& prefix, PmvsOptions options, Console& console) {
  const Skeleton skeleton = readSkeleton(prefix / "ske.dat");
  // Scripts expect "pmvs/" there, which is what the original always writes.
  const Path folder = std::filesystem::canonical(prefix);
  const std::string word = folder.filename() == "pmvs" ? "pmvs/" : quotedForShell((folder / "").string());
  std::string script;
  options.useVisData = true;
  for (size_t i = 0; i < skeleton.clusters.size(); ++i) {
    options.photos = skeleton.clusters[i];
    writePmvsOptions(prefix / optionFileName(i), options);
    script += fmt::format("pmvs2 {} {}\n", word, optionFileName(i));
  }
  writeFile(prefix / "pmvs.sh", script);
  console.line(fmt::format("{} option files, and {}", skeleton.clusters.size(), (prefix / "pmvs.sh").string()));
}

}  // namespace resurface
