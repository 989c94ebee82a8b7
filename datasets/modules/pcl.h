// Search, descriptors and ICP by PCL. Only the module includes PCL's headers, so the callers build without it.
#pragma once

#include <functional>
#include <memory>

#include "datasets/io/module.h"
#include "geometry/frame/world_frame.h"
#include "geometry/registration/oriented_point.h"
#include "gpu/base/error.h"

namespace resurface {

// A k-d tree over finite points, of which it keeps a copy. Any thread may ask it.
class PointSearch {
 public:
  PointSearch() = default;
  PointSearch(const PointSearch&) = delete;
  PointSearch& operator=(const PointSearch&) = delete;
  virtual ~PointSearch() = default;

  [[nodiscard]] virtual size_t nearest(const Vec3f& point) const = 0;
  // Of the plane through the points near this one, with either sign. 0 if they give none.
  [[nodiscard]] virtual Vec3f normalAt(const Vec3f& point) const = 0;
};

// A fast point feature histogram (FPFH; Rusu, Blodow and Beetz 2009).
using ShapeDescriptor = std::array<float, 33>;

struct PclFunctions {
  using IcpStep = std::function<Similarity(std::span<const PointMatch>)>;

  std::unique_ptr<PointSearch> (*searchAmong)(std::span<const Vec3f> points);
  std::vector<ShapeDescriptor> (*describe)(std::span<const OrientedPoint> points, double radius);
  // For each of `sources`, the index of the nearest of `targets`.
  std::vector<size_t> (*match)(std::span<const ShapeDescriptor> sources, std::span<const ShapeDescriptor> targets);
  // Refines each of `starts`. The source must have three points.
  std::vector<Similarity> (*icp)(std::span<const OrientedPoint> source, std::span<const OrientedPoint> target,
                                 std::span<const Similarity> starts, int iterations, const IcpStep& step);
};

inline const PclFunctions& libPcl() try {
  static const auto& kFunctions = loadModule<PclFunctions>("pcl", "compare");
  return kFunctions;
} catch (const Error& error) {
  throw Error(error.kind(), std::string(error.what()) +
                                " That module is built where PCL is found: install libpcl-dev (Debian, Ubuntu) or pcl "
                                "(conda-forge), and build resurface again.");
}

}  // namespace resurface
