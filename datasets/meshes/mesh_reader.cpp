#include "datasets/meshes/mesh_reader.h"

#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "datasets/io/text_table.h"
#include "datasets/modules/assimp.h"
#include "gpu/base/error.h"

namespace resurface {
namespace {

[[noreturn]] void refuseMesh(const Path& path, std::string_view cause, std::string_view remedy) {
  throw Error(Error::Kind::BadInput, fmt::format("{} cannot be textured: {}. {}.", path.string(), cause, remedy));
}

TexturedPart partOfImported(const aiMesh& mesh, const Path& path) {
  TexturedPart part;
  for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
    if (face.mNumIndices == 3) part.mesh.faces.push_back({face.mIndices[0], face.mIndices[1], face.mIndices[2]});
  }
  for (const aiVector3D& at : std::span(mesh.mVertices, mesh.mNumVertices)) {
    if (!std::isfinite(at.SquareLength())) refuseMesh(path, "a vertex is no number", "Save it again");
    part.mesh.vertices.push_back({{at.x, at.y, at.z}, {128, 128, 128, 255}});
  }
  for (const aiVector3D& uv : std::span(mesh.mTextureCoords[0], mesh.HasTextureCoords(0) ? mesh.mNumVertices : 0)) {
    if (!(greater(magnitude(uv.x - 0.5F), magnitude(uv.y - 0.5F)) < 0.51F))
      refuseMesh(path, "its UVs leave the unit square", "Pack them into it, or save it without UVs");
    part.uvs.push_back({uv.x, 1 - uv.y});
  }
  // Some programs give the faces that they add one UV for all.
  const auto isFirst = [&](const Vec2f& uv) { return uv.x == part.uvs[0].x && uv.y == part.uvs[0].y; };
  if (std::ranges::all_of(part.uvs, isFirst)) part.uvs.clear();
  return part;
}

}  // namespace

TexturedMesh readMeshFile(const Path& path) {
  const std::string suffix = lowerCaseSuffix(path);
  if (suffix != ".obj" && suffix != ".ply" && suffix != ".glb")
    refuseMesh(path, "its format is not known", "Save it as OBJ, PLY or GLB");
  std::string bytes = readFile(path, INT32_MAX);
  if (suffix == ".obj") bytes = decodedText(bytes);
  if (bytes.empty()) refuseMesh(path, "it is empty", "Save it again");  // Assimp would abort
  const AssimpFunctions& assimp = libAssimp();
  constexpr unsigned kSteps = aiProcess_ValidateDataStructure | aiProcess_Triangulate | aiProcess_PreTransformVertices |
                              aiProcess_JoinIdenticalVertices;
  const std::unique_ptr<const aiScene, decltype(assimp.aiReleaseImport)> scene(
      assimp.aiImportFileFromMemory(bytes.data(), bytes.size(), kSteps, suffix.c_str() + 1), assimp.aiReleaseImport);
  if (!scene) refuseMesh(path, printable(assimp.aiGetErrorString()), "Save it again, without compression");
  TexturedMesh parts;
  for (const aiMesh* mesh : std::span(scene->mMeshes, scene->mNumMeshes)) {
    if (TexturedPart part = partOfImported(*mesh, path); !part.mesh.faces.empty()) parts.push_back(std::move(part));
  }
  if (parts.empty()) refuseMesh(path, "it has no faces", "Save the mesh, and not only its points");
  return parts;
}

}  // namespace resurface
