// Meshes for other programs: GLB, OBJ and STL.
#pragma once

#include "datasets/io/files.h"
#include "geometry/model/mesh.h"

namespace resurface {

// With a texture, or else with vertex colours.
struct ModelPart {
  HostMesh mesh;
  std::vector<Vec2f> uvs;  // as in a TexturedPart
  std::string jpeg;
};

using Model = std::vector<ModelPart>;

Model encodeAtlases(TexturedMesh parts);

// Carries `up`, an axis or its opposite, onto y.
Mat3d rotationToYUp(const Vec3d& up);

// The bytes of a file, whose positions are turned so that `up` is y.
std::string encodeGlb(const Model& model, const Vec3d& up);

// A file that encodeGlb made with the same `up`.
Model readGlb(const Path& path, const Vec3d& up);

// Materials and textures are written beside it, named after it.
void writeObj(const Path& path, const Model& model);

// Binary.
void writeStl(const Path& path, const HostMesh& mesh);

}  // namespace resurface
