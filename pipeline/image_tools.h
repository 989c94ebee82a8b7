// `resurface tool`: each image kernel from file to file. Each returns a line that says what it made.
#pragma once

#include "datasets/files.h"
#include "features/canny.h"
#include "features/corners.h"
#include "features/detect.h"

namespace resurface {

struct ToolFiles {
  Path input;
  Path secondInput;
  Path output;
  Path extra;  // the corner list or the drawing; empty for none
};

std::string runBlurTool(Device device, const ToolFiles& files, double sigma);

// Writes OUTPUT-m11, -m12 and -m22 with `suffix`. A .pfm holds the values; other formats show them times `gain`,
// with mid-grey for an m12 of 0.
std::string runStructureTensorTool(Device device, const ToolFiles& files, double sigma, const std::string& suffix,
                                   double gain);

std::string runHarrisTool(Device device, const ToolFiles& files, const HarrisOptions& options);
std::string runCannyTool(Device device, const ToolFiles& files, const CannyOptions& options);
std::string runFeatureTool(Device device, const ToolFiles& files, const FeatureOptions& options);
std::string runMatchTool(Device device, const ToolFiles& files, const FeatureOptions& options, double ratio);

}  // namespace resurface
