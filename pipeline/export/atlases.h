#pragma once

#include "datasets/meshes/model_files.h"

namespace resurface {

// Of the run's model.glb. Throws if one is damaged.
TexturedMesh decodeAtlases(Model model);

}  // namespace resurface
