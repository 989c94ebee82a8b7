#include <fmt/core.h>

#include <algorithm>

#include "datasets/io/json.h"
#include "datasets/meshes/model_files.h"
#include "datasets/photos/jpeg_strips.h"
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

// A GLB is a header of three words and two chunks, JSON and binary. A chunk starts with its length and its type.
constexpr size_t kGlbHeaderBytes = 12;
constexpr size_t kChunkHeaderBytes = 8;

class GlbBuilder {
 public:
  GlbBuilder() {
    gltf_["asset"] = {{"generator", "resurface"}, {"version", "2.0"}};
    gltf_["nodes"][0]["mesh"] = 0;
    gltf_["scenes"][0]["nodes"][0] = 0;
    gltf_["scene"] = 0;
  }

  void add(const ModelPart& part, const Mat3f& rotation, bool hasShortIndices = false) {
    std::vector<Vec3f> positions;
    Box box = Box::empty();
    for (const Vertex& vertex : part.mesh.vertices) box.include(positions.emplace_back(rotation * vertex.position));
    nlohmann::json& primitive = primitives().emplace_back();
    primitive["mode"] = kTriangles;
    primitive["attributes"]["POSITION"] = addAttribute(positions);
    gltf_["accessors"].back()["min"] = {box.low.x, box.low.y, box.low.z};
    gltf_["accessors"].back()["max"] = {box.high.x, box.high.y, box.high.z};
    primitive["indices"] = addIndices(part.mesh.faces, hasShortIndices);
    nlohmann::json material{{"doubleSided", true}};
    material["pbrMetallicRoughness"]["metallicFactor"] = 0.0;
    material["extensions"][kUnlit] = nlohmann::json::object();
    if (part.texture.empty()) {
      primitive["attributes"]["COLOR_0"] = addAttribute(linearColoursOf(part.mesh));
    } else {
      primitive["attributes"]["TEXCOORD_0"] = addAttribute(part.uvs);
      material["pbrMetallicRoughness"]["baseColorTexture"]["index"] = addTexture(part.texture);
    }
    primitive["material"] = append("materials", std::move(material));
  }

  void addShaded(const ShadedPart& part, const Mat3f& rotation) {
    add(part, rotation, part.mesh.vertices.size() <= UINT16_MAX);
    nlohmann::json& attributes = primitives().back()["attributes"];
    std::vector<Vec3f> normals = part.normals;
    for (Vec3f& normal : normals) normal = rotation * normal;
    attributes["NORMAL"] = addAttribute(normals);
    if (part.normalMap.empty()) return;
    std::vector<std::array<float, 4>> tangents;  // the fourth is the bitangent's sign
    for (const Vec3f& tangent : part.tangents) {
      const auto [x, y, z] = rotation * tangent;
      tangents.push_back({x, y, z, 1});
    }
    attributes["TANGENT"] = addAttribute(tangents);
    gltf_["materials"].back()["normalTexture"]["index"] = addTexture(part.normalMap);
    gltf_["materials"].back().erase("extensions");
  }

  std::string bytes() {
    for (const nlohmann::json& material : gltf_.value("materials", nlohmann::json())) {
      if (material.contains("extensions")) gltf_["extensionsUsed"][0] = kUnlit;
    }
    gltf_["buffers"][0]["byteLength"] = buffer_.size();
    std::string text = gltf_.dump();
    text.resize((text.size() + 3) / 4 * 4, ' ');
    requireRoomFor(text.size());
    const auto word = [](size_t value) {
      const auto little = bitCast<std::array<char, 4>>(static_cast<uint32_t>(value));
      return std::string(little.data(), little.size());
    };
    return "glTF" + word(2) + word(kGlbHeaderBytes + 2 * kChunkHeaderBytes + text.size() + buffer_.size()) +
           word(text.size()) + "JSON" + text + word(buffer_.size()) + "BIN" + '\0' + buffer_;
  }

 private:
  // OpenGL's numbers, which glTF uses.
  static constexpr int kTriangles = 4;
  static constexpr int kUnsignedShort = 5123;
  static constexpr int kUnsignedInt = 5125;
  static constexpr int kFloat = 5126;
  static constexpr int kVertexBuffer = 34962;
  static constexpr int kIndexBuffer = 34963;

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

  nlohmann::json& primitives() { return gltf_["meshes"][0]["primitives"]; }

  // A GLB states its length in 32 bits.
  void requireRoomFor(size_t moreBytes) const {
    if (kGlbHeaderBytes + 2 * kChunkHeaderBytes + buffer_.size() + moreBytes <= UINT32_MAX) return;
    throw Error(Error::Kind::BadInput,
                "the model takes over 4 GiB, which a GLB file cannot hold. Lower texture.faces or texture.megapixels; "
                "or for the full mesh, export it as PLY or OBJ.");
  }

  // Returns its index in the list.
  size_t append(const char* list, nlohmann::json item) {
    gltf_[list].push_back(std::move(item));
    return gltf_[list].size() - 1;
  }

  size_t addView(std::string_view bytes, int target = 0) {
    requireRoomFor(bytes.size());
    nlohmann::json view{{"buffer", 0}, {"byteLength", bytes.size()}};
    if (!buffer_.empty()) view["byteOffset"] = buffer_.size();
    if (target != 0) view["target"] = target;
    buffer_ += bytes;
    buffer_.resize((buffer_.size() + 3) / 4 * 4);
    return append("bufferViews", std::move(view));
  }

