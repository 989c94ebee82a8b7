#include <fmt/core.h>

#include "datasets/io/companion_name.h"
#include "datasets/meshes/model_files.h"

namespace resurface {

void writeObj(const Path& path, const Model& model) {
  const std::string name = companionStemOf(path);
  OutputFile file(path);
  std::string materials;
  size_t first = 1;
  for (size_t i = 0; i < model.size(); ++i) {
    const auto& [mesh, uvs, jpeg] = model[i];
    if (!jpeg.empty()) {
      if (materials.empty()) file.write(fmt::format("mtllib {}.mtl\n", name));
      file.write(fmt::format("usemtl atlas{}\n", i));
      materials += fmt::format("newmtl atlas{0}\nKa 1 1 1\nKd 1 1 1\nKs 0 0 0\nillum 1\nmap_Kd {1}_{0}.jpg\n", i, name);
      writeFile(path.parent_path() / fmt::format("{}_{}.jpg", name, i), jpeg);
    }
    for (const auto& [position, colour] : mesh.vertices) {
      file.write(fmt::format("v {} {} {}", position.x, position.y, position.z));
      file.write(jpeg.empty()
                     ? fmt::format(" {:.3f} {:.3f} {:.3f}\n", colour.r / 255.0, colour.g / 255.0, colour.b / 255.0)
                     : "\n");
    }
    for (const Vec2f& uv : uvs) file.write(fmt::format("vt {} {}\n", uv.x, 1 - uv.y));
    for (const Face& face : mesh.faces) {
      file.write(fmt::format(fmt::runtime(uvs.empty() ? "f {0} {1} {2}\n" : "f {0}/{0} {1}/{1} {2}/{2}\n"),
                             first + face[0], first + face[1], first + face[2]));
    }
    first += mesh.vertices.size();
  }
  if (!materials.empty()) writeFile(path.parent_path() / (name + ".mtl"), materials);
  file.commit();
}

void writeStl(const Path& path, const HostMesh& mesh) {
  std::string bytes = fmt::format("{:<80}", "resurface");
  appendPacked(bytes, static_cast<uint32_t>(mesh.faces.size()));
  for (size_t face = 0; face < mesh.faces.size(); ++face) {
    const auto [a, b, c] = mesh.cornersOf(face);
    appendPacked(bytes, normalized(cross(b - a, c - a)), a, b, c, uint16_t{0});
  }
  writeFile(path, bytes);
}

}  // namespace resurface
