// Cameras need far fewer points than a model has, so bundle adjustment takes a sample that covers every photo.
#pragma once

#include <functional>
#include <set>

#include "geometry/bundle/bundle_problem.h"

namespace resurface {

// Ascending indices among `count` tracks of the model's photos. Long tracks come first, each only while some part of
// some photo that sees it is short of observations. Photos that are `held` need none.
std::vector<uint32_t> chooseTracks(const SparseModel& model, size_t count,
                                   const std::function<const Track&(size_t)>& trackOf, int observationsPerPhoto,
                                   const std::vector<bool>& held = {});

// The same among the model's points. Those with the `required` ids are taken too.
std::vector<uint32_t> choosePoints(const SparseModel& model, int observationsPerPhoto,
                                   const std::set<uint32_t>& required, const std::vector<bool>& held = {});

// Adds them with their observations. The solver's work grows with the square of a track's length, so a long one is
// thinned unless it is required.
void addChosenPoints(const SparseModel& model, std::span<const uint32_t> chosen, const std::set<uint32_t>& required,
                     BundleAdjustmentProblem& problem);

}  // namespace resurface
