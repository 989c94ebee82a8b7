// Matches the features of pairs of photos, and verifies the matches by their epipolar geometry.
#pragma once

#include "geometry/model/view_graph.h"
#include "gpu/base/options.h"
#include "gpu/launch/tasks.h"
#include "matching/pairs/pair_choice.h"

namespace resurface {

inline PhotoPair photosOf(const ViewPair& pair) { return {pair.first, pair.second}; }

struct MatchOptions {
  double ratio = 0.8;
  double maxError = 2;
  int minMatches = 20;
  // Stricter than `ratio`: among the few candidates near an epipolar line, a false match passes 0.8 too easily.
  double bandRatio = 0.7;
  // A lone candidate near the line always passes the ratio test, so the distance itself needs a limit.
  double bandDistance = 0.5;
  int exhaustiveUpTo = 50;
  int partners = 12;

  void fields(OptionVisitor& field) {
    field("ratio", ratio, 0.1, 1, "a match must be this much nearer than the runner-up");
    field("max_error", maxError, 0.1, 20, "farthest from its epipolar line, in pixels of the detector's image");
    field("min_matches", minMatches, 8, 10000, "verified matches that make two photos overlap");
    field("band_ratio", bandRatio, 0.1, 1, "the ratio along an epipolar line, where fewer features compete");
    field("band_distance", bandDistance, 0, 2, "largest descriptor distance of a match found along an epipolar line");
    field("exhaustive_up_to", exhaustiveUpTo, 2, 1000000, "with more photos than this, pairs are chosen by retrieval");
    field("partners", partners, 0, 1000,
          "a photo that matches so many others well needs no weaker pairs nearby; 0 for all");
  }
};

// Ratio and mutual tests, LO-RANSAC on the fundamental matrix, then guided matching along its epipolar lines. Returns
// the pairs that overlap.
std::vector<ViewPair> matchPairs(Device device, std::span<const Features> features, std::span<const PhotoPair> pairs,
                                 const MatchOptions& options, const Progress& progress = {});

// The same with the lenses of `start`. Pixels of a wide lens fit no fundamental matrix, so where one is given, the
// pair is verified by its relative pose.
std::vector<ViewPair> matchPairsWithLenses(Device device, std::span<const Features> features,
                                           std::span<const PhotoPair> pairs, const SparseModel& start,
                                           const MatchOptions& options, const Progress& progress = {});

// The lens that the fundamental matrices of matchPairsWithLenses hold for, in the sense of epipolar_points.h.
Intrinsics lensInMatching(const Lens& lens);

// Guided matching alone, with the model's cameras. Pairs with an unregistered photo are skipped.
std::vector<ViewPair> matchPairsWithCameras(Device device, std::span<const Features> features,
                                            std::span<const PhotoPair> pairs, const SparseModel& model,
                                            const MatchOptions& options, const Progress& progress = {});

}  // namespace resurface
