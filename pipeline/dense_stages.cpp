// The stages from cameras to the mesh.
#include <fmt/core.h>

#include <atomic>

#include "datasets/model_files.h"
#include "gpu/error.h"
#include "pipeline/stages.h"

namespace resurface {
namespace {

void requireSome(size_t count, std::string_view what) {
  if (count > 0) return;
  throw Error(Error::Kind::NoReconstruction,
              fmt::format("the cameras are in sparse/, but {}. Add sharp photos, so that three or more see each "
                          "part of a textured surface from a step apart.",
                          what));
}

}  // namespace

std::vector<DepthView> Stages::runDepth(StageReport& report, const Progress& progress) {
  const SparseModel model = sparse_.result().local();
  const Stopwatch stopwatch;
  std::atomic<size_t> resumed = 0;
  const auto keeper = [&](size_t pass, size_t view, const std::function<Image<DepthPixel>()>& make) {
    const std::string name = fmt::format("{}-{}", pass, view);
    Image<DepthPixel> map;
    const auto transfer = [&](Archive& archive) { archive(map); };
    if (depth_.readPart(name, transfer)) {
      ++resumed;
      return map;
    }
    map = make();
    // A GPU makes a map faster than a disk takes it, so only a long stage is worth keeping there.
    if (report.device == Device::Cpu || stopwatch.seconds() > 10) depth_.writePart(name, transfer);
    return map;
  };
  std::vector<DepthView> views = estimateDepth(report.device, model, pixels().colours, config_.depth,
                                               {pixels().masks, region()}, progress, keeper);
  report.notes.add("maps_resumed", resumed.load());
  requireSome(views.size(), "no two of them see the same surface from different places");
  for (const uint32_t photo : model.registeredPhotos()) {
    if (std::ranges::binary_search(views, photo, {}, &DepthView::photo)) continue;
    report.notes.warnings.push_back(fmt::format(
        "{} has no depth map: no other photo sees its surface from another place.", ingest_.result().names[photo]));
  }
  size_t pixelCount = 0;
  for (const DepthView& view : views) pixelCount += view.depth.pixels.size();
  report.notes.add("maps", views.size());
  report.notes.add("pixels", pixelCount);
  report.notes.summary =
      fmt::format("{} depth maps, {:.1f} megapixels", views.size(), static_cast<double>(pixelCount) / 1e6);
  return views;
}

Fusion Stages::runFuse(StageReport& report, const Progress& progress) {
  Fusion fusion = fuse(report.device, depth_.result(), config_.fuse, region(), progress);
  if (fusion.points.empty() && region().isBounded()) {
    throw Error(Error::Kind::NoReconstruction,
                "no surface was found within the region. Read its corners off sparse/points3D.txt, or off the "
                "points.ply of a run without it.");
  }
  requireSome(fusion.points.size(), "the depth maps agree nowhere");
  std::vector<double> coverage(ingest_.result().names.size(), NAN);
  for (size_t i = 0; i < fusion.sights.size(); ++i)
    coverage[depth_.result()[i].photo] = 100 * coverageOf(fusion.sights[i]);
  report.notes.add("depth_coverage", coverage);
  report.notes.add("points", fusion.points.size());
  report.notes.summary = fmt::format("{} points", fusion.points.size());
  return fusion;
}

PointCloud Stages::runVote(StageReport& report, const Progress& /*progress*/) {
  const PointCloud& fused = fuse_.result().points;
  PointCloud points = voteAmongPoints(fused, config_.vote);
  requireSome(points.size(), "the points form no surface");
  report.notes.add("points", points.size());
  report.notes.add("outliers", fused.size() - points.size());
  report.notes.summary = fmt::format("{} points kept, {} outliers", points.size(), fused.size() - points.size());
  return points;
}

Mesh Stages::runMesh(StageReport& report, const Progress& progress) {
  Mesh mesh = reconstructSurface(vote_.result(), fuse_.result().sights, config_.mesh, region(), progress);
  requireSome(mesh.faces.size(), "the points are too few for a mesh");
  report.notes.add("vertices", mesh.vertices.size());
  report.notes.add("faces", mesh.faces.size());
  report.notes.summary = fmt::format("{} triangles", mesh.faces.size());
  return mesh;
}

std::string Stages::runTexture(StageReport& report, const Progress& progress) {
  report.device = Device::Cpu;
  Texturing texturing = textureMesh(download(mesh_.result()), sparse_.result().local(), pixels().colours,
                                    pixels().masks, config_.texture, progress);
  size_t faces = 0;
  size_t texels = 0;
  for (const TexturedPart& part : texturing.parts) {
    faces += part.mesh.faces.size();
    texels += part.atlas.pixels.size();
  }
  requireSome(faces, "the mesh is too small to texture");
  report.notes.add("faces", faces);
  report.notes.add("unseen_faces", texturing.unseenFaces);
  report.notes.add("charts", texturing.charts);
  report.notes.add("texels", texels);
  report.notes.summary =
      fmt::format("{} triangles, {:.0f} megapixels of texture", faces, static_cast<double>(texels) / 1e6);
  return encodeGlb(encodeAtlases(std::move(texturing.parts)), sparse_.report().notes.vector("up"));
}

}  // namespace resurface
