// Texture mapping after Waechter, Moehrle and Goesele (2014): simplify the mesh, select a view per face, level the
// seams, and bake the atlases. Visibility and baking run on the device.
#pragma once

#include "features/photos/photos.h"
#include "geometry/camera/photo_warp.h"
#include "geometry/model/mesh.h"
#include "gpu/base/options.h"
#include "gpu/launch/tasks.h"

namespace resurface {

struct TextureOptions {
  int faces = 300000;
  int maxSize = 3200;
  int megapixels = 64;
  int seamCost = 60;
  bool level = true;
  double fade = 0;
  bool unwrap = false;

  void fields(OptionVisitor& field) {
    field("faces", faces, 0, 100000000,
          "most triangles in the textured model; 0 for a number that grows with the mesh");
    field("max_size", maxSize, 64, 16384, "photos count as at most this many pixels long; --quality sets it too");
    field("megapixels", megapixels, 0, 16384,
          "the texture is made coarser until its charts fit this; 0 to grow with the mesh");
    field("seam_cost", seamCost, 0, 1000, "of an edge between two photos; a face from the poorest photo costs 100");
    field("level", level, "even out exposure between photos and across seams");
    field("fade", fade, 0, 1, "unseen faces fade to the mean colour around them over this share of the model's size");
    field("unwrap", unwrap, "a few large charts by shape, which can be painted on, and not many by photo; slower");
  }

  // Returns these options with each budget of 0 replaced by one that suits a mesh of so many faces.
  [[nodiscard]] TextureOptions grownFor(size_t meshFaces) const;
};

struct Texturing {
  TexturedMesh parts;
  size_t unseenFaces = 0;
  size_t charts = 0;
};

// Only the model's cameras are used. `warps` holds one per photo, or none.
Texturing textureMesh(HostMesh mesh, const SparseModel& model, const Photos& photos, const TextureOptions& options,
                      const Progress& progress = {}, std::span<const PhotoWarp> warps = {},
                      Device device = Device::Cpu);

}  // namespace resurface
