// Features and their matches.
//   detectFeatures    SURF or SIFT keypoints and descriptors
//   matchDescriptors  exact nearest neighbours, with the ratio and mutual tests
//   matchPairs        the same for pairs of photos, verified by RANSAC and extended by guided matching
#pragma once

#include "features/keypoints/detect.h"
#include "matching/descriptors/descriptor_matching.h"
#include "matching/pairs/pair_matching.h"
