// The stages from cameras to the mesh.
#include <fmt/format.h>

#include "datasets/meshes/model_files.h"
#include "densify/texture/simplify.h"
#include "gpu/base/error.h"
#include "pipeline/stages/stages.h"

namespace resurface {

void Stages::requireSome(size_t count, std::string_view finding, std::initializer_list<std::string_view> stages) {
  if (count > 0) return;
  failAsEmpty(fmt::format("the cameras are in sparse/, but {}", finding), stages,
              "Add sharp photos, so that three or more see each part of a textured surface from a step apart");
}

StageWork Stages::depthWork() {
  if (!depthJob_) {
    depth_(plans_.emplace("plan", Device::Cpu, 1, [this](size_t /*only*/) {
      const Cameras& cameras = sparse_.result();
      std::vector<ViewPlan> plans = planViews(cameras.local(), config_.depth.maxSize);
      for (ViewPlan& plan : plans) plan.warp = cameras.warps.empty() ? PhotoWarp{} : cameras.warps[plan.photo];
      return plans;
    }));
    depthJob_.emplace(workspace_.device, (*plans_)[0], pixels(), config_.depth, region()).forEachShelf(depth_);
  }
  return {{depthJob_->steps().begin(), depthJob_->steps().end()}, {&*plans_, &depthJob_->maps()}};
}

std::vector<ViewPlan> Stages::runDepth(StageReport& report, const Progress& /*progress*/) {
  std::vector<ViewPlan> views;
  size_t pixelCount = 0;
  for (const ViewPlan& plan : depthJob_->plans()) {
    views.push_back({plan.photo, plan.camera, plan.neighbours, plan.lens});
    pixelCount += size_t{1} * plan.camera.intrinsics.width * plan.camera.intrinsics.height;
  }
  requireSome(views.size(), "no two of them see the same surface from different places", {"depth"});
  for (const uint32_t photo : sparse_.result().model.registeredPhotos()) {
    if (std::ranges::binary_search(views, photo, {}, &ViewPlan::photo)) continue;
    report.notes.warnings.push_back(fmt::format(
        "{} has no depth map: no other photo sees its surface from another place.", ingest_.result().names[photo]));
  }
  report.notes.add("maps", views.size());
  report.notes.add("pixels", pixelCount);
  report.notes.summary =
      fmt::format("{} depth maps, {:.1f} megapixels", views.size(), static_cast<double>(pixelCount) / 1e6);
  return views;
}

StageWork Stages::fuseWork() {
  if (!fusionJob_) {
    depthWork();
    fusionJob_
        .emplace(workspace_.device, depthJob_->plans(), depthJob_->maps().source(), depthJob_->colours().source(),
                 config_.fuse, region())
        .forEachShelf(fuse_);
  }
  return {{fusionJob_->steps().begin(), fusionJob_->steps().end()}, {&fusionJob_->sights(), &fusionJob_->clouds()}};
}

FusedSet Stages::runFuse(StageReport& report, const Progress& /*progress*/) {
  const std::span<const ViewPlan> plans = depthJob_->plans();
  FusedSet fused{planTiles(plans.size(), fusionJob_->cloudSummaries().source(), config_.fuse.tilePoints), {}};
  const size_t count = fused.tiling.pointCount;
  if (count == 0 && region().isBounded()) {
    throw Error(Error::Kind::NoReconstruction,
                "no surface was found within the region. Read its corners off sparse/points3D.txt, or off the "
                "points.ply of a run without it.");
  }
  requireSome(count, "the depth maps agree nowhere", {"depth", "fuse"});
  std::vector<double> coverage(ingest_.result().names.size(), NAN);
  const Held<SetConsensus> consensus = fusionJob_->consensus();
  std::vector<std::string> outvoted;
  for (size_t i = 0; i < plans.size(); ++i) {
    if (!consensus->rivals[i].empty()) outvoted.push_back(ingest_.result().names[plans[i].photo]);
    const Held<SightSummary> summary = fusionJob_->sightSummaries()[i];
    coverage[plans[i].photo] = 100.0 * summary->coverage;
    fused.ranges.push_back({Pinhole::of(plans[i].camera), summary->farthest});
  }
  if (!outvoted.empty()) {
    report.notes.warnings.push_back(fmt::format(
        "part of the scene lies elsewhere in these photos than in most: {}. It moved, or their cameras are wrong. They "
        "add only what the others do not see. Keep the subject still, or leave them out.",
        fmt::join(outvoted, ", ")));
  }
  report.notes.add("outvoted_photos", outvoted.size());
  report.notes.add("depth_coverage", coverage);
  report.notes.add("points", count);
  report.notes.summary = fmt::format("{} points", count);
  return fused;
}

StageWork Stages::voteWork() {
  if (!voteJob_) {
    fuseWork();
    voteJob_.emplace(workspace_.device, TiledCloud{fuse_.result().tiling, fusionJob_->clouds().source()}, config_.vote)
        .forEachShelf(vote_);
  }
  return {{voteJob_->step()}, {&voteJob_->clouds()}};
}

Tiling Stages::runVote(StageReport& report, const Progress& /*progress*/) {
  Tiling tiling = planTiles(voteJob_->clouds().size(), voteJob_->summaries().source(), config_.fuse.tilePoints);
  const size_t kept = tiling.pointCount;
  const size_t outliers = fuse_.result().tiling.pointCount - kept;
  requireSome(kept, "the points form no surface", {"fuse", "vote"});
  report.notes.add("points", kept);
  report.notes.add("outliers", outliers);
  report.notes.summary = fmt::format("{} points kept, {} outliers", kept, outliers);
  return tiling;
}

StageWork Stages::meshWork() {
  if (!meshJob_) {
    voteWork();
    meshJob_
        .emplace(workspace_.device, TiledCloud{vote_.result(), voteJob_->clouds().source()}, fuse_.result().ranges,
                 fusionJob_->sights().source(), config_.mesh, region())
        .forEachShelf(mesh_);
  }
  return {{meshJob_->step()}, {&meshJob_->pieces()}};
}

Weld Stages::runMesh(StageReport& report, const Progress& /*progress*/) {
  Weld weld(meshJob_->pieces().size(), meshJob_->outlines().source());
  requireSome(weld.faceCount, "the points are too few for a mesh", {"fuse", "vote", "mesh"});
  report.notes.add("vertices", weld.vertexCount);
  report.notes.add("faces", weld.faceCount);
  report.notes.add("tiles", meshJob_->pieces().size());
  report.notes.add("seam_edges", weld.seamEdges);
  report.notes.add("seam_edges_with_lids", weld.lids.faces.size());
  report.notes.add("seam_edges_open", weld.openSeamEdges);
  report.notes.summary = fmt::format("{} triangles", weld.faceCount);
  return weld;
}

StageWork Stages::textureWork() {
  if (!thinPieces_) {
    meshWork();
    texture_(thinPieces_.emplace("thin", Device::Cpu, meshJob_->pieces().size(),
                                 [this, faces = mesh_.result().faceCount](size_t tile) {
                                   return thinPiece(mesh_.result().aligned(tile, meshJob_->pieces()[tile]->mesh), faces,
                                                    config_.texture.grownFor(faces).faces);
                                 }));
  }
  constexpr size_t kBytesPerFace = 80;
  const size_t bytesEach = kBytesPerFace * mesh_.result().faceCount / thinPieces_->size();
  return {{{"tiles", {&*thinPieces_}, {}, bytesEach, Device::Cpu, 4}}, {}};
}

std::string Stages::runTexture(StageReport& report, const Progress& progress) {
  report.device = Device::Cpu;
  HostMesh mesh = joinPieces(thinPieces_->size() + 1, [this, &lids = mesh_.result().lids](size_t i) {
    return i < thinPieces_->size() ? (*thinPieces_)[i] : borrowed(lids);
  });
  Texturing texturing =
      textureMesh(std::move(mesh), sparse_.result().local(), pixels(),
                  config_.texture.grownFor(mesh_.result().faceCount), progress, sparse_.result().warps);
  size_t faces = 0;
  size_t texels = 0;
  for (const TexturedPart& part : texturing.parts) {
    faces += part.mesh.faces.size();
    texels += part.atlas.pixels.size();
  }
  requireSome(faces, "the mesh is too small to texture", {"mesh", "texture"});
  report.notes.add("faces", faces);
  report.notes.add("unseen_faces", texturing.unseenFaces);
  report.notes.add("charts", texturing.charts);
  report.notes.add("texels", texels);
  report.notes.summary =
      fmt::format("{} triangles, {:.0f} megapixels of texture", faces, static_cast<double>(texels) / 1e6);
  return encodeGlb(encodeAtlases(std::move(texturing.parts)), sparse_.report().notes.vector("up"));
}

}  // namespace resurface
