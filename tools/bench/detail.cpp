// The viewer's levels of detail, for 100 million points on generated hills.
#include "pipeline/base/console.h"
#include "pipeline/inspect/detail_levels.h"
#include "pipeline/report/report.h"
#include "tools/bench/bench.h"

namespace resurface::bench {
namespace {

constexpr int kTileSide = 1000;
constexpr int kTilesAcross = 10;

std::vector<Point> hillsOfTile(int tile) {
  std::vector<Point> points;
  for (int i = 0; i < kTileSide * kTileSide; ++i) {
    const Vec2f at =
        Vec2<int>{tile % kTilesAcross * kTileSide + i % kTileSide, tile / kTilesAcross * kTileSide + i / kTileSide}
            .as<float>();
    points.push_back({{at.x, at.y, 100 * std::sin(at.x / 300) * std::sin(at.y / 400)}, {0, 0, 1}, 1, 1, {}});
  }
  return points;
}

}  // namespace

void addDetail() {
  addOnce("detail/100M", [](benchmark::State& state) {
    constexpr int kViews = 20;
    DetailLevels levels;
    for (int tile = 0; tile < square(kTilesAcross); ++tile) {
      const std::vector<Point> points = hillsOfTile(tile);
      const Stopwatch watch;
      levels.add(points);
      state.counters["build_s"] += watch.seconds();
    }
    for (int i = 0; i < kViews; ++i) {
      const auto along = static_cast<float>(400 * i);
      const Viewpoint view{{along, along, 200 + along}, normalized(Vec3f{1, 1, -1}), 0.7F};
      const Stopwatch watch;
      benchmark::DoNotOptimize(levels.points(1500000, view));
      state.counters["view_s"] += watch.seconds() / kViews;
    }
    state.counters["peak_MiB"] = static_cast<double>(peakMemoryMib());
  });
}

}  // namespace resurface::bench
