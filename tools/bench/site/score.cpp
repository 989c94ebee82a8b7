// resurface_site_score DIR: how well a run on a set of `resurface render --site` found the cameras and the ground.
#include <fmt/core.h>

#include <atomic>

#include "datasets/render/site.h"
#include "pipeline/report/run_folder.h"
#include "pipeline/store/stored_types.h"

namespace resurface::bench {
namespace {

constexpr double kTolerance = 3;  // pixel footprints
constexpr double kCellSide = 6;

// Squares of ground: whether three photos see each, and whether the mesh lies on it.
class Ground {
 public:
  Ground(std::span<const Camera> cameras, double side) : side_(side) {
    Box bounds = Box::empty();
    for (const Camera& camera : cameras) bounds.include(camera.pose.centre.as<float>());
    bounds = bounds.widened(kReach);
    corner_ = {bounds.low.x, bounds.low.y};
    const Vec2<int> size = cellAt({bounds.high.x, bounds.high.y});
    width_ = size.x + 1;
    views_ = std::vector<std::atomic<uint8_t>>(size_t{1} * width_ * (size.y + 1));
    isFound_ = std::vector<std::atomic<bool>>(views_.size());
    gpu::forEachTask(cameras.size(), [&](size_t i) { addView(cameras[i]); });
  }

  void markFound(const Vec2d& position) {
    const Vec2<int> cell = cellAt(position);
    if (cell.x >= 0 && cell.x < width_ && cell.y >= 0 && indexOf(cell) < isFound_.size())
      isFound_[indexOf(cell)] = true;
  }

  [[nodiscard]] double recall() const {
    double seen = 0;
    double found = 0;
    for (size_t i = 0; i < views_.size(); ++i) {
      seen += views_[i] >= 3 ? 1 : 0;
      found += views_[i] >= 3 && isFound_[i] ? 1 : 0;
    }
    return 100 * found / seen;
  }

 private:
  static constexpr float kReach = 8;  // of a photo, from below its camera

  [[nodiscard]] Vec2<int> cellAt(const Vec2d& position) const { return ((position - corner_) * (1 / side_)).as<int>(); }
  [[nodiscard]] size_t indexOf(const Vec2<int>& cell) const { return size_t{1} * cell.y * width_ + cell.x; }

  void addView(const Camera& camera) {
    const Vec2d below{camera.pose.centre.x, camera.pose.centre.y};
    const Vec2<int> low = cellAt(below - Vec2d{0.99 * kReach, 0.99 * kReach});
    const Vec2<int> high = cellAt(below + Vec2d{0.99 * kReach, 0.99 * kReach});
    for (int y = low.y; y <= high.y; ++y) {
      for (int x = low.x; x <= high.x; ++x) {
        const Vec2d position = corner_ + Vec2d{x + 0.5, y + 0.5} * side_;
        if (camera.sees({position.x, position.y, site::heightAt(position)})) ++views_[indexOf({x, y})];
      }
    }
  }

  double side_;
  Vec2d corner_{};
  int width_ = 0;
  std::vector<std::atomic<uint8_t>> views_;
  std::vector<std::atomic<bool>> isFound_;
};

// Merged faces span many squares of ground, so each is sampled, at most `spacing` apart.
template <class Visit>
void forEachSample(const std::array<Vec3d, 3>& corners, double spacing, const Visit& visit) {
  const auto [a, b, c] = corners;
  const int steps = static_cast<int>(greater(norm(b - a), norm(c - a)) / spacing) + 1;
  for (int i = 0; i < steps; ++i) {
    for (int j = 0; i + j < steps; ++j) visit(a + ((b - a) * (i + 1.0 / 3) + (c - a) * (j + 1.0 / 3)) / steps);
  }
}

void score(const RunFolder& run) {
  const SparseModel model = run.stored<Cameras>("sparse").local();
  const std::vector<Camera> truth = site::flight(static_cast<int>(model.shots.size()), model.intrinsicsOf(0).width);
  std::vector<Vec3d> found;
  std::vector<Vec3d> wanted;
  for (const uint32_t photo : model.registeredPhotos()) {
    found.push_back(model.camera(photo).pose.centre);
    wanted.push_back(truth[photo].pose.centre);
  }
  const Similarity toTruth = fitSimilarity(found, wanted);
  const double footprint = 10 / truth[0].intrinsics.focal();
  double error = 0;
  for (size_t i = 0; i < found.size(); ++i) error += norm(toTruth(found[i]) - wanted[i]) / footprint;
  fmt::print("{} of {} cameras, off by {:.2f} footprints on average\n", found.size(), truth.size(),
             error / static_cast<double>(found.size()));
  if (run.report().stage("mesh") == nullptr) return;

  Ground ground(truth, kCellSide * footprint);
  std::atomic<uint64_t> all = 0;
  std::atomic<uint64_t> near = 0;
  gpu::forEachTask(run.stored<Weld>("mesh").joints.size() - 1, [&](size_t tile) {
    const Held<Piece> piece = run.parts<Piece>("mesh", "piece")(tile);
    uint64_t samples = 0;
    uint64_t hits = 0;
    for (size_t face = 0; face < piece->mesh.faces.size(); ++face) {
      const auto [a, b, c] = piece->mesh.cornersOf(face);
      const std::array corners{toTruth(a.as<double>()), toTruth(b.as<double>()), toTruth(c.as<double>())};
      forEachSample(corners, kCellSide * footprint / 2, [&](const Vec3d& at) {
        ++samples;
        if (magnitude(at.z - site::heightAt({at.x, at.y})) >= kTolerance * footprint) return;
        ++hits;
        ground.markFound({at.x, at.y});
      });
    }
    all += samples;
    near += hits;
  });
  const double precision = 100 * static_cast<double>(near) / static_cast<double>(all);
  const double recall = ground.recall();
  fmt::print("mesh at {} footprints: precision {:.2f}, recall {:.2f}, F {:.2f}\n", kTolerance, precision, recall,
             2 * precision * recall / (precision + recall));
}

}  // namespace
}  // namespace resurface::bench

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: resurface_site_score DIR");
  resurface::bench::score(resurface::RunFolder(argv[1]));
  return 0;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 1;
}
