#include "pipeline/export/atlases.h"

#include "datasets/photos/photo_file.h"
#include "gpu/base/error.h"

namespace resurface {

TexturedMesh decodeAtlases(Model model) {
  TexturedMesh parts;
  for (ModelPart& part : model) {
    LoadedPhoto atlas = part.texture.empty() ? LoadedPhoto{} : decodePhoto(part.texture);
    if (!atlas.problem.empty()) {
      throw Error(Error::Kind::BadInput,
                  "a texture of model.glb is damaged. Run resurface again, which writes it anew.");
    }
    parts.push_back({std::move(part.mesh), std::move(part.uvs), std::move(atlas.pixels)});
  }
  return parts;
}

}  // namespace resurface
