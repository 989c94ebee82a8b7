// A simplified mesh with the photos on it. All of this runs on the host.
#pragma once

#include "features/photos.h"
#include "geometry/mesh.h"
#include "geometry/sparse_model.h"
#include "gpu/options.h"
#include "gpu/tasks.h"

namespace resurface {

struct TextureOptions {
  int faces = 300000;
  int maxSize = 3200;
  int megapixels = 64;
  int seamCost = 60;
  bool level = true;

  void fields(OptionVisitor& field) {
    field("faces", faces, 100, 100000000, "most triangles in the textured model");
    field("max_size", maxSize, 64, 16384, "photos count as at most this many pixels long; --quality sets it too");
    field("megapixels", megapixels, 1, 16384, "the texture is made coarser until its charts fit this");
    field("seam_cost", seamCost, 0, 1000, "of an edge between two photos; a face from the poorest photo costs 100");
    field("level", level, "even out exposure between photos and across seams");
  }
};

struct Texturing {
  TexturedMesh parts;
  size_t unseenFaces = 0;
  size_t charts = 0;
};

// Only the model's cameras are used.
Texturing textureMesh(HostMesh mesh, const SparseModel& model, const Photos& photos, const TextureOptions& options,
                      const Progress& progress = {});

}  // namespace resurface
