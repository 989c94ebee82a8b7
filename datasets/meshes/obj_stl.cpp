#include <fmt/core.h>

#include "datasets/io/companion_name.h"
#include "datasets/meshes/model_files.h"

namespace resurface {

void writeObj(const Path& path, const ShadedModel& model) {
  const std::string name = companionStemOf(path);
  const auto writeTexture = [&](const std::string& ending, std::string_view bytes) {
    std::string file = fmt::format("{}_{}.{}", name, ending, suffixOfTexture(bytes));
    writeFile(path.parent_path() / file, bytes);
    return file;
  };
  OutputFile file(path);
  std::string materials;
  size_t first = 1;
  for (size_t i = 0; i < model.size(); ++i) {
    const ShadedPart& part = model[i];
    if (!part.texture.empty()) {
      if (materials.empty()) file.write(fmt::format("mtllib {}.mtl\n", name));
      file.write(fmt::format("usemtl atlas{}\n", i));
      materials += fmt::format("newmtl atlas{}\nKa 1 1 1\nKd 1 1 1\nKs 0 0 0\nillum 1\nmap_Kd {}\n", i,
                               writeTexture(std::to_string(i), part.texture));
    }
    for (const auto& [position, colour] : part.mesh.vertices) {
      file.write(fmt::format("v {} {} {}", position.x, position.y, position.z));
      file.write(part.texture.empty()
                     ? fmt::format(" {:.3f} {:.3f} {:.3f}\n", colour.r / 255.0, colour.g / 255.0, colour.b / 255.0)
                     : "\n");
    }
    for (const Vec2f& uv : part.uvs) file.write(fmt::format("vt {} {}\n", uv.x, 1 - uv.y));
    const char* pattern = part.uvs.empty() ? "f {0} {1} {2}\n" : "f {0}/{0} {1}/{1} {2}/{2}\n";
    if (!part.normalMap.empty()) {
      // The format has no normal maps of its own, and programs differ in which of these they take for one.
      materials += fmt::format("norm {0}\nmap_Bump {0}\n", writeTexture(fmt::format("{}_normals", i), part.normalMap));
      for (const Vec3f& normal : part.normals)
        file.write(fmt::format("vn {:.5f} {:.5f} {:.5f}\n", normal.x, normal.y, normal.z));
      pattern = "f {0}/{0}/{0} {1}/{1}/{1} {2}/{2}/{2}\n";
    }
    for (const Face& face : part.mesh.faces)
      file.write(fmt::format(fmt::runtime(pattern), first + face[0], first + face[1], first + face[2]));
    first += part.mesh.vertices.size();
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
