// Image filters. Each runs on the device that its Image is on.
//   blur             Gaussian convolution
//   structureTensor  and harrisResponse, peaksOf: Harris corners
//   cannyEdges       edges, with hysteresis
#pragma once

#include "features/filters/blur.h"
#include "features/filters/canny.h"
#include "features/filters/corners.h"
#include "features/filters/grey.h"
