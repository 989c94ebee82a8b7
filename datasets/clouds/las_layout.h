// What the writers of LAS and LAZ share. Only for this folder.
#pragma once

#include "datasets/clouds/las.h"

namespace resurface::las {

inline constexpr uint16_t kHeaderBytes = 375;
inline constexpr uint8_t kPointFormat = 7;
inline constexpr uint16_t kPointBytes = 36;
inline constexpr uint16_t kSystemIsWkt = 16;  // a bit of the global encoding
inline constexpr uint16_t kWktRecord = 2112;
inline constexpr const char* kWktOwner = "LASF_Projection";

// A position is stored as whole steps from an offset.
struct Quantisation {
  explicit Quantisation(const LasCloud& cloud);

  [[nodiscard]] Vec3i operator()(const Vec3d& position) const {
    const Vec3d from = position - offset;
    return Vec3d{from.x * stepsPerUnit.x + 0.5, from.y * stepsPerUnit.y + 0.5, from.z * stepsPerUnit.z + 0.5}.as<int>();
  }

  Vec3d offset{};
  Vec3d stepsPerUnit{};
  Vec3d step{};
  Vec3d low{};  // of the stored positions
  Vec3d high{};
};

inline Vec3<uint16_t> colourOf(const LasCloud& cloud, size_t i) {
  return (Vec3i{cloud.colours[i].r, cloud.colours[i].g, cloud.colours[i].b} * 257).as<uint16_t>();
}

inline uint8_t classOf(const LasCloud& cloud, size_t i) {
  return static_cast<uint8_t>(cloud.classes.empty() ? LasClass::NeverClassified : cloud.classes[i]);
}

}  // namespace resurface::las
