// The views that are fused when there is a depth sensor: stereo's, each merged with its photo's sensor frame, and then
// one for each other frame.
#pragma once

#include "densify/fusion/agreement.h"
#include "densify/sensor/sensor_set.h"

namespace resurface {

struct StereoViews {
  std::span<const ViewPlan> plans;
  ItemSource<Image<DepthPixel>> maps;
  ItemSource<Image<Rgba>> colours;
};

class SensorViews {
 public:
  // The stereo plans and the sensor must outlive it.
  SensorViews(Device device, StereoViews stereo, const SensorSet& sensor, const FuseOptions& options);

  [[nodiscard]] std::span<const ViewPlan> plans() const { return layout_.plans; }
  [[nodiscard]] ItemCache<Image<DepthPixel>>& maps() { return maps_; }
  [[nodiscard]] ItemSource<Image<Rgba>> colours() const;
  // For each view, the sensor's depths alone, small and on the host. 0 where it has none, and empty without a frame.
  [[nodiscard]] ItemCache<Image<float>>& thumbnails() { return thumbnails_; }
  // Fills maps() and thumbnails().
  [[nodiscard]] Step step() const;

 private:
  struct Layout {
    std::vector<ViewPlan> plans;
    std::vector<std::optional<size_t>> frames;  // the sensor's, per plan
  };

  static Layout layoutOf(std::span<const ViewPlan> stereo, std::span<const SensorFrame> frames);
  [[nodiscard]] Image<DepthPixel> mapOf(size_t view) const;
  [[nodiscard]] Image<float> thumbnailOf(size_t view) const;
  [[nodiscard]] Image<Rgba> borrowedColourOf(size_t view) const;

  Device device_;
  StereoViews stereo_;
  const SensorSet& sensor_;
  FuseOptions options_;
  Layout layout_;
  std::vector<uint32_t> order_;
  ItemCache<Image<DepthPixel>> maps_;
  ItemCache<Image<float>> thumbnails_;
  ItemCache<Image<Rgba>> borrowedColours_;
};

}  // namespace resurface
