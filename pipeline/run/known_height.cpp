#include "pipeline/run/known_height.h"

#include <fmt/core.h>

#include "gpu/base/error.h"
#include "pipeline/report/run_folder.h"
#include "pipeline/store/product_table.h"

namespace resurface {

void requireHeightApplies(const RunRequest& request) {
  if (!(request.height > 0 && request.height < 1e6))
    throw Error(Error::Kind::BadInput, "--height must be a length above 0, such as 21cm.");
  const StageList& stages = request.config.stages;
  if (positionIn(stages, request.until) < positionIn(stages, stage::kMesh))
    throw Error(Error::Kind::BadInput, "--height measures the mesh, and --until stops before it. Drop one of them.");
}

void scaleToHeight(const Path& folder, double metres, RunReport& report, Console& console) {
  const RunFolder run(folder);
  const PointTable vertices = readPointTable(run.product("mesh.ply"));
  std::vector<double> heights(vertices.rowCount());
  for (size_t row = 0; row < heights.size(); ++row) heights[row] = dot(tripleAt(vertices, 0, row), run.worldFrame().up);
  const auto [lowest, highest] = std::ranges::minmax(heights);
  run.saveScale(metres / (highest - lowest));
  console.line(
      fmt::format("Exports are scaled by {:.6g}, which makes the model {:g} m high.", run.scale().factor, metres));
  std::vector<WorldFrame::Evidence>& sources = report.evidence.scale;
  for (const auto replaced : {WorldFrame::Evidence::Convention, WorldFrame::Evidence::SavedScale})
    std::erase(sources, replaced);
  sources.insert(sources.begin(), WorldFrame::Evidence::SavedScale);
}

}  // namespace resurface
