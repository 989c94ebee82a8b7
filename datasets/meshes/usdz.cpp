// USDZ: one layer in USD's text form, with UsdPreviewSurface materials, and its JPEGs in an aligned ZIP archive.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "datasets/meshes/model_files.h"
#include "datasets/meshes/zip_archive.h"
#include "geometry/model/box.h"

namespace resurface {
namespace {

constexpr std::string_view kUsdLayer = R"(#usda 1.0
(
  defaultPrim = "Model"
  metersPerUnit = {}
  upAxis = "Y"
)

def Xform "Model" (kind = "component")
{{
{}}}
)";

constexpr std::string_view kUsdMesh = R"(  def Mesh "Part{part}" (prepend apiSchemas = ["MaterialBindingAPI"])
  {{
    rel material:binding = </Model/Material{part}>
    uniform bool doubleSided = 1
    uniform token subdivisionScheme = "none"
    float3[] extent = [{extent}]
    int[] faceVertexCounts = [{counts}]
    int[] faceVertexIndices = [{indices}]
    point3f[] points = [{points}]
    normal3f[] normals = [{normals}] (interpolation = "vertex")
    texCoord2f[] primvars:st = [{uvs}] (interpolation = "vertex")
  }}
)";

constexpr std::string_view kUsdMaterial = R"(  def Material "Material{part}"
  {{
    token outputs:surface.connect = </Model/Material{part}/Surface.outputs:surface>
    def Shader "Surface"
    {{
      uniform token info:id = "UsdPreviewSurface"
      float inputs:metallic = 0
      float inputs:roughness = 1
      token outputs:surface
{inputs}    }}
    def Shader "Uv"
    {{
      uniform token info:id = "UsdPrimvarReader_float2"
      string inputs:varname = "st"
      float2 outputs:result
    }}
{textures}  }}
)";

constexpr std::string_view kUsdTexture = R"(    def Shader "{input}"
    {{
      uniform token info:id = "UsdUVTexture"
      asset inputs:file = @{file}@
      float2 inputs:st.connect = </Model/Material{part}/Uv.outputs:result>
      token inputs:wrapS = "clamp"
      token inputs:wrapT = "clamp"
      {decoding}
      float3 outputs:rgb
    }}
)";

// An input of the surface that a texture feeds.
struct UsdInput {
  std::string_view type, name, decoding;
};

constexpr UsdInput kUsdColour{"color3f", "diffuseColor", R"(token inputs:sourceColorSpace = "sRGB")"};
constexpr UsdInput kUsdNormal{"normal3f", "normal", R"(token inputs:sourceColorSpace = "raw"
      float4 inputs:scale = (2, 2, 2, 1)
      float4 inputs:bias = (-1, -1, -1, 0))"};

// Without spaces or needless digits, since the archive may not compress them.
template <class Values, class Text>
std::string usdList(const Values& values, const Text& textOf) {
  std::string list;
  for (const auto& value : values) (list += textOf(value)) += ',';
  if (!list.empty()) list.pop_back();
  return list;
}

std::string usdMeshOf(const ShadedPart& part, size_t index, const Mat3f& rotation) {
  const auto point = [](const Vec3f& at) { return fmt::format("({},{},{})", at.x, at.y, at.z); };
  const auto normal = [&](const Vec3f& direction) {
    const Vec3f turned = rotation * direction;
    return fmt::format("({:.3f},{:.3f},{:.3f})", turned.x, turned.y, turned.z);
  };
  // USD's texture coordinates start at the bottom.
  const auto uv = [](const Vec2f& at) { return fmt::format("({:.5f},{:.5f})", at.x, 1 - at.y); };
  const auto corners = [](const Face& face) { return fmt::format("{}", fmt::join(face, ",")); };
  std::vector<Vec3f> positions;
  Box box = Box::empty();
  for (const Vertex& vertex : part.mesh.vertices) box.include(positions.emplace_back(rotation * vertex.position));
  return fmt::format(
      kUsdMesh, fmt::arg("part", index), fmt::arg("extent", usdList(std::array{box.low, box.high}, point)),
      fmt::arg("counts", usdList(part.mesh.faces, [](const Face& /*face*/) { return '3'; })),
      fmt::arg("indices", usdList(part.mesh.faces, corners)), fmt::arg("points", usdList(positions, point)),
      fmt::arg("normals", usdList(part.normals, normal)), fmt::arg("uvs", usdList(part.uvs, uv)));
}

// Adds the material's JPEGs to `files`.
std::string usdMaterialOf(const ShadedPart& part, size_t index, std::vector<ZipEntry>& files) {
  std::string inputs;
  std::string textures;
  const auto connect = [&](const UsdInput& input, std::string_view jpeg) {
    files.push_back({fmt::format("textures/{}{}.jpg", input.name, index), jpeg});
    inputs += fmt::format("      {0} inputs:{1}.connect = </Model/Material{2}/{1}.outputs:rgb>\n", input.type,
                          input.name, index);
    textures += fmt::format(kUsdTexture, fmt::arg("input", input.name), fmt::arg("file", files.back().name),
                            fmt::arg("part", index), fmt::arg("decoding", input.decoding));
  };
  connect(kUsdColour, part.jpeg);
  if (!part.normalMap.empty()) connect(kUsdNormal, part.normalMap);
  return fmt::format(kUsdMaterial, fmt::arg("part", index), fmt::arg("inputs", inputs), fmt::arg("textures", textures));
}

}  // namespace

std::string encodeUsdz(const ShadedModel& model, const Vec3d& up, const LengthUnit& unit) {
  std::vector<ZipEntry> files{{"model.usda", {}}};  // the first file is the one that opens
  std::string prims;
  for (size_t i = 0; i < model.size(); ++i) {
    prims += usdMeshOf(model[i], i, rotationToYUp(up).as<float>());
    prims += usdMaterialOf(model[i], i, files);
  }
  const std::string layer = fmt::format(kUsdLayer, static_cast<float>(1 / unit.perMetre), prims);
  files[0].bytes = layer;
  return encodeZip(files, ZipLayout::Aligned);
}

}  // namespace resurface
