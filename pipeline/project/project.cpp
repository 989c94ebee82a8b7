#include "pipeline/project/project.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "datasets/io/file_digest.h"
#include "gpu/base/digest.h"
#include "pipeline/base/frame_json.h"
#include "pipeline/input/input_digests.h"
#include "pipeline/project/find_control.h"

namespace resurface {
namespace {

// A mark that belongs to no bar and no control point changes nothing.
uint64_t digestOfMeasurements(const Project& project) {
  const Edits& edits = project.edits;
  Edits used;
  used.bars = edits.bars;
  const auto use = [&](const std::string& point) {
    if (edits.marks.contains(point)) used.marks[point] = edits.marks.at(point);
  };
  for (const Edits::Bar& bar : edits.bars) std::ranges::for_each(bar.ends, use);
  for (const ControlPoint& point : project.dataset.control.points) use(point.name);
  const ProjectFlags& flags = project.flags;
  std::string text = fmt::format("{} {} {} {} {}\n{}", digestOf(used), digestOf(project.dataset.control),
                                 flags.markerSize, flags.barLength, flags.barMarks, flags.checks);
  if (flags.baseline > 0) text += fmt::format("\n{}\n{}\n{}", flags.baseline, flags.baselineFrom, flags.baselineTo);
  if (project.anchor && project.anchor->frame.geodeticOrigin) appendPacked(text, *project.anchor->frame.geodeticOrigin);
  return digestOf(text);
}

}  // namespace

uint64_t digestOf(const Project& project, ProjectPart part) {
  if (part == ProjectPart::Masks || part == ProjectPart::DeferredMasks)
    return digestOfMasks(project.dataset, part == ProjectPart::DeferredMasks);
  if (part == ProjectPart::Measurements) return digestOfMeasurements(project);
  if (part == ProjectPart::Mesh) return digestOfFile(project.flags.mesh);
  const Edits& edits = project.edits;
  if (part == ProjectPart::Crop)
    return edits.crop ? digestOf(bytesOf(std::span(&*edits.crop, 1)), digestOf(edits.poses)) : 0;
  const uint64_t level = edits.levels ? digestOf(edits.poses) : 0;
  return project.anchor ? digestOf(fmt::format("{} {}", frameToJson(project.anchor->frame).dump(),
                                               digestOf(project.anchor->poses)),
                                   level)
                        : level;
}

}  // namespace resurface
