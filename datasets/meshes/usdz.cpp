// USDZ: one layer with UsdPreviewSurface materials, and its textures, in an aligned ZIP archive. The layer is binary,
// as ARKit asks.
#include <fmt/core.h>

#include "datasets/meshes/model_files.h"
#include "datasets/meshes/usd_crate.h"
#include "datasets/meshes/zip_archive.h"
#include "geometry/model/box.h"

namespace resurface {
namespace {

class UsdzBuilder {
  using Node = UsdCrate::Node;

 public:
  explicit UsdzBuilder(const LengthUnit& unit)
      : model_(crate_.addPrim(UsdCrate::kRoot, "Model", "Xform", {{"kind", crate_.token("component")}})) {
    crate_.set(UsdCrate::kRoot, {{"defaultPrim", crate_.token("Model")},
                                 {"metersPerUnit", crate_.exactNumber(1 / unit.perMetre)},
                                 {"upAxis", crate_.token("Y")}});
  }

  void add(const ShadedPart& part, size_t index, const Mat3f& rotation) {
    const Node mesh = crate_.addPrim(model_, fmt::format("Part{}", index), "Mesh",
                                     {{"apiSchemas", crate_.prependedToken("MaterialBindingAPI")}});
    crate_.addRelationship(mesh, "material:binding", addMaterial(part, index));
    addUniform(mesh, "doubleSided", "bool", UsdCrate::boolean(true));
    addUniform(mesh, "subdivisionScheme", "token", crate_.token("none"));
    std::vector<Vec3f> positions;
    Box box = Box::empty();
    for (const Vertex& vertex : part.mesh.vertices) box.include(positions.emplace_back(rotation * vertex.position));
    std::vector<Vec3f> normals = part.normals;
    for (Vec3f& normal : normals) normal = rotation * normal;
    // USD's texture coordinates start at the bottom.
    std::vector<Vec2f> uvs = part.uvs;
    for (Vec2f& uv : uvs) uv.y = 1 - uv.y;
    const std::vector<Face>& faces = part.mesh.faces;
    addValue(mesh, "extent", "float3[]", crate_.array(std::array{box.low, box.high}));
    addValue(mesh, "faceVertexCounts", "int[]", crate_.array(std::vector<uint32_t>(faces.size(), 3)));
    addValue(mesh, "faceVertexIndices", "int[]",
             crate_.array(std::span(reinterpret_cast<const uint32_t*>(faces.data()), 3 * faces.size())));
    addValue(mesh, "points", "point3f[]", crate_.array(positions));
    const UsdCrate::Fields perVertex{{"interpolation", crate_.token("vertex")}};
    crate_.set(addValue(mesh, "normals", "normal3f[]", crate_.array(normals)), perVertex);
    crate_.set(addValue(mesh, "primvars:st", "texCoord2f[]", crate_.array(uvs)), perVertex);
  }

  std::string bytes() {
    const std::string layer = crate_.finish();
    files_.insert(files_.begin(), {"model.usdc", layer});  // the first file is the one that opens
    return encodeZip(files_, ZipLayout::Aligned);
  }

 private:
  Node addValue(Node prim, const std::string& name, const std::string& type, UsdCrate::Value value) {
    return crate_.addAttribute(prim, name, type, {{"default", value}});
  }

  void addUniform(Node prim, const std::string& name, const std::string& type, UsdCrate::Value value) {
    crate_.set(addValue(prim, name, type, value), {{"variability", UsdCrate::uniform()}});
  }

  void connect(Node prim, const std::string& name, const std::string& type, Node source) {
    crate_.addAttribute(prim, name, type, {{"connectionPaths", crate_.path(source)}});
  }

  Node addShader(Node material, const std::string& name, const std::string& kind) {
    const Node shader = crate_.addPrim(material, name, "Shader");
    addUniform(shader, "info:id", "token", crate_.token(kind));
    return shader;
  }

  Node addMaterial(const ShadedPart& part, size_t index) {
    const Node material = crate_.addPrim(model_, fmt::format("Material{}", index), "Material");
    const Node surface = addShader(material, "Surface", "UsdPreviewSurface");
    addValue(surface, "inputs:metallic", "float", UsdCrate::number(0));
    addValue(surface, "inputs:roughness", "float", UsdCrate::number(1));
    connect(material, "outputs:surface", "token", crate_.addAttribute(surface, "outputs:surface", "token"));
    const Node reader = addShader(material, "Uv", "UsdPrimvarReader_float2");
    addValue(reader, "inputs:varname", "string", crate_.string("st"));
    const Node uv = crate_.addAttribute(reader, "outputs:result", "float2");
    const auto addTexture = [&](const std::string& input, const char* type, const char* space, std::string_view bytes) {
      files_.push_back({fmt::format("textures/{}{}.{}", input, index, suffixOfTexture(bytes)), bytes});
      const Node texture = addShader(material, input, "UsdUVTexture");
      addValue(texture, "inputs:file", "asset", crate_.asset(files_.back().name));
      connect(texture, "inputs:st", "float2", uv);
      for (const char* wrap : {"inputs:wrapS", "inputs:wrapT"}) addValue(texture, wrap, "token", crate_.token("clamp"));
      addValue(texture, "inputs:sourceColorSpace", "token", crate_.token(space));
      connect(surface, "inputs:" + input, type, crate_.addAttribute(texture, "outputs:rgb", "float3"));
      return texture;
    };
    addTexture("diffuseColor", "color3f", "sRGB", part.texture);
    if (part.normalMap.empty()) return material;
    const Node normals = addTexture("normal", "normal3f", "raw", part.normalMap);
    addValue(normals, "inputs:scale", "float4", crate_.vector({2, 2, 2, 1}));
    addValue(normals, "inputs:bias", "float4", crate_.vector({-1, -1, -1, 0}));
    return material;
  }

  UsdCrate crate_;
  Node model_;
  std::vector<ZipEntry> files_;
};

}  // namespace

std::string encodeUsdz(const ShadedModel& model, const Vec3d& up, const LengthUnit& unit) {
  UsdzBuilder builder(unit);
  for (size_t i = 0; i < model.size(); ++i) builder.add(model[i], i, rotationToYUp(up).as<float>());
  return builder.bytes();
}

}  // namespace resurface
