#include "pipeline/inspect/detail_levels.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <queue>

#include "densify/texture/blocks.h"
#include "densify/texture/simplify.h"
#include "geometry/statistics.h"
#include "gpu/base/error.h"
#include "gpu/launch/tasks.h"
#include "pipeline/report/preview.h"

namespace resurface {
namespace {

constexpr size_t kBlockSize = 32768;
constexpr size_t kThinning = 4;  // from level to level
constexpr size_t kMinInLevel = 16;

[[noreturn]] void failToKeepLevels() {
  throw Error(Error::Kind::OutOfResource,
              fmt::format("cannot keep the 3-D view's data in {}: {}. Free some disk space, or set TMPDIR.",
                          std::filesystem::temp_directory_path().string(), std::generic_category().message(errno)));
}

// The temporary file is unlinked, so it disappears however the process ends.
int openNamelessFile() {
  std::string path = std::filesystem::temp_directory_path() / "resurface-view-XXXXXX";
  const int file = mkostemp(path.data(), O_CLOEXEC);
  if (file < 0) failToKeepLevels();
  unlink(path.c_str());
  return file;
}

// How large a unit of area in the box looks, at most.
float magnificationOf(const Box& box, const Viewpoint& view) {
  constexpr float kOutOfSight = 1.0F / 256;  // enough to steer by, until the next view's answer comes
  const Vec3f toCentre = (box.low + box.high) / 2 - view.eye;
  const float radius = norm(box.high - box.low) / 2;
  const float distance = norm(toCentre);
  const bool isSeen = distance <= radius || std::acos(clampTo(dot(toCentre, view.forward) / distance, -1.0F, 1.0F)) <
                                                view.halfAngle + std::asin(radius / distance);
  const float nearest = greater(norm(box.nearestTo(view.eye) - view.eye), radius / 16);
  return isSeen ? 1 / square(nearest) : kOutOfSight / square(distance);
}

void appendUnpacked(std::string_view bytes, HostMesh& mesh) {
  uint32_t count = 0;
  memcpy(&count, bytes.data(), sizeof(count));
  const std::string_view vertices = bytes.substr(sizeof(count), count * sizeof(Vertex));
  const auto first = static_cast<uint32_t>(mesh.vertices.size());
  mesh.vertices.resize(first + count);
  memcpy(mesh.vertices.data() + first, vertices.data(), vertices.size());
  for (size_t at = sizeof(count) + vertices.size(); at < bytes.size(); at += sizeof(Face)) {
    Face& face = mesh.faces.emplace_back();
    memcpy(face.data(), &bytes[at], sizeof(Face));
    for (uint32_t& vertex : face) vertex += first;
  }
}

}  // namespace

DetailLevels::DetailLevels() : file_(openNamelessFile()) {}

DetailLevels::~DetailLevels() { close(file_); }

DetailLevels::Level DetailLevels::store(size_t count, std::string_view bytes) {
  const size_t offset = fileSize_.fetch_add(bytes.size());
  errno = ENOSPC;  // a short write leaves it as it is
  if (pwrite(file_, bytes.data(), bytes.size(), static_cast<off_t>(offset)) != std::ssize(bytes)) failToKeepLevels();
  return {count, offset, bytes.size()};
}

void DetailLevels::keep(std::span<const Block> blocks) {
  const std::scoped_lock lock(mutex_);
  blocks_.insert(blocks_.end(), blocks.begin(), blocks.end());
}

void DetailLevels::add(std::span<const Point> points) {
  const std::vector<std::vector<uint32_t>> members = splitIntoBlocks(points, kBlockSize);
  std::vector<Block> blocks(members.size());
  gpu::forEachTask(blocks.size(), [&](size_t i) {
    std::vector<Point> own;
    for (const uint32_t point : members[i]) {
      blocks[i].bounds.include(own.emplace_back(points[point]).position);
      blocks[i].area += own.back().area;
    }
    for (size_t count = own.size(); count == own.size() || count >= kMinInLevel; count /= kThinning) {
      const double share = static_cast<double>(count) / static_cast<double>(own.size());
      blocks[i].levels.push_back(store(count, packPoints(evenSample(own, count), share)));
    }
  });
  keep(blocks);
}

void DetailLevels::add(const HostMesh& mesh) {
  const std::vector<std::vector<uint32_t>> members = splitIntoBlocks(mesh, kBlockSize, 0);
  std::vector<Block> blocks(members.size());
  gpu::forEachTask(blocks.size(), [&](size_t i) {
    std::vector<Face> own;
    for (const uint32_t face : members[i]) {
      own.push_back(mesh.faces[face]);
      const auto [a, b, c] = mesh.cornersOf(face);
      for (const Vec3f& corner : {a, b, c}) blocks[i].bounds.include(corner);
      blocks[i].area += norm(cross(b - a, c - a)) / 2;
    }
    for (HostMesh level = clusterFaces(mesh.vertices, own, own.size());;) {
      blocks[i].levels.push_back(store(level.faces.size(), packMesh(level)));
      if (level.faces.size() < kThinning * kMinInLevel) break;
      level = clusterFaces(level.vertices, level.faces, level.faces.size() / kThinning);
    }
  });
  keep(blocks);
}

// Starts from the coarsest levels, and refines wherever the points or faces look largest.
bool DetailLevels::forEachChosen(size_t budget, const std::optional<Viewpoint>& view,
                                 const std::function<void(const std::string&)>& use) const {
  const std::scoped_lock lock(mutex_);
  std::vector<size_t> chosen(blocks_.size());
  std::priority_queue<std::pair<float, size_t>> coarsest;
  const auto offer = [&](size_t i) {
    const Block& block = blocks_[i];
    const float size =
        view ? block.area * magnificationOf(block.bounds, *view) : static_cast<float>(block.levels[0].count);
    if (chosen[i] > 0) coarsest.emplace(size / static_cast<float>(block.levels[chosen[i]].count + 1), i);
  };
  size_t total = 0;
  for (size_t i = 0; i < blocks_.size(); ++i) {
    chosen[i] = blocks_[i].levels.size() - 1;
    total += blocks_[i].levels.back().count;
    offer(i);
  }
  while (!coarsest.empty()) {
    const size_t i = coarsest.top().second;
    coarsest.pop();
    const size_t refined = total - blocks_[i].levels[chosen[i]].count + blocks_[i].levels[chosen[i] - 1].count;
    if (refined > budget) continue;
    total = refined;
    --chosen[i];
    offer(i);
  }
  for (size_t i = 0; i < blocks_.size(); ++i) {
    const Level& level = blocks_[i].levels[chosen[i]];
    std::string bytes(level.size, '\0');
    if (pread(file_, bytes.data(), level.size, static_cast<off_t>(level.offset)) != std::ssize(bytes))
      failToKeepLevels();
    use(bytes);
  }
  return std::ranges::all_of(chosen, [](size_t level) { return level == 0; });
}

DetailLevels::Selection DetailLevels::points(size_t budget, const std::optional<Viewpoint>& view) const {
  std::string all;
  const bool isWhole = forEachChosen(budget, view, [&](const std::string& bytes) { all += bytes; });
  return {std::move(all), isWhole};
}

DetailLevels::Selection DetailLevels::mesh(size_t budget, const std::optional<Viewpoint>& view) const {
  HostMesh all;
  const bool isWhole = forEachChosen(budget, view, [&](const std::string& bytes) { appendUnpacked(bytes, all); });
  return {packMesh(all), isWhole};
}

}  // namespace resurface
