// Decides which cameras were mounted on one rig. Names and times only propose that; the poses, solved freely, must
// agree.
#pragma once

#include <span>

#include "geometry/model/sparse_model.h"

namespace resurface {

// Photos of two cameras that may have been taken at once: the reference camera's, and the other's.
using RigProposal = std::vector<std::array<uint32_t, 2>>;

class RigFinder {
 public:
  // The model must outlive this. If its cameras `areGiven`, they are judged as they stand.
  RigFinder(const SparseModel& model, bool areGiven);

  // Accepts the proposal if nearly all its pairs have one relative pose, and holding them to that fits the points about
  // as well. A reference photo must not be linked to another, nor a photo twice.
  bool consider(const RigProposal& proposal);

  [[nodiscard]] const std::vector<RigLink>& links() const { return links_; }

 private:
  [[nodiscard]] std::vector<RigLink> agreeingLinks(const RigProposal& proposal) const;
  bool fitsPoints(std::span<const RigLink> added);

  const SparseModel& model_;
  bool areGiven_;
  double usualDistance_;
  std::vector<RigLink> links_;
  SparseModel sample_;  // adjusted with the links so far, once there is a proposal to test
  double cost_ = 0;
};

// The last adjustment of a model that has a rig.
void adjustAsRig(SparseModel& model, int observationsPerPhoto);

}  // namespace resurface
