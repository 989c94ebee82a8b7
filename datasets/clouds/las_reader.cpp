// The places in the header are those of ASPRS's LAS specification. Every point format begins with x, y and z.
#include <fmt/core.h>

#include "datasets/clouds/las.h"
#include "gpu/base/error.h"

namespace resurface {

std::vector<Vec3d> readLasPositions(const Path& path) {
  constexpr size_t kShortestHeader = 227;
  constexpr size_t kHeaderOfVersion4 = 375;
  constexpr uint8_t kCompressed = 0x80;
  const std::string bytes = readFile(path);
  const auto refuse = [&](std::string_view causeAndRemedy) {
    throw Error(Error::Kind::BadInput, fmt::format("{} {}.", path.string(), causeAndRemedy));
  };
  const auto valueAt = [&]<class Value>(size_t place, Value value) {
    if (place + sizeof(value) > bytes.size()) refuse("is cut off. Copy it again");
    memcpy(&value, bytes.data() + place, sizeof(value));
    return value;
  };
  if (!bytes.starts_with("LASF")) refuse("is not a LAS file. Export the scan again, as LAS or PLY");
  if (valueAt(104, uint8_t{}) >= kCompressed) refuse("is compressed as LAZ. Unpack it to LAS first, as laszip does");
  const size_t first = valueAt(96, uint32_t{});
  const size_t stride = valueAt(105, uint16_t{});
  const uint64_t longCount = valueAt(25, uint8_t{}) >= 4 && first >= kHeaderOfVersion4 ? valueAt(247, uint64_t{}) : 0;
  const uint64_t count = longCount > 0 ? longCount : valueAt(107, uint32_t{});
  if (first < kShortestHeader || stride < sizeof(Vec3i)) refuse("has a damaged header. Export the scan again");
  if (first > bytes.size() || count > (bytes.size() - first) / stride) refuse("is cut off. Copy it again");
  const Vec3d step = valueAt(131, Vec3d{});
  const Vec3d offset = valueAt(155, Vec3d{});
  std::vector<Vec3d> positions(count);
  for (size_t i = 0; i < count; ++i) {
    const Vec3i stored = valueAt(first + i * stride, Vec3i{});
    positions[i] = offset + Vec3d{stored.x * step.x, stored.y * step.y, stored.z * step.z};
  }
  return positions;
}

}  // namespace resurface
