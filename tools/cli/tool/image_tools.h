// `resurface tool`: each image kernel from file to file. Each returns a line that says what it made.
#pragma once

#include "datasets/io/files.h"
#include "features/filters/canny.h"
#include "features/filters/corners.h"
#include "features/keypoints/detect.h"

namespace resurface {

struct ToolFiles {
  Path input;
  Path secondInput;
  Path output;
  Path extra;  // the corner list, the drawing, the strokes or the mask; empty for none
};

std::string runBlurTool(Device device, const ToolFiles& files, double sigma);

// Writes OUTPUT-m11, -m12 and -m22 with `suffix`. A .pfm holds the values; other formats show them times `gain`,
// with mid-grey for an m12 of 0.
std::string runStructureTensorTool(Device device, const ToolFiles& files, double sigma, const std::string& suffix,
                                   double gain);

std::string runHarrisTool(Device device, const ToolFiles& files, const HarrisOptions& options);
std::string runCannyTool(Device device, const ToolFiles& files, const CannyOptions& options);
std::string runFeatureTool(Device device, const ToolFiles& files, const FeatureOptions& options);

struct MatchToolOptions {
  double ratio = 0.8;
  bool vote = false;      // keep only the matches that voting in four dimensions supports
  std::string epipolar;   // "ransac" or "vote": keep only those that fit the fundamental matrix so found
  double maxError = 1.5;  // the largest Sampson distance, in pixels
  Path fundamental;       // the file that gets the fundamental matrix; empty for none
};

std::string runMatchTool(Device device, const ToolFiles& files, const FeatureOptions& featureOptions,
                         const MatchToolOptions& options);

}  // namespace resurface
