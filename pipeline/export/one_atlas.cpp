#include "pipeline/export/one_atlas.h"

#include <fmt/core.h>

#include "datasets/photos/photo_file.h"
#include "densify/texture/rebake.h"
#include "gpu/base/error.h"
#include "pipeline/export/atlases.h"

namespace resurface {

OneAtlasModel rebakeIntoOneAtlas(Model model, HostMesh shape, const RebakeOptions& options) {
  constexpr int kQuality = 92;
  const FineSurface fine(std::move(shape), decodeAtlases(std::move(model)));
  const CoarseSurface coarse = options.faces == 0 ? unwrapped(fine, fine.weldedMesh()) : coarsen(fine, options.faces);
  if (coarse.charts.empty()) throw Error(Error::Kind::BadInput, "no face is left of the model. Give a larger --faces.");
  const int side = options.atlas == 0 ? atlasSideFor(coarse.texels) : options.atlas;
  std::optional<NormalMappedPart> baked = rebakeIntoSquare(fine, coarse, side);
  if (!baked) {
    throw Error(
        Error::Kind::BadInput,
        fmt::format("the model falls into {} charts, which one atlas cannot keep apart. Give a smaller --faces, "
                    "or crop the model.",
                    coarse.charts.size()));
  }
  const auto encoded = [&](const Image<Rgb>& map) {
    return options.textures == "png" ? encodePng(map) : encodeJpeg(map, kQuality);
  };
  return {{{std::move(baked->mesh), std::move(baked->uvs), encoded(baked->atlas)},
           std::move(baked->normals),
           std::move(baked->tangents),
           encoded(baked->normalMap)},
          coarse.charts.size(),
          side};
}

}  // namespace resurface
