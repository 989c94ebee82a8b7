#include "pipeline/api/run_options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "pipeline/api/run.h"
#include "pipeline/base/failure.h"

namespace resurface {

void applyOptions(const RunOptions& options, RunRequest& request) {
  constexpr std::array kDepthSizes{800, 1600, 3200};  // by Quality
  Config& config = request.config;
  if (!options.configFile.empty()) config.load(options.configFile);
  if (options.quality) {
    config.depth.maxSize = kDepthSizes.at(static_cast<size_t>(*options.quality));
    config.texture.maxSize = 2 * config.depth.maxSize;
  }
  if (options.subject == Subject::Scene && config.align.subject == "object") {
    config.align.subject = "scene";
    config.fuse.outlines = config.mesh.watertight = config.mesh.onePiece = false;
    config.fuse.outlineViews = FuseOptions{}.outlineViews;
  }
  config.mesh.watertight |= options.watertight;
  if (options.subject == Subject::Object) {
    config.align.subject = "object";
    config.fuse.outlines = config.mesh.watertight = config.mesh.onePiece = true;
    config.fuse.outlineViews = 3;  // any one mask that was found may be wrong
  }
  if (options.markerSize) config.set(fmt::format("sparse.marker_size={}", *options.markerSize));
  if (!options.control.empty()) config.project.control = options.control;
  if (!options.positions.empty()) config.project.positions = options.positions;
  if (!options.checks.empty()) config.set(fmt::format("sparse.check={}", fmt::join(options.checks, ",")));
  if (!options.crs.empty()) config.project.crs = options.crs;
  for (const std::string& setting : options.settings) config.set(setting);
  request.data.ignoreCalibration = options.ignoreCalibration;
  request.data.masks = options.masks;
  request.device = options.device;
  request.until = options.until;
  request.redo = options.redo;
  request.replaces = options.replace;
}

Reconstruction run(const Path& input, const Path& output, const RunOptions& options, const Context& context) try {
  const Context::Scope scope(context);
  RunRequest request;
  request.data = {input, output};
  applyOptions(options, request);
  Console console(context);
  run(request, console);
  return Reconstruction(output);
} catch (const std::exception& thrown) {
  throw asError(thrown);
}

}  // namespace resurface
