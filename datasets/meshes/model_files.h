// Meshes for other programs: GLB, OBJ and STL.
#pragma once

#include "datasets/io/files.h"
#include "geometry/model/mesh.h"

namespace resurface {

// A mesh with a texture, or with vertex colours if `jpeg` is empty.
struct ModelPart {
  HostMesh mesh;
  std::vector<Vec2f> uvs;  // as in a TexturedPart
  std::string jpeg;
};

using Model = std::vector<ModelPart>;

Model encodeAtlases(TexturedMesh parts);

// The rotation that takes `up`, an axis or its opposite, to y.
Mat3d rotationToYUp(const Vec3d& up);

// The bytes of a GLB file. The positions are rotated so that `up` is y, as glTF requires.
std::string encodeGlb(const Model& model, const Vec3d& up);

// Reads a file that encodeGlb made with the same `up`.
Model readGlb(const Path& path, const Vec3d& up);

// The materials and textures are written beside the OBJ file, and named after it.
void writeObj(const Path& path, const Model& model);

// Writes the binary form of STL.
void writeStl(const Path& path, const HostMesh& mesh);

}  // namespace resurface
