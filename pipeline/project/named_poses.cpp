#include "pipeline/project/named_poses.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "datasets/io/files.h"
#include "geometry/frame/pose_fit.h"
#include "gpu/base/digest.h"

namespace resurface {

using PoseValues = std::array<double, 12>;

NamedPoses namedPosesOf(const SparseModel& model, std::span<const std::string> names) {
  NamedPoses poses;
  for (const uint32_t photo : model.registeredPhotos()) poses[names[photo]] = model.shots[photo].pose.value();
  return poses;
}

std::optional<Similarity> fitToNamedPoses(const SparseModel& model, std::span<const std::string> names,
                                          const NamedPoses& poses) {
  std::vector<std::optional<Pose>> targets;
  for (const std::string& name : names)
    targets.push_back(poses.contains(name) ? std::optional(poses.at(name)) : std::nullopt);
  return fitToPoses(model, targets);
}

nlohmann::json posesToJson(const NamedPoses& poses) {
  nlohmann::json json = nlohmann::json::object();
  for (const auto& [name, pose] : poses) json[name] = bitCast<PoseValues>(pose);
  return json;
}

NamedPoses posesFromJson(const nlohmann::json& json) {
  NamedPoses poses;
  for (const auto& [name, values] : json.get<std::map<std::string, PoseValues>>()) {
    if (std::ranges::any_of(values, [](double value) { return !(magnitude(value) < 1e12); }))
      throw std::invalid_argument("a number is too large.");
    const auto [x, y, z, centre] = bitCast<std::array<Vec3d, 4>>(values);
    poses[name] = {{x, y, z}, centre};
  }
  return poses;
}

uint64_t digestOf(const NamedPoses& poses) {
  uint64_t digest = 0;
  for (const auto& [name, pose] : poses) digest = digestOf(bytesOf(std::span(&pose, 1)), digestOf(name, digest));
  return digest;
}

}  // namespace resurface
