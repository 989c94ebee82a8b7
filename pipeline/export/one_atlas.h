// `--faces` and `--atlas`: a model that can be edited, with few charts in one square atlas, and a normal map.
#pragma once

#include "datasets/meshes/model_files.h"
#include "resurface/reconstruction.h"

namespace resurface {

struct OneAtlasModel {
  ShadedPart part;
  size_t charts;
  int side;
};

// `shape` gives the normals. Throws if the charts do not fit the atlas.
OneAtlasModel rebakeIntoOneAtlas(Model model, HostMesh shape, const RebakeOptions& options);

}  // namespace resurface
