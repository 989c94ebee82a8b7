// Reads the first primitive of a GLB file as glTF's specification says, with none of the program's code.
#pragma once

#include <nlohmann/json.hpp>

#include "datasets/photos/photo_file.h"
#include "densify/texture/raster.h"

namespace resurface {

class GlbFile {
 public:
  explicit GlbFile(const std::string& bytes) {
    uint32_t length = 0;
    memcpy(&length, &bytes.at(12), sizeof(length));
    json_ = nlohmann::json::parse(bytes.substr(20, length));
    binary_ = bytes.substr(28 + length);
  }

  [[nodiscard]] const nlohmann::json& material() const { return json_.at("materials").at(0); }

  template <class T>
  [[nodiscard]] std::vector<T> attribute(const char* name) const {
    return valuesOf<T>(primitive().at("attributes").at(name));
  }

  [[nodiscard]] std::vector<Face> faces() const {
    const int accessor = primitive().at("indices");
    if (json_.at("accessors").at(accessor).at("componentType") == kUnsignedInt) return valuesOf<Face>(accessor);
    std::vector<Face> faces;
    for (const auto& [a, b, c] : valuesOf<std::array<uint16_t, 3>>(accessor)) faces.push_back({a, b, c});
    return faces;
  }

  [[nodiscard]] Image<Rgb> colours() const {
    return imageOf(material().at("pbrMetallicRoughness").at("baseColorTexture"));
  }
  [[nodiscard]] Image<Rgb> normalMap() const { return imageOf(material().at("normalTexture")); }

 private:
  static constexpr int kUnsignedInt = 5125;

  [[nodiscard]] const nlohmann::json& primitive() const { return json_.at("meshes").at(0).at("primitives").at(0); }

  [[nodiscard]] std::string viewOf(const nlohmann::json& user) const {
    const nlohmann::json& view = json_.at("bufferViews").at(user.at("bufferView").get<int>());
    return binary_.substr(view.value("byteOffset", 0), view.at("byteLength"));
  }

  template <class T>
  [[nodiscard]] std::vector<T> valuesOf(int accessor) const {
    const std::string bytes = viewOf(json_.at("accessors").at(accessor));
    std::vector<T> values(bytes.size() / sizeof(T));
    memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
    return values;
  }

  [[nodiscard]] Image<Rgb> imageOf(const nlohmann::json& slot) const {
    const int image = json_.at("textures").at(slot.at("index").get<int>()).at("source");
    return decodePhoto(viewOf(json_.at("images").at(image))).pixels;
  }

  nlohmann::json json_;
  std::string binary_;
};

inline Vec3f colourAtUv(const Image<Rgb>& image, const Vec2f& uv) {
  return sampleColour(image.view(),
                      {uv.x * static_cast<float>(image.width) - 0.5F, uv.y * static_cast<float>(image.height) - 0.5F});
}

template <class T>
T atFaceCentre(const std::vector<T>& values, const Face& face) {
  return (values.at(face[0]) + values.at(face[1]) + values.at(face[2])) * (1.0F / 3);
}

// Back from y up, for a model whose up was z.
inline Vec3f toZUp(const Vec3f& at) { return {at.x, -at.z, at.y}; }

}  // namespace resurface
