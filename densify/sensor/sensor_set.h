// The frames of a depth sensor, placed among a model's cameras.
#pragma once

#include "densify/sensor/sensor_map.h"
#include "geometry/model/sparse_model.h"
#include "gpu/cache/item_cache.h"

namespace resurface {

struct SensorFrame {
  Camera camera;  // with the lens that the device states, which it made the map for, at the photo's size
  // The registered photos taken just before and after it, which are one photo at the ends of a walk.
  std::array<uint32_t, 2> photos;
  bool hasPhoto;  // then that is both of them
};

// How the sensor's depths compare with the sparse points.
struct SensorFit {
  double scale = 1;   // that takes them into the model
  double spread = 0;  // the median difference that is left, as a share of the depth

  // Otherwise the maps are of something else, or hold something other than depth.
  [[nodiscard]] bool isUsable() const { return spread < 0.08; }
  // Whether the sensor and a model in metres agree as well as both should.
  [[nodiscard]] bool confirmsScale() const { return isUsable() && magnitude(scale - 1) < 0.015; }
};

class SensorSet {
 public:
  // Gives an empty image for a frame that cannot be read.
  using Reader = std::function<SensorDepth(size_t frame)>;

  // The frames are in the order of recording. `expectedScale` stands where too few points measure the scale.
  SensorSet(const SparseModel& model, std::vector<SensorFrame> frames, Reader read, double expectedScale);

  [[nodiscard]] std::span<const SensorFrame> frames() const { return frames_; }
  [[nodiscard]] SensorFit fit() const { return *fit_[0]; }
  // In the model's unit. They hold nothing unless the fit is usable.
  [[nodiscard]] const ItemCache<SensorMap>& maps() const { return maps_; }

  // Refines the scale that a device's poses gave the model, if the sensor confirms it. The cameras' middle stays.
  void correctScaleOf(SparseModel& model) const;

  // Adds a grid of each photo's sensor depths to the model's points. View selection then finds sources for photos of
  // bare walls, and the search starts at those depths and keeps to their range.
  void addSeedsTo(SparseModel& model) const;

 private:
  struct PointDepths {
    size_t frame;
    std::vector<Vec3d> points;  // in its camera's frame
  };

  [[nodiscard]] SensorFit measureFit(double expectedScale) const;

  std::vector<SensorFrame> frames_;
  Reader read_;
  std::vector<PointDepths> sample_;
  ItemCache<SensorFit> fit_;
  ItemCache<SensorMap> maps_;
};

}  // namespace resurface
