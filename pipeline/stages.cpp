#include "pipeline/stages.h"

#include "datasets/colmap_writer.h"
#include "datasets/ply.h"

namespace resurface {
namespace {

template <class Result>
typename Stage<Result>::Publish asPly(const char* name) {
  return [name](const std::shared_ptr<const Result>& result) {
    return [name, result](const Path& folder) { writePly(folder / name, *result); };
  };
}

}  // namespace

// Raise a stage's version whenever its result changes, so that stored results are not reused.
Stages::Stages(Workspace& workspace, const Dataset& dataset, const Config& config)
    : dataset_(dataset),
      config_(config),
      ingest_(workspace, "ingest", 1, std::bind_front(&Stages::runIngest, this)),
      features_(workspace, "features", 1, std::bind_front(&Stages::runFeatures, this)),
      match_(workspace, "match", 1, std::bind_front(&Stages::runMatch, this)),
      sparse_(workspace, "sparse", 1, std::bind_front(&Stages::runSparse, this),
              {"sparse/cameras.txt", "sparse/images.txt", "sparse/points3D.txt"},
              [this](const std::shared_ptr<const SparseModel>& model) {
                return [model, names = ingest_.result().names](const Path& folder) {
                  writeColmapModel(folder / "sparse", *model, names);
                };
              }),
      depth_(workspace, "depth", 2, std::bind_front(&Stages::runDepth, this)),
      fuse_(workspace, "fuse", 1, std::bind_front(&Stages::runFuse, this)),
      vote_(workspace, "vote", 2, std::bind_front(&Stages::runVote, this), {"points.ply"},
            asPly<PointCloud>("points.ply")),
      mesh_(workspace, "mesh", 2, std::bind_front(&Stages::runMesh, this), {"mesh.ply"}, asPly<Mesh>("mesh.ply")) {}

void Stages::refreshDebugFiles(const StageReport& stage, const Path& folder, bool wanted) {
  if (stage.name != "vote") return;
  const Path file = folder / "stages/vote/saliency.ply";
  if (wanted) return writePly(file, colourBySaliency(fuse_.result().points, config_.vote));
  if (!stage.cached) std::filesystem::remove(file);
}

void Stages::releaseAfter(std::string_view stage) {
  if (stage == "sparse") {
    features_.release();
    match_.release();
  }
  if (stage == "depth") pixels_.clear();
  if (stage == "fuse") depth_.release();
}

std::span<const Image<Rgb>> Stages::pixels() {
  const PhotoSet& set = ingest_.result();
  if (pixels_.empty()) pixels_ = decodePhotos(dataset_, set);
  return pixels_;
}

}  // namespace resurface
