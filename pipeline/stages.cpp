#include "pipeline/stages.h"

#include "datasets/colmap_writer.h"
#include "datasets/ply.h"

namespace resurface {

template <class Result>
typename Stage<Result>::Publish Stages::asPly(const char* name) {
  return [this, name](const std::shared_ptr<const Result>& result) {
    return [name, result, origin = sparse_.result().origin](const Path& folder) {
      writePly(folder / name, *result, origin);
    };
  };
}

// Raise a stage's version whenever its result changes, so that stored results are not reused.
Stages::Stages(Workspace& workspace, const Dataset& dataset, const Config& config)
    : dataset_(dataset),
      config_(config),
      ingest_(workspace, "ingest", 2, std::bind_front(&Stages::runIngest, this)),
      features_(workspace, "features", 1, std::bind_front(&Stages::runFeatures, this)),
      match_(workspace, "match", 1, std::bind_front(&Stages::runMatch, this)),
      sparse_(workspace, "sparse", 2, std::bind_front(&Stages::runSparse, this),
              {"sparse/cameras.txt", "sparse/images.txt", "sparse/points3D.txt"},
              [this](const std::shared_ptr<const Cameras>& cameras) {
                return [cameras, names = ingest_.result().names](const Path& folder) {
                  writeColmapModel(folder / "sparse", cameras->model, names);
                };
              }),
      depth_(workspace, "depth", 3, std::bind_front(&Stages::runDepth, this)),
      fuse_(workspace, "fuse", 2, std::bind_front(&Stages::runFuse, this)),
      vote_(workspace, "vote", 3, std::bind_front(&Stages::runVote, this), {"points.ply"},
            asPly<PointCloud>("points.ply")),
      mesh_(workspace, "mesh", 3, std::bind_front(&Stages::runMesh, this), {"mesh.ply"}, asPly<Mesh>("mesh.ply")),
      texture_(workspace, "texture", 1, std::bind_front(&Stages::runTexture, this), {"model.glb"},
               [](const std::shared_ptr<const std::string>& bytes) {
                 return [bytes](const Path& folder) { writeFile(folder / "model.glb", *bytes); };
               }) {}

std::vector<DatasetPhoto> Stages::photos() {
  std::vector<DatasetPhoto> usable;
  for (const uint32_t index : ingest_.result().datasetIndices) usable.push_back(dataset_.photos[index]);
  return usable;
}

std::vector<Vec2<int>> Stages::photoSizes() {
  const SparseModel& start = ingest_.result().start;
  std::vector<Vec2<int>> sizes;
  for (size_t photo = 0; photo < start.shots.size(); ++photo)
    sizes.push_back({start.intrinsicsOf(photo).width, start.intrinsicsOf(photo).height});
  return sizes;
}

Preview Stages::preview(const RunReport& report) {
  if (report.stage("sparse") == nullptr) return {};
  const Vec3d up = sparse_.report().notes.vector("up");
  return previewOf(sparse_.result().local(), up, report.stage("vote") == nullptr ? nullptr : &vote_.result());
}

void Stages::releaseAfter(std::string_view stage) {
  if (stage == "sparse") {
    features_.release();
    match_.release();
  }
  if (stage == "fuse") depth_.release();
  if (stage == "mesh") fuse_.release();
}

Box Stages::region() { return config_.depth.regionAbout(sparse_.result().origin); }

const PhotoPixels& Stages::pixels() {
  const PhotoSet& set = ingest_.result();
  if (pixels_.colours.empty()) pixels_ = decodePhotos(dataset_, set);
  return pixels_;
}

}  // namespace resurface
