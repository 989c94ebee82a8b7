#include "densify/texture/texture.h"

#include "densify/texture/bake.h"
#include "densify/texture/simplify.h"
#include "gpu/launch/async.h"

namespace resurface {

// The least budgets suit a mesh of two million faces, or a dozen photos. The most are what a viewer still opens.
TextureOptions TextureOptions::grownFor(size_t meshFaces) const {
  const double growth = greater(static_cast<double>(meshFaces) / 2e6, 1.0);
  TextureOptions grown = *this;
  if (faces == 0) grown.faces = static_cast<int>(lesser(TextureOptions{}.faces * growth, 2e6));
  if (megapixels == 0) grown.megapixels = static_cast<int>(lesser(TextureOptions{}.megapixels * growth, 256.0));
  return grown;
}

Texturing textureMesh(HostMesh mesh, const SparseModel& model, const Photos& photos, const TextureOptions& options,
                      const Progress& progress, std::span<const PhotoWarp> warps) {
  const TextureOptions budgets = options.grownFor(mesh.faces.size());
  const auto report = [&](size_t step) {
    if (progress) progress(step, 10);
  };
  std::vector<TextureView> views;
  for (const uint32_t photo : model.registeredPhotos()) {
    views.push_back({model.camera(photo), [&photos, photo] { return photos[photo]; }});
    if (!warps.empty()) views.back().warp = warps[photo];
  }

  mesh = simplify(std::move(mesh), budgets.faces);
  if (mesh.faces.empty() || views.empty()) return {};
  report(4);
  // Steps that keep few threads busy run beside another.
  auto linked = gpu::runAsync([&] { return neighboursOf(mesh); });
  const FaceObservations observations = findFaceObservations(mesh, views);
  report(5);
  if (options.level) compensateGains(observations, views);
  const FaceNeighbours neighbours = linked.get();
  const std::vector<uint32_t> chosen = choosePhotos(mesh, neighbours, observations, views, options.seamCost);
  report(7);
  auto laidOut = gpu::runAsync(
      [&] { return layOutAtlas(mesh, neighbours, chosen, views, options.maxSize, 1e6 * budgets.megapixels); });
  // Without neighbours there are no seams to level.
  const CornerColours offsets = levelSeams(
      mesh, options.level ? neighbours : FaceNeighbours(chosen.size(), {kNone, kNone, kNone}), chosen, views);
  report(8);
  const AtlasLayout layout = laidOut.get();
  Texturing texturing{bakeAtlases(mesh, layout, offsets, views), static_cast<size_t>(std::ranges::count(chosen, kNone)),
                      layout.charts.size()};
  report(10);
  return texturing;
}

}  // namespace resurface
