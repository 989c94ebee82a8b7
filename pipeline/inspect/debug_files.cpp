#include "pipeline/inspect/debug_files.h"

#include <fmt/core.h>

#include <set>

#include "datasets/clouds/ply.h"
#include "datasets/photos/photo_file.h"
#include "pipeline/inspect/pictures.h"

namespace resurface {
namespace {

// All pairs would be too many files.
std::set<const ViewPair*> strongestPairOfEachPhoto(Inspection& run) {
  const auto strength = [](const ViewPair* pair) {
    return pair == nullptr ? 0 : pair->matches.size() + pair->bandMatches.size();
  };
  std::vector<const ViewPair*> best(run.photoSet().names.size());
  for (const ViewPair& pair : run.pairs()) {
    for (const uint32_t photo : {pair.first, pair.second})
      best[photo] = strength(&pair) > strength(best[photo]) ? &pair : best[photo];
  }
  std::erase(best, nullptr);
  return {best.begin(), best.end()};
}

}  // namespace

void writeDebugFiles(const Path& folder, const RunReport& report, const Config& config, const Progress& progress) {
  Inspection run({folder, report}, config);
  const auto pathOf = [&](std::string_view stage, const std::string& name) {
    return folder / "stages" / stage / "debug" / name;
  };
  std::vector<std::function<void()>> pictures;
  for (const PictureKind& kind : pictureKinds()) {
    for (size_t photo = 0; photo < report.photos.size() && run.reached(kind.stage); ++photo) {
      pictures.emplace_back([&, photo] {
        const std::string name = fmt::format("{:04}-{}-{}.png", photo + 1,
                                             Path(report.photos[photo].name).stem().string().substr(0, 200), kind.name);
        if (const auto picture = kind.draw(run, photo)) writePhoto(pathOf(kind.stage, name), *picture);
      });
    }
  }
  if (run.reached(stage::kMatch)) {
    writePhoto(pathOf(stage::kMatch, "graph.png"), drawMatchGraph(run));
    for (const ViewPair* pair : strongestPairOfEachPhoto(run)) {
      pictures.emplace_back([&, pair] {
        writePhoto(pathOf(stage::kMatch, fmt::format("{:04}-{:04}-matches.png", pair->first + 1, pair->second + 1)),
                   drawMatches(run, *pair));
      });
    }
  }
  gpu::forEachTask(
      pictures.size(), [&](size_t i) { pictures[i](); }, progress);
  const Vec3d origin = run.run().worldFrame().localOrigin;
  for (const CloudKind& kind : cloudKinds()) {
    if (run.reached(kind.stage) && kind.name != "kept")
      writePly(pathOf(kind.stage, std::string(kind.name) + ".ply"), kind.make(run), origin);
  }
  if (run.reached(stage::kMesh)) writePly(pathOf(stage::kMesh, "before-cut.ply"), run.meshBeforeCut(), origin);
}

}  // namespace resurface
