#include <fmt/core.h>
#include <tiny_gltf.h>

#include <algorithm>
#include <sstream>

#include "datasets/meshes/model_files.h"
#include "datasets/photos/photo_file.h"
#include "geometry/model/box.h"
#include "gpu/base/error.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

// The atlases are JPEGs. A higher quality makes the file larger; a lower one shows blocks in the texture.
constexpr int kAtlasQuality = 90;
// The photos hold the lighting already, so a material is unlit unless it has a normal map to show.
constexpr const char* kUnlit = "KHR_materials_unlit";

class GlbBuilder {
 public:
  GlbBuilder() {
    gltf_.asset.generator = "resurface";
    gltf_.buffers.emplace_back();
    gltf_.meshes.emplace_back();
    gltf_.nodes.emplace_back().mesh = 0;
    gltf_.scenes.emplace_back().nodes = {0};
    gltf_.defaultScene = 0;
  }

  void add(const ModelPart& part, const Mat3f& rotation, bool hasShortIndices = false) {
    std::vector<Vec3f> positions;
    Box box = Box::empty();
    for (const Vertex& vertex : part.mesh.vertices) box.include(positions.emplace_back(rotation * vertex.position));
    tinygltf::Primitive& primitive = gltf_.meshes[0].primitives.emplace_back();
    primitive.mode = TINYGLTF_MODE_TRIANGLES;
    primitive.attributes["POSITION"] = addAttribute(positions, TINYGLTF_TYPE_VEC3);
    gltf_.accessors.back().minValues = {box.low.x, box.low.y, box.low.z};
    gltf_.accessors.back().maxValues = {box.high.x, box.high.y, box.high.z};
    primitive.indices = addIndices(part.mesh.faces, hasShortIndices);
    primitive.material = static_cast<int>(gltf_.materials.size());
    tinygltf::Material& material = gltf_.materials.emplace_back();
    material.doubleSided = true;
    material.pbrMetallicRoughness.metallicFactor = 0;
    material.extensions[kUnlit] = tinygltf::Value(tinygltf::Value::Object());
    if (part.jpeg.empty()) {
      primitive.attributes["COLOR_0"] = addAttribute(linearColoursOf(part.mesh), TINYGLTF_TYPE_VEC3);
      return;
    }
    primitive.attributes["TEXCOORD_0"] = addAttribute(part.uvs, TINYGLTF_TYPE_VEC2);
    material.pbrMetallicRoughness.baseColorTexture.index = addTexture(part.jpeg);
  }

  void addShaded(const ShadedPart& part, const Mat3f& rotation) {
    add(part, rotation, part.mesh.vertices.size() <= UINT16_MAX);
    std::map<std::string, int>& attributes = gltf_.meshes[0].primitives.back().attributes;
    std::vector<Vec3f> normals = part.normals;
    for (Vec3f& normal : normals) normal = rotation * normal;
    attributes["NORMAL"] = addAttribute(normals, TINYGLTF_TYPE_VEC3);
    if (part.normalMap.empty()) return;
    std::vector<std::array<float, 4>> tangents;  // the fourth is the bitangent's sign
    for (const Vec3f& tangent : part.tangents) {
      const auto [x, y, z] = rotation * tangent;
      tangents.push_back({x, y, z, 1});
    }
    attributes["TANGENT"] = addAttribute(tangents, TINYGLTF_TYPE_VEC4);
    gltf_.materials.back().normalTexture.index = addTexture(part.normalMap);
    gltf_.materials.back().extensions.erase(kUnlit);
  }

  std::string bytes() {
    for (const tinygltf::Material& material : gltf_.materials) {
      if (material.extensions.contains(kUnlit)) gltf_.extensionsUsed = {kUnlit};
    }
    std::ostringstream stream;
    tinygltf::TinyGLTF().WriteGltfSceneToStream(&gltf_, stream, false, true);
    return std::move(stream).str();
  }

 private:
  // glTF's vertex colours are linear, where ours are sRGB.
  static std::vector<Vec3f> linearColoursOf(const HostMesh& mesh) {
    std::array<float, 256> linear{};
    for (int i = 0; i < 256; ++i) {
      const double value = i / 255.0;
      linear.at(i) =
          static_cast<float>(value < 0.04045 ? value / 12.92 : exponential(2.4 * logarithm((value + 0.055) / 1.055)));
    }
    std::vector<Vec3f> colours;
    for (const auto& [position, colour] : mesh.vertices)
      colours.push_back({linear[colour.r], linear[colour.g], linear[colour.b]});
    return colours;
  }

  int addView(std::string_view bytes, int target) {
    std::vector<unsigned char>& data = gltf_.buffers[0].data;
    tinygltf::BufferView& view = gltf_.bufferViews.emplace_back();
    view.buffer = 0;
    view.byteOffset = data.size();
    view.byteLength = bytes.size();
    view.target = target;
    data.insert(data.end(), bytes.begin(), bytes.end());
    data.resize((data.size() + 3) / 4 * 4);
    return static_cast<int>(gltf_.bufferViews.size() - 1);
  }

  int addAccessor(int view, size_t count, int type, int componentType) {
    tinygltf::Accessor& accessor = gltf_.accessors.emplace_back();
    accessor.bufferView = view;
    accessor.count = count;
    accessor.type = type;
    accessor.componentType = componentType;
    return static_cast<int>(gltf_.accessors.size() - 1);
  }

