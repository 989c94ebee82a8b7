// Detects and describes a photo's keypoints with SURF or SIFT, at a working size and under its mask.
#pragma once

#include <span>

#include "features/keypoints/features.h"
#include "features/photos/photo_mask.h"
#include "gpu/base/options.h"
#include "gpu/launch/tasks.h"
#include "gpu/memory/image.h"

namespace resurface {

inline constexpr bool kHasSurf = RESURFACE_HAS_SURF != 0;

struct FeatureOptions {
  std::string kind = kHasSurf ? "surf" : "sift";
  int count = 8000;
  int maxSize = 2400;
  bool masks = true;

  void fields(OptionVisitor& field) {
    field("kind", kind, kHasSurf ? std::vector<std::string>{"surf", "sift"} : std::vector<std::string>{"sift"},
          "the detector");
    field("count", count, 16, 100000, "most features per photo");
    field("max_size", maxSize, 128, 8192, "photos are halved, or doubled once, so that the longer side fits this");
    field("masks", masks, "masks hold for features too; otherwise the cameras are found from whole photos");
  }
};

// What the mask hides is made blank first, so it takes no share of the features and enters no descriptor.
Features detectFeatures(Device device, const Image<Rgb>& photo, const PhotoMask& mask, const FeatureOptions& options);

// Features of photos held on the host, in their pixels. Threads share out the photos; on CUDA each has a stream.
std::vector<Features> detectFeatures(Device device, std::span<const Image<Rgb>> photos, const FeatureOptions& options,
                                     const Progress& progress = {});

}  // namespace resurface
