// These types lie in the cache byte for byte. If an assertion fails, earlier runs would no longer open: raise
// kStoreFormat, and read the earlier layout in stored_types.h.
#include <bit>
#include <cstddef>

#include "pipeline/store/stored_types.h"

namespace resurface {
namespace {

template <class T>
constexpr bool isStoredAs(size_t bytes) {
  return std::is_trivially_copyable_v<T> && sizeof(T) == bytes;
}

}  // namespace

static_assert(std::endian::native == std::endian::little);

static_assert(isStoredAs<Keypoint>(24) && offsetof(Keypoint, direction) == 8 && offsetof(Keypoint, scale) == 16);
static_assert(isStoredAs<Match>(8) && offsetof(Match, second) == 4);
static_assert(isStoredAs<Observation>(20) && offsetof(Observation, pixel) == 4 && offsetof(Observation, scale) == 12);

static_assert(isStoredAs<Distortion>(72) && offsetof(Distortion, p1) == 16 && offsetof(Distortion, fisheye) == 64);
static_assert(isStoredAs<Intrinsics>(112) && offsetof(Intrinsics, fx) == 8 && offsetof(Intrinsics, cx) == 24);
static_assert(isStoredAs<Lens>(128) && offsetof(Lens, source) == 112 && offsetof(Lens, freedom) == 116);
static_assert(isStoredAs<Pose>(96) && offsetof(Pose, centre) == 72);
static_assert(isStoredAs<Shot>(112) && offsetof(Shot, pose) == 8);
static_assert(isStoredAs<Camera>(208) && offsetof(Camera, pose) == 112);
static_assert(isStoredAs<Pinhole>(72) && offsetof(Pinhole, fx) == 48 && offsetof(Pinhole, width) == 64);

static_assert(isStoredAs<std::optional<GeoPosition>>(32) && offsetof(GeoPosition, longitude) == 8);
static_assert(isStoredAs<SensorTags>(40) && offsetof(SensorTags, up) == 16);
static_assert(isStoredAs<PhotoCorrection>(8) && offsetof(PhotoCorrection, surplusBits) == 4);
static_assert(isStoredAs<WorldFrame>(120) && offsetof(WorldFrame, up) == 8 && offsetof(WorldFrame, localOrigin) == 48);
static_assert(static_cast<int>(WorldFrame::Evidence::ControlPoints) == 10);
static_assert(isStoredAs<Similarity>(104) && offsetof(Similarity, shift) == 80);
static_assert(isStoredAs<Box>(24) && isStoredAs<Region>(84) && offsetof(Region, rotatedBox) == 60);

static_assert(isStoredAs<DepthPixel>(12) && offsetof(DepthPixel, normalAndCost) == 4 &&
              offsetof(DepthPixel, reach) == 10);
static_assert(isStoredAs<Point>(36) && offsetof(Point, normal) == 12 && offsetof(Point, footprint) == 24 &&
              offsetof(Point, colour) == 32);
static_assert(isStoredAs<Vertex>(16) && offsetof(Vertex, colour) == 12 && isStoredAs<Face>(12));
static_assert(isStoredAs<SightRange>(76) && isStoredAs<Tiling::Part>(28) && isStoredAs<CloudSample>(16));

}  // namespace resurface