  size_t addAccessor(size_t view, size_t count, const std::string& type, int componentType) {
    return append("accessors",
                  {{"bufferView", view}, {"count", count}, {"type", type}, {"componentType", componentType}});
  }

  template <class T>
  size_t addAttribute(const std::vector<T>& values) {
    constexpr size_t kFloatBytes = 4;
    return addAccessor(addView(bytesOf(std::span(values)), kVertexBuffer), values.size(),
                       fmt::format("VEC{}", sizeof(T) / kFloatBytes), kFloat);
  }

  size_t addIndices(const std::vector<Face>& faces, bool areShort) {
    std::vector<uint16_t> shorts;
    for (size_t i = 0; areShort && i < faces.size(); ++i) shorts.insert(shorts.end(), faces[i].begin(), faces[i].end());
    const std::string_view bytes = areShort ? bytesOf(std::span(shorts)) : bytesOf(std::span(faces));
    return addAccessor(addView(bytes, kIndexBuffer), 3 * faces.size(), "SCALAR",
                       areShort ? kUnsignedShort : kUnsignedInt);
  }

  size_t addTexture(std::string_view bytes) {
    const char* type = suffixOfTexture(bytes) == "png" ? "image/png" : "image/jpeg";
    const size_t image = append("images", {{"bufferView", addView(bytes)}, {"mimeType", type}});
    return append("textures", {{"source", image}});
  }

  nlohmann::json gltf_;
  std::string buffer_;
};

// This and partOf throw std::out_of_range or a JSON exception on a file that is not laid out as ours are.
class GlbChunks {
 public:
  explicit GlbChunks(std::string_view file) {
    if (!file.starts_with("glTF")) throw std::out_of_range("header");
    const std::string_view text = chunkAt(file, kGlbHeaderBytes);
    gltf_ = parseJson(text);
    buffer_ = chunkAt(file, kGlbHeaderBytes + kChunkHeaderBytes + text.size());
  }

  [[nodiscard]] const nlohmann::json& list(const char* name) const { return gltf_.at(name); }
  [[nodiscard]] const nlohmann::json& item(const char* name, const nlohmann::json& index) const {
    return list(name).at(index.get<size_t>());
  }

  // Of an accessor or an image.
  template <class T>
  [[nodiscard]] std::vector<T> valuesOf(const nlohmann::json& owner) const {
    const nlohmann::json& view = item("bufferViews", owner.at("bufferView"));
    const std::string_view bytes = slice(buffer_, view.value("byteOffset", size_t{0}), view.at("byteLength"));
    std::vector<T> values(bytes.size() / sizeof(T));
    bytes.copy(reinterpret_cast<char*>(values.data()), values.size() * sizeof(T));
    return values;
  }

 private:
  static std::string_view slice(std::string_view bytes, size_t offset, size_t length) {
    if (bytes.substr(offset).size() < length) throw std::out_of_range("cut off");
    return bytes.substr(offset, length);
  }

  static std::string_view chunkAt(std::string_view file, size_t offset) {
    uint32_t length = 0;
    std::memcpy(&length, slice(file, offset, sizeof length).data(), sizeof length);
    return slice(file, offset + kChunkHeaderBytes, length);
  }

  nlohmann::json gltf_;
  std::string_view buffer_;
};

ModelPart partOf(const GlbChunks& glb, const nlohmann::json& primitive, const Mat3f& rotation) {
  const nlohmann::json& attributes = primitive.at("attributes");
  const nlohmann::json& material = glb.item("materials", primitive.at("material")).at("pbrMetallicRoughness");
  const nlohmann::json& texture = glb.item("textures", material.at("baseColorTexture").at("index"));
  const auto jpeg = glb.valuesOf<char>(glb.item("images", texture.at("source")));
  ModelPart part{{{}, glb.valuesOf<Face>(glb.item("accessors", primitive.at("indices")))},
                 glb.valuesOf<Vec2f>(glb.item("accessors", attributes.at("TEXCOORD_0"))),
                 {jpeg.begin(), jpeg.end()}};
  for (const Vec3f& position : glb.valuesOf<Vec3f>(glb.item("accessors", attributes.at("POSITION"))))
    part.mesh.vertices.push_back({rotation * position, {}});
  const auto isBeyond = [&](const Face& face) { return std::ranges::max(face) >= part.uvs.size(); };
  // An exported GLB has normals, and may have indices of 16 bits.
  if (attributes.contains("NORMAL") || part.mesh.faces.empty() || part.uvs.size() != part.mesh.vertices.size() ||
      std::ranges::any_of(part.mesh.faces, isBeyond))
    throw std::out_of_range("vertices");
  return part;
}

}  // namespace

Model encodeAtlases(TexturedMesh parts) {
  Model model(parts.size());
  for (size_t i = 0; i < parts.size(); ++i)
    model[i] = {std::move(parts[i].mesh), std::move(parts[i].uvs), encodeJpegInStrips(parts[i].atlas, kAtlasQuality)};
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
  Model model;
  try {
    if (const GlbChunks glb(bytes); glb.list("asset").at("generator") == "resurface") {
      for (const nlohmann::json& primitive : glb.list("meshes").at(0).at("primitives"))
        model.push_back(partOf(glb, primitive, rotationToYUp(up).transposed().as<float>()));
    }
  } catch (const std::out_of_range&) {
    model.clear();
  } catch (const nlohmann::json::exception&) {
    model.clear();
  }
  if (!model.empty()) return model;
  throw Error(Error::Kind::BadInput,
              fmt::format("{} is damaged, or was saved by another program. Run resurface again, which writes it anew.",
                          path.string()));
}

}  // namespace resurface
