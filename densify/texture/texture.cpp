#include "densify/texture/texture.h"

#include "densify/atlas/given_mesh.h"
#include "densify/depth/resample.h"
#include "densify/texture/bake.h"
#include "densify/texture/gains.h"
#include "densify/texture/simplify.h"
#include "gpu/cache/item_cache.h"
#include "gpu/launch/async.h"

namespace resurface {

// The least budgets suit a mesh of 800,000 faces, or a dozen photos. The most are what a viewer still opens.
TextureOptions TextureOptions::grownFor(size_t meshFaces) const {
  const double growth = greater(static_cast<double>(meshFaces) / 8e5, 1.0);
  TextureOptions grown = *this;
  if (faces == 0) grown.faces = static_cast<int>(lesser(TextureOptions{}.faces * growth, 2e6));
  if (megapixels == 0) grown.megapixels = static_cast<int>(lesser(TextureOptions{}.megapixels * growth, 256.0));
  return grown;
}

Texturing textureMesh(HostMesh mesh, const SparseModel& model, const Photos& photos, const TextureOptions& options,
                      const Progress& progress, std::span<const PhotoWarp> warps, Device device) {
  const TextureOptions budgets = options.grownFor(mesh.faces.size());
  const auto report = [&](size_t step) {
    if (progress) progress(step, 10);
  };
  // A triangle's image is no triangle in a wide photo, and may even wrap round it, so its pinhole views paint instead.
  const ViewModel split = splitIntoViews({model.lenses, model.shots, {}});
  const auto warpOf = [&](uint32_t photo) { return warps.empty() ? PhotoWarp{} : warps[photo]; };
  const ItemCache<ViewPhoto> resampled("view", Device::Cpu, split.photos.size(), [&](size_t view) {
    const uint32_t photo = split.photos[view];
    const auto [pixels, mask] = photos[photo];
    return photoOfView(*pixels, model.intrinsicsOf(photo), {split.model.intrinsicsOf(view), split.turns[view]}, *mask,
                       warpOf(photo));
  });
  std::vector<TextureView> views;
  for (const uint32_t view : split.model.registeredPhotos()) {
    const uint32_t photo = split.photos[view];
    const auto holdView = [&resampled, view] {
      const Held<ViewPhoto> held = resampled[view];
      return HeldPhoto{{held, &held->pixels}, {held, &held->mask}};
    };
    if (model.intrinsicsOf(photo).isWide()) {
      views.push_back({split.model.camera(view), holdView});
    } else {
      views.push_back({model.camera(photo), [&photos, photo] { return photos[photo]; }, {1, 1, 1}, warpOf(photo)});
    }
  }

  mesh = simplify(std::move(mesh), budgets.faces);
  if (mesh.faces.empty() || views.empty()) return {};
  report(4);
  // Steps that keep few threads busy run beside another.
  auto linked = gpu::runAsync([&] { return neighboursOf(mesh); });
  const FaceObservations observations = findFaceObservations(mesh, views, device);
  report(5);
  if (options.level) compensateGains(observations, views);
  const FaceNeighbours neighbours = linked.get();
  const std::vector<uint32_t> chosen = choosePhotos(mesh, neighbours, observations, views, options.seamCost);
  report(7);
  auto laidOut = gpu::runAsync(
      [&] { return layOutAtlas(mesh, neighbours, chosen, views, options.maxSize, 1e6 * budgets.megapixels); });
  // Without neighbours there are no seams to level.
  const CornerColours offsets =
      levelSeams(mesh, options.level ? neighbours : FaceNeighbours(chosen.size(), {kNone, kNone, kNone}), chosen, views,
                 static_cast<float>(options.fade));
  report(8);
  const AtlasLayout layout = laidOut.get();
  Texturing texturing{bakeAtlases(mesh, layout, offsets, views, device),
                      static_cast<size_t>(std::ranges::count(chosen, kNone)), layout.charts.size()};
  if (options.unwrap) texturing.charts = unwrapAndRepaint(texturing.parts);
  report(10);
  return texturing;
}

}  // namespace resurface
