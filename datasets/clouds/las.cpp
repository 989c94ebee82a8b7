#include "datasets/clouds/las.h"

#include "datasets/clouds/las_layout.h"

namespace resurface {
namespace {

std::string fixedText(std::string text, size_t size) {
  text.resize(size);
  return text;
}

std::string coordinateSystemRecord(const std::string& wkt) {
  std::string record = std::string(2, '\0') + fixedText(las::kWktOwner, 16);
  appendPacked(record, las::kWktRecord, static_cast<uint16_t>(wkt.size() + 1));
  return record + fixedText("", 32) + wkt + '\0';
}

// As fine as 32 bits allow, which is finer than the floats that the points were computed in.
double stepsPerUnitFor(double reach) {
  double steps = 1e9;
  while (reach * steps > 2e9) steps /= 10;
  return steps;
}

}  // namespace

las::Quantisation::Quantisation(const LasCloud& cloud) {
  if (!cloud.positions.empty()) low = high = cloud.positions[0];
  for (const Vec3d& position : cloud.positions) {
    low = {lesser(low.x, position.x), lesser(low.y, position.y), lesser(low.z, position.z)};
    high = {greater(high.x, position.x), greater(high.y, position.y), greater(high.z, position.z)};
  }
  offset = {std::floor(low.x), std::floor(low.y), std::floor(low.z)};
  const Vec3d reach = high - offset;
  const double steps = stepsPerUnitFor(norm(reach));
  const double across = cloud.isInDegrees ? stepsPerUnitFor(greater(reach.x, reach.y)) : steps;
  stepsPerUnit = {across, across, steps};
  step = {1 / across, 1 / across, 1 / steps};
  for (Vec3d* bound : {&low, &high}) {
    const Vec3i stored = (*this)(*bound);
    *bound = Vec3d{stored.x / across, stored.y / across, stored.z / steps} + offset;
  }
}

void writeLas(const Path& path, const LasCloud& cloud) {
  const las::Quantisation stored(cloud);
  const uint64_t count = cloud.positions.size();
  const std::string records = cloud.wkt.empty() ? "" : coordinateSystemRecord(cloud.wkt);
  std::string bytes = "LASF";
  appendPacked(bytes, uint16_t{0}, las::kSystemIsWkt, std::array<char, 16>{}, uint8_t{1}, uint8_t{4});
  bytes += fixedText("OTHER", 32) + fixedText("resurface", 32);
  appendPacked(bytes, uint32_t{0}, las::kHeaderBytes, static_cast<uint32_t>(las::kHeaderBytes + records.size()),
               records.empty() ? 0 : uint32_t{1}, las::kPointFormat, las::kPointBytes, std::array<uint32_t, 6>{},
               stored.step, stored.offset, stored.high.x, stored.low.x, stored.high.y, stored.low.y, stored.high.z,
               stored.low.z, std::array<uint32_t, 5>{}, count, std::array<uint64_t, 15>{count});
  OutputFile file(path);
  file.write(bytes + records);
  for (size_t i = 0; i < count; ++i) {
    constexpr uint8_t kFirstReturnOfOne = 0x11;
    const auto row = packed(stored(cloud.positions[i]), uint16_t{0}, kFirstReturnOfOne, uint8_t{0},
                            las::classOf(cloud, i), std::array<char, 13>{}, las::colourOf(cloud, i));
    static_assert(sizeof(row) == las::kPointBytes);
    file.write({row.data(), row.size()});
  }
  file.commit();
}

}  // namespace resurface
