// Covariances by Ceres.
#pragma once

#include "datasets/io/module.h"
#include "geometry/bundle/block_jacobian.h"

namespace resurface {

struct CeresFunctions {
  // By block, the diagonal of the covariance of those that are wanted. Empty if the Jacobian is rank deficient.
  std::vector<std::vector<double>> (*variancesOf)(const BlockJacobian& jacobian, const std::vector<uint32_t>& wanted);
};

inline const CeresFunctions& libCeres() {
  static const auto& kFunctions = loadModule<CeresFunctions>("ceres", "The precision of the cameras");
  return kFunctions;
}

}  // namespace resurface
