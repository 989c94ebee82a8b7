#include "densify/tiles/tile_jobs.h"

#include <numeric>

#include "densify/surface/decimation.h"
#include "densify/surface/smoothing.h"
#include "geometry/statistics.h"
#include "geometry/voting/morton_order.h"
#include "gpu/primitives/sample.h"

namespace resurface {
namespace {

// Votes reach 1.5 sigmas of the receiver, whose footprint may be wider than the voter's.
constexpr double kVoteMargin = 6;  // sigmas
// With a narrower margin, the cuts of two tiles differ more often at their seam. A wider one repeats more work.
constexpr double kMeshMargin = 16;  // cells
constexpr size_t kVoteBytesPerPoint = 160;

Step tileStep(Device device, std::vector<const AnyItemCache*> makes, size_t bytesEach) {
  return {"tiles", std::move(makes), {}, bytesEach, device, device == Device::Cpu ? 4 : 1};
}

void mergeFlatFacesOf(Piece& piece, Device device, float flatness) {
  if (piece.mesh.faces.empty()) return;
  Mesh mesh{upload(device, piece.mesh.vertices), upload(device, piece.mesh.faces)};
  const std::vector<uint32_t> numbers = mergeFlatFaces(mesh, flatness).download();
  piece.mesh = download(mesh);
  piece.outline.vertexCount = piece.mesh.vertices.size();
  piece.outline.faceCount = piece.mesh.faces.size();
  for (SeamEdge& edge : piece.outline.seam) {
    edge.from = numbers[edge.from];
    edge.to = numbers[edge.to];
  }
}

}  // namespace

PointCloud votersOf(Device device, const TiledCloud& fused, size_t tile, const VoteOptions& options) {
  const auto margin = static_cast<float>(kVoteMargin * options.sigma);
  return pointsAround(device, fused.tiling, fused.parts, fused.tiling.tiles[tile], margin);
}

VoteJob::VoteJob(Device device, TiledCloud fused, const VoteOptions& options)
    : fused_(std::move(fused)),
      clouds_("points", device, fused_.tiling.tiles.size(),
              [this, device, options](size_t tile) {
                return voteAmongPoints(votersOf(device, fused_, tile, options), options, fused_.tiling.tiles[tile]);
              }),
      summaries_("summary", Device::Cpu, clouds_.size(), [this](size_t tile) { return summaryOf(*clouds_[tile]); }),
      step_(tileStep(device, {&clouds_, &summaries_}, kVoteBytesPerPoint * fused_.tiling.pointCount / clouds_.size())) {
}

size_t meshBytesFor(size_t points, size_t sightPixels, const MeshOptions& options) {
  return static_cast<size_t>(static_cast<double>(points) * (110 + 1250 / square(options.cell))) +
         sizeof(float) * std::min(sightPixels, kMaxSightPixels);
}

// Where no photo looks, the surface of a solid is a guess that tiles would not share, so it is made as one.
MeshJob::MeshJob(Device device, TiledCloud voted, std::vector<SightRange> ranges, ItemSource<SightMap> sights,
                 const MeshOptions& options, const Region& region)
    : device_(device),
      voted_(std::move(voted)),
      ranges_(std::move(ranges)),
      sights_(std::move(sights)),
      options_(options),
      region_(region),
      tiles_(options.watertight ? std::vector<Box>(1) : voted_.tiling.tiles),
      allViews_(ranges_.size()),
      pieces_("piece", Device::Cpu, tiles_.size(), [this](size_t tile) { return pieceOf(tile); }),
      outlines_("outline", Device::Cpu, tiles_.size(), [this](size_t tile) { return pieces_[tile]->outline; }) {
  std::iota(allViews_.begin(), allViews_.end(), 0);
  step_ = tileStep(device, {&pieces_, &outlines_},
                   meshBytesFor(voted_.tiling.pointCount / tiles_.size(), pixelsOf(allViews_), options));
}

size_t MeshJob::pixelsOf(std::span<const uint32_t> views) const {
  size_t pixels = 0;
  for (const uint32_t view : views) pixels += size_t{1} * ranges_[view].camera.width * ranges_[view].camera.height;
  return pixels;
}

std::vector<uint32_t> MeshJob::viewsOf(const PointCloud& points) const {
  std::vector<uint32_t> views = allViews_;
  if (pixelsOf(views) <= kMaxSightPixels) return views;
  const std::vector<Point> sample = gpu::evenSample(points, 1000);
  std::erase_if(views, [&](uint32_t view) {
    return std::ranges::none_of(sample, [&](const Point& point) {
      const Vec3f local = ranges_[view].camera.toCamera(point.position);
      return local.z < 1.2F * ranges_[view].farthest && ranges_[view].camera.nearestPixel<gpu::OneLane>(local).inside;
    });
  });
  return evenSample(views, views.size() * kMaxSightPixels / (pixelsOf(views) + 1));
}

Piece MeshJob::pieceOf(size_t tile) const {
  const Tiling& tiling = voted_.tiling;
  const auto cell = static_cast<float>(options_.cell);
  PointCloud points =
      pointsAround(device_, tiling, voted_.parts, tiles_[tile], static_cast<float>(kMeshMargin * options_.cell));
  std::vector<Held<SightMap>> sights;
  for (const uint32_t view : viewsOf(points)) sights.push_back(sights_(view));
  const SurfaceTile frame{tiles_[tile], cubeAround(tiling.bounds, cell * tiling.footprint), tiles_.size()};
  const Mesh rough = roughSurfaceAround(frame, std::move(points), {device_, std::move(sights)}, options_, region_);
  Piece piece = pieceWithin(frame.box, download(rough), smoothedVertices(rough, options_.smoothing).download());
  mergeFlatFacesOf(piece, device_, static_cast<float>(options_.flatness));
  return piece;
}

}  // namespace resurface
