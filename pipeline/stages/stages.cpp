#include "pipeline/stages/stages.h"

#include <fmt/core.h>
#include <malloc.h>

#include "datasets/cameras/colmap_writer.h"
#include "datasets/clouds/ply.h"
#include "gpu/base/error.h"
#include "pipeline/report/diagnosis.h"

namespace resurface {

// Raise a stage's version whenever its result changes, so that stored results are not reused.
Stages::Stages(Workspace& workspace, const Dataset& dataset, const Config& config)
    : workspace_(workspace),
      dataset_(dataset),
      config_(config),
      decoded_(dataset),
      ingest_(workspace, "ingest", 3, std::bind_front(&Stages::runIngest, this)),
      features_(workspace, "features", 1, std::bind_front(&Stages::runFeatures, this),
                [this] { return featuresWork(); }),
      match_(workspace, "match", 1, std::bind_front(&Stages::runMatch, this), [this] { return matchWork(); }),
      sparse_(workspace, "sparse", 3, std::bind_front(&Stages::runSparse, this), {},
              {"sparse/cameras.txt", "sparse/images.txt", "sparse/points3D.txt"},
              [this](const std::shared_ptr<const Cameras>& cameras) {
                return [cameras, names = ingest_.result().names](const Path& folder) {
                  writeColmapModel(folder / "sparse", cameras->model, names);
                };
              }),
      depth_(workspace, "depth", 5, std::bind_front(&Stages::runDepth, this), [this] { return depthWork(); }),
      fuse_(workspace, "fuse", 4, std::bind_front(&Stages::runFuse, this), [this] { return fuseWork(); }),
      vote_(
          workspace, "vote", 5, std::bind_front(&Stages::runVote, this), [this] { return voteWork(); }, {"points.ply"},
          std::bind_front(&Stages::pointsWriter, this)),
      mesh_(
          workspace, "mesh", 5, std::bind_front(&Stages::runMesh, this), [this] { return meshWork(); }, {"mesh.ply"},
          std::bind_front(&Stages::meshWriter, this)),
      texture_(
          workspace, "texture", 3, std::bind_front(&Stages::runTexture, this), [this] { return textureWork(); },
          {"model.glb"},
          [](const std::shared_ptr<const std::string>& bytes) {
            return [bytes](const Path& folder) { writeFile(folder / "model.glb", *bytes); };
          }) {
  decoded_.spillInto(workspace.decodedPhotos(), [&workspace] { return workspace.isShared; });
}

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
  if (report.stage("vote") == nullptr) return previewOf(sparse_.result().local(), up, {});
  voteWork();
  const Tiling& tiling = vote_.result();
  return previewOf(sparse_.result().local(), up,
                   CloudInParts{tiling.parts.size(), tiling.pointCount, voteJob_->clouds().source()});
}

void Stages::releaseAfter(std::string_view stage) {
  if (stage == "sparse") {
    features_.release();
    match_.release();
  }
  if (stage == "fuse") {
    depth_.releaseParts();
    if (depthJob_) depthJob_->colours().forget();
  }
  if (stage == "mesh") fuse_.releaseParts();
  malloc_trim(0);  // or what threads freed would stay theirs
}

void Stages::failAsEmpty(std::string_view finding, std::initializer_list<std::string_view> stages,
                         std::string_view remedy) {
  if (const std::optional<std::string> cause = diagnoseMasks(pixels()))
    throw Error(Error::Kind::NoReconstruction, *cause);
  const std::optional<std::string> options = diagnoseOptions(config_, stages);
  throw Error(Error::Kind::NoReconstruction,
              fmt::format("{}. {}{}.", finding, options ? *options + " If it is not that: " : "", remedy));
}

Box Stages::region() { return config_.depth.regionAbout(origin()); }

std::function<void(const Path&)> Stages::pointsWriter(const Held<Tiling>& tiling) {
  voteWork();
  return [cloud = CloudInParts{tiling->parts.size(), tiling->pointCount, voteJob_->clouds().source()},
          origin = origin()](const Path& folder) { writePly(folder / "points.ply", cloud, origin); };
}

std::function<void(const Path&)> Stages::meshWriter(const Held<Weld>& weld) {
  meshWork();
  const auto welded = [weld, &pieces = meshJob_->pieces()](auto member) {
    return [weld, &pieces, member](size_t i) {
      auto values =
          upload(Device::Cpu, std::invoke(member, *weld, i, i < pieces.size() ? pieces[i]->mesh : weld->lids));
      return std::make_shared<decltype(values)>(std::move(values));
    };
  };
  return [mesh = MeshInParts{weld->joints.size(), weld->vertexCount, weld->faceCount, welded(&Weld::verticesOf),
                             welded(&Weld::facesOf)},
          origin = origin()](const Path& folder) { writePly(folder / "mesh.ply", mesh, origin); };
}

}  // namespace resurface
