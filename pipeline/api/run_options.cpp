#include "pipeline/api/run_options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "pipeline/api/run.h"
#include "pipeline/base/failure.h"

namespace resurface {
namespace {

constexpr std::array<std::string_view, 3> kSubjectNames{"scene", "object", "masked"};

// Takes back what the earlier subject stood for.
void setSubject(Subject subject, Config& config) {
  if (const bool isObject = subject == Subject::Object; isObject || config.align.subject == "object") {
    config.fuse.outlines = config.mesh.watertight = config.mesh.onePiece = config.texture.unwrap = isObject;
    config.texture.fade = isObject ? 0.02 : 0;
    config.fuse.outlineViews = isObject ? 3 : FuseOptions{}.outlineViews;  // any one mask that was found may be wrong
  }
  config.align.subject = kSubjectNames.at(static_cast<size_t>(subject));
}

// The command line runs tasks itself. Here the running program is the caller's, which cannot.
RunRequest requestFor(const Path& input, const Path& output, const RunOptions& options, bool needsTasks) {
  if (needsTasks && options.cluster.program.empty()) {
    throw Error(Error::Kind::BadInput,
                "tasks are run by the `resurface` command. Give its path as RunOptions::cluster.program.");
  }
  RunRequest request;
  request.data = {input, output};
  applyOptions(options, request);
  return request;
}

}  // namespace

Subject subjectNamed(std::string_view name) {
  const auto* found = std::ranges::find(kSubjectNames, name);
  if (found != kSubjectNames.end()) return static_cast<Subject>(found - kSubjectNames.begin());
  throw Error(Error::Kind::BadInput, fmt::format("the subject must be one of {}.", fmt::join(kSubjectNames, ", ")));
}

void applyOptions(const RunOptions& options, RunRequest& request) {
  constexpr std::array kDepthSizes{800, 1600, 3200};  // by Quality
  Config& config = request.config;
  if (!options.configFile.empty()) config.load(options.configFile);
  if (options.quality) {
    config.depth.maxSize = kDepthSizes.at(static_cast<size_t>(*options.quality));
    config.texture.maxSize = 2 * config.depth.maxSize;
  }
  if (options.subject) setSubject(*options.subject, config);
  config.mesh.watertight |= options.watertight;
  if (options.markerSize) config.set(fmt::format("sparse.marker_size={}", *options.markerSize));
  if (options.baseline) {
    config.set(fmt::format("sparse.baseline={}", options.baseline->metres));
    config.project.baselineFrom = options.baseline->from;
    config.project.baselineTo = options.baseline->to;
  }
  if (options.scaleBar) {
    config.set(fmt::format("sparse.bar_length={}", options.scaleBar->metres));
    config.set(fmt::format("sparse.bar_marks={}", fmt::join(options.scaleBar->marks, ";")));
  }
  if (!options.lens.empty()) config.set("ingest.lens=" + options.lens);
  if (options.region) config.set(fmt::format("depth.region={}", fmt::join(*options.region, ",")));
  if (!options.control.empty()) config.project.control = options.control;
  if (!options.positions.empty()) config.project.positions = options.positions;
  if (!options.mesh.empty()) config.project.mesh = options.mesh;
  if (!options.checks.empty()) config.set(fmt::format("sparse.check={}", fmt::join(options.checks, ",")));
  if (!options.crs.empty()) config.project.crs = options.crs;
  for (const std::string& setting : options.settings) config.set(setting);
  request.data.ignoreCalibration = options.ignoreCalibration;
  request.data.masks = options.masks;
  request.device = options.device;
  request.until = options.until;
  request.redo = options.redo;
  request.replaces = options.replace;
  request.height = options.height;
  request.debug = options.debug;
  request.cluster = options.cluster;
}

Reconstruction run(const Path& input, const Path& output, const RunOptions& options, const Context& context) try {
  const Context::Scope scope(context);
  Console console(context);
  run(requestFor(input, output, options, options.cluster.kind != ClusterOptions::Kind::None), console);
  return Reconstruction(output);
} catch (const std::exception& thrown) {
  throw asError(thrown);
}

std::string listTasks(const Path& input, const Path& output, const RunOptions& options, const Context& context) try {
  const Context::Scope scope(context);
  Console console(context);
  return listTasks(requestFor(input, output, options, true), console);
} catch (const std::exception& thrown) {
  throw asError(thrown);
}

}  // namespace resurface
