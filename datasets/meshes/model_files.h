// Meshes for other programs: GLB, USDZ, OBJ, STL and 3MF.
#pragma once

#include "datasets/io/files.h"
#include "datasets/meshes/length_unit.h"
#include "geometry/model/mesh.h"

namespace resurface {

// A mesh with a texture, or with vertex colours if that is empty.
struct ModelPart {
  HostMesh mesh;
  std::vector<Vec2f> uvs;  // as in a TexturedPart
  std::string texture;     // the bytes of a JPEG or a PNG
};

using Model = std::vector<ModelPart>;

// A part with what a viewer needs to light it.
struct ShadedPart : ModelPart {
  std::vector<Vec3f> normals;     // per vertex
  std::vector<Vec3f> tangents{};  // per vertex, with a normal map; the bitangent is cross(normal, tangent)
  std::string normalMap{};        // like the texture, in tangent space; or empty
};

using ShadedModel = std::vector<ShadedPart>;

Model encodeAtlases(TexturedMesh parts);

// "png" or "jpg", for a texture's bytes.
inline std::string_view suffixOfTexture(std::string_view bytes) { return bytes.starts_with("\x89PNG") ? "png" : "jpg"; }

// The rotation that takes `up`, an axis or its opposite, to y.
Mat3d rotationToYUp(const Vec3d& up);

// The same to z.
Mat3d rotationToZUp(const Vec3d& up);

// The bytes of a GLB file. The positions are rotated so that `up` is y, as glTF requires.
std::string encodeGlb(const Model& model, const Vec3d& up);

// The same with normals. A part is lit if it has a normal map.
std::string encodeShadedGlb(const ShadedModel& model, const Vec3d& up);

// The bytes of a USDZ file, with `up` as y. Each part needs a texture. The positions are in `unit` already.
std::string encodeUsdz(const ShadedModel& model, const Vec3d& up, const LengthUnit& unit);

// Reads a file that encodeGlb made with the same `up`.
Model readGlb(const Path& path, const Vec3d& up);

// The materials and textures are written beside the OBJ file, and named after it.
// Normals are written only with a normal map.
void writeObj(const Path& path, const ShadedModel& model);

// Writes the binary form of STL.
void writeStl(const Path& path, const HostMesh& mesh);

// The bytes of a 3MF file, with `up` as z. The positions are in `unit` already. The build item moves the mesh into the
// positive octant, which is where a printer's bed lies.
std::string encode3mf(const HostMesh& mesh, const Vec3d& up, const LengthUnit& unit);

}  // namespace resurface