  template <class T>
  int addAttribute(const std::vector<T>& values, int type) {
    return addAccessor(addView(bytesOf(std::span(values)), TINYGLTF_TARGET_ARRAY_BUFFER), values.size(), type,
                       TINYGLTF_COMPONENT_TYPE_FLOAT);
  }

  int addIndices(const std::vector<Face>& faces, bool areShort) {
    std::vector<uint16_t> shorts;
    for (size_t i = 0; areShort && i < faces.size(); ++i) shorts.insert(shorts.end(), faces[i].begin(), faces[i].end());
    const std::string_view bytes = areShort ? bytesOf(std::span(shorts)) : bytesOf(std::span(faces));
    return addAccessor(addView(bytes, TINYGLTF_TARGET_ELEMENT_ARRAY_BUFFER), 3 * faces.size(), TINYGLTF_TYPE_SCALAR,
                       areShort ? TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT : TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT);
  }

  int addTexture(std::string_view jpeg) {
    gltf_.textures.emplace_back().source = static_cast<int>(gltf_.images.size());
    tinygltf::Image& image = gltf_.images.emplace_back();
    image.mimeType = "image/jpeg";
    image.bufferView = addView(jpeg, 0);
    return static_cast<int>(gltf_.textures.size() - 1);
  }

  tinygltf::Model gltf_;
};

// valuesIn and partOf throw std::out_of_range on a file that is not laid out as ours are.
template <class T>
std::vector<T> valuesIn(const tinygltf::Model& gltf, int viewIndex) {
  const tinygltf::BufferView& view = gltf.bufferViews.at(viewIndex);
  const std::string_view bytes =
      bytesOf(std::span(gltf.buffers.at(view.buffer).data)).substr(view.byteOffset, view.byteLength);
  std::vector<T> values(bytes.size() / sizeof(T));
  bytes.copy(reinterpret_cast<char*>(values.data()), values.size() * sizeof(T));
  return values;
}

ModelPart partOf(const tinygltf::Model& gltf, const tinygltf::Primitive& primitive, const Mat3f& rotation) {
  const auto viewOf = [&](int accessor) { return gltf.accessors.at(accessor).bufferView; };
  const int texture = gltf.materials.at(primitive.material).pbrMetallicRoughness.baseColorTexture.index;
  const auto jpeg = valuesIn<char>(gltf, gltf.images.at(gltf.textures.at(texture).source).bufferView);
  ModelPart part{{{}, valuesIn<Face>(gltf, viewOf(primitive.indices))},
                 valuesIn<Vec2f>(gltf, viewOf(primitive.attributes.at("TEXCOORD_0"))),
                 {jpeg.begin(), jpeg.end()}};
  for (const Vec3f& position : valuesIn<Vec3f>(gltf, viewOf(primitive.attributes.at("POSITION"))))
    part.mesh.vertices.push_back({rotation * position, {}});
  const auto isBeyond = [&](const Face& face) { return std::ranges::max(face) >= part.uvs.size(); };
  // An exported GLB has normals, and may have indices of 16 bits.
  if (primitive.attributes.contains("NORMAL") || part.mesh.faces.empty() ||
      part.uvs.size() != part.mesh.vertices.size() || std::ranges::any_of(part.mesh.faces, isBeyond))
    throw std::out_of_range("vertices");
  return part;
}

}  // namespace

Model encodeAtlases(TexturedMesh parts) {
  Model model(parts.size());
  gpu::forEachTask(parts.size(), [&](size_t i) {
    model[i] = {std::move(parts[i].mesh), std::move(parts[i].uvs), encodeJpeg(parts[i].atlas, kAtlasQuality)};
  });
  return model;
}

Mat3d rotationToYUp(const Vec3d& up) {
  const Vec3d right = up.x == 0 ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0};
  return {right, up, cross(right, up)};
}

std::string encodeGlb(const Model& model, const Vec3d& up) {
  GlbBuilder builder;
  for (const ModelPart& part : model) builder.add(part, rotationToYUp(up).as<float>());
  return builder.bytes();
}

std::string encodeShadedGlb(const ShadedModel& model, const Vec3d& up) {
  GlbBuilder builder;
  for (const ShadedPart& part : model) builder.addShaded(part, rotationToYUp(up).as<float>());
  return builder.bytes();
}

Model readGlb(const Path& path, const Vec3d& up) {
  const std::string bytes = readFile(path);
  tinygltf::TinyGLTF loader;
  loader.SetImageLoader([](auto...) { return true; }, nullptr);
  tinygltf::Model gltf;
  std::string messages;
  Model model;
  try {
    if (loader.LoadBinaryFromMemory(&gltf, &messages, &messages, reinterpret_cast<const unsigned char*>(bytes.data()),
                                    bytes.size()) &&
        gltf.asset.generator == "resurface") {
      for (const tinygltf::Primitive& primitive : gltf.meshes.at(0).primitives)
        model.push_back(partOf(gltf, primitive, rotationToYUp(up).transposed().as<float>()));
    }
  } catch (const std::out_of_range&) {
    model.clear();
  }
  if (!model.empty()) return model;
  throw Error(Error::Kind::BadInput,
              fmt::format("{} is damaged, or was saved by another program. Run resurface again, which writes it anew.",
                          path.string()));
}

}  // namespace resurface
