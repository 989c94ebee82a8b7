#include "datasets/meshes/tileset.h"

#include <nlohmann/json.hpp>

namespace resurface {
namespace {

nlohmann::ordered_json tileOf(const TileNode& node) {
  const Vec3d centre = (node.box.low.as<double>() + node.box.high.as<double>()) / 2;
  const Vec3d half = node.box.high.as<double>() - centre;
  nlohmann::ordered_json tile{{"geometricError", node.geometricError}};
  tile["boundingVolume"]["box"] = {centre.x, centre.y, centre.z, half.x, 0, 0, 0, half.y, 0, 0, 0, half.z};
  if (!node.file.empty()) tile["content"]["uri"] = node.file;
  for (const TileNode& child : node.children) tile["children"].push_back(tileOf(child));
  return tile;
}

}  // namespace

std::string encodeTileset(const TileNode& root, const Mat3d& axes, const Vec3d& origin) {
  // With its own error as large as itself, the root is drawn once it is a few pixels wide.
  nlohmann::ordered_json tileset{
      {"asset", {{"version", "1.1"}}},
      {"geometricError", greater<double>(norm(root.box.high - root.box.low), root.geometricError)},
      {"root", tileOf(root)}};
  const auto [x, y, z] = axes.transposed();
  tileset["root"]["refine"] = "REPLACE";
  tileset["root"]["transform"] = {x.x, x.y, x.z, 0, y.x,      y.y,      y.z,      0,
                                  z.x, z.y, z.z, 0, origin.x, origin.y, origin.z, 1};
  return tileset.dump() + '\n';
}

}  // namespace resurface
