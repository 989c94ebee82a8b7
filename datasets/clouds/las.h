// Writes point clouds as LAS 1.4, point format 7, or as LAZ, which is the same compressed; and reads LAS.
#pragma once

#include "datasets/io/files.h"
#include "gpu/base/linear.h"
#include "gpu/memory/image.h"

namespace resurface {

// The values are ASPRS's.
enum class LasClass : uint8_t { NeverClassified = 0, Unclassified = 1, Ground = 2, LowNoise = 7 };

struct LasCloud {
  std::span<const Vec3d> positions;
  std::span<const Rgb> colours;
  std::span<const LasClass> classes{};  // may be empty
  std::string wkt{};                    // empty if there is no coordinate system
  bool isInDegrees = false;             // x and y then get a finer step than z
};

// Of any version and point format.
std::vector<Vec3d> readLasPositions(const Path& path);

void writeLas(const Path& path, const LasCloud& cloud);

// Throws unless the build found LASzip and it is still there.
void writeLaz(const Path& path, const LasCloud& cloud);
void requireLaszip();
bool isBuiltWithLaszip();

}  // namespace resurface
