#include "pipeline/frame/baseline.h"

#include <fmt/core.h>

#include "geometry/model/rig.h"
#include "geometry/statistics.h"
#include "gpu/base/error.h"

namespace resurface {

std::optional<double> scaleFromBaseline(const FrameInputs& inputs, const SparseModel& model, StageNotes& notes) {
  constexpr double kShortest = 1e-3;  // in viewing distances: about a pixel of parallax
  const ProjectFlags& flags = inputs.project.flags;
  const std::vector<std::string>& names = inputs.set.names;
  const auto isIn = [](const std::string& name, const std::string& folder) {
    return Path(name).parent_path() / "" == (Path(folder) / "").lexically_normal();
  };
  for (const std::string& folder : {flags.baselineFrom, flags.baselineTo}) {
    if (std::ranges::any_of(names, [&](const std::string& name) { return isIn(name, folder); })) continue;
    throw Error(
        Error::Kind::BadInput,
        fmt::format("--baseline: no photo lies in the folder \"{}\". Name two folders as they stand in the photos' "
                    "names, such as {}; or give --baseline none.",
                    printable(folder), names.back()));
  }
  std::vector<double> lengths;
  for (const std::vector<uint32_t>& frame : framesOfRig(model.rig)) {
    const auto photoIn = [&](const std::string& folder) {
      return std::ranges::find_if(frame, [&](uint32_t photo) { return isIn(names[photo], folder); });
    };
    const auto [from, to] = std::pair(photoIn(flags.baselineFrom), photoIn(flags.baselineTo));
    if (from != frame.end() && to != frame.end())
      lengths.push_back(norm(model.camera(*from).pose.centre - model.camera(*to).pose.centre));
  }
  if (!lengths.empty() && median(lengths) > kShortest * model.usualDistance()) return flags.baseline / median(lengths);
  notes.doubts.push_back(fmt::format(
      "--baseline gives the model no scale, since the cameras of {} and {} {}.", flags.baselineFrom, flags.baselineTo,
      lengths.empty()
          ? "keep no fixed relative pose: fire them at once, and give the photos of one moment the same name"
          : "are too close together for the scene: measure a length in it instead"));
  return std::nullopt;
}

}  // namespace resurface
